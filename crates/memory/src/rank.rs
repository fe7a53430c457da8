//! Ranks a scope's entries for a query, with BM25, and says whether the best is more than chance.

use std::collections::HashMap;

use delegate_core::store::Fault;
use delegate_search::bm25::Saturation;
use rusqlite::{Connection, OptionalExtension, params};

use crate::query::Query;
use crate::{EntryKind, Scope};

/// BM25's usual constants.
const SATURATION: Saturation = Saturation { half: 1.2, length_effect: 0.75 };

/// Rarity is counted as if there were this many more entries, or a lone note's words would all be common.
const IMAGINED_ENTRIES: f32 = 100.0;

/// How much one search may read. Its cost then does not grow with the memory.
#[derive(Clone, Copy)]
pub(crate) struct Effort {
    /// Index rows, taken from the rarest terms first. They choose the candidates.
    pub postings: usize,
    /// Entries that are then scored on every term.
    pub candidates: usize,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Hit {
    pub entry: i64,
    /// The score, as a multiple of what a chance match would reach.
    pub relevance: f32,
}

struct Shelf {
    number: i64,
    entries: u32,
    usual_length: f32,
}

/// One term of the query on one shelf.
struct Lookup<'a> {
    shelf: &'a Shelf,
    term: &'a str,
    holders: usize,
    weight: f32,
}

impl Lookup<'_> {
    fn score(&self, times: f32, length: f32) -> f32 {
        self.weight * SATURATION.of(times, length / self.shelf.usual_length) / SATURATION.of(1.0, 1.0)
    }
}

/// The best entries of these kinds, best first.
pub(crate) fn search(
    connection: &Connection,
    scope: &Scope,
    kinds: &[EntryKind],
    query: &Query,
    effort: Effort,
) -> Result<Vec<Hit>, Fault> {
    // One snapshot for all the small reads, which also spares each of them a lock.
    let snapshot = connection.unchecked_transaction()?;
    let shelves = shelves(&snapshot, scope, kinds)?;
    let entries: f32 = shelves.iter().map(|shelf| shelf.entries as f32).sum();
    let mut holders_of = snapshot.prepare_cached("SELECT entries FROM memory_terms WHERE shelf = ? AND term = ?")?;
    let (mut lookups, mut known, mut unknown) = (Vec::new(), 0.0, 0.0);
    for (term, weight) in &query.0 {
        let mut held = Vec::new();
        for shelf in &shelves {
            let holders = holders_of.query_one(params![shelf.number, term], |row| row.get::<_, u32>(0)).optional()?;
            held.extend(holders.map(|holders| (shelf, holders as usize)));
        }
        if held.is_empty() {
            // About half of the pairs of Chinese characters lie across two words, and mean nothing.
            unknown += if term.is_ascii() { *weight } else { weight / 2.0 };
            continue;
        }
        let holders: usize = held.iter().map(|(_, holders)| holders).sum();
        let weight = weight * (1.0 - (holders as f32).ln() / (entries + IMAGINED_ENTRIES).ln());
        known += weight;
        lookups.extend(held.into_iter().map(|(shelf, holders)| Lookup { shelf, term, holders, weight }));
    }
    lookups.sort_by_key(|lookup| lookup.holders);
    let chance = chance_score(entries, known, unknown);
    let scores = best_scores(&snapshot, &lookups, effort)?;
    Ok(scores.into_iter().map(|(entry, score)| Hit { entry, relevance: score / chance }).collect())
}

/// What an unrelated entry rarely scores, in units of one rare term. It grows with the weight of the
/// query's terms, both those that the memory holds and those that it does not. `memory-quality`
/// in the benchmarks measures a change to it.
fn chance_score(entries: f32, known: f32, unknown: f32) -> f32 {
    let few_entries = (0.75 + 0.125 * entries.max(1.0).log10()).min(1.0);
    let nearly_all_of_it = (0.75 * (known + unknown)).max(0.6);
    (few_entries * (1.0 + 0.2 * known + 0.1 * unknown)).min(nearly_all_of_it)
}

fn shelves(connection: &Connection, scope: &Scope, kinds: &[EntryKind]) -> Result<Vec<Shelf>, Fault> {
    let query = "SELECT shelf, entries, length FROM memory_shelves WHERE scope = ? AND kind = ? AND entries > 0";
    let mut statement = connection.prepare_cached(query)?;
    let mut shelves = Vec::new();
    for kind in kinds {
        let row: Option<(i64, u32, f32)> =
            statement.query_one([scope.name(), kind.name()], |row| row.try_into()).optional()?;
        // The limits keep a long note findable among one-liners, and a shelf of long results from matching anything.
        shelves.extend(row.map(|(number, entries, length)| Shelf {
            number,
            entries,
            usual_length: (length / entries as f32).clamp(30.0, 150.0),
        }));
    }
    Ok(shelves)
}

/// `lookups` must have the rarest first.
fn best_scores(connection: &Connection, lookups: &[Lookup], effort: Effort) -> Result<Vec<(i64, f32)>, Fault> {
    let mut holders = connection.prepare_cached(
        "SELECT entry, times, length FROM memory_postings WHERE shelf = ? AND term = ? ORDER BY entry DESC",
    )?;
    let (mut scores, mut common, mut room) = (HashMap::<i64, f32>::new(), Vec::new(), effort.postings);
    for lookup in lookups {
        if lookup.holders > room && !scores.is_empty() {
            common.push(lookup);
            continue;
        }
        for row in holders.query_map(params![lookup.shelf.number, lookup.term], |row| row.try_into())?.take(room) {
            let (entry, times, length) = row?;
            *scores.entry(entry).or_default() += lookup.score(times, length);
        }
        room = room.saturating_sub(lookup.holders);
    }
    // Of two equal entries, the later may correct the earlier.
    let best_first = |a: &(i64, f32), b: &(i64, f32)| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0));
    let mut best: Vec<_> = scores.into_iter().collect();
    if best.len() > effort.candidates {
        best.select_nth_unstable_by(effort.candidates, best_first);
        best.truncate(effort.candidates);
    }
    let mut posting = connection
        .prepare_cached("SELECT times, length FROM memory_postings WHERE shelf = ? AND term = ? AND entry = ?")?;
    for lookup in common {
        for (entry, score) in &mut best {
            let row = posting.query_one(params![lookup.shelf.number, lookup.term, *entry], |row| row.try_into());
            *score += row.optional()?.map_or(0.0, |(times, length)| lookup.score(times, length));
        }
    }
    best.sort_unstable_by(best_first);
    Ok(best)
}
