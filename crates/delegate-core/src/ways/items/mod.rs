//! A list: every item that fits a schema, or a label for each source.

mod borders;
mod collect;
mod dropped;
mod marks;
mod own_words;

use std::sync::Arc;

use async_trait::async_trait;

use self::collect::collect;
use self::dropped::Sorted;
use crate::pipeline::calls::Calls;
use crate::pipeline::job::Job;
use crate::pipeline::record::Record;
use crate::pipeline::rules::{Answered, Checked, Keep, Retry, Rules};
use crate::pipeline::way::Way;
use crate::ways::quoting::{self, QUOTES, lacks_quotes, no_usable_quote, no_verified_evidence, with_rejected};
use crate::ways::value::ValueRule;
use crate::{Assignment, Check, Draft, Error, Passage, Problem, Result, split};

/// The most sources to label in one call, so that the reply fits a small model's output limit.
const SOURCES_TO_LABEL: usize = 40;

pub(super) struct Items(pub ValueRule);

#[async_trait]
impl Way for Items {
    fn split(&mut self, job: &Job, passages: Vec<Passage>) -> Result<Vec<Assignment>> {
        self.0.follow(&job.blank)?;
        let max_sources = if job.blank.labels.is_empty() { usize::MAX } else { SOURCES_TO_LABEL };
        Ok(job.assignments(split::for_reading(&passages, job.part_chars(), max_sources)))
    }

    async fn combine(self: Arc<Self>, calls: &Calls, answers: Vec<Answered>, mut record: Record) -> Result<Record> {
        let combined = move |job: &Job| {
            let mut per_part = Vec::new();
            for (Answered { assignment, result }, part) in answers.iter().zip(&mut record.origin.parts) {
                let sorted = result.as_ref().map(|checked| self.sort(assignment, &checked.draft)).unwrap_or_default();
                record.outcome.rejected.extend(sorted.rejected());
                let items: Vec<_> = sorted.usable.into_iter().map(|(_, found)| found).collect();
                part.quotes = items.len();
                per_part.push((&**assignment, items));
            }
            collect(job, &self.0, per_part, &mut record);
            record
        };
        calls.compute(combined).await
    }
}

impl Rules for Items {
    fn checks(&self) -> Vec<&dyn Check> {
        vec![self]
    }

    fn retry(&self, part: &Assignment, failed: &Checked, retry: Retry) -> Assignment {
        match retry {
            Retry::Repair => with_rejected(part, &self.sort(part, &failed.draft).rejected()),
            Retry::Escalation => part.clone(),
        }
    }

    /// A reply may give all the items again or only the mended ones, so it adds to what was there.
    fn mend(&self, part: &Assignment, failed: &mut Checked, asked: &Assignment, mut reply: Draft) {
        let (earlier, later) = (self.sort(part, &failed.draft), self.sort(part, &reply));
        let mut missing = earlier.missing_from(&later, part);
        // The next worker reads afresh, and need not find what this one made up.
        let is_repair = asked.repair.is_some();
        let unmended = if is_repair { earlier.unmended_by(&later, missing.len(), part) } else { Vec::new() };
        // A check of the program's own may have objected to the very items that are now left out.
        if failed.problems.iter().any(|problem| problem.check != QUOTES) {
            missing.clear();
        }
        if !missing.is_empty() {
            reply.uncertainties.splice(..0, failed.draft.uncertainties.iter().cloned());
        }
        reply.items.splice(..0, missing);
        reply.items.extend(unmended);
        let still_rejected = self.sort(part, &reply).rejected();
        failed.discarded.extend(earlier.rejected().into_iter().filter(|rejected| !still_rejected.contains(rejected)));
        failed.draft = reply;
    }

    fn give_up(&self, part: &Assignment, failed: &Checked) -> Option<Error> {
        let sorted = self.sort(part, &failed.draft);
        (lacks_quotes(failed) && sorted.usable.is_empty()).then(|| no_verified_evidence(&sorted.rejected()))
    }

    fn halve(&self, part: &Assignment) -> Option<[Assignment; 2]> {
        quoting::halve(part)
    }

    /// A source without a label is worth another try.
    fn keep(&self, part: &Assignment, checked: &Checked) -> Keep {
        let is_all_labelled = || self.sort(part, &checked.draft).labels_all(part);
        if checked.problems.is_empty() && (part.labels.is_empty() || is_all_labelled()) {
            Keep::Whole
        } else {
            Keep::Nothing
        }
    }
}

/// Every item needs a valid value and a real quote.
impl Check for Items {
    fn name(&self) -> &str {
        QUOTES
    }

    fn check(&self, assignment: &Assignment, draft: &Draft) -> Vec<Problem> {
        // An answer or evidence without items means that the worker found something and ignored the form.
        let has_answer = !draft.answer.as_deref().unwrap_or_default().trim().is_empty();
        if draft.items.is_empty() && (has_answer || !draft.evidence.is_empty()) {
            return vec![no_usable_quote()];
        }
        Vec::from_iter(self.sort(assignment, draft).problem(&self.0, assignment))
    }
}

impl Items {
    fn sort<'a>(&self, part: &Assignment, draft: &'a Draft) -> Sorted<'a> {
        Sorted::of(&self.0, part, draft)
    }
}
