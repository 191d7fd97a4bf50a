//! Journal rows, in and out.

use rig::{Entry, JournalQuery, Numbered};
use rusqlite::Connection;

use crate::chain::Head;
use crate::{Error, parsed};

pub(crate) const COLUMNS: &str = "id, time, night, actor, agent, kind, text, reason, repeats, notice";

/// An entry as it is stored. The hash is taken over these very values.
#[derive(serde::Serialize)]
pub(crate) struct Row {
    pub id: i64,
    time: String,
    night: String,
    actor: String,
    agent: Option<String>,
    kind: String,
    text: String,
    reason: Option<String>,
    repeats: u32,
    notice: i64,
}

impl Row {
    fn new(id: i64, entry: Entry) -> Self {
        let Entry { time, night, actor, agent, kind, text, reason, repeats, notice } = entry;
        let (time, night, kind) = (format!("{time:.3}"), night.to_string(), <&str>::from(kind).into());
        Self { id, time, night, actor, agent, kind, text, reason, repeats, notice: notice.into() }
    }

    pub fn read(row: &rusqlite::Row) -> rusqlite::Result<Self> {
        let (id, time, night, actor, agent, kind, text, reason, repeats, notice) = row.try_into()?;
        Ok(Self { id, time, night, actor, agent, kind, text, reason, repeats, notice })
    }

    fn into_numbered(self) -> Result<Numbered, Error> {
        let Self { id, time, night, actor, agent, kind, text, reason, repeats, notice } = self;
        let (time, night, kind) = (parsed(&time)?, parsed(&night)?, parsed(&kind)?);
        Ok(Numbered {
            id,
            entry: Entry { time, night, actor, agent, kind, text, reason, repeats, notice: notice != 0 },
        })
    }
}

pub(crate) fn append(connection: &Connection, entry: Entry) -> Result<(), Error> {
    let head = Head::read(connection)?;
    // A row that someone else appended must not block the journal. It stays outside the chain.
    let highest: Option<i64> =
        connection.prepare_cached("SELECT max(id) FROM journal")?.query_row([], |row| row.get(0))?;
    let row = Row::new(head.id.max(highest.unwrap_or_default()).saturating_add(1), entry);
    let head = head.extended(&row)?;
    let Row { id, time, night, actor, agent, kind, text, reason, repeats, notice } = row;
    let mut insert =
        connection.prepare_cached("INSERT INTO journal VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
    insert.execute((id, time, night, actor, agent, kind, text, reason, repeats, notice, &head.hash))?;
    head.write(connection)
}

pub(crate) fn page(connection: &Connection, query: JournalQuery) -> Result<Vec<Numbered>, Error> {
    // Each form names only the conditions that it has, so that SQLite picks the index for it.
    let night = if query.night.is_some() { "night = ?1" } else { "?1 IS NULL" };
    let notices = if query.notices_only { "AND notice = 1" } else { "" };
    // One night is a small part of the journal, and the plus keeps the other indexes out of the choice.
    let plus = if query.night.is_some() { "+" } else { "" };
    let kind = query.kind.map_or("?4 IS NULL".into(), |_| format!("{plus}kind = ?4"));
    let who =
        query.who.as_ref().map_or("?5 IS NULL".into(), |_| format!("{plus}coalesce(agent, actor) = ?5"));
    let sql = format!(
        "SELECT {COLUMNS} FROM journal WHERE {night} AND {kind} AND {who} AND id < ?2 {notices} ORDER BY id DESC LIMIT ?3"
    );
    let values = (
        query.night.map(|night| night.to_string()),
        query.before.unwrap_or(i64::MAX),
        i64::try_from(query.limit).unwrap_or(i64::MAX),
        query.kind.map(<&str>::from),
        query.who,
    );
    connection.prepare_cached(&sql)?.query_map(values, Row::read)?.map(|row| row?.into_numbered()).collect()
}

/// Oldest first.
pub(crate) fn about_agents(connection: &Connection, night: &str) -> Result<Vec<Entry>, Error> {
    let sql = format!("SELECT {COLUMNS} FROM journal WHERE night = ? AND agent IS NOT NULL ORDER BY id");
    connection
        .prepare(&sql)?
        .query_map([night], Row::read)?
        .map(|row| Ok(row?.into_numbered()?.entry))
        .collect()
}
