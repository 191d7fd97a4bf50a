//! Journals what the owner does, even before there is a rig to do it.

use std::sync::Arc;

use devices::Clock;
use jiff::tz::Offset;
use rig::{Change, Entry, Kind, Rig, Storage, StorageError};
use store::Store;

pub(super) enum Notes {
    ByTheRig(Arc<Rig>),
    Direct(Store, Clock),
}

impl Notes {
    pub async fn write(&self, kind: Kind, text: &str) -> Result<(), StorageError> {
        let (store, time) = match self {
            Self::ByTheRig(rig) => return rig.note(kind, text).await,
            Self::Direct(store, clock) => (store, clock.now().utc),
        };
        let entry = Entry {
            time,
            // With no site, the date is all that can be said of the night.
            night: Offset::UTC.to_datetime(time).date(),
            actor: "rig".into(),
            agent: None,
            kind,
            text: text.into(),
            reason: None,
            repeats: 0,
            notice: kind == Kind::Alert,
        };
        store.commit(vec![Change::Entry(entry)]).await
    }
}
