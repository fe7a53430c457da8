//! The empty folder that a process works in, so that no project's settings reach it.

use std::sync::Once;
use std::time::Duration;
use std::{env, fs, io};

use tempfile::TempDir;

const PREFIX: &str = "delegate-worker-";

/// Windows refuses to remove the folder of a living process. Elsewhere only age shows that one is
/// abandoned, which takes a power cut: after a mere crash the watchdog removes it.
const ABANDONED_AFTER: Duration = Duration::from_secs(if cfg!(windows) { 60 } else { 2 * 86_400 });

/// A new folder that only this user can enter.
pub(crate) fn private_folder() -> io::Result<TempDir> {
    static SWEEP: Once = Once::new();
    // The temporary folder can be large, and no task should wait for it to be listed.
    SWEEP.call_once(|| drop(std::thread::Builder::new().spawn(remove_abandoned)));
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix(PREFIX).tempdir()
}

fn remove_abandoned() {
    for entry in fs::read_dir(env::temp_dir()).into_iter().flatten().flatten() {
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if entry.file_name().to_string_lossy().starts_with(PREFIX) && age().is_some_and(|age| age > ABANDONED_AFTER) {
            // Ours are empty. Whatever is not, is left alone.
            let _ = fs::remove_dir(entry.path());
        }
    }
}
