//! Tonight's best targets for this rig.

use jiff::Timestamp;
use jiff::civil::Date;
use serde::Serialize;
use sky::{Brief, Light, Pick};
use trust::{Arguments, Refusal};
use utoipa::ToSchema;

use crate::Rig;
use crate::checks::check_bounds;
use crate::views::{night_argument, rounded};

const USUAL_COUNT: usize = 10;
const LARGEST_COUNT: usize = 50;
/// For a field that is given by its width alone.
const USUAL_ASPECT: f64 = 1.5;
/// Whole names of narrowband filters, and parts of the names of those for colour cameras.
const LINES: [&str; 12] = ["h", "o", "s", "ha", "hb", "o3", "s2", "n2", "nb", "sii", "nii", "oiii"];
const BANDS: [&str; 12] = [
    "alpha", "hydrogen", "oxygen", "sulf", "sulph", "dual", "duo", "extreme", "enhance", "ultimate", "nbz",
    "narrow",
];

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Suggestions {
    pub night: Date,
    /// What the ranking rests on, or why it is empty.
    pub message: String,
    /// The darkness that is left. Null where it never gets dark.
    pub from_utc: Option<Timestamp>,
    pub until_utc: Option<Timestamp>,
    pub dark_hours: f64,
    /// Of those.
    pub moonless_hours: f64,
    pub moon_illumination: f64,
    /// The long and the short side. Null if unknown, and framing is then left out.
    pub field_arcminutes: Option<(f64, f64)>,
    pub narrowband: bool,
    pub objects_considered: usize,
    /// The best first.
    pub targets: Vec<Suggestion>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Suggestion {
    /// As the other tools take it.
    pub name: String,
    pub kind: &'static str,
    pub ra_hours: f64,
    pub dec_degrees: f64,
    /// From 0 to 100: the product of the factors.
    pub score: f64,
    pub factors: Factors,
    pub size_arcminutes: (f64, f64),
    /// Of the frame. Over 1, it does not fit.
    pub fill: Option<f64>,
    /// `narrowband` or `broadband`.
    pub filters: &'static str,
    /// In darkness and within the rig's limits.
    pub usable_hours: f64,
    pub hours_above_30: f64,
    pub from_utc: Timestamp,
    pub until_utc: Timestamp,
    pub best_utc: Timestamp,
    pub best_altitude_degrees: f64,
    /// At the best time.
    pub moon_distance_degrees: f64,
}

/// Each from 0 to 1.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Factors {
    pub appeal: f64,
    pub framing: Option<f64>,
    pub time: f64,
    pub moon: f64,
}

impl Rig {
    /// `arguments` are those of `suggest_targets`.
    pub async fn suggestions(&self, arguments: &Arguments) -> Result<Suggestions, Refusal> {
        let (tonight, now) = self.night_to_plan(night_argument(arguments)?)?;
        let count =
            arguments.count("limit")?.filter(|&count| count > 0).unwrap_or(USUAL_COUNT).min(LARGEST_COUNT);
        let lights = arguments.parsed("kind", "galaxy, nebula, cluster or any", lights_of)?;
        let width = arguments.parsed("field_width_degrees", "a number of degrees up to 90", |text| {
            text.parse().ok().filter(|degrees: &f64| (0.0..=90.0).contains(degrees))
        })?;
        let given = width
            .filter(|&degrees| degrees > 0.0)
            .map(|degrees| (60.0 * degrees, 60.0 * degrees / USUAL_ASPECT));
        let field = given.or_else(|| self.field_arcminutes());
        let wheel = self.wheel_state();
        let told =
            arguments.parsed("narrowband", "true or false", |text| text.to_ascii_lowercase().parse().ok())?;
        let fitted = wheel.as_ref().is_ok_and(|wheel| wheel.filters.iter().any(|name| is_narrowband(name)));
        let narrowband = told.unwrap_or(fitted);

        let dark = tonight.dark.map(|(dusk, dawn)| (dusk.max(now).min(dawn), dawn));
        let (from, until) = dark.unwrap_or((tonight.night.midnight, tonight.night.midnight));
        let (settings, turn) = (self.settings.clone(), self.planning.ranking.clone().lock_owned().await);
        let ranked = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            sky::rank(&Brief {
                site: settings.site,
                from,
                until,
                field_arcminutes: field,
                narrowband,
                allows: &|place| check_bounds(place, &settings).is_ok(),
                wants: &|light| lights.is_none_or(|lights| lights.contains(&light)),
                count,
            })
        });
        let ranking = ranked.await.map_err(|_| Refusal::Unavailable("the ranking failed".into()))?;

        let mut message = match dark {
            None => "It does not get dark on this night.".into(),
            Some(_) if from == until => "This night's darkness is over.".into(),
            Some(_) if ranking.picks.is_empty() => {
                "Nothing is within the rig's limits in this night's darkness.".into()
            }
            Some(_) => format!(
                "Ranked for the darkness from {} to {}, {} narrowband filters.",
                tonight.clock(from),
                tonight.clock(until),
                if narrowband { "with" } else { "without" }
            ),
        };
        if field.is_none() {
            message += " Framing is left out, as the field is unknown: that takes a camera that answers, and optics.focal_length_mm or a solved frame.";
        }
        if told.is_none() && matches!(wheel, Err(Refusal::NotAnswering { .. })) {
            message += " The filter wheel is not answering, so its filters are unknown.";
        }
        Ok(Suggestions {
            night: tonight.night.date,
            message,
            from_utc: dark.map(|_| to_the_minute(from)),
            until_utc: dark.map(|_| to_the_minute(until)),
            dark_hours: rounded(until.duration_since(from).as_secs_f64() / 3600.0, 1),
            moonless_hours: rounded(ranking.moonless_hours, 1),
            moon_illumination: rounded(ranking.moon_illumination, 2),
            field_arcminutes: field.map(|(long, short)| (rounded(long, 1), rounded(short, 1))),
            narrowband,
            objects_considered: ranking.considered,
            targets: ranking.picks.iter().map(|pick| Suggestion::of(pick, narrowband)).collect(),
        })
    }

    fn field_arcminutes(&self) -> Option<(f64, f64)> {
        let sensor = || {
            let (width, height) = self.camera_state().ok()?.sensor_pixels?;
            Some((f64::from(width), f64::from(height), self.expected_scale()?))
        };
        let solved = || {
            let frame = self.last_frame()?;
            Some((frame.width as f64, frame.height as f64, frame.arcseconds_per_pixel?))
        };
        let (width, height, scale) = sensor().or_else(solved)?;
        Some((width.max(height) * scale / 60.0, width.min(height) * scale / 60.0))
            .filter(|field| field.1 > 0.0)
    }
}

impl Suggestion {
    fn of(pick: &Pick, narrowband: bool) -> Self {
        let (subject, placing) = (&pick.subject, &pick.placing);
        let position = subject.target.position;
        Self {
            name: subject.target.label(),
            kind: match subject.light {
                Light::Emission => "emission nebula",
                Light::Dust => "reflection or dark nebula",
                _ => subject.target.kind,
            },
            ra_hours: rounded(position.ra_hours(), 5) % 24.0,
            dec_degrees: rounded(position.dec_degrees(), 4),
            score: rounded(100.0 * pick.score(), 1),
            factors: Factors {
                appeal: rounded(pick.appeal, 2),
                framing: pick.framing.map(|framing| rounded(framing, 2)),
                time: rounded(pick.time, 2),
                moon: rounded(pick.moon, 2),
            },
            size_arcminutes: subject.arcminutes,
            fill: pick.fill.map(|fill| rounded(fill, 2)),
            filters: if narrowband && subject.light.is_in_lines() { "narrowband" } else { "broadband" },
            usable_hours: rounded(placing.hours, 1),
            hours_above_30: rounded(placing.hours_above_30, 1),
            from_utc: to_the_minute(placing.from),
            until_utc: to_the_minute(placing.until),
            best_utc: to_the_minute(placing.best_time),
            best_altitude_degrees: placing.best_altitude_degrees.round(),
            moon_distance_degrees: placing.moon_distance_degrees.round(),
        }
    }
}

fn lights_of(kind: &str) -> Option<&'static [Light]> {
    Some(match &*kind.to_ascii_lowercase() {
        "galaxy" | "galaxies" => &[Light::Galaxy],
        "nebula" | "nebulae" => &[Light::Emission, Light::Planetary, Light::Dust],
        "cluster" | "clusters" => &[Light::Cluster],
        "any" => &[Light::Emission, Light::Planetary, Light::Dust, Light::Galaxy, Light::Cluster],
        _ => return None,
    })
}

fn is_narrowband(filter: &str) -> bool {
    let name = filter.to_lowercase().replace('α', "a");
    let joined: String = name.chars().filter(char::is_ascii_alphanumeric).collect();
    let mut words = name.split(|letter: char| !letter.is_ascii_alphanumeric());
    let has_width =
        joined.strip_suffix("nm").is_some_and(|rest| rest.ends_with(|last: char| last.is_ascii_digit()));
    LINES.contains(&&*joined)
        || words.any(|word| word.len() > 1 && LINES.contains(&word))
        || (has_width && LINES.iter().any(|line| joined.starts_with(line)))
        || BANDS.iter().any(|band| joined.contains(band))
}

fn to_the_minute(time: Timestamp) -> Timestamp {
    Timestamp::from_second(time.as_second() - time.as_second().rem_euclid(60)).unwrap_or(time)
}
