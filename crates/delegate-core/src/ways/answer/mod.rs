//! One answer with its evidence. Each part is asked on its own, and the worker merges what they found.

mod bearing;
mod claim;
mod finding;
mod merge;
mod repair;
mod support;

use std::sync::Arc;

use async_trait::async_trait;

use self::bearing::{BEARING, Bearing};
use self::finding::{Finding, Quotes};
use crate::evidence::Located;
use crate::pipeline::calls::Calls;
use crate::pipeline::job::Job;
use crate::pipeline::record::Record;
use crate::pipeline::rules::{Answered, Checked, Retry, Rules};
use crate::pipeline::way::Way;
use crate::ways::citations;
use crate::ways::quoting::{self, lacks_quotes, no_verified_evidence, nothing_found, with_rejected};
use crate::{Anchor, Assignment, Check, Coverage, Draft, Error, Item, Outcome, Passage, Progress, Result, split};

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
        let write = |job: &Job, findings: Vec<Finding>, mut record: Record| {
            settle_uncertainties(&findings, &mut record.outcome);
            write_answer(job, findings, &mut record);
            record
        };
        // The usual task has one part, and each change of thread costs it time.
        if answers.len() == 1 {
            let at_once = move |job: &Job| {
                let (findings, record) = locate(&answers, record);
                write(job, findings, record)
            };
            return calls.compute(at_once).await;
        }
        let (mut findings, mut record) = calls.compute(move |_| locate(&answers, record)).await?;
        if findings.len() > 1 {
            let parts = record.outcome.coverage.parts;
            calls.job().options.report(Progress { done: parts, parts, merging: true, documents: None });
            let merged = merge::in_rounds(calls, findings.clone(), &mut record).await;
            record.outcome.uncited = uncited(findings, &merged);
            findings = merged;
        }
        calls.compute(move |job| write(job, findings, record)).await
    }
}

impl Rules for Answer {
    fn checks(&self) -> Vec<&dyn Check> {
        vec![&Quotes, &Bearing]
    }

    fn retry(&self, part: &Assignment, failed: &Checked, retry: Retry) -> Assignment {
        match retry {
            Retry::Repair => {
                let may_pick = lacks_quotes(failed) || quotes_beside_the_answer(failed);
                let picking = may_pick.then(|| repair::request(part, &failed.draft)).flatten();
                picking.unwrap_or_else(|| with_rejected(part, &Finding::of(part, &failed.draft).rejected))
            }
            Retry::Escalation => part.clone(),
        }
    }

    fn mend(&self, part: &Assignment, failed: &mut Checked, asked: &Assignment, reply: Draft) {
        let mended = if asked.earlier_answer.is_some() { repair::accept(part, asked, reply) } else { reply };
        // An answer with a real quote and a doubt is worth more than none.
        if quotes_beside_the_answer(failed) && Finding::of(part, &mended).evidence.is_empty() {
            return;
        }
        failed.discarded.extend(Finding::of(part, &failed.draft).rejected);
        failed.draft = mended;
    }

    fn give_up(&self, part: &Assignment, failed: &Checked) -> Option<Error> {
        lacks_quotes(failed).then(|| no_verified_evidence(&Finding::of(part, &failed.draft).rejected))
    }

    fn halve(&self, part: &Assignment) -> Option<[Assignment; 2]> {
        quoting::halve(part)
    }
}

fn quotes_beside_the_answer(failed: &Checked) -> bool {
    failed.problems.iter().any(|problem| problem.check == BEARING)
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
    left_out
        .filter_map(|finding| Some(finding.evidence.first()?.to_item(finding.answer_without_citations().into())))
        .collect()
}

/// Once every part is read and there is an answer, only the doubts of that answer remain. The merging worker was
/// shown those of each finding, and a part that found nothing can speak only of its own narrow view.
fn settle_uncertainties(findings: &[Finding], outcome: &mut Outcome) {
    let Coverage { parts, read, searched, .. } = outcome.coverage;
    if parts > 1 && read == parts && searched.is_none() && !findings.is_empty() {
        outcome.uncertainties.retain(|open| findings.iter().any(|finding| finding.uncertainties.contains(open)));
    }
}

fn write_answer(job: &Job, findings: Vec<Finding>, Record { outcome, origin, .. }: &mut Record) {
    if findings.is_empty() {
        outcome.answer = nothing_found(outcome);
        return;
    }
    if findings.len() > 1 {
        outcome.notes.push(
            "The parts' answers were not combined. They stand in order, and a later one may reverse an earlier."
                .to_owned(),
        );
    }
    let mut quotes: Vec<_> = findings.iter().flat_map(|finding| finding.evidence.iter().cloned()).collect();
    let mut positions = Located::keep_distinct(&mut quotes).into_iter();
    let mut answers = Vec::new();
    for finding in &findings {
        let numbers: Vec<_> =
            positions.by_ref().take(finding.evidence.len()).map(|position| Some(position + 1)).collect();
        answers.extend(finding.answer.iter().map(|answer| citations::renumbered(answer, &finding.quotes(), &numbers)));
    }
    outcome.answer =
        if answers.is_empty() { "The worker gave only these quotes.".to_owned() } else { answers.join("\n\n") };
    outcome.evidence = Located::to_evidence(&quotes);
    origin.anchors = Anchor::of_all(&Vec::from_iter(&quotes), |position| outcome.evidence[position].occurrences == 1);
    support::mark_figures([&job.blank.instruction, &job.counted], &quotes, outcome);
}
