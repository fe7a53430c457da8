//! Finds where a quote stands.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use delegate_search::sentences::{is_line_based, widen};
use serde_json::Value;

use super::fold::Needle;
use crate::display::{one_line, shortened};
use crate::{Citation, Evidence, Item, Passage, RejectReason, Rejected, Span};

/// How many occurrences of one quote are compared, which bounds the work on repetitive text.
const MAX_COMPARED: usize = 16;

/// A quote that was found.
#[derive(Clone, Debug)]
pub(crate) struct Located {
    /// The words that the worker pointed at.
    pub words: Passage,
    /// Those words, widened.
    pub sentence: Passage,
    needle: Needle,
}

impl Located {
    pub fn to_evidence(&self) -> Evidence {
        let Span { source, line, end_line, place } = self.sentence.span();
        Evidence {
            source,
            line,
            end_line,
            place,
            under: None,
            occurrences: self.words.source.folded().count(&self.needle),
            quote: self.sentence.text().to_owned(),
        }
    }

    pub fn to_item(&self, value: Value) -> Item {
        let Span { source, line, place, .. } = self.sentence.span();
        Item { value, source, line, place, row: None, quote: self.sentence.text().to_owned() }
    }

    /// Keeps the first of each set of quotes that were widened to the same text.
    pub fn keep_distinct(located: &mut Vec<Self>) {
        let mut seen = HashSet::new();
        located.retain(|quote| seen.insert((Arc::as_ptr(&quote.sentence.source), quote.sentence.range.clone())));
    }
}

/// A passage's position in its assignment, and a match in that passage's source.
type Hit = (usize, Range<usize>);

/// Finds quotes in the passages of one assignment. Words quoted again lead to their next occurrence.
pub(crate) struct Locator<'a> {
    passages: &'a [Passage],
    /// The positions of each source's passages, by the name that the worker saw.
    by_name: HashMap<String, Vec<usize>>,
    /// Where each quote was last found in each source.
    last: HashMap<(usize, Needle), Hit>,
}

impl<'a> Locator<'a> {
    pub fn new(passages: &'a [Passage]) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for (position, passage) in passages.iter().enumerate() {
            by_name.entry(plain_name(passage.name())).or_default().push(position);
        }
        Self { passages, by_name, last: HashMap::new() }
    }

    pub fn locate_all(&mut self, citations: &[Citation]) -> (Vec<Located>, Vec<Rejected>) {
        let (mut located, mut rejected) = (Vec::new(), Vec::new());
        for citation in citations {
            match self.locate(citation, |_| 0) {
                Ok(found) => located.push(found),
                Err(reason) => rejected.push(Rejected::new(&citation.source, &citation.quote, reason)),
            }
        }
        Located::keep_distinct(&mut located);
        (located, rejected)
    }

    /// Where the words occur several times, a sentence with fewer `mismatches` wins over the next in turn.
    pub fn locate(&mut self, citation: &Citation, mismatches: impl Fn(&str) -> usize) -> Result<Located, RejectReason> {
        let needle = Needle::new(&citation.quote).ok_or(RejectReason::Empty)?;
        let named = self.by_name.get(&plain_name(&citation.source));
        let (positions, first) = match named.and_then(|positions| self.first_in(positions, &needle)) {
            Some(holder) => holder,
            None => {
                let mut holders = self.by_name.values().filter_map(|positions| self.first_in(positions, &needle));
                let holder = holders.next().ok_or(RejectReason::NotInSource)?;
                holders.next().map_or(Ok(holder), |_| Err(RejectReason::AmbiguousSource))?
            }
        };
        let key = (positions[0], needle.clone());
        let from_offset =
            |offset: usize| self.find(first.0, self.passages[first.0].range.start.saturating_add(offset), &needle);
        let in_turn = || {
            self.last.get(&key).map(|last| self.next_after(positions, last, &needle).unwrap_or_else(|| last.clone()))
        };
        let in_turn = citation.offset.and_then(from_offset).or_else(in_turn).unwrap_or_else(|| first.clone());

        let judged = |hit: Hit| {
            let source = &self.passages[hit.0].source;
            let sentence = Passage {
                source: source.clone(),
                range: widen(source.text(), hit.1.clone(), is_line_based(source.name())),
            };
            (mismatches(sentence.text()), hit, sentence)
        };
        let mut best = judged(in_turn);
        if best.0 > 0 && self.next_after(positions, &first, &needle).is_some() {
            let others = std::iter::successors(Some(first), |hit| self.next_after(positions, hit, &needle));
            best = others
                .take(MAX_COMPARED)
                .map(judged)
                .fold(best, |best, other| if other.0 < best.0 { other } else { best });
        }
        let (_, hit, sentence) = best;
        self.last.insert(key, hit.clone());
        Ok(Located { words: Passage { source: sentence.source.clone(), range: hit.1 }, sentence, needle })
    }

    fn first_in<'p>(&self, positions: &'p [usize], needle: &Needle) -> Option<(&'p [usize], Hit)> {
        positions.iter().find_map(|&position| self.find(position, 0, needle)).map(|found| (positions, found))
    }

    fn next_after(&self, positions: &[usize], last: &Hit, needle: &Needle) -> Option<Hit> {
        let mut later = positions.iter().filter(|&&position| position >= last.0);
        later.find_map(|&position| self.find(position, if position == last.0 { last.1.end } else { 0 }, needle))
    }

    fn find(&self, position: usize, from: usize, needle: &Needle) -> Option<Hit> {
        let Passage { source, range } = &self.passages[position];
        source
            .folded()
            .find(source.text(), from.clamp(range.start, range.end)..range.end, needle)
            .map(|found| (position, found))
    }
}

fn plain_name(name: &str) -> String {
    one_line(name).replace('\\', "/")
}

impl Rejected {
    pub(crate) fn new(source: &str, quote: &str, reason: RejectReason) -> Self {
        Self { source: shortened(source, 300).into_owned(), quote: shortened(quote, 600).into_owned(), reason }
    }
}
