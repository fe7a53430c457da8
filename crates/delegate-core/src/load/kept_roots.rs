//! Notices that a root has left the settings, however they were changed, and deletes the kept text.

use std::fs;
use std::path::{Path, PathBuf};

use super::forget_documents;
use crate::files::create_private_dir;

/// The roots of one settings file, and the record of those that it had when text was last kept.
#[derive(Debug)]
pub(crate) struct KeptRoots {
    state_dir: PathBuf,
    record: PathBuf,
    roots: Vec<PathBuf>,
}

impl KeptRoots {
    /// `roots` are those of the file `config` alone. A folder that is allowed for one run is not among them.
    pub fn new(state_dir: &Path, config: &Path, roots: Vec<PathBuf>) -> Self {
        // Several settings files may share a state folder.
        let name = format!("roots-{}", blake3::hash(config.as_os_str().as_encoded_bytes()).to_hex());
        Self { state_dir: state_dir.to_owned(), record: state_dir.join("cache").join(name), roots }
    }

    /// If the text cannot be deleted now, the record stays and the next process tries again.
    pub fn forget_removed(&self) {
        let Ok(record) = fs::read(&self.record) else { return };
        let before: Vec<PathBuf> = serde_json::from_slice(&record).unwrap_or_default();
        if before.iter().any(|root| !self.roots.contains(root)) && forget_documents(&self.state_dir).is_ok() {
            let _ = fs::remove_file(&self.record);
        }
    }

    /// Where this cannot be written, no text can be kept either.
    pub(super) fn record(&self) {
        let _ = create_private_dir(&self.state_dir.join("cache"));
        let _ = serde_json::to_vec(&self.roots).map(|roots| fs::write(&self.record, roots));
    }
}
