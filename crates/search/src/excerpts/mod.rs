//! Picks the few sentences and lines that best show where an answer is, for a reader with little room.

mod code;
mod layout;
mod order;
mod overview;
mod score;
mod sentence;

use std::collections::HashMap;
use std::ops::Range;

use self::sentence::Sentence;
use crate::weights::Spread;
use crate::{Query, Tally, Text, rank};
use delegate_text::FileType;

/// The most passages from which lines of code are taken.
const MAX_PASSAGES: usize = 400;

/// More excerpts than fit are offered, so that the caller can fill its room and tell that more match.
const SPARE_EXCERPTS: usize = 16;

/// The power of a source's score by which its sentences' are multiplied. Theirs already hold much of what made it.
const SOURCE_FOR_ITS_SENTENCES: f32 = 0.3;

/// What is left of the priority of a passage that only has the question's words, where some code has a phrase.
const WITHOUT_A_PHRASE: f32 = 0.2;

/// How fast the sentences of a document that ranks above all code lose ground to it. For any other this is 1.
const LEADING_DOCUMENT_DECAY: f32 = 0.25;

/// For a report, scores are replaced by a root whose degree is this much above 1.
const FLATTER_FOR_A_REPORT: f32 = 2.0;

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
    } else if ranked.iter().any(|passage| is_code(&sources[passage.source])) {
        // A report is seldom about one file, so its best passage must not put all others out of reach.
        let flattening = 1.0 / (1.0 + FLATTER_FOR_A_REPORT * query.likeness_to_a_report());
        ranked.iter_mut().for_each(|passage| passage.score = passage.score.powf(flattening));
    }
    let mut source_scores = vec![0.0f32; sources.len()];
    for passage in ranked.iter().filter(|passage| !is_code(&sources[passage.source])) {
        source_scores[passage.source] = source_scores[passage.source].max(passage.score);
    }
    let sentences = best_sentences(query, sources, &source_scores, room);

    // A phrase that no code has, such as a whole sentence, is only more words to rank by.
    let mut ranked_code = ranked.iter().filter(|passage| is_code(&sources[passage.source]));
    let has_phrase =
        ranked_code.any(|passage| code::holds_a_phrase(query, &sources[passage.source].text[passage.range.clone()]));
    let mut best = code::best(query, &Spread::of(query, &tallies), sources, &ranked, has_phrase);
    if best.is_empty() {
        return sentences;
    }
    if has_phrase {
        for (source, score) in sources.iter().zip(&mut source_scores) {
            if *score > 0.0 && !code::holds_a_phrase(query, source.text) {
                *score *= WITHOUT_A_PHRASE;
            }
        }
    }
    // Each further sentence of a document counts less, or one document would crowd out all the code.
    let best_code = best.iter().map(|(_, priority)| *priority).fold(0.0, f32::max);
    let mut shown = HashMap::<&str, f32>::new();
    for sentence in sentences {
        let place = shown.entry(sources[sentence.source].name).or_default();
        *place += 1.0;
        let score = source_scores[sentence.source];
        let priority = score / place.powf(if score > best_code { LEADING_DOCUMENT_DECAY } else { 1.0 });
        best.push((sentence, priority));
    }
    best.sort_by(|a, b| b.1.total_cmp(&a.1));
    best.into_iter().map(|(excerpt, _)| excerpt).collect()
}

fn is_code(source: &Text) -> bool {
    FileType::of(source.name).is_code()
}

/// The best sentences of all but code, best first.
fn best_sentences(query: &Query, sources: &[Text], source_scores: &[f32], room: usize) -> Vec<Excerpt> {
    let top = source_scores.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    let standings: Vec<_> =
        source_scores.iter().map(|score| (score / top).max(0.01).powf(SOURCE_FOR_ITS_SENTENCES)).collect();
    let sentences = sentence::of(sources, |source| !is_code(source));
    let scores = score::of(query, sources, &standings, &sentences);
    let (mut best, mut bytes, mut spare) = (Vec::new(), 0, SPARE_EXCERPTS);
    for sentence in order::best_first(sources, &sentences, &scores) {
        best.push(sentence);
        bytes += sentence.range.len();
        spare -= usize::from(bytes > room);
        if spare == 0 {
            break;
        }
    }
    // A heading that only repeats the question leads to its section, and says nothing itself.
    let is_echo = |sentence: &Sentence| sentence.text(sources).starts_with('#') && query.covers(sentence.text(sources));
    if !best.iter().all(|sentence| is_echo(sentence)) {
        best.retain(|sentence| !is_echo(sentence));
    }
    best.into_iter().map(Excerpt::from).collect()
}

/// Typical sentences from across the sources, best first, for a summary that names no subject.
pub fn typical(sources: &[Text], room: usize) -> Vec<Excerpt> {
    let sentences = sentence::of(sources, |_| true);
    if sentences.is_empty() {
        return Vec::new();
    }
    overview::representatives(sources, &sentences, room).into_iter().map(Excerpt::from).collect()
}
