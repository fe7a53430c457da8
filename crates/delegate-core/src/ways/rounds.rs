//! Searching in rounds: sends the next best passages while the worker has found nothing, asks for more,
//! or has yet to see exact matches.

use super::quoting;
use crate::{
    Aim, Answered, Assignment, Code, Context, Draft, Error, ErrorStatus, Exchange, Outcome, Result, Stage, Verdict,
};

/// The answers of the calls that read passages, and the result that starts from them.
pub(super) async fn search<E: Exchange>(
    cx: &mut Context,
    aim: Aim,
    exchange_for: fn(Assignment) -> E,
) -> Result<(Vec<Answered<E>>, Outcome)> {
    let mut calls_left = cx.delegate().settings().search_calls;
    let may_read_on = aim == Aim::Answer && !cx.delegate().profile().excerpts_only;
    let (mut answers, mut cut_short) = (Vec::<Answered<E>>::new(), None);
    let mut next = cx.search_on(aim)?;
    while let Some(assignment) = next {
        calls_left -= 1;
        if assignment.stage == Stage::Phrases {
            ask_for_phrases(cx, assignment).await?;
        } else {
            let latest = cx.ask(exchange_for(assignment)).await?;
            let mut wants_more = may_read_on;
            for answered in &latest {
                wants_more &= leaves_more_to_read(cx, answered);
            }
            answers.extend(latest);
            if !wants_more {
                break;
            }
        }
        // Once something has been found, a further finding needs a call to merge the two.
        let mut drafts = answers.iter().flat_map(|answered| &answered.result).map(|judged| &judged.draft);
        let has_found = drafts.any(|draft| !draft.evidence.is_empty());
        if calls_left < 1 + usize::from(has_found) {
            break;
        }
        next = match cx.search_on(aim).map_err(|error| error.sent(Some(cx.has_sent()))) {
            Err(mut error) if has_found => {
                error.status = ErrorStatus::Failed;
                cut_short = Some(error);
                None
            }
            next => next?,
        };
    }
    let mut outcome = cx.outcome(&answers)?;
    outcome.cause = outcome.cause.or(cut_short);
    Ok((answers, outcome))
}

async fn ask_for_phrases(cx: &mut Context, assignment: Assignment) -> Result<()> {
    for answered in cx.ask(Phrases(assignment)).await? {
        match answered.result {
            Ok(judged) => cx.search_also_for(&judged.draft.search),
            Err(error) if is_only_a_bad_reply(&error) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// Takes in the phrases that the worker asks for, and says whether another round could add something.
fn leaves_more_to_read<E: Exchange>(cx: &mut Context, answered: &Answered<E>) -> bool {
    match &answered.result {
        Ok(judged) => {
            cx.search_also_for(&judged.draft.search);
            judged.draft.evidence.is_empty() || !judged.draft.search.is_empty() || cx.has_unsent_matches()
        }
        Err(error) => is_only_a_bad_reply(error),
    }
}

/// Whether the next call may well go better.
fn is_only_a_bad_reply(error: &Error) -> bool {
    matches!(error.code, Code::MalformedReply | Code::EmptyReply | Code::ReplyCut | Code::NoVerifiedEvidence)
}

/// Asks which words to search for. The reply claims nothing, so there is nothing to check.
struct Phrases(Assignment);

impl Exchange for Phrases {
    type Reply = ();

    fn assignment(&self) -> &Assignment {
        &self.0
    }

    fn judge(&self, _draft: &Draft) -> Verdict<()> {
        Verdict::new((), [])
    }

    fn halves(&self, cause: Code) -> Option<[Self; 2]> {
        (cause == Code::ContextTooSmall).then(|| quoting::halve(&self.0, Self))?
    }
}
