//! Keeps sending the next best passages while the worker has found nothing, asks for more, or has yet to see exact matches.

use std::sync::{Arc, Mutex};

use super::state::Search;
use crate::pipeline::calls::Calls;
use crate::pipeline::rules::Answered;
use crate::store::lock;
use crate::{Code, Error, ErrorStatus, Kind, Result, Stage};

/// Goes on from the first call of a searched task. `answers` ends up with the calls that read passages.
/// If searching fails after something was found, the failure is given back beside it.
pub(super) async fn read_on(
    calls: &Calls,
    search: &Arc<Mutex<Search>>,
    answers: &mut Vec<Answered>,
) -> Result<Option<Error>> {
    let job = calls.job();
    let mut calls_left = job.delegate.settings().search_calls;
    let mut latest = std::mem::take(answers);
    while !latest.is_empty() {
        calls_left -= 1;
        let mut wants_more = true;
        for answered in latest {
            let draft = answered.result.as_ref().map(|checked| &checked.draft);
            let was_for_phrases = answered.assignment.stage == Stage::Phrases;
            match draft {
                Ok(draft) => {
                    let mut search = lock(search);
                    search.add_phrases(&draft.search);
                    let is_content = !was_for_phrases && !draft.evidence.is_empty() && draft.search.is_empty();
                    wants_more &= !is_content || search.queue.has_waiting_matches();
                }
                Err(error) if is_only_a_bad_reply(error) => {}
                Err(error) if was_for_phrases => return Err(error.clone()),
                Err(_) => wants_more = false,
            }
            if !was_for_phrases {
                wants_more &= job.task.kind == Kind::Extract && !job.delegate.profile().excerpts_only;
                answers.push(answered);
            }
        }
        // Once something has been found, a further finding needs a call to merge the two.
        let has_found =
            answers.iter().flat_map(|answered| &answered.result).any(|checked| !checked.draft.evidence.is_empty());
        if !wants_more || calls_left < 1 + usize::from(has_found) {
            break;
        }
        let search = search.clone();
        latest = match calls.prepare(move |job, stop| lock(&search).next(job, stop)).await {
            Ok(assignment) => calls.ask(Vec::from_iter(assignment)).await,
            Err(mut error) if has_found => {
                error.status = ErrorStatus::Failed;
                return Ok(Some(error));
            }
            Err(error) => return Err(error),
        };
    }
    Ok(None)
}

/// Whether the next call may well go better.
fn is_only_a_bad_reply(error: &Error) -> bool {
    matches!(error.code, Code::MalformedReply | Code::EmptyReply | Code::ReplyCut | Code::NoVerifiedEvidence)
}
