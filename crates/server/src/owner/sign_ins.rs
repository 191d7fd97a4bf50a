//! The devices that are signed in: what is known of each, and ending one.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp, Unit};
use parking_lot::Mutex;
use rig::fingerprint;
use serde::{Deserialize, Serialize};
use store::{Store, TokenKind};
use trust::PlainText;
use utoipa::ToSchema;

use super::account::life;
use super::{Account, AccountError};

const DOCUMENT: &str = "sign_ins";
/// An open page is a use every two seconds, which is too often for a memory card.
const SAVE_EVERY: SignedDuration = SignedDuration::from_mins(10);
const ID_LENGTH: usize = 16;
const LONGEST_NAME: usize = 40;

/// In order, since each browser also claims to be those after it.
const BROWSERS: [(&str, &str); 8] = [
    ("Edg", "Edge"),
    ("OPR/", "Opera"),
    ("SamsungBrowser/", "Samsung Internet"),
    ("Firefox/", "Firefox"),
    ("FxiOS/", "Firefox"),
    ("CriOS/", "Chrome"),
    ("Chrome/", "Chrome"),
    ("AppleWebKit/", "Safari"),
];
const SYSTEMS: [(&str, &str); 7] = [
    ("iPhone", "iPhone"),
    ("iPad", "iPad"),
    ("Android", "Android"),
    ("CrOS", "ChromeOS"),
    ("Windows", "Windows"),
    ("Macintosh", "Mac"),
    ("Linux", "Linux"),
];

#[derive(Serialize, ToSchema)]
pub(crate) struct SignInView {
    pub id: String,
    /// By its own account. Null if it gave none.
    pub browser: Option<String>,
    pub began_utc: Timestamp,
    /// Null if it has not been used since the rig began to keep track.
    pub last_used_utc: Option<Timestamp>,
    /// It is the one that asks.
    pub current: bool,
}

/// Kept apart from the tokens, by their fingerprints. A token works without it.
#[derive(Clone)]
pub(super) struct Uses {
    by_token: Arc<Mutex<HashMap<String, Use>>>,
    store: Store,
    saving: Arc<tokio::sync::Mutex<()>>,
}

#[derive(Clone, Deserialize, Serialize)]
struct Use {
    browser: Option<String>,
    last: Timestamp,
    #[serde(skip)]
    saved: Option<Timestamp>,
}

impl Uses {
    pub fn load(store: &Store) -> Result<Self, store::Error> {
        let by_token = Arc::new(Mutex::new(store.load_document(DOCUMENT)?.unwrap_or_default()));
        Ok(Self { by_token, store: store.clone(), saving: Arc::default() })
    }

    /// Nobody waits for it, so a slow disk never stands between the owner and Halt.
    async fn save(self) {
        let _turn = self.saving.lock().await;
        let copy = self.by_token.lock().clone();
        if let Err(error) = self.store.save_document(DOCUMENT, &copy).await {
            tracing::warn!("The list of signed-in devices could not be saved: {error}");
        }
    }
}

impl Account {
    /// The first browser that a sign-in is seen in stays its name.
    pub(crate) fn note_use(&self, token: &str, user_agent: Option<&str>) {
        let now = to_the_second(self.now());
        let mut by_token = self.uses.by_token.lock();
        let used =
            by_token.entry(fingerprint(token)).or_insert(Use { browser: None, last: now, saved: None });
        used.last = now;
        used.browser = used.browser.take().or_else(|| browser(user_agent?));
        if used.saved.is_none_or(|saved| now.duration_since(saved).abs() >= SAVE_EVERY) {
            used.saved = Some(now);
            by_token.retain(|fingerprint, _| self.is_signed_in_as(fingerprint));
            tokio::spawn(self.uses.clone().save());
        }
    }

    /// The one that asks comes first, and then the newest.
    pub(crate) fn sign_ins(&self, asking: &str) -> Vec<SignInView> {
        let mut sign_ins: Vec<_> = self.views(asking).into_iter().map(|(_, view)| view).collect();
        sign_ins
            .sort_by_cached_key(|view| std::cmp::Reverse((view.current, view.began_utc, view.id.clone())));
        sign_ins
    }

    /// Returns how many there were.
    pub(crate) async fn end_sign_ins(
        &self,
        asking: &str,
        is_to_end: impl Fn(&SignInView) -> bool,
    ) -> Result<usize, AccountError> {
        let ending = self.views(asking).into_iter().filter(|(_, view)| is_to_end(view));
        let fingerprints: Vec<_> = ending.map(|(fingerprint, _)| fingerprint).collect();
        let count = fingerprints.len();
        self.end_sessions(fingerprints).await.map(|()| count)
    }

    fn views(&self, asking: &str) -> Vec<(String, SignInView)> {
        let (asking, sessions) = (fingerprint(asking), self.sessions());
        let by_token = self.uses.by_token.lock();
        let views = sessions.into_iter().map(|token| {
            let used = by_token.get(&token.fingerprint);
            let began = token.expires.checked_sub(life(TokenKind::Session)).unwrap_or(token.expires);
            let view = SignInView {
                id: token.fingerprint.chars().take(ID_LENGTH).collect(),
                browser: used.and_then(|used| used.browser.clone()),
                began_utc: to_the_second(began),
                last_used_utc: used.map(|used| used.last),
                current: token.fingerprint == asking,
            };
            (token.fingerprint, view)
        });
        views.collect()
    }
}

fn to_the_second(time: Timestamp) -> Timestamp {
    time.round(Unit::Second).unwrap_or(time)
}

/// A script is named by the first word of its header, such as `curl`.
fn browser(user_agent: &str) -> Option<String> {
    let find = |names: &[(&str, &'static str)]| {
        names.iter().find(|(mark, _)| user_agent.contains(mark)).map(|&(_, name)| name)
    };
    match (find(&BROWSERS), find(&SYSTEMS)) {
        (Some(browser), Some(system)) => Some(format!("{browser} on {system}")),
        _ => PlainText::capped(user_agent.split('/').next()?, LONGEST_NAME).map(|name| name.to_string()),
    }
}
