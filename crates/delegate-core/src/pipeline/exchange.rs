//! One thing to ask a worker, and how to judge what comes back.

use serde_json::Value;

use crate::{Assignment, Code, Draft, Error, Outcome, Problem, Rejected, Result};

/// What a [`Way`](crate::Way) gives to [`Context::ask`](crate::Context::ask). Every method may block.
pub trait Exchange: Sized + Send + Sync + 'static {
    /// What the way makes of a draft.
    type Reply: Send + Sync + 'static;

    /// What the worker is given.
    fn assignment(&self) -> &Assignment;

    /// Reads a draft and checks it. Cached drafts come here too, and the program's own checks run afterwards.
    fn judge(&self, draft: &Draft) -> Verdict<Self::Reply>;

    /// The request that should mend a draft's problems. Their messages are added to a repair.
    fn ask_again(&self, _failed: &Judged<Self::Reply>, _retry: Retry) -> Assignment {
        self.assignment().clone()
    }

    /// Puts the reply to that request into the draft that failed, which is then judged again.
    fn join(&self, failed: &mut Judged<Self::Reply>, _asked: &Assignment, reply: Draft) {
        failed.draft = reply;
    }

    /// Two smaller exchanges, if they could escape `cause`: [`Code::ContextTooSmall`] or [`Code::ReplyCut`].
    fn halves(&self, _cause: Code) -> Option<[Self; 2]> {
        None
    }

    /// What may be cached of a draft.
    fn to_cache(&self, judged: &Judged<Self::Reply>) -> Keep {
        if judged.problems.is_empty() { Keep::Whole } else { Keep::Nothing }
    }
}

/// What [`Exchange::judge`] finds.
#[derive(Debug)]
pub struct Verdict<R> {
    reply: R,
    problems: Vec<Problem>,
    failure: Option<Error>,
}

impl<R> Verdict<R> {
    /// With no problems the draft passes. Otherwise it is asked for again, and any that remain are reported with it.
    pub fn new(reply: R, problems: impl IntoIterator<Item = Problem>) -> Self {
        Self { reply, problems: problems.into_iter().collect(), failure: None }
    }

    /// Makes the exchange fail with `error` if this draft, which has problems, is the last.
    #[must_use]
    pub fn or_fail(self, error: Error) -> Self {
        Self { failure: Some(error), ..self }
    }

    pub(super) fn on(self, draft: Draft, discarded: Vec<Rejected>) -> Judged<R> {
        let Self { reply, problems, failure } = self;
        Judged { reply, draft, discarded, problems, failed_added_check: false, failure }
    }
}

/// A draft that has been through every check.
#[derive(Debug)]
pub struct Judged<R> {
    /// What the exchange made of it.
    pub reply: R,
    /// The worker's own words.
    pub draft: Draft,
    /// The quotes of earlier attempts that could not be used.
    pub discarded: Vec<Rejected>,
    /// What is wrong with it: first the exchange's own findings, and then those of the program's checks.
    pub problems: Vec<Problem>,
    /// Whether a [`Check`](crate::Check) of the program's failed. It cannot say which piece of the draft is at fault.
    pub failed_added_check: bool,
    pub(super) failure: Option<Error>,
}

/// An exchange, and what came of it.
pub struct Answered<E: Exchange> {
    /// The exchange that was asked, or a half of it.
    pub exchange: E,
    /// The best draft, or why there is none.
    pub result: Result<Judged<E::Reply>>,
}

impl<E: Exchange> Answered<E> {
    /// Adds to a result what the draft leaves open or got wrong.
    pub fn add_warnings(&self, outcome: &mut Outcome) {
        let Ok(judged) = &self.result else { return };
        outcome.problems.extend_from_slice(&judged.problems);
        outcome.rejected.extend_from_slice(&judged.discarded);
        for uncertainty in &judged.draft.uncertainties {
            if !outcome.uncertainties.iter().rev().take(100).any(|known| known == uncertainty) {
                outcome.uncertainties.push(uncertainty.clone());
            }
        }
    }
}

/// Who is asked again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Retry {
    /// The worker that wrote the draft.
    Repair,
    /// The next worker, which has seen nothing.
    Escalation,
}

/// What goes into the cache.
#[derive(Debug)]
pub enum Keep {
    /// The same assignment is sent again next time.
    Nothing,
    /// The draft, for the same assignment.
    Whole,
    /// Values under ids of the way's own, for [`Context::cached_pieces`](crate::Context::cached_pieces).
    Pieces(Vec<(String, Value)>),
}
