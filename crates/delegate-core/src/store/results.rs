//! Finished results, and their expiry.

use std::path::PathBuf;

use rusqlite::{Connection, OptionalExtension, Transaction, params};
use serde::{Deserialize, Serialize};

use super::ledger::{self, Entry};
use super::{Fault, Reservation, Store, hours_ago, now_ms};
use crate::settings::named_scope;
use crate::{Code, Outcome, Result, Span};

/// What a result was made from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    /// The instruction, with secrets masked.
    pub instruction: String,
    /// Where relative paths started.
    pub workspace: String,
    /// The encoding that the task named.
    pub encoding: Option<String>,
    /// The files that were read, and then those behind the results that the task built on.
    pub files: Vec<OriginFile>,
    /// The ids of the results that the task built on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub builds_on: Vec<String>,
    /// How the sources were divided between worker calls.
    pub parts: Vec<OriginPart>,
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

/// What [`Store::prune`] deleted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Pruned {
    /// Stored results.
    pub results: usize,
    /// Cached drafts.
    pub cache_entries: usize,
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
            ledger::add(transaction, &ledger::today(), account, &entry)
        })
    }
}

/// Stores a result under its own id. One that is there already is replaced, and keeps its holds.
pub fn put_result(transaction: &Transaction, origin: &Origin, outcome: &Outcome) -> Result<(), Fault> {
    let mut insert = transaction.prepare_cached(
        "INSERT INTO results (id, created, origin, outcome) VALUES (?1, ?2, ?3, ?4)
         ON CONFLICT (id) DO UPDATE SET created = ?2, origin = ?3, outcome = ?4",
    )?;
    // SQLite copies what is bound. One at a time, our copy of a long translation is freed before it makes another.
    insert.raw_bind_parameter(1, &outcome.id)?;
    insert.raw_bind_parameter(2, now_ms())?;
    insert.raw_bind_parameter(3, serde_json::to_string(origin)?)?;
    insert.raw_bind_parameter(4, serde_json::to_string(outcome)?)?;
    insert.raw_execute()?;
    if !origin.files.is_empty() && (!outcome.evidence.is_empty() || !outcome.items.is_empty()) {
        // Project memory indexes it later, in a process that may have another environment.
        transaction
            .prepare_cached("INSERT OR IGNORE INTO memory_results (result, named_scope) VALUES (?, ?)")?
            .execute(params![outcome.id, named_scope()])?;
    }
    Ok(())
}

impl Store {
    /// A result that has not expired. [`Delegate::result`](crate::Delegate::result) also checks its roots.
    pub(crate) fn result(&self, id: &str, retention_days: u64) -> Result<Option<StoredResult>> {
        self.read(|connection| {
            let row: Option<(i64, String, String)> = connection
                .prepare_cached(
                    "SELECT created, origin, outcome FROM results WHERE id = ? AND (holds > 0 OR created > ?)",
                )?
                .query_one(params![id, days_ago(retention_days)], |row| row.try_into())
                .optional()?;
            let Some((created_ms, origin, outcome)) = row else { return Ok(None) };
            Ok(Some(StoredResult {
                created_ms,
                origin: serde_json::from_str(&origin)?,
                outcome: serde_json::from_str(&outcome)?,
            }))
        })
    }

    /// Deletes the results and cached drafts that are at least `days` old. The ledger stays.
    pub fn prune(&self, days: u64) -> Result<Pruned> {
        self.write(|transaction| prune(transaction, days_ago(days)))
    }

    /// Prunes if anything has expired. Mostly nothing has, and then nothing is written.
    pub fn expire(&self, retention_days: u64) -> Result<()> {
        let any_expired = self.read(|connection| {
            let query = "SELECT 1 FROM results WHERE holds = 0 AND created <= ?1 UNION ALL SELECT 1 FROM cache WHERE created <= ?1";
            Ok(connection.prepare_cached(query)?.exists([days_ago(retention_days)])?)
        })?;
        if any_expired { self.prune(retention_days).map(drop) } else { Ok(()) }
    }
}

pub(super) fn days_ago(days: u64) -> i64 {
    hours_ago(days.saturating_mul(24))
}

fn prune(connection: &Connection, before: i64) -> Result<Pruned, Fault> {
    Ok(Pruned {
        results: connection.execute("DELETE FROM results WHERE holds = 0 AND created <= ?", [before])?,
        cache_entries: connection.execute("DELETE FROM cache WHERE created <= ?", [before])?,
    })
}
