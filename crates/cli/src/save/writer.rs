//! Writes several files, all or none, without following any link.
//!
//! Each file is first written beside its place. Only when all are there are they renamed into
//! their places, and a file that is replaced is kept until the last rename has worked.

use std::fs::Permissions;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use cap_fs_ext::DirExt;
use cap_std::fs::{Dir, OpenOptions};
use delegate_core::Result;

use super::place::{check_free, not_written, through_a_link};

pub struct NewFile {
    /// Absolute, with no link in it.
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    /// For a file that does not exist yet.
    pub permissions: Option<Permissions>,
}

/// One change to the disk, by what would take it back.
enum Undo {
    RemoveFolder(PathBuf),
    RemoveFile(PathBuf),
    Rename { from: PathBuf, to: PathBuf },
}

struct Writer {
    /// The deepest folder that exists and holds every file.
    root: PathBuf,
    undo: Vec<Undo>,
}

pub fn write_all(files: &[NewFile], may_replace: bool) -> Result<()> {
    let Some(first) = files.first() else { return Ok(()) };
    let holds_all = |folder: &&Path| files.iter().all(|file| file.path.starts_with(folder)) && folder.is_dir();
    let root = first.path.ancestors().skip(1).find(holds_all).unwrap_or(&first.path).to_owned();
    let mut replaced = Vec::new();
    for file in files {
        if let Some(link) = file.path.ancestors().find(|path| path.is_symlink()) {
            return Err(through_a_link(link));
        }
        replaced.push(check_free(&file.path, may_replace)?);
    }
    let mut writer = Writer { root, undo: Vec::new() };
    let written = writer.write(files, &replaced);
    if written.is_err() {
        writer.take_back();
    }
    written
}

/// A hidden name in the same folder, from which a rename cannot fail halfway.
fn beside(file: &NewFile, index: usize, ending: &str) -> PathBuf {
    file.path.with_file_name(format!(".delegate-{}-{index}.{ending}", std::process::id()))
}

fn name(path: &Path) -> &Path {
    Path::new(path.file_name().unwrap_or_default())
}

impl Writer {
    fn write(&mut self, files: &[NewFile], replaced: &[Option<Permissions>]) -> Result<()> {
        let each = || files.iter().zip(replaced).enumerate();
        for (index, (file, old)) in each() {
            self.stage(file, &beside(file, index, "new"), old.as_ref())
                .map_err(|error| not_written(&file.path, &error))?;
        }
        for (index, (file, old)) in each() {
            let set_aside = if old.is_some() { self.rename(&file.path, &beside(file, index, "old")) } else { Ok(()) };
            let placed = set_aside.and_then(|()| self.rename(&beside(file, index, "new"), &file.path));
            placed.map_err(|error| not_written(&file.path, &error))?;
        }
        for (index, (file, _)) in each().filter(|(_, (_, old))| old.is_some()) {
            let old = beside(file, index, "old");
            let _ = self.folder_of(&old).and_then(|folder| folder.remove_file(name(&old)));
        }
        Ok(())
    }

    fn stage(&mut self, file: &NewFile, staged: &Path, old: Option<&Permissions>) -> io::Result<()> {
        let missing: Vec<_> = staged.ancestors().skip(1).take_while(|folder| !folder.exists()).collect();
        for folder in missing.into_iter().rev() {
            self.folder_of(folder)?.create_dir(name(folder))?;
            self.undo.push(Undo::RemoveFolder(folder.to_owned()));
        }
        let opened =
            self.folder_of(staged)?.open_with(name(staged), OpenOptions::new().write(true).create_new(true))?;
        self.undo.push(Undo::RemoveFile(staged.to_owned()));
        let mut opened = opened.into_std();
        if let Some(permissions) = old.or(file.permissions.as_ref()) {
            opened.set_permissions(permissions.clone())?;
        }
        opened.write_all(&file.bytes)?;
        // A crash must not leave an empty file where a full one was.
        if old.is_some() { opened.sync_all() } else { Ok(()) }
    }

    /// Fails if `to` is taken, as it is by an earlier file whose name differs only in letter case.
    fn rename(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        let folder = self.folder_of(from)?;
        if folder.symlink_metadata(name(to)).is_ok() {
            return Err(io::ErrorKind::AlreadyExists.into());
        }
        folder.rename(name(from), &folder, name(to))?;
        self.undo.push(Undo::Rename { from: to.to_owned(), to: from.to_owned() });
        Ok(())
    }

    /// Opened one name at a time, so a link that appears after the checks makes this fail.
    fn folder_of(&self, path: &Path) -> io::Result<Dir> {
        let within = path.parent().and_then(|folder| folder.strip_prefix(&self.root).ok());
        let root = Dir::open_ambient_dir(&self.root, cap_std::ambient_authority())?;
        within.ok_or(io::ErrorKind::InvalidInput)?.iter().try_fold(root, |folder, name| folder.open_dir_nofollow(name))
    }

    fn take_back(&self) {
        for step in self.undo.iter().rev() {
            let (Undo::RemoveFolder(path) | Undo::RemoveFile(path) | Undo::Rename { from: path, .. }) = step;
            let _ = self.folder_of(path).and_then(|folder| match step {
                Undo::RemoveFolder(_) => folder.remove_dir(name(path)),
                Undo::RemoveFile(_) => folder.remove_file(name(path)),
                Undo::Rename { to, .. } => folder.rename(name(path), &folder, name(to)),
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use delegate_core::sandbox::real_path;

    use super::*;

    #[test]
    fn a_failure_at_the_last_file_takes_back_the_others() {
        let folder = tempfile::tempdir().unwrap();
        let root = real_path(folder.path());
        std::fs::write(root.join("old.md"), "old").unwrap();
        let file = |name: &str| NewFile { path: root.join(name), bytes: b"new".to_vec(), permissions: None };
        assert!(write_all(&["old.md", "a/b/new.md", "twice.md", "twice.md"].map(file), true).is_err());
        assert_eq!(std::fs::read_dir(&root).unwrap().count(), 1);
        assert_eq!(std::fs::read_to_string(root.join("old.md")).unwrap(), "old");
    }
}
