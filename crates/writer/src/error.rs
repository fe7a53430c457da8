//! Why a file was not written.

use std::io;
use std::path::{Path, PathBuf};

/// The result of this crate's calls.
pub type Result<T> = std::result::Result<T, Error>;

/// A problem with one file. Unless that is [`Problem::NotUndone`], nothing was changed.
#[derive(Debug, thiserror::Error)]
#[error("{} {problem}", path.display())]
pub struct Error {
    /// The file, or the link on the way to it.
    pub path: PathBuf,
    /// What is wrong with it.
    pub problem: Problem,
}

/// What is wrong with a file.
#[derive(Debug, thiserror::Error)]
pub enum Problem {
    /// It is a symbolic link.
    #[error("is a link, and none is followed")]
    Link,
    /// It is a folder, a device or the like.
    #[error("is not a regular file")]
    NotAFile,
    /// Its owner may not write to it.
    #[error("is read-only")]
    ReadOnly,
    /// A new file in its place could not have the same owner and group.
    #[error("belongs to another user or group, which replacing it would change")]
    OtherOwner,
    /// It no longer holds what the change expects.
    #[error("could not be written: another program has just changed it")]
    Changed,
    /// The system refused.
    #[error("could not be written: {0}")]
    Io(#[from] io::Error),
    /// It was written, and could not be put back. The journal stays, so the next writer tries again.
    #[error("could not be put back as it was: {0}")]
    NotUndone(io::Error),
}

impl Problem {
    pub(crate) fn at(self, path: &Path) -> Error {
        Error { path: path.to_owned(), problem: self }
    }
}

impl Error {
    /// What became of the files, and what a person can do next.
    pub fn advice(&self) -> &'static str {
        match self.problem {
            Problem::Link | Problem::NotAFile => "Nothing was changed. Use the path of a regular file.",
            Problem::ReadOnly => "Nothing was changed. To replace it, make it writable first.",
            Problem::OtherOwner => "Nothing was changed. Run this as its owner, or use another path.",
            Problem::Changed => "Nothing was changed. Try again.",
            Problem::Io(_) => "Nothing was changed. Check the folder's permissions and free space, and try again.",
            Problem::NotUndone(_) => "Mend that, and run the command again: it first puts the files back.",
        }
    }
}
