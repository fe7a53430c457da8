//! Combines the findings of several parts into one answer.

use super::calls::Calls;
use super::finding::Finding;
use super::items::to_item;
use super::outcome::add_warnings;
use crate::evidence::{Located, unsupported};
use crate::{Assignment, Coverage, ErrorStatus, Outcome, Passage, Progress, Result, RunOptions};

/// What a passage or a finding costs in a prompt besides its text.
const MARKER_CHARS: usize = 64;

pub(super) async fn answer(
    calls: &Calls<'_>,
    findings: Vec<Result<Finding>>,
    options: &RunOptions,
    outcome: &mut Outcome,
) {
    let mut findings: Vec<_> = findings.into_iter().flatten().filter(Finding::is_relevant).collect();
    if findings.len() > 1 {
        let parts = outcome.coverage.parts;
        options.report(Progress { done: parts, parts, merging: true });
        let merged = merge_in_rounds(calls, findings.clone(), outcome).await;
        let cited: Vec<_> = merged.iter().flat_map(|finding| &finding.evidence).collect();
        findings.retain(|finding| {
            !finding.evidence.iter().any(|own| cited.iter().any(|quote| quote.sentence.overlaps(&own.sentence)))
        });
        let left_out = findings
            .into_iter()
            .filter_map(|finding| Some((finding.answer.into(), finding.evidence.into_iter().next()?)));
        outcome.uncited = left_out.map(to_item).collect();
        findings = merged;
    }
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
    outcome.unsupported = unsupported(&claims, quotes.chain([calls.job.blank.instruction.as_str()]));
}

pub(super) fn nothing_found(Coverage { parts, read }: Coverage) -> String {
    match read {
        0 => "Nothing was read.".to_owned(),
        _ => format!("Nothing relevant was found ({read} of {parts} parts read)."),
    }
}

/// Merges until one finding is left. If a merge fails, those that it was given stay as they are.
async fn merge_in_rounds(calls: &Calls<'_>, mut findings: Vec<Finding>, outcome: &mut Outcome) -> Vec<Finding> {
    let mut failed = false;
    while findings.len() > 1 && !failed {
        let groups = group(findings, calls.part_chars());
        let is_part = groups.len() > 1;
        let merges: Vec<_> =
            groups.iter().filter(|group| group.len() > 1).map(|group| assignment(calls, group, is_part)).collect();
        let mut merged = calls.answer_merges(&merges).await.into_iter();
        findings = Vec::new();
        for group in groups {
            match (group.len() > 1).then(|| merged.next()).flatten() {
                Some(Ok(finding)) => {
                    add_warnings(outcome, &finding);
                    findings.push(finding);
                }
                Some(Err(mut error)) => {
                    error.status = ErrorStatus::Failed;
                    outcome.cause.get_or_insert(error);
                    failed = true;
                    findings.extend(group);
                }
                None => findings.extend(group),
            }
        }
    }
    findings
}

/// Neighbouring findings that fit one call. Each group but the last has at least two, so every round shrinks the list.
fn group(findings: Vec<Finding>, limit: usize) -> Vec<Vec<Finding>> {
    let mut groups: Vec<Vec<Finding>> = Vec::new();
    let mut chars = 0;
    for finding in findings {
        let quotes = finding.evidence.iter().map(|quote| quote.sentence.text());
        let size: usize = quotes.chain(finding.answer.as_deref()).map(|text| text.chars().count() + MARKER_CHARS).sum();
        chars += size;
        match groups.last_mut() {
            Some(group) if group.len() < 2 || chars <= limit => group.push(finding),
            _ => {
                groups.push(vec![finding]);
                chars = size;
            }
        }
    }
    groups
}

fn assignment(calls: &Calls, group: &[Finding], is_part: bool) -> Assignment {
    let mut quotes = group.iter().flat_map(|finding| finding.evidence.iter().cloned()).collect();
    Located::keep_distinct(&mut quotes);
    let passages: Vec<Passage> = quotes.into_iter().map(|quote| quote.sentence).collect();
    let findings = group.iter().map(|finding| {
        let mut sources: Vec<_> = finding.evidence.iter().map(|quote| quote.sentence.name()).collect();
        sources.dedup();
        format!("From {}: {}", sources.join(", "), finding.answer.as_deref().unwrap_or("see the passages."))
    });
    Assignment { passages, findings: findings.collect(), is_part, ..calls.job.blank.clone() }
}
