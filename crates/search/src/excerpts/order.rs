//! Puts sentences in the order in which they deserve room: the best matches, each growing into its context.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::Text;

use super::score::Score;
use super::sentence::Sentence;
use delegate_text::sentences::Start;

// A sentence is shown if it reaches one of these shares of the best score.
const LEAST_DIRECT: f32 = 0.45;
const LEAST_TOPICAL: f32 = 0.6;
/// An instruction may ask about two things, one of them in fewer words.
const LEAST_FOR_ITS_TERM: f32 = 0.25;

/// What is left of the priority of a match that differs from a better one only in its numbers.
const NEAR_REPEAT: f32 = 0.25;

fn is_worth_showing(score: Score) -> bool {
    score.direct >= if score.is_best_for_a_term { LEAST_FOR_ITS_TERM } else { LEAST_DIRECT }
        || score.topical >= LEAST_TOPICAL
}

/// The best direct match comes first. Those that are clearly weaker wait until a discussion has had its room.
fn priority(score: Score) -> f32 {
    score.direct.powi(8).max(0.99 * score.topical)
}

/// A sentence's place in the queue. Positive floats sort like their bits, and the earlier sentence wins a tie.
fn queued(index: usize, priority: f32) -> (u32, Reverse<usize>) {
    (priority.to_bits(), Reverse(index))
}

/// The sentences worth showing. Context comes only after a neighbour, so every excerpt holds a match.
pub(super) fn best_first<'a>(
    sources: &'a [Text],
    sentences: &'a [Sentence],
    scores: &'a [Score],
) -> impl Iterator<Item = &'a Sentence> {
    let mut queue = matches(sources, sentences, scores);
    let mut is_taken = vec![false; scores.len()];
    std::iter::from_fn(move || {
        let (_, Reverse(index)) = std::iter::from_fn(|| queue.pop()).find(|(_, Reverse(index))| !is_taken[*index])?;
        is_taken[index] = true;
        let is_prose = !sources[sentences[index].source].is_line_based();
        let neighbours = [index.wrapping_sub(1), index + 1].into_iter();
        for next in neighbours.filter(|&next| is_prose && scores.get(next).copied().is_some_and(is_worth_showing)) {
            match sentences[next.max(index)].start {
                Start::NewSource => {}
                Start::SameLine => queue.push(queued(next, priority(scores[next]).max(priority(scores[index])))),
                _ => queue.push(queued(next, priority(scores[next]))),
            }
        }
        Some(&sentences[index])
    })
}

fn matches(sources: &[Text], sentences: &[Sentence], scores: &[Score]) -> BinaryHeap<(u32, Reverse<usize>)> {
    let matches = scores.iter().enumerate().filter(|(_, score)| score.is_match && is_worth_showing(**score));
    let mut matches: Vec<_> = matches.map(|(index, &score)| queued(index, priority(score))).collect();
    matches.sort_unstable_by(|a, b| b.cmp(a));
    let (mut texts, mut shapes) = (HashSet::new(), HashSet::new());
    let distinct = matches.into_iter().filter_map(|(_, Reverse(index))| {
        let (source, text) = (sentences[index].source, sentences[index].text(sources));
        // The reply counts a text's repeats in its source, so one of them is enough.
        texts.insert((source, text)).then(|| {
            let novelty = if shapes.insert(shape_of(text)) { 1.0 } else { NEAR_REPEAT };
            queued(index, novelty * priority(scores[index]))
        })
    });
    distinct.collect()
}

/// The same for log lines that differ only in times, counts and ids.
fn shape_of(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    let words = text.split(|c: char| !c.is_alphanumeric());
    let is_id = |word: &str| word.is_ascii() && word.contains(char::is_numeric);
    for word in words.filter(|word| !is_id(word)) {
        word.split(char::is_numeric).filter(|piece| !piece.is_empty()).for_each(|piece| piece.hash(&mut hasher));
    }
    hasher.finish()
}
