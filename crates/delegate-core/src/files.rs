//! Plumbing for files that belong to the user.

use std::borrow::Cow;
use std::fs;
use std::io::{self, Write};
use std::path::Path;

use encoding_rs::Encoding;

/// The text in `bytes`, by their byte-order mark or else by `encoding`. `None` if they are not valid.
pub(crate) fn decode(bytes: Vec<u8>, encoding: &'static Encoding) -> Option<String> {
    match encoding.decode(&bytes) {
        (_, _, true) => None,
        // Already UTF-8: keep the buffer and spare a copy.
        (Cow::Borrowed(text), ..) if text.len() == bytes.len() => String::from_utf8(bytes).ok(),
        (text, ..) => Some(text.into_owned()),
    }
}

/// Reads text that a person saved: UTF-8, or whatever its byte-order mark says.
pub fn read_text(mut reader: impl io::Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes)?;
    decode(bytes, encoding_rs::UTF_8)
        .ok_or_else(|| io::Error::new(io::ErrorKind::InvalidData, "it is not UTF-8 text; save it as UTF-8"))
}

/// Creates a folder, and any missing above it, for this user alone.
pub fn create_private_dir(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Replaces a file in one step. A link stays a link, and permissions are kept. A new file is private.
pub fn write_atomically(path: &Path, contents: &[u8]) -> io::Result<()> {
    let target = dunce::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().ok_or(io::ErrorKind::IsADirectory)?;
    create_private_dir(folder)?;
    let mut replacement = tempfile::NamedTempFile::new_in(folder)?;
    replacement.write_all(contents)?;
    if let Ok(metadata) = fs::metadata(&target) {
        replacement.as_file().set_permissions(metadata.permissions())?;
    }
    replacement.as_file().sync_all()?;
    replacement.persist(&target).map(drop).map_err(|failure| failure.error)
}
