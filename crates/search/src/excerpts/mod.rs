//! Picks the few sentences and lines that best show where an answer is, for a reader with little room.

mod code;
mod layout;
mod order;
mod overview;
mod score;
mod sentence;

use std::ops::Range;

use self::sentence::Sentence;
use crate::weights::Spread;
use crate::{Query, Ranked, Tally, Text, rank};
use delegate_text::FileType;

/// The most passages from which lines of code are taken.
const MAX_PASSAGES: usize = 400;

/// More excerpts than fit are offered, so that the caller can fill its room and tell that more match.
const SPARE_EXCERPTS: usize = 16;

/// The power of a source's score by which its sentences' are multiplied. Theirs already hold much of what made it.
const SOURCE_FOR_ITS_SENTENCES: f32 = 0.3;

/// Some words of one source.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Excerpt {
    /// The position of the source.
    pub source: usize,
    /// The bytes in it.
    pub range: Range<usize>,
}

impl From<&Sentence> for Excerpt {
    fn from(sentence: &Sentence) -> Self {
        Self { source: sentence.source, range: sentence.range.clone() }
    }
}

/// What the order of the sources means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Nothing: they are whole files.
    Any,
    /// They are passages that a search has picked, and it knew more than can be seen from them.
    BestFirst,
}

/// The excerpts that best match, best first, and somewhat more of them than fit in `room` bytes.
pub fn best(query: &Query, sources: &[Text], order: Order, room: usize) -> Vec<Excerpt> {
    let tallies: Vec<_> = sources.iter().map(|source| Tally::new(query, *source)).collect();
    let mut ranked = rank(query, &tallies, MAX_PASSAGES);
    if order == Order::BestFirst {
        ranked.sort_by_key(|passage| passage.source);
        ranked.iter_mut().for_each(|passage| passage.score = (1.0 + passage.source as f32).powf(-0.5));
    }
    let mut code = code::best(query, &Spread::of(query, &tallies), sources, &ranked).into_iter().peekable();
    let mut prose = best_sentences(query, sources, &ranked, room).into_iter().peekable();
    let mut merged = Vec::new();
    while let Some((excerpt, _)) = match (code.peek(), prose.peek()) {
        (Some(of_code), Some(of_prose)) if of_prose.1 > of_code.1 => prose.next(),
        _ => code.next().or_else(|| prose.next()),
    } {
        merged.push(excerpt);
    }
    merged
}

/// The sentences of all but code, each with a priority that compares with the scores in `ranked`.
fn best_sentences(query: &Query, sources: &[Text], ranked: &[Ranked], room: usize) -> Vec<(Excerpt, f32)> {
    let is_wanted = |source: &Text| !FileType::of(source.name).is_code();
    let mut source_scores = vec![0.0f32; sources.len()];
    for passage in ranked.iter().filter(|passage| is_wanted(&sources[passage.source])) {
        source_scores[passage.source] = source_scores[passage.source].max(passage.score);
    }
    let top = source_scores.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    let standings: Vec<_> =
        source_scores.iter().map(|score| (score / top).max(0.01).powf(SOURCE_FOR_ITS_SENTENCES)).collect();
    let sentences = sentence::of(sources, is_wanted);
    let scores = score::of(query, sources, &standings, &sentences);
    let (mut best, mut bytes, mut spare) = (Vec::new(), 0, SPARE_EXCERPTS);
    for (sentence, priority) in order::best_first(sources, &sentences, &scores) {
        best.push((sentence, top * priority));
        bytes += sentence.range.len();
        spare -= usize::from(bytes > room);
        if spare == 0 {
            break;
        }
    }
    // A heading that only repeats the question leads to its section, and says nothing itself.
    let is_echo = |sentence: &Sentence| sentence.text(sources).starts_with('#') && query.covers(sentence.text(sources));
    if !best.iter().all(|(sentence, _)| is_echo(sentence)) {
        best.retain(|(sentence, _)| !is_echo(sentence));
    }
    best.into_iter().map(|(sentence, priority)| (sentence.into(), priority)).collect()
}

/// Typical sentences from across the sources, best first, for a summary that names no subject.
pub fn typical(sources: &[Text], room: usize) -> Vec<Excerpt> {
    let sentences = sentence::of(sources, |_| true);
    if sentences.is_empty() {
        return Vec::new();
    }
    overview::representatives(sources, &sentences, room).into_iter().map(Excerpt::from).collect()
}
