//! Replaces several files so that either all change or none does.
//!
//! Every new text is first written beside its place. Then each old file gets a second name and the
//! new one is renamed over it. Until those second names are deleted, [`Journal::undo`] can put
//! everything back, from whichever step a failure or a crash left off at.

use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use cap_fs_ext::{DirExt, FollowSymlinks, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::fs::{Dir, OpenOptions};
use serde::{Deserialize, Serialize};

use crate::patch::digest;
use crate::scratch::MAX_FILE_BYTES;

/// What is about to be done to a folder. It is stored before anything is.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Journal {
    folder: PathBuf,
    /// Goes into the names of the temporary files.
    tag: String,
    /// The folders to be made, each after its parent.
    new_folders: std::collections::BTreeSet<String>,
    entries: Vec<Entry>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Entry {
    name: String,
    /// The digests of the file before and after. A new file has none before.
    before: Option<String>,
    after: String,
}

/// One entry's open folder, and its three names there.
struct Place<'a> {
    folder: Dir,
    target: &'a str,
    staged: String,
    backup: String,
}

impl Journal {
    pub fn new(folder: &Path, tag: &str) -> Self {
        Self { folder: folder.to_owned(), tag: tag.to_owned(), new_folders: Default::default(), entries: Vec::new() }
    }

    /// Plans to put `bytes` in place of the file with the digest `before`, or in a new file.
    pub fn plan(&mut self, name: &str, before: Option<String>, bytes: &[u8]) {
        let above = name.match_indices('/').map(|(end, _)| &name[..end]);
        let missing: Vec<_> = above.filter(|folder| self.open(folder).is_err()).map(str::to_owned).collect();
        self.new_folders.extend(missing);
        self.entries.push(Entry { name: name.to_owned(), before, after: digest(bytes) });
    }

    /// The bytes of a file in the folder, if it exists.
    pub fn read(&self, name: &str) -> io::Result<Option<Vec<u8>>> {
        let (folder, file) = split(name);
        read(&self.open(folder)?, file)
    }

    /// Writes each entry's bytes beside its place. No file of the user's changes.
    pub fn stage(&self, contents: &[Vec<u8>]) -> io::Result<()> {
        for name in &self.new_folders {
            let (parent, own) = split(name);
            self.open(parent).and_then(|parent| parent.create_dir(own)).map_err(about(name))?;
        }
        let mut entries = self.entries.iter().zip(contents).enumerate();
        entries.try_for_each(|(index, (entry, bytes))| {
            self.place(index).and_then(|place| place.stage(entry, bytes)).map_err(about(&entry.name))
        })
    }

    /// Puts the staged files in their places.
    pub fn swap(&self) -> io::Result<()> {
        let mut entries = self.entries.iter().enumerate();
        entries.try_for_each(|(index, entry)| {
            self.place(index).and_then(|place| place.swap(entry)).map_err(about(&entry.name))
        })
    }

    /// Puts back whatever was done. It goes on past a file that fails, and returns the first failure.
    pub fn undo(&self) -> io::Result<()> {
        let undone = self.each_place(Place::undo);
        for (parent, own) in self.new_folders.iter().rev().map(|name| split(name)) {
            // One that is not empty holds something of the user's by now.
            let _ = self.open(parent).and_then(|parent| parent.remove_dir(own));
        }
        undone
    }

    /// Deletes the old files, after which nothing can be undone.
    pub fn clean_up(&self) -> io::Result<()> {
        self.each_place(|place, _| place.remove(&place.staged).and(place.remove(&place.backup)))
    }

    fn each_place<'a>(&'a self, step: impl Fn(&Place<'a>, &Entry) -> io::Result<()>) -> io::Result<()> {
        let mut outcome = Ok(());
        for (index, entry) in self.entries.iter().enumerate() {
            // Nothing was put in a folder that is not there.
            let done = match self.place(index) {
                Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(()),
                place => place.and_then(|place| step(&place, entry)),
            };
            outcome = outcome.and(done.map_err(about(&entry.name)));
        }
        outcome
    }

    /// Opens a folder one name at a time, so that a link swapped in after the checks leads nowhere.
    fn open(&self, name: &str) -> io::Result<Dir> {
        let top = Dir::open_ambient_dir(&self.folder, cap_std::ambient_authority())?;
        name.split('/').filter(|part| !part.is_empty()).try_fold(top, |folder, part| folder.open_dir_nofollow(part))
    }

    fn place(&self, index: usize) -> io::Result<Place<'_>> {
        let (folder, target) = split(&self.entries[index].name);
        let temporary = |kind: &str| format!(".delegate-{}-{index}.{kind}", self.tag);
        Ok(Place { folder: self.open(folder)?, target, staged: temporary("new"), backup: temporary("old") })
    }
}

impl Place<'_> {
    fn stage(&self, entry: &Entry, bytes: &[u8]) -> io::Result<()> {
        let old = entry.before.as_ref().map(|_| open(&self.folder, self.target)?.metadata()).transpose()?;
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        cap_std::fs::OpenOptionsExt::mode(&mut options, if old.is_some() { 0o600 } else { 0o666 });
        let mut file = self.folder.open_with(&self.staged, options.write(true).create_new(true))?.into_std();
        file.write_all(bytes)?;
        if let Some(old) = old {
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                // Only root can give a file away, but anyone can keep a group that they are in.
                let _ =
                    fchown(&file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(&file, None, Some(old.gid())));
            }
            file.set_permissions(old.permissions())?;
        }
        file.sync_all()
    }

    fn swap(&self, entry: &Entry) -> io::Result<()> {
        if entry.before.is_none() {
            return self.add_name(&self.staged, self.target);
        }
        self.add_name(self.target, &self.backup)?;
        if self.digest_of(&self.backup)? != entry.before {
            return Err(io::Error::other("it was changed at the same moment"));
        }
        self.folder.rename(&self.staged, &self.folder, self.target)
    }

    /// Gives a file a name that is free. On a file system without hard links it loses the old one.
    fn add_name(&self, file: &str, name: &str) -> io::Result<()> {
        self.folder.hard_link(file, &self.folder, name).or_else(|error| match self.folder.symlink_metadata(name) {
            Err(absent) if absent.kind() == ErrorKind::NotFound => self.folder.rename(file, &self.folder, name),
            _ => Err(error),
        })
    }

    fn undo(&self, entry: &Entry) -> io::Result<()> {
        let backup = self.digest_of(&self.backup)?;
        // Without a backup, an old file was never touched.
        let current = if entry.before.is_none() || backup.is_some() { self.digest_of(self.target)? } else { None };
        let is_ours = current.as_ref() == Some(&entry.after);
        self.remove(&self.staged)?;
        match backup {
            None if is_ours => self.remove(self.target),
            None => Ok(()),
            Some(_) if backup == current => self.remove(&self.backup),
            Some(_) if is_ours || current.is_none() => self.folder.rename(&self.backup, &self.folder, self.target),
            Some(_) => {
                let backup = &self.backup;
                Err(io::Error::other(format!(
                    "it was edited since; compare it with {backup} beside it, and delete that"
                )))
            }
        }
    }

    fn digest_of(&self, name: &str) -> io::Result<Option<String>> {
        Ok(read(&self.folder, name)?.map(|bytes| digest(&bytes)))
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        self.folder
            .remove_file(name)
            .or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
    }
}

fn split(name: &str) -> (&str, &str) {
    name.rsplit_once('/').unwrap_or(("", name))
}

fn open(folder: &Dir, name: &str) -> io::Result<std::fs::File> {
    Ok(folder.open_with(name, OpenOptions::new().read(true).follow(FollowSymlinks::No).nonblock(true))?.into_std())
}

fn read(folder: &Dir, name: &str) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    // No file of a patch is longer, in any encoding, so a cut one differs as it should.
    match open(folder, name).and_then(|file| file.take(MAX_FILE_BYTES * 4).read_to_end(&mut bytes)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(|_| Some(bytes)),
    }
}

fn about(name: &str) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{name}: {error}"))
}
