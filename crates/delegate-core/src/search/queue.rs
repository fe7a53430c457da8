//! The selected passages that have not been sent yet, best first.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet, VecDeque};
use std::ops::Range;
use std::sync::Arc;

use super::windows;
use crate::load::{Corpus, Source};
use crate::split::MARKER_CHARS;
use crate::{Passage, Result, Selected, Stop};

/// Some text that waits to be sent.
pub(super) struct Wanted {
    pub source: usize,
    pub range: Range<usize>,
    /// Set if it is a window around exact matches: from the first of them to the last.
    pub matches: Option<Range<usize>>,
}

impl From<Selected> for Wanted {
    fn from(Selected { source, range }: Selected) -> Self {
        Self { source, range, matches: None }
    }
}

pub(super) struct Queue {
    waiting: VecDeque<Wanted>,
    /// The sources that passages were taken from, by number, each with the ranges that were.
    taken: HashMap<usize, (Passage, Vec<Range<usize>>)>,
    /// What the task may still send in all.
    pub chars_left: usize,
    max_files: usize,
}

impl Queue {
    pub fn new(max_chars: usize, max_files: usize) -> Self {
        Self { waiting: VecDeque::new(), taken: HashMap::new(), chars_left: max_chars, max_files }
    }

    /// Puts a new selection in place of the one before.
    pub fn refill(&mut self, wanted: Vec<Wanted>) {
        self.waiting = wanted.into();
    }

    /// The number and the masked text of each source from which something was taken.
    pub fn loaded_sources(&self) -> impl Iterator<Item = (usize, &Passage)> {
        self.taken.iter().map(|(number, (whole, _))| (*number, whole))
    }

    /// The source of each passage that still waits, best first.
    pub fn waiting_sources(&self) -> impl Iterator<Item = usize> {
        self.waiting.iter().map(|wanted| wanted.source)
    }

    pub fn has_taken(&self, source: usize, range: &Range<usize>) -> bool {
        self.taken.contains_key(&source) && self.untaken(source, range.clone()).is_none()
    }

    /// The first stretch of `range` that has not been taken.
    pub fn untaken(&self, source: usize, range: Range<usize>) -> Option<Range<usize>> {
        first_unsent(range, self.taken.get(&source).map_or(&[], |(_, sent)| sent))
    }

    /// Whether matches that were given a window are still to be sent.
    pub fn has_waiting_matches(&self) -> bool {
        let is_unsent =
            |wanted: &Wanted| wanted.matches.as_ref().is_some_and(|own| !self.has_taken(wanted.source, own));
        self.waiting.iter().any(is_unsent)
    }

    /// Takes a passage that a look has found, unless the task may send no more text or no further file.
    pub fn take_found(&mut self, source: usize, passage: &Passage) -> bool {
        let chars = passage.text().chars().count();
        if chars > self.chars_left || (self.taken.len() >= self.max_files && !self.taken.contains_key(&source)) {
            return false;
        }
        self.chars_left -= chars;
        self.taken.entry(source).or_insert_with(|| (passage.all_of_source(), Vec::new())).1.push(passage.range());
        true
    }

    /// The best unsent passages that fit in `room` characters, best first.
    pub fn take(&mut self, corpus: &Corpus, mut room: usize, stop: &Stop) -> Result<Vec<Passage>> {
        let (mut passages, mut opener) = (Vec::new(), corpus.loader.sandbox.opener());
        while let Some(Wanted { source, range, matches }) = self.waiting.pop_front() {
            stop.check()?;
            let has_room_for_a_file = self.taken.len() < self.max_files;
            let (whole, sent) = match self.taken.entry(source) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) if has_room_for_a_file && source < corpus.len() => {
                    entry.insert((corpus.load(&mut opener, source)?, Vec::new()))
                }
                Entry::Vacant(_) => continue,
            };
            let text = whole.text();
            // The range is not trusted, and the file may have changed since it was searched.
            let mut range = text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end);
            if let Some(matches) = &matches {
                range = windows::trimmed(text, range, matches);
            }
            let Some(mut next) = first_unsent(range.clone(), sent) else { continue };
            let overhead = whole.name().chars().count() + MARKER_CHARS;
            let fitting = room.saturating_sub(overhead).max(room / 2).min(self.chars_left);
            if let Some((cut, _)) = text[next.clone()].char_indices().nth(fitting) {
                if !passages.is_empty() || cut == 0 {
                    self.waiting.push_front(Wanted { source, range, matches });
                    break;
                }
                next.end = next.start + text[next.start..][..cut].rfind('\n').map_or(cut, |end| end + 1);
            }
            if next.end < range.end {
                self.waiting.push_front(Wanted { source, range: next.end..range.end, matches });
            }
            sent.push(next.clone());
            if !text[next.clone()].trim().is_empty() {
                let chars = text[next.clone()].chars().count();
                (room, self.chars_left) = (room.saturating_sub(chars + overhead), self.chars_left - chars);
                passages.push(whole.with_range(whole.range.start + next.start..whole.range.start + next.end));
            }
        }
        Ok(passages)
    }
}

/// The first stretch of `range` that lies in none of `sent`.
pub(super) fn first_unsent(mut range: Range<usize>, sent: &[Range<usize>]) -> Option<Range<usize>> {
    while let Some(covering) = sent.iter().find(|sent| sent.contains(&range.start)) {
        range.start = covering.end;
    }
    range.end = sent.iter().map(|sent| sent.start).filter(|&start| start > range.start).fold(range.end, usize::min);
    Some(range).filter(|range| !range.is_empty())
}

/// The sources of `passages`, each once.
pub(super) fn sources_of<'a>(passages: impl IntoIterator<Item = &'a Passage>) -> Vec<Arc<Source>> {
    let mut known = HashSet::new();
    let sources = passages.into_iter().map(|passage| &passage.source);
    sources.filter(|source| known.insert(Arc::as_ptr(source))).cloned().collect()
}

/// Brings each source's passages together, as they stand in it. The best source stays first.
pub(super) fn in_reading_order(mut passages: Vec<Passage>) -> Vec<Passage> {
    let sources = sources_of(&passages);
    let position = |passage: &Passage| sources.iter().position(|source| Arc::ptr_eq(source, &passage.source));
    passages.sort_by_cached_key(|passage| (position(passage), passage.range.start));
    passages
}
