//! Deleting an entry so that none of its bytes stay in the store's files.

use std::time::Instant;

use delegate_core::display::shortened;
use delegate_core::store::{Fault, Pruned, forget_results, is_being_erased};
use delegate_core::{Code, Error, Result};
use rusqlite::Connection;
use serde::Serialize;

use crate::entry::plain_id;
use crate::memory::TABLES;
use crate::results::INDEXING_TIME;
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
    /// Erases an entry of this scope, or any result. This rewrites the store.
    pub fn forget(&self, id: &str) -> Result<Forgotten> {
        let (id, store) = (plain_id(id), self.delegate.store());
        let has_tables = store.has(&TABLES)?;
        if has_tables {
            // Indexing finds a result's repeats. A store that is too full for it must still let things be erased.
            let _ = self.index_results(Instant::now() + INDEXING_TIME);
        }
        let pruned = store.erase(&id, |connection| {
            if has_tables && let Some(entry) = shelf::number_of(connection, &self.scope, &id)? {
                return delete(connection, entry);
            }
            let pruned = forget_results(connection, std::slice::from_ref(&id))?;
            // An earlier attempt may have deleted it, and been unable to finish.
            if pruned.results > 0 || is_being_erased(connection, &id)? {
                Ok(pruned)
            } else {
                Err(self.unknown(&id).into())
            }
        })?;
        Ok(Forgotten { id, cache_entries: pruned.cache_entries })
    }

    /// Empties a scratch scope quickly. Unlike [`forget`](Self::forget) it may leave bytes in the file,
    /// and delegated results come back at the next search.
    pub fn clear(&self) -> Result<()> {
        self.store()?.write(|transaction| {
            let scope = [self.scope.name()];
            let entries =
                "DELETE FROM memory_entries WHERE shelf IN (SELECT shelf FROM memory_shelves WHERE scope = ?)";
            transaction.execute(entries, scope)?;
            transaction.execute("DELETE FROM memory_shelves WHERE scope = ?", scope)?;
            Ok(())
        })
    }

    fn unknown(&self, id: &str) -> Error {
        let message = format!(
            "There is no {:?} among the results, or in the memory of {}.",
            shortened(id, 60),
            self.scope.name()
        );
        Error::refused(Code::NotFound, message, "Check the id with recall, in the project that it belongs to.")
    }
}

fn delete(connection: &Connection, entry: i64) -> Result<Pruned, Fault> {
    let mut results = connection.prepare("SELECT result FROM memory_results WHERE entry = ?")?;
    let results: Vec<String> = results.query_map([entry], |row| row.get(0))?.collect::<Result<_, _>>()?;
    let pruned = forget_results(connection, &results)?;
    connection.execute("DELETE FROM memory_entries WHERE entry = ?", [entry])?;
    Ok(pruned)
}
