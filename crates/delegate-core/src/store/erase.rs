//! Deleting so that no byte stays in the state folder.
//!
//! `secure_delete` wipes a row, but not the copies that SQLite left whenever it moved that row between
//! pages, nor those in the log. Only a rewritten file and an empty log have none. So each deletion
//! leaves a mark, which stays until some process has done that.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use rusqlite::{Connection, ffi};
use serde::Serialize;
use serde_json::Value;

use super::{Fault, Store, reserve};
use crate::{Code, Error, Result};

/// What was deleted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Pruned {
    /// Stored results.
    pub results: usize,
    /// Cached drafts.
    pub cache_entries: usize,
}

/// Notes, in the transaction that deletes `subject`, that its bytes are still to be erased.
pub fn mark_erasure(connection: &Connection, subject: &str) -> Result<(), Fault> {
    let mut insert = connection.prepare_cached("INSERT INTO erasures (subject) VALUES (?)")?;
    Ok(insert.execute([blake3::hash(subject.as_bytes()).as_bytes()]).map(drop)?)
}

/// Whether `subject` was deleted by an attempt that could not finish erasing it.
pub fn is_being_erased(connection: &Connection, subject: &str) -> Result<bool, Fault> {
    let mut query = connection.prepare("SELECT 1 FROM erasures WHERE subject = ?")?;
    Ok(query.exists([blake3::hash(subject.as_bytes()).as_bytes()])?)
}

/// Deletes results, their repeats, and the cached drafts that may have gone into them.
/// It belongs inside [`Store::erase`].
pub fn forget_results(connection: &Connection, ids: &[String]) -> Result<Pruned, Fault> {
    const DOOMED: &str = "FROM results WHERE id IN (SELECT value FROM json_each(?))";
    if ids.is_empty() {
        return Ok(Pruned::default());
    }
    let ids = [serde_json::to_string(&with_repeats(connection, ids)?)?];
    let summary = format!("SELECT total(holds) > 0, max(max(created, ifnull(newest_draft, 0))) {DOOMED}");
    let (is_held, newest): (bool, Option<i64>) = connection.query_one(&summary, ids.clone(), |row| row.try_into())?;
    if is_held {
        let message = "Unfinished work, such as a task or a patch, still needs that result.";
        return Err(Error::refused(Code::InvalidArgument, message, "Finish or delete that first.").into());
    }
    // The cache does not say which result a draft went into, so all that are old enough go.
    let cache_entries = connection.execute("DELETE FROM cache WHERE created <= ?", [newest])?;
    Ok(Pruned { cache_entries, results: connection.execute(&format!("DELETE {DOOMED}"), ids)? })
}

/// These results, and all that asked the same of the same files and hold any of the same text.
fn with_repeats(connection: &Connection, ids: &[String]) -> Result<Vec<String>, Fault> {
    let mut same_instruction = connection.prepare(
        "SELECT id, origin, outcome FROM results WHERE origin ->> 'instruction' IN
         (SELECT origin ->> 'instruction' FROM results WHERE id IN (SELECT value FROM json_each(?)))",
    )?;
    let named: HashSet<_> = ids.iter().collect();
    let (mut doomed, mut candidates) = (HashSet::new(), Vec::new());
    for row in same_instruction.query_map([serde_json::to_string(ids)?], |row| row.try_into())? {
        let (id, origin, outcome): (String, String, String) = row?;
        let prints = fingerprints(&serde_json::from_str(&origin)?, &serde_json::from_str(&outcome)?);
        if named.contains(&id) {
            doomed.extend(prints);
        } else {
            candidates.push((id, prints));
        }
    }
    candidates.retain(|(_, prints)| prints.iter().any(|print| doomed.contains(print)));
    Ok(candidates.into_iter().map(|(id, _)| id).chain(ids.iter().cloned()).collect())
}

/// A hash of the question with each quote, or else with the answer. Files count by their real paths, because
/// each caller names them from its own folder, and even the answer may then be worded differently.
fn fingerprints(origin: &Value, outcome: &Value) -> Vec<blake3::Hash> {
    let files = origin["files"].as_array().into_iter().flatten();
    let paths: BTreeSet<_> = files.filter_map(|file| file["path"].as_str()).collect();
    let question = blake3::hash(format!("{} {paths:?}", origin["instruction"]).as_bytes());
    let entries = ["evidence", "items"].into_iter().filter_map(|list| outcome[list].as_array()).flatten();
    let mut texts: Vec<_> = entries.filter_map(|entry| entry["quote"].as_str()).collect();
    if texts.is_empty() {
        texts.push(outcome["answer"].as_str().unwrap_or_default());
    }
    texts.into_iter().map(|text| blake3::keyed_hash(question.as_bytes(), text.as_bytes())).collect()
}

impl Store {
    /// Deletes `subject` in one transaction, and then erases its bytes. That rewrites the file.
    pub fn erase(&self, subject: &str, delete: impl FnOnce(&Connection) -> Result<Pruned, Fault>) -> Result<Pruned> {
        self.with_room(|| {
            let pruned = self.transact(self.patience(), |transaction| {
                let pruned = delete(transaction)?;
                mark_erasure(transaction, subject).map(|()| pruned)
            })?;
            // A repeated attempt has nothing left to count, so the files go whatever was deleted.
            self.finish_erasing(i64::MAX).map(|()| pruned)
        })
    }

    pub(super) fn with_room<T>(&self, work: impl FnOnce() -> Result<T, Fault>) -> Result<T> {
        self.free_room();
        let outcome = work();
        self.keep_room();
        outcome.map_err(|fault| fault.explain(self.folder()))
    }

    /// Deletes the cached files up to a time, and the bytes of every row that has been deleted.
    pub(super) fn finish_erasing(&self, files_before: i64) -> Result<(), Fault> {
        let files = self.cache_folder().map_or(Ok(()), |folder| delete_files(&folder, files_before));
        self.rewrite().and(files.map_err(Fault::Io)).map_err(|fault| {
            let mut error = fault.explain(self.folder());
            error.message = format!("It is deleted, but its bytes may remain. {}", error.message);
            error.action = format!("The same again finishes the work. {}", error.action);
            error.into()
        })
    }

    fn rewrite(&self) -> Result<(), Fault> {
        let last_mark = "SELECT max(number) FROM erasures";
        let last_mark: Option<i64> =
            self.when_free(self.patience(), |connection| Ok(connection.query_one(last_mark, [], |row| row.get(0))?))?;
        if last_mark.is_none() {
            return Ok(());
        }
        // The copy of a small store is made in memory, in case the disk is full.
        let place = if self.bytes() <= 2 * reserve::MAX_BYTES { "MEMORY" } else { "FILE" };
        let vacuum = || {
            self.when_free(self.patience(), |connection| {
                Ok(connection.execute_batch(&format!("PRAGMA temp_store = {place}; VACUUM"))?)
            })
        };
        vacuum().or_else(|fault| {
            if fault.is_about_writing() { self.empty_log().and_then(|()| vacuum()) } else { Err(fault) }
        })?;
        self.empty_log()?;
        self.transact(self.patience(), |transaction| {
            Ok(transaction.execute("DELETE FROM erasures WHERE number <= ?", [last_mark]).map(drop)?)
        })
    }

    /// It is busy while another connection writes, reads from the log or empties it.
    pub(super) fn empty_log(&self) -> Result<(), Fault> {
        self.when_free(self.patience(), |connection| {
            let is_busy: bool = connection.query_one("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
            let busy = || {
                rusqlite::Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_BUSY), Some("its log is in use".to_owned()))
            };
            if is_busy { Err(busy().into()) } else { Ok(()) }
        })
    }
}

/// Deletes the files under `path` that were last written by `before`. It follows no link.
pub(super) fn delete_files(path: &Path, before: i64) -> io::Result<()> {
    let delete = || {
        let found = fs::symlink_metadata(path)?;
        if found.is_dir() {
            return fs::read_dir(path)?.try_for_each(|entry| delete_files(&entry?.path(), before));
        }
        let written = jiff::Timestamp::try_from(found.modified()?).unwrap_or_default();
        if written.as_millisecond() <= before { fs::remove_file(path) } else { Ok(()) }
    };
    delete().or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
