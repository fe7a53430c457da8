//! The folder that a process works in.

use std::path::{Path, PathBuf};
use std::sync::Once;
use std::time::Duration;
use std::{env, fs};

use delegate_core::WorkerError;
use tempfile::TempDir;

use crate::Cli;

const PREFIX: &str = "delegate-worker-";

/// Windows refuses to remove the folder of a living process. Elsewhere only age shows that one is
/// abandoned, which takes a power cut: after a mere crash the watchdog removes it.
const ABANDONED_AFTER: Duration = Duration::from_secs(if cfg!(windows) { 60 } else { 2 * 86_400 });

/// Where a process works.
#[derive(Debug)]
pub enum Folder {
    /// A folder of its own, so that no project's settings reach it. It is removed with the process.
    Private(TempDir),
    /// A folder that stays.
    Kept(PathBuf),
    /// A folder that, on Unix, is deleted soon after the process is dropped or we die.
    Disposable(PathBuf),
}

impl Folder {
    /// A new, empty [`Folder::Private`] that only this user can enter.
    pub fn private(cli: &Cli) -> Result<Self, WorkerError> {
        static SWEEP: Once = Once::new();
        // The temporary folder can be large, and no task should wait for it to be listed.
        SWEEP.call_once(|| drop(std::thread::Builder::new().spawn(remove_abandoned)));
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        builder.prefix(PREFIX).tempdir().map(Self::Private).map_err(|error| {
            let (title, cause) = (cli.title, error.kind());
            cli.cannot_start(format!("No folder for {title} could be made in the temporary folder: {cause}."))
        })
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        match self {
            Self::Private(folder) => folder.path(),
            Self::Kept(path) | Self::Disposable(path) => path,
        }
    }
}

fn remove_abandoned() {
    for entry in fs::read_dir(env::temp_dir()).into_iter().flatten().flatten() {
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if entry.file_name().to_string_lossy().starts_with(PREFIX) && age().is_some_and(|age| age > ABANDONED_AFTER) {
            // Our folders are empty, and this call leaves any other folder alone.
            let _ = fs::remove_dir(entry.path());
        }
    }
}
