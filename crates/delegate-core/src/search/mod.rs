//! Searches the sources before they are read, so that only the passages that bear on a task are sent.
//!
//! [`when`] says which tasks are searched, and [`Search`] finds their passages and counts what it left out.

mod by_words;
mod coverage;
mod left_out;
mod looking;
pub(crate) mod looks;
mod matches;
mod queue;
mod state;
mod unsearchable;
pub(crate) mod when;
mod windows;

use self::queue::{in_reading_order, sources_of};
pub(crate) use self::state::Search;
use crate::{Assignment, Context, Passage, Result};

/// What a way of working wants from a search. It decides which passages come first, and what counts as left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Aim {
    /// An answer, which may take several rounds.
    Answer,
    /// A summary or a judgement, from one call.
    Overview,
    /// Every item, so that an unread match makes the result partial.
    List,
    /// Whole passages to write again, which are sent in a form of the way's own.
    NewText,
    /// Background for a draft, which is written even if nothing is found.
    Draft,
}

impl Context {
    /// Whether the task has search phrases, or more files than may be read whole.
    pub fn must_search(&self) -> bool {
        when::is_asked_for(self.task()) || self.job.has_too_many_files()
    }

    /// Every source whole or, if the task [must be searched](Self::must_search), the best passages that fit
    /// the calls of a search. `calls_for` says how many calls the way would make of some passages.
    pub fn read_or_search(
        &mut self,
        aim: Aim,
        calls_for: impl Fn(&Self, &[Passage]) -> Result<usize>,
    ) -> Result<Vec<Passage>> {
        if !self.must_search() {
            return self.read();
        }
        let max_calls = if aim == Aim::Overview { 1 } else { self.delegate().settings().search_calls };
        let mut search = Search::new(&mut self.job, aim)?;
        let mut pieces = search.take(&self.job, max_calls * self.job.part_chars())?;
        self.screen(&Passage::joined(&pieces))?;
        loop {
            search.sent = Passage::joined(&pieces);
            self.job.sources = sources_of(&search.sent);
            let passages = in_reading_order(search.sent.clone());
            if pieces.len() <= 1 || calls_for(self, &passages)? <= max_calls {
                self.search = Some(search);
                return Ok(passages);
            }
            pieces.truncate(pieces.len() - pieces.len().div_ceil(10));
            search.has_cut = true;
        }
    }

    /// The next call of a search for a worker that cannot look: for phrases if there are none, or else with the best unsent passages.
    pub fn search_on(&mut self, aim: Aim) -> Result<Option<Assignment>> {
        if let Some(search) = &mut self.search {
            return search.next(&self.job);
        }
        let first = self.search.insert(Search::new(&mut self.job, aim)?).next(&self.job)?;
        self.job.sources = sources_of(first.iter().flat_map(|assignment| &assignment.passages));
        Ok(first)
    }

    /// Puts a worker's phrases before those of the search so far.
    pub fn search_also_for(&mut self, phrases: &[String]) {
        self.search.iter_mut().for_each(|search| search.add_phrases(phrases));
    }

    /// Whether the search has found exact matches that no call has had yet.
    pub fn has_unsent_matches(&self) -> bool {
        self.search.as_ref().is_some_and(|search| search.queue.has_waiting_matches())
    }
}
