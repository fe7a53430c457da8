//! An open folder, in which files are reached by name and never through a link.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

use cap_fs_ext::{DirExt, FollowSymlinks, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::fs::{Dir, DirBuilder, OpenOptions};

pub(crate) struct Folder(Dir);

pub(crate) fn name_of(path: &Path) -> &OsStr {
    path.file_name().unwrap_or_default()
}

/// `None` in place of the error for a file or folder that is not there.
pub(crate) fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        result => result.map(Some),
    }
}

impl Folder {
    /// Opens the folder of `path` one name at a time, so a link that appears after the checks leads nowhere.
    pub fn holding(path: &Path) -> io::Result<Self> {
        let folder = path.parent().ok_or(ErrorKind::InvalidInput)?;
        let opened = match folder.parent().map(|_| Self::holding(folder)) {
            Some(Ok(above)) => above.0.open_dir_nofollow(name_of(folder)),
            // Some systems let us pass through a folder that we may not open.
            Some(Err(error)) if error.kind() != ErrorKind::PermissionDenied => Err(error),
            _ => Dir::open_ambient_dir(folder, cap_std::ambient_authority()),
        };
        opened.map(Self)
    }

    pub fn has(&self, name: &OsStr) -> io::Result<bool> {
        Ok(if_present(self.0.symlink_metadata(name))?.is_some())
    }

    pub fn open(&self, name: &OsStr) -> io::Result<File> {
        let mut options = OpenOptions::new();
        Ok(self.0.open_with(name, options.read(true).follow(FollowSymlinks::No).nonblock(true))?.into_std())
    }

    /// Whether the name is that of a regular file with this digest or, for `None`, is free.
    pub fn holds(&self, name: &OsStr, digest: Option<&str>) -> io::Result<bool> {
        match (if_present(self.0.symlink_metadata(name))?, digest) {
            (Some(found), Some(digest)) if found.is_file() => {
                Ok(blake3::Hasher::new().update_reader(self.open(name)?)?.finalize().to_hex().as_str() == digest)
            }
            (found, digest) => Ok(found.is_none() && digest.is_none()),
        }
    }

    #[cfg_attr(not(unix), expect(unused_variables))]
    pub fn create(&self, name: &OsStr, is_private: bool) -> io::Result<File> {
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        cap_std::fs::OpenOptionsExt::mode(&mut options, if is_private { 0o600 } else { 0o666 });
        Ok(self.0.open_with(name, options.write(true).create_new(true))?.into_std())
    }

    #[cfg_attr(not(unix), expect(unused_variables, unused_mut))]
    pub fn create_folder(&self, name: &OsStr, is_private: bool) -> io::Result<()> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        cap_std::fs::DirBuilderExt::mode(&mut builder, if is_private { 0o700 } else { 0o777 });
        self.0.create_dir_with(name, &builder)
    }

    pub fn link(&self, from: &OsStr, to: &OsStr) -> io::Result<()> {
        self.0.hard_link(from, &self.0, to)
    }

    pub fn rename(&self, from: &OsStr, to: &OsStr) -> io::Result<()> {
        self.0.rename(from, &self.0, to)
    }

    pub fn remove(&self, name: &OsStr) -> io::Result<()> {
        if_present(self.0.remove_file(name)).map(drop)
    }

    pub fn remove_folder(&self, name: &OsStr) -> io::Result<()> {
        self.0.remove_dir(name)
    }
}
