//! Searching on request.

use delegate_core::Result;
use delegate_core::store::{Fault, now_ms};
use rusqlite::Connection;
use serde::Serialize;

use crate::entry::plain_id;
use crate::query::Query;
use crate::rank::{Effort, search};
use crate::{Entry, EntryKind, Memory, shelf};

/// How many entries a search returns, unless the caller says otherwise.
pub const DEFAULT_LIMIT: usize = 10;

/// Candidates beyond the limit, to stand in for results that are no longer fresh.
const SPARE_CANDIDATES: usize = 50;

const POSTINGS: usize = 500_000;

/// An entry below this share of the best one's score is left out.
const CUTOFF: f32 = 0.3;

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
}

impl Memory<'_> {
    /// At most `limit` entries that share words with `query`. An id gives that entry, and an empty query the newest.
    pub fn recall(&self, query: &str, limit: usize) -> Result<Recalled> {
        self.index_results(None)?;
        self.expire_prompts()?;
        let mut recalled = Recalled { scope: self.scope.name().to_owned(), entries: Vec::new(), left_out: 0 };
        let candidates = limit.saturating_add(SPARE_CANDIDATES).min(i32::MAX as usize);
        let mut best = None;
        for (number, score) in self.delegate.store().read(|connection| self.matches(connection, query, candidates))? {
            if recalled.entries.len() == limit || best.is_some_and(|best| score < CUTOFF * best) {
                break;
            }
            match self.load(number)? {
                Some(entry) => {
                    best.get_or_insert(score);
                    recalled.entries.push(entry);
                }
                None => recalled.left_out += 1,
            }
        }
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
        match self.delegate.store().read(|connection| shelf::entry(connection, number))? {
            Some(entry) if entry.kind == EntryKind::Result => self.refreshed(entry),
            other => Ok(other),
        }
    }

    /// Deletes the kept prompts of every scope that are older than `retention_days`. Mostly nothing is written.
    pub(crate) fn expire_prompts(&self) -> Result<()> {
        const EXPIRED: &str = "FROM memory_entries
            WHERE shelf IN (SELECT shelf FROM memory_shelves WHERE kind = 'prompt') AND created <= ?";
        let store = self.delegate.store();
        let before = [now_ms() - self.delegate.settings().retention_days as i64 * DAY_MS];
        if store.read(|connection| Ok(connection.prepare(&format!("SELECT 1 {EXPIRED}"))?.exists(before)?))? {
            store.write(|transaction| Ok(transaction.execute(&format!("DELETE {EXPIRED}"), before)?))?;
        }
        Ok(())
    }
}
