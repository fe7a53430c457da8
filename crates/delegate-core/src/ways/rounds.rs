//! A search for a worker that cannot look: a call for phrases if there are none, and one with the best passages.

use super::quoting;
use crate::{Aim, Answered, Assignment, Code, Context, Draft, Error, Exchange, Outcome, Result, Stage, Verdict};

/// The answers of the call that read passages, and the result that starts from them.
pub(super) async fn search<E: Exchange>(
    cx: &mut Context,
    aim: Aim,
    exchange_for: fn(Assignment) -> E,
) -> Result<(Vec<Answered<E>>, Outcome)> {
    let mut next = cx.search_on(aim)?;
    if let Some(for_phrases) = next.take_if(|assignment| assignment.stage == Stage::Phrases) {
        ask_for_phrases(cx, for_phrases).await?;
        next = cx.search_on(aim).map_err(|error| error.sent(Some(cx.has_sent())))?;
    }
    let answers = match next {
        Some(assignment) => cx.ask(exchange_for(assignment)).await?,
        None => Vec::new(),
    };
    let outcome = cx.outcome(&answers)?;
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

/// Whether the next call may well go better.
pub(super) fn is_only_a_bad_reply(error: &Error) -> bool {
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
