//! Asks for the items of some passages. Each needs a valid value and a real quote.

use std::sync::Arc;

use super::dropped::Sorted;
use crate::ways::quoting::{self, QUOTES, no_usable_quote, no_verified_evidence, with_rejected};
use crate::ways::value::ValueRule;
use crate::{Assignment, Code, Draft, Exchange, Judged, Keep, Retry, Verdict};

pub(super) struct Listing {
    pub rule: Arc<ValueRule>,
    pub part: Assignment,
}

impl Exchange for Listing {
    type Reply = Sorted;

    fn assignment(&self) -> &Assignment {
        &self.part
    }

    fn judge(&self, draft: &Draft) -> Verdict<Sorted> {
        let sorted = self.sort(draft);
        // An answer or evidence without items means that the worker found something and ignored the form.
        let has_answer = !draft.answer.as_deref().unwrap_or_default().trim().is_empty();
        let problem = if draft.items.is_empty() && (has_answer || !draft.evidence.is_empty()) {
            Some(no_usable_quote())
        } else {
            sorted.problem(&self.rule, &self.part).map(|problem| problem.found_by(QUOTES))
        };
        if problem.is_some() && sorted.usable.is_empty() {
            let failure = no_verified_evidence(&sorted.rejected());
            return Verdict::new(sorted, problem).or_fail(failure);
        }
        Verdict::new(sorted, problem)
    }

    fn ask_again(&self, failed: &Judged<Sorted>, retry: Retry) -> Assignment {
        match retry {
            Retry::Repair => with_rejected(&self.part, &failed.reply.rejected()),
            Retry::Escalation => self.part.clone(),
        }
    }

    /// A reply may give all the items again or only the mended ones, so it adds to what was there.
    fn join(&self, failed: &mut Judged<Sorted>, asked: &Assignment, mut reply: Draft) {
        let (earlier, later) = (&failed.reply, self.sort(&reply));
        let mut missing = earlier.missing_from(&later, &self.part);
        // The next worker reads afresh, and need not find what this one made up.
        let is_repair = asked.repair.is_some();
        let unmended = if is_repair { earlier.unmended_by(&later, missing.len(), &self.part) } else { Vec::new() };
        // A check of the program's own may have objected to the very items that are now left out.
        if failed.failed_added_check {
            missing.clear();
        }
        if !missing.is_empty() {
            reply.uncertainties.splice(..0, failed.draft.uncertainties.iter().cloned());
        }
        reply.items.splice(..0, missing);
        reply.items.extend(unmended);
        let still_rejected = self.sort(&reply).rejected();
        failed.discarded.extend(earlier.rejected().into_iter().filter(|rejected| !still_rejected.contains(rejected)));
        failed.draft = reply;
    }

    fn halves(&self, cause: Code) -> Option<[Self; 2]> {
        // Half of a source would need its one label just as the whole does.
        let would_shorten_the_reply = self.part.labels.is_empty() || self.part.passages.len() > 1;
        let half = |part| Self { rule: self.rule.clone(), part };
        (cause != Code::ReplyCut || would_shorten_the_reply).then(|| quoting::halve(&self.part, half))?
    }

    /// A source without a label is worth another try.
    fn to_cache(&self, judged: &Judged<Sorted>) -> Keep {
        let is_whole = self.part.labels.is_empty() || judged.reply.labels_all(&self.part);
        if judged.problems.is_empty() && is_whole { Keep::Whole } else { Keep::Nothing }
    }
}

impl Listing {
    fn sort(&self, draft: &Draft) -> Sorted {
        Sorted::of(&self.rule, &self.part, draft)
    }
}
