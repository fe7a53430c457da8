//! Gathers the cache entries of calls that end close together into one write.
//!
//! The segments of one call lie all over the cache's index, so a write for each call would rewrite a page for each segment.

use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::store::{Key, lock};

/// The longest that an entry waits for others.
const GATHERING: Duration = Duration::from_millis(40);

type Entries = Vec<(Key, String)>;

#[derive(Default)]
pub(super) struct Batch {
    entries: Arc<Mutex<Entries>>,
    /// Dropping it ends the wait, so a task that is cancelled loses nothing.
    waiter: Mutex<Option<Sender<()>>>,
}

impl Batch {
    /// If these entries start a batch, gives the function that blocks until it is full and then returns it.
    pub fn add(&self, entries: Entries) -> Option<impl FnOnce() -> Entries + Send + use<>> {
        let mut gathered = lock(&self.entries);
        let is_first = gathered.is_empty();
        gathered.extend(entries);
        if !is_first {
            return None;
        }
        let (waiter, closed) = mpsc::channel();
        *lock(&self.waiter) = Some(waiter);
        let entries = self.entries.clone();
        Some(move || {
            let _ = closed.recv_timeout(GATHERING);
            std::mem::take(&mut *lock(&entries))
        })
    }

    /// No more entries will come.
    pub fn close(&self) {
        lock(&self.waiter).take();
    }
}
