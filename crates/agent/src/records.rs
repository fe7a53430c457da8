//! Agent tasks in the store. All SQL is here.

use std::path::PathBuf;

use delegate_core::display::counted;
use delegate_core::store::{Fault, Origin, Tables, hold_result, put_result};
use delegate_core::{Delegate, Error, Outcome, Result, Store};
use rusqlite::{OptionalExtension, Transaction, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::patch::Patch;
use crate::result::{Activity, AgentResult, PatchState};

pub(crate) const TABLES: Tables =
    Tables { name: "agent_tasks", migrations: &[include_str!("../migrations/01_tables.sql")] };

/// A task's own row.
pub(crate) struct Record {
    pub owner: Option<String>,
    pub activity: Activity,
    pub failure: Option<Error>,
    /// The result, but for its `outcome`.
    pub details: Option<AgentResult>,
}

fn parsed<T: DeserializeOwned>(json: Option<String>) -> Result<Option<T>, Fault> {
    Ok(json.as_deref().map(serde_json::from_str).transpose()?)
}

/// Records that this process runs a task, unless `limit` are running already.
pub(crate) fn begin(store: &Store, origin: &Origin, outcome: &Outcome, limit: usize) -> Result<()> {
    store.with(&TABLES)?.write(|transaction| {
        let mut owners = transaction.prepare("SELECT owner FROM agent_tasks WHERE owner IS NOT NULL")?;
        let owners: Vec<String> = owners.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
        if owners.iter().filter(|owner| store.is_alive(owner)).count() >= limit {
            let message = format!("`concurrency` allows {} at once.", counted(limit, "agent task"));
            return Err(
                Error::refused(crate::codes::TOO_MANY_TASKS, message, "Wait for one to end, or cancel one.").into()
            );
        }
        put_result(transaction, origin, outcome)?;
        let owner = store.owner(transaction)?;
        transaction.execute("INSERT INTO agent_tasks (id, owner) VALUES (?, ?)", params![outcome.id, owner])?;
        Ok(())
    })
}

pub(crate) fn note_activity(store: &Store, id: &str, activity: &Activity) -> Result<()> {
    let update = "UPDATE agent_tasks SET tool_calls = ?, activity = ? WHERE id = ?";
    store.write(|transaction| {
        transaction.execute(update, params![activity.tool_calls as i64, activity.what, id])?;
        Ok(())
    })
}

pub(crate) fn request_cancel(store: &Store, id: &str) -> Result<()> {
    store.write(|transaction| {
        transaction.execute("UPDATE agent_tasks SET cancel = 1 WHERE id = ? AND owner IS NOT NULL", [id])?;
        Ok(())
    })
}

pub(crate) fn is_cancelled(store: &Store, id: &str) -> Result<bool> {
    let query = "SELECT 1 FROM agent_tasks WHERE id = ? AND cancel";
    store.read(|connection| Ok(connection.prepare_cached(query)?.exists([id])?))
}

/// Stores how a task ended. Its rows may have been pruned while it ran.
pub(crate) fn end(
    transaction: &Transaction,
    origin: &Origin,
    result: &AgentResult,
    patch: Option<&Patch>,
    failure: Option<&Error>,
) -> Result<(), Fault> {
    put_result(transaction, origin, &result.outcome)?;
    let details = AgentResult { outcome: Outcome::default(), ..result.clone() };
    transaction.execute(
        "INSERT OR REPLACE INTO agent_tasks (id, failure, details, patch) VALUES (?, ?, ?, ?)",
        params![
            result.id(),
            failure.map(serde_json::to_string).transpose()?,
            failure.is_none().then(|| serde_json::to_string(&details)).transpose()?,
            patch.map(serde_json::to_string).transpose()?,
        ],
    )?;
    hold_result(transaction, result.id(), patch.is_some().into())
}

pub(crate) fn record(store: &Store, id: &str) -> Result<Option<Record>> {
    // Every id is looked for here, also by those who never ran an agent task.
    if !store.has(&TABLES)? {
        return Ok(None);
    }
    store.with(&TABLES)?.read(|connection| {
        let query = "SELECT owner, tool_calls, activity, failure, details FROM agent_tasks WHERE id = ?";
        let row: Option<(_, u32, _, _, _)> =
            connection.prepare_cached(query)?.query_one([id], |row| row.try_into()).optional()?;
        let Some((owner, tool_calls, what, failure, details)) = row else { return Ok(None) };
        let activity = Activity { tool_calls: tool_calls as usize, what };
        Ok(Some(Record { owner, activity, failure: parsed(failure)?, details: parsed(details)? }))
    })
}

pub(crate) fn patch(store: &Store, id: &str) -> Result<Option<Patch>> {
    store.read(|connection| {
        let patch = connection.query_one("SELECT patch FROM agent_tasks WHERE id = ?", [id], |row| row.get(0));
        parsed(patch.optional()?.flatten())
    })
}

/// Ends the wait of an unapplied patch, so that its result can expire.
pub(crate) fn settle(store: &Store, id: &str, state: PatchState) -> Result<()> {
    store.write(|transaction| {
        let settled = transaction.execute(
            "UPDATE agent_tasks SET patch = NULL, details = json_set(details, '$.patch.state', ?)
             WHERE id = ? AND patch IS NOT NULL",
            params![state.to_string(), id],
        )?;
        hold_result(transaction, id, -(settled as i64))
    })
}

/// A patch that is waiting.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Unapplied {
    /// Its task's id.
    pub id: String,
    /// The folder that it is for.
    pub cwd: PathBuf,
    /// How many files it has.
    pub files: u32,
}

/// The patches that are neither applied nor discarded, oldest first.
pub fn unapplied(delegate: &Delegate) -> Result<Vec<Unapplied>> {
    delegate.store().with(&TABLES)?.read(|connection| {
        let mut rows = connection.prepare(
            "SELECT id, details ->> '$.cwd', json_array_length(details, '$.patch.files')
             FROM agent_tasks WHERE patch IS NOT NULL ORDER BY rowid",
        )?;
        let rows = rows.query_map([], |row| {
            Ok(Unapplied { id: row.get(0)?, cwd: row.get::<_, String>(1)?.into(), files: row.get(2)? })
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    })
}
