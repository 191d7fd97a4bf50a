//! Every deep-sky object as a subject for a picture: its size, its light and its appeal.

use std::collections::BTreeSet;

use crate::names::{Listed, Target, columns, find_target, listed};

static SHOWPIECES: &str = include_str!("../../data/showpieces.tsv");

/// For an appeal of 1 to 5 in the table of showpieces. No other object is given more than the first.
const APPEAL: [f64; 5] = [0.4, 0.5, 0.62, 0.78, 1.0];

/// What a subject's light is, which decides what the Moon and a narrowband filter do to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Light {
    /// With supernova remnants.
    Emission,
    Planetary,
    /// Reflection and dark nebulae.
    Dust,
    Galaxy,
    Cluster,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Brightness {
    Bright,
    Plain,
    Faint,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Subject {
    pub target: Target,
    pub light: Light,
    /// The long and the short side.
    pub arcminutes: (f64, f64),
    /// From 0 to 1.
    pub appeal: f64,
    pub(super) brightness: Brightness,
}

impl Light {
    pub fn is_in_lines(self) -> bool {
        matches!(self, Self::Emission | Self::Planetary)
    }
}

/// Leaves out stars, and whatever has no known size.
pub fn subjects() -> Vec<Subject> {
    let mut all: Vec<_> =
        SHOWPIECES.lines().filter(|line| !line.starts_with('#')).filter_map(showpiece).collect();
    let rated: BTreeSet<_> = all.iter().map(|subject| subject.target.designation.clone()).collect();
    all.extend(listed().filter(|object| !rated.contains(&object.target.designation)).filter_map(unrated));
    all
}

fn showpiece(line: &str) -> Option<Subject> {
    let [name, light, long, short, appeal, brightness] = columns(line);
    let light = match light {
        "emission" => Light::Emission,
        "planetary" => Light::Planetary,
        "dust" => Light::Dust,
        "galaxy" => Light::Galaxy,
        "cluster" => Light::Cluster,
        _ => return None,
    };
    let brightness = match brightness {
        "bright" => Brightness::Bright,
        "plain" => Brightness::Plain,
        "faint" => Brightness::Faint,
        _ => return None,
    };
    Some(Subject {
        target: find_target(name).ok()?,
        light,
        arcminutes: (long.parse().ok()?, short.parse().ok()?),
        appeal: *APPEAL.get(appeal.parse::<usize>().ok()?.checked_sub(1)?)?,
        brightness,
    })
}

/// Judged by its magnitude, and by whether anybody has troubled to name it.
fn unrated(Listed { target, magnitude, arcminutes }: Listed) -> Option<Subject> {
    // With the magnitude at which one of its kind is as good as an unrated object gets.
    let (light, brightness, fine_magnitude) = match target.kind {
        "galaxy" | "pair of galaxies" | "group of galaxies" => (Light::Galaxy, Brightness::Plain, 9.0),
        "globular cluster" => (Light::Cluster, Brightness::Bright, 6.0),
        "open cluster" => (Light::Cluster, Brightness::Bright, 3.0),
        "planetary nebula" => (Light::Planetary, Brightness::Plain, 9.0),
        "nebula" | "emission nebula" | "cluster with nebula" | "supernova remnant" => {
            (Light::Emission, Brightness::Faint, 7.0)
        }
        "reflection nebula" | "dark nebula" => (Light::Dust, Brightness::Faint, 7.0),
        _ => return None,
    };
    let shortfall = magnitude.map_or(4.0, |magnitude| (magnitude - fine_magnitude).max(0.0));
    let is_known = target.common_name.is_some() || target.designation.starts_with('M');
    let [most, ..] = APPEAL;
    let appeal = most * 0.85f64.powf(shortfall) * if is_known { 1.0 } else { 0.8 };
    Some(Subject { target, light, arcminutes: arcminutes?, appeal, brightness })
}
