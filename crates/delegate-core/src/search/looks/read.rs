//! The looks that give whole spans: a range, a definition or a section, and the passages that rank best.

use std::fmt::Write;

use delegate_text::FileType;
use delegate_text::outline::may_define;

use super::shelf::not_a_source;
use super::sight::{clipped, cost};
use super::{Eyes, Seen};
use crate::display::counted;
use crate::{Passage, Query, Sources, place};

/// The most files that are parsed to find one name.
const MAX_PARSED: usize = 24;

/// A span is left out rather than cut to less than this.
const MIN_CUT_CHARS: usize = 300;

/// The most spans that a note names.
const MAX_NAMED: usize = 12;

/// Each passage, with the number of its source.
pub(super) type Spans = Vec<(usize, Passage)>;

impl Eyes<'_> {
    /// All that the task has of the one file with this name.
    pub(super) fn file(&self, name: &str) -> Result<Spans, String> {
        let numbers = self.shelf.named(name);
        let mut names: Vec<_> = numbers.iter().map(|number| self.shelf.name(*number)).collect();
        names.dedup();
        if names.len() > 1 {
            let first = names[..names.len().min(MAX_NAMED)].join(", ");
            return Err(format!("{} have that name. Give the whole path: {first}", counted(names.len(), "source")));
        }
        Some(self.found_in(&numbers, Some)).filter(|spans| !spans.is_empty()).ok_or_else(|| not_a_source(name))
    }

    pub(super) fn read(&self, source: &str) -> Result<Spans, String> {
        let mut colons = source.rmatch_indices(':').map(|(at, _)| (&source[..at], &source[at + 1..]));
        let is_known = |name: &str| !self.shelf.named(name).is_empty();
        let Some((name, range)) = colons.find(|(name, _)| is_known(name)).filter(|_| !is_known(source)) else {
            return self.file(source);
        };
        let mut spans = Vec::new();
        for (number, whole) in self.file(name)? {
            let refusal = |error| self.refusal(number, &error);
            spans.extend(
                Some((number, whole.part(range).map_err(refusal)?)).filter(|(_, part)| !part.text().is_empty()),
            );
        }
        if spans.is_empty() { Err("The task has only other lines of that file.".to_owned()) } else { Ok(spans) }
    }

    /// The definitions of a name or, if code has none, the sections whose headings hold it.
    pub(super) fn named(&self, name: &str, within: Option<&str>) -> Result<Spans, String> {
        let (code, prose): (Vec<_>, Vec<_>) =
            self.shelf.within(within)?.into_iter().partition(|number| FileType::of(self.shelf.name(*number)).is_code());
        let mut spans = self.definitions(name, &code);
        if spans.is_empty() {
            let phrase = delegate_search::ExactPhrase::new(name);
            let sections = |whole: Passage| {
                phrase.as_ref()?.find_in(whole.text()).next()?;
                let file = whole.source.whole();
                let extents = file.outline().sections_named(file.text(), name);
                Some(Vec::from_iter(extents.into_iter().map(|extent| whole.within_file(extent))))
            };
            spans = flattened(self.found_in(&prose, sections));
        }
        spans.retain(|(_, span)| !span.text().is_empty());
        if spans.is_empty() { Err("No definition or heading has that name. Try grep.".to_owned()) } else { Ok(spans) }
    }

    fn definitions(&self, name: &str, code: &[usize]) -> Spans {
        let path = name.strip_suffix("()").unwrap_or(name);
        let mut words =
            path.rsplit(|c: char| !c.is_alphanumeric() && c != '_' && c != '$').filter(|word| !word.is_empty());
        let (Some(word), owner) = (words.next(), words.next().unwrap_or_default()) else { return Vec::new() };
        let [word_finder, owner_finder] = [word, owner].map(memchr::memmem::Finder::new);
        let mut holders = self.found_in(code, |whole| {
            word_finder.find(whole.text().as_bytes())?;
            let is_likely = may_define(whole.text(), word);
            Some((is_likely, is_likely && owner_finder.find(whole.text().as_bytes()).is_some()))
        });
        let likeliest = holders.iter().map(|(_, likelihood)| *likelihood).max();
        holders.retain(|(_, likelihood)| Some(*likelihood) == likeliest);
        let numbers: Vec<_> = holders.into_iter().map(|(number, _)| number).take(MAX_PARSED).collect();
        let mut found = flattened(self.found_in(&numbers, |whole| {
            let file = whole.source.whole();
            let extents = file.outline().definitions_named(file.text(), owner, word).into_iter();
            Some(Vec::from_iter(extents.map(|(extent, is_owned)| (whole.within_file(extent), is_owned))))
        }));
        if found.iter().any(|(_, (_, is_owned))| *is_owned) {
            found.retain(|(_, (_, is_owned))| *is_owned);
        }
        found.into_iter().map(|(number, (span, _))| (number, span)).collect()
    }

    /// The best passages that the worker has not had yet, best first.
    pub(super) fn ranked(&self, words: &str, within: Option<&str>, room: usize) -> Result<Spans, String> {
        let (scope, numbers) = self.shelf.as_corpus(self.corpus, &self.shelf.within(within)?);
        let query = Query { question: words.to_owned(), phrases: Vec::new(), max_chars: room };
        let (mut spans, mut chars, mut opener) = (Vec::new(), 0, self.corpus.loader.sandbox.opener());
        for selected in self.selector.select(&query, &Sources::new(&scope, self.stop, &|_, _| ())) {
            let Some(&number) = numbers.get(selected.source) else { continue };
            let Some(range) = self.queue.untaken(number, selected.range) else { continue };
            let span = self.shelf.load(self.corpus, &mut opener, number).map(|whole| whole.with_range(range));
            let Some(span) = span.filter(|span| !span.text().trim().is_empty()) else { continue };
            chars += cost(&span);
            spans.push((number, span));
            if chars >= room {
                break;
            }
        }
        if spans.is_empty() { Err("No passage that you have not seen has these words.".to_owned()) } else { Ok(spans) }
    }

    /// The spans that fit, of which the last may be cut. The note says where each stands, and what is not shown.
    pub(super) fn show_spans(&self, spans: &Spans, mut room: usize) -> Seen {
        let (mut shown, mut places) = (Vec::new(), Vec::new());
        for (position, (number, span)) in spans.iter().enumerate() {
            let mut told = self.place_of(*number, span);
            let part = clipped(span, room);
            if part.range == span.range || (!part.text().is_empty() && (room >= MIN_CUT_CHARS || position == 0)) {
                if part.range != span.range {
                    let _ = write!(told, ", cut after line {}", part.lines().1);
                }
                room = room.saturating_sub(cost(&part));
                shown.push((*number, part));
            } else {
                told += ", not shown";
            }
            places.extend((position < MAX_NAMED).then_some(told));
        }
        places.extend((spans.len() > MAX_NAMED).then(|| format!("and {} more", spans.len() - MAX_NAMED)));
        Seen::new(places.join("; "), shown)
    }

    /// The best passages that fit, each whole.
    pub(super) fn show_ranked(&self, spans: &Spans, room: usize) -> Seen {
        let mut chars = 0;
        let fitting = spans.iter().take_while(|(_, span)| {
            chars += cost(span);
            chars <= room
        });
        self.show_spans(&spans[..fitting.count().max(1)].to_vec(), room)
    }

    fn place_of(&self, number: usize, passage: &Passage) -> String {
        let span = passage.span();
        let in_document = span.place.map(|place| format!(" ({place})")).unwrap_or_default();
        place(self.shelf.name(number), span.line, span.end_line) + &in_document
    }
}

fn flattened<T>(by_source: Vec<(usize, Vec<T>)>) -> Vec<(usize, T)> {
    by_source.into_iter().flat_map(|(number, found)| found.into_iter().map(move |one| (number, one))).collect()
}
