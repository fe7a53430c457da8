//! Deleting an entry so that none of its bytes stay in the store's files.

use delegate_core::display::shortened;
use delegate_core::store::Fault;
use delegate_core::{Code, Error, Result};
use rusqlite::Connection;
use serde::Serialize;

use crate::entry::{digest, plain_id};
use crate::{Memory, shelf};

/// What [`Memory::forget`] deleted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Forgotten {
    /// The entry's id.
    pub id: String,
    /// For a result: the cached answers that were deleted because it may have been made from them.
    pub cache_entries: usize,
}

impl Memory<'_> {
    /// Deletes an entry from the store, its index and its write-ahead log. This rewrites the file.
    pub fn forget(&self, id: &str) -> Result<Forgotten> {
        let (id, store) = (plain_id(id), self.delegate.store());
        let erasure = [digest([&*id])];
        self.index_results(None)?;
        let cache_entries = store.write(|transaction| match shelf::number_of(transaction, &self.scope, &id)? {
            Some(entry) => {
                transaction.execute("INSERT OR IGNORE INTO memory_erasures VALUES (?)", erasure)?;
                delete(transaction, entry)
            }
            // An earlier attempt deleted it, and could not finish.
            None if transaction.prepare("SELECT 1 FROM memory_erasures WHERE digest = ?")?.exists(erasure)? => Ok(0),
            None => Err(self.unknown(&id).into()),
        })?;
        store.read(erase).map_err(|mut error| {
            error.message = format!("{id} is no longer recalled, but its bytes may remain. {}", error.message);
            error.action += " Forgetting it again finishes the work.";
            error
        })?;
        store.write(|transaction| Ok(transaction.execute("DELETE FROM memory_erasures WHERE digest = ?", erasure)?))?;
        Ok(Forgotten { id, cache_entries })
    }

    /// Empties a scratch scope quickly. Unlike [`forget`](Self::forget) it may leave bytes in the file,
    /// and delegated results come back at the next search.
    pub fn clear(&self) -> Result<()> {
        self.delegate.store().write(|transaction| {
            let scope = [self.scope.name()];
            let entries =
                "DELETE FROM memory_entries WHERE shelf IN (SELECT shelf FROM memory_shelves WHERE scope = ?)";
            transaction.execute(entries, scope)?;
            transaction.execute("DELETE FROM memory_shelves WHERE scope = ?", scope)?;
            Ok(())
        })
    }

    fn unknown(&self, id: &str) -> Error {
        let message = format!("There is no {:?} in the memory of {}.", shortened(id, 60), self.scope.name());
        Error::refused(Code::NotFound, message, "Check the id with recall, in the project that it belongs to.")
    }
}

/// Returns how many cached answers went with the entry.
fn delete(connection: &Connection, entry: i64) -> Result<usize, Fault> {
    const RESULTS: &str = "FROM results WHERE id IN (SELECT result FROM memory_results WHERE entry = ?)";
    if connection.prepare(&format!("SELECT 1 {RESULTS} AND holds > 0"))?.exists([entry])? {
        let message = "A board task or an unapplied patch still needs that result.";
        return Err(Error::refused(Code::InvalidArgument, message, "Delete the task or apply the patch first.").into());
    }
    // The cache does not say which result a draft went into, so all that are old enough go.
    let cache = format!("DELETE FROM cache WHERE created <= (SELECT max(created) {RESULTS})");
    let cache_entries = connection.execute(&cache, [entry])?;
    connection.execute(&format!("DELETE {RESULTS}"), [entry])?;
    connection.execute("DELETE FROM memory_entries WHERE entry = ?", [entry])?;
    Ok(cache_entries)
}

/// `secure_delete` wipes a deleted row, but not the copies that SQLite left behind whenever it moved
/// that row between pages. Only a rewritten file and an empty log have none.
fn erase(connection: &Connection) -> Result<(), Fault> {
    connection.execute_batch("VACUUM")?;
    if connection.query_one("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))? {
        let message = "Another program is reading the store, so its log cannot be emptied.";
        return Err(Error::failed(Code::StoreUnavailable, message, "Close that program.").into());
    }
    Ok(())
}
