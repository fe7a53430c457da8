//! Deleting by age, in batches between which other processes can write.

use std::time::{Duration, Instant};

use rusqlite::Connection;

use super::background::give_way;
use super::erase::delete_files;
use super::results::days_ago;
use super::{Fault, Pruned, Store, lock, mark_erasure, reserve};
use crate::Result;

/// How long one batch should hold the lock.
const BATCH_TIME: Duration = Duration::from_millis(40);
const MAX_BATCH_ROWS: u32 = 4_096;

/// Erasing rewrites the file, so a large store lets expired rows gather for this long. They are hidden meanwhile.
const GATHERING: Duration = Duration::from_secs(3_600);

struct Sweep {
    before: i64,
    batch_rows: u32,
    pruned: Pruned,
}

impl Store {
    /// Erases the results, cached drafts and cached files that are at least `days` old. With 0 that is
    /// all of them, whatever the clock says. The ledger stays.
    pub fn prune(&self, days: u64) -> Result<Pruned> {
        let mut sweep = Sweep::new(days);
        self.with_room(|| {
            while sweep.delete_batch(self)? {
                give_way();
            }
            self.finish_erasing(sweep.before).map(|()| sweep.pruned)
        })
    }

    /// Starts to prune in the background if anything has expired, and returns at once.
    pub fn expire(&self, retention_days: u64) -> Result<()> {
        let mut sweep = Sweep::new(retention_days);
        let Some(has_work) = self.has_expired(sweep.before).map_err(|fault| fault.explain(self.folder()))? else {
            return Ok(());
        };
        if has_work {
            self.in_background("expiry", move |store| {
                let is_more_left =
                    sweep.delete_batch(store).or_else(|_| store.with_room(|| sweep.delete_batch(store)))?;
                if is_more_left {
                    Ok(true)
                } else {
                    store.with_room(|| store.finish_erasing(sweep.before)).map(|()| false)
                }
            });
        } else if let Some(folder) = self.cache_folder().filter(|folder| self.is_time_to_sweep() && folder.exists()) {
            self.in_background("expiry of files", move |_| {
                // A file that cannot be deleted now is tried again later.
                let _ = delete_files(&folder, sweep.before);
                Ok(false)
            });
        }
        Ok(())
    }

    /// `None` if it cannot be told without waiting, or nothing could be done about it. A later task asks again.
    fn has_expired(&self, before: i64) -> Result<Option<bool>, Fault> {
        let (false, Ok(connection)) = (self.is_read_only(), self.0.connection.try_lock()) else { return Ok(None) };
        let query = "SELECT 1 FROM results WHERE holds = 0 AND created <= ?1
                     UNION ALL SELECT 1 FROM cache WHERE created <= ?1 UNION ALL SELECT 1 FROM erasures";
        let mut query = connection.prepare_cached(query)?;
        let overdue = before - GATHERING.as_millis() as i64;
        Ok(Some(query.exists([before])? && (self.bytes() <= reserve::MAX_BYTES || query.exists([overdue])?)))
    }

    fn is_time_to_sweep(&self) -> bool {
        let mut swept = lock(&self.0.swept);
        let is_time = swept.is_none_or(|last| last.elapsed() > GATHERING);
        if is_time {
            *swept = Some(Instant::now());
        }
        is_time
    }
}

impl Sweep {
    fn new(days: u64) -> Self {
        Self { before: if days == 0 { i64::MAX } else { days_ago(days) }, batch_rows: 64, pruned: Pruned::default() }
    }

    /// Says whether more may be left. Rows differ a thousandfold in size, so each batch sets the next one's.
    fn delete_batch(&mut self, store: &Store) -> Result<bool, Fault> {
        let (started, rows) = (Instant::now(), self.batch_rows);
        let deleted = match store.transact(store.patience(), |transaction| self.delete(transaction)) {
            Err(fault) if fault.is_about_writing() && rows > 1 && !store.is_read_only() => {
                // The disk may be full. An empty log and a smaller batch need less of it.
                let _ = store.empty_log();
                self.batch_rows /= 2;
                return Ok(true);
            }
            deleted => deleted?,
        };
        self.batch_rows =
            if started.elapsed() < BATCH_TIME { (rows * 2).min(MAX_BATCH_ROWS) } else { rows.div_ceil(2) };
        self.pruned.results += deleted.results;
        self.pruned.cache_entries += deleted.cache_entries;
        Ok(deleted.results.max(deleted.cache_entries) == rows as usize)
    }

    fn delete(&self, connection: &Connection) -> Result<Pruned, Fault> {
        let delete = |table: &str, condition: &str| {
            let old = format!("SELECT rowid FROM {table} WHERE {condition} created <= ? LIMIT ?");
            connection.execute(&format!("DELETE FROM {table} WHERE rowid IN ({old})"), (self.before, self.batch_rows))
        };
        let deleted = Pruned { results: delete("results", "holds = 0 AND")?, cache_entries: delete("cache", "")? };
        if deleted != Pruned::default() {
            mark_erasure(connection, "")?;
        }
        Ok(deleted)
    }
}
