//! Keeps the masked text of documents in the state folder, so that the same bytes are read once.
//!
//! An entry is found only by the hash of a file that the sandbox has just let through. Any entry may
//! vanish at any time, as pruning deletes them, and one that cannot be written is only read again.

use std::fs;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Once};

use serde::{Deserialize, Serialize};

use super::{KeptRoots, Source};
use crate::files::create_private_dir;
use crate::{Code, Document, Error, Result};

const MAX_BYTES: u64 = 512 << 20;

/// The folder is measured when a process first writes to it, and after each further this many bytes.
const BYTES_BETWEEN_TRIMS: u64 = 16 << 20;

#[derive(Clone, Debug)]
pub(crate) struct Kept {
    folder: PathBuf,
    /// The roots to record, once, before any text is used.
    roots: Option<(Arc<KeptRoots>, Arc<Once>)>,
}

/// The names under which one file's text may be kept.
pub(super) struct Keys {
    by_content: blake3::Hash,
    /// Masks differ from path to path, so a text that has any is kept for its own path alone.
    by_path: blake3::Hash,
}

/// An entry's first line. Its text follows.
#[derive(Serialize, Deserialize)]
struct Head {
    text_bytes: usize,
    redacted: usize,
    /// With no text.
    document: Document,
}

impl Keys {
    pub fn new(edition: &str, path: &Path, bytes: &[u8]) -> Self {
        // Another release may mask more.
        let mut hasher = blake3::Hasher::new_derive_key(concat!("delegate kept text ", env!("CARGO_PKG_VERSION")));
        let by_content = hasher.update(blake3::hash(edition.as_bytes()).as_bytes()).update(bytes).finalize();
        Self { by_content, by_path: blake3::keyed_hash(by_content.as_bytes(), path.as_os_str().as_encoded_bytes()) }
    }
}

impl Kept {
    pub fn within(state_dir: &Path) -> Self {
        Self { folder: state_dir.join("cache").join("documents"), roots: None }
    }

    /// Has the text go when one of these roots does.
    pub fn under(self, roots: Option<Arc<KeptRoots>>) -> Self {
        Self { roots: roots.map(|roots| (roots, Arc::new(Once::new()))), ..self }
    }

    /// The masked document, and how many secrets it had.
    pub(super) fn get(&self, keys: &Keys) -> Option<(Document, usize)> {
        if let Some((roots, once)) = &self.roots {
            once.call_once(|| roots.record());
        }
        let file =
            fs::File::open(self.path(keys.by_content)).or_else(|_| fs::File::open(self.path(keys.by_path))).ok()?;
        let (mut file, mut head) = (BufReader::new(file), String::new());
        file.read_line(&mut head).ok()?;
        let Head { text_bytes, redacted, mut document } = serde_json::from_str(&head).ok()?;
        file.read_to_string(&mut document.text).ok()?;
        // A power cut can leave a short file.
        (document.text.len() == text_bytes).then_some((document, redacted))
    }

    pub(super) fn put(&self, keys: &Keys, source: &Source) -> io::Result<()> {
        static UNTIL_TRIM: AtomicU64 = AtomicU64::new(0);
        let Document { text, places, outline, gaps } = source.document();
        let document =
            Document { text: String::new(), places: places.clone(), outline: outline.clone(), gaps: gaps.clone() };
        let mut head = serde_json::to_vec(&Head { text_bytes: text.len(), redacted: source.redacted(), document })?;
        head.push(b'\n');

        create_private_dir(&self.folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(&head)?;
        file.write_all(text.as_bytes())?;
        file.persist(self.path(if source.redacted() == 0 { keys.by_content } else { keys.by_path }))?;

        let written = (head.len() + text.len()) as u64;
        if UNTIL_TRIM.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(written)).is_err() {
            UNTIL_TRIM.store(BYTES_BETWEEN_TRIMS, Ordering::Relaxed);
            self.trim(MAX_BYTES - BYTES_BETWEEN_TRIMS)?;
        }
        Ok(())
    }

    fn path(&self, key: blake3::Hash) -> PathBuf {
        self.folder.join(key.to_hex().as_str())
    }

    /// Deletes all but the newest entries that fit into `max_bytes`.
    fn trim(&self, max_bytes: u64) -> io::Result<()> {
        let describe = |entry: io::Result<fs::DirEntry>| {
            let entry = entry.ok()?;
            let metadata = entry.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len(), entry.path()))
        };
        let mut entries: Vec<_> = fs::read_dir(&self.folder)?.filter_map(describe).collect();
        entries.sort();
        let mut bytes = 0;
        for (_, size, path) in entries.into_iter().rev() {
            bytes += size;
            if bytes > max_bytes {
                // Another process may have been quicker.
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

/// Deletes the kept text of all documents. Entries do not say where they came from, so this is how
/// those of a root go when it is removed. The others are read again when they are next needed.
pub fn forget_documents(state_dir: &Path) -> Result<()> {
    let folder = Kept::within(state_dir).folder;
    match fs::remove_dir_all(&folder) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => {
            let message = format!("The text of documents in {} could not be deleted: {error}.", folder.display());
            Err(Error::failed(Code::Io, message, "Delete that folder yourself."))
        }
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, SystemTime};

    use super::*;
    use crate::Kind;

    fn keep(kept: &Kept, path: &str, text: &str) -> Keys {
        let keys = Keys::new("1", Path::new(path), text.as_bytes());
        kept.put(&keys, &Source::inline(path, text, Kind::Extract)).unwrap();
        keys
    }

    #[test]
    fn a_copy_finds_the_text_unless_it_has_masks_or_another_reader() {
        let state = tempfile::tempdir().unwrap();
        let kept = Kept::within(state.path());
        let secret = format!("key ghp_{}\n", "aB3dE6".repeat(6));
        keep(&kept, "a", "plain\n");
        let keys = keep(&kept, "a", &secret);

        let found = |edition, path, text: &str| kept.get(&Keys::new(edition, Path::new(path), text.as_bytes()));
        assert_eq!(found("1", "b", "plain\n"), Some((Document::new("plain\n"), 0)));
        assert_eq!(found("2", "a", "plain\n"), None);
        assert_eq!(found("1", "b", &secret), None);
        assert!(kept.get(&keys).is_some_and(|(document, redacted)| redacted == 1 && !document.text.contains("aB3d")));
    }

    #[test]
    fn a_short_entry_is_not_believed() {
        let state = tempfile::tempdir().unwrap();
        let kept = Kept::within(state.path());
        let keys = keep(&kept, "a", "The fee is 700.\n");
        let file = fs::File::options().write(true).open(kept.path(keys.by_content)).unwrap();
        file.set_len(file.metadata().unwrap().len() - 3).unwrap();
        assert_eq!(kept.get(&keys), None);
    }

    #[test]
    fn the_oldest_entries_make_room() {
        let state = tempfile::tempdir().unwrap();
        let kept = Kept::within(state.path());
        let (old, new) = (keep(&kept, "a", &"old ".repeat(500)), keep(&kept, "b", &"new ".repeat(500)));
        let file = fs::File::options().write(true).open(kept.path(old.by_content)).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
        // Windows neither lists the new time of an open file nor deletes it.
        drop(file);
        kept.trim(3_000).unwrap();
        assert_eq!((kept.get(&old).is_some(), kept.get(&new).is_some()), (false, true));
    }
}
