//! What a push says. The rig writes all of it: an agent's reason stays on the card.

use std::time::Duration;

use rig::{Card, Entry, Kind};
use serde::Serialize;

/// An alert that could not get out for this long is still in the bell.
const NOTICE_LIFE: Duration = Duration::from_secs(3600);
/// With the title and the rest, under the 3,993 bytes of a Web Push, at four bytes a letter.
const LONGEST_BODY: usize = 700;
const LONGEST_TITLE: usize = 120;
const SHOWN_FACTS: [&str; 4] = ["Altitude", "Meridian", "Mount travel", "Pier side"];

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Message {
    pub title: String,
    pub body: String,
    /// The page of the app that it leads to.
    pub path: String,
    pub request: Option<String>,
    /// The word on the button that says yes.
    pub assent: Option<&'static str>,
    /// It should wake the owner.
    pub is_urgent: bool,
    #[serde(skip)]
    pub life: Duration,
}

impl Message {
    pub fn of_card(card: &Card) -> Self {
        let facts = card.facts.iter().filter(|fact| SHOWN_FACTS.contains(&fact.label));
        let lines = facts.map(|fact| format!("{}: {}", fact.label, fact.value));
        let body = [card.title.clone()].into_iter().chain(lines).collect::<Vec<_>>().join("\n");
        Self {
            path: format!("/?request={}", card.id),
            request: Some(card.id.clone()),
            assent: Some(if card.agent_id.is_some() { "Approve" } else { "Run" }),
            is_urgent: true,
            life: Duration::from_secs(card.expires_in_seconds),
            ..Self::plain(&format!("{} needs your answer", card.agent), &body)
        }
    }

    pub fn of_notice(entry: &Entry, rig_name: &str) -> Self {
        let path = if entry.kind == Kind::Report { "/journal/report" } else { "/" };
        Self { path: path.into(), is_urgent: entry.kind == Kind::Alert, ..Self::plain(rig_name, &entry.text) }
    }

    pub fn plain(title: &str, body: &str) -> Self {
        Self {
            title: cut(title, LONGEST_TITLE),
            body: cut(body, LONGEST_BODY),
            path: "/".into(),
            request: None,
            assent: None,
            is_urgent: false,
            life: NOTICE_LIFE,
        }
    }
}

fn cut(text: &str, letters: usize) -> String {
    match text.char_indices().nth(letters) {
        Some((end, _)) => format!("{}…", text.get(..end).unwrap_or_default()),
        None => text.into(),
    }
}
