//! Picks typical sentences from across the sources, for a summary that names no topic.

use std::collections::HashMap;

use crate::Text;

use super::sentence::Sentence;
use crate::terms;

/// The room that one excerpt usually takes.
const EXCERPT_BYTES: usize = 200;

/// The most sentences of one stretch that are compared.
const SAMPLE: usize = 64;

/// The most typical sentence of each stretch of the sources, best first.
pub(super) fn representatives<'a>(sources: &[Text], sentences: &'a [Sentence], room: usize) -> Vec<&'a Sentence> {
    let sample = |stretch: &'a [Sentence]| -> Vec<_> {
        let sampled = stretch.iter().step_by(stretch.len().div_ceil(SAMPLE));
        sampled.map(|sentence| (sentence, distinct_terms(sentence.text(sources)))).collect()
    };
    let samples: Vec<_> = stretches(sentences, (room / EXCERPT_BYTES).max(1)).into_iter().map(sample).collect();
    let mut holders = HashMap::<&str, f32>::new();
    for term in samples.iter().flatten().flat_map(|(_, terms)| terms) {
        *holders.entry(term).or_default() += 1.0;
    }
    // A term tells most if it recurs, but not everywhere.
    let total = samples.iter().map(Vec::len).sum::<usize>() as f32 + 1.0;
    let worth = |term: &String| holders.get(term.as_str()).map_or(0.0, |&n| (0.5 + n).ln() * (total / n).ln());
    let typicality = |sentence: &Sentence, terms: &[String]| {
        terms.iter().map(worth).sum::<f32>() / (sentence.range.len() + EXCERPT_BYTES) as f32
    };
    let best_of = |sample: &Vec<(&'a Sentence, Vec<String>)>| {
        let scored = sample.iter().map(|(sentence, terms)| (typicality(sentence, terms), *sentence));
        scored.min_by(|a, b| b.0.total_cmp(&a.0))
    };
    let mut best: Vec<_> = samples.iter().filter_map(best_of).collect();
    best.sort_by(|a, b| b.0.total_cmp(&a.0));
    best.into_iter().map(|(_, sentence)| sentence).collect()
}

fn distinct_terms(text: &str) -> Vec<String> {
    let mut terms = terms(text);
    terms.sort_unstable();
    terms.dedup();
    terms
}

/// About `count` runs of sentences. Where there are enough, every source has one of its own.
fn stretches(sentences: &[Sentence], count: usize) -> Vec<&[Sentence]> {
    let sources: Vec<_> = sentences.chunk_by(|a, b| a.source == b.source).collect();
    let Some(spare) = count.checked_sub(sources.len()) else {
        return sentences.chunks(sentences.len().div_ceil(count)).collect();
    };
    let divided = sources.into_iter().flat_map(|source| {
        let share = 1 + spare * source.len() / sentences.len();
        source.chunks(source.len().div_ceil(share))
    });
    divided.collect()
}
