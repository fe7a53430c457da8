//! Learns where a word is really a value, such as a user's name.
//!
//! A gap is a shape with one word or run of values taken out. If many shapes leave the same gap,
//! whatever stands in it is a value.

use std::collections::HashMap;

use super::severity::{self, Severity};
use super::shape::Shape;
use super::tokens::VALUE;
use super::{Hasher, chain};

/// Keeps the rules' memory bounded.
const MOST_RULES: usize = 100_000;

#[derive(Default)]
pub(super) struct Rules {
    /// The gaps that hold values, each with the order in which it was learned.
    gaps: HashMap<u64, usize, Hasher>,
    /// Room for the work of [`Self::next_value`].
    scratch: Vec<u64>,
}

/// The shapes that leave one gap.
#[derive(Clone, Copy, Default)]
struct Candidate {
    /// The first of them that has a word in the gap, and its position.
    example: Option<(usize, usize)>,
    words: usize,
    has_value: bool,
}

impl Rules {
    /// Learns from `shapes`, and says whether there was anything to learn.
    pub fn learn(&mut self, shapes: &[Shape]) -> bool {
        // Nearly every gap is left by one shape alone, so a first pass only marks which may be shared.
        let mut gaps = Vec::new();
        let mut words = Vec::new();
        for shape in shapes {
            words.clear();
            words.extend(shape.parts.iter().map(|part| part.word));
            gaps_of(shape.seed, &words, &mut self.scratch);
            gaps.extend_from_slice(&self.scratch);
        }
        let mut marks = vec![0_u8; (gaps.len() * 8).next_power_of_two()];
        let mask = marks.len() - 1;
        gaps.iter().for_each(|&gap| marks[gap as usize & mask] = marks[gap as usize & mask].saturating_add(1));

        let mut candidates: HashMap<u64, Candidate, Hasher> = HashMap::default();
        let mut shared = Vec::new();
        let places =
            shapes.iter().enumerate().flat_map(|(index, shape)| (0..shape.parts.len()).map(move |at| (index, at)));
        for ((index, position), gap) in places.zip(gaps).filter(|&(_, gap)| marks[gap as usize & mask] > 1) {
            let candidate = candidates.entry(gap).or_insert_with(|| {
                shared.push(gap);
                Candidate::default()
            });
            if shapes[index].parts[position].word == VALUE {
                candidate.has_value = true;
            } else if may_be_value(shapes[index].text_of(position)) {
                candidate.words += 1;
                candidate.example.get_or_insert((index, position));
            }
        }
        shared.retain(|gap| candidates[gap].words + usize::from(candidates[gap].has_value) > 1);
        let known = self.gaps.len();
        // The best supported come first, so that they win where two gaps of one shape could be filled.
        shared.sort_by_key(|gap| std::cmp::Reverse(candidates[gap].words));
        for gap in shared {
            if self.gaps.len() < MOST_RULES && holds_values(candidates[&gap], shapes) {
                let order = self.gaps.len();
                self.gaps.entry(gap).or_insert(order);
            }
        }
        self.gaps.len() > known
    }

    /// The position of the next word to take for a value. The oldest rule goes first, so a line
    /// always follows the path that earlier lines like it took.
    pub fn next_value<'a>(&mut self, seed: u64, words: &[u64], text_of: impl Fn(usize) -> &'a str) -> Option<usize> {
        if self.gaps.is_empty() {
            return None;
        }
        gaps_of(seed, words, &mut self.scratch);
        let gaps = self.scratch.iter().enumerate().filter(|&(position, _)| words[position] != VALUE);
        let known = gaps.filter_map(|(position, gap)| Some((self.gaps.get(gap)?, position)));
        known.filter(|&(_, position)| may_be_value(text_of(position))).min().map(|(_, position)| position)
    }
}

/// Whether enough different words stand in a gap, given how much of the line is the same.
fn holds_values(candidate: Candidate, shapes: &[Shape]) -> bool {
    let Some((index, position)) = candidate.example else { return false };
    let shape = &shapes[index];
    let other_words = shape.parts.iter().filter(|part| part.word != VALUE).count() - 1;
    let before = &shape.first.text[..shape.parts[position].span.start];
    let is_announced =
        before.ends_with('=') || position.checked_sub(1).is_some_and(|at| announces_a_name(shape.text_of(at)));
    let is_beside_value =
        shape.parts[position.saturating_sub(1)..].iter().take(position.min(1) + 2).any(|part| part.word == VALUE);
    let needed = match other_words {
        0 => return false,
        _ if is_announced => 2,
        1 => 8,
        2 => 5,
        // A number in the gap shows that it takes values, unless it is only the neighbouring one.
        _ if candidate.has_value && !is_beside_value => 2,
        _ => 4,
    };
    candidate.words + usize::from(candidate.has_value) >= needed
}

fn announces_a_name(word: &str) -> bool {
    ["user", "username", "host", "hostname", "name", "named"].iter().any(|known| word.eq_ignore_ascii_case(known))
}

/// A word that tells success from failure is never folded away.
fn may_be_value(word: &str) -> bool {
    severity::of_word(word) == Severity::Plain
        && !matches!(word, "ok" | "OK" | "not" | "ignored")
        && (word.len() == 1 || severity::level(word).is_none())
}

/// Replaces `gaps` with the hash of the gap at each position. A gap takes in the values beside it.
fn gaps_of(seed: u64, words: &[u64], gaps: &mut Vec<u64>) {
    gaps.clear();
    let (mut all, mut up_to_word) = (seed, seed);
    for &word in words {
        gaps.push(up_to_word);
        all = chain(all, word);
        if word != VALUE {
            up_to_word = all;
        }
    }
    let (mut all, mut up_to_word) = (1, 1);
    for (gap, &word) in gaps.iter_mut().zip(words).rev() {
        *gap = chain(gap.rotate_left(17), up_to_word);
        all = chain(all, word);
        if word != VALUE {
            up_to_word = all;
        }
    }
}
