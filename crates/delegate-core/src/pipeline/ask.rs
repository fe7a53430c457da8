//! Gets a checked draft for one exchange: from the cache, or by attempt, repair and the next worker.

use std::collections::HashSet;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures_util::FutureExt;

use super::channel::Channel;
use super::exchange::{Answered, Exchange, Judged, Keep, Retry};
use super::part::Part;
use super::send::Calls;
use crate::stop::{broke_off, out_of_time};
use crate::store::{Cached, Key};
use crate::{Assignment, Code, Draft, Error, Rejected, Result, Stage};

/// A repair request names at most this many problems.
const MAX_NAMED_PROBLEMS: usize = 40;

/// Answers a part. One that is too much for the model is halved, and so gives several answers. Its steps block.
pub(super) async fn ask<E: Exchange>(calls: Arc<Calls>, mut part: Part<E>) -> Vec<Answered<E>> {
    let _turn = match part.place_in_queue.take() {
        Some(place) => calls.unless_ended(calls.first().turn(place)).await.ok(),
        None => None,
    };
    let (mut waiting, mut answers) = (vec![part], Vec::new());
    while let Some(mut part) = waiting.pop() {
        if let Some(cached) = part.cached.take() {
            answers.push(Answered { exchange: part.exchange, result: Ok(cached) });
            continue;
        }
        if let Some(halves) = calls.first().too_large().foresee(&part).and_then(|cause| part.halves(cause)) {
            waiting.extend(with_cached(&calls, halves).into_iter().rev());
            continue;
        }
        let result = AssertUnwindSafe(ask_each_worker(&calls, &part)).catch_unwind().await;
        let result = result.unwrap_or_else(|_| Err(broke_off()));
        match result.as_ref().err().and_then(|error| part.halves(error.code)) {
            Some(halves) => {
                calls.first().forgive_failures();
                waiting.extend(with_cached(&calls, halves).into_iter().rev());
            }
            None => answers.push(Answered { exchange: part.exchange, result }),
        }
    }
    answers
}

/// Each worker in turn gets an attempt and a repair, until a draft passes or nobody is left to ask.
async fn ask_each_worker<E: Exchange>(calls: &Arc<Calls>, part: &Part<E>) -> Result<Judged<E::Reply>> {
    calls.check_not_ended()?;
    let mut attempts =
        Attempts { calls, part, best: None, failure: None, failed_escalation: None, authors: Vec::new() };
    let channels = calls.channels_for(part.exchange.assignment());
    for (position, channel) in channels.iter().enumerate() {
        // The caller holds the first worker's turn.
        let _turn = match channel.is_first() {
            true => None,
            false => calls.unless_ended(channel.turn(channel.join_queue())).await?,
        };
        let has_next = position + 1 < channels.len();
        let mut next = attempts.make(channel, Retry::Escalation, has_next).await;
        if next == Next::Repair {
            next = attempts.make(channel, Retry::Repair, has_next).await;
        }
        if next == Next::Finish {
            break;
        }
    }
    attempts.finish()
}

/// What follows an attempt.
#[derive(PartialEq, Eq)]
enum Next {
    Repair,
    Escalate,
    Finish,
}

/// What has come of one part so far.
struct Attempts<'a, E: Exchange> {
    calls: &'a Arc<Calls>,
    part: &'a Part<E>,
    best: Option<Judged<E::Reply>>,
    /// Why the last call gave no draft.
    failure: Option<Error>,
    /// Why a draft with problems stands, though there was a next worker to ask.
    failed_escalation: Option<String>,
    /// The models that had a hand in `best`.
    authors: Vec<String>,
}

impl<E: Exchange> Attempts<'_, E> {
    async fn make(&mut self, channel: &Channel, retry: Retry, has_next: bool) -> Next {
        let asked = self.request(retry);
        let is_planned = channel.is_first() && retry != Retry::Repair;
        match self.calls.send(channel, &asked, is_planned).await {
            Ok(reply) => self.take_reply(channel, &asked, reply, retry == Retry::Repair && has_next),
            Err(error) if is_planned => self.take_failure(channel, error),
            Err(error) => self.take_failure(channel, error.sent(Some(true))),
        }
    }

    /// The part itself, or what would mend the best draft so far.
    fn request(&self, retry: Retry) -> Assignment {
        let exchange = &self.part.exchange;
        let mut asked = match &self.best {
            Some(failed) => exchange.ask_again(failed, retry),
            None => exchange.assignment().clone(),
        };
        if retry == Retry::Repair {
            let problems = self.best.iter().flat_map(|failed| &failed.problems).map(|problem| &problem.message);
            let problems = self.failure.iter().map(|failure| &failure.message).chain(problems);
            asked.problems = problems.take(MAX_NAMED_PROBLEMS).cloned().collect();
            asked.repair.get_or_insert_default();
        }
        asked
    }

    /// Joins a reply to the draft before it, judges the whole, and caches what passed.
    fn take_reply(&mut self, channel: &Channel, asked: &Assignment, reply: Draft, may_pass_on: bool) -> Next {
        let exchange = &self.part.exchange;
        // Excerpts take the place of all that came before.
        self.authors.retain(|_| !channel.picks_excerpts());
        self.authors.extend(reply.model.clone());
        self.failure = None;

        let mut cached_before = HashSet::new();
        let judged = match self.best.take() {
            None => judge(self.calls, exchange, reply, Vec::new()),
            Some(mut failed) => {
                if let Keep::Pieces(pieces) = exchange.to_cache(&failed) {
                    cached_before.extend(pieces.into_iter().map(|(id, _)| id));
                }
                let had_claims = has_claims(&failed.draft);
                exchange.join(&mut failed, asked, reply);
                // The worker withdrew its draft. Caching that would keep later runs from the next worker.
                if may_pass_on && had_claims && !has_claims(&failed.draft) {
                    self.authors.clear();
                    return Next::Escalate;
                }
                judge(self.calls, exchange, failed.draft, failed.discarded)
            }
        };
        self.cache(channel, &judged, &cached_before);
        let next = if judged.problems.is_empty() { Next::Finish } else { Next::Repair };
        (self.best, self.failed_escalation) = (Some(judged), None);
        next
    }

    /// The pieces that were `cached_before` stay under the worker that wrote them, which may not be this one.
    fn cache(&self, channel: &Channel, judged: &Judged<E::Reply>, cached_before: &HashSet<String>) {
        if self.calls.delegate.settings().cache_hours == 0 {
            return;
        }
        let entries = match self.part.exchange.to_cache(judged) {
            Keep::Nothing => return,
            Keep::Whole => vec![(channel.key().and(self.part.key), Cached::to_json(&judged.draft, &judged.discarded))],
            Keep::Pieces(pieces) => {
                let new = pieces.iter().filter(|(id, _)| !cached_before.contains(id));
                new.map(|(id, value)| (channel.key().and(Key::of_piece(id)), value.to_string())).collect()
            }
        };
        self.calls.cache(entries);
    }

    fn take_failure(&mut self, channel: &Channel, mut error: Error) -> Next {
        use Code::*;
        let code = error.code;
        if !channel.is_first() && code != MalformedReply {
            error.message = format!("Escalating to {} failed. {}", channel.name(), error.message);
            self.failed_escalation = Some(error.message.clone());
        }
        self.failure = Some(error);
        match code {
            MalformedReply => Next::Repair,
            // Retry in two halves before escalating: that is cheaper.
            _ if self.best.is_none() && self.part.halves(code).is_some() => {
                channel.too_large().note(self.part, code);
                Next::Finish
            }
            // Asking the same model again would not help, though another might do better.
            ContextTooSmall | EmptyReply | ReplyCut | ReplyFiltered | ReplyTooLarge => Next::Escalate,
            _ => Next::Finish,
        }
    }

    fn finish(self) -> Result<Judged<E::Reply>> {
        let Some(mut best) = self.best else { return Err(self.failure.unwrap_or_else(out_of_time)) };
        if !best.problems.is_empty() {
            // A repair that the deadline cut off is work that is still to do.
            if let Some(late) = self.failure.clone().filter(|failure| failure.code == Code::DeadlineExceeded) {
                return Err(late);
            }
            if let Some(useless) = best.failure.take() {
                return Err(self.failure.filter(|failure| failure.code != Code::MalformedReply).unwrap_or(useless));
            }
            self.calls.note_failed_escalation(self.failed_escalation);
        }
        self.calls.credit(&self.authors);
        Ok(best)
    }
}

fn has_claims(Draft { answer, evidence, items, rows, .. }: &Draft) -> bool {
    let has_answer = answer.as_ref().is_some_and(|answer| !answer.trim().is_empty());
    has_answer || !evidence.is_empty() || !items.is_empty() || !rows.is_empty()
}

/// Runs the exchange's own checks, and then the program's.
fn judge<E: Exchange>(calls: &Calls, exchange: &E, draft: Draft, discarded: Vec<Rejected>) -> Judged<E::Reply> {
    let assignment = exchange.assignment();
    let mut judged = exchange.judge(&draft).on(draft, discarded);
    // Phrases and looks claim nothing.
    let only_looks = assignment.may_look() && !judged.draft.look.is_empty() && !has_claims(&judged.draft);
    for check in calls.delegate.plugins().checks.iter().filter(|_| assignment.stage != Stage::Phrases && !only_looks) {
        let problems = check.check(assignment, &judged.draft);
        judged.failed_added_check |= !problems.is_empty();
        judged.problems.extend(problems.into_iter().map(|problem| problem.found_by(check.name())));
    }
    for problem in judged.problems.iter_mut().filter(|problem| problem.span.source.is_empty()) {
        problem.span = assignment.passages.first().map(|first| first.span()).unwrap_or_default();
    }
    tracing::debug!(problems = judged.problems.len(), "checked");
    judged
}

/// Looks the parts up in the cache.
pub(super) fn with_cached<E: Exchange>(calls: &Calls, mut parts: Vec<Part<E>>) -> Vec<Part<E>> {
    let drafts = calls.cached_drafts(parts.iter().map(|part| part.key).collect());
    take_hits(calls, &mut parts, drafts);
    parts
}

/// Gives each part its cached draft, if that passes today's checks.
pub(super) fn take_hits<E: Exchange>(calls: &Calls, parts: &mut [Part<E>], drafts: Vec<Option<Cached>>) {
    for (part, cached) in parts.iter_mut().zip(drafts) {
        let Some(Cached { draft, discarded }) = cached.filter(|_| calls.stop.check().is_ok()) else { continue };
        let judged = judge(calls, &part.exchange, draft, discarded);
        if judged.problems.is_empty() {
            calls.note_hit(judged.draft.model.as_deref());
            part.cached = Some(judged);
        }
    }
}
