//! Makes sure that no copy outlives its task.
//!
//! A copy is deleted when it is dropped. After a crash the watchdog of the CodeBuddy process deletes
//! it on Unix, and [`sweep`] does everywhere.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, io, thread};

use delegate_core::files::create_private_dir;
use delegate_core::store::new_id;
use delegate_core::{Code, Error, Result, Store};

use super::spills;

/// In the state folder, which is private and which no worker may read.
const FOLDER: &str = "scratch";

/// An empty folder, named after the process that owns it.
#[derive(Debug)]
pub(crate) struct ScratchFolder {
    path: PathBuf,
    /// Keeps the owner alive in other processes' eyes.
    _store: Store,
}

impl ScratchFolder {
    pub fn new(store: &Store) -> Result<Self> {
        let name = store.write(|transaction| new_id(&store.owner(transaction)?))?;
        store.folder().inspect(|state_dir| sweep_with(store, state_dir));
        let path = store.folder().map_or_else(env::temp_dir, |state_dir| state_dir.join(FOLDER)).join(name);
        let path = create_private_dir(&path).and_then(|()| dunce::canonicalize(path));
        Ok(Self { path: path.map_err(|error| not_made(&error))?, _store: store.clone() })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What CodeBuddy keeps of a session with this id goes when the folder does.
    pub fn session_id(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}

impl Drop for ScratchFolder {
    fn drop(&mut self) {
        if let Some((parent, own_name)) = self.path.parent().zip(self.path.file_name()) {
            spills::remove_session(own_name);
            spills::remove(parent, |name| self.path.ends_with(name));
        }
        // Windows holds on to the folder of a process that is still being killed.
        for _ in 0..40 {
            if fs::remove_dir_all(&self.path).is_ok() || !self.path.exists() {
                return;
            }
            thread::sleep(Duration::from_millis(50));
        }
    }
}

/// Deletes the copies that crashed processes left in a state folder. With no copy there, it opens no store.
pub fn sweep(state_dir: &Path) {
    if copies(state_dir).next().is_some()
        && let Ok(store) = Store::open(state_dir)
    {
        sweep_with(&store, state_dir);
    }
}

fn sweep_with(store: &Store, state_dir: &Path) {
    let is_orphan = |name: &str| owner_of(name).is_some_and(|owner| !store.is_alive(owner));
    if let Ok(parent) = dunce::canonicalize(state_dir.join(FOLDER)) {
        spills::remove(&parent, is_orphan);
    }
    for copy in copies(state_dir) {
        if is_orphan(&copy.file_name().to_string_lossy()) {
            spills::remove_session(&copy.file_name());
            let _ = fs::remove_dir_all(copy.path());
        }
    }
}

/// The user chooses the state folder, so whatever does not have one of our names is left alone.
fn owner_of(name: &str) -> Option<&str> {
    let is_random = |digits: &str| digits.len() == 16 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    let (owner, own) = name.rsplit_once('-')?;
    (is_random(owner.strip_prefix("p-")?) && is_random(own)).then_some(owner)
}

fn copies(state_dir: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(state_dir.join(FOLDER)).into_iter().flatten().flatten()
}

pub(super) fn not_made(error: &io::Error) -> Error {
    let action = "Check that the state folder is writable and its disk has room.";
    Error::failed(Code::Io, format!("The scratch copy could not be made: {error}."), action)
}
