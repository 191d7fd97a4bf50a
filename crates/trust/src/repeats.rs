//! Keeps an agent that loops from flooding the journal.

use std::collections::BTreeMap;
use std::time::Duration;

use sky::Moment;

const QUIET_PERIOD: Duration = Duration::from_secs(10 * 60);

/// Lets one note of each kind through per period, and counts the rest.
#[derive(Clone, Debug)]
pub struct Repeats<Kind, Note>(BTreeMap<Kind, Period<Note>>);

#[derive(Clone, Debug)]
struct Period<Note> {
    ends: Duration,
    /// The latest note held back, and how many there have been.
    held: Option<(Note, u32)>,
}

impl<Kind, Note> Default for Repeats<Kind, Note> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<Kind: Ord, Note> Repeats<Kind, Note> {
    /// Hands the note back if it is to be written now. Call `due` first.
    pub fn offer(&mut self, kind: Kind, note: Note, now: Moment) -> Option<Note> {
        match self.0.get_mut(&kind) {
            Some(period) => {
                let count = period.held.take().map_or(0, |(_, count)| count);
                period.held = Some((note, count.saturating_add(1)));
                None
            }
            None => {
                self.0.insert(kind, Period { ends: now.elapsed + QUIET_PERIOD, held: None });
                Some(note)
            }
        }
    }

    /// The notes of periods that have ended, with their counts. Writing one starts a new period.
    pub fn due(&mut self, now: Moment) -> Vec<(Note, u32)> {
        let mut due = Vec::new();
        self.0.retain(|_, period| {
            if period.ends > now.elapsed {
                return true;
            }
            period.ends = now.elapsed + QUIET_PERIOD;
            period.held.take().map(|held| due.push(held)).is_some()
        });
        due
    }

    /// Everything held back, for when there will be no later chance to write it.
    pub fn drain(&mut self) -> Vec<(Note, u32)> {
        self.0.values_mut().filter_map(|period| period.held.take()).collect()
    }
}
