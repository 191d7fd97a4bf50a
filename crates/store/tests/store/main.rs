//! The store, on real files in a temporary folder.
#![cfg(test)]

mod chain;
mod folder;
mod frames;
mod guardian;
mod migration;
mod nights;
mod saving;
mod sequences;

use rig::{Change, Entry, JournalQuery, Kind, Storage};
use rusqlite::Connection;
use store::Store;
use tempfile::TempDir;

fn entry(text: &str) -> Entry {
    Entry {
        time: "2027-03-01T04:00:00.250Z".parse().unwrap(),
        night: "2027-02-28".parse().unwrap(),
        actor: "Scout".into(),
        agent: Some("Scout".into()),
        kind: Kind::Action,
        text: text.into(),
        reason: Some("It is 60° up; 'quotes' and 星 too.".into()),
        repeats: 2,
        notice: false,
    }
}

async fn store_with(entries: usize) -> (TempDir, Store) {
    let folder = TempDir::new().unwrap();
    let store = Store::open(folder.path()).unwrap();
    let changes = (1..=entries).map(|number| Change::Entry(entry(&format!("Entry {number}"))));
    store.commit(changes.collect()).await.unwrap();
    (folder, store)
}

/// The database, as another program opens it.
fn outsider(folder: &TempDir) -> Connection {
    Connection::open(folder.path().join("nightwarden.db")).unwrap()
}

fn everything() -> JournalQuery {
    JournalQuery { limit: usize::MAX, ..JournalQuery::default() }
}
