//! When a run refocuses.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::RunSettings;

/// After a failure, which is most often cloud.
const RETRY_AFTER: Duration = Duration::from_secs(15 * 60);
/// One soft frame may be a gust.
const SOFT_FRAMES: u32 = 2;

#[derive(Clone, Debug, Default)]
pub(crate) struct FocusMemory {
    /// Somebody has asked for autofocus between two frames.
    pub queued: bool,
    /// In a row, since the last autofocus.
    pub soft_frames: u32,
    /// The filter that the focuser stands at.
    filter: Option<String>,
    last: Option<Focused>,
    failed_at: Option<Duration>,
}

#[derive(Clone, Debug)]
struct Focused {
    target: usize,
    celsius: Option<f64>,
    /// Where autofocus has put each filter since anything else called for it.
    positions: BTreeMap<Option<String>, i32>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum FocusStep {
    /// `because` is a clause. `afresh` says that what was found for other filters no longer holds.
    Autofocus {
        because: String,
        afresh: bool,
    },
    Shift(i32),
}

impl FocusMemory {
    pub fn due(
        &self,
        target: usize,
        filter: &Option<String>,
        celsius: Option<f64>,
        now: Duration,
        settings: &RunSettings,
    ) -> Option<FocusStep> {
        let may_try = self.queued || self.failed_at.is_none_or(|failed| now >= failed + RETRY_AFTER);
        let drift = |last: &Focused| Some((celsius? - last.celsius?).abs());
        let because = match &self.last {
            _ if self.queued => Some("it was asked for".into()),
            None => Some("it has not focused yet".into()),
            Some(last) if last.target != target => Some("it has moved to another target".into()),
            Some(_) if self.soft_frames >= SOFT_FRAMES => Some("the stars have grown".into()),
            Some(last) => drift(last)
                .filter(|&drift| drift >= settings.refocus_degrees_c)
                .map(|drift| format!("the temperature has changed by {drift:.1} °C")),
        };
        // The shift comes first, so that a sweep starts near focus and a failed one ends there.
        let is_new_filter = *filter != self.filter && (self.last.is_some() || self.failed_at.is_some());
        if let Some(steps) = self.offset_to(filter, settings).filter(|_| is_new_filter) {
            return Some(FocusStep::Shift(steps));
        }
        let afresh = because.is_some();
        let because = because.or(is_new_filter.then(|| "the filter has changed".into()))?;
        may_try.then_some(FocusStep::Autofocus { because, afresh })
    }

    fn offset_to(&self, filter: &Option<String>, settings: &RunSettings) -> Option<i32> {
        let configured = |filter: &Option<String>| settings.filter_offsets.get(filter.as_ref()?).copied();
        let found = |filter: &Option<String>| self.last.as_ref()?.positions.get(filter).copied();
        let (to, from) =
            configured(filter).zip(configured(&self.filter)).or(found(filter).zip(found(&self.filter)))?;
        Some(to.saturating_sub(from))
    }

    /// At the last autofocus.
    pub fn celsius(&self) -> Option<f64> {
        self.last.as_ref()?.celsius
    }

    pub fn note_shift(&mut self, filter: Option<String>) {
        self.filter = filter;
    }

    pub fn note_success(
        &mut self,
        target: usize,
        filter: Option<String>,
        position: i32,
        celsius: Option<f64>,
        afresh: bool,
    ) {
        let mut last = self.last.take().filter(|_| !afresh).unwrap_or(Focused {
            target,
            celsius,
            positions: BTreeMap::new(),
        });
        last.positions.insert(filter.clone(), position);
        *self = Self { filter, last: Some(last), ..Self::default() };
    }

    /// All else stays, so that whatever called for autofocus calls for it again.
    pub fn note_failure(&mut self, filter: Option<String>, now: Duration) {
        self.filter = self.filter.take().or(filter);
        (self.queued, self.failed_at) = (false, Some(now));
    }
}
