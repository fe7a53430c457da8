//! The handle on one scope, and writing to it.

use std::path::{Path, PathBuf};

use delegate_core::store::{Fault, Tables};
use delegate_core::{Code, Delegate, Error, Result, Store, mask};
use serde::Serialize;

use crate::scope::real_folder;
use crate::shelf::NewEntry;
use crate::{EntryKind, Scope, report};

/// The most bytes in a note.
pub const MAX_NOTE_BYTES: usize = 32_000;

/// A handoff is given only once, so it must fit the hook's context whole, with the label and its heading.
const MAX_HANDOFF_BYTES: usize = 7_000;

pub(crate) const TABLES: Tables = Tables {
    name: "memory_shelves",
    migrations: &[include_str!("../migrations/01_tables.sql"), include_str!("../migrations/02_arrivals.sql")],
};

/// One project's memory.
#[derive(Debug)]
pub struct Memory<'a> {
    pub(crate) delegate: &'a Delegate,
    pub(crate) scope: Scope,
    /// Quotes name their files from here.
    pub(crate) folder: PathBuf,
}

/// Work that is left for another conversation or agent.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Handoff {
    /// What the work is for.
    pub goal: String,
    /// Where it stands.
    pub state: String,
    /// What to do next, in order.
    pub next_steps: Vec<String>,
}

/// Something that is now on disk.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Saved {
    /// What to cite it by. Saving the same text again gives the same id.
    pub id: String,
    /// A note or a handoff.
    pub kind: EntryKind,
    /// The scope's name.
    pub scope: String,
    /// How many secrets were masked.
    pub redacted: usize,
}

impl<'a> Memory<'a> {
    /// The memory of the project that `folder` belongs to. It uses the pipeline's store and sandbox, never its worker.
    pub fn open(delegate: &'a Delegate, folder: &Path) -> Result<Self> {
        Ok(Self::new(delegate, folder, Scope::of(folder)?))
    }

    /// The memory of any scope, as seen from `folder`.
    pub fn new(delegate: &'a Delegate, folder: &Path, scope: Scope) -> Self {
        Self { delegate, scope, folder: real_folder(folder).unwrap_or_else(|_| folder.to_owned()) }
    }

    /// The first use makes the tables, so that a user who never turns to memory has none.
    pub(crate) fn store(&self) -> Result<&'a Store> {
        self.delegate.store().with(&TABLES)
    }

    /// Stores a note, with its secrets masked. It stays until it is forgotten.
    pub fn remember(&self, text: &str) -> Result<Saved> {
        Ok(self.remember_all([text])?.remove(0))
    }

    /// Stores all of these notes, or none.
    pub fn remember_all<'t>(&self, texts: impl IntoIterator<Item = &'t str>) -> Result<Vec<Saved>> {
        self.save(EntryKind::Note, texts)
    }

    /// Stores a handoff. The next conversation to start in this scope gets it with its first prompt.
    pub fn hand_off(&self, handoff: &Handoff) -> Result<Saved> {
        if handoff.goal.trim().is_empty() {
            return Err(Error::refused(Code::InvalidArgument, "The handoff has no goal.", "Say what the work is for."));
        }
        let parts = [("Goal", &handoff.goal), ("State", &handoff.state)].into_iter();
        let parts = parts.chain(handoff.next_steps.iter().map(|step| ("Next", step)));
        let lines = parts.filter(|(_, text)| !text.trim().is_empty());
        let text: String = lines.map(|(label, text)| format!("{label}: {}\n", text.trim())).collect();
        Ok(self.save(EntryKind::Handoff, [&*text])?.remove(0))
    }

    fn save<'t>(&self, kind: EntryKind, texts: impl IntoIterator<Item = &'t str>) -> Result<Vec<Saved>> {
        let store = self.store()?;
        // The store's other records can be made again, so it does not wait for the disk. These cannot.
        let wait_for_disk =
            |level| store.read(|connection| Ok(connection.pragma_update(None, "synchronous", level)?));
        wait_for_disk("FULL")?;
        let saved = store.write(|transaction| {
            let save_one = |text| -> Result<Saved, Fault> {
                let (text, redacted) = cleaned(kind, text)?;
                let (_, id) = NewEntry::of_text(kind, text).shelve(transaction, &self.scope)?;
                Ok(Saved { id, kind, scope: self.scope.name().to_owned(), redacted })
            };
            texts.into_iter().map(save_one).collect()
        });
        let _ = wait_for_disk("NORMAL");
        saved.map_err(|mut error| {
            error.message.push_str(" Nothing was saved.");
            error
        })
    }
}

/// The text to store, and how many secrets were masked in it.
fn cleaned(kind: EntryKind, text: &str) -> Result<(String, usize)> {
    let name = kind.name();
    let too_large = |limit| {
        let action = "Shorten it, or put the detail in a file and name that.";
        Err(Error::refused(Code::InputTooLarge, format!("The {name} is over {limit} bytes."), action))
    };
    let text = text.trim_start_matches('\u{FEFF}').trim().replace("\r\n", "\n");
    if text.is_empty() {
        return Err(Error::refused(Code::InvalidArgument, format!("The {name} is empty."), "Give the text to keep."));
    }
    if kind == EntryKind::Note && text.len() > MAX_NOTE_BYTES {
        return too_large(MAX_NOTE_BYTES);
    }
    let masked = mask(text);
    if kind == EntryKind::Handoff && report::for_host(&masked.text).len() > MAX_HANDOFF_BYTES {
        return too_large(MAX_HANDOFF_BYTES);
    }
    let redacted = masked.count();
    Ok((masked.text, redacted))
}
