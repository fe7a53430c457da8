//! Walks one folder, in the order of the names, and leaves out what is hidden, ignored or excluded.
//!
//! The `ignore` crate's own walk neither counts what it leaves out nor bounds the ignore files that it reads.

use std::ffi::OsString;
use std::fs::{self, DirEntry};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use globset::GlobMatcher;

use super::ignores::{Excluded, Ignores};
use super::protected::is_private_file_name;
use super::{AllowedPath, ListedFile, Sandbox};
use crate::{Code, Result, SkipReason, Skipped, Stop};

pub(super) struct Walk<'a> {
    pub sandbox: &'a Sandbox,
    pub stop: &'a Stop,
    pub excluded: &'a Excluded,
    /// What the folder is called.
    pub name: &'a str,
    /// What a file's path below the folder must match.
    pub glob: Option<&'a GlobMatcher>,
    /// How many names that path may have.
    pub depth: usize,
}

/// What a walk comes across.
pub(super) enum Met {
    File(ListedFile),
    Skipped(Skipped),
    Ignored(String),
    Excluded,
}

enum Step {
    Enter(Folder),
    Meet(Met),
}

struct Folder {
    path: PathBuf,
    /// Its path below the walked folder, with a `/` after each name.
    below: String,
    ignores: Rc<Ignores>,
}

impl Walk<'_> {
    pub fn run(&self, folder: &AllowedPath, mut meet: impl FnMut(Met) -> Result<()>) -> Result<()> {
        let path = folder.as_path().to_owned();
        let ignores = Rc::new(Ignores::above(self.sandbox, &path)?);
        let mut steps = vec![Step::Enter(Folder { path, below: String::new(), ignores })];
        while let Some(step) = steps.pop() {
            match step {
                Step::Enter(folder) => steps.extend(self.enter(folder)?.into_iter().rev()),
                Step::Meet(met) => meet(met)?,
            }
        }
        Ok(())
    }

    fn enter(&self, mut folder: Folder) -> Result<Vec<Step>> {
        self.stop.check()?;
        let named = |entry: io::Result<DirEntry>| entry.map(|entry| (entry.file_name(), entry));
        let entries = fs::read_dir(&folder.path).and_then(|entries| entries.map(named).collect());
        let Ok::<Vec<(OsString, DirEntry)>, _>(mut entries) = entries else {
            return Ok(vec![skipped(self.name_of(folder.below.trim_end_matches('/')), SkipReason::Unreadable)]);
        };
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let is_hidden = |name: &OsString| name.as_encoded_bytes().starts_with(b".");
        let hidden: Vec<_> = entries.extract_if(.., |(name, _)| is_hidden(name)).map(|(name, _)| name).collect();
        if !hidden.is_empty() {
            let has = |name: &str| hidden.iter().any(|hidden| hidden == name);
            Rc::make_mut(&mut folder.ignores).enter(self.sandbox, &folder.path, has)?;
        }

        let is_plain = self.sandbox.hides_only_by_name(&folder.path);
        let mut steps = Vec::with_capacity(entries.len());
        for (name, entry) in entries {
            self.stop.check()?;
            steps.extend(self.step_for(&folder, &name.to_string_lossy(), &entry, is_plain));
        }
        Ok(steps)
    }

    fn step_for(&self, folder: &Folder, own_name: &str, entry: &DirEntry, is_plain: bool) -> Option<Step> {
        let below = [&folder.below, own_name].concat();
        let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
        let is_wanted = match is_folder {
            true => below.split('/').count() < self.depth,
            false => self.glob.is_none_or(|glob| glob.is_match(&below)),
        };
        if !is_wanted {
            return None;
        }
        let (name, path) = (self.name_of(&below), entry.path());
        if self.excluded.has(&name, is_folder) || self.excluded.has(&below, is_folder) {
            return Some(Step::Meet(Met::Excluded));
        }
        if folder.ignores.leaves_out(&path, is_folder) {
            return Some(Step::Meet(Met::Ignored(if is_folder { name + "/" } else { name })));
        }
        if is_folder {
            return Some(Step::Enter(Folder { path, below: below + "/", ignores: folder.ignores.clone() }));
        }
        let is_secret = || if is_plain { is_private_file_name(own_name) } else { self.sandbox.hides(&path) };
        let checked = if entry.file_type().is_ok_and(|kind| kind.is_symlink()) {
            self.follow(&path)
        } else if is_secret() {
            Err(SkipReason::Secret)
        } else {
            size_of_file(entry.metadata()).map(|bytes| (AllowedPath(path), bytes))
        };
        Some(match checked {
            Ok((path, bytes)) => Step::Meet(Met::File(ListedFile { name, path, bytes, is_named: false })),
            Err(reason) => skipped(name, reason),
        })
    }

    fn follow(&self, link: &Path) -> Result<(AllowedPath, u64), SkipReason> {
        let path = self.sandbox.resolve(Path::new(""), link).map_err(|error| match error.code {
            Code::NotFound => SkipReason::NotAFile,
            code => SkipReason::from(code),
        })?;
        size_of_file(fs::metadata(path.as_path())).map(|bytes| (path, bytes))
    }

    fn name_of(&self, below: &str) -> String {
        let slash = if self.name.is_empty() || self.name.ends_with('/') || below.is_empty() { "" } else { "/" };
        [self.name, slash, below].concat()
    }
}

fn size_of_file(metadata: io::Result<fs::Metadata>) -> Result<u64, SkipReason> {
    match metadata {
        Ok(metadata) if metadata.is_file() => Ok(metadata.len()),
        Ok(metadata) if metadata.is_dir() => Err(SkipReason::LinkedFolder),
        Ok(_) => Err(SkipReason::NotAFile),
        Err(_) => Err(SkipReason::Unreadable),
    }
}

fn skipped(source: String, reason: SkipReason) -> Step {
    Step::Meet(Met::Skipped(Skipped { source, reason }))
}
