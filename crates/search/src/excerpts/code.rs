//! Picks the lines that show why a passage of code matched: a definition with its comment, or the densest lines.

use std::collections::HashSet;
use std::ops::Range;

use super::{Excerpt, WITHOUT_A_PHRASE};
use crate::query::{Role, Term};
use crate::tally::{for_each_line, title_strengths};
use crate::titles::{is_import, title_of};
use crate::weights::{Spread, weight_of};
use crate::{Query, Ranked, Text};
use delegate_text::FileType;
use delegate_text::sentences::{Sentence, Start, split};

/// The best passage gets more room than those that only point to other places.
const FIRST_BYTES: usize = 700;
const LATER_BYTES: usize = 220;

/// What is left of a passage's priority if its file has been shown. Another file tells the reader more.
const FILE_IS_SHOWN: f32 = 0.3;

/// What a phrase's term counts in the choice of a line, against one of the question.
const IN_A_PHRASE: f32 = 3.0;

/// A passage with less than this share of the best score is not shown.
const LEAST_PRIORITY: f32 = 0.05;

/// An excerpt of each passage of code that is worth showing, with its priority.
pub(super) fn best(
    query: &Query,
    spread: &Spread,
    sources: &[Text],
    ranked: &[Ranked],
    has_phrase: bool,
) -> Vec<(Excerpt, f32)> {
    let mut worths = vec![0.0; query.terms.len()];
    query.all_wanted().for_each(|(term, role)| worths[term] = weight_of(role) * spread.rarity(term));
    query.phrases.iter().flatten().for_each(|&(term, role)| {
        worths[term] = IN_A_PHRASE * weight_of(role) * spread.rarity(term);
    });
    let (mut best, mut shown_files) = (Vec::new(), HashSet::new());
    for passage in ranked.iter().filter(|passage| FileType::of(sources[passage.source].name).is_code()) {
        let source = &sources[passage.source];
        let is_new_file = !shown_files.contains(source.name);
        let text = &source.text[passage.range.clone()];
        // Whoever gives phrases wants each place that has one, as from grep.
        let share = match holds_a_phrase(query, text) {
            true => 1.0,
            false if has_phrase => WITHOUT_A_PHRASE,
            false if is_new_file => 1.0,
            false => FILE_IS_SHOWN,
        };
        let priority = passage.score * share;
        if priority < LEAST_PRIORITY {
            continue;
        }
        // A file that was chosen for its name alone is shown by its first definition.
        let Some(anchor) = best_hit(query, &worths, text).or_else(|| is_new_file.then(|| first_definition(text)))
        else {
            continue;
        };
        let Some(lines) = lines_around(text, anchor, if best.is_empty() { FIRST_BYTES } else { LATER_BYTES }) else {
            continue;
        };
        shown_files.insert(source.name);
        let range = passage.range.start + lines.start..passage.range.start + lines.end;
        best.push((Excerpt { source: passage.source, range }, priority));
    }
    best
}

/// Whether `text` has the words of one of the phrases side by side, outside its imports.
pub(super) fn holds_a_phrase(query: &Query, text: &str) -> bool {
    if query.phrases.is_empty() {
        return false;
    }
    let mut found = HashSet::new();
    for_each_line(query, text, |line, hits| {
        found.extend(hits.iter().map(|hit| hit.term).filter(|_| !is_import(&text[line.clone()])));
    });
    // An identifier may be spelled in another case, or be part of a longer one.
    let is_needed = |&&(term, role): &&(usize, Role)| match query.terms[term] {
        Term::Exact(_) => false,
        Term::Pair(..) => true,
        _ => role.is_subject(),
    };
    query.phrases.iter().any(|phrase| phrase.iter().filter(is_needed).all(|(term, _)| found.contains(term)))
}

/// Where the first hit of the best line is.
fn best_hit(query: &Query, worths: &[f32], text: &str) -> Option<usize> {
    let mut best = None;
    for_each_line(query, text, |line, hits| {
        let mut seen = HashSet::new();
        let with_titles = hits.iter().zip(title_strengths(query, text, &line, hits, FileType::Program));
        let score: f32 =
            with_titles.map(|(hit, title)| worths[hit.term] * (f32::from(seen.insert(hit.term)) + 2.0 * title)).sum();
        let score = if is_import(&text[line]) { score / 4.0 } else { score };
        if best.is_none_or(|(_, best)| score > best) {
            best = Some((hits[0].range.start, score));
        }
    });
    best.map(|(at, _)| at)
}

fn first_definition(text: &str) -> usize {
    let is_definition = |line: &Sentence| title_of(&text[line.range.clone()], FileType::Program).is_some();
    split(text, true).find(is_definition).map_or(0, |line| line.range.start)
}

/// The line at `anchor`, with the comment above it and the lines below, as far as they fit in `room`.
fn lines_around(text: &str, anchor: usize, room: usize) -> Option<Range<usize>> {
    let lines: Vec<_> = split(text, true).collect();
    let mut first = lines.iter().position(|line| line.range.end > anchor)?;
    let mut last = first;
    let bytes = |first: usize, last: usize| lines[first].range.start..lines[last].range.end;
    let is_comment = |line: &Sentence| text[line.range.clone()].starts_with(['/', '#', '*', '@', '-']);
    while first > 0
        && lines[first].start == Start::NewLine
        && is_comment(&lines[first - 1])
        && bytes(first - 1, last).len() <= room * 2 / 3
    {
        first -= 1;
    }
    while last + 1 < lines.len() && bytes(first, last + 1).len() <= room {
        last += 1;
    }
    Some(bytes(first, last))
}
