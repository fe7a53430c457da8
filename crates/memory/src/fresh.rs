//! Fills in a recalled result from today's files. The core decides whether each quote still stands.

use std::collections::HashMap;
use std::path::Path;

use delegate_core::store::OriginFile;
use delegate_core::{ErrorStatus, QuoteState, Result};

use crate::results::{FileQuote, quotes_from_files};
use crate::{Entry, Memory, Quote};

/// Naming a few changed files is warning enough, and spares reading the rest.
const MAX_CHANGED: usize = 3;

impl Memory<'_> {
    /// Fills in a result's entry. `None` if it has expired, a root was revoked, or any of its quotes is gone.
    pub(crate) fn refreshed(&self, entry: Entry) -> Result<Option<Entry>> {
        let stored = match self.delegate.result(&entry.id) {
            Err(error) if error.status == ErrorStatus::Refused => return Ok(None),
            stored => stored?,
        };
        let read = |name: &str| self.delegate.source(&stored, name).ok();
        let mut quoted_sources = HashMap::new();
        let mut evidence = Vec::new();
        for FileQuote { number, file, text } in quotes_from_files(&stored) {
            let Some(source) = quoted_sources.entry(&file.name).or_insert_with(|| read(&file.name)) else {
                return Ok(None);
            };
            let now = source.quotes.binary_search_by_key(&number, |now| now.number).ok().map(|at| &source.quotes[at]);
            // A log is quoted without its colour codes, so its quotes may not be found even in an unchanged file.
            let Some(now) = now.filter(|now| !source.changed || now.state != QuoteState::Changed) else {
                return Ok(None);
            };
            let source = self.name_of(&file.path);
            evidence.push(Quote { source, line: now.line, end_line: now.end_line, quote: text.to_owned() });
        }

        // A file that gave no quote may have gained a sentence that overrides the quotes of the others.
        let has_changed = |file: &&OriginFile| match quoted_sources.get(&file.name) {
            Some(source) => source.as_ref().is_some_and(|source| source.changed),
            None => was_written_since(&file.path, stored.created_ms) && read(&file.name).is_none_or(|now| now.changed),
        };
        let changed_files = stored.origin.files.iter().filter(has_changed).take(MAX_CHANGED);
        let changed = changed_files.map(|file| self.name_of(&file.path)).collect();
        let (text, answer) = (stored.origin.instruction, Some(stored.outcome.answer));
        Ok(Some(Entry { text, answer, evidence, changed, is_excerpts: stored.outcome.worker == "excerpt", ..entry }))
    }

    fn name_of(&self, path: &Path) -> String {
        let path = dunce::simplified(path);
        let name = path.strip_prefix(&self.folder).unwrap_or(path).to_string_lossy();
        name.replace(std::path::MAIN_SEPARATOR, "/")
    }
}

fn was_written_since(path: &Path, time_ms: i64) -> bool {
    let written =
        path.metadata().and_then(|file| file.modified()).ok().and_then(|time| jiff::Timestamp::try_from(time).ok());
    // File systems round their times.
    written.is_none_or(|written| written.as_millisecond() > time_ms - 2_000)
}
