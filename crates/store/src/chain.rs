//! The hash chain that shows whether the journal has been tampered with.

use std::path::Path;

use rusqlite::{Connection, OptionalExtension};
use sha2::{Digest, Sha256};

use crate::journal::{COLUMNS, Row};
use crate::{Error, open_for_reading};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// `head` is the newest entry's hash. Kept elsewhere, it shows a later rewrite of the whole file.
    Intact {
        entries: i64,
        head: String,
    },
    Broken {
        entry: i64,
        how: &'static str,
    },
}

#[derive(Default, PartialEq)]
pub(crate) struct Head {
    pub id: i64,
    pub hash: Vec<u8>,
}

impl Head {
    /// With its row deleted the chain starts afresh, which `verify` finds.
    pub fn read(connection: &Connection) -> Result<Self, Error> {
        let mut select = connection.prepare_cached("SELECT id, hash FROM journal_head")?;
        Ok(select
            .query_row([], |row| Ok(Self { id: row.get(0)?, hash: row.get(1)? }))
            .optional()?
            .unwrap_or_default())
    }

    pub fn write(&self, connection: &Connection) -> Result<(), Error> {
        connection
            .prepare_cached("REPLACE INTO journal_head (rowid, id, hash) VALUES (1, ?, ?)")?
            .execute((self.id, &self.hash))?;
        Ok(())
    }

    /// JSON marks where each field ends, so text cannot be moved from one to the next unseen.
    pub fn extended(&self, row: &Row) -> Result<Self, Error> {
        let hash = Sha256::new().chain_update(&self.hash).chain_update(serde_json::to_vec(row)?).finalize();
        Ok(Self { id: row.id, hash: hash.to_vec() })
    }
}

/// Reads the whole journal and changes nothing. The daemon may be running.
pub fn verify(folder: &Path) -> Result<Verdict, Error> {
    let mut connection = open_for_reading(folder)?;
    let snapshot = connection.transaction()?;
    let recorded = Head::read(&snapshot)?;
    let mut entries = snapshot.prepare(&format!("SELECT {COLUMNS} FROM journal ORDER BY id"))?;
    let mut hashes = snapshot.prepare("SELECT hash FROM journal ORDER BY id")?;
    let mut head = Head::default();
    for (row, hash) in
        entries.query_map([], Row::read)?.zip(hashes.query_map([], |row| row.get::<_, Vec<u8>>(0))?)
    {
        let broken = |how| Ok(Verdict::Broken { entry: head.id + 1, how });
        let next = match row {
            Ok(row) if row.id != head.id + 1 => return broken("is missing"),
            Ok(row) => head.extended(&row)?,
            Err(error @ rusqlite::Error::SqliteFailure(..)) => return Err(error.into()),
            // It holds a value that the rig never writes.
            Err(_) => return broken("was edited"),
        };
        if next.hash != hash? {
            return broken("was edited or moved");
        }
        head = next;
    }
    Ok(match head.id.cmp(&recorded.id) {
        std::cmp::Ordering::Less => Verdict::Broken { entry: head.id + 1, how: "is missing" },
        _ if head != recorded => {
            Verdict::Broken { entry: head.id, how: "is not the last that the rig wrote" }
        }
        _ => Verdict::Intact { entries: head.id, head: hex::encode(head.hash) },
    })
}
