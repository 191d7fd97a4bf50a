//! Claiming the rig, signing in and out, and resetting a forgotten password.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use devices::Clock;
use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use reach::network::sender;
use rig::{Kind, NoRandomness, Rig, StorageError, fingerprint, random_hex};
use store::{Store, Token, TokenKind};
use tokio::sync::Semaphore;

use super::notes::Notes;
use super::password::Hasher;
use super::sign_ins::Uses;
use super::throttle::{Lane, Throttle, Turn};

const SHORTEST_PASSWORD: usize = 8;
const LONGEST_PASSWORD: usize = 1024;
/// Past this the soonest to expire are dropped, so a script that signs in each minute fills nothing.
const MOST_TOKENS_OF_A_KIND: usize = 500;
const MOST_STRANGERS: usize = 64;
const DISK_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Debug, thiserror::Error)]
pub enum AccountError {
    #[error("This rig has already been claimed. Sign in instead.")]
    AlreadyClaimed,
    #[error("This rig has not been claimed yet. Claim it with the code that it printed when it started.")]
    NotClaimed,
    #[error(
        "That is not the claim code. It is printed when the rig starts, and kept in claim-code in the data folder."
    )]
    WrongCode,
    #[error("That is not the password.")]
    WrongPassword,
    #[error("That is wrong, and there have been too many tries. Each now waits its turn, one a second.")]
    TooManyTries,
    #[error("Too many sign-ins are waiting. Try again in a moment.")]
    QueueFull,
    #[error("A password needs {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters.")]
    BadPassword,
    #[error("The password could not be hashed.")]
    Hashing,
    #[error("The data folder cannot be used: {0}.")]
    Store(#[from] store::Error),
    #[error("The journal cannot be written: {0}.")]
    Journal(#[from] StorageError),
    #[error("No token could be made: {0}.")]
    NoToken(#[from] NoRandomness),
}

/// Where an attempt comes from.
pub(crate) struct Caller {
    pub address: IpAddr,
    /// By the word of whoever is at that address.
    pub forwarded_for: Option<IpAddr>,
    pub device_token: Option<String>,
    pub user_agent: Option<String>,
}

/// Tokens, shown this once.
pub(crate) struct SignIn {
    pub session: String,
    pub device: String,
}

pub struct Account {
    notes: Notes,
    store: Store,
    /// Real time: a simulated night must not run a sign-in out.
    clock: Clock,
    state: Mutex<State>,
    claiming: tokio::sync::Mutex<()>,
    hasher: Hasher,
    /// Sign-ins under way from browsers that have not signed in before.
    strangers: Semaphore,
    pub(super) uses: Uses,
    sign_outs: tokio::sync::watch::Sender<()>,
}

struct State {
    password_hash: Option<String>,
    claim_code: Option<String>,
    tokens: HashMap<String, Token>,
    throttle: Throttle,
    notices_seen: i64,
}

pub(super) fn life(kind: TokenKind) -> SignedDuration {
    SignedDuration::from_hours(24 * if kind == TokenKind::Session { 90 } else { 400 })
}

impl Account {
    /// Carries out a password reset if the data folder asks for one. There is no `rig` before set-up.
    pub async fn open(rig: Option<Arc<Rig>>, store: Store, clock: Clock) -> Result<Self, AccountError> {
        let notes = rig.map_or_else(|| Notes::Direct(store.clone(), clock.clone()), Notes::ByTheRig);
        let folder = store.folder();
        if folder.has_reset_request() {
            let text = "The owner's password was reset from the data folder, and every sign-in was ended. If you did not do this, check each agent's trust.";
            notes.write(Kind::Alert, text).await?;
            store.set_password_hash(None).await?;
            folder.remove_claim_code()?;
            folder.remove_reset_request()?;
        }
        let record = store.load_owner()?;
        let claim_code = match (&record.password_hash, folder.claim_code()?) {
            (Some(_), _) => folder.remove_claim_code().map(|()| None)?,
            (None, Some(code)) => Some(code),
            (None, None) => {
                let code = [random_hex::<2>()?, random_hex::<2>()?, random_hex::<2>()?, random_hex::<2>()?]
                    .join("-");
                folder.save_claim_code(&code).map(|()| Some(code))?
            }
        };
        let state = State {
            password_hash: record.password_hash,
            claim_code,
            tokens: record.tokens.into_iter().map(|token| (token.fingerprint.clone(), token)).collect(),
            throttle: Throttle::default(),
            notices_seen: record.notices_seen,
        };
        Ok(Self {
            notes,
            uses: Uses::load(&store)?,
            sign_outs: tokio::sync::watch::Sender::default(),
            store,
            clock,
            state: Mutex::new(state),
            claiming: tokio::sync::Mutex::default(),
            hasher: Hasher::default(),
            strangers: Semaphore::new(MOST_STRANGERS),
        })
    }

    /// None once the rig is claimed.
    pub fn claim_code(&self) -> Option<String> {
        self.state.lock().claim_code.clone()
    }

    pub(crate) fn is_claimed(&self) -> bool {
        self.state.lock().password_hash.is_some()
    }

    pub(crate) fn is_signed_in(&self, token: &str) -> bool {
        self.is_signed_in_as(&fingerprint(token))
    }

    pub(crate) fn is_signed_in_as(&self, fingerprint: &str) -> bool {
        self.holds(fingerprint, TokenKind::Session)
    }

    pub(crate) async fn claim(
        &self,
        code: &str,
        password: String,
        caller: &Caller,
    ) -> Result<SignIn, AccountError> {
        let expected = self.claim_code().ok_or(AccountError::AlreadyClaimed)?;
        let as_typed = |code: &str| {
            fingerprint(&code.replace(|letter: char| !letter.is_alphanumeric(), "").to_lowercase())
        };
        self.attempt(caller, async { as_typed(code) == as_typed(&expected) }, AccountError::WrongCode)
            .await?;
        if !(SHORTEST_PASSWORD..=LONGEST_PASSWORD).contains(&password.chars().count()) {
            return Err(AccountError::BadPassword);
        }
        let _turn = self.claiming.lock().await;
        if self.is_claimed() {
            return Err(AccountError::AlreadyClaimed);
        }
        let hash = self.hasher.hash(password).await.ok_or(AccountError::Hashing)?;
        self.store.set_password_hash(Some(hash.clone())).await?;
        {
            let mut state = self.state.lock();
            (state.password_hash, state.claim_code) = (Some(hash), None);
        }
        // The rig is claimed by now, and a code left behind opens nothing.
        if let Err(error) = self.store.folder().remove_claim_code() {
            tracing::warn!("The used claim code could not be removed: {error}");
        }
        let _ = self.note(Kind::Trust, "The owner claimed the rig and set a password.").await;
        self.issue_tokens(caller).await
    }

    pub(crate) async fn sign_in(&self, password: String, caller: &Caller) -> Result<SignIn, AccountError> {
        let hash = self.state.lock().password_hash.clone().ok_or(AccountError::NotClaimed)?;
        // Many addresses together could otherwise queue without end, with the owner at the back.
        let _place = match self.known_device(caller) {
            Some(_) => None,
            None => Some(self.strangers.try_acquire().map_err(|_| AccountError::QueueFull)?),
        };
        self.attempt(caller, self.hasher.matches(password, hash), AccountError::WrongPassword).await?;
        self.issue_tokens(caller).await
    }

    pub(crate) async fn sign_out(&self, token: &str) -> Result<(), AccountError> {
        self.end_sessions(vec![fingerprint(token)]).await
    }

    /// They end at once, whatever the disk does.
    pub(super) async fn end_sessions(&self, fingerprints: Vec<String>) -> Result<(), AccountError> {
        self.state.lock().tokens.retain(|fingerprint, _| !fingerprints.contains(fingerprint));
        self.sign_outs.send_replace(());
        Ok(self.store.change_tokens(Vec::new(), fingerprints).await?)
    }

    pub(super) async fn until_signed_out(&self, token: &str) {
        let _ = self.sign_outs.subscribe().wait_for(|()| !self.is_signed_in(token)).await;
    }

    pub(super) fn sessions(&self) -> Vec<Token> {
        let now = self.now();
        let is_live = |token: &&Token| token.kind == TokenKind::Session && token.expires > now;
        self.state.lock().tokens.values().filter(is_live).cloned().collect()
    }

    pub(super) fn now(&self) -> Timestamp {
        self.clock.now().utc
    }

    pub(crate) async fn note(&self, kind: Kind, text: &str) -> Result<(), StorageError> {
        self.notes.write(kind, text).await
    }

    pub(crate) fn notices_seen(&self) -> i64 {
        self.state.lock().notices_seen
    }

    pub(crate) async fn see_notices(&self, id: i64) -> Result<(), AccountError> {
        self.state.lock().notices_seen = id;
        Ok(self.store.set_notices_seen(id).await?)
    }

    async fn attempt(
        &self,
        caller: &Caller,
        is_right: impl Future<Output = bool>,
        wrong: AccountError,
    ) -> Result<(), AccountError> {
        let lanes = self.lanes(caller);
        let mut wrong = wrong;
        for (passed, lane) in lanes.iter().enumerate() {
            let turn = self.state.lock().throttle.join(lane.clone(), self.clock.now().elapsed);
            match turn {
                Turn::Free => {}
                Turn::After(wait) => {
                    self.clock.sleep(wait).await;
                    wrong = AccountError::TooManyTries;
                }
                Turn::QueueFull => {
                    // Or clients that are made up would each leave a lane behind.
                    self.state.lock().throttle.forgive(lanes.iter().take(passed));
                    return Err(AccountError::QueueFull);
                }
            }
        }
        if !is_right.await {
            return Err(wrong);
        }
        self.state.lock().throttle.forgive(&lanes);
        Ok(())
    }

    /// A proxy's client waits in a lane of its own and then in the proxy's. So one guesser cannot fill
    /// the queue that all share, and gains no tries by claiming to be a proxy.
    fn lanes(&self, caller: &Caller) -> Vec<Lane> {
        if let Some(token) = self.known_device(caller) {
            return vec![Lane::Device(fingerprint(token))];
        }
        let peer = sender(caller.address);
        let own = caller.forwarded_for.map(|client| Lane::Forwarded { proxy: peer, client: sender(client) });
        own.into_iter().chain([Lane::Address(peer)]).collect()
    }

    async fn issue_tokens(&self, caller: &Caller) -> Result<SignIn, AccountError> {
        let now = self.clock.now().utc;
        let mut added = Vec::new();
        let mut issue = |kind, prefix| {
            let secret = format!("{prefix}{}", random_hex::<32>()?);
            added.push(Token {
                fingerprint: fingerprint(&secret),
                kind,
                expires: now.checked_add(life(kind)).unwrap_or(now),
            });
            Ok::<_, NoRandomness>(secret)
        };
        let session = issue(TokenKind::Session, "nwo_")?;
        let device = self
            .known_device(caller)
            .map_or_else(|| issue(TokenKind::Device, "nwd_"), |known| Ok(known.into()))?;
        let removed = self.state.lock().make_room_for(&added);
        // With a full disk the owner must still get in to press Halt. The sign-in then lasts until a restart.
        let saved = tokio::time::timeout(DISK_PATIENCE, self.store.change_tokens(added, removed)).await;
        if let Ok(Err(error)) = saved {
            tracing::warn!("A sign-in could not be saved: {error}");
        }
        self.note_use(&session, caller.user_agent.as_deref());
        Ok(SignIn { session, device })
    }

    fn known_device<'a>(&self, caller: &'a Caller) -> Option<&'a str> {
        caller.device_token.as_deref().filter(|token| self.holds(&fingerprint(token), TokenKind::Device))
    }

    fn holds(&self, fingerprint: &str, kind: TokenKind) -> bool {
        let now = self.clock.now().utc;
        self.state
            .lock()
            .tokens
            .get(fingerprint)
            .is_some_and(|token| token.kind == kind && token.expires > now)
    }
}

impl State {
    /// Takes the new tokens in, and returns the fingerprints of those that made way.
    fn make_room_for(&mut self, added: &[Token]) -> Vec<String> {
        let mut removed = Vec::new();
        for token in added {
            let same_kind = || self.tokens.values().filter(|held| held.kind == token.kind);
            let oldest = same_kind()
                .min_by_key(|held| held.expires)
                .filter(|_| same_kind().count() >= MOST_TOKENS_OF_A_KIND);
            if let Some(fingerprint) = oldest.map(|oldest| oldest.fingerprint.clone()) {
                self.tokens.remove(&fingerprint);
                removed.push(fingerprint);
            }
            self.tokens.insert(token.fingerprint.clone(), token.clone());
        }
        removed
    }
}
