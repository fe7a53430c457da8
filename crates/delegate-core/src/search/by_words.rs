//! The built-in selector: the ranking of `delegate-search`, over the sources of a task.
//!
//! Masking everything would take longer than searching it. So files are first counted as they are
//! on disk, and each one that could decide the outcome is then counted again from its masked text:
//! those that would be sent, and those that hold a rare term, as any secret is.

use delegate_search::{Tally, Text, holders_of_rare_terms, rank};
use rayon::prelude::*;

use crate::{Document, Passage, Place, Query, Selected, Selector, Sources};

/// A term that at most this many files hold is rare.
const FEW_FILES: usize = 32;

/// In sources smaller than this, every term is treated as rare.
const SMALL_BYTES: u64 = 8 << 20;

/// Few passages are shorter than this.
const SHORT_PASSAGE_CHARS: usize = 1_000;
const MIN_PASSAGES: usize = 100;

pub(super) struct ByWords;

impl Selector for ByWords {
    fn select(&self, query: &Query, sources: &Sources) -> Vec<Selected> {
        let limit = (query.max_chars / SHORT_PASSAGE_CHARS).max(MIN_PASSAGES);
        let query = delegate_search::Query::new(&query.question, &query.phrases);
        let corpus = sources.corpus();
        let skimmed = sources.skim(|_, file, document| tally(&query, &file.name, &document));
        let mut tallies: Vec<_> = skimmed.into_iter().map(Option::unwrap_or_default).collect();
        if tallies.len() < corpus.files.len() {
            return Vec::new();
        }
        tallies.par_extend(corpus.held.par_iter().map(|held| tally_masked(&query, held)));

        let is_small = corpus.files.iter().map(|file| file.bytes).sum::<u64>() < SMALL_BYTES;
        let mut doubtful = holders_of_rare_terms(&query, &tallies, if is_small { usize::MAX } else { FEW_FILES });
        let mut is_masked: Vec<_> = corpus.files.iter().map(|file| corpus.loader.is_searched_masked(file)).collect();
        is_masked.resize(tallies.len(), true);
        doubtful.retain(|&number| !is_masked[number]);
        loop {
            let masked = sources.visit_masked(&doubtful, |passage| tally_masked(&query, passage));
            for (number, tally) in doubtful.into_iter().zip(masked) {
                (tallies[number], is_masked[number]) = (tally.unwrap_or_default(), true);
            }
            let ranked = rank(&query, &tallies, limit);
            doubtful = ranked.iter().map(|passage| passage.source).filter(|&number| !is_masked[number]).collect();
            doubtful.sort_unstable();
            doubtful.dedup();
            if doubtful.is_empty() {
                return ranked
                    .into_iter()
                    .map(|passage| Selected { source: passage.source, range: passage.range })
                    .collect();
            }
        }
    }
}

fn tally_masked(query: &delegate_search::Query, passage: &Passage) -> Tally {
    tally(query, passage.name(), passage.source.document())
}

fn tally(query: &delegate_search::Query, name: &str, document: &Document) -> Tally {
    let text = &document.text;
    let mut line_starts =
        (1..).zip([0].into_iter().chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1)));
    let mut pages: Vec<_> = document
        .places
        .iter()
        .filter(|(_, place)| matches!(place, Place::Pages(..) | Place::Slides(..)))
        .map(|(line, _)| *line)
        .collect();
    pages.dedup();
    let starts = pages.into_iter().map_while(|page| line_starts.find(|(line, _)| *line == page));
    Tally::new(query, Text { name, text, page_starts: &starts.map(|(_, start)| start).collect::<Vec<_>>() })
}
