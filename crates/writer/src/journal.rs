//! The steps of a write, and how each is taken back.
//!
//! A file has two hidden names beside it while it is written: `new` for the new text, and `old` for
//! the old file, which is empty if there was none. It has been swapped if `old` is there and `new`
//! is not. So a journal holds no text and needs no updates, and cannot make anyone change a file
//! that has no such name beside it.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::{File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::change::{digest, inspect};
use crate::folder::{Folder, if_present, name_of};
use crate::{Change, Problem, Result, owner};

/// Paths are kept as the system has them, since they need not be Unicode.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Journal {
    /// Goes into the hidden names.
    pub tag: u64,
    /// The folders to be made, each after its parent, and whether they are private.
    new_folders: Vec<(OsString, bool)>,
    entries: Vec<Entry>,
}

/// A file, with its digests. `None` is no file.
#[derive(Debug, Serialize, Deserialize)]
struct Entry {
    path: OsString,
    before: Option<String>,
    after: Option<String>,
}

/// An entry's open folder, and its three names there.
struct Place<'a> {
    entry: &'a Entry,
    folder: Folder,
    target: &'a OsStr,
    new: OsString,
    old: OsString,
}

impl Journal {
    pub fn of(changes: &[Change]) -> Result<Self> {
        let (mut new_folders, mut entries) = (BTreeMap::new(), Vec::new());
        for Change { path, before, after, is_private, .. } in changes {
            if inspect(path)?.is_some() != before.is_some() {
                return Err(Problem::Changed.at(path));
            }
            let missing = path.ancestors().skip(1).take_while(|folder| !folder.exists());
            new_folders.extend(missing.map(|folder| (folder, *is_private)));
            entries.push(Entry { path: path.into(), before: before.clone(), after: after.as_deref().map(digest) });
        }
        let new_folders = new_folders.into_iter().map(|(folder, is_private)| (folder.into(), is_private)).collect();
        Ok(Self { tag: fastrand::u64(..), new_folders, entries })
    }

    /// Makes the new folders, and writes each new text beside its file. No file of the user's changes.
    pub fn stage(&self, changes: &[Change]) -> Result<()> {
        for (folder, is_private) in &self.new_folders {
            let folder = Path::new(folder);
            let made = Folder::holding(folder).and_then(|above| above.create_folder(name_of(folder), *is_private));
            made.map_err(|error| Problem::Io(error).at(folder))?;
        }
        for (index, change) in changes.iter().enumerate() {
            let staged = self.place(index).and_then(|place| place.stage(change));
            staged.map_err(|error| Problem::Io(error).at(&change.path))?;
        }
        Ok(())
    }

    /// Puts one staged file in its place.
    pub fn swap(&self, index: usize) -> Result<()> {
        let swapped = self.place(index).map_err(Problem::Io).and_then(|place| place.swap());
        swapped.map_err(|problem| problem.at(self.path(index)))
    }

    /// Puts back whatever was done. Gives the old files that were kept under another name, because the new ones were edited.
    pub fn undo(&self) -> Result<Vec<PathBuf>> {
        let mut kept = Vec::new();
        let undone = self.each_place(|place| place.undo().map(|old| kept.extend(old)));
        for folder in self.new_folders.iter().rev().map(|(folder, _)| Path::new(folder)) {
            // One that is not empty holds something of the user's by now.
            let _ = Folder::holding(folder).and_then(|above| above.remove_folder(name_of(folder)));
        }
        undone.map(|()| kept).map_err(|(path, error)| Problem::NotUndone(error).at(path))
    }

    /// Deletes the old files, after which nothing can be undone.
    pub fn clean_up(&self) -> Result<()> {
        self.each_place(|place| place.folder.remove(&place.old)).map_err(|(path, error)| Problem::Io(error).at(path))
    }

    /// Goes from the last file to the first, and on past any that fails.
    fn each_place(&self, mut step: impl FnMut(Place) -> io::Result<()>) -> std::result::Result<(), (&Path, io::Error)> {
        let mut outcome = Ok(());
        for index in (0..self.entries.len()).rev() {
            let done = if_present(self.place(index)).and_then(|place| place.map_or(Ok(()), &mut step));
            outcome = outcome.and(done.map_err(|error| (self.path(index), error)));
        }
        outcome
    }

    fn path(&self, index: usize) -> &Path {
        Path::new(&self.entries[index].path)
    }

    fn place(&self, index: usize) -> io::Result<Place<'_>> {
        let (entry, path) = (&self.entries[index], self.path(index));
        let [new, old] = ["new", "old"].map(|ending| format!(".delegate-{:016x}-{index}.{ending}", self.tag).into());
        Ok(Place { entry, folder: Folder::holding(path)?, target: name_of(path), new, old })
    }
}

impl Place<'_> {
    fn stage(&self, change: &Change) -> io::Result<()> {
        let Some(bytes) = &change.after else { return Ok(()) };
        if change.before.is_none() {
            let mut new = self.folder.create(&self.new, change.is_private || change.permissions.is_some())?;
            new.write_all(bytes)?;
            change.permissions.clone().map_or(Ok(()), |permissions| new.set_permissions(permissions))?;
            return self.folder.create(&self.old, true).map(drop);
        }
        let mut current = self.folder.open(self.target)?;
        let like = current.metadata()?;
        self.write_like(&self.new, &mut &bytes[..], &like)?;
        // Some drives have no hard links.
        self.folder.link(self.target, &self.old).or_else(|_| self.write_like(&self.old, &mut current, &like))
    }

    /// Writes a file that can take the place of another.
    fn write_like(&self, name: &OsStr, contents: &mut impl io::Read, like: &Metadata) -> io::Result<()> {
        let mut file: File = self.folder.create(name, true)?;
        io::copy(contents, &mut file)?;
        owner::keep(&file, like)?;
        file.set_permissions(like.permissions())?;
        // A power cut must not leave an empty file where a full one was.
        file.sync_all()
    }

    /// This also stops two changes whose names differ only in letter case, on a drive that ignores it.
    fn swap(&self) -> std::result::Result<(), Problem> {
        if !self.folder.holds(self.target, self.entry.before.as_deref())? {
            return Err(Problem::Changed);
        }
        match (&self.entry.before, &self.entry.after) {
            (_, Some(_)) => Ok(self.folder.rename(&self.new, self.target)?),
            (Some(_), None) => Ok(self.folder.rename(self.target, &self.old)?),
            (None, None) => Ok(()),
        }
    }

    /// It can be stopped anywhere and run again.
    fn undo(&self) -> io::Result<Option<PathBuf>> {
        let Self { entry, folder, target, new, old } = self;
        if folder.has(new)? || !folder.has(old)? {
            // In the other order, the file would look swapped for a moment.
            return folder.remove(old).and_then(|()| folder.remove(new)).map(|()| None);
        }
        let is_as_written = folder.holds(target, entry.after.as_deref())?;
        match (entry.before.is_some(), is_as_written) {
            (true, true) => folder.rename(old, target)?,
            (false, true) => folder.remove(target).and_then(|()| folder.remove(old))?,
            (false, false) => folder.remove(old)?,
            // The edit must stay, and this is the only copy of the old text.
            (true, false) => {
                let mut visible = target.to_os_string();
                visible.push(old);
                folder.rename(old, &visible)?;
                return Ok(Some(Path::new(&entry.path).with_file_name(visible)));
            }
        }
        Ok(None)
    }
}
