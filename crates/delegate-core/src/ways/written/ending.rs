//! Notices a translation that stops a sentence early, which its length alone does not show.
//!
//! Sentences are paired by their lengths, as in Gale and Church's alignment (1993): once with all of
//! the source, and once without its last sentence.

/// The sentences of the source and of the translation that one pair may have.
const PAIRINGS: [(usize, usize); 8] = [(1, 1), (1, 2), (2, 1), (1, 3), (3, 1), (2, 2), (1, 4), (4, 1)];

/// How widely the lengths of a pair differ, for each letter that it has.
const VARIANCE: f32 = 3.0;

/// The cost of each sentence that a translator joined or split off.
const JOINING: f32 = 4.0;

/// Pairing takes quadratic time, so longer texts are judged by their length alone.
const MAX_SENTENCES: usize = 40;

/// Both are the lengths of sentences, on one scale.
pub(super) fn is_lost(source: &[f32], written: &[f32]) -> bool {
    if source.len() < 2 || source.len().max(written.len()) > MAX_SENTENCES {
        return false;
    }
    // The least cost of pairing the first `i` sentences of the source with the first `j` that were written.
    let mut costs = vec![vec![f32::INFINITY; written.len() + 1]; source.len() + 1];
    costs[0][0] = 0.0;
    for i in 1..=source.len() {
        for j in 1..=written.len() {
            for (from, to) in PAIRINGS.into_iter().filter(|(from, to)| *from <= i && *to <= j) {
                let (before, after): (f32, f32) = (source[i - from..i].iter().sum(), written[j - to..j].iter().sum());
                let misfit = (before - after).powi(2) / (VARIANCE * (before + after).max(1.0));
                let cost = costs[i - from][j - to] + misfit + JOINING * (from + to - 2) as f32;
                costs[i][j] = costs[i][j].min(cost);
            }
        }
    }
    costs[source.len() - 1][written.len()] < costs[source.len()][written.len()]
}
