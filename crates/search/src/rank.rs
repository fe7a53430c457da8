//! Puts passages in the order in which a person would read them.
//!
//! A passage's own score comes from the terms in it and in its titles. That is multiplied by what speaks for its [file](files).

use std::collections::HashSet;
use std::ops::Range;

use crate::files;
use crate::query::{Query, Wanted};
use crate::tally::Tally;
use crate::weights::{Spread, Weights};

/// How fast the passages of one source lose ground to those of others.
const SAME_SOURCE_DECAY: f32 = 0.1;

/// A passage that bears on the query.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ranked {
    /// The position of its source's tally.
    pub source: usize,
    /// Its bytes in the source.
    pub range: Range<usize>,
    /// Its score as a share of the best, for the question or phrase that chose it.
    pub score: f32,
}

#[derive(Clone, Copy)]
struct Scored {
    source: usize,
    passage: usize,
    score: f32,
}

/// At most `limit` passages, best first. The phrases and the question take turns, since one answer may need two places.
///
/// ```
/// use delegate_search::{Query, Tally, Text, rank};
///
/// let query = Query::new("Where are retries limited?", &["max attempts"]);
/// let sources = [Text::new("main.rs", "use retry::run;"), Text::new("retry.rs", "const MAX_ATTEMPTS: u8 = 3;")];
/// let tallies = sources.map(|source| Tally::new(&query, source));
/// assert_eq!(rank(&query, &tallies, 10)[0].source, 1);
/// ```
pub fn rank(query: &Query, tallies: &[Tally], limit: usize) -> Vec<Ranked> {
    let spread = Spread::of(query, tallies);
    let phrases = query.phrases.iter().map(|phrase| Weights::new(query, phrase, &query.question, &spread));
    let weights = phrases.chain([Weights::new(query, &query.question, &Wanted::new(), &spread)]);
    let mut lists: Vec<_> =
        weights.map(|weights| best_passages(query, &weights, &spread, tallies, limit).into_iter()).collect();
    let (mut ranked, mut taken) = (Vec::new(), HashSet::new());
    while ranked.len() < limit && !lists.is_empty() {
        lists.retain_mut(|list| {
            let next = list.find(|next| taken.insert((next.source, next.passage)));
            ranked.extend(next.map(|Scored { source, passage, score }| Ranked {
                source,
                range: tallies[source].range_of(passage),
                score,
            }));
            next.is_some()
        });
    }
    ranked.truncate(limit);
    ranked
}

/// The positions of the sources that hold a term which at most `few` sources hold.
pub fn holders_of_rare_terms(query: &Query, tallies: &[Tally], few: usize) -> Vec<usize> {
    let holders = Spread::of(query, tallies).in_sources;
    let holds_one = |tally: &Tally| tally.counts.iter().any(|count| holders[usize::from(count.term)] <= few);
    (0..tallies.len()).filter(|&source| holds_one(&tallies[source])).collect()
}

fn best_passages(query: &Query, weights: &Weights, spread: &Spread, tallies: &[Tally], limit: usize) -> Vec<Scored> {
    let factors = files::factors(query, weights, spread, tallies);
    let best_first =
        |a: &Scored, b: &Scored| b.score.total_cmp(&a.score).then((a.source, a.passage).cmp(&(b.source, b.passage)));
    let mut best = Vec::new();
    for (source, (tally, factor)) in tallies.iter().zip(factors).enumerate() {
        let first = best.len();
        let matches = weights.of_passages(tally).into_iter().enumerate().filter(|(_, own)| *own > 0.0);
        best.extend(matches.map(|(passage, own)| Scored { source, passage, score: own * factor }));
        // Each further passage of one source is less likely to hold what the earlier ones lacked.
        best[first..].sort_unstable_by(best_first);
        best[first..]
            .iter_mut()
            .enumerate()
            .for_each(|(earlier, scored)| scored.score /= (1.0 + earlier as f32).powf(SAME_SOURCE_DECAY));
        if best.len() > limit.saturating_mul(4) {
            best.select_nth_unstable_by(limit, best_first);
            best.truncate(limit);
        }
    }
    best.sort_unstable_by(best_first);
    best.truncate(limit);
    let top = best.first().map_or(1.0, |best| best.score);
    best.iter_mut().for_each(|scored| scored.score /= top);
    best
}
