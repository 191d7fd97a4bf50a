//! Reaches an owner who is not looking at the app: Web Push, ntfy, and a heartbeat for an outside watcher.
//!
//! Everything here only listens to the rig, so no push service can delay it. No push can approve anything.

mod channels;
mod delivery;
mod http;
mod message;
mod ntfy;
mod view;
mod web;

use std::collections::HashMap;
use std::sync::Arc;

use devices::Clock;
use parking_lot::Mutex;
use rig::{Kind, Rig};
use store::Store;
use tokio::task::AbortHandle;

use channels::{Channel, Channels};
use delivery::Lane;
pub use ntfy::Ntfy;
pub use view::{ChannelView, PushView};
pub use web::Subscription;

const DOCUMENT: &str = "push";

#[derive(Debug, thiserror::Error)]
pub enum PushError {
    /// A sentence.
    #[error("{0}")]
    Invalid(String),
    #[error("The data folder cannot be used: {0}.")]
    Store(#[from] store::Error),
    #[error("No key for Web Push could be made or read.")]
    Key,
}

#[derive(Clone)]
pub struct Pusher(Arc<Shared>);

struct Shared {
    rig: Arc<Rig>,
    store: Store,
    /// Real time, however fast a simulated night runs.
    clock: Clock,
    channels: Mutex<Arc<Channels>>,
    /// Changes take turns, so that what is on disk is what is in use.
    changing: tokio::sync::Mutex<()>,
    /// By channel id.
    lanes: Mutex<HashMap<String, Lane>>,
    http: http::Client,
    listener: Mutex<Option<AbortHandle>>,
}

impl Pusher {
    pub fn open(rig: Arc<Rig>, store: Store, clock: Clock) -> Result<Self, store::Error> {
        let channels = Mutex::new(Arc::new(store.load_document(DOCUMENT)?.unwrap_or_default()));
        let (changing, lanes, http, listener) = Default::default();
        Ok(Self(Arc::new(Shared { rig, store, clock, channels, changing, lanes, http, listener })))
    }

    /// What a browser subscribes with. It is made on first use.
    pub async fn public_key(&self) -> Result<String, PushError> {
        if self.channels().signing_key.is_none() {
            let made = web::SigningKey::generate()?;
            self.set(|channels| _ = channels.signing_key.get_or_insert(made)).await?;
        }
        self.channels().signing_key.as_ref().ok_or(PushError::Key)?.public()
    }

    /// Takes the place of any earlier subscription of that browser's, or of that sign-in's.
    pub async fn subscribe(&self, subscription: Subscription) -> Result<(), PushError> {
        self.public_key().await?;
        let text = format!("The owner turned pushes on for {}.", subscription.label);
        self.change(|channels| channels.add_browser(subscription)).await?;
        self.note(Kind::Rig, &text).await;
        Ok(())
    }

    pub async fn set_ntfy(&self, ntfy: Ntfy) -> Result<(), PushError> {
        self.set(|channels| channels.ntfy = Some(ntfy)).await?;
        self.note(Kind::Rig, "The owner set the ntfy topic.").await;
        Ok(())
    }

    pub async fn set_heartbeat(&self, address: &str) -> Result<(), PushError> {
        let url = http::address("url", address)?;
        self.set(|channels| channels.heartbeat = Some(url)).await?;
        self.note(Kind::Rig, "The owner set the heartbeat's address.").await;
        tokio::spawn(self.clone().beat());
        Ok(())
    }

    /// False if there is no channel with that id.
    pub async fn remove(&self, id: &str) -> Result<bool, PushError> {
        let Some(channel) = self.channels().all().find(|channel| channel.id() == id) else {
            return Ok(false);
        };
        self.forget(&channel).await?;
        self.note(Kind::Rig, &format!("The owner turned off {}.", channel.noun())).await;
        Ok(true)
    }

    async fn forget(&self, channel: &Channel) -> Result<(), PushError> {
        self.set(|channels| channels.remove(channel)).await
    }

    fn channels(&self) -> Arc<Channels> {
        self.0.channels.lock().clone()
    }

    async fn set(&self, edit: impl FnOnce(&mut Channels)) -> Result<(), PushError> {
        self.change(|channels| {
            edit(channels);
            Ok(())
        })
        .await
    }

    async fn change(
        &self,
        edit: impl FnOnce(&mut Channels) -> Result<(), PushError>,
    ) -> Result<(), PushError> {
        let _turn = self.0.changing.lock().await;
        let mut channels = Channels::clone(&self.channels());
        edit(&mut channels)?;
        self.0.store.save_document(DOCUMENT, &channels).await?;
        self.0.lanes.lock().retain(|_, lane| channels.has(&lane.channel));
        *self.0.channels.lock() = Arc::new(channels);
        Ok(())
    }

    /// A journal that cannot be written is reported by the rig itself.
    async fn note(&self, kind: Kind, text: &str) {
        let _ = self.0.rig.note(kind, text).await;
    }
}
