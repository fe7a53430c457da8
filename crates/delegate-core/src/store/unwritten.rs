//! Usage and cache entries that wait to be written, so that a paid answer does not wait for the store.

use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use rusqlite::Transaction;

use super::ledger::{self, Entry};
use super::{Account, Fault, Key, Reservation, cache, lock};
use crate::{Result, Usage};

/// The segments of one call lie all over the cache's index, so a write for each call would rewrite a page for each
/// segment. They wait this long for those of other calls.
const GATHERING: Duration = Duration::from_millis(40);

#[derive(Debug, Default)]
pub(super) struct Unwritten(Mutex<Waiting>);

#[derive(Debug, Default)]
struct Waiting {
    /// The day that each call was charged to, and what it used.
    usage: Vec<(String, Usage)>,
    cache: Vec<(Key, String)>,
    /// Set while a thread is about to write. Dropping it ends that thread's wait.
    writer: Option<mpsc::Sender<()>>,
}

impl Unwritten {
    pub fn is_empty(&self) -> bool {
        let waiting = lock(&self.0);
        waiting.usage.is_empty() && waiting.cache.is_empty()
    }

    /// Nothing more will come.
    pub fn hurry(&self) {
        lock(&self.0).writer = None;
    }

    /// Taking the entries inside the transaction means that no later one can overtake them.
    pub fn write(&self, transaction: &Transaction, account: &Account) -> Result<(), Fault> {
        let waiting = std::mem::take(&mut *lock(&self.0));
        for (day, usage) in waiting.usage {
            ledger::add(transaction, &day, account, &Entry { usage, measured_calls: 1, ..Entry::default() })?;
        }
        cache::put(transaction, waiting.cache)
    }
}

impl Reservation {
    /// Notes what one call used.
    pub(crate) fn record_later(&self, day: String, usage: Usage) {
        lock(&self.unwritten.0).usage.extend(self.limit.map(|_| (day, usage)));
    }

    /// Notes JSON texts to keep, each under its key.
    pub(crate) fn cache_later(&self, entries: Vec<(Key, String)>) {
        lock(&self.unwritten.0).cache.extend(entries);
    }

    /// Has another thread write what has been noted. What it cannot write is tried again when the task ends.
    pub(crate) fn write_behind(self: &Arc<Self>) {
        let mut waiting = lock(&self.unwritten.0);
        if waiting.writer.is_some() || (waiting.usage.is_empty() && waiting.cache.is_empty()) {
            return;
        }
        let ((writer, hurried), reservation) = (mpsc::channel(), self.clone());
        let patience = if waiting.cache.len() > 1 { GATHERING } else { Duration::ZERO };
        waiting.writer = Some(writer);
        tokio::task::spawn_blocking(move || {
            let _ = hurried.recv_timeout(patience);
            reservation.unwritten.hurry();
            reservation.write_unwritten()
        });
    }

    pub(crate) fn write_unwritten(&self) -> Result<()> {
        if self.unwritten.is_empty() {
            return Ok(());
        }
        self.store.write(|transaction| self.unwritten.write(transaction, &self.account))
    }
}
