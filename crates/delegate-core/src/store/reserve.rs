//! Disk space that is kept for erasing. SQLite needs room to delete, which a full disk does not have.

use std::fs;
use std::io::{self, Read};

use super::schema::private_file;
use super::{FILE_NAME, Store};

const FILE: &str = "room-to-erase";

/// It grows in steps, so that most tasks write nothing to it.
const STEP_BYTES: u64 = 128 << 10;
pub(super) const MAX_BYTES: u64 = 8 << 20;

impl Store {
    /// The size of the file and its log.
    pub(super) fn bytes(&self) -> u64 {
        let size = |suffix| Some(self.folder()?.join(format!("{FILE_NAME}{suffix}")).metadata().ok()?.len());
        ["", "-wal"].into_iter().filter_map(size).sum()
    }

    /// Keeps as much room as the store takes, up to a limit. Where that does not fit, nothing more is taken.
    pub(super) fn keep_room(&self) {
        let Some(path) = self.folder().map(|folder| folder.join(FILE)) else { return };
        let wanted = (self.bytes() + 1).next_multiple_of(STEP_BYTES).min(MAX_BYTES);
        let kept = path.metadata().map_or(0, |file| file.len());
        if kept < wanted
            && let Ok(mut file) = private_file().create(true).append(true).open(&path)
            && io::copy(&mut io::repeat(0).take(wanted - kept), &mut file).is_err()
        {
            let _ = file.set_len(kept);
        }
    }

    pub(super) fn free_room(&self) {
        let _ = self.folder().map(|folder| fs::remove_file(folder.join(FILE)));
    }
}
