//! Searching on request.

use std::time::Instant;

use delegate_core::store::{Fault, mark_erasure, now_ms};
use delegate_core::{Result, Store};
use rusqlite::Connection;
use serde::Serialize;

use crate::entry::plain_id;
use crate::memory::TABLES;
use crate::query::Query;
use crate::rank::{Effort, search};
use crate::results::{INDEXING_TIME, index_some};
use crate::{Entry, EntryKind, Memory, shelf};

/// How many entries a search returns, unless the caller says otherwise.
pub const DEFAULT_LIMIT: usize = 10;

/// Candidates beyond the limit, to stand in for results that are no longer fresh.
const SPARE_CANDIDATES: usize = 50;

const POSTINGS: usize = 500_000;

/// An entry below this share of the best one's score is left out.
const CUTOFF: f32 = 0.3;

/// Excerpts were picked for having a question's words, so they match it better than its real answer does.
const EXCERPTS_WEIGHT: f32 = 0.5;

pub(crate) const DAY_MS: i64 = 24 * 60 * 60 * 1000;

/// What a search found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Recalled {
    /// The scope's name.
    pub scope: String,
    /// The best first.
    pub entries: Vec<Entry>,
    /// Matching results that were left out, because their evidence is gone or may no longer be read.
    pub left_out: usize,
    /// Whether some results have not been indexed yet, and so were not searched.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_indexing: bool,
}

impl Memory<'_> {
    /// At most `limit` entries that share words with `query`. An id gives that entry, and an empty query the newest.
    pub fn recall(&self, query: &str, limit: usize) -> Result<Recalled> {
        let is_indexing = !self.index_results(Instant::now() + INDEXING_TIME)?;
        if is_indexing {
            self.store()?.in_background("indexing", |store| index_some(store, None));
        }
        self.expire_prompts()?;
        let mut recalled =
            Recalled { scope: self.scope.name().to_owned(), entries: Vec::new(), left_out: 0, is_indexing };
        let candidates = limit.saturating_add(SPARE_CANDIDATES).min(i32::MAX as usize);
        let mut found: Vec<(f32, Entry)> = Vec::new();
        for (number, score) in self.store()?.read(|connection| self.matches(connection, query, candidates))? {
            let place_of = |score: f32| found.partition_point(|(better, _)| *better >= score);
            if place_of(score) >= limit || found.first().is_some_and(|(best, _)| score < CUTOFF * best) {
                break;
            }
            let Some(entry) = self.load(number)? else {
                recalled.left_out += 1;
                continue;
            };
            let is_ranked = !query.trim().is_empty();
            let score = if is_ranked && entry.is_excerpts { EXCERPTS_WEIGHT * score } else { score };
            found.insert(place_of(score), (score, entry));
        }
        recalled.entries = found.into_iter().map(|(_, entry)| entry).take(limit).collect();
        Ok(recalled)
    }

    fn matches(&self, connection: &Connection, query: &str, candidates: usize) -> Result<Vec<(i64, f32)>, Fault> {
        let id = plain_id(query);
        let unranked = if id.is_empty() {
            shelf::newest(connection, &self.scope, candidates)?
        } else if EntryKind::of_id(&id).is_some() {
            Vec::from_iter(shelf::number_of(connection, &self.scope, &id)?)
        } else {
            let effort = Effort { postings: POSTINGS, candidates };
            let hits = search(connection, &self.scope, &EntryKind::ALL, &Query::new(query), effort)?;
            return Ok(hits.into_iter().map(|hit| (hit.entry, hit.relevance)).collect());
        };
        Ok(unranked.into_iter().map(|number| (number, 1.0)).collect())
    }

    /// An entry, unless it is a result that is no longer fresh.
    pub(crate) fn load(&self, number: i64) -> Result<Option<Entry>> {
        match self.store()?.read(|connection| shelf::entry(connection, number))? {
            Some(entry) if entry.kind == EntryKind::Result => self.refreshed(entry),
            other => Ok(other),
        }
    }

    /// Erasing rewrites the store, so expired prompts gather for an hour first.
    pub(crate) fn expire_prompts(&self) -> Result<()> {
        let (store, days) = (self.store()?, self.delegate.settings().retention_days);
        let overdue = [now_ms() - days as i64 * DAY_MS - DAY_MS / 24];
        let is_due =
            |connection: &Connection| Ok(connection.prepare(&format!("SELECT 1 {OLD_PROMPTS}"))?.exists(overdue)?);
        if !store.is_read_only() && store.read(is_due)? {
            prune_prompts(store, days)?;
            store.expire(days)?;
        }
        Ok(())
    }
}

const OLD_PROMPTS: &str =
    "FROM memory_entries WHERE shelf IN (SELECT shelf FROM memory_shelves WHERE kind = 'prompt') AND created <= ?";

/// Deletes the kept prompts of every scope that are at least `days` old, or all of them with 0.
/// The store's next prune or expiry erases their bytes.
pub fn prune_prompts(store: &Store, days: u64) -> Result<()> {
    if !store.has(&TABLES)? {
        return Ok(());
    }
    let before =
        if days == 0 { i64::MAX } else { now_ms().saturating_sub_unsigned(days.saturating_mul(DAY_MS as u64)) };
    store.with(&TABLES)?.write(|transaction| match transaction.execute(&format!("DELETE {OLD_PROMPTS}"), [before])? {
        0 => Ok(()),
        _ => mark_erasure(transaction, "prompts"),
    })
}
