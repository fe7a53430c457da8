//! What speaks for each whole file, as a factor for the scores of its passages.

use std::collections::HashMap;

use crate::query::Query;
use crate::standing::Sort;
use crate::tally::Tally;
use crate::weights::{Spread, Weights};

// The logarithm of the factor between the source that is most about the subject and one that is not at all,
// between the best name and one that says nothing, between a source whose path is in the question and any other,
// and between a source and one that lies a folder deeper.
const ABOUT: f32 = 1.2;
const NAMED: f32 = 1.4;
const WRITTEN_OUT: f32 = 1.0;
const SHALLOWER: f32 = 0.1;
const MAX_DEPTH: usize = 4;

/// Sources are a code base in full once this share of them is code.
const CODE_IN_A_CODE_BASE: f32 = 0.25;

// In a code base, the logarithm of what a changelog loses, and of what all but code loses for a report.
const CHANGELOG: f32 = 0.7;
const NOT_CODE: f32 = 2.25;

// For a report, code gains by this power of its size, within these bounds.
const SIZE_POWER: f32 = 0.15;
const USUAL_CODE_BYTES: f32 = 10_000.0;
const MAX_SIZE_RATIO: f32 = 10.0;

/// How fast the documents of one name lose ground to the best of them.
const NAMESAKE_DECAY: f32 = 2.0;

/// One factor for each tally.
pub(crate) fn factors(query: &Query, weights: &Weights, spread: &Spread, tallies: &[Tally]) -> Vec<f32> {
    let about: Vec<_> = tallies.iter().map(|tally| weights.of_source(tally, spread)).collect();
    let named: Vec<_> = tallies.iter().map(|tally| weights.of_name(tally)).collect();
    let written_out = written_out(query, tallies);
    let most_about = about.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    // A name that matches weakly is no stronger for being the only one.
    let best_named = named.iter().copied().fold(1.0, f32::max);

    let code_files = tallies.iter().filter(|tally| tally.sort == Sort::Code).count();
    let code_base = (code_files as f32 / tallies.len().max(1) as f32 / CODE_IN_A_CODE_BASE).min(1.0);
    let report = query.likeness_to_a_report();
    let asked_for = asked_for_as_documents(query, tallies);

    let mut factors = Vec::with_capacity(tallies.len());
    for (source, tally) in tallies.iter().enumerate() {
        let depth = (tally.depth - spread.least_depth).min(MAX_DEPTH) as f32;
        let speaks_for_it = ABOUT * about[source] / most_about
            + NAMED * named[source] / best_named
            + WRITTEN_OUT * written_out[source]
            + code_base * for_its_sort(tally, report, asked_for[source])
            - SHALLOWER * depth;
        factors.push(tally.standing * speaks_for_it.exp());
    }
    lower_namesakes(&mut factors, tallies, code_base);
    factors
}

/// What a file of a code base gains or loses. `report` and `asked_for` are from 0 to 1.
///
/// A report is prose, so other prose shares many of its words by chance, and more the longer it is.
/// It describes behaviour, of which a large file of code has more than a small one.
fn for_its_sort(tally: &Tally, report: f32, asked_for: f32) -> f32 {
    let size = (tally.bytes() as f32 / USUAL_CODE_BYTES).clamp(MAX_SIZE_RATIO.recip(), MAX_SIZE_RATIO);
    match tally.sort {
        Sort::Code => report * SIZE_POWER * size.ln(),
        Sort::Changelog => -report * NOT_CODE - CHANGELOG,
        Sort::Other => -report * NOT_CODE * (1.0 - asked_for),
    }
}

/// For each source, how far the headline asks for it as a document, from 0 to 1.
///
/// That is so where its path has a word of the headline that names documents more than code, as `docs` does.
fn asked_for_as_documents(query: &Query, tallies: &[Tally]) -> Vec<f32> {
    let (mut named_files, mut named_documents) = (vec![0.0f32; query.terms.len()], vec![0.0f32; query.terms.len()]);
    for tally in tallies {
        for &(term, _) in &tally.in_name {
            named_files[term] += 1.0;
            named_documents[term] += f32::from(tally.sort != Sort::Code);
        }
    }
    let mut asked_for = vec![0.0f32; tallies.len()];
    for (source, tally) in tallies.iter().enumerate() {
        for &(term, _) in tally.in_name.iter().filter(|(term, _)| query.is_in_headline(*term)) {
            // One file more is counted, since a word that names only one may do so by chance.
            let share = named_documents[term] / (named_files[term] + 1.0);
            asked_for[source] = asked_for[source].max(share);
        }
    }
    asked_for
}

/// For each source, how sure it is that a path in the question means it, from 0 to 1.
fn written_out(query: &Query, tallies: &[Tally]) -> Vec<f32> {
    let mut fitting = vec![Vec::new(); query.paths.len()];
    for (source, tally) in tallies.iter().enumerate() {
        tally.in_paths.iter().for_each(|&(path, shared_names)| fitting[path].push((shared_names, source)));
    }
    let mut sureness = vec![0.0f32; tallies.len()];
    for mut sources in fitting {
        let most_shared = sources.iter().map(|&(shared_names, _)| shared_names).max();
        sources.retain(|&(shared_names, _)| Some(shared_names) == most_shared);
        for &(_, source) in &sources {
            sureness[source] = sureness[source].max(1.0 / sources.len() as f32);
        }
    }
    sureness
}

/// Documents of one name in a code base are mostly translations or versions of each other, so the best one stands for all.
fn lower_namesakes(factors: &mut [f32], tallies: &[Tally], code_base: f32) {
    let is_document = |tally: &Tally| tally.sort != Sort::Code && !tally.counts.is_empty();
    let mut best_first: Vec<_> = (0..tallies.len()).filter(|&source| is_document(&tallies[source])).collect();
    best_first.sort_by(|&a, &b| factors[b].total_cmp(&factors[a]));
    let mut seen = HashMap::<&str, f32>::new();
    for source in best_first {
        let place = seen.entry(&tallies[source].file_name).or_default();
        *place += 1.0;
        factors[source] /= place.powf(NAMESAKE_DECAY * code_base);
    }
}
