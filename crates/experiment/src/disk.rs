//! Reads and writes an experiment's files, with errors that name them.

use std::fmt::Display;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use delegate_core::{Code, Error, Result, files};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The largest table, task or source that is read.
const MAX_BYTES: u64 = 16 << 20;

pub(crate) fn unusable(path: &Path, problem: impl Display, action: &str) -> Error {
    let problem = problem.to_string();
    let message = format!("{} cannot be used: {}.", path.display(), problem.trim().trim_end_matches('.'));
    Error::failed(Code::InvalidArgument, message, action)
}

pub(crate) fn unreadable(path: &Path, error: impl Display) -> Error {
    Error::failed(Code::Unreadable, format!("{} could not be read: {error}.", path.display()), "Check that file.")
}

pub(crate) fn unwritable(path: &Path, error: impl Display) -> Error {
    let action = "Check that its folder is writable, and close it if a spreadsheet has it open.";
    Error::failed(Code::Io, format!("{} could not be written: {error}.", path.display()), action)
}

pub(crate) fn read_text(path: &Path) -> Result<String> {
    read_text_within(path, MAX_BYTES)
}

pub(crate) fn read_text_within(path: &Path, max_bytes: u64) -> Result<String> {
    if fs::metadata(path).is_ok_and(|metadata| metadata.len() > max_bytes) {
        let message = format!("{} is larger than {} MB.", path.display(), max_bytes >> 20);
        return Err(Error::refused(Code::InputTooLarge, message, "Give a smaller file."));
    }
    File::open(path).and_then(files::read_text).map_err(|error| unreadable(path, error))
}

pub(crate) fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let text = read_text(path)?;
    toml_edit::de::from_str(&text).map_err(|error| {
        let at = error.span().map_or(0, |span| text.floor_char_boundary(span.start));
        let line = text[..at].matches('\n').count();
        let has_backslash = text.lines().nth(line).is_some_and(|line| line.contains('\\'));
        let action = if has_backslash { "Write Windows paths in single quotes." } else { "Correct that line." };
        unusable(path, format!("line {}: {}", line + 1, error.message()), action)
    })
}

pub(crate) fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    folder.and_then(|()| fs::write(path, contents)).map_err(|error| unwritable(path, error))
}

pub(crate) fn write_toml(path: &Path, value: &impl Serialize) -> Result<()> {
    write(path, toml_edit::ser::to_string_pretty(value).map_err(|error| unwritable(path, error))?)
}

pub(crate) fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    write(path, serde_json::to_string_pretty(value).map_err(|error| unwritable(path, error))? + "\n")
}

/// The files under a folder in order, each with its name relative to it. A missing folder has none.
///
/// What file managers and editors leave behind is passed over. A link is refused, because it could
/// bring the gold into a workspace.
pub(crate) fn files_under(folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    let mut found = Vec::new();
    if !folder.exists() {
        return Ok(found);
    }
    for entry in fs::read_dir(folder).map_err(|error| unreadable(folder, error))? {
        let entry = entry.map_err(|error| unreadable(folder, error))?;
        let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
        if name.starts_with(['.', '~']) || name.ends_with('~') || ["Thumbs.db", "desktop.ini"].contains(&&*name) {
            continue;
        }
        match entry.file_type().map_err(|error| unreadable(&path, error))? {
            kind if kind.is_file() => found.push((name, path)),
            kind if kind.is_dir() => {
                found.extend(files_under(&path)?.into_iter().map(|(inner, path)| (format!("{name}/{inner}"), path)));
            }
            _ => return Err(unusable(&path, "it is a link or a special file", "Put a copy in its place.")),
        }
    }
    found.sort();
    Ok(found)
}

pub(crate) fn digest(bytes: impl AsRef<[u8]>) -> String {
    blake3::hash(bytes.as_ref()).to_hex().to_string()
}

pub(crate) fn digest_of_file(path: &Path) -> Result<String> {
    let mut hasher = blake3::Hasher::new();
    File::open(path).and_then(|file| hasher.update_reader(file)).map_err(|error| unreadable(path, error))?;
    Ok(hasher.finalize().to_hex().to_string())
}
