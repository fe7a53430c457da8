//! Gets a checked draft for each assignment: from the cache, or by attempt, repair and the next worker.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{FutureExt, StreamExt, stream};
use tokio::time::{Instant, sleep, timeout_at};

use super::halves::{Part, Pieces};
use super::job::Job;
use super::record::Record;
use super::rules::{Answered, Checked, Keep, Retry, Rules};
use super::send::{Line, Sender};
use crate::progress::Deadlines;
use crate::stop::out_of_time;
use crate::store::{Admission, Cached, Key, Request};
use crate::{Assignment, Check, Code, Delegate, Draft, Error, Outcome, Progress, Result, Stage, Stop, off_runtime};

/// How often a task looks whether its twin in flight has finished.
const TWIN_POLL: Duration = Duration::from_millis(20);

/// A repair request names at most this many problems.
const MAX_NAMED_PROBLEMS: usize = 40;

/// The worker calls of one task.
pub(crate) struct Calls {
    job: Arc<Job>,
    rules: Arc<dyn Rules>,
    sender: Sender,
    deadlines: Deadlines,
}

impl Calls {
    pub(super) fn new(delegate: &Delegate, job: Job, rules: Arc<dyn Rules>, deadlines: Deadlines) -> Self {
        Self { job: Arc::new(job), rules, sender: Sender::new(delegate, deadlines.work), deadlines }
    }

    pub fn job(&self) -> &Arc<Job> {
        &self.job
    }

    /// Runs long work off the runtime. It may go on into the time that is kept for making the result.
    pub async fn compute<T: Send + 'static>(&self, work: impl FnOnce(&Job) -> T + Send + 'static) -> Result<T> {
        let job = self.job.clone();
        off_runtime(self.deadlines.result, move |_| Ok(work(&job))).await
    }

    /// Runs long work that further calls depend on, off the runtime and within their time.
    pub async fn prepare<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Job, &Stop) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let job = self.job.clone();
        let prepared = off_runtime(self.deadlines.work, move |stop| work(&job, stop)).await;
        prepared.map_err(|error| error.sent(Some(self.sender.has_sent())))
    }

    /// Answers a task's first parts, or refuses if the budget has no room for those that are not cached.
    pub(super) async fn ask_parts(&self, parts: Vec<Part>, may_merge: bool) -> Result<Vec<Answered>> {
        let request = Arc::new(self.job.request(parts.iter().map(|part| part.key).collect(), may_merge));
        let cached = self.admit(&request).await?;
        let total = parts.len();
        let report = |done| self.job.options.report(Progress { done, parts: total, merging: false, documents: None });
        let answers = self.answer_each(parts, cached, report).await;
        self.sender.when_complete(request.merged_mark());
        Ok(answers)
    }

    /// Sets the calls aside and gives the cached drafts. An identical task is waited for, unless it has stalled,
    /// as a suspended process does.
    async fn admit(&self, request: &Arc<Request>) -> Result<Vec<Option<Cached>>> {
        let settings = self.job.delegate.settings();
        // A call and its repair may each take the whole timeout.
        let (days, patience) =
            (settings.retention_days, Duration::from_secs(settings.timeout_seconds).saturating_mul(2));
        let (mut last_seen, mut since) = (None, Instant::now());
        loop {
            let (store, request) = (self.job.delegate.store().clone(), request.clone());
            let overtakes = since.elapsed() > patience;
            let admit = move |_: &_| store.expire(days).and(store.admit(&request, overtakes));
            match off_runtime(self.deadlines.work, admit).await? {
                Admission::Granted { drafts, reservation } => {
                    self.sender.hold(reservation);
                    return Ok(drafts);
                }
                Admission::InFlight { calls_left } => {
                    if last_seen.replace(calls_left) != Some(calls_left) {
                        since = Instant::now();
                    }
                    sleep(TWIN_POLL.max(since.elapsed() / 100)).await;
                }
            }
        }
    }

    /// Answers further assignments, in order. One that had to be split gives several answers.
    pub async fn ask(&self, assignments: Vec<Assignment>) -> Vec<Answered> {
        let parts: Vec<_> = assignments.into_iter().map(Part::new).collect();
        let cached = self.look_up(&parts).await;
        self.answer_each(parts, cached, |_| ()).await
    }

    async fn look_up(&self, parts: &[Part]) -> Vec<Option<Cached>> {
        let (job, keys) = (self.job.clone(), parts.iter().map(|part| part.key).collect());
        let look_up = move |_: &_| job.delegate.store().estimate(&job.request(keys, false));
        let cached = self.sender.note_fault(off_runtime(self.deadlines.work, look_up).await);
        cached.map(|(drafts, _)| drafts).unwrap_or_default()
    }

    async fn answer_each(
        &self,
        parts: Vec<Part>,
        cached: Vec<Option<Cached>>,
        report: impl Fn(usize),
    ) -> Vec<Answered> {
        let (total, hits) = (parts.len(), self.check_hits(&parts, cached).await);
        let mut answers: Vec<_> = parts.into_iter().zip(hits).map(|(part, hit)| Pieces::of(part, hit)).collect();
        let gate = &tokio::sync::Mutex::new(());
        let mut pending = Vec::new();
        for pieces in &mut answers {
            let Some(part) = pieces.next() else { continue };
            let place = self.sender.first().join_queue();
            let held = self.rules.goes_first(&part.assignment).then(|| gate.try_lock());
            let answer = async move {
                if held.is_none() {
                    drop(gate.lock().await);
                }
                let _held = held;
                let _turn = place.turn().await;
                self.answer_whole_or_halved(pieces).await;
            };
            pending.push(answer.boxed());
        }
        let mut done = total - pending.len();
        report(done);

        let mut running = stream::iter(pending).buffer_unordered(self.job.delegate.settings().concurrency);
        let stop = loop {
            let next = match self.deadlines.work {
                Some(deadline) => timeout_at(deadline, running.next()).await.ok().flatten(),
                None => running.next().await,
            };
            if next.is_none() {
                break out_of_time();
            }
            done += 1;
            report(done);
            // The calls in flight would fail the same way, so they are dropped.
            if let Some(halt) = self.sender.first().halted().filter(|halt| halt.code.halts_work()) {
                break halt;
            }
        };
        drop(running);
        let stop = stop.sent((!self.sender.has_sent()).then_some(false));
        answers.into_iter().flat_map(|pieces| pieces.finish(&stop)).collect()
    }

    /// For each part, its cached draft if that passes today's checks.
    async fn check_hits(&self, parts: &[Part], cached: Vec<Option<Cached>>) -> Vec<Option<Checked>> {
        let mut answers = vec![None; parts.len()];
        let cached = cached.into_iter().enumerate();
        let hits: Vec<_> = cached.filter_map(|(at, hit)| Some((at, hit?, parts[at].assignment.clone()))).collect();
        if hits.is_empty() {
            return answers;
        }
        let (job, rules) = (self.job.clone(), self.rules.clone());
        let passed = off_runtime(self.deadlines.work, move |stop| {
            let mut passed = Vec::new();
            for (position, Cached { draft, discarded }, assignment) in hits {
                stop.check()?;
                let mut checked = Checked { draft, discarded, problems: Vec::new() };
                run_checks(&job, &*rules, &assignment, &mut checked);
                if checked.problems.is_empty() {
                    passed.push((position, checked));
                }
            }
            Ok(passed)
        });
        for (position, checked) in passed.await.unwrap_or_default() {
            self.sender.note_hit(checked.draft.model.as_deref());
            answers[position] = Some(checked);
        }
        answers
    }

    async fn answer_whole_or_halved(&self, pieces: &mut Pieces) {
        let first = self.sender.first();
        while let Some(part) = pieces.next().cloned() {
            let halves = match first.misfits().foresee(&part).and_then(|code| self.halve(&part, code)) {
                Some(halves) => halves,
                None => {
                    let result = self.answer(&part).await;
                    let Some(halves) = result.as_ref().err().and_then(|error| self.halve(&part, error.code)) else {
                        pieces.answer_next(result);
                        continue;
                    };
                    first.forgive_failures();
                    halves
                }
            };
            let hits = self.check_hits(&halves, self.look_up(&halves).await).await;
            pieces.replace_next(halves, hits);
        }
    }

    /// The halves of a part, if it has any and they could escape a failure with this code.
    fn halve(&self, part: &Part, code: Code) -> Option<Vec<Part>> {
        let halves = part.is_too_much(code).then(|| self.rules.halve(&part.assignment))??;
        Some(halves.into_iter().map(|half| part.half(half, code)).collect())
    }

    /// Attempt, repair, next worker: until a draft passes every check, or nobody is left to ask.
    async fn answer(&self, part: &Part) -> Result<Checked> {
        let mut best: Option<Checked> = None;
        let mut failure: Option<Error> = None;
        let mut failed_escalation = None;
        let mut authors = Vec::new();
        let mut lines = self.sender.lines_for(&part.assignment).into_iter().enumerate().peekable();
        'workers: while let Some((rank, line)) = lines.next() {
            // The caller holds the first worker's turn.
            let _turn = if rank > 0 { line.join_queue().turn().await } else { None };
            for retry in [Retry::Escalation, Retry::Repair] {
                let asked = self.request(part, best.as_ref(), failure.as_ref(), retry).await?;
                let is_planned = rank == 0 && retry != Retry::Repair;
                match self.sender.send(line, &asked, is_planned).await {
                    Ok(reply) => {
                        // Excerpts take the place of all that came before.
                        authors.retain(|_| !line.picks_excerpts());
                        authors.extend(reply.model.clone());
                        let may_pass_on = retry == Retry::Repair && lines.peek().is_some();
                        let Some(checked) = self.check(part, line, best.take(), asked, reply, may_pass_on).await?
                        else {
                            (failure, authors) = (None, Vec::new());
                            continue 'workers;
                        };
                        if checked.problems.is_empty() {
                            self.sender.credit(&authors);
                            return Ok(checked);
                        }
                        (best, failure, failed_escalation) = (Some(checked), None, None);
                    }
                    Err(mut error) => {
                        let code = error.code;
                        if rank > 0 && code != Code::MalformedReply {
                            error.message = format!("Escalating to {} failed. {}", line.name(), error.message);
                            failed_escalation = Some(error.message.clone());
                        }
                        failure = Some(if is_planned { error } else { error.sent(Some(true)) });
                        match code {
                            Code::MalformedReply => {}
                            // Halves cost less than the next worker does.
                            code if best.is_none() && self.halve(part, code).is_some() => {
                                line.misfits().note(part, code);
                                break 'workers;
                            }
                            code if is_beyond_the_model(code) => continue 'workers,
                            _ => break 'workers,
                        }
                    }
                }
            }
        }
        let Some(failed) = best else { return Err(failure.unwrap_or_else(out_of_time)) };
        if let Some(error) = self.rules.give_up(&part.assignment, &failed) {
            return Err(failure.filter(|failure| failure.code != Code::MalformedReply).unwrap_or(error));
        }
        self.sender.credit(&authors);
        self.sender.note_failed_escalation(failed_escalation);
        Ok(failed)
    }

    /// What to send next: the part itself, or what would mend the best draft so far.
    async fn request(
        &self,
        part: &Part,
        best: Option<&Checked>,
        failure: Option<&Error>,
        retry: Retry,
    ) -> Result<Assignment> {
        let mut asked = match best.cloned() {
            Some(failed) => {
                let (rules, part) = (self.rules.clone(), part.assignment.clone());
                off_runtime(self.deadlines.work, move |_| Ok(rules.retry(&part, &failed, retry))).await?
            }
            None => Assignment::clone(&part.assignment),
        };
        self.rules.brief(&mut asked);
        if retry == Retry::Repair {
            let problems = best.iter().flat_map(|failed| &failed.problems).map(|problem| &problem.message);
            let problems = failure.map(|failure| &failure.message).into_iter().chain(problems);
            asked.problems = problems.take(MAX_NAMED_PROBLEMS).cloned().collect();
            asked.repair.get_or_insert_default();
        }
        Ok(asked)
    }

    /// Joins a reply to the draft before it, runs the checks, and caches what passed.
    ///
    /// A reply that withdraws that draft gives `None` if the part `may_pass_on` to another worker.
    /// It is not cached, or a later run would stop at it.
    async fn check(
        &self,
        part: &Part,
        line: &Line,
        failed: Option<Checked>,
        asked: Assignment,
        reply: Draft,
        may_pass_on: bool,
    ) -> Result<Option<Checked>> {
        let (job, rules, assignment, key) = (self.job.clone(), self.rules.clone(), part.assignment.clone(), part.key);
        let worker = line.key();
        let (checked, entries) = off_runtime(self.deadlines.result, move |_| {
            let mut checked = Checked::default();
            // These are cached already, under the worker that wrote them, which may not be this one.
            let mut earlier_pieces = HashSet::new();
            match failed {
                Some(failed) => {
                    if let Keep::Pieces(pieces) = rules.keep(&assignment, &failed) {
                        earlier_pieces.extend(pieces.into_iter().map(|(id, _)| id));
                    }
                    let had_claims = has_claims(&failed.draft);
                    checked = failed;
                    rules.mend(&assignment, &mut checked, &asked, reply);
                    if may_pass_on && had_claims && !has_claims(&checked.draft) {
                        return Ok((None, Vec::new()));
                    }
                }
                None => checked.draft = reply,
            }
            run_checks(&job, &*rules, &assignment, &mut checked);
            let entries = match rules.keep(&assignment, &checked) {
                _ if job.delegate.settings().cache_hours == 0 => Vec::new(),
                Keep::Nothing => Vec::new(),
                Keep::Whole => vec![(worker.and(key), Cached::to_json(&checked.draft, &checked.discarded))],
                Keep::Pieces(pieces) => {
                    let own = pieces.iter().filter(|(id, _)| !earlier_pieces.contains(id));
                    own.map(|(id, value)| (worker.and(Key::of_piece(id)), value.to_string())).collect()
                }
            };
            Ok((Some(checked), entries))
        })
        .await?;
        self.sender.cache(entries);
        Ok(checked)
    }

    /// Settles the accounts, and stores the result if there is one.
    pub(super) async fn finish(self, record: Result<Record>) -> Result<Outcome> {
        let is_complete = record.as_ref().is_ok_and(|record| record.outcome.cause.is_none());
        self.sender.flush(is_complete, self.deadlines.result).await;
        let mut record = record?;
        record.settle_status();
        record.explain_markup(&self.job);
        let Self { job, rules, sender, deadlines } = self;
        let piece_hits = job.piece_hits();
        // Storing a long result takes copies of it, so the sources go first.
        drop((job, rules));
        Ok(sender.finish(record, piece_hits, deadlines.result).await)
    }
}

fn run_checks(job: &Job, rules: &dyn Rules, assignment: &Assignment, checked: &mut Checked) {
    checked.problems.clear();
    // Phrases claim nothing, and a search goes on without any.
    if assignment.stage == Stage::Phrases {
        return;
    }
    let own = job.delegate.plugins().checks.iter().map(|check| -> &dyn Check { check.as_ref() });
    for check in rules.checks().into_iter().chain(own) {
        for mut problem in check.check(assignment, &checked.draft) {
            check.name().clone_into(&mut problem.check);
            if let Some(first) = assignment.passages.first().filter(|_| problem.span.source.is_empty()) {
                problem.span = first.span();
            }
            checked.problems.push(problem);
        }
    }
    tracing::debug!(problems = checked.problems.len(), "checked");
}

fn has_claims(Draft { answer, evidence, items, rows, .. }: &Draft) -> bool {
    let has_answer = answer.as_ref().is_some_and(|answer| !answer.trim().is_empty());
    has_answer || !evidence.is_empty() || !items.is_empty() || !rows.is_empty()
}

/// Whether asking the same model again would not help, though another might do better.
fn is_beyond_the_model(code: Code) -> bool {
    use Code::*;
    matches!(code, ContextTooSmall | EmptyReply | ReplyCut | ReplyFiltered | ReplyTooLarge)
}
