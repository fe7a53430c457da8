//! Drafts that passed verification, by the prompt that led to them.

use rusqlite::{Connection, OptionalExtension, params};
use serde::{Deserialize, Serialize};

use super::{Fault, Store, hours_ago, now_ms};
use crate::{Assignment, Draft, Profile, Rejected, Result, chat};

/// What the cache holds for one prompt. It is verified again at each hit, so lines are always today's.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Answered {
    pub draft: Draft,
    /// The quotes of a first attempt that needed repair.
    pub discarded: Vec<Rejected>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Key(pub(super) [u8; 32]);

impl Key {
    /// The prompt holds the content, the instruction and the kind, so hashing it covers them all,
    /// and a change to its wording retires the old answers.
    pub fn of_call(profile: &Profile, assignment: &Assignment) -> Self {
        let model = profile.model.as_deref().unwrap_or_default();
        let prompt = chat::write_prompt(assignment);
        Self::of([&*profile.name, model, &profile.identity, chat::SYSTEM_PROMPT, &prompt].map(str::as_bytes))
    }

    pub fn of_task(calls: &[Self]) -> Self {
        Self::of(calls.iter().map(|key| &key.0[..]))
    }

    fn of<'a>(fields: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let mut hasher = blake3::Hasher::new();
        for field in fields {
            hasher.update(blake3::hash(field).as_bytes());
        }
        Self(hasher.finalize().into())
    }
}

pub(super) fn get(connection: &Connection, key: Key, cache_hours: u64) -> Result<Option<Answered>, Fault> {
    if cache_hours == 0 {
        return Ok(None);
    }
    let draft: Option<String> = connection
        .prepare_cached("SELECT draft FROM cache WHERE key = ? AND created > ?")?
        .query_one(params![key.0, hours_ago(cache_hours)], |row| row.get(0))
        .optional()?;
    // A draft that no longer parses is only a miss.
    Ok(draft.and_then(|draft| serde_json::from_str(&draft).ok()))
}

pub(super) fn put(connection: &Connection, key: Key, draft: &Answered) -> Result<(), Fault> {
    let mut statement = connection.prepare_cached("INSERT OR REPLACE INTO cache VALUES (?, ?, ?)")?;
    statement.execute(params![key.0, now_ms(), serde_json::to_string(draft)?])?;
    Ok(())
}

impl Store {
    pub(crate) fn cached(&self, key: Key, cache_hours: u64) -> Result<Option<Answered>> {
        self.read(|connection| get(connection, key, cache_hours))
    }

    pub(crate) fn cache(&self, key: Key, draft: &Answered) -> Result<()> {
        self.write(|transaction| put(transaction, key, draft))
    }
}
