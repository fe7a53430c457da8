//! One answer with its evidence. Each part is asked on its own, and the worker merges what they found.

mod finding;
mod merge;
mod repair;

use std::sync::Arc;

use async_trait::async_trait;

use self::finding::{Finding, Quotes};
use crate::evidence::{Located, unsupported};
use crate::pipeline::calls::Calls;
use crate::pipeline::job::Job;
use crate::pipeline::record::Record;
use crate::pipeline::rules::{Answered, Checked, Retry, Rules};
use crate::pipeline::way::Way;
use crate::ways::quoting::{self, lacks_quotes, no_verified_evidence, nothing_found, with_rejected};
use crate::{Assignment, Check, Draft, Error, Item, Outcome, Passage, Progress, Result, split};

pub(super) struct Answer;

#[async_trait]
impl Way for Answer {
    fn split(&mut self, job: &Job, passages: Vec<Passage>) -> Result<Vec<Assignment>> {
        Ok(job.assignments(if job.delegate.profile().excerpts_only {
            vec![split::with_text(&passages).cloned().collect()]
        } else {
            split::for_reading(&passages, job.part_chars(), usize::MAX)
        }))
    }

    fn may_merge(&self) -> bool {
        true
    }

    async fn combine(self: Arc<Self>, calls: &Calls, answers: Vec<Answered>, record: Record) -> Result<Record> {
        let (mut findings, mut record) = calls.compute(move |_| locate(&answers, record)).await?;
        if findings.len() > 1 {
            let parts = record.outcome.coverage.parts;
            calls.job().options.report(Progress { done: parts, parts, merging: true, documents: None });
            let merged = merge::in_rounds(calls, findings.clone(), &mut record).await;
            record.outcome.uncited = uncited(findings, &merged);
            findings = merged;
        }
        let written = move |job: &Job| {
            write_answer(job, findings, &mut record.outcome);
            record
        };
        calls.compute(written).await
    }
}

impl Rules for Answer {
    fn checks(&self) -> Vec<&dyn Check> {
        vec![&Quotes]
    }

    fn retry(&self, part: &Assignment, failed: &Checked, retry: Retry) -> Assignment {
        match retry {
            Retry::Repair => {
                let picking = lacks_quotes(failed).then(|| repair::request(part, &failed.draft)).flatten();
                picking.unwrap_or_else(|| with_rejected(part, &Finding::of(part, &failed.draft).rejected))
            }
            Retry::Escalation => part.clone(),
        }
    }

    fn mend(&self, part: &Assignment, failed: &mut Checked, asked: &Assignment, reply: Draft) {
        failed.discarded.extend(Finding::of(part, &failed.draft).rejected);
        failed.draft = if asked.earlier_answer.is_some() { repair::accept(part, asked, reply) } else { reply };
    }

    fn give_up(&self, part: &Assignment, failed: &Checked) -> Option<Error> {
        lacks_quotes(failed).then(|| no_verified_evidence(&Finding::of(part, &failed.draft).rejected))
    }

    fn halve(&self, part: &Assignment) -> Option<[Assignment; 2]> {
        quoting::halve(part)
    }
}

/// The findings of the parts that held something relevant.
fn locate(answers: &[Answered], mut record: Record) -> (Vec<Finding>, Record) {
    let mut findings = Vec::new();
    for (answered, part) in answers.iter().zip(&mut record.origin.parts) {
        let Ok(checked) = &answered.result else { continue };
        let finding = Finding::of(&answered.assignment, &checked.draft);
        part.quotes = finding.evidence.len();
        record.outcome.rejected.extend_from_slice(&finding.rejected);
        findings.extend(finding.is_relevant().then_some(finding));
    }
    (findings, record)
}

/// What parts found and the merged answer does not cite.
fn uncited(findings: Vec<Finding>, merged: &[Finding]) -> Vec<Item> {
    let cited: Vec<_> = merged.iter().flat_map(|finding| &finding.evidence).collect();
    let is_cited = |own: &Located| cited.iter().any(|quote| quote.sentence.overlaps(&own.sentence));
    let left_out = findings.into_iter().filter(|finding| !finding.evidence.iter().any(is_cited));
    left_out.filter_map(|finding| Some(finding.evidence.first()?.to_item(finding.answer.into()))).collect()
}

fn write_answer(job: &Job, findings: Vec<Finding>, outcome: &mut Outcome) {
    if findings.is_empty() {
        outcome.answer = nothing_found(outcome.coverage);
        return;
    }
    if findings.len() > 1 {
        outcome.notes.push(
            "The parts' answers were not combined. They stand in order, and a later one may reverse an earlier."
                .to_owned(),
        );
    }
    let answers: Vec<_> = findings.iter().filter_map(|finding| finding.answer.as_deref()).collect();
    outcome.answer =
        if answers.is_empty() { "The worker gave only these quotes.".to_owned() } else { answers.join("\n\n") };
    let mut evidence = findings.into_iter().flat_map(|finding| finding.evidence).collect();
    Located::keep_distinct(&mut evidence);
    outcome.evidence = evidence.iter().map(Located::to_evidence).collect();

    // A number in a source's name is no claim.
    let claims = outcome.evidence.iter().fold(outcome.answer.clone(), |claims, evidence| {
        if evidence.source.contains(['.', '/']) { claims.replace(&evidence.source, " ") } else { claims }
    });
    let quotes = outcome.evidence.iter().map(|evidence| evidence.quote.as_str());
    outcome.unsupported = unsupported(&claims, quotes.chain([job.blank.instruction.as_str(), &job.counted]));
}
