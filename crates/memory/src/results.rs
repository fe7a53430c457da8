//! Indexes delegated results. A search does this for those that came since the last one, so that
//! delegating never waits for it.

use std::path::Path;
use std::time::Instant;

use delegate_backend_excerpt::terms;
use delegate_core::display::prefix;
use delegate_core::store::{Fault, Origin};
use delegate_core::{Outcome, Result};
use rusqlite::{Connection, OptionalExtension, params};

use crate::entry::digest;
use crate::fresh::quotes_of;
use crate::scope::real_folder;
use crate::shelf::NewEntry;
use crate::{EntryKind, Memory, Scope};

/// Results in one transaction: few, so that no other process waits long.
const BATCH: usize = 16;

/// The question says best what a result is about, so its terms count this many times.
const INSTRUCTION_TIMES: usize = 4;

const INDEXED_PROSE_BYTES: usize = 1_000;
const INDEXED_QUOTE_BYTES: usize = 8_000;

struct Pending {
    named_scope: Option<String>,
    created_ms: i64,
    origin: String,
    outcome: String,
}

impl Memory<'_> {
    /// Indexes the waiting results of every scope, newest first, until there are none or it is `until`.
    pub(crate) fn index_results(&self, until: Option<Instant>) -> Result<()> {
        let store = self.delegate.store();
        let mut batch = Vec::new();
        let mut ids = store.read(pending_ids)?.into_iter().peekable();
        while let Some(id) = ids.next() {
            let new = store.read(|connection| pending(connection, &id))?.and_then(|result| result.prepare(&id));
            batch.push((id, new));
            let is_late = until.is_some_and(|until| Instant::now() > until);
            if is_late || batch.len() == BATCH || ids.peek().is_none() {
                store.write(|transaction| batch.drain(..).try_for_each(|(id, new)| index(transaction, &id, new)))?;
            }
            if is_late {
                break;
            }
        }
        Ok(())
    }
}

fn pending_ids(connection: &Connection) -> Result<Vec<String>, Fault> {
    let query =
        "SELECT id FROM memory_results CROSS JOIN results ON id = result WHERE entry IS NULL ORDER BY created DESC";
    Ok(connection.prepare_cached(query)?.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
}

fn pending(connection: &Connection, id: &str) -> Result<Option<Pending>, Fault> {
    let query =
        "SELECT named_scope, created, origin, outcome FROM results JOIN memory_results ON result = id WHERE id = ?";
    let row = connection.prepare_cached(query)?.query_one([id], |row| row.try_into()).optional()?;
    Ok(row.map(|(named_scope, created_ms, origin, outcome)| Pending { named_scope, created_ms, origin, outcome }))
}

fn index(connection: &Connection, id: &str, new: Option<(Scope, NewEntry)>) -> Result<(), Fault> {
    // Another process may have indexed or deleted it since it was read.
    if !connection.prepare_cached("SELECT 1 FROM memory_results WHERE result = ? AND entry IS NULL")?.exists([id])? {
        return Ok(());
    }
    match new {
        Some((scope, new)) => {
            let (entry, _) = new.shelve(connection, &scope)?;
            connection.execute("UPDATE memory_results SET entry = ? WHERE result = ?", params![entry, id])?
        }
        None => connection.execute("DELETE FROM memory_results WHERE result = ?", [id])?,
    };
    Ok(())
}

impl Pending {
    /// `None` if it has no quote from a file, or its project cannot be told any more.
    fn prepare(&self, id: &str) -> Option<(Scope, NewEntry)> {
        let origin: Origin = serde_json::from_str(&self.origin).ok()?;
        let outcome: Outcome = serde_json::from_str(&self.outcome).ok()?;
        let scope = match &self.named_scope {
            Some(name) => Scope::named(name),
            None => real_folder(Path::new(&origin.workspace)).and_then(|folder| Scope::of_project(&folder)),
        };
        let quotes = quotes_of(&origin, &outcome);
        if quotes.is_empty() {
            return None;
        }
        let mut searched = format!("{}\n", prefix(&origin.instruction, INDEXED_PROSE_BYTES)).repeat(INSTRUCTION_TIMES);
        searched += prefix(&outcome.answer, INDEXED_PROSE_BYTES);
        let quoted: String = quotes.iter().map(|(_, quote)| format!("\n{} {}", quote.source, quote.quote)).collect();
        searched += prefix(&quoted, INDEXED_QUOTE_BYTES);
        let new = NewEntry {
            kind: EntryKind::Result,
            id: Some(id.to_owned()),
            created_ms: self.created_ms,
            digest: digest([&*origin.workspace, &origin.instruction, &quoted]),
            text: String::new(),
            terms: terms(&searched),
        };
        Some((scope.ok()?, new))
    }
}
