//! Queues receipts and writes them in order. Recording never waits and never fails, so a bad disk
//! cannot hold up a halt; whoever needs a receipt on disk waits for it separately.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use devices::Clock;
use jiff::civil::Date;
use parking_lot::Mutex;
use sky::Site;
use tokio::sync::{Notify, broadcast, watch};

use super::entry::RIG;
use super::{Change, Entry, JournalQuery, Kind, NightRecord, Numbered, Storage, StorageError};

/// In real time, like the retry: a disk is no faster for the rig's clock being sped up.
const DISK_PATIENCE: Duration = Duration::from_secs(5);
const RETRY: Duration = Duration::from_secs(1);
/// Many nights' worth. Past this, entries are counted instead of kept.
const MOST_BUFFERED: usize = 20_000;
const PUSHES_QUEUED: usize = 64;

#[derive(Clone)]
pub(crate) struct Recorder(Arc<Shared>);

struct Shared {
    storage: Arc<dyn Storage>,
    clock: Clock,
    site: Site,
    queue: Mutex<Queue>,
    wake: Notify,
    progress: watch::Sender<Progress>,
    changes: watch::Sender<()>,
    pushes: broadcast::Sender<Entry>,
    /// Holds what the start itself has to say, until somebody listens.
    first_listener: Mutex<Option<broadcast::Receiver<Entry>>>,
    muted: AtomicBool,
}

#[derive(Default)]
struct Queue {
    pending: Vec<Change>,
    /// How many times something has been recorded.
    serial: u64,
    lost: u32,
}

#[derive(Default)]
struct Progress {
    written: u64,
    failure: Option<StorageError>,
}

/// A claim on something recorded. Dropping it changes nothing.
pub(crate) struct Receipt {
    recorder: Recorder,
    serial: u64,
}

impl Recorder {
    pub fn start(storage: Arc<dyn Storage>, clock: Clock, site: Site) -> Self {
        let (pushes, first_listener) = broadcast::channel(PUSHES_QUEUED);
        let recorder = Self(Arc::new(Shared {
            storage,
            clock,
            site,
            queue: Mutex::default(),
            wake: Notify::new(),
            progress: watch::Sender::default(),
            changes: watch::Sender::default(),
            pushes,
            first_listener: Mutex::new(Some(first_listener)),
            muted: AtomicBool::default(),
        }));
        tokio::spawn(recorder.clone().write_for_ever());
        recorder
    }

    /// An entry of the rig's own, timed now.
    pub fn entry(&self, kind: Kind, text: impl Into<String>) -> Entry {
        let time = self.0.clock.now().utc;
        Entry {
            time,
            night: sky::night_of(self.0.site, time),
            actor: RIG.into(),
            agent: None,
            kind,
            text: text.into(),
            reason: None,
            repeats: 0,
            notice: kind == Kind::Alert,
        }
    }

    pub fn write(&self, entry: Entry) -> Receipt {
        self.record([Change::Entry(entry)])
    }

    /// The changes reach the disk together or not at all.
    pub fn record(&self, changes: impl IntoIterator<Item = Change>) -> Receipt {
        self.record_and_push_if(changes, || true)
    }

    /// `is_due` is asked about each entry that would otherwise be pushed.
    pub fn record_and_push_if(
        &self,
        changes: impl IntoIterator<Item = Change>,
        mut is_due: impl FnMut() -> bool,
    ) -> Receipt {
        let mut queue = self.0.queue.lock();
        for change in changes {
            // Not from the disk, since a full one is among the things to be told of.
            if let Change::Entry(entry) = &change
                && (entry.notice || entry.kind == Kind::Request)
                && !self.0.muted.load(Ordering::Relaxed)
                && is_due()
            {
                let _ = self.0.pushes.send(entry.clone());
            }
            match change {
                Change::Entry(_) if queue.pending.len() >= MOST_BUFFERED => {
                    queue.lost = queue.lost.saturating_add(1)
                }
                Change::Entry(_) => queue.pending.push(change),
                _ => {
                    queue.pending.retain(|earlier| !change.replaces(earlier));
                    queue.pending.push(change);
                }
            }
        }
        queue.serial += 1;
        self.0.wake.notify_one();
        self.signal_change();
        Receipt { recorder: self.clone(), serial: queue.serial }
    }

    /// Why the journal cannot be written at present.
    pub fn failure(&self) -> Option<StorageError> {
        self.0.progress.borrow().failure.clone()
    }

    pub fn mute(&self, muted: bool) {
        self.0.muted.store(muted, Ordering::Relaxed);
    }

    pub fn pushes(&self) -> broadcast::Receiver<Entry> {
        self.0.pushes.subscribe()
    }

    pub fn pushes_since_the_start(&self) -> broadcast::Receiver<Entry> {
        self.0.first_listener.lock().take().unwrap_or_else(|| self.pushes())
    }

    pub fn signal_change(&self) {
        self.0.changes.send_replace(());
    }

    pub fn changes(&self) -> watch::Receiver<()> {
        self.0.changes.subscribe()
    }

    pub async fn read(&self, query: JournalQuery) -> Result<Vec<Numbered>, StorageError> {
        self.once_written(self.0.storage.journal(query)).await
    }

    pub async fn night(&self, night: Date) -> Result<NightRecord, StorageError> {
        self.once_written(self.0.storage.night(night)).await
    }

    pub async fn latest_night(&self) -> Result<Option<Date>, StorageError> {
        self.once_written(self.0.storage.latest_night()).await
    }

    /// Reads, with everything recorded before this call.
    async fn once_written<T>(
        &self,
        read: impl Future<Output = Result<T, StorageError>>,
    ) -> Result<T, StorageError> {
        let serial = self.0.queue.lock().serial;
        // What is already on a failing disk is still worth reading.
        let _ = Receipt { recorder: self.clone(), serial }.on_disk().await;
        tokio::time::timeout(DISK_PATIENCE, read).await.unwrap_or_else(|_| Err(stalled()))
    }

    /// Waits through a failure for the next try, as there will be no later one.
    pub async fn flush(&self) -> Result<(), StorageError> {
        let (serial, mut progress) = (self.0.queue.lock().serial, self.0.progress.subscribe());
        let written =
            tokio::time::timeout(DISK_PATIENCE, progress.wait_for(|progress| progress.written >= serial));
        let is_written = written.await.is_ok();
        if is_written { Ok(()) } else { Err(self.failure().unwrap_or_else(stalled)) }
    }

    async fn write_for_ever(self) {
        loop {
            self.0.wake.notified().await;
            while let Err(error) = self.write_pending().await {
                self.report(error);
                tokio::time::sleep(RETRY).await;
            }
        }
    }

    async fn write_pending(&self) -> Result<(), StorageError> {
        let (mut batch, serial, lost) = {
            let mut queue = self.0.queue.lock();
            (std::mem::take(&mut queue.pending), queue.serial, queue.lost)
        };
        let mut changes = batch.clone();
        if lost > 0 {
            let text = format!("{lost} entries were lost while the journal could not be written.");
            changes.push(Change::Entry(self.entry(Kind::Alert, text)));
        }
        let result = if changes.is_empty() { Ok(()) } else { self.commit(changes).await };
        let mut queue = self.0.queue.lock();
        if result.is_ok() {
            queue.lost -= lost;
            self.0.progress.send_replace(Progress { written: serial, failure: None });
        } else {
            batch.append(&mut queue.pending);
            queue.pending = batch;
        }
        result
    }

    /// A stalled write is reported but not abandoned: it may yet land, and must not land twice.
    async fn commit(&self, changes: Vec<Change>) -> Result<(), StorageError> {
        let mut commit = self.0.storage.commit(changes);
        if let Ok(result) = tokio::time::timeout(DISK_PATIENCE, &mut commit).await {
            return result;
        }
        self.report(stalled());
        commit.await
    }

    fn report(&self, error: StorageError) {
        let is_news = self.failure().is_none();
        let text = format!(
            "The journal could not be written ({error}). Agents can only pause, stop and park until it can."
        );
        self.0.progress.send_modify(|progress| progress.failure = Some(error));
        if is_news {
            tracing::error!("{text}");
            self.write(self.entry(Kind::Alert, text));
        }
    }
}

impl Receipt {
    /// After an error the receipt is still queued, and is written when the disk recovers.
    pub async fn on_disk(self) -> Result<(), StorageError> {
        let mut progress = self.recorder.0.progress.subscribe();
        let settled =
            progress.wait_for(|progress| progress.written >= self.serial || progress.failure.is_some());
        match settled.await {
            Ok(progress) if progress.written >= self.serial => Ok(()),
            Ok(progress) => Err(progress.failure.clone().unwrap_or_else(stalled)),
            Err(_) => Err(stalled()),
        }
    }
}

fn stalled() -> StorageError {
    StorageError("the disk is not answering".into())
}
