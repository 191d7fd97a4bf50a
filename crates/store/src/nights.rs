//! What is kept of each night.

use jiff::civil::Date;
use rig::{NightLog, NightRecord};
use rusqlite::Connection;
use serde::de::DeserializeOwned;

use crate::{Error, journal, parsed};

/// `REPLACE` gives the row a new rowid, so the highest is the one that was written last.
pub(crate) fn put(connection: &Connection, log: &NightLog) -> Result<(), Error> {
    let row = (&log.id, log.night.to_string(), log.had_lights, serde_json::to_string(log)?);
    connection.prepare_cached("REPLACE INTO nights VALUES (?, ?, ?, ?)")?.execute(row)?;
    Ok(())
}

pub(crate) fn last_written(connection: &Connection) -> Result<Option<NightLog>, Error> {
    Ok(from_json(connection, "SELECT json FROM nights ORDER BY rowid DESC LIMIT 1", [])?.pop())
}

pub(crate) fn record(connection: &Connection, night: Date) -> Result<NightRecord, Error> {
    let (snapshot, night) = (connection.unchecked_transaction()?, night.to_string());
    Ok(NightRecord {
        logs: from_json(&snapshot, "SELECT json FROM nights WHERE night = ? ORDER BY rowid", [&night])?,
        frames: from_json(&snapshot, "SELECT json FROM frames WHERE night = ? ORDER BY id", [&night])?,
        agent_entries: journal::about_agents(&snapshot, &night)?,
    })
}

pub(crate) fn latest(connection: &Connection) -> Result<Option<Date>, Error> {
    let sql = "SELECT max(night) FROM
        (SELECT max(night) AS night FROM frames UNION SELECT max(night) FROM nights WHERE had_lights)";
    let night: Option<String> = connection.query_row(sql, [], |row| row.get(0))?;
    night.as_deref().map(parsed).transpose()
}

pub(crate) fn from_json<T: DeserializeOwned>(
    connection: &Connection,
    sql: &str,
    values: impl rusqlite::Params,
) -> Result<Vec<T>, Error> {
    let mut select = connection.prepare(sql)?;
    let rows = select.query_map(values, |row| row.get::<_, String>(0))?;
    rows.map(|json| Ok(serde_json::from_str(&json?)?)).collect()
}
