//! Tells a living process from a dead one.
//!
//! A process that reserves anything holds a lock on a file of its own. The system drops that lock
//! however the process ends, which needs no heartbeat and is not fooled by a reused process id.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use rusqlite::Transaction;

use super::schema::private_file;
use super::{Fault, Store, lock, new_id};
use crate::files::create_private_dir;

const FOLDER: &str = "running";

#[derive(Debug)]
pub(super) struct Owner {
    name: String,
    held: Option<(PathBuf, File)>,
}

impl Drop for Owner {
    fn drop(&mut self) {
        if let Some((path, file)) = self.held.take() {
            drop(file);
            let _ = fs::remove_file(path);
        }
    }
}

impl Store {
    /// The name under which this handle owns things in the store.
    ///
    /// It takes a transaction so that no other process sweeps the file between its creation and its lock.
    pub fn owner(&self, _turn: &Transaction) -> Result<String, Fault> {
        let mut owner = lock(&self.0.owner);
        if let Some(owner) = &*owner {
            return Ok(owner.name.clone());
        }
        let name = new_id("p")?;
        let held = self.folder().map(|folder| hold(&folder.join(FOLDER), &name)).transpose()?;
        *owner = Some(Owner { name: name.clone(), held });
        Ok(name)
    }

    /// Whether the process behind an [`owner`](Self::owner) name is still running.
    pub fn is_alive(&self, owner: &str) -> bool {
        lock(&self.0.owner).as_ref().is_some_and(|own| own.name == owner)
            || self.folder().is_some_and(|folder| is_held(&folder.join(FOLDER).join(owner)))
    }
}

fn hold(folder: &Path, name: &str) -> std::io::Result<(PathBuf, File)> {
    create_private_dir(folder)?;
    for left_behind in fs::read_dir(folder)?.flatten().map(|entry| entry.path()).filter(|path| !is_held(path)) {
        let _ = fs::remove_file(left_behind);
    }
    let path = folder.join(name);
    let file = private_file().create_new(true).open(&path)?;
    file.lock()?;
    Ok((path, file))
}

fn is_held(path: &Path) -> bool {
    match File::open(path) {
        Ok(file) => matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)),
        // When in doubt the calls stay reserved, so the limit holds.
        Err(error) => error.kind() != std::io::ErrorKind::NotFound,
    }
}
