//! Receipts: what an entry holds, the port that keeps it, and the queue in between.

mod entry;
mod recorder;
mod storage;

pub(crate) use entry::{Actor, BUILT_IN_ACTORS};
pub use entry::{Entry, Kind, Numbered};
pub(crate) use recorder::{Receipt, Recorder};
pub use storage::{Change, JournalQuery, NightRecord, Saved, Storage, StorageError};
