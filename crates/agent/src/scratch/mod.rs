//! A private copy of what the sandbox would let a worker see.
//!
//! It holds only regular files with masked UTF-8 text. It has no link, and no tool in it can make one.

mod lifetime;
mod spills;

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use delegate_core::load::{Form, Loader};
use delegate_core::sandbox::{ListedFile, Opener};
use delegate_core::{Code, Delegate, Error, Kind, KnownSecrets, Result, Secrets, SkipReason, Skipped, masks_in};
pub(crate) use lifetime::ScratchFolder;
pub use lifetime::sweep;

use crate::Access;
use crate::folder::Folder;
use crate::names;

pub(crate) const MAX_FILES: usize = 50_000;
pub(crate) const MAX_FILE_BYTES: u64 = 16 << 20;
pub(crate) const MAX_COPY_BYTES: u64 = 256 << 20;

/// CodeBuddy's searches obey ignore files above the copy, such as a `*` in a home folder that is kept in Git.
/// This one outranks them, and hides only itself.
const SEARCH_EVERYTHING: (&str, &str) = (".rgignore", "!*\n/.rgignore\n");

/// A scratch copy of a folder. Dropping it deletes it.
#[derive(Debug)]
pub struct Scratch {
    pub(crate) source: Folder,
    pub(crate) files: HashMap<String, Copied>,
    pub(crate) skipped: Vec<Skipped>,
    pub(crate) ignored: usize,
    pub(crate) redacted: usize,
    pub(crate) loader: Loader,
    pub(crate) folder: ScratchFolder,
    /// No two secrets share a mask, so one that is moved to another file cannot pass for that file's own.
    next_mask: usize,
    bytes: u64,
}

/// What is remembered of a file in the copy.
#[derive(Debug)]
pub(crate) struct Copied {
    /// Of the user's own bytes.
    pub digest: blake3::Hash,
    pub first_mask: usize,
    pub secrets: Secrets,
    pub form: Form,
    pub round_trips: bool,
}

impl Scratch {
    /// Copies a folder in which agent tasks may read, as a task does before it starts.
    pub fn of(delegate: &Delegate, folder: &Path) -> Result<Self> {
        let source = Folder::granted(delegate, folder, Access::Read)?;
        Self::fill(ScratchFolder::new(delegate.store())?, source, delegate.loader(Kind::CodeDraft, None)?, 1)
    }

    /// Where the copy is.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// How many files it holds.
    pub fn file_count(&self) -> usize {
        self.files.len()
    }

    pub(crate) fn fill(folder: ScratchFolder, source: Folder, loader: Loader, first_mask: usize) -> Result<Self> {
        let sandbox = source.sandbox.clone();
        let listing = sandbox.list_every_name(&source.path, MAX_FILES).map_err(|error| match error.code {
            Code::InputTooLarge => too_large(&format!("{MAX_FILES} files")),
            _ => error,
        })?;
        let (name, rules) = SEARCH_EVERYTHING;
        fs::write(folder.path().join(name), rules).map_err(|error| lifetime::not_made(&error))?;
        let (files, skipped) = (HashMap::with_capacity(listing.files.len()), listing.skipped);
        let mut scratch = Self {
            source,
            files,
            skipped,
            ignored: listing.ignored.count,
            redacted: 0,
            loader,
            folder,
            next_mask: first_mask,
            bytes: 0,
        };
        let mut opener = sandbox.opener();
        // A secret that one file names is masked in all, so none is written before all are read.
        let (mut texts, mut known) = (Vec::new(), KnownSecrets::default());
        for file in listing.files {
            match scratch.read(&mut opener, &file) {
                Ok((text, copied)) => {
                    scratch.count(&text)?;
                    known.learn(&file.name, &text, &copied.secrets);
                    texts.push((file.name, text, copied));
                }
                Err(reason) => scratch.skipped.push(Skipped { source: file.name, reason }),
            }
        }
        for (name, text, copied) in texts {
            let secrets = copied.secrets.and_recurring(&name, &text, &known);
            let skipped = scratch.add(&name, text, Copied { secrets, first_mask: scratch.next_mask, ..copied })?;
            scratch.skipped.extend(skipped.map(|reason| Skipped { source: name, reason }));
        }
        scratch.skipped.sort_by_key(|skipped| !skipped.reason.loses_text());
        Ok(scratch)
    }

    fn read(&self, opener: &mut Opener, file: &ListedFile) -> Result<(String, Copied), SkipReason> {
        let bytes = self.loader.plain_bytes(opener, file, MAX_FILE_BYTES).map_err(|error| error.code)?;
        let digest = blake3::hash(&bytes);
        let (text, form) = self.loader.plain().decode(&file.name, bytes).map_err(|error| error.code)?;
        if names::would_steer_this_agent(&file.name, &text) {
            return Err(SkipReason::SteersAgent);
        }
        let round_trips = form.round_trips(&text, digest);
        let secrets = Secrets::find(&file.name, &text);
        Ok((text, Copied { digest, first_mask: 0, secrets, form, round_trips }))
    }

    fn count(&mut self, text: &str) -> Result<()> {
        self.bytes += text.len() as u64;
        if self.bytes > MAX_COPY_BYTES {
            Err(too_large(&format!("{} MiB of text", MAX_COPY_BYTES >> 20)))
        } else {
            Ok(())
        }
    }

    /// Masks a file and writes it into the copy, or says why it was skipped.
    fn add(&mut self, name: &str, text: String, copied: Copied) -> Result<Option<SkipReason>> {
        let masked = copied.secrets.mask_from(text, copied.first_mask);
        match create(&self.path().join(name)).and_then(|mut file| file.write_all(masked.text.as_bytes())) {
            Ok(()) => {}
            // The copy's file system may ignore letter case, and its paths are longer.
            Err(error) if matches!(error.kind(), io::ErrorKind::AlreadyExists | io::ErrorKind::InvalidFilename) => {
                return Ok(Some(SkipReason::Unreadable));
            }
            Err(error) => return Err(lifetime::not_made(&error)),
        }
        self.redacted += masked.count();
        self.next_mask += masks_in(&masked.text).count();
        self.files.insert(name.to_owned(), copied);
        Ok(None)
    }
}

fn create(path: &Path) -> io::Result<File> {
    File::create_new(path).or_else(|error| match path.parent() {
        Some(parent) if error.kind() == io::ErrorKind::NotFound => {
            fs::create_dir_all(parent)?;
            File::create_new(path)
        }
        _ => Err(error),
    })
}

fn too_large(limit: &str) -> Error {
    let action = "Name a subfolder as `cwd`, or list what the task does not need in a .ignore file.";
    Error::refused(Code::InputTooLarge, format!("The folder holds more than {limit}."), action)
}
