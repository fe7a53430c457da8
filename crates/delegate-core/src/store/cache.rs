//! Drafts that passed their checks, by the worker and the prompt that led to them.

use rusqlite::{Connection, OptionalExtension, params};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Fault, hours_ago, now_ms};
use crate::{Assignment, Draft, Profile, Rejected, Result, chat};

/// What the cache holds for one prompt. It is checked again at each hit, so lines are always today's.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Cached<D = Draft, R = Vec<Rejected>> {
    pub draft: D,
    /// The quotes of a first attempt that needed repair.
    pub discarded: R,
}

impl Cached {
    pub fn to_json(draft: &Draft, discarded: &[Rejected]) -> String {
        // A draft is JSON values and text, so this cannot fail. An empty entry would only be a miss.
        serde_json::to_string(&Cached { draft, discarded }).unwrap_or_default()
    }
}

/// An entry's key is a worker's [`and`](Self::and) that of an assignment or a piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Key(pub(super) [u8; 32]);

impl Key {
    pub fn of_worker(profile: &Profile) -> Self {
        let model = profile.model.as_deref().unwrap_or_default();
        Self::of([&*profile.name, model, &profile.identity, chat::SYSTEM_PROMPT].map(str::as_bytes))
    }

    /// The prompt holds the content, the instruction and the kind, so hashing it covers them all,
    /// and a change to its wording retires the old answers.
    pub fn of_assignment(assignment: &Assignment) -> Self {
        Self::of(assignment.search.iter().chain([&chat::write_prompt(assignment)]).map(String::as_bytes))
    }

    pub fn of_piece(id: &str) -> Self {
        Self(blake3::hash(id.as_bytes()).into())
    }

    pub(super) fn of_task(parts: &[Self]) -> Self {
        Self::of(parts.iter().map(|key| &key.0[..]))
    }

    pub fn and(self, other: Self) -> Self {
        Self(blake3::keyed_hash(&self.0, &other.0).into())
    }

    fn of<'a>(fields: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let mut hasher = blake3::Hasher::new();
        for field in fields {
            hasher.update(blake3::hash(field).as_bytes());
        }
        Self(hasher.finalize().into())
    }
}

pub(super) fn get<T: DeserializeOwned>(connection: &Connection, key: Key, hours: u64) -> Result<Option<T>, Fault> {
    if hours == 0 {
        return Ok(None);
    }
    let entry: Option<String> = connection
        .prepare_cached("SELECT draft FROM cache WHERE key = ? AND created > ?")?
        .query_one(params![key.0, hours_ago(hours)], |row| row.get(0))
        .optional()?;
    // An entry that no longer parses is only a miss.
    Ok(entry.and_then(|entry| serde_json::from_str(&entry).ok()))
}

/// Keeps each JSON text under its key.
pub(super) fn put(connection: &Connection, mut entries: Vec<(Key, String)>) -> Result<(), Fault> {
    // In the index's order, neighbours share its pages.
    entries.sort_by_key(|(key, _)| key.0);
    let (mut insert, now) = (connection.prepare_cached("INSERT OR REPLACE INTO cache VALUES (?, ?, ?)")?, now_ms());
    for (key, json) in entries {
        insert.execute(params![key.0, now, json])?;
    }
    Ok(())
}
