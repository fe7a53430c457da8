//! Indexes delegated results. A search does this for those that came since the last one, so that
//! delegating never waits for it.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use delegate_core::display::prefix;
use delegate_core::store::{Fault, OriginFile, StoredResult, arrivals, newest_serial, read_result};
use delegate_core::{Result, Store};
use delegate_search::terms;
use rusqlite::{Connection, params};

use crate::entry::digest;
use crate::scope::real_folder;
use crate::shelf::NewEntry;
use crate::{EntryKind, Memory, Scope};

/// Results in one transaction: few, so that no other process waits long.
const BATCH: u32 = 32;
const ARRIVALS_BATCH: u32 = 2_000;

/// How long a search or a deletion spends on indexing first.
pub(crate) const INDEXING_TIME: Duration = Duration::from_secs(1);

/// The question says best what a result is about, so its terms count this many times.
const INSTRUCTION_TIMES: usize = 4;

const INDEXED_PROSE_BYTES: usize = 1_000;
const INDEXED_QUOTE_BYTES: usize = 8_000;

impl Memory<'_> {
    /// Indexes the waiting results of every scope, newest first, and says whether it was done by `until`.
    pub(crate) fn index_results(&self, until: Instant) -> Result<bool> {
        let store = self.store()?;
        if store.is_read_only() {
            return Ok(false);
        }
        while index_some(store, Some(until))? {
            if Instant::now() > until {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// Indexes one batch, and stops early once the time `until` has passed. Returns whether more may be left.
pub(crate) fn index_some(store: &Store, until: Option<Instant>) -> Result<bool> {
    let has_arrivals = store.read(|connection| Ok(!arrivals(connection, last_serial(connection)?, 1)?.is_empty()))?;
    let has_backlog = has_arrivals && store.write(|transaction| take_in_arrivals(transaction))?;
    let (pending, mut batch) = (store.read(pending)?, Vec::new());
    for (id, named_scope) in &pending {
        // A result that no longer parses is left out.
        let stored = store.read(|connection| match read_result(connection, id) {
            Err(Fault::Json(_)) => Ok(None),
            read => read,
        })?;
        batch.push((id, stored.and_then(|stored| prepare(id, named_scope.as_deref(), &stored))));
        if until.is_some_and(|until| Instant::now() > until) {
            break;
        }
    }
    let is_more_left = has_backlog || batch.len() < pending.len() || pending.len() == BATCH as usize;
    if !batch.is_empty() {
        store.write(|transaction| batch.into_iter().try_for_each(|(id, new)| index(transaction, id, new)))?;
    }
    Ok(is_more_left)
}

fn last_serial(connection: &Connection) -> Result<i64, Fault> {
    Ok(connection.prepare_cached("SELECT serial FROM memory_progress")?.query_one([], |row| row.get(0))?)
}

/// Queues the results that are new to memory, and says whether more may be left.
fn take_in_arrivals(connection: &Connection) -> Result<bool, Fault> {
    let new = arrivals(connection, last_serial(connection)?, ARRIVALS_BATCH)?;
    let mut queue = connection
        .prepare_cached("INSERT OR IGNORE INTO memory_results (result, named_scope, serial) VALUES (?, ?, ?)")?;
    // Behind a long backlog, the newest are still the first to be indexed.
    let has_backlog = new.len() == ARRIVALS_BATCH as usize;
    let ahead = if has_backlog { ARRIVALS_BATCH } else { 0 };
    let newest = arrivals(connection, newest_serial(connection)? - i64::from(ahead), ahead)?;
    for arrival in new.iter().chain(&newest) {
        queue.execute(params![arrival.id, arrival.scope, arrival.serial])?;
    }
    connection
        .execute("UPDATE memory_progress SET serial = ifnull(?, serial)", [new.last().map(|last| last.serial)])?;
    Ok(has_backlog)
}

/// The newest results that wait, each with the scope that was named for it.
fn pending(connection: &Connection) -> Result<Vec<(String, Option<String>)>, Fault> {
    let query = "SELECT result, named_scope FROM memory_results WHERE entry IS NULL ORDER BY serial DESC LIMIT ?";
    Ok(connection.prepare_cached(query)?.query_map([BATCH], |row| row.try_into())?.collect::<Result<_, _>>()?)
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

/// `None` if it has no quote from a file, or its project cannot be told any more.
fn prepare(id: &str, named_scope: Option<&str>, stored: &StoredResult) -> Option<(Scope, NewEntry)> {
    let StoredResult { origin, outcome, .. } = stored;
    let scope = match named_scope {
        Some(name) => Scope::named(name),
        None => real_folder(Path::new(&origin.workspace)).and_then(|folder| Scope::of_project(&folder)),
    };
    let quotes = quotes_from_files(stored);
    if quotes.is_empty() {
        return None;
    }
    let mut searched = format!("{}\n", prefix(&origin.instruction, INDEXED_PROSE_BYTES)).repeat(INSTRUCTION_TIMES);
    searched += prefix(&outcome.answer, INDEXED_PROSE_BYTES);
    let quoted: String = quotes.iter().map(|quote| format!("\n{} {}", quote.file.name, quote.text)).collect();
    searched += prefix(&quoted, INDEXED_QUOTE_BYTES);
    // The command and the server spell one folder differently.
    let workspace: PathBuf = Path::new(&origin.workspace).components().collect();
    let new = NewEntry {
        kind: EntryKind::Result,
        id: Some(id.to_owned()),
        created_ms: stored.created_ms,
        digest: digest([&*workspace.to_string_lossy(), &origin.instruction, &quoted]),
        text: String::new(),
        terms: terms(&searched),
    };
    Some((scope.ok()?, new))
}

/// One quote of a stored result.
pub(crate) struct FileQuote<'a> {
    /// Its number in the result, from 1. The evidence comes first, and then the items.
    pub number: usize,
    pub file: &'a OriginFile,
    pub text: &'a str,
}

/// A result's distinct quotes. Those from text that was given directly have no file, and are left out.
pub(crate) fn quotes_from_files(stored: &StoredResult) -> Vec<FileQuote<'_>> {
    let files: HashMap<_, _> = stored.origin.files.iter().map(|file| (&file.name, file)).collect();
    let evidence = stored.outcome.evidence.iter().map(|evidence| (&evidence.source, evidence.line, &evidence.quote));
    let items = stored.outcome.items.iter().map(|item| (&item.source, item.line, &item.quote));
    let (mut quotes, mut seen) = (Vec::new(), HashSet::new());
    for ((source, line, text), number) in evidence.chain(items).zip(1..) {
        if let Some(file) = files.get(source)
            && seen.insert((source, line, text))
        {
            quotes.push(FileQuote { number, file, text });
        }
    }
    quotes
}
