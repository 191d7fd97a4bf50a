//! The rig's storage port, on SQLite.

use std::sync::Arc;

use async_trait::async_trait;
use jiff::civil::Date;
use parking_lot::Mutex;
use rig::{
    Agent, AgentId, Change, JournalQuery, NightRecord, Numbered, Saved, SavedRoutine, Storage, StorageError,
};
use rusqlite::Connection;

use crate::sequences::{self, CHECKPOINT, RUN_SEQUENCE};
use crate::{Error, Store, get_state, journal, nights, parsed, put_state};

const MOUNT: &str = "mount";
const HALTED: &str = "halted";
const POLICY: &str = "policy";
const SUNRISE_DUE: &str = "sunrise_due";
const RUNNING: &str = "running";

impl Store {
    pub fn load(&self) -> Result<Saved, Error> {
        let reader = self.reader.lock();
        let mut select = reader.prepare(
            "SELECT id, name, key_fingerprint, added, grant_json, memory_json FROM agents ORDER BY rowid",
        )?;
        let agents = select.query_map([], |row| row.try_into())?.map(|row| {
            let (id, name, key_fingerprint, added, grant, memory): (
                String,
                String,
                String,
                String,
                String,
                Option<String>,
            ) = row?;
            let agent = Agent {
                id: AgentId(id),
                name,
                key_fingerprint,
                grant: serde_json::from_str(&grant)?,
                added: parsed(&added)?,
            };
            Ok((agent, memory.map(|memory| serde_json::from_str(&memory)).transpose()?.unwrap_or_default()))
        });
        Ok(Saved {
            agents: agents.collect::<Result<_, Error>>()?,
            mount: get_state(&reader, MOUNT)?.unwrap_or_default(),
            running: get_state(&reader, RUNNING)?.unwrap_or_default(),
            policy: get_state(&reader, POLICY)?.unwrap_or_default(),
            sunrise_due: get_state(&reader, SUNRISE_DUE)?.flatten(),
            routines: routines(&reader)?,
            library: sequences::library(&reader)?,
            drafts: nights::from_json(&reader, "SELECT json FROM drafts ORDER BY rowid", [])?,
            run: sequences::run(&reader)?,
            night: nights::last_written(&reader)?,
            halted: get_state(&reader, HALTED)?.unwrap_or_default(),
        })
    }
}

#[async_trait]
impl Storage for Store {
    async fn commit(&self, changes: Vec<Change>) -> Result<(), StorageError> {
        Ok(self
            .write(|connection| changes.into_iter().try_for_each(|change| apply(connection, change)))
            .await?)
    }

    async fn journal(&self, query: JournalQuery) -> Result<Vec<Numbered>, StorageError> {
        read(&self.reader, move |connection| journal::page(connection, query)).await
    }

    async fn night(&self, night: Date) -> Result<NightRecord, StorageError> {
        read(&self.night_reader, move |connection| nights::record(connection, night)).await
    }

    async fn latest_night(&self) -> Result<Option<Date>, StorageError> {
        read(&self.night_reader, nights::latest).await
    }
}

async fn read<T: Send + 'static>(
    reader: &Arc<Mutex<Connection>>,
    query: impl FnOnce(&Connection) -> Result<T, Error> + Send + 'static,
) -> Result<T, StorageError> {
    let reader = reader.clone();
    Ok(tokio::task::spawn_blocking(move || query(&reader.lock())).await.map_err(Error::from)??)
}

fn routines(connection: &Connection) -> Result<Option<Vec<SavedRoutine>>, Error> {
    let mut select = connection.prepare("SELECT json FROM routines ORDER BY rowid")?;
    let rows: Vec<Option<String>> = select.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
    let kept = rows.iter().flatten().map(|json| serde_json::from_str(json)).collect::<Result<_, _>>()?;
    Ok((!rows.is_empty()).then_some(kept))
}

fn apply(connection: &Connection, change: Change) -> Result<(), Error> {
    match change {
        Change::Entry(entry) => return journal::append(connection, entry),
        Change::Night(log) => return nights::put(connection, &log),
        Change::Mount(memory) => return put_state(connection, MOUNT, &memory),
        Change::Running(nouns) => return put_state(connection, RUNNING, &nouns),
        Change::Halted(halted) => return put_state(connection, HALTED, &halted),
        Change::Policy(policy) => return put_state(connection, POLICY, &policy),
        Change::SunriseDue(night) => return put_state(connection, SUNRISE_DUE, &night),
        Change::Routine(id, routine) => connection.execute(
            "INSERT INTO routines VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET json = excluded.json",
            (id, routine.map(|routine| serde_json::to_string(&routine)).transpose()?),
        )?,
        Change::RunSequence(sequence) => return put_state(connection, RUN_SEQUENCE, &sequence),
        Change::Checkpoint(checkpoint) => return put_state(connection, CHECKPOINT, &checkpoint),
        Change::Frame(frame) => connection.execute(
            "INSERT INTO frames VALUES (NULL, ?, ?, ?)",
            (&frame.run_id, frame.night.to_string(), serde_json::to_string(&frame)?),
        )?,
        Change::Sequence(id, Some(sequence)) => connection.execute(
            "INSERT INTO sequences VALUES (?, ?, NULL) ON CONFLICT (id) DO UPDATE SET json = excluded.json",
            (id, serde_json::to_string(&sequence)?),
        )?,
        Change::Sequence(id, None) => connection.execute("DELETE FROM sequences WHERE id = ?", [id])?,
        Change::Tally(id, tally) => {
            connection.execute("UPDATE sequences SET tally_json = ? WHERE id = ?", (serde_json::to_string(&tally)?, id))?
        }
        Change::Agent(Agent { id, name, key_fingerprint, grant, added }) => connection.execute(
            "INSERT INTO agents VALUES (?, ?, ?, ?, ?, NULL) ON CONFLICT (id) DO UPDATE SET grant_json = excluded.grant_json",
            (id.0, name, key_fingerprint, added.to_string(), serde_json::to_string(&grant)?),
        )?,
        Change::AgentMemory(id, memory) => {
            connection.execute("UPDATE agents SET memory_json = ? WHERE id = ?", (serde_json::to_string(&memory)?, id.0))?
        }
        Change::AgentRevoked(id) => {
            connection.execute("DELETE FROM drafts WHERE agent_id = ?", [&id.0])?;
            connection.execute("DELETE FROM agents WHERE id = ?", [id.0])?
        }
        Change::Draft(id, Some(draft)) => connection.execute(
            "INSERT INTO drafts VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET json = excluded.json",
            (id, &draft.agent.0, serde_json::to_string(&draft)?),
        )?,
        Change::Draft(id, None) => connection.execute("DELETE FROM drafts WHERE id = ?", [id])?,
    };
    Ok(())
}
