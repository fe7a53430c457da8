//! What each term counts, and what that makes of a passage, a whole source and a name.
//!
//! The numbers were tuned on half of each set in `docs/search.md`. None is sensitive.

use crate::bm25::{Saturation, rarity};
use crate::names::LABEL;
use crate::passages::USUAL_BYTES;
use crate::query::{Query, Role, Wanted};
use crate::tally::Tally;

const IN_PASSAGE: Saturation = Saturation { half: 1.2, length_effect: 0.5 };
const IN_SOURCE: Saturation = Saturation { half: 4.0, length_effect: 0.3 };

// What a title that names a term adds, where any number of plain occurrences add 1.
const TITLE_OF_A_NAME: f32 = 3.0;
const TITLE_OF_A_WORD: f32 = 1.0;

/// How much of that also counts for the whole source.
const TITLE_FOR_ITS_SOURCE: f32 = 0.5;

/// The most that the question counts in a phrase's choice of passages, against the phrase.
const QUESTION_BEHIND_A_PHRASE: f32 = 0.4;

/// The share of a passage's score that its neighbours get, as its context.
const CONTEXT: f32 = 0.5;

/// What a term in a source's name counts for its first passage.
const NAME_FOR_THE_OPENING: f32 = 0.5;

/// How many passages, sources and names hold each term.
pub(crate) struct Spread {
    in_passages: Vec<usize>,
    pub in_sources: Vec<usize>,
    in_names: Vec<usize>,
    passages: usize,
    sources: usize,
    usual_source_bytes: f32,
    pub least_depth: usize,
}

impl Spread {
    pub fn of(query: &Query, tallies: &[Tally]) -> Self {
        let zeros = || vec![0; query.terms.len()];
        let (mut in_passages, mut in_sources, mut in_names) = (zeros(), zeros(), zeros());
        let mut last_holder = vec![usize::MAX; query.terms.len()];
        for (source, tally) in tallies.iter().enumerate() {
            for term in tally.counts.iter().map(|count| usize::from(count.term)) {
                in_passages[term] += 1;
                in_sources[term] += usize::from(std::mem::replace(&mut last_holder[term], source) != source);
            }
            tally.in_name.iter().for_each(|&(term, _)| in_names[term] += 1);
        }
        Self {
            in_passages,
            in_sources,
            in_names,
            passages: tallies.iter().map(|tally| tally.ends.len()).sum(),
            sources: tallies.len(),
            usual_source_bytes: (tallies.iter().map(Tally::bytes).sum::<usize>() / tallies.len().max(1)).max(1) as f32,
            least_depth: tallies.iter().map(|tally| tally.depth).min().unwrap_or_default(),
        }
    }

    /// What a term in a passage says.
    pub fn rarity(&self, term: usize) -> f32 {
        rarity(self.in_passages[term], self.passages)
    }
}

pub(crate) fn weight_of(role: Role) -> f32 {
    match role {
        Role::Character => 0.2,
        Role::Framing => 0.5,
        Role::Pair => 0.4,
        Role::Name => 0.5,
        Role::Subject => 1.0,
        Role::Identifier => 1.5,
    }
}

/// What each term counts, for the question or for one phrase.
pub(crate) struct Weights {
    in_passage: Vec<f32>,
    in_source: Vec<f32>,
    in_name: Vec<f32>,
    in_title: Vec<f32>,
    makes_a_match: Vec<bool>,
}

impl Weights {
    /// The terms of `background` say which source is meant, and only break ties within it.
    pub fn new(query: &Query, wanted: &Wanted, background: &Wanted, spread: &Spread) -> Self {
        let count = spread.in_passages.len();
        let zeros = || vec![0.0; count];
        let mut weights = Self {
            in_passage: zeros(),
            in_source: zeros(),
            in_name: zeros(),
            in_title: zeros(),
            makes_a_match: vec![false; count],
        };
        let total = |terms: &Wanted| -> f32 {
            let held = terms.iter().filter(|(term, _)| spread.in_passages[*term] > 0);
            held.map(|&(term, role)| weight_of(role) * spread.rarity(term)).sum()
        };
        let background_share =
            QUESTION_BEHIND_A_PHRASE * (total(wanted) / total(background).max(f32::MIN_POSITIVE)).min(1.0);
        for (terms, share) in [(background, background_share), (wanted, 1.0)] {
            for &(term, role) in terms {
                let weight = weight_of(role) * query.emphasis[term];
                weights.in_passage[term] += share * weight * spread.rarity(term);
                weights.in_source[term] = weight * rarity(spread.in_sources[term], spread.sources);
                let name_rarity = rarity(spread.in_names[term], spread.sources) / rarity(1, spread.sources.max(2));
                let text_rarity = spread.rarity(term) / rarity(1, spread.passages.max(2));
                // A word that fills the sources, as their main subject does, still tells their names apart.
                weights.in_name[term] = weight * name_rarity.sqrt() * text_rarity.powf(0.15);
                weights.in_title[term] =
                    if matches!(role, Role::Identifier | Role::Name) { TITLE_OF_A_NAME } else { TITLE_OF_A_WORD };
            }
        }
        wanted.iter().for_each(|&(term, role)| weights.makes_a_match[term] = role.is_subject());
        weights
    }

    /// How far the whole source is about the terms.
    pub fn of_source(&self, tally: &Tally, spread: &Spread) -> f32 {
        let mut totals = vec![(0.0, 0.0f32); if tally.counts.is_empty() { 0 } else { self.in_source.len() }];
        for count in &tally.counts {
            let (times, title) = &mut totals[usize::from(count.term)];
            (*times, *title) = (*times + count.times(), title.max(count.title()));
        }
        let length = tally.bytes() as f32 / spread.usual_source_bytes;
        let mut score = 0.0;
        for (term, (times, title)) in totals.into_iter().enumerate() {
            score += self.in_source[term]
                * (IN_SOURCE.of(times, length) + TITLE_FOR_ITS_SOURCE * self.in_title[term] * title);
        }
        score
    }

    pub fn of_name(&self, tally: &Tally) -> f32 {
        tally.in_name.iter().map(|&(term, strength)| self.in_name[term] * strength).sum()
    }

    /// The own score of each passage of a source. It is zero for one that is no match and not beside one.
    pub fn of_passages(&self, tally: &Tally) -> Vec<f32> {
        let mut own = vec![0.0f32; tally.ends.len()];
        for counts in tally.counts.chunk_by(|a, b| a.passage == b.passage) {
            if counts.iter().any(|count| self.makes_a_match[usize::from(count.term)]) {
                let passage = counts[0].passage as usize;
                let length = tally.range_of(passage).len() as f32 / USUAL_BYTES as f32;
                for count in counts {
                    let term = usize::from(count.term);
                    let share = if tally.labels.contains(&term) { LABEL } else { 1.0 };
                    own[passage] += share
                        * self.in_passage[term]
                        * (IN_PASSAGE.of(count.times(), length) + self.in_title[term] * count.title());
                }
            }
        }
        // A file that is named for the subject need not repeat its name.
        let named = tally.in_name.iter().filter(|(term, _)| self.makes_a_match[*term]);
        if let Some(first) = own.first_mut() {
            *first =
                first.max(named.map(|&(term, strength)| NAME_FOR_THE_OPENING * strength * self.in_passage[term]).sum());
        }
        let beside = |passage: usize| own.get(passage).map_or(0.0, |score| CONTEXT * score);
        (0..own.len())
            .map(|passage| own[passage].max(beside(passage.wrapping_sub(1))).max(beside(passage + 1)))
            .collect()
    }
}
