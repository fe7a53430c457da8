//! Keeps the text of documents in the state folder, so that the same bytes are read once.
//!
//! What is a secret in a text depends on the task's other sources, so the text is kept unmasked, and
//! encrypted with a key that only the document's own bytes give. Any entry may vanish at any time, as
//! pruning deletes them, and one that cannot be written is only read again.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Once};

use chacha20::ChaCha20;
use chacha20::cipher::{KeyIvInit, StreamCipher};

use super::{KeptRoots, Unmasked};
use crate::files::create_private_dir;
use crate::{Code, Error, Result};

const MAX_BYTES: u64 = 512 << 20;

/// The folder is measured when a process first writes to it, and after each further this many bytes.
const BYTES_BETWEEN_TRIMS: u64 = 16 << 20;

#[derive(Clone, Debug)]
pub(crate) struct Kept {
    folder: PathBuf,
    /// The roots to record, once, before any text is used.
    roots: Option<(Arc<KeptRoots>, Arc<Once>)>,
}

/// What finds one document's entry, and what decrypts it.
pub(super) struct Key {
    name: blake3::Hash,
    secret: [u8; 32],
}

impl Key {
    pub fn new(edition: &str, bytes: &[u8]) -> Self {
        // Another release may find other secrets.
        let mut hasher = blake3::Hasher::new_derive_key(concat!("delegate sealed text ", env!("CARGO_PKG_VERSION")));
        let secret = *hasher.update(blake3::hash(edition.as_bytes()).as_bytes()).update(bytes).finalize().as_bytes();
        Self { name: blake3::hash(&secret), secret }
    }

    /// No other text is ever encrypted with this key, so it needs no nonce.
    fn cipher(&self) -> ChaCha20 {
        ChaCha20::new(&self.secret.into(), &[0; 12].into())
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

    /// An entry has three parts, each after its length: the text, what is known about its lines, and its tables.
    pub(super) fn get(&self, key: &Key, wants_cells: bool) -> Option<Unmasked> {
        if let Some((roots, once)) = &self.roots {
            once.call_once(|| roots.record());
        }
        let (mut file, mut cipher) = (fs::File::open(self.path(key)).ok()?, key.cipher());
        let mut next_part = || {
            let (mut length, mut part) = ([0; 8], Vec::new());
            file.read_exact(&mut length).ok()?;
            let length = u64::from_le_bytes(length);
            part.reserve_exact(length.min(MAX_BYTES) as usize);
            // A power cut can leave a short file.
            (&mut file).take(length).read_to_end(&mut part).ok().filter(|&read| read as u64 == length)?;
            cipher.apply_keystream(&mut part);
            Some(part)
        };
        let text = String::from_utf8(next_part()?).ok()?;
        let mut unmasked: Unmasked = serde_json::from_slice(&next_part()?).ok()?;
        unmasked.document.text = text;
        if wants_cells {
            unmasked.document.tables = serde_json::from_slice(&next_part()?).ok()?;
        }
        Some(unmasked)
    }

    /// `unmasked` is as before when this returns.
    pub(super) fn put(&self, key: &Key, unmasked: &mut Unmasked) -> io::Result<()> {
        static UNTIL_TRIM: AtomicU64 = AtomicU64::new(0);
        let text = std::mem::take(&mut unmasked.document.text);
        let tables = std::mem::take(&mut unmasked.document.tables);
        let parts = [Ok(text.clone().into_bytes()), serde_json::to_vec(unmasked), serde_json::to_vec(&tables)];
        (unmasked.document.text, unmasked.document.tables) = (text, tables);

        create_private_dir(&self.folder)?;
        let (mut file, mut cipher, mut written) = (tempfile::NamedTempFile::new_in(&self.folder)?, key.cipher(), 0);
        for part in parts {
            let mut part = part?;
            cipher.apply_keystream(&mut part);
            file.write_all(&(part.len() as u64).to_le_bytes())?;
            file.write_all(&part)?;
            written += part.len() as u64;
        }
        file.persist(self.path(key))?;

        if UNTIL_TRIM.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(written)).is_err() {
            UNTIL_TRIM.store(BYTES_BETWEEN_TRIMS, Ordering::Relaxed);
            self.trim(MAX_BYTES - BYTES_BETWEEN_TRIMS)?;
        }
        Ok(())
    }

    fn path(&self, key: &Key) -> PathBuf {
        self.folder.join(key.name.to_hex().as_str())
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

    fn keep(kept: &Kept, text: &str) -> Key {
        let key = Key::new("1", text.as_bytes());
        kept.put(&key, &mut Unmasked::of_text("a", text, Kind::Extract)).unwrap();
        key
    }

    #[test]
    fn only_the_same_bytes_and_reader_give_the_text_back() {
        let state = tempfile::tempdir().unwrap();
        let (kept, text) = (Kept::within(state.path()), "Ann tried Mastodon2024.\npassword: tiger1234\n");
        let key = keep(&kept, text);
        assert_eq!(kept.get(&key, true), Some(Unmasked::of_text("a", text, Kind::Extract)));
        assert_eq!(kept.get(&Key::new("2", text.as_bytes()), false), None);
        let on_disk = String::from_utf8_lossy(&fs::read(kept.path(&key)).unwrap()).into_owned();
        assert!(!on_disk.contains("Mastodon") && !on_disk.contains("tiger"));
    }

    #[test]
    fn a_short_entry_is_not_believed() {
        let state = tempfile::tempdir().unwrap();
        let kept = Kept::within(state.path());
        let key = keep(&kept, "The fee is 700.\n");
        fs::File::options().write(true).open(kept.path(&key)).unwrap().set_len(20).unwrap();
        assert_eq!(kept.get(&key, false), None);
    }

    #[test]
    fn the_oldest_entries_make_room() {
        let state = tempfile::tempdir().unwrap();
        let kept = Kept::within(state.path());
        let (old, new) = (keep(&kept, &"old ".repeat(500)), keep(&kept, &"new ".repeat(500)));
        let file = fs::File::options().write(true).open(kept.path(&old)).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
        // Windows neither lists the new time of an open file nor deletes it.
        drop(file);
        kept.trim(3_000).unwrap();
        assert_eq!((kept.get(&old, false).is_some(), kept.get(&new, false).is_some()), (false, true));
    }
}
