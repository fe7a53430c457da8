//! What a way of working is given: the task's sources, its workers and its cache.

use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use serde_json::Value;

use super::ask::{ask, take_hits, with_cached};
use super::exchange::{Answered, Exchange};
use super::job::Job;
use super::part::Part;
use super::send::Calls;
use crate::search::{Search, when};
use crate::stop::spawned;
use crate::store::{Cached, Origin, Request, lock};
use crate::{Assignment, Code, Delegate, Error, Passage, Progress, Result, Stop, Task, apart, split};

/// One task, as a [`Way`](crate::Way) sees it.
///
/// All text comes through the sandbox and is masked. Every call goes through the cache, the budget and the deadline.
pub struct Context {
    pub(crate) job: Job,
    /// Set once the sources are searched.
    pub(crate) search: Option<Search>,
    /// What the result is made from. Its `parts` are in the order of the answers that the result started from.
    pub(crate) origin: Origin,
    pub(super) calls: Arc<Calls>,
    /// The claim on the cache and the budget that the first call of `ask_all` made.
    pub(super) claim: Option<Request>,
    /// A dry run ends where it would make that claim.
    pub(super) is_dry_run: bool,
    /// Whether the first of the claim's parts only asks the worker how to go about the others.
    pub(super) has_choice: bool,
    later_parts: usize,
    may_merge: bool,
    parts_done: usize,
}

impl Context {
    pub(super) fn new(job: Job, calls: Arc<Calls>) -> Self {
        Self {
            job,
            search: None,
            origin: Origin::default(),
            calls,
            claim: None,
            is_dry_run: false,
            has_choice: false,
            later_parts: 0,
            may_merge: false,
            parts_done: 0,
        }
    }

    /// The task, as the caller gave it. Its own text is not masked, so send only what this context gives.
    pub fn task(&self) -> &Task {
        &self.job.task
    }

    /// What runs the task, with its settings and its worker's profile.
    pub fn delegate(&self) -> &Delegate {
        &self.job.delegate
    }

    /// The task's instruction, masked.
    pub fn instruction(&self) -> &str {
        &self.job.blank.instruction
    }

    /// The most characters of sources in one call.
    pub fn part_chars(&self) -> usize {
        self.job.part_chars()
    }

    /// Raised at the deadline, or when the task is cancelled. Long work asks it between steps.
    pub fn stop(&self) -> &Stop {
        &self.job.stop
    }

    /// How long the work may still take, if it has a time limit.
    pub fn time_left(&self) -> Option<Duration> {
        self.calls.time_left()
    }

    /// Tells the task's observer that this many parts are done, and that their answers are being combined.
    pub fn report_merging(&self, parts: usize) {
        self.job.options.report(Progress { done: parts, parts, merging: true, documents: None });
    }

    /// What is stored with the result to say where it came from. [`outcome`](Self::outcome) fills it in, with
    /// one of its `parts` for each answer. A way adds what only it knows, such as the quotes' anchors.
    pub fn origin_mut(&mut self) -> &mut Origin {
        &mut self.origin
    }

    /// The task's masked instruction, labels and schema, with these passages.
    pub fn assignment(&self, passages: Vec<Passage>) -> Assignment {
        Assignment { passages, ..self.job.blank.clone() }
    }

    /// As many assignments as it takes to read the passages, each with at most `max_sources` sources.
    pub fn split(&self, passages: &[Passage], max_sources: usize) -> Vec<Assignment> {
        let parts = split::for_reading(passages, self.job.part_chars(), max_sources);
        let is_part = parts.len() > 1;
        parts.into_iter().map(|passages| Assignment { is_part, ..self.assignment(passages) }).collect()
    }

    /// The value that a worker of this task gave for each piece, if it is cached. An id must hold all that the
    /// value depends on, the instruction included.
    pub fn cached_pieces<'a>(&self, ids: impl IntoIterator<Item = &'a str>) -> Result<Vec<Option<Value>>> {
        self.calls.cached_pieces(ids)
    }

    /// Whether a request has gone to a worker.
    pub fn has_sent(&self) -> bool {
        self.calls.has_sent()
    }

    /// Says that this many parts will follow those that are asked first, so that the budget must have room for them too.
    pub fn expect_parts(&mut self, count: usize) {
        self.later_parts = count;
    }

    /// Says that a call will merge the first answers if there are several, so that the budget must have room for it.
    pub fn expect_merge(&mut self) {
        self.may_merge = true;
    }

    /// Sets the budget aside for exchanges that may be asked later, and for one call before them that decides it.
    /// It fails if the budget has no room, and a dry run ends here.
    pub async fn expect_after_a_choice<E: Exchange>(&mut self, choice: E, exchanges: Vec<E>) -> Result<()> {
        let parts: Vec<_> = [choice].into_iter().chain(exchanges).map(Part::new).collect();
        self.has_choice = true;
        self.admit(&parts).await.map(drop)
    }

    /// Asks for one exchange. It gives several answers if it had to be halved.
    pub async fn ask<E: Exchange>(&mut self, exchange: E) -> Result<Vec<Answered<E>>> {
        self.ask_all(vec![exchange]).await
    }

    /// Asks for the exchanges side by side, and gives their answers in order.
    ///
    /// A task's first call of this sets its budget aside, and fails if that has no room. A dry run ends there too.
    /// A worker's failure and the deadline are no error here: they stand in the answers.
    pub async fn ask_all<E: Exchange>(&mut self, exchanges: Vec<E>) -> Result<Vec<Answered<E>>> {
        lock(&self.calls.known).clone_from(&self.job.loader.known);
        let mut parts: Vec<_> = exchanges.into_iter().map(Part::new).collect();
        let is_first = self.claim.is_none() || self.is_dry_run;
        if is_first {
            let drafts = self.admit(&parts).await?;
            take_hits(&self.calls, &mut parts, drafts);
        } else {
            parts = with_cached(&self.calls, parts);
        }
        let (all, mut uncached) = (parts.len(), 0);
        for part in parts.iter_mut().filter(|part| part.cached.is_none()) {
            part.place_in_queue = Some(self.calls.first().join_queue());
            uncached += 1;
        }

        // Progress counts the parts that the task started with, and no further round.
        let planned = self.claim.as_ref().map_or(0, Request::part_count);
        let planned = planned - usize::from(self.has_choice);
        // The calls in which the worker looks around are none of those parts.
        let is_counted = !(self.has_choice && self.search.is_some());
        let (options, mut done) = (self.job.options.clone(), self.parts_done + all - uncached);
        let report = move |done| options.report(Progress { done, parts: planned, merging: false, documents: None });
        if is_first || (is_counted && self.has_choice && self.parts_done == 0) {
            report(done);
        }
        self.parts_done += if is_counted { all } else { 0 };
        let count_one = move || {
            done += 1;
            if is_counted && done <= planned {
                report(done);
            }
        };
        // The usual task has one part, and each change of thread costs it time.
        let is_side_by_side = uncached > 1;
        let answers = ask_each(self.calls.clone(), parts, is_side_by_side, count_one);
        if is_side_by_side { spawned(answers).await } else { Ok(answers.await) }
    }

    /// Claims the calls, and gives the cached draft of each part.
    async fn admit<E: Exchange>(&mut self, parts: &[Part<E>]) -> Result<Vec<Option<Cached>>> {
        let claim = Request {
            may_merge: self.may_merge && parts.len() > 1,
            later_parts: self.later_parts,
            ..self.calls.request(parts.iter().map(|part| part.key).collect())
        };
        tracing::debug!(sources = self.job.sources.len(), parts = claim.part_count());
        if self.is_dry_run {
            self.claim.get_or_insert(claim);
            return Err(Error::refused(Code::Cancelled, "A dry run sends nothing.", "Run the task."));
        }
        let drafts = self.calls.admit(&claim).await;
        let drafts = drafts.map_err(|error| when::suggest_for_parts(&self.job, claim.part_count(), error))?;
        self.claim = Some(claim);
        Ok(drafts)
    }
}

/// Side by side, each part's blocking steps get threads of their own, so that they hold up no other part.
async fn ask_each<E: Exchange>(
    calls: Arc<Calls>,
    parts: Vec<Part<E>>,
    is_side_by_side: bool,
    mut on_answer: impl FnMut() + Send,
) -> Vec<Answered<E>> {
    let shared = calls.clone();
    let start = move |(position, part): (usize, Part<E>)| {
        let needs_a_call = part.cached.is_none() && shared.check_not_ended().is_ok();
        let asking = ask(shared.clone(), part);
        async move {
            let answers = if needs_a_call && is_side_by_side { apart(asking).await } else { asking.await };
            (position, answers, needs_a_call)
        }
    };
    let concurrency = calls.delegate.settings().concurrency;
    let mut running = stream::iter(parts.into_iter().enumerate()).map(start).buffer_unordered(concurrency);
    let mut finished = Vec::new();
    while let Some((position, answers, needed_a_call)) = running.next().await {
        if is_side_by_side {
            calls.write_behind();
        }
        if needed_a_call && calls.stop.check().is_ok() {
            on_answer();
        }
        finished.push((position, answers));
    }
    finished.sort_by_key(|(position, _)| *position);
    finished.into_iter().flat_map(|(_, answers)| answers).collect()
}
