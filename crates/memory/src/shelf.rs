//! Puts entries into the store and takes them out. Its triggers keep the index.

use std::collections::BTreeMap;

use delegate_core::store::{Fault, new_id, now_ms};
use delegate_search::terms;
use rusqlite::{Connection, OptionalExtension, params};

use crate::entry::digest;
use crate::{Entry, EntryKind, Scope};

/// An entry that is ready to be stored.
pub(crate) struct NewEntry {
    pub kind: EntryKind,
    /// A result brings its own id.
    pub id: Option<String>,
    pub created_ms: i64,
    /// Entries of one shelf with the same digest are one entry.
    pub digest: [u8; 16],
    pub text: String,
    pub terms: Vec<String>,
}

impl NewEntry {
    pub fn of_text(kind: EntryKind, text: String) -> Self {
        Self { kind, id: None, created_ms: now_ms(), digest: digest([&*text]), terms: terms(&text), text }
    }

    /// Stores it, or renews its twin, and returns the row and the id.
    pub fn shelve(&self, connection: &Connection, scope: &Scope) -> Result<(i64, String), Fault> {
        let place = [scope.name(), self.kind.name()];
        connection
            .prepare_cached("INSERT OR IGNORE INTO memory_shelves (scope, kind) VALUES (?, ?)")?
            .execute(place)?;
        let shelf: i64 = connection
            .prepare_cached("SELECT shelf FROM memory_shelves WHERE scope = ? AND kind = ?")?
            .query_one(place, |row| row.get(0))?;
        let mut counts = BTreeMap::<&str, u32>::new();
        self.terms.iter().for_each(|term| *counts.entry(term).or_default() += 1);
        let id = self.id.clone().map_or_else(|| new_id(self.kind.letter()), Ok)?;
        let mut insert = connection.prepare_cached(
            "INSERT INTO memory_entries (id, shelf, digest, created, is_waiting, length, text, terms)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)
             ON CONFLICT (shelf, digest) DO UPDATE
             SET id = iif(?9 AND ?4 >= created, ?1, id), created = max(created, ?4), is_waiting = ?5
             RETURNING entry, id",
        )?;
        let values = params![
            id,
            shelf,
            self.digest,
            self.created_ms,
            self.kind == EntryKind::Handoff,
            self.terms.len() as i64,
            self.text,
            serde_json::to_string(&counts)?,
            self.id.is_some(),
        ];
        Ok(insert.query_one(values, |row| row.try_into())?)
    }
}

/// An entry as the store has it. A result has no text or quotes yet.
pub(crate) fn entry(connection: &Connection, number: i64) -> Result<Option<Entry>, Fault> {
    let row: Option<(String, i64, String)> = connection
        .prepare_cached("SELECT id, created, text FROM memory_entries WHERE entry = ?")?
        .query_one([number], |row| row.try_into())
        .optional()?;
    Ok(row.and_then(|(id, created_ms, text)| {
        Some(Entry {
            is_excerpts: false,
            kind: EntryKind::of_id(&id)?,
            id,
            created_ms,
            text,
            answer: None,
            evidence: Vec::new(),
            changed: Vec::new(),
            number,
        })
    }))
}

/// The row of an id, if it belongs to this scope.
pub(crate) fn number_of(connection: &Connection, scope: &Scope, id: &str) -> Result<Option<i64>, Fault> {
    let query = "SELECT entry FROM memory_entries JOIN memory_shelves USING (shelf) WHERE scope = ?1 AND entry IN
                 (SELECT entry FROM memory_entries WHERE id = ?2 UNION SELECT entry FROM memory_results WHERE result = ?2)";
    Ok(connection.prepare_cached(query)?.query_one([scope.name(), id], |row| row.get(0)).optional()?)
}

/// A scope's rows, newest first.
pub(crate) fn newest(connection: &Connection, scope: &Scope, limit: usize) -> Result<Vec<i64>, Fault> {
    let query = "SELECT entry FROM memory_entries JOIN memory_shelves USING (shelf) WHERE scope = ?
                 ORDER BY created DESC, entry DESC LIMIT ?";
    let mut statement = connection.prepare_cached(query)?;
    Ok(statement.query_map(params![scope.name(), limit as i64], |row| row.get(0))?.collect::<Result<_, _>>()?)
}
