//! Finds a result's quotes again in today's files.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use delegate_core::store::{Origin, OriginFile, StoredResult};
use delegate_core::{Assignment, Citation, ErrorStatus, Kind, Outcome, Passage, Result, verify};

use crate::{Entry, Memory, Quote};

/// A repeated quote is looked for in this many of its places.
const MAX_OCCURRENCES: usize = 64;

/// Widening stops after about this many characters. A quote that it cut short grows when it is found again.
const WIDENING_REACH: usize = 280;

/// Naming a few changed files is warning enough, and spares reading the rest.
const MAX_CHANGED: usize = 3;

fn was_written_since(path: &Path, time_ms: i64) -> bool {
    let written =
        path.metadata().and_then(|file| file.modified()).ok().and_then(|time| jiff::Timestamp::try_from(time).ok());
    // File systems round their times.
    written.is_none_or(|written| written.as_millisecond() > time_ms - 2_000)
}

/// A result's distinct quotes, each with its file. Text that was given directly has no file to check.
pub(crate) fn quotes_of<'a>(origin: &'a Origin, outcome: &Outcome) -> Vec<(&'a OriginFile, Quote)> {
    let files: HashMap<_, _> = origin.files.iter().map(|file| (&file.name, file)).collect();
    let evidence = outcome.evidence.iter().map(|evidence| (&evidence.source, evidence.line, &evidence.quote));
    let items = outcome.items.iter().map(|item| (&item.source, item.line, &item.quote));
    let mut seen = HashSet::new();
    let quotes = evidence.chain(items).filter(|quote| seen.insert(*quote)).filter_map(|(source, line, quote)| {
        let end_line = line + quote.matches('\n').count();
        Some((*files.get(source)?, Quote { source: source.clone(), line, end_line, quote: quote.clone() }))
    });
    quotes.collect()
}

impl Memory<'_> {
    /// Fills in a result's entry. `None` if it has expired, a root was revoked, or any of its quotes is gone.
    pub(crate) fn refreshed(&self, entry: Entry) -> Result<Option<Entry>> {
        let stored = match self.delegate.result(&entry.id) {
            Err(error) if error.status == ErrorStatus::Refused => return Ok(None),
            stored => stored?,
        };
        let mut files = HashMap::new();
        let mut evidence = Vec::new();
        for (file, quote) in quotes_of(&stored.origin, &stored.outcome) {
            let today = files.entry(&file.path).or_insert_with(|| self.read(&stored, &file.name));
            let Some(found) = today.as_mut().and_then(|today| today.find(quote)) else { return Ok(None) };
            evidence.push(Quote { source: self.name_of(&file.path), ..found });
        }
        // A file that gave no quote may have gained the sentence that overrides them.
        let has_changed = |file: &&OriginFile| match files.get(&file.path) {
            Some(today) => today.as_ref().is_some_and(|today| today.changed.is_some()),
            None => {
                was_written_since(&file.path, stored.created_ms)
                    && self.read(&stored, &file.name).is_none_or(|today| today.changed.is_some())
            }
        };
        let changed = stored
            .origin
            .files
            .iter()
            .filter(has_changed)
            .take(MAX_CHANGED)
            .map(|file| self.name_of(&file.path))
            .collect();
        Ok(Some(Entry {
            text: stored.origin.instruction,
            answer: Some(stored.outcome.answer),
            evidence,
            changed,
            ..entry
        }))
    }

    fn read(&self, stored: &StoredResult, name: &str) -> Option<CurrentFile> {
        let now = self.delegate.source(stored, name).ok()?;
        let changed = now.changed.then(|| Assignment::new(Kind::Extract, "", [(name, &*now.text)]).passages);
        Some(CurrentFile { changed, taken: HashSet::new() })
    }

    fn name_of(&self, path: &Path) -> String {
        let path = dunce::simplified(path);
        let name = path.strip_prefix(&self.folder).unwrap_or(path).to_string_lossy();
        name.replace(std::path::MAIN_SEPARATOR, "/")
    }
}

struct CurrentFile {
    /// The whole file, unless it is as the worker saw it.
    changed: Option<Vec<Passage>>,
    /// The places that earlier quotes were moved to.
    taken: HashSet<(usize, String)>,
}

impl CurrentFile {
    /// The nearest place where the quote still stands as it did.
    fn find(&mut self, old: Quote) -> Option<Quote> {
        let Some(passages) = &self.changed else { return Some(old) };
        let citation = Citation::new(&old.source, &old.quote);
        // Words that are cited again lead to their next occurrence.
        let places = |count| verify(passages, &vec![citation.clone(); count]).0;
        let mut found = places(1);
        if let occurrences @ 2.. = found.first()?.occurrences {
            found = places(occurrences.min(MAX_OCCURRENCES));
        }
        let new = found
            .into_iter()
            .filter(|new| says_the_same(&old.quote, &new.quote))
            .min_by_key(|new| (self.taken.contains(&(new.line, new.quote.clone())), new.line.abs_diff(old.line)))?;
        self.taken.insert((new.line, new.quote.clone()));
        Some(Quote { source: new.source, line: new.line, end_line: new.end_line, quote: new.quote })
    }
}

/// `new` holds `old`, widened to today's sentence. It must have gained nothing: "Not all backups are
/// encrypted." holds "Backups are encrypted.", and `// retries = 3` holds `retries = 3`.
fn says_the_same(old: &str, new: &str) -> bool {
    let visible = |text: &str| text.chars().filter(|c| !c.is_whitespace()).count();
    let was_cut = old.chars().count() >= WIDENING_REACH && !old.ends_with(['.', '!', '?', '。', '！', '？']);
    visible(new) == visible(old) || was_cut
}
