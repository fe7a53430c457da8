//! What the code that makes calls needs from a way of working: what to check, and what to do about a failure.

use std::sync::Arc;

use serde_json::Value;

use crate::{Assignment, Check, Draft, Error, Problem, Rejected, Result};

/// An assignment, and what came of it.
pub(crate) struct Answered {
    pub assignment: Arc<Assignment>,
    pub result: Result<Checked>,
}

/// The best draft so far for one assignment.
#[derive(Clone, Debug, Default)]
pub(crate) struct Checked {
    pub draft: Draft,
    /// The quotes of earlier attempts that could not be used.
    pub discarded: Vec<Rejected>,
    /// What the checks find wrong with it.
    pub problems: Vec<Problem>,
}

/// Who is asked again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Retry {
    /// The worker that wrote the draft.
    Repair,
    /// The next worker, which has seen nothing.
    Escalation,
}

/// What goes into the cache.
pub(crate) enum Keep {
    Nothing,
    /// The draft, for the same assignment.
    Whole,
    /// Values under ids of the way's own, for [`Job::cached_pieces`](super::job::Job::cached_pieces).
    Pieces(Vec<(String, Value)>),
}

/// In each call, `part` is the assignment as it was split. All may block.
pub(crate) trait Rules: Send + Sync + 'static {
    /// The built-in checks. The program's own run after them.
    fn checks(&self) -> Vec<&dyn Check>;

    /// Whether the first part must be answered before the others start.
    fn goes_first(&self, _part: &Assignment) -> bool {
        false
    }

    /// Adds what earlier answers have settled to a request that is about to be sent. It must not block.
    fn brief(&self, _asked: &mut Assignment) {}

    /// The request that should mend a draft's problems. The pipeline adds their messages to a repair.
    fn retry(&self, part: &Assignment, _failed: &Checked, _retry: Retry) -> Assignment {
        part.clone()
    }

    /// Joins the reply to a request from `retry` with the draft that failed. The result is checked against `part`.
    fn mend(&self, _part: &Assignment, failed: &mut Checked, _asked: &Assignment, reply: Draft) {
        failed.draft = reply;
    }

    /// Why a draft that still has problems is of no use at all. Otherwise it is used, and they are reported.
    fn give_up(&self, _part: &Assignment, _failed: &Checked) -> Option<Error> {
        None
    }

    /// Two smaller assignments, for a model that could not take in this one.
    fn halve(&self, _part: &Assignment) -> Option<[Assignment; 2]> {
        None
    }

    fn keep(&self, _part: &Assignment, checked: &Checked) -> Keep {
        if checked.problems.is_empty() { Keep::Whole } else { Keep::Nothing }
    }
}
