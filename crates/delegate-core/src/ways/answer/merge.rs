//! Has the worker combine the findings of several parts.

use super::Asking;
use super::finding::Finding;
use crate::Located;
use crate::display::shortened;
use crate::{Context, ErrorStatus, Judged, Outcome, Passage, Result};

/// What a passage or a finding costs in a prompt besides its text, with a name of usual length.
const OVERHEAD_CHARS: usize = crate::split::MARKER_CHARS + 20;

const MAX_TITLES_BYTES: usize = 300;

/// Merges until one finding is left. If a merge fails, those that it was given stay as they are.
pub(super) async fn in_rounds(
    cx: &mut Context,
    mut findings: Vec<Finding>,
    outcome: &mut Outcome,
) -> Result<Vec<Finding>> {
    let mut failed = false;
    while findings.len() > 1 && !failed {
        let groups = group(findings, cx.part_chars());
        let is_part = groups.len() > 1;
        let merges = groups.iter().filter(|group| group.len() > 1).map(|group| merging(cx, group, is_part));
        let mut merged = cx.ask_all(merges.collect()).await?.into_iter();
        findings = Vec::new();
        for group in groups {
            let Some(answered) = (group.len() > 1).then(|| merged.next()).flatten() else {
                findings.extend(group);
                continue;
            };
            answered.add_warnings(outcome);
            match answered.result {
                Ok(Judged { reply: finding, .. }) => {
                    outcome.rejected.extend_from_slice(&finding.rejected);
                    findings.push(finding);
                }
                Err(mut error) => {
                    error.status = ErrorStatus::Failed;
                    outcome.cause.get_or_insert(error);
                    failed = true;
                    findings.extend(group);
                }
            }
        }
    }
    Ok(findings)
}

/// Neighbouring findings that fit one call. Each group but the last has at least two, so every round shrinks the list.
fn group(findings: Vec<Finding>, limit: usize) -> Vec<Vec<Finding>> {
    let mut groups: Vec<Vec<Finding>> = Vec::new();
    let mut chars = 0;
    for finding in findings {
        let told = described(&finding);
        let quotes = finding.evidence.iter().map(|quote| quote.sentence.text());
        let size: usize = quotes.chain([&*told]).map(|text| text.chars().count() + OVERHEAD_CHARS).sum();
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

fn merging(cx: &Context, group: &[Finding], is_part: bool) -> Asking {
    let mut quotes = group.iter().flat_map(|finding| finding.evidence.iter().cloned()).collect();
    Located::keep_distinct(&mut quotes);
    let passages: Vec<Passage> = quotes.into_iter().map(|quote| quote.sentence).collect();
    let mut merge = cx.assignment(passages);
    (merge.findings, merge.is_part) = (group.iter().map(described).collect(), is_part);
    Asking(merge)
}

/// A finding as the merging worker reads it. That worker numbers its own quotes, so the finding's numbers go.
fn described(finding: &Finding) -> String {
    let mut sources: Vec<_> = finding.evidence.iter().map(|quote| quote.sentence.name()).collect();
    sources.dedup();
    let answer = finding.answer_without_citations().unwrap_or_else(|| "see the passages.".to_owned());
    let mut text = format!("From {}: {answer}", sources.join(", "));
    let mut titles: Vec<_> = finding.evidence.iter().filter_map(|quote| quote.sentence.under()).collect();
    titles.dedup();
    if !titles.is_empty() {
        text += &format!("\nIts quotes stand under: {}", shortened(&titles.join("; "), MAX_TITLES_BYTES));
    }
    for formula in finding.sums.computed.iter().flat_map(|computed| &computed.formula) {
        text += &format!("\nIt computed: {formula}");
    }
    if !finding.uncertainties.is_empty() {
        text += &format!("\nUncertain: {}", finding.uncertainties.join(" "));
    }
    text
}
