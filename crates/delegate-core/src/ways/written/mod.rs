//! Translations and rewrites. The worker gets numbered segments, and we keep each file's structure.
//!
//! `plan` finds the segments that are not cached and packs them into calls, `checks` judges each
//! segment of a reply, and `assemble` puts those that passed back into their files.

mod amounts;
mod assemble;
mod call;
mod checks;
mod draft;
mod echo;
mod ending;
mod figures;
mod measure;
mod phrases;
mod plan;
mod reading;
mod terms;
mod whole;

use std::collections::BTreeSet;
use std::sync::Arc;

use async_trait::async_trait;

use self::checks::{SegmentCheck, failed_segment};
use self::plan::Plan;
pub(super) use self::whole::Whole;
use crate::chat::segments;
use crate::pipeline::calls::Calls;
use crate::pipeline::job::Job;
use crate::pipeline::record::Record;
use crate::pipeline::rules::{Answered, Checked, Keep, Retry, Rules};
use crate::pipeline::way::Way;
use crate::{Assignment, Check, Draft, Passage, Result};

#[derive(Default)]
pub(super) struct Written {
    plan: Arc<Plan>,
    checks: Vec<SegmentCheck>,
}

#[async_trait]
impl Way for Written {
    fn split(&mut self, job: &Job, passages: Vec<Passage>) -> Result<Vec<Assignment>> {
        let (plan, parts) = Plan::new(job, passages)?;
        self.plan = Arc::new(plan);
        self.checks = SegmentCheck::all(&self.plan);
        Ok(parts)
    }

    /// The list of terms is only an aid, so its failure is no gap in the result.
    async fn ask_more(self: Arc<Self>, _calls: &Calls, mut answers: Vec<Answered>) -> Result<Vec<Answered>> {
        answers.retain(|answered| !self.plan.terms.is_list(&answered.assignment));
        Ok(answers)
    }

    async fn combine(self: Arc<Self>, calls: &Calls, answers: Vec<Answered>, mut record: Record) -> Result<Record> {
        let assembled = move |job: &Job| {
            assemble::assemble(job, &self.plan, answers, &mut record);
            record
        };
        calls.compute(assembled).await
    }
}

impl Rules for Written {
    fn checks(&self) -> Vec<&dyn Check> {
        self.checks.iter().map(|check| -> &dyn Check { check }).collect()
    }

    fn goes_first(&self, part: &Assignment) -> bool {
        self.plan.terms.is_list(part)
    }

    fn brief(&self, asked: &mut Assignment) {
        asked.terms = self.plan.terms.used_in(asked.passages[0].text());
    }

    /// Only the segments that failed, under their old numbers.
    fn retry(&self, part: &Assignment, failed: &Checked, _retry: Retry) -> Assignment {
        let Some(numbers) = failed_segments(failed) else { return part.clone() };
        let mut text = String::new();
        for (number, segment) in segments::read(part.passages[0].text()) {
            if numbers.contains(&number) {
                segments::push(&mut text, number, segment.text, "");
            }
        }
        plan::with_passage(part, Passage::of_masked(part.passages[0].name(), text))
    }

    fn mend(&self, part: &Assignment, failed: &mut Checked, asked: &Assignment, mut reply: Draft) {
        let (numbers, old) = (plan::numbers(asked), failed.draft.answer.take().unwrap_or_default());
        let new = reply.answer.take().unwrap_or_default();
        let mut joined = segments::read_reply(&old, &plan::numbers(part));
        joined.extend(segments::read_reply(&new, &numbers).into_iter().filter(|(number, _)| numbers.contains(number)));
        let mut text = String::new();
        joined.iter().for_each(|(number, segment)| segments::push(&mut text, *number, segment.text, segment.mark));
        reply.uncertainties.append(&mut failed.draft.uncertainties);
        failed.draft = Draft { answer: Some(text), ..reply };
    }

    fn halve(&self, part: &Assignment) -> Option<[Assignment; 2]> {
        let passage = &part.passages[0];
        let ranges: Vec<_> = segments::read(passage.text()).into_values().map(|segment| segment.range).collect();
        let (first, second) = ranges.split_at(ranges.len() / 2);
        let half = |ranges: &[std::ops::Range<usize>]| {
            let range = passage.range.start + ranges.first()?.start..passage.range.start + ranges.last()?.end;
            Some(plan::with_passage(part, passage.with_range(range)))
        };
        Some([half(first)?, half(second)?])
    }

    fn keep(&self, part: &Assignment, checked: &Checked) -> Keep {
        if self.plan.terms.is_list(part) {
            return Keep::Pieces(self.plan.terms.learn(part, &checked.draft));
        }
        let Some(failed) = failed_segments(checked) else { return Keep::Nothing };
        let passed = self.plan.replies(part, &checked.draft).filter(|reply| !failed.contains(&reply.number));
        Keep::Pieces(passed.filter_map(|reply| Some((self.plan.id(reply.unit), reply.written?.into()))).collect())
    }
}

/// The numbers of the segments that have problems. `None` if a check of the program's own failed the whole draft.
fn failed_segments(checked: &Checked) -> Option<BTreeSet<usize>> {
    checked.problems.iter().map(|problem| Some(failed_segment(problem)?.0)).collect()
}
