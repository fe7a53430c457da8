//! Opens checked paths without following any link.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use cap_fs_ext::{DirExt, FollowSymlinks, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::fs::{Dir, OpenOptions};

use super::{AllowedPath, Sandbox, unreadable};
use crate::{Code, Error, Result};

/// Opens files through a [`Sandbox`]. It keeps the last folder open, which serves a sorted listing well.
pub struct Opener<'a> {
    sandbox: &'a Sandbox,
    folder: Option<(PathBuf, Dir)>,
}

impl Sandbox {
    /// Something to open this sandbox's files with.
    pub fn opener(&self) -> Opener<'_> {
        Opener { sandbox: self, folder: None }
    }
}

impl Opener<'_> {
    /// Opens a regular file for reading, and gives its size. `name` is what errors call it.
    pub fn open(&mut self, path: &AllowedPath, name: &str) -> Result<(File, u64)> {
        let opened = self.open_regular(path.as_path()).map_err(|error| unreadable(Path::new(name), &error))?;
        opened.ok_or_else(|| not_a_file(name))
    }

    fn open_regular(&mut self, path: &Path) -> io::Result<Option<(File, u64)>> {
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return Ok(None) };
        // Without `nonblock`, opening a named pipe would wait for a writer.
        let mut options = OpenOptions::new();
        options.read(true).follow(FollowSymlinks::No).nonblock(true);
        let file = self.folder(parent)?.open_with(name, &options)?.into_std();
        let metadata = file.metadata()?;
        Ok(metadata.is_file().then_some((file, metadata.len())))
    }

    fn folder(&mut self, path: &Path) -> io::Result<&Dir> {
        let folder = match self.folder.take().filter(|(open, _)| open == path) {
            Some(folder) => folder,
            None => {
                let root = self.sandbox.root_of(path).ok_or(io::ErrorKind::PermissionDenied)?;
                let mut names = path.components().skip(root.components().count());
                let root = Dir::open_ambient_dir(root, cap_std::ambient_authority())?;
                (path.to_owned(), names.try_fold(root, |folder, name| folder.open_dir_nofollow(name))?)
            }
        };
        Ok(&self.folder.insert(folder).1)
    }
}

pub(super) fn not_a_file(name: &str) -> Error {
    Error::refused(
        Code::NotAFile,
        format!("{name} is not a regular file."),
        "Leave it out, or give its content as text.",
    )
}
