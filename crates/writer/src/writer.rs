//! Takes turns with other processes, and keeps each write's journal on disk until it is over.
//!
//! A journal's file ends in `.undo` until every file is in place, and in `.keep` from then on.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::journal::Journal;
use crate::{Change, Problem, Result, owner};

const FOLDER: &str = "writes";
const UNDO: &str = "undo";
const KEEP: &str = "keep";

/// The turn to write. While one is held, no other process writes with the same state folder, or touches its journals.
#[derive(Debug)]
pub struct Writer {
    folder: PathBuf,
    _turn: File,
    /// What became of interrupted writes when this was opened, in sentences for the user.
    pub recovered: Vec<String>,
}

/// Changes that are all in place. Dropping this makes them final.
#[derive(Debug)]
pub struct Written<'a> {
    _writer: &'a Writer,
    /// `None` once they are undone.
    journal: Option<Journal>,
    file: PathBuf,
}

/// Undoes or finishes the writes of processes that died, and tells the user what it did. It never waits, and
/// where there are none it only lists one folder.
pub fn recover(state_dir: &Path) -> Vec<String> {
    let folder = state_dir.join(FOLDER);
    if journals(&folder).is_empty() {
        return Vec::new();
    }
    match lock_file(&folder) {
        Ok(turn) if turn.try_lock().is_ok() => recover_all(&folder),
        _ => Vec::new(),
    }
}

impl Writer {
    /// Waits for the turn, and recovers interrupted writes. Read the files that are to change only after this.
    ///
    /// Journals are kept in `state_dir`. If there is none or it is read-only, as in a host's sandbox, they go to the
    /// temporary folder. Anything in that sandbox can write there, so only a writer in the same position reads them.
    pub fn open(state_dir: Option<&Path>) -> Result<Self> {
        let open = |folder: PathBuf| match lock_file(&folder).and_then(|turn| turn.lock().map(|()| turn)) {
            Ok(turn) => Ok(Self { recovered: recover_all(&folder), folder, _turn: turn }),
            Err(error) => Err(Problem::Io(error).at(&folder)),
        };
        match state_dir.map(|state_dir| open(state_dir.join(FOLDER))) {
            Some(Ok(writer)) => Ok(writer),
            _ => open(std::env::temp_dir().join(format!("delegate-{FOLDER}-{}", owner::user()))),
        }
    }

    /// Makes every change, or none.
    pub fn write(&self, changes: &[Change]) -> Result<Written<'_>> {
        let journal = Journal::of(changes)?;
        let file = self.record(&journal)?;
        let kept = file.with_extension(KEEP);
        let placed = journal.stage(changes).and_then(|()| (0..changes.len()).try_for_each(|index| journal.swap(index)));
        match placed.and_then(|()| fs::rename(&file, &kept).map_err(|error| Problem::Io(error).at(&file))) {
            Ok(()) => Ok(Written { _writer: self, journal: Some(journal), file: kept }),
            Err(error) => undo(&journal, &file).and(Err(error)),
        }
    }

    pub(crate) fn record(&self, journal: &Journal) -> Result<PathBuf> {
        let path = self.folder.join(format!("{:016x}.{UNDO}", journal.tag));
        let write = || {
            let mut file = File::create_new(&path)?;
            file.write_all(&serde_json::to_vec(journal)?)?;
            file.sync_all()
        };
        write().map_err(|error| Problem::Io(error).at(&path)).map(|()| path)
    }
}

impl Written<'_> {
    /// Puts every file back as it was, except one that someone has changed since.
    pub fn undo(mut self) -> Result<()> {
        let file = self.file.with_extension(UNDO);
        fs::rename(&self.file, &file).map_err(|error| Problem::NotUndone(error).at(&self.file))?;
        self.journal.take().map_or(Ok(()), |journal| undo(&journal, &file).map(drop))
    }
}

impl Drop for Written<'_> {
    /// Whatever this cannot remove, the next writer does.
    fn drop(&mut self) {
        if let Some(journal) = &self.journal {
            let _ = finish(journal, &self.file);
        }
    }
}

fn undo(journal: &Journal, file: &Path) -> Result<Vec<PathBuf>> {
    journal.undo().inspect(|_| drop(fs::remove_file(file)))
}

fn finish(journal: &Journal, file: &Path) -> Result<()> {
    journal.clean_up().inspect(|()| drop(fs::remove_file(file)))
}

fn lock_file(folder: &Path) -> io::Result<File> {
    owner::claim_folder(folder)?;
    File::options().write(true).create(true).truncate(false).open(folder.join("lock"))
}

fn journals(folder: &Path) -> Vec<PathBuf> {
    let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    files.filter(|file| file.extension().is_some_and(|ending| ending == UNDO || ending == KEEP)).collect()
}

/// The caller has the turn, so every journal is that of a write that is over.
fn recover_all(folder: &Path) -> Vec<String> {
    let mut told = Vec::new();
    for file in journals(folder) {
        let Ok(bytes) = fs::read(&file) else { continue };
        let Ok(journal) = serde_json::from_slice(&bytes) else {
            // It was cut short, so its writer had changed nothing yet.
            let _ = fs::remove_file(&file);
            continue;
        };
        if file.extension().is_some_and(|ending| ending == KEEP) {
            let _ = finish(&journal, &file);
            continue;
        }
        match undo(&journal, &file) {
            Ok(kept) => {
                told.push("An earlier command was stopped while it wrote files. Its changes were undone.".to_owned());
                told.extend(kept.iter().map(|old| {
                    format!("A file that was changed since was left alone. Its earlier text is in {}.", old.display())
                }));
            }
            Err(error) => told.push(format!("An earlier command was stopped while it wrote files, and {error}.")),
        }
    }
    told
}
