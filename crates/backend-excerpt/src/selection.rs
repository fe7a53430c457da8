//! Joins neighbouring excerpts into quotes until the reply is full.

use std::ops::Range;

use delegate_core::display::{source_name, with_margin};
use delegate_core::report::remark_bytes;
use delegate_core::{Citation, Passage};
use delegate_search::excerpts::Excerpt;

/// What a reply may put beside an excerpt and its source's name: the lines, and a count of repeats.
const LABEL_BYTES: usize = ":12345-12345 (1 of 100 occurrences)".len();

/// Filling ends once this many excerpts did not fit.
const MAX_MISFITS: usize = 8;

/// Neighbouring sentences of one passage.
struct Span {
    passage: usize,
    quoted: Range<usize>,
    /// What the pipeline widens the quote to.
    shown: Range<usize>,
    bytes: usize,
}

pub(crate) struct Selection<'a> {
    passages: &'a [Passage],
    /// In the order of their best sentences.
    spans: Vec<Span>,
    room: usize,
}

impl<'a> Selection<'a> {
    pub fn new(passages: &'a [Passage], room: usize) -> Self {
        Self { passages, spans: Vec::new(), room }
    }

    /// Adds excerpts, best first, and says whether all of them fit. The first is kept in any case.
    pub fn fill(&mut self, excerpts: &[Excerpt]) -> bool {
        excerpts.iter().filter(|excerpt| !self.add(excerpt)).take(MAX_MISFITS).count() == 0
    }

    fn add(&mut self, excerpt: &Excerpt) -> bool {
        let passage = &self.passages[excerpt.source];
        let (mut quoted, mut shown) = (excerpt.range.clone(), passage.widened(excerpt.range.clone()));
        let is_joined = |span: &Span| span.passage == excerpt.source && adjoin(passage.text(), &span.shown, &shown);
        let joined: Vec<_> = (0..self.spans.len()).filter(|&index| is_joined(&self.spans[index])).collect();
        let mut room = self.room;
        for span in joined.iter().map(|&index| &self.spans[index]) {
            (quoted, shown) = (hull(&quoted, &span.quoted), hull(&shown, &span.shown));
            room += span.bytes;
        }
        let text_bytes = with_margin("  ", &passage.text()[shown.clone()]).len();
        let bytes = source_name(passage.name()).len() + LABEL_BYTES + remark_bytes(passage, shown.start) + text_bytes;
        if bytes > room && !self.spans.is_empty() {
            return false;
        }
        self.room = room.saturating_sub(bytes);
        for &index in joined.iter().rev() {
            self.spans.remove(index);
        }
        let rank = joined.first().copied().unwrap_or(self.spans.len());
        self.spans.insert(rank, Span { passage: excerpt.source, quoted, shown, bytes: bytes.min(room) });
        true
    }

    pub fn best_first(self) -> Vec<Citation> {
        let cite = |span: Span| {
            let passage = &self.passages[span.passage];
            Citation { offset: Some(span.quoted.start), ..Citation::new(passage.name(), &passage.text()[span.quoted]) }
        };
        self.spans.into_iter().map(cite).collect()
    }

    pub fn in_source_order(mut self) -> Vec<Citation> {
        self.spans.sort_by_key(|span| (span.passage, span.quoted.start));
        self.best_first()
    }
}

/// Whether two ranges overlap, or have only white space and at most one line end between them.
fn adjoin(text: &str, a: &Range<usize>, b: &Range<usize>) -> bool {
    let between = text.get(a.end.min(b.end)..a.start.max(b.start)).unwrap_or_default();
    between.len() < LABEL_BYTES && between.trim().is_empty() && between.matches('\n').count() < 2
}

fn hull(a: &Range<usize>, b: &Range<usize>) -> Range<usize> {
    a.start.min(b.start)..a.end.max(b.end)
}
