//! A list: every item that fits a schema, or a label for each source.

mod borders;
mod collect;
mod marks;
mod own_words;

use std::collections::HashMap;
use std::sync::Arc;

use async_trait::async_trait;

use self::collect::collect;
use crate::evidence::Locator;
use crate::pipeline::calls::Calls;
use crate::pipeline::job::Job;
use crate::pipeline::record::Record;
use crate::pipeline::rules::{Answered, Checked, Keep, Retry, Rules};
use crate::pipeline::way::Way;
use crate::ways::quoting::{self, QUOTES, lacks_quotes, no_usable_quote, no_verified_evidence, with_rejected};
use crate::ways::value::{Found, ValueRule, fields_of};
use crate::{Assignment, Check, Citation, Draft, Error, Passage, Problem, RejectReason, Rejected, Result, split};

/// The most sources to label in one call, so that the reply fits a small model's output limit.
const SOURCES_TO_LABEL: usize = 40;

pub(super) struct Items(pub ValueRule);

#[async_trait]
impl Way for Items {
    fn split(&mut self, job: &Job, passages: Vec<Passage>) -> Result<Vec<Assignment>> {
        let max_sources = if job.blank.labels.is_empty() { usize::MAX } else { SOURCES_TO_LABEL };
        Ok(job.assignments(split::for_reading(&passages, job.part_chars(), max_sources)))
    }

    async fn combine(self: Arc<Self>, calls: &Calls, answers: Vec<Answered>, mut record: Record) -> Result<Record> {
        let combined = move |job: &Job| {
            let mut per_part = Vec::new();
            for (Answered { assignment, result }, part) in answers.iter().zip(&mut record.origin.parts) {
                let located = result.as_ref().map(|checked| self.locate(assignment, &checked.draft));
                let (items, rejected) = located.unwrap_or_default();
                part.quotes = items.len();
                record.outcome.rejected.extend(rejected);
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
            Retry::Repair => with_rejected(part, &self.locate(part, &failed.draft).1),
            Retry::Escalation => part.clone(),
        }
    }

    fn mend(&self, part: &Assignment, failed: &mut Checked, _asked: &Assignment, reply: Draft) {
        failed.discarded.extend(self.locate(part, &failed.draft).1);
        failed.draft = reply;
    }

    fn give_up(&self, part: &Assignment, failed: &Checked) -> Option<Error> {
        lacks_quotes(failed).then(|| no_verified_evidence(&self.locate(part, &failed.draft).1))
    }

    fn halve(&self, part: &Assignment) -> Option<[Assignment; 2]> {
        quoting::halve(part)
    }

    /// A source without a label is worth another try.
    fn keep(&self, part: &Assignment, checked: &Checked) -> Keep {
        let is_all_labelled = || {
            let (items, _) = self.locate(part, &checked.draft);
            part.passages.iter().all(|passage| items.iter().any(|(_, quote)| quote.words.name() == passage.name()))
        };
        if checked.problems.is_empty() && (part.labels.is_empty() || is_all_labelled()) {
            Keep::Whole
        } else {
            Keep::Nothing
        }
    }
}

/// A draft that claims anything needs an item with a valid value and a real quote.
impl Check for Items {
    fn name(&self) -> &str {
        QUOTES
    }

    fn check(&self, assignment: &Assignment, draft: &Draft) -> Vec<Problem> {
        let mut locator = Locator::new(&assignment.passages);
        let has_item = draft.items.iter().any(|item| {
            self.0.accept(&item.value).is_some() && locator.locate(&Citation::new(&item.source, &item.quote)).is_ok()
        });
        // An answer or evidence without items means that the worker found something and ignored the form.
        let has_no_answer = draft.answer.as_deref().unwrap_or_default().trim().is_empty();
        let abstains = draft.items.is_empty() && draft.evidence.is_empty() && has_no_answer;
        if has_item || abstains { Vec::new() } else { vec![no_usable_quote()] }
    }
}

impl Items {
    fn locate(&self, assignment: &Assignment, draft: &Draft) -> (Vec<Found>, Vec<Rejected>) {
        let (mut items, mut rejected) = (Vec::new(), Vec::new());
        let mut locator = Locator::new(&assignment.passages);
        let mut times_quoted = HashMap::<_, usize>::new();
        for item in &draft.items {
            *times_quoted.entry(&item.quote).or_default() += 1;
        }
        for item in &draft.items {
            let citation = Citation::new(&item.source, &item.quote);
            let mut locate = || match self.0 {
                ValueRule::Schema(_) => {
                    locator.locate_item(&citation, &fields_of(&item.value), times_quoted[&item.quote])
                }
                ValueRule::Labels(_) => locator.locate(&citation),
            };
            let value = self.0.accept(&item.value).ok_or(RejectReason::InvalidValue);
            match value.and_then(|value| Ok((value, locate()?))) {
                Ok(found) => items.push(found),
                Err(reason) => rejected.push(Rejected::new(&item.source, &item.quote, reason)),
            }
        }
        (items, rejected)
    }
}
