//! Upkeep that no task should wait for.

use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::{Store, lock};
use crate::Result;

/// A job's name and state folder, and its thread.
type Job = (&'static str, Option<PathBuf>, JoinHandle<()>);

static JOBS: Mutex<Vec<Job>> = Mutex::new(Vec::new());
static IS_EXITING: AtomicBool = AtomicBool::new(false);

impl Store {
    /// Runs a job on a thread and a connection of its own, unless one of this name is running. `job` does
    /// a short step and says whether more is left. Each step must be safe to repeat after a failure or an exit.
    pub fn in_background(&self, name: &'static str, mut job: impl FnMut(&Self) -> Result<bool> + Send + 'static) {
        let (shared, folder) = (self.clone(), self.0.folder.clone());
        let mut jobs = lock(&JOBS);
        jobs.retain(|(.., thread)| !thread.is_finished());
        if jobs.iter().any(|(running, place, _)| *running == name && *place == folder) {
            return;
        }
        let run = move || {
            let Ok(store) = shared.folder().map_or_else(|| Ok(shared.clone()), Self::open) else { return };
            // The program may be waiting to exit, and a later one will try again.
            store.folder().inspect(|_| store.set_patience(Duration::from_secs(2)));
            while job(&store).unwrap_or(false) && !IS_EXITING.load(Ordering::Relaxed) {
                give_way();
            }
        };
        jobs.extend(thread::Builder::new().name(name.to_owned()).spawn(run).map(|thread| (name, folder, thread)));
    }
}

/// Leaves the lock free for longer than a waiting writer sleeps.
pub(super) fn give_way() {
    thread::sleep(Duration::from_millis(5));
}

/// For a program that is about to exit: gives the stores' background jobs `patience`, and then waits for
/// the steps that they are in. A later process does what is left.
pub fn finish_background(patience: Duration) {
    let (started, jobs) = (Instant::now(), std::mem::take(&mut *lock(&JOBS)));
    while started.elapsed() < patience && jobs.iter().any(|(.., thread)| !thread.is_finished()) {
        thread::sleep(Duration::from_millis(1));
    }
    IS_EXITING.store(true, Ordering::Relaxed);
    for (.., thread) in jobs {
        let _ = thread.join();
    }
    IS_EXITING.store(false, Ordering::Relaxed);
}
