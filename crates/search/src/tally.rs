//! What one source holds of a query. It is a small fraction of the source's size, so the text need not be kept.

use std::ops::Range;

use crate::matcher::Hit;
use crate::query::{Query, Term};
use crate::standing::{Sort, standing};
use crate::titles::{is_import, letters, title_of};
use crate::{names, passages, paths};
use delegate_text::FileType;

/// A source to search.
#[derive(Clone, Copy, Debug)]
pub struct Text<'a> {
    /// Its path, with `/` between names. The words and the extension count.
    pub name: &'a str,
    /// Its text.
    pub text: &'a str,
    /// The bytes at which its pages or slides start, in order, if it has any.
    pub page_starts: &'a [usize],
}

impl<'a> Text<'a> {
    /// A source with no pages.
    pub fn new(name: &'a str, text: &'a str) -> Self {
        Self { name, text, page_starts: &[] }
    }

    pub(crate) fn is_line_based(&self) -> bool {
        FileType::of(self.name).is_line_based()
    }
}

/// How one term occurs in one passage.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Count {
    pub passage: u32,
    pub term: u16,
    times: u8,
    title: u8,
}

impl Count {
    /// An import counts for one of these, and any other occurrence for all.
    const STEPS: u8 = 4;

    pub fn times(self) -> f32 {
        f32::from(self.times) / f32::from(Self::STEPS)
    }

    /// From 0 to 1: how clearly a definition or a heading names the term.
    pub fn title(self) -> f32 {
        f32::from(self.title) / f32::from(u8::MAX)
    }
}

/// The counts of a query's terms in one source, for [`rank`](crate::rank()).
#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// Where each passage ends.
    pub(crate) ends: Vec<usize>,
    /// In the order of the passages.
    pub(crate) counts: Vec<Count>,
    pub(crate) in_name: Vec<(usize, f32)>,
    pub(crate) labels: Vec<usize>,
    /// Each of the query's paths that may mean this source, with the number of names that they share.
    pub(crate) in_paths: Vec<(usize, usize)>,
    pub(crate) file_name: Box<str>,
    pub(crate) sort: Sort,
    pub(crate) standing: f32,
    pub(crate) depth: usize,
}

impl Tally {
    /// Reads `source` once.
    pub fn new(query: &Query, source: Text) -> Self {
        let Text { name, text, page_starts } = source;
        let file_type = FileType::of(name);
        let sections = passages::sections(text, file_type);
        let ends = passages::ends(text, file_type, page_starts, &sections);
        let mut counts = Vec::new();
        let mut headings = sections.iter().peekable();
        let mut inherited = Vec::new();
        let mut passage = 0;
        for_each_line(query, text, |line, hits| {
            let steps = if file_type.is_code() && is_import(&text[line.clone()]) { 1 } else { Count::STEPS };
            while headings.next_if(|section| section.heading.end <= line.start).is_some() {}
            let section = headings.peek().filter(|section| section.heading.start == line.start);
            for (hit, title) in hits.iter().zip(title_strengths(query, text, &line, hits, file_type)) {
                passage += ends[passage..].iter().take_while(|&&end| end <= hit.range.start).count();
                let count = Count {
                    passage: passage as u32,
                    term: hit.term as u16,
                    times: steps,
                    title: (title * f32::from(u8::MAX)) as u8,
                };
                add(&mut counts, count);
                // A heading brings its section, though no line of it repeats the heading's words.
                if let Some(section) = section {
                    let later = (passage + 1..ends.len()).take_while(|&later| ends[later - 1] < section.end);
                    inherited.extend(later.take(MAX_INHERITING).map(|later| Count { passage: later as u32, ..count }));
                }
            }
        });
        if !inherited.is_empty() {
            inherited.append(&mut counts);
            inherited.sort_by_key(|count| count.passage);
            inherited.into_iter().for_each(|count| add(&mut counts, count));
        }
        counts.shrink_to_fit();
        let in_paths = query.paths.iter().map(|path| paths::shared_names(path, name)).enumerate();
        Self {
            ends,
            counts,
            in_name: names::matches(query, name),
            labels: names::labels(query, name),
            in_paths: in_paths.filter(|&(_, shared_names)| shared_names > 0).collect(),
            file_name: name.rsplit('/').next().unwrap_or(name).into(),
            sort: Sort::of(file_type, text, &sections),
            standing: standing(query, name, text, !file_type.is_line_based()),
            depth: name.matches('/').count(),
        }
    }

    pub(crate) fn range_of(&self, passage: usize) -> Range<usize> {
        passage.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[passage]
    }

    pub(crate) fn bytes(&self) -> usize {
        self.ends.last().copied().unwrap_or_default()
    }
}

/// A heading speaks for no more passages than this after its own.
const MAX_INHERITING: usize = 8;

/// A line with more hits than this is passed on in several goes.
const MAX_LINE_HITS: usize = 256;

fn add(counts: &mut Vec<Count>, new: Count) {
    let mut of_passage = counts.iter_mut().rev().take_while(|count| count.passage == new.passage);
    match of_passage.find(|count| count.term == new.term) {
        Some(count) => (count.times, count.title) = (count.times.saturating_add(new.times), count.title.max(new.title)),
        None => counts.push(new),
    }
}

/// Calls `visit` with the bytes of each line that holds a term, and with its hits.
pub(crate) fn for_each_line(query: &Query, text: &str, mut visit: impl FnMut(Range<usize>, &[Hit])) {
    let (mut line, mut hits) = (0..0, Vec::new());
    query.find_in(text, |hit| {
        let at = hit.range.start;
        if !hits.is_empty() && (at >= line.end || hits.len() == MAX_LINE_HITS) {
            visit(line.clone(), &hits);
            hits.clear();
        }
        if at >= line.end {
            let (before, after) = text.as_bytes().split_at(at);
            line.start = memchr::memrchr(b'\n', before).map_or(0, |end| end + 1);
            line.end = memchr::memchr(b'\n', after).map_or(text.len(), |end| at + end);
        }
        hits.push(hit);
    });
    if !hits.is_empty() {
        visit(line, &hits);
    }
}

/// For each hit of a line, how clearly the line's title names it. It is most where the title has no other words.
pub(crate) fn title_strengths(
    query: &Query,
    text: &str,
    line: &Range<usize>,
    hits: &[Hit],
    file_type: FileType,
) -> impl Iterator<Item = f32> {
    let title = title_of(&text[line.clone()], file_type);
    let (range, weight) =
        title.map_or((0..0, 0.0), |title| (line.start + title.range.start..line.start + title.range.end, title.weight));
    // Figures beside a row's label are no part of its name.
    let size = |range: Range<usize>| letters(&text[range]);
    let (mut matched, mut end) = (0, range.start);
    for hit in hits.iter().filter(|hit| range.contains(&hit.range.start)) {
        matched += size(hit.range.start.max(end)..hit.range.end.max(end));
        end = end.max(hit.range.end);
    }
    let share = (matched as f32 + 1.0) / (size(range.clone()) as f32 + 1.0);
    let strength = weight * share.min(1.0).powi(2);
    hits.iter().map(move |hit| match &query.terms[hit.term] {
        _ if !range.contains(&hit.range.start) => 0.0,
        // `Notify` asks for the type, and not for the function `notify`.
        Term::Exact(exact) if file_type.is_code() && text[hit.range.clone()] != *exact => strength / 2.0,
        _ => strength,
    })
}
