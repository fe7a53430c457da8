//! Who owns a file. A rename needs no right to the file that it replaces, so these checks are ours to make.

pub(crate) use system::*;

#[cfg(unix)]
mod system {
    use std::fs::{DirBuilder, File, Metadata};
    use std::io;
    use std::os::unix::fs::{DirBuilderExt, MetadataExt, fchown};
    use std::path::Path;

    pub fn user() -> u32 {
        rustix::process::geteuid().as_raw()
    }

    pub fn is_read_only(file: &Metadata) -> bool {
        file.mode() & 0o200 == 0
    }

    /// Gives `new` the owner and the group of `old`.
    pub fn keep(new: &File, old: &Metadata) -> io::Result<()> {
        let own = new.metadata()?;
        if (own.uid(), own.gid()) == (old.uid(), old.gid()) {
            return Ok(());
        }
        fchown(new, Some(old.uid()), Some(old.gid()))
    }

    /// Only a trial tells: root may give files away, and on some drives every file has the same owner.
    pub fn can_keep(path: &Path, old: &Metadata) -> bool {
        let is_ours = (old.uid(), old.gid()) == (user(), rustix::process::getegid().as_raw());
        is_ours || tempfile::tempfile_in(path.parent().unwrap_or(path)).and_then(|new| keep(&new, old)).is_ok()
    }

    /// Makes a folder for this user alone. It fails if one is there in which others can write.
    pub fn claim_folder(folder: &Path) -> io::Result<()> {
        DirBuilder::new().mode(0o700).recursive(true).create(folder)?;
        let found = folder.symlink_metadata()?;
        if found.is_dir() && found.uid() == user() && found.mode() & 0o022 == 0 {
            return Ok(());
        }
        Err(io::Error::other("other users can write in it"))
    }
}

/// On Windows a file takes its rights from its folder, and a rename over a file needs the right to delete that.
#[cfg(not(unix))]
mod system {
    use std::fs::{File, Metadata};
    use std::io;
    use std::path::Path;

    /// Each user has a temporary folder of their own, so this need not tell them apart.
    pub fn user() -> u32 {
        0
    }

    pub fn is_read_only(file: &Metadata) -> bool {
        file.permissions().readonly()
    }

    pub fn keep(_new: &File, _old: &Metadata) -> io::Result<()> {
        Ok(())
    }

    pub fn can_keep(_path: &Path, _old: &Metadata) -> bool {
        true
    }

    pub fn claim_folder(folder: &Path) -> io::Result<()> {
        std::fs::create_dir_all(folder)
    }
}
