//! The night at hand, with a sequence's times as instants.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use plans::{Count, Frames, Target, TimeOfNight};
use sky::Night;

use crate::Settings;

/// Where the Sun never sinks to one of these, the next stands in for darkness.
const DARK_ALTITUDES: [f64; 3] = [-18.0, -12.0, -6.0];

#[derive(Clone, Debug)]
pub(crate) struct Tonight {
    pub night: Night,
    zone: TimeZone,
    /// From dusk to dawn. None under the midnight Sun and its bright twilights.
    pub dark: Option<(Timestamp, Timestamp)>,
    /// From when there are stars enough to center and focus by.
    starlight: Option<Timestamp>,
}

impl Tonight {
    pub fn at(utc: Timestamp, settings: &Settings) -> Self {
        Self::new(Night::current_or_next(settings.site, utc), settings)
    }

    pub fn of(evening: Date, settings: &Settings) -> Self {
        Self::new(Night::beginning_on(settings.site, evening), settings)
    }

    fn new(night: Night, settings: &Settings) -> Self {
        let spans = DARK_ALTITUDES.map(|altitude| night.sun_below(settings.site, altitude));
        let [_, nautical, civil] = spans;
        Self {
            zone: settings.time_zone.clone().unwrap_or(TimeZone::UTC),
            dark: spans.into_iter().flatten().next(),
            starlight: nautical.or(civil).map(|(from, _)| from),
            night,
        }
    }

    /// None if the Sun does no such thing tonight.
    pub fn instant(&self, time: TimeOfNight) -> Option<Timestamp> {
        match time {
            TimeOfNight::Dusk => self.dark.map(|(dusk, _)| dusk),
            TimeOfNight::Dawn => self.dawn(),
            _ => time.on(&self.night, &self.zone),
        }
    }

    pub fn dawn(&self) -> Option<Timestamp> {
        self.dark.map(|(_, dawn)| dawn)
    }

    /// How much of a stretch of time lies between dusk and dawn.
    pub fn dark_seconds(&self, from: Timestamp, until: Timestamp) -> f64 {
        let overlap = |(dusk, dawn): (Timestamp, Timestamp)| until.min(dawn).duration_since(from.max(dusk));
        self.dark.map_or(0.0, |dark| overlap(dark).as_secs_f64().max(0.0))
    }

    /// When a frame of this row may begin, and by when it must have ended. None if never tonight.
    pub fn window(
        &self,
        target: &Target,
        row: &Frames,
        run_has_lights: bool,
    ) -> Option<(Timestamp, Timestamp)> {
        let [start, end] = [target.start, target.end].map(|time| time.and_then(|time| self.instant(time)));
        let (earliest, latest) = if row.is_light() {
            let after_sunset = |start: Timestamp| start.max(self.night.sunset.unwrap_or(start));
            let into_twilight = end.filter(|_| target.end == Some(TimeOfNight::Sunrise));
            (start.map(after_sunset).or(self.starlight)?, into_twilight.or(self.dawn())?)
        } else {
            // The after-commands that put the telescope away must not wait for a day of darks.
            let needs_an_end = run_has_lights || (row.count == Count::UntilEnd && end.is_none());
            let morning = self.night.sunrise.or(self.dawn()).unwrap_or(self.night.midnight);
            (start.unwrap_or(Timestamp::MIN), if needs_an_end { morning } else { Timestamp::MAX })
        };
        Some((earliest, end.unwrap_or(latest).min(latest)))
    }

    /// On the site's clock.
    pub fn clock(&self, instant: Timestamp) -> String {
        let time = instant.to_zoned_datetime(self.zone.clone());
        // A zone with no name of its own is called by its offset, which alone would read as a range.
        let is_offset = time.strftime("%Z").to_string().starts_with(['+', '-']);
        time.strftime(if is_offset { "%H:%M UTC%Z" } else { "%H:%M %Z" }).to_string()
    }
}
