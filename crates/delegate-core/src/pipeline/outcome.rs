//! What every result says about its input: coverage, gaps and notes.

use super::finding::Finding;
use super::parts::Job;
use crate::store::{Origin, OriginFile, OriginPart, Reservation, Span};
use crate::{Code, Coverage, Error, ErrorStatus, Outcome, Passage, Result, SkipReason, Unread};

/// Below about this many bytes, a lead spends more on a tool call than on reading.
const BREAK_EVEN_BYTES: usize = 10_000;

/// The result without its answer, or the failure if no part was read.
pub(super) fn of_parts(job: &Job, findings: &[Result<Finding>]) -> Result<Outcome> {
    let read = findings.iter().flatten().count();
    let cause = cause_of(findings, read);
    if let Some(cause) = &cause
        && read == 0
        && !matches!(cause.code, Code::BudgetExhausted | Code::DeadlineExceeded)
    {
        return Err(cause.clone());
    }
    let mut outcome = Outcome {
        kind: job.blank.kind,
        skipped: job.input.skipped.clone(),
        unread: unread(job, findings),
        redacted: job.redacted,
        coverage: Coverage { parts: findings.len(), read },
        cause,
        notes: notes(job),
        ..Outcome::default()
    };
    findings.iter().flatten().for_each(|finding| add_warnings(&mut outcome, finding));
    Ok(outcome)
}

pub(super) fn add_warnings(outcome: &mut Outcome, finding: &Finding) {
    outcome.rejected.extend_from_slice(&finding.rejected);
    for uncertainty in &finding.uncertainties {
        if !outcome.uncertainties.iter().rev().take(100).any(|known| known == uncertainty) {
            outcome.uncertainties.push(uncertainty.clone());
        }
    }
}

/// The failure that the user most needs to hear of.
fn cause_of(findings: &[Result<Finding>], read: usize) -> Option<Error> {
    let errors = || findings.iter().filter_map(|finding| finding.as_ref().err());
    let rank = |error: &&Error| !matches!(error.code, Code::LoginRequired | Code::QuotaExhausted);
    let mut cause = errors().min_by_key(rank)?.clone();
    cause.status = ErrorStatus::Failed;
    cause.request_sent = if read > 0 || errors().any(|error| error.request_sent == Some(true)) {
        Some(true)
    } else {
        errors().all(|error| error.request_sent == Some(false)).then_some(false)
    };
    Some(cause)
}

fn unread(job: &Job, findings: &[Result<Finding>]) -> Vec<Unread> {
    let mut unread: Vec<Unread> = Vec::new();
    for (part, finding) in job.parts.iter().zip(findings) {
        let Err(Error { code: reason, .. }) = *finding else { continue };
        for passage in &part.passages {
            let (line, end_line) = passage.lines();
            match unread.last_mut() {
                Some(last) if last.source == passage.name() && last.reason == reason && line <= last.end_line + 2 => {
                    last.end_line = end_line;
                }
                _ => unread.push(Unread { source: passage.name().to_owned(), line, end_line, reason }),
            }
        }
    }
    unread
}

pub(super) fn notes(job: &Job) -> Vec<String> {
    let mut notes = Vec::new();
    let bytes: usize = job.input.sources.iter().map(|source| source.text().len()).sum();
    if job.blank.kind.is_reading() && !job.earlier.ids.is_empty() {
        notes.push("A source named `draft` and an id is an earlier result: it holds a worker's words.".to_owned());
    } else if job.blank.kind.is_reading() && bytes < BREAK_EVEN_BYTES {
        notes.push("These sources are under 10 KB: reading them directly costs less than delegating.".to_owned());
    }
    if job.input.skipped.iter().any(|skipped| skipped.reason == SkipReason::Undecodable) {
        notes.push("To read the undecodable files, name them in a task with their `encoding`, such as gbk.".to_owned());
    }
    notes
}

pub(super) fn origin_of(job: &Job, findings: &[Result<Finding>]) -> Origin {
    let files = job.input.sources.iter().filter_map(|source| {
        Some(OriginFile {
            name: source.name().to_owned(),
            // JSON cannot hold a path that is not Unicode. The lossy form still lies under the same root.
            path: source.path()?.to_string_lossy().into_owned().into(),
            digest: OriginFile::digest(source.text()),
            redacted: source.redacted(),
        })
    });
    let parts = job.parts.iter().zip(findings).map(|(part, finding)| OriginPart {
        spans: part.passages.iter().map(span_of).collect(),
        quotes: finding.as_ref().map_or(0, |finding| finding.evidence.len() + finding.items.len()),
        unread: finding.as_ref().err().map(|error| error.code),
    });
    Origin {
        instruction: job.blank.instruction.clone(),
        workspace: job.input.workspace.to_string_lossy().into_owned(),
        encoding: job.encoding.clone(),
        files: job.earlier.after(files.collect()),
        builds_on: job.earlier.ids.clone(),
        parts: parts.collect(),
    }
}

fn span_of(passage: &Passage) -> Span {
    let (line, end_line) = passage.lines();
    Span { source: passage.name().to_owned(), line, end_line }
}

/// A finished result, which no longer needs its sources.
pub(super) struct Unstored {
    pub outcome: Outcome,
    pub reservation: Reservation,
    pub cache_hits: usize,
    pub store_fault: Option<Error>,
}

impl Unstored {
    /// A fault of the store becomes a note: the answer has been paid for.
    pub fn store(self, origin: &Origin) -> Outcome {
        let Self { mut outcome, reservation, cache_hits, store_fault } = self;
        if let Some(fault) = reservation.finish(origin, &mut outcome, cache_hits).err().or(store_fault) {
            outcome.notes.push(format!("This run was not fully recorded. {} {}", fault.message, fault.action));
        }
        outcome
    }
}
