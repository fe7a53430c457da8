//! Counts the exact matches of each search phrase.
//!
//! Only masked text is counted, so that a count cannot confirm a guess at a secret. A file as it is on
//! disk says only whether it is worth masking.

use std::collections::BTreeMap;
use std::ops::Range;

use delegate_search::ExactPhrase;

use crate::{Sources, masks_in};

/// A phrase is counted no further once the files that hold it have this many bytes. Otherwise a
/// common word would have everything masked.
const MAX_COUNTED_BYTES: usize = 16 << 20;

/// How many files are masked side by side.
const FILES_AT_ONCE: usize = 64;

/// One phrase, and where the masked sources hold it.
pub(super) struct Phrase {
    pub words: String,
    pub exact: ExactPhrase,
    /// The bytes of each match, by the number of its source.
    pub matches: BTreeMap<usize, Vec<Range<usize>>>,
    /// The size of those sources.
    counted_bytes: usize,
}

impl Phrase {
    pub fn new(words: &str) -> Option<Self> {
        let exact = ExactPhrase::new(words)?;
        Some(Self { words: words.to_owned(), exact, matches: BTreeMap::new(), counted_bytes: 0 })
    }

    /// The matches in a masked text. Those in a mask are left out, or they would tell which files were masked.
    pub fn find_in(&self, masked: &str) -> Vec<Range<usize>> {
        let mut masks = masks_in(masked).peekable();
        let is_plain = |found: &Range<usize>| {
            while masks.next_if(|mask| mask.end <= found.start).is_some() {}
            masks.peek().is_none_or(|mask| found.end <= mask.start)
        };
        self.exact.find_in(masked).filter(is_plain).collect()
    }

    pub fn found(&self) -> usize {
        self.matches.values().map(Vec::len).sum()
    }

    /// Whether counting stopped early. That too depends on masked text alone.
    pub fn is_too_common(&self) -> bool {
        self.counted_bytes > MAX_COUNTED_BYTES
    }
}

/// The positions of the phrases that `text` holds.
pub(super) fn held_by(text: &str, phrases: &[ExactPhrase]) -> Vec<usize> {
    (0..phrases.len()).filter(|&position| phrases[position].find_in(text).next().is_some()).collect()
}

/// Fills in the matches. `candidates` gives, for a file's number, the phrases that it holds before masking.
pub(super) fn count(phrases: &mut [Phrase], mut candidates: BTreeMap<usize, Vec<usize>>, sources: &Sources) {
    let corpus = sources.corpus();
    candidates.extend((corpus.files.len()..corpus.len()).map(|held| (held, Vec::from_iter(0..phrases.len()))));
    let mut waiting = candidates.into_iter();
    loop {
        let is_open = |position: &usize| !phrases[*position].is_too_common();
        let (mut batch, mut batch_bytes) = (Vec::new(), 0);
        for (number, _) in waiting.by_ref().filter(|(_, held)| held.iter().any(is_open)) {
            batch.push(number);
            batch_bytes += corpus.files.get(number).map_or(0, |file| file.bytes);
            if batch.len() == FILES_AT_ONCE || batch_bytes > MAX_COUNTED_BYTES as u64 {
                break;
            }
        }
        if batch.is_empty() {
            return;
        }
        let counted = sources.visit_masked(&batch, |source| {
            let matches = phrases.iter().map(|phrase| phrase.find_in(source.text()));
            (source.text().len(), Vec::from_iter(matches))
        });
        for (number, counted) in batch.into_iter().zip(counted) {
            let Some((bytes, matches)) = counted else { continue };
            for (phrase, matches) in phrases.iter_mut().zip(matches) {
                if !matches.is_empty() && !phrase.is_too_common() {
                    phrase.matches.insert(number, matches);
                    phrase.counted_bytes += bytes;
                }
            }
        }
    }
}
