//! What a host adds to a user's prompt. Hosts give that text high authority, so it holds notes,
//! handoffs and the files' own words, and nothing that a worker wrote.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use delegate_core::display::prefix;
use delegate_core::store::{Fault, new_id, now_ms};
use delegate_core::{Code, Error, Result, mask};
use rusqlite::{Connection, params};

use crate::entry::digest;
use crate::query::Query;
use crate::rank::{Effort, Hit, search};
use crate::recall::DAY_MS;
use crate::shelf::{self, NewEntry};
use crate::{Entry, EntryKind, MAX_NOTE_BYTES, Memory, Scope, report};

/// The most bytes that are added to one prompt.
pub const MAX_CONTEXT_BYTES: usize = 8_000;

const MAX_ENTRIES: usize = 5;
const MAX_NOTE_SHOWN_BYTES: usize = 4_000;
const MAX_QUOTES: usize = 5;

/// With less room than this, a note is left for a later prompt rather than cut.
const MIN_CUT_BYTES: usize = 1_000;

/// An entry below this share of the best one's score is left out.
const CUTOFF: f32 = 0.6;

/// A single sentence must match better than the whole prompt, because each further search can match by chance.
const SENTENCE_DISCOUNT: f32 = 0.85;

const PROMPT_EFFORT: Effort = Effort { postings: 20_000, candidates: 32 };
const SENTENCE_EFFORT: Effort = Effort { postings: 4_000, candidates: 16 };

/// A conversation that has been given nothing for this long counts as new.
const CONVERSATION_DAYS: i64 = 90;

/// What a user has just typed into a host.
#[derive(Clone, Copy, Debug)]
pub struct Prompt<'a> {
    /// The text.
    pub text: &'a str,
    /// The host's id for the conversation. Without one, no handoff is given and entries may repeat.
    pub conversation: Option<&'a str>,
}

impl Memory<'_> {
    /// The history to add to a prompt, if any is relevant and new to its conversation. Once `patience`
    /// has passed it marks nothing as given, so that a caller who has stopped waiting loses nothing.
    pub fn context_for(&self, prompt: Prompt, patience: Duration) -> Result<Option<String>> {
        let started = Instant::now();
        self.index_results(started + patience / 4)?;
        let relevant = self.relevant(prompt.text, started + patience * 2 / 3)?;
        let store = self.store()?;
        let id = prompt.conversation.map_or_else(|| new_id("c").unwrap_or_default(), str::to_owned);
        let key = digest([self.scope.name(), &id]);
        let is_known = || store.read(|connection| Conversation { connection, key }.is_known());
        if relevant.is_empty() && (prompt.conversation.is_none() || is_known()?) {
            return Ok(None);
        }
        store.write(|connection| {
            let conversation = Conversation { connection, key };
            let mut context = report::CONTEXT_LABEL.to_owned();
            if conversation.begin()? && prompt.conversation.is_some() {
                conversation.give_handoffs(&self.scope, &mut context)?;
            }
            relevant.iter().try_for_each(|entry| conversation.give(entry, &mut context))?;
            if started.elapsed() > patience {
                return Err(Error::failed(Code::DeadlineExceeded, "Recall took too long.", "Try again.").into());
            }
            Ok(Some(context).filter(|context| context != report::CONTEXT_LABEL))
        })
    }

    /// Stores a prompt if `keep_prompts` is on, and deletes those that have expired.
    pub fn keep_prompt(&self, text: &str) -> Result<()> {
        if self.delegate.settings().feature::<crate::MemorySettings>()?.keep_prompts && !text.trim().is_empty() {
            // Masking comes first, because a secret that was cut no longer has its shape.
            let masked = mask(text.trim().to_owned()).text;
            let new = NewEntry::of_text(EntryKind::Prompt, prefix(&masked, MAX_NOTE_BYTES).to_owned());
            self.store()?.write(|transaction| new.shelve(transaction, &self.scope))?;
        }
        self.expire_prompts()
    }

    /// The entries that match a prompt. Those already shown still count, so that a repeated prompt does not get worse ones.
    fn relevant(&self, text: &str, until: Instant) -> Result<Vec<Entry>> {
        let query = Query::new(text);
        let (mut entries, mut least) = (Vec::new(), 1.0);
        for Hit { entry, relevance } in self.store()?.read(|connection| self.hits(connection, text, &query))? {
            if relevance < least || entries.len() == MAX_ENTRIES || Instant::now() > until {
                break;
            }
            let Some(mut entry) = self.load(entry)? else { continue };
            if entries.is_empty() {
                least = CUTOFF * relevance;
            }
            entry.evidence.sort_by_cached_key(|quote| (-10.0 * query.overlap(&quote.quote)) as i32);
            entry.evidence.truncate(MAX_QUOTES);
            entries.push(entry);
        }
        Ok(entries)
    }

    fn hits(&self, connection: &Connection, text: &str, whole: &Query) -> Result<Vec<Hit>, Fault> {
        let search =
            |query, effort| search(connection, &self.scope, &[EntryKind::Note, EntryKind::Result], query, effort);
        let sentences = Query::for_end_sentences(text);
        let mut hits = search(whole, PROMPT_EFFORT)?;
        for sentence in &sentences {
            let found = search(sentence, SENTENCE_EFFORT)?.into_iter();
            hits.extend(found.map(|hit| Hit { relevance: hit.relevance * SENTENCE_DISCOUNT, ..hit }));
        }
        hits.sort_by(|a, b| b.relevance.total_cmp(&a.relevance));
        let mut seen = HashSet::new();
        hits.retain(|hit| seen.insert(hit.entry));
        Ok(hits)
    }
}

/// The record of what one conversation has been given.
struct Conversation<'a> {
    connection: &'a Connection,
    key: [u8; 16],
}

impl Conversation<'_> {
    fn is_known(&self) -> Result<bool, Fault> {
        Ok(self
            .connection
            .prepare_cached("SELECT 1 FROM memory_conversations WHERE conversation = ?")?
            .exists([self.key])?)
    }

    /// Records it as active, and says whether this is its first prompt.
    fn begin(&self) -> Result<bool, Fault> {
        let is_first = !self.is_known()?;
        let upsert = "INSERT INTO memory_conversations VALUES (?1, ?2) ON CONFLICT DO UPDATE SET active = ?2";
        self.connection.execute(upsert, params![self.key, now_ms()])?;
        let long_ago = now_ms() - CONVERSATION_DAYS * DAY_MS;
        self.connection.execute("DELETE FROM memory_conversations WHERE active < ?", [long_ago])?;
        Ok(is_first)
    }

    /// Adds the waiting handoffs, newest first. One that does not fit waits for the next conversation.
    fn give_handoffs(&self, scope: &Scope, context: &mut String) -> Result<(), Fault> {
        let mut waiting = self.connection.prepare(
            "SELECT entry FROM memory_entries JOIN memory_shelves USING (shelf)
             WHERE scope = ? AND kind = 'handoff' AND is_waiting ORDER BY created DESC",
        )?;
        for number in waiting.query_map([scope.name()], |row| row.get(0))?.collect::<Result<Vec<i64>, _>>()? {
            let Some(handoff) = shelf::entry(self.connection, number)? else { continue };
            let text = report::heading(&handoff) + &report::for_host(&handoff.text);
            if context.len() + text.len() <= MAX_CONTEXT_BYTES {
                self.connection.execute("UPDATE memory_entries SET is_waiting = 0 WHERE entry = ?", [number])?;
                *context += &text;
            }
        }
        Ok(())
    }

    /// Adds as much of an entry as is new and fits. Two results may share a quote, so each quote counts by itself.
    fn give(&self, entry: &Entry, context: &mut String) -> Result<(), Fault> {
        let mut heading = report::heading(entry);
        let room = MAX_CONTEXT_BYTES.saturating_sub(context.len() + heading.len());
        let pieces = if entry.kind == EntryKind::Result {
            let quotes = entry.evidence.iter();
            quotes.map(|quote| (digest([&*quote.source, &quote.quote]), report::quote_for_host(quote))).collect()
        } else {
            let room = room.clamp(MIN_CUT_BYTES, MAX_NOTE_SHOWN_BYTES);
            vec![(digest([&*entry.id]), report::cut(report::for_host(&entry.text), room, &entry.id))]
        };
        let mut record = self.connection.prepare_cached(
            "INSERT OR IGNORE INTO memory_shown
            SELECT ?, ?, entry FROM memory_entries WHERE entry = ?",
        )?;
        for (digest, text) in pieces {
            if context.len() + heading.len() + text.len() <= MAX_CONTEXT_BYTES
                && record.execute(params![self.key, digest, entry.number])? == 1
            {
                *context += &std::mem::take(&mut heading);
                *context += &text;
            }
        }
        Ok(())
    }
}
