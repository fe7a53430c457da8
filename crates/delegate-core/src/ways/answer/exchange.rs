//! Asks a question about some passages, and checks that the answer rests on their words.

use super::beside::{BEARING, quotes_beside_the_answer};
use super::finding::Finding;
use super::repair;
use crate::ways::quoting::{self, QUOTES, no_usable_quote, no_verified_evidence, with_rejected};
use crate::{Assignment, Code, Draft, Exchange, Judged, Problem, RejectReason, Retry, Stage, Verdict};

/// The name of the check that the last call gives an answer.
const LOOKS: &str = "looks";

pub(in crate::ways) struct Asking(pub Assignment);

impl Exchange for Asking {
    type Reply = Finding;

    fn assignment(&self) -> &Assignment {
        &self.0
    }

    fn judge(&self, draft: &Draft) -> Verdict<Finding> {
        // Nothing can be claimed from a map.
        if self.0.stage == Stage::Phrases {
            return Verdict::new(Finding::default(), []);
        }
        let finding = Finding::of(&self.0, draft);
        if !draft.look.is_empty() && self.0.may_look() {
            return Verdict::new(finding, []);
        }
        if !draft.look.is_empty() && !self.0.rounds.is_empty() && !finding.is_relevant() {
            let problem =
                Problem::new("It asked for more to look at after the last call (search_calls), and gave no answer.");
            return Verdict::new(finding, [problem.found_by(LOOKS)]);
        }
        if self.lacks_quotes(&finding) {
            let failure = no_verified_evidence(&finding.rejected);
            return Verdict::new(finding, [no_usable_quote()]).or_fail(failure);
        }
        // A figure that was worked out stands in no sentence.
        let is_worked_out = !draft.compute.is_empty() || self.0.rounds.iter().any(|round| round.has_computed);
        let beside = (!is_worked_out).then(|| quotes_beside_the_answer(&self.0, draft, &finding.evidence)).flatten();
        let problems = Vec::from_iter(finding.sums.problems.iter().cloned().chain(beside));
        Verdict::new(finding, problems)
    }

    fn ask_again(&self, failed: &Judged<Finding>, retry: Retry) -> Assignment {
        if retry == Retry::Escalation {
            return self.0.clone();
        }
        // Without its rounds, the request does not speak of looks at all.
        if has_failed(failed, LOOKS) {
            // The results of queries stand only in the rounds.
            let has_computed = self.0.rounds.iter().any(|round| round.has_computed);
            return if has_computed { self.0.clone() } else { self.0.with_passages(self.0.passages.clone()) };
        }
        let may_pick = (has_failed(failed, QUOTES) || has_failed(failed, BEARING)) && failed.draft.compute.is_empty();
        let picking = may_pick.then(|| repair::request(&self.0, &failed.draft)).flatten();
        picking.unwrap_or_else(|| with_rejected(&self.0, &failed.reply.rejected))
    }

    fn join(&self, failed: &mut Judged<Finding>, asked: &Assignment, reply: Draft) {
        let mut mended = if asked.earlier_answer.is_some() { repair::accept(&self.0, asked, reply) } else { reply };
        // An answer with a real quote and a doubt is worth more than none.
        if has_failed(failed, BEARING) && !Finding::of(&self.0, &mended).is_relevant() {
            return;
        }
        if asked.earlier_answer.is_some() && !mended.evidence.is_empty() {
            mended.show = std::mem::take(&mut failed.draft.show);
        }
        failed.discarded.append(&mut failed.reply.rejected);
        failed.draft = mended;
    }

    fn halves(&self, cause: Code) -> Option<[Self; 2]> {
        (cause == Code::ContextTooSmall).then(|| quoting::halve(&self.0, Self))?
    }
}

impl Asking {
    /// An answer needs at least one quote that is in the sources. A part may have nothing to say, but a merge may not.
    fn lacks_quotes(&self, finding: &Finding) -> bool {
        let is_merge = !self.0.findings.is_empty();
        let claims_something =
            finding.answer.is_some() || finding.rejected.iter().any(|quote| quote.reason != RejectReason::Empty);
        (is_merge && finding.answer.is_none()) || (claims_something && !finding.is_relevant())
    }
}

fn has_failed(judged: &Judged<Finding>, check: &str) -> bool {
    judged.problems.iter().any(|problem| problem.check == check)
}
