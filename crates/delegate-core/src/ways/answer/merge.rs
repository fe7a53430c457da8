//! Has the worker combine the findings of several parts.

use super::finding::Finding;
use crate::evidence::Located;
use crate::pipeline::calls::Calls;
use crate::pipeline::job::Job;
use crate::pipeline::record::Record;
use crate::{Assignment, ErrorStatus, Passage};

/// What a passage or a finding costs in a prompt besides its text.
const MARKER_CHARS: usize = 64;

/// Merges until one finding is left. If a merge fails, those that it was given stay as they are.
pub(super) async fn in_rounds(calls: &Calls, mut findings: Vec<Finding>, record: &mut Record) -> Vec<Finding> {
    let mut failed = false;
    while findings.len() > 1 && !failed {
        let groups = group(findings, calls.job().part_chars());
        let is_part = groups.len() > 1;
        let merges = groups.iter().filter(|group| group.len() > 1).map(|group| assignment(calls.job(), group, is_part));
        let mut merged = calls.ask(merges.collect()).await.into_iter();
        findings = Vec::new();
        for group in groups {
            let Some(answered) = (group.len() > 1).then(|| merged.next()).flatten() else {
                findings.extend(group);
                continue;
            };
            record.add_warnings(&answered);
            match answered.result {
                Ok(checked) => {
                    let finding = Finding::of(&answered.assignment, &checked.draft);
                    record.outcome.rejected.extend_from_slice(&finding.rejected);
                    findings.push(finding);
                }
                Err(mut error) => {
                    error.status = ErrorStatus::Failed;
                    record.outcome.cause.get_or_insert(error);
                    failed = true;
                    findings.extend(group);
                }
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

fn assignment(job: &Job, group: &[Finding], is_part: bool) -> Assignment {
    let mut quotes = group.iter().flat_map(|finding| finding.evidence.iter().cloned()).collect();
    Located::keep_distinct(&mut quotes);
    let passages: Vec<Passage> = quotes.into_iter().map(|quote| quote.sentence).collect();
    let findings = group.iter().map(|finding| {
        let mut sources: Vec<_> = finding.evidence.iter().map(|quote| quote.sentence.name()).collect();
        sources.dedup();
        format!("From {}: {}", sources.join(", "), finding.answer.as_deref().unwrap_or("see the passages."))
    });
    Assignment { passages, findings: findings.collect(), is_part, ..job.blank.clone() }
}
