//! One file's change, and whether the file may be changed at all.

use std::fs::{self, Metadata, Permissions};
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use crate::folder::{Folder, name_of};
use crate::{Problem, Result, owner};

/// Creates, replaces or deletes one file, provided that it still holds what was expected.
#[derive(Debug)]
pub struct Change {
    pub(crate) path: PathBuf,
    /// The digest of what the file must hold.
    pub(crate) before: Option<String>,
    pub(crate) after: Option<Vec<u8>>,
    pub(crate) permissions: Option<Permissions>,
    pub(crate) is_private: bool,
}

impl Change {
    /// `path` is absolute and has no link in it. `None` stands for no file.
    pub fn new(path: PathBuf, before: Option<&[u8]>, after: Option<Vec<u8>>) -> Self {
        Self { path, before: before.map(digest), after, permissions: None, is_private: false }
    }

    /// Gives a new file these permissions. One that is replaced always keeps its own.
    #[must_use]
    pub fn with_permissions(self, permissions: Option<Permissions>) -> Self {
        Self { permissions, ..self }
    }

    /// Makes a new file, and any new folder above it, for this user alone.
    #[must_use]
    pub fn private(self) -> Self {
        Self { is_private: true, ..self }
    }

    /// The file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// How many bytes it will hold.
    pub fn size(&self) -> usize {
        self.after.as_ref().map_or(0, Vec::len)
    }
}

pub(crate) fn digest(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_string()
}

/// What a file holds, or `None` if its name is free. It refuses a file that a writer would refuse to change.
pub fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    let read = |_| {
        let mut bytes = Vec::new();
        Folder::holding(path)?.open(name_of(path))?.read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    inspect(path)?.map(read).transpose().map_err(|error| Problem::Io(error).at(path))
}

/// The file at `path`, if there is one. It refuses one that must not be changed.
pub(crate) fn inspect(path: &Path) -> Result<Option<Metadata>> {
    if let Some(link) = path.ancestors().find(|path| path.is_symlink()) {
        return Err(Problem::Link.at(link));
    }
    let problem = match fs::symlink_metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Err(error) => Problem::Io(error),
        Ok(found) if !found.is_file() => Problem::NotAFile,
        Ok(found) if owner::is_read_only(&found) => Problem::ReadOnly,
        Ok(found) if !owner::can_keep(path, &found) => Problem::OtherOwner,
        Ok(found) => return Ok(Some(found)),
    };
    Err(problem.at(path))
}
