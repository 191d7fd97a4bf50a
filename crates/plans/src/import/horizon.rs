//! Horizon files: lines of azimuth and altitude, or MountWizzard's JSON pairs.

use sky::Horizon;

use crate::check::check_length;
use crate::error::{PlanError, Result, require};
use crate::limits::MOST_HORIZON_POINTS;

use super::skipped::Skipped;
use super::{Content, json};

/// Azimuth and altitude, in degrees.
type Point = (f64, f64);

/// MountWizzard puts the altitude first.
pub fn read_pairs(text: &str, skipped: &mut Skipped) -> Result<Content> {
    let pairs: Vec<Point> = json::parse(text)?;
    from_points(pairs.into_iter().map(|(altitude, azimuth)| (azimuth, altitude)).collect(), skipped)
}

pub fn read_lines(text: &str, skipped: &mut Skipped) -> Result<Content> {
    from_points(points_in(text, skipped)?, skipped)
}

/// N.I.N.A. draws no line across north when a file has no point there: it copies the nearest.
pub fn read_nina(text: &str, skipped: &mut Skipped) -> Result<Content> {
    let mut points = points_in(text, skipped)?;
    let from_north = |point: &Point| point.0.min(360.0 - point.0);
    let nearest = points.iter().rev().min_by(|a, b| from_north(a).total_cmp(&from_north(b))).copied();
    if let Some((azimuth, altitude)) = nearest.filter(|point| from_north(point) > 0.0) {
        skipped.add(format_args!("north has no point, so it takes the altitude at azimuth {azimuth}"));
        points.extend([(0.0, altitude), (360.0, altitude)]);
    }
    from_points(points, skipped)
}

pub fn from_points(mut points: Vec<Point>, skipped: &mut Skipped) -> Result<Content> {
    require!(!points.is_empty(), "there are no horizon points");
    check_length("the horizon", points.len(), MOST_HORIZON_POINTS)?;
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    points.dedup_by(|later, kept| {
        let is_repeat = later.0 == kept.0;
        if is_repeat && later.1 != kept.1 {
            skipped.add(format_args!(
                "azimuth {}: altitude {} gives way to the later {}",
                kept.0, kept.1, later.1
            ));
            kept.1 = later.1;
        }
        is_repeat
    });
    Ok(Content::Horizon { horizon: Horizon::new(points)? })
}

pub fn has_header(text: &str) -> bool {
    lines(text).take_while(|line| numbers_in(line).is_none()).any(|line| puts_altitude_first(line).is_some())
}

/// `None` unless the line names both columns.
fn puts_altitude_first(line: &str) -> Option<bool> {
    let line = line.to_lowercase();
    let place =
        |names: &[&str]| line.split(|c: char| !c.is_alphabetic()).position(|word| names.contains(&word));
    Some(place(&["alt", "altitude", "el", "elev", "elevation"])? < place(&["az", "azi", "azimuth"])?)
}

/// Without their comments.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    lines.map(|line| line.split('#').next().unwrap_or_default().trim())
}

fn points_in(text: &str, skipped: &mut Skipped) -> Result<Vec<Point>> {
    let mut points = Vec::new();
    let mut altitude_first = false;
    let mut unread = 0;
    for (line, number) in lines(text).zip(1..).filter(|(line, _)| line.contains(char::is_alphanumeric)) {
        if let Some((first, second)) = numbers_in(line) {
            let point = if altitude_first { (second, first) } else { (first, second) };
            Horizon::new(vec![point])
                .map_err(|cause| PlanError::new(cause).at(format_args!("line {number}")))?;
            points.push(point);
        } else if let Some(order) = puts_altitude_first(line).filter(|_| points.is_empty()) {
            altitude_first = order;
        } else {
            skipped.add(format_args!("line {number} is not an azimuth and an altitude: {line}"));
            unread += usize::from(!points.is_empty());
        }
    }
    // A horizon is a safety limit, so a few stray pairs in some other kind of file must not pass for one.
    require!(
        points.len() > unread,
        "this is no horizon: most lines must be an azimuth and an altitude in degrees, such as \"90 25\""
    );
    Ok(points)
}

fn numbers_in(line: &str) -> Option<Point> {
    let pair = |separates: fn(char) -> bool| {
        let fields = line.split(separates).map(|field| field.trim_matches(['"', ',', '°', 'º']));
        let mut numbers = fields
            .filter(|field| !field.is_empty())
            .map(|field| field.replace(',', ".").replace('−', "-").parse().ok());
        let pair = (numbers.next()??, numbers.next()??);
        numbers.next().is_none().then_some(pair)
    };
    // A comma is a decimal mark only where something else already parts the two numbers.
    pair(|c| c.is_whitespace() || c == ';').or_else(|| pair(|c| c.is_whitespace() || c == ','))
}
