//! The data folder: SQLite and the journal's hash chain.

mod chain;
mod folder;
mod frames;
mod journal;
mod last_entry;
mod nights;
mod owner;
mod rig_state;
mod sequences;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use rig::StorageError;
use rusqlite::{Connection, OpenFlags, OptionalExtension, TransactionBehavior};
use rusqlite_migration::{M, Migrations};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use chain::{Verdict, verify};
pub use folder::Folder;
pub use frames::{FrameFolder, RESERVE_BYTES};
pub use last_entry::last_journalled;
pub use owner::{OwnerRecord, Token, TokenKind};

const DATABASE: &str = "nightwarden.db";
const MIGRATIONS: &[M] = &[
    M::up(include_str!("../migrations/1.sql")),
    M::up(include_str!("../migrations/2.sql")),
    M::up(include_str!("../migrations/3.sql")),
    M::up(include_str!("../migrations/4.sql")),
    M::up(include_str!("../migrations/5.sql")),
    M::up(include_str!("../migrations/6.sql")),
];
/// Only another program, such as a backup, can hold the lock.
const LOCK_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: std::io::Error },
    #[error("another nightwarden is already using {}", .0.display())]
    InUse(PathBuf),
    #[error("there is no journal in {}", .0.display())]
    NoJournal(PathBuf),
    #[error("the data is in format {0}, from a newer nightwarden; this one reads up to format {latest}", latest = MIGRATIONS.len())]
    TooNew(u32),
    #[error(transparent)]
    Database(#[from] rusqlite::Error),
    #[error(transparent)]
    Migration(#[from] rusqlite_migration::Error),
    #[error("a stored value cannot be read: {0}")]
    Unreadable(String),
    #[error("the database task stopped: {0}")]
    Task(#[from] tokio::task::JoinError),
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Unreadable(error.to_string())
    }
}

impl From<Error> for StorageError {
    fn from(error: Error) -> Self {
        Self(error.to_string())
    }
}

#[derive(Clone)]
pub struct Store {
    folder: Arc<Folder>,
    writer: Arc<Mutex<Connection>>,
    /// Its own connection, so that a page of the journal never waits for a sync to disk.
    reader: Arc<Mutex<Connection>>,
    /// And one for whole nights, so that the journal never waits for those.
    night_reader: Arc<Mutex<Connection>>,
}

impl Store {
    /// Creates the folder and the database if need be, and brings the format up to date.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let folder = Folder::open(path)?;
        let mut writer = Connection::open(folder.private_file(DATABASE)?)?;
        writer.busy_timeout(LOCK_PATIENCE)?;
        check_format(&writer)?;
        writer.pragma_update(None, "journal_mode", "WAL")?;
        // A receipt has to survive a power cut, not only a crash.
        writer.pragma_update(None, "synchronous", "FULL")?;
        Migrations::from_slice(MIGRATIONS).to_latest(&mut writer)?;
        let reader = open_for_reading(path)?;
        Ok(Self {
            folder: Arc::new(folder),
            writer: Arc::new(Mutex::new(writer)),
            reader: Arc::new(Mutex::new(reader)),
            night_reader: Arc::new(Mutex::new(open_for_reading(path)?)),
        })
    }

    pub fn folder(&self) -> &Folder {
        &self.folder
    }

    async fn write(
        &self,
        work: impl FnOnce(&Connection) -> Result<(), Error> + Send + 'static,
    ) -> Result<(), Error> {
        let writer = self.writer.clone();
        let written = tokio::task::spawn_blocking(move || {
            let mut writer = writer.lock();
            let transaction = writer.transaction_with_behavior(TransactionBehavior::Immediate)?;
            work(&transaction)?;
            Ok(transaction.commit()?)
        });
        written.await?
    }
}

fn open_for_reading(folder: &Path) -> Result<Connection, Error> {
    let path = folder.join(DATABASE);
    if !path.is_file() {
        return Err(Error::NoJournal(folder.into()));
    }
    let connection = Connection::open_with_flags(
        path,
        OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX,
    )?;
    connection.busy_timeout(LOCK_PATIENCE)?;
    check_format(&connection)?;
    Ok(connection)
}

fn check_format(connection: &Connection) -> Result<(), Error> {
    let format: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if format as usize > MIGRATIONS.len() { Err(Error::TooNew(format)) } else { Ok(()) }
}

fn get_state<T: DeserializeOwned>(connection: &Connection, name: &str) -> Result<Option<T>, Error> {
    let json: Option<String> =
        connection.query_row("SELECT json FROM state WHERE name = ?", [name], |row| row.get(0)).optional()?;
    Ok(json.map(|json| serde_json::from_str(&json)).transpose()?)
}

fn put_state(connection: &Connection, name: &str, value: &impl Serialize) -> Result<(), Error> {
    connection
        .prepare_cached("REPLACE INTO state VALUES (?, ?)")?
        .execute((name, serde_json::to_string(value)?))?;
    Ok(())
}

fn parsed<T: std::str::FromStr<Err: std::fmt::Display>>(text: &str) -> Result<T, Error> {
    text.parse().map_err(|error| Error::Unreadable(format!("{text:?}: {error}")))
}
