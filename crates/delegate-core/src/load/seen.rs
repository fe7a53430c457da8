//! What a task has learnt of each file, so that a search does not open and examine it again for every step.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use xxhash_rust::xxh3::xxh3_128;

use super::Unmasked;
use crate::sandbox::{AllowedPath, ListedFile};
use crate::store::lock;
use crate::{Document, Secrets};

/// The most text that is held. Of further files, only the places of their secrets are.
const MAX_HELD_BYTES: usize = 16 << 20;

#[derive(Default)]
pub(crate) struct Seen {
    files: Mutex<HashMap<AllowedPath, Entry>>,
    bytes: AtomicUsize,
}

#[derive(Clone)]
enum Entry {
    Held(Arc<Unmasked>),
    /// The digest of a text, and its secrets.
    Examined(u128, Secrets),
}

impl Seen {
    pub fn held(&self, file: &ListedFile) -> Option<Arc<Unmasked>> {
        match lock(&self.files).get(&file.path)? {
            Entry::Held(unmasked) => Some(unmasked.clone()),
            Entry::Examined(..) => None,
        }
    }

    /// Finds the secrets of a file, unless that was done for this very text.
    pub fn examine(&self, file: &ListedFile, document: Document) -> Unmasked {
        let digest = xxh3_128(document.text.as_bytes());
        let entry = lock(&self.files).get(&file.path).cloned();
        if let Some(Entry::Examined(then, secrets)) = entry
            && then == digest
        {
            return Unmasked { document, secrets };
        }
        // Masking finds where they recur, together with those of the other files.
        let secrets = Secrets::find_named(&file.name, &document.text, &document.tables);
        let unmasked = Unmasked { document, secrets };
        let is_held = self.bytes.fetch_add(unmasked.document.text.len(), Ordering::Relaxed)
            + unmasked.document.text.len()
            <= MAX_HELD_BYTES;
        let entry = match is_held {
            true => Entry::Held(Arc::new(unmasked.clone())),
            false => Entry::Examined(digest, unmasked.secrets.clone()),
        };
        lock(&self.files).insert(file.path.clone(), entry);
        unmasked
    }
}
