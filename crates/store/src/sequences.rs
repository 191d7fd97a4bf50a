//! The Library, the run's checkpoint and the list of saved frames.

use rig::{Checkpoint, FrameRecord, SavedRun, SavedSequence};
use rusqlite::Connection;

use crate::{Error, get_state};

pub(crate) const RUN_SEQUENCE: &str = "run_sequence";
pub(crate) const CHECKPOINT: &str = "checkpoint";

pub(crate) fn library(connection: &Connection) -> Result<Vec<SavedSequence>, Error> {
    let mut select = connection.prepare("SELECT id, json, tally_json FROM sequences ORDER BY rowid")?;
    let rows = select.query_map([], |row| row.try_into())?.map(|row| {
        let (id, sequence, tally): (String, String, Option<String>) = row?;
        let tally = tally.map(|tally| serde_json::from_str(&tally)).transpose()?.unwrap_or_default();
        Ok(SavedSequence { id, sequence: serde_json::from_str(&sequence)?, tally })
    });
    rows.collect()
}

pub(crate) fn run(connection: &Connection) -> Result<Option<SavedRun>, Error> {
    let Some(checkpoint) = get_state::<Option<Checkpoint>>(connection, CHECKPOINT)?.flatten() else {
        return Ok(None);
    };
    let sequence = get_state(connection, RUN_SEQUENCE)?
        .ok_or_else(|| Error::Unreadable("the checkpoint has no sequence".into()))?;
    let mut select =
        connection.prepare("SELECT json FROM frames WHERE run_id = ? ORDER BY id DESC LIMIT ?")?;
    let newest_first = select
        .query_map((&checkpoint.run_id, SavedRun::FRAMES_KEPT as i64), |row| row.get::<_, String>(0))?;
    let mut frames: Vec<FrameRecord> =
        newest_first.map(|json| Ok(serde_json::from_str(&json?)?)).collect::<Result<_, Error>>()?;
    frames.reverse();
    Ok(Some(SavedRun { sequence, checkpoint, frames }))
}
