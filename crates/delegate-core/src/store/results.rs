//! Finished results, and the calls through which other crates reach them.

use std::path::PathBuf;

use rusqlite::{Connection, OptionalExtension, Transaction, params};
use serde::{Deserialize, Serialize};

use super::ledger::{self, Entry};
use super::{Fault, Reservation, Store, hours_ago, now_ms};
use crate::settings::named_scope;
use crate::{Anchor, Code, Outcome, Result, Secrets, Span};

/// What a result was made from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    /// The instruction, with secrets masked.
    pub instruction: String,
    /// Where relative paths started.
    pub workspace: String,
    /// The files, folders and globs that the task named.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub named: Vec<String>,
    /// The patterns of the files that it left out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exclude: Vec<String>,
    /// The [`digest`](OriginFile::digest) of the masked text that was given directly, without the space at its end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text_digest: Option<String>,
    /// Where the secrets of that text stand in it.
    #[serde(skip_serializing_if = "Secrets::is_empty")]
    pub text_secrets: Secrets,
    /// The encoding that the task named.
    pub encoding: Option<String>,
    /// Whether the task read its files with their markup.
    pub raw: bool,
    /// The files that were read, and then those behind the results that the task built on.
    pub files: Vec<OriginFile>,
    /// The ids of the results that the task built on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub builds_on: Vec<String>,
    /// The id of the result that the task followed up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
    /// How the sources were divided between worker calls.
    pub parts: Vec<OriginPart>,
    /// What tells each quote from equal words elsewhere: the evidence first, and then the items.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub anchors: Vec<Anchor>,
}

/// What one worker call was given.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct OriginPart {
    /// Its lines.
    pub spans: Vec<Span>,
    /// How many of the worker's quotes were verified.
    pub quotes: usize,
    /// Why it was not read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unread: Option<Code>,
}

/// One file that a result was made from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct OriginFile {
    /// Its name in the result.
    pub name: String,
    /// Its real path.
    pub path: PathBuf,
    /// The [`digest`](Self::digest) of its masked text.
    pub digest: String,
    /// How many secrets were masked in it.
    pub redacted: usize,
    /// Where they stand in the file's text.
    #[serde(skip_serializing_if = "Secrets::is_empty")]
    pub secrets: Secrets,
}

impl OriginFile {
    /// A short hash, to tell whether a text has changed.
    pub fn digest(masked_text: &str) -> String {
        format!("{:016x}", xxhash_rust::xxh3::xxh3_64(masked_text.as_bytes()))
    }
}

/// A result as the store holds it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StoredResult {
    /// When it was made, in milliseconds since 1970.
    pub created_ms: i64,
    /// What it was made from.
    pub origin: Origin,
    /// The result.
    pub outcome: Outcome,
}

/// A result that has come into the store.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Arrival {
    /// It is higher than that of any earlier result.
    pub serial: i64,
    /// The result's id.
    pub id: String,
    /// The name that the user had given the project, in the process that made the result.
    pub scope: Option<String>,
}

impl Reservation {
    /// Stores a task's result under its id, and ends the reservation.
    pub fn finish(&self, origin: &Origin, outcome: &Outcome, cache_hits: usize) -> Result<()> {
        self.finish_with(cache_hits, |transaction| put_result(transaction, origin, outcome))
    }

    /// Runs the statements that store a task's result, counts the task and ends the reservation, in one transaction.
    pub fn finish_with(
        &self,
        cache_hits: usize,
        statements: impl FnOnce(&Transaction) -> Result<(), Fault>,
    ) -> Result<()> {
        self.end_with(|transaction, account| {
            statements(transaction)?;
            let entry = Entry { tasks: 1, cache_hits: cache_hits as i64, ..Entry::default() };
            ledger::add(transaction, &ledger::today(transaction)?, account, &entry)
        })
    }
}

/// Stores a result under its own id. One that is there already is replaced, and keeps its holds.
pub fn put_result(transaction: &Transaction, origin: &Origin, outcome: &Outcome) -> Result<(), Fault> {
    transaction.prepare_cached("UPDATE counters SET serial = serial + 1")?.execute([])?;
    let mut insert = transaction.prepare_cached(
        "INSERT INTO results (id, created, origin, outcome, scope, serial, newest_draft)
         VALUES (?1, ?2, ?3, ?4, ?5, (SELECT serial FROM counters), (SELECT max(created) FROM cache))
         ON CONFLICT (id) DO UPDATE SET created = ?2, origin = ?3, outcome = ?4",
    )?;
    // SQLite copies what is bound. One at a time, our copy of a long translation is freed before it makes another.
    insert.raw_bind_parameter(1, &outcome.id)?;
    insert.raw_bind_parameter(2, now_ms())?;
    insert.raw_bind_parameter(3, serde_json::to_string(origin)?)?;
    insert.raw_bind_parameter(4, serde_json::to_string(outcome)?)?;
    insert.raw_bind_parameter(5, named_scope())?;
    Ok(insert.raw_execute().map(drop)?)
}

/// Adds to the number of things that need a result, or takes from it. A result expires only at zero.
pub fn hold_result(connection: &Connection, id: &str, change: i64) -> Result<(), Fault> {
    let mut update = connection.prepare_cached("UPDATE results SET holds = holds + ? WHERE id = ?")?;
    Ok(update.execute(params![change, id]).map(drop)?)
}

/// The first `limit` results that came after the one with the serial number `after`.
pub fn arrivals(connection: &Connection, after: i64, limit: u32) -> Result<Vec<Arrival>, Fault> {
    let mut query =
        connection.prepare_cached("SELECT serial, id, scope FROM results WHERE serial > ? ORDER BY serial LIMIT ?")?;
    let rows = query
        .query_map((after, limit), |row| Ok(Arrival { serial: row.get(0)?, id: row.get(1)?, scope: row.get(2)? }))?;
    Ok(rows.collect::<Result<_, _>>()?)
}

/// The serial number of the newest result.
pub fn newest_serial(connection: &Connection) -> Result<i64, Fault> {
    Ok(connection.query_one("SELECT serial FROM counters", [], |row| row.get(0))?)
}

/// A result, whatever its age and the roots. To show one, use [`Delegate::result`](crate::Delegate::result).
pub fn read_result(connection: &Connection, id: &str) -> Result<Option<StoredResult>, Fault> {
    read_newer(connection, id, i64::MIN)
}

fn read_newer(connection: &Connection, id: &str, than_ms: i64) -> Result<Option<StoredResult>, Fault> {
    let row: Option<(i64, String, String)> = connection
        .prepare_cached("SELECT created, origin, outcome FROM results WHERE id = ? AND (holds > 0 OR created > ?)")?
        .query_one(params![id, than_ms], |row| row.try_into())
        .optional()?;
    let Some((created_ms, origin, outcome)) = row else { return Ok(None) };
    Ok(Some(StoredResult {
        created_ms,
        origin: serde_json::from_str(&origin)?,
        outcome: serde_json::from_str(&outcome)?,
    }))
}

impl Store {
    /// Each distinct `model` of the stored results.
    pub fn models_that_answered(&self) -> Result<Vec<String>> {
        self.read(|connection| {
            let mut query = connection.prepare("SELECT DISTINCT coalesce(outcome ->> 'model', '') FROM results")?;
            Ok(query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
        })
    }

    /// A result that has not expired. [`Delegate::result`](crate::Delegate::result) also checks its roots.
    pub(crate) fn result(&self, id: &str, retention_days: u64) -> Result<Option<StoredResult>> {
        self.read(|connection| read_newer(connection, id, days_ago(retention_days)))
    }
}

pub(super) fn days_ago(days: u64) -> i64 {
    hours_ago(days.saturating_mul(24))
}
