//! Turns a session that has ended, however it did, into a stored result.

use delegate_core::{Code, OutcomeStatus, Result, SkipReason};

use super::session::{Answer, Session};
use super::{Work, words};
use crate::guard::Guard;
use crate::patch::{Collected, Patch};
use crate::result::{AgentResult, PatchState, PatchSummary};
use crate::{Access, records};

impl Work {
    pub(super) fn conclude(self, ended: Result<Answer>) -> Result<AgentResult> {
        let Self { session, store, origin, mut result } = self;
        let Session { process, guard, folder, meter, transcript, tool_calls, denied, .. } = session;
        result.outcome.notes.clear();
        // The watchdog deletes the copy once the process is dropped, so it is read first.
        let patch = guard.as_ref().and_then(|guard| add_findings(&mut result, guard));
        // The guard lives to the end: deleting a large copy takes a while, and must not delay the store.
        drop(process);

        let was_sent = meter.has_charged();
        let (reservation, usage) = meter.close();
        (result.tool_calls, result.denied) = (tool_calls, denied);
        let outcome = &mut result.outcome;
        outcome.usage = usage;
        outcome.model = transcript.model.clone().or(outcome.model.take());
        match ended {
            Ok(answer) => (outcome.answer, result.value) = (answer.text, answer.value),
            Err(mut cause) => {
                cause.request_sent = Some(was_sent);
                outcome.answer = words::presentable(&transcript.so_far, &folder);
                outcome.cause = Some(cause);
            }
        }
        let loses_text = outcome.skipped.iter().any(|skipped| skipped.reason.loses_text());
        let is_whole = outcome.cause.is_none() && result.withheld.is_empty() && !loses_text;
        outcome.status = if is_whole { OutcomeStatus::Complete } else { OutcomeStatus::Partial };

        let has_changed = patch.is_some() || (result.access == Access::Full && tool_calls > 0);
        let was_stopped = |code| {
            matches!(
                code,
                Code::Timeout | Code::Cancelled | crate::codes::TURN_LIMIT | crate::codes::ACCESS_NOT_GRANTED
            )
        };
        if let Some(failure) = outcome.cause.clone().filter(|cause| !has_changed && !was_stopped(cause.code)) {
            outcome.answer.clear();
            store.write(|transaction| records::end(transaction, &origin, &result, None, Some(&failure)))?;
            return Err(failure);
        }
        let stored =
            reservation.finish_with(0, |transaction| records::end(transaction, &origin, &result, patch.as_ref(), None));
        if let Err(error) = stored {
            result.outcome.id = None;
            result.outcome.notes.push(format!("This result was not stored. {}", error.message));
        }
        Ok(result)
    }
}

/// Adds what the copy left out and what was changed in it. Returns the patch, if there is one.
fn add_findings(result: &mut AgentResult, guard: &Guard) -> Option<Patch> {
    let Collected { patch, changes, diff, withheld, notes } = guard.collect();
    let outcome = &mut result.outcome;
    outcome.skipped.clone_from(&guard.scratch.skipped);
    outcome.ignored = guard.scratch.ignored;
    outcome.redacted += guard.scratch.redacted;
    outcome.notes.extend(notes);
    if outcome.skipped.iter().any(|skipped| skipped.reason == SkipReason::Undecodable) {
        outcome.notes.push("To include files that are not UTF-8, name their `encoding`, such as gbk.".to_owned());
    }
    result.withheld = withheld;
    result.patch = (!changes.is_empty()).then_some(PatchSummary { state: PatchState::Unapplied, files: changes, diff });
    result.patch.is_some().then_some(patch)
}
