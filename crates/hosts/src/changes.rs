//! Changes to several files, which are made together or not at all.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::{fs, io};

use delegate_core::{Code, Error, Result, mask};
use delegate_writer::{Change, Writer};
use serde::Serialize;
use similar::{Algorithm, TextDiff, capture_diff_slices};

/// No host's settings come near this.
const MAX_BYTES: u64 = 64 << 20;

/// What would happen to one file.
#[derive(Debug, Serialize)]
pub struct FileChange {
    /// The file, with links followed.
    pub path: PathBuf,
    /// A unified diff with no context and with secrets masked, since the lines nearby may hold keys.
    pub diff: String,
}

/// A file's text before and after. `None` is no file.
struct Staged {
    before: Option<String>,
    after: Option<String>,
}

/// The staged files, by their real paths, since hosts may share one through a link.
#[derive(Default)]
pub(crate) struct Changes(BTreeMap<PathBuf, Staged>);

impl Changes {
    /// The text that a file will have, which can be set.
    pub fn text(&mut self, path: &Path) -> Result<&mut Option<String>> {
        let staged = match self.0.entry(path.to_owned()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let before = read(path).map_err(|error| unusable(path, &error.to_string()))?;
                entry.insert(Staged { after: before.clone(), before })
            }
        };
        Ok(&mut staged.after)
    }

    fn changed(&self) -> impl Iterator<Item = (&PathBuf, &Staged)> {
        self.0.iter().filter(|(_, staged)| staged.before != staged.after)
    }

    /// The folders that must be made for the new files.
    pub fn new_folders(&self) -> impl Iterator<Item = PathBuf> {
        let above = self.changed().flat_map(|(path, _)| path.ancestors().skip(1).take_while(|folder| !folder.exists()));
        above.map(Path::to_owned)
    }

    pub fn diffs(&self) -> Vec<FileChange> {
        let change = |(path, staged): (&PathBuf, &Staged)| {
            let name = path.to_string_lossy();
            let [(old_name, old), (new_name, new)] = [&staged.before, &staged.after]
                .map(|text| text.as_deref().map_or(("/dev/null", ""), |text| (&name, text)));
            let [old, new] = without_neighbours(old, new);
            let diff = TextDiff::from_lines(&*old, &*new)
                .unified_diff()
                .context_radius(0)
                .header(old_name, new_name)
                .to_string();
            FileChange { path: path.clone(), diff: mask(diff).text }
        };
        self.changed().map(change).collect()
    }

    /// Writes every file or none.
    pub fn commit(&self, state_dir: &Path) -> Result<()> {
        let change = |(path, Staged { before, after }): (&PathBuf, &Staged)| {
            Change::new(path.clone(), before.as_deref().map(str::as_bytes), after.clone().map(Vec::from)).private()
        };
        let changes: Vec<_> = self.changed().map(change).collect();
        let written = Writer::open(Some(state_dir)).and_then(|writer| writer.write(&changes).map(drop));
        written.map_err(|error| Error::failed(Code::Io, format!("{error}."), error.advice()))
    }
}

/// Both texts, with `…` for what shares a line with a piece that is added or removed. It may be
/// another server's password, which has no shape that masking knows.
fn without_neighbours(old: &str, new: &str) -> [String; 2] {
    let lines = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let mut shown = [String::new(), String::new()];
    for change in capture_diff_slices(Algorithm::Myers, &lines[0], &lines[1]) {
        let [old, new] = [lines[0][change.old_range()].concat(), lines[1][change.new_range()].concat()];
        let before = shared_bytes(old.chars(), new.chars());
        let after = shared_bytes(old[before..].chars().rev(), new[before..].chars().rev());
        let is_one_piece = old != new && before + after == old.len().min(new.len());
        let (before, after) = if is_one_piece { (before, after) } else { (0, 0) };
        for (shown, text) in shown.iter_mut().zip([old, new]) {
            let end = text.len() - after;
            *shown += &[&*hidden(&text[..before]), &text[before..end], &*hidden(&text[end..])].concat();
        }
    }
    shown
}

fn shared_bytes(a: impl Iterator<Item = char>, b: impl Iterator<Item = char>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
}

fn hidden(text: &str) -> String {
    let hide = |line: &str| match line.contains(char::is_alphanumeric) {
        true => line.replacen(line.trim(), "…", 1),
        false => line.to_owned(),
    };
    text.split_inclusive('\n').map(hide).collect()
}

pub(crate) fn unusable(path: &Path, problem: &str) -> Error {
    let message = format!("{} cannot be edited: {problem}.", path.display());
    Error::failed(
        Code::InvalidSettings,
        message,
        "Nothing was changed. Correct that file, or name only the other hosts.",
    )
}

/// The text exactly as it is stored, with any byte-order mark, so that it can be written back.
fn read(path: &Path) -> io::Result<Option<String>> {
    match fs::metadata(path) {
        Err(_) if path.is_symlink() => Err(io::Error::other("it is a link to a file that does not exist")),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
        Ok(metadata) if !metadata.is_file() => Err(io::Error::other("it is not a file")),
        Ok(metadata) if metadata.len() > MAX_BYTES => Err(io::Error::other("it is over 64 MiB")),
        Ok(_) => match String::from_utf8(fs::read(path)?) {
            Ok(text) => Ok(Some(text)),
            Err(_) => Err(io::Error::other("it is not UTF-8 text; save it as UTF-8")),
        },
    }
}
