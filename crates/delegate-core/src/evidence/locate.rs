//! Finds where a quote stands.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;

use memchr::memmem::Finder;

use super::candidates::Candidates;
use super::located::Located;
use crate::display::{one_line, shortened};
use crate::{Citation, Passage, RejectReason, Rejected};
use delegate_text::quotes::{Form, MANY_NEEDLES, Needle, NeedleSet, Starts, View};

/// Below this many bytes, searching once for each quote is quick however many there are.
const LARGE_TEXT: usize = 200_000;

/// How many occurrences of a quote are tried for one that is a whole sentence.
const MAX_TRIED: usize = 32;

/// A passage's position, and a match in that passage's source.
type Hit = (usize, Range<usize>);

/// The passages of one source.
struct Named {
    /// As the worker saw it.
    name: String,
    positions: Vec<usize>,
}

/// The source that holds a quote, the spelling that it holds, and the first match.
struct Holder {
    source: usize,
    needle: Needle,
    first: Hit,
}

/// Finds quotes in the passages of one assignment. Words quoted again lead to their next occurrence.
pub struct Locator<'a> {
    passages: &'a [Passage],
    sources: Vec<Named>,
    by_name: HashMap<String, usize>,
    /// Where each quote was last found in each source.
    last: HashMap<(usize, Needle), Hit>,
    candidates: HashMap<(usize, Needle), Candidates>,
    needle_set: Option<NeedleSet>,
    set_starts: RefCell<HashMap<(usize, Form), Starts>>,
}

impl<'a> Locator<'a> {
    /// Looks only in these passages.
    pub fn new(passages: &'a [Passage]) -> Self {
        let (mut sources, mut by_name) = (Vec::new(), HashMap::new());
        for (position, passage) in passages.iter().enumerate() {
            let source = *by_name.entry(plain_name(passage.name())).or_insert_with_key(|name| {
                sources.push(Named { name: name.clone(), positions: Vec::new() });
                sources.len() - 1
            });
            sources[source].positions.push(position);
        }
        let (last, candidates, set_starts) = Default::default();
        Self { passages, sources, by_name, last, candidates, needle_set: None, set_starts }
    }

    /// The distinct quotes that were found, and those that were not.
    pub fn locate_all(&mut self, citations: &[Citation]) -> (Vec<Located>, Vec<Rejected>) {
        let (mut located, mut rejected) = (Vec::new(), Vec::new());
        for found in self.locate_each(citations) {
            match found {
                Ok(found) => located.push(found),
                Err(refusal) => rejected.push(refusal),
            }
        }
        Located::keep_distinct(&mut located);
        (located, rejected)
    }

    /// What became of each citation.
    pub fn locate_each(&mut self, citations: &[Citation]) -> Vec<Result<Located, Rejected>> {
        let bytes: usize = self.passages.iter().map(|passage| passage.range.len()).sum();
        let is_slow = bytes / self.sources.len().max(1) >= LARGE_TEXT || self.passages.len() >= MANY_NEEDLES;
        if citations.len() >= MANY_NEEDLES && is_slow {
            let spellings = |quote: &str| [Needle::new(quote, Form::Written), Needle::unmarked(quote)];
            let needles: Vec<_> = citations.iter().flat_map(|citation| spellings(&citation.quote)).flatten().collect();
            self.needle_set = NeedleSet::new(needles.iter().map(|needle| &*needle.folded));
            self.set_starts.take();
        }
        let rejected = |citation: &Citation, reason| Rejected::new(&citation.source, &citation.quote, reason);
        citations.iter().map(|citation| self.locate(citation).map_err(|reason| rejected(citation, reason))).collect()
    }

    /// Where one quote stands.
    pub fn locate(&mut self, citation: &Citation) -> Result<Located, RejectReason> {
        let Holder { source, needle, first } = match self.holder(citation) {
            Ok(holder) => holder,
            Err(reason) => return self.in_context(citation).ok_or(reason),
        };
        let key = (source, needle.clone());
        let start = self.passages[first.0].range.start;
        let at_offset =
            citation.offset.and_then(|offset| self.find(source, (first.0, start.saturating_add(offset)), &needle));
        let at_offset = at_offset.filter(|(position, _)| *position == first.0);
        let hit = match (at_offset, self.last.get(&key)) {
            (Some(hit), _) => hit,
            (None, Some(last)) => self.next_after(source, last, &needle).unwrap_or(first),
            (None, None) => self.whole_sentence(source, &first, &needle).unwrap_or(first),
        };
        self.last.insert(key, hit.clone());
        Ok(self.located(hit, needle))
    }

    /// The first occurrence that widening adds no word to. "Approved." means that, and not the end of "Not Approved."
    fn whole_sentence(&self, source: usize, first: &Hit, needle: &Needle) -> Option<Hit> {
        let second = self.next_after(source, first, needle)?;
        let later = std::iter::successors(Some(second), |hit| self.next_after(source, hit, needle));
        let letters = |passage: &Passage| passage.text().chars().filter(|c| c.is_alphanumeric()).count();
        std::iter::once(first.clone()).chain(later).take(MAX_TRIED).find(|(position, range)| {
            let words = self.passages[*position].with_range(range.clone());
            letters(&words.sentences()) == letters(&words)
        })
    }

    /// Where an item's words stand. If they stand in several records, its `fields` tell which is meant.
    /// `items` is how many items of the draft quote these words.
    pub fn locate_item(
        &mut self,
        citation: &Citation,
        fields: &[String],
        items: usize,
    ) -> Result<Located, RejectReason> {
        let Holder { source, needle, first } = match self.holder(citation) {
            Ok(holder) => holder,
            Err(reason) => return self.in_context(citation).ok_or(reason),
        };
        let key = (source, needle.clone());
        let mut candidates = self.candidates.remove(&key).unwrap_or_else(|| {
            let hits = std::iter::successors(Some(first), |hit| self.next_after(source, hit, &needle));
            Candidates::new(hits.map(|hit| self.located(hit, needle.clone())).collect())
        });
        let chosen = candidates.choose(fields, items);
        self.candidates.insert(key, candidates);
        Ok(chosen)
    }

    fn located(&self, (position, range): Hit, needle: Needle) -> Located {
        let words = self.passages[position].with_range(range);
        Located { sentence: words.sentences(), words, needle, ambiguous_among: None }
    }

    /// The named source if it holds the quote, or else the only one that does.
    fn holder(&self, citation: &Citation) -> Result<Holder, RejectReason> {
        if !citation.quote.contains(char::is_alphanumeric) {
            return Err(RejectReason::Empty);
        }
        let named = self.source_named(&citation.source);
        if let Some(holder) = named.and_then(|source| self.first_in(source, &citation.quote)) {
            return Ok(holder);
        }
        let others = (0..self.sources.len()).filter(|source| Some(*source) != named);
        let mut holders = others.filter_map(|source| self.first_in(source, &citation.quote));
        match (holders.next(), holders.next()) {
            (Some(only), None) => Ok(only),
            (Some(_), Some(_)) => Err(RejectReason::AmbiguousSource),
            (None, _) => Err(RejectReason::NotInSource),
        }
    }

    /// A worker is also shown the titles above each passage.
    fn in_context(&self, citation: &Citation) -> Option<Located> {
        let titles: Vec<_> = self.passages.iter().flat_map(Passage::titles_above).collect();
        if titles.is_empty() {
            return None;
        }
        let locator = Locator::new(&titles);
        let Holder { needle, first, .. } = locator.holder(citation).ok()?;
        Some(locator.located(first, needle))
    }

    /// Small models copy the marker with the name, add a line number, or leave out the folder.
    fn source_named(&self, given: &str) -> Option<usize> {
        let given = plain_name(given);
        if let Some(source) = self.by_name.get(&given) {
            return Some(*source);
        }
        let is_name_part = |c: char| c.is_alphanumeric() || "._-".contains(c);
        let is_within = |name: &str| {
            given.match_indices(name).any(|(at, _)| {
                !given[..at].ends_with(is_name_part) && !given[at + name.len()..].starts_with(is_name_part)
            })
        };
        let sources = || self.sources.iter().enumerate();
        let within =
            sources().filter(|(_, source)| is_within(&source.name)).max_by_key(|(_, source)| source.name.len());
        let file = format!("/{}", given.trim_matches(['<', '>']).rsplit(": ").next().unwrap_or_default());
        let mut in_folders = sources().filter(|(_, source)| source.name.ends_with(&file));
        within.or_else(|| in_folders.next().filter(|_| in_folders.next().is_none())).map(|(source, _)| source)
    }

    fn first_in(&self, source: usize, quote: &str) -> Option<Holder> {
        let positions = &self.sources[source].positions;
        Needle::spellings(quote, self.passages[positions[0]].source.haystack()).find_map(|needle| {
            let first = self.find(source, (0, 0), &needle)?;
            Some(Holder { source, needle, first })
        })
    }

    fn next_after(&self, source: usize, last: &Hit, needle: &Needle) -> Option<Hit> {
        self.find(source, (last.0, last.1.end), needle)
    }

    /// The first match in a source, from a passage's position and a byte in it on.
    fn find(&self, source: usize, (first, from): (usize, usize), needle: &Needle) -> Option<Hit> {
        let positions = &self.sources[source].positions;
        let view = |position: usize| View::of(self.passages[position].source.haystack(), needle.form);
        let find_in = |position: usize, starts| {
            let range = &self.passages[position].range;
            let start = if position == first { from.clamp(range.start, range.end) } else { range.start };
            view(position).find(start..range.end, needle, starts).map(|found| (position, found))
        };
        let mut set_starts = self.set_starts.borrow_mut();
        if let Some(set) = &self.needle_set {
            let search_all = || {
                set.starts(positions.iter().map(|&position| (position, view(position), &self.passages[position].range)))
            };
            if let Some(starts) =
                set.of(set_starts.entry((source, needle.form)).or_insert_with(search_all), &needle.folded)
            {
                let later = &starts[starts.partition_point(|(position, _)| *position < first)..];
                return later.chunk_by(|a, b| a.0 == b.0).find_map(|starts| find_in(starts[0].0, Some(starts)));
            }
        }
        let later = &positions[positions.partition_point(|position| *position < first)..];
        if let [only] = later {
            return find_in(*only, None);
        }
        let finder = Finder::new(&needle.folded);
        let mut likely =
            later.iter().filter(|&&position| view(position).may_hold(&self.passages[position].range, &finder));
        likely.find_map(|&position| find_in(position, None))
    }
}

fn plain_name(name: &str) -> String {
    one_line(name).replace('\\', "/")
}

impl Rejected {
    /// A worker's quote that cannot be used, shortened for a result.
    pub fn new(source: &str, quote: &str, reason: RejectReason) -> Self {
        Self { source: shortened(source, 300).into_owned(), quote: shortened(quote, 600).into_owned(), reason }
    }
}
