//! A question about logs or a command's output. We fold every line into patterns and count them.
//!
//! With no model, that digest is the answer. A model gets the digest and the lines that matter, or
//! the digest and the whole of a small log. Another way of working then checks its reply, and
//! whatever it quoted of the digest is traced back to the log's own lines. Files beside the logs are
//! read as usual.

mod fold;
mod sheets;
mod sort;
mod unaided;
mod wording;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use async_trait::async_trait;
use delegate_search::logs::Finding;
use tokio::time::Instant;

use self::fold::Folded;
use self::sheets::Sheet;
use self::sort::Sorted;
use crate::load::Source;
use crate::pipeline::calls::Calls;
use crate::pipeline::job::Job;
use crate::pipeline::record::Record;
use crate::pipeline::rules::{Answered, Checked, Retry, Rules};
use crate::pipeline::way::Way;
use crate::{Assignment, Check, Draft, Error, Evidence, Outcome, Passage, Result, Searched, Span, Unread};

/// The name of the sheet that goes with a whole log.
const COUNTS_NAME: &str = "(our counts)";
/// In fewer lines than this, a model needs no help with counting.
const FEW_LINES: usize = 20;
/// More than this adds to a call's cost and little to its answer.
const MOST_SHEET_BYTES: usize = 32_000;
const PATTERNS_IN_RESULT: usize = 50;

pub(super) struct Log {
    /// Checks and combines a model's replies.
    inner: Arc<dyn Way>,
    files: Sorted,
    folded: Option<Folded>,
    /// By the name under which each was sent.
    sheets: HashMap<String, Sheet>,
    is_sent_whole: bool,
}

impl Log {
    /// `None` if the task is not about logs.
    pub fn around(inner: impl Way, job: &Job) -> Option<Self> {
        let files = sort::sort(job)?;
        Some(Self { inner: Arc::new(inner), files, folded: None, sheets: HashMap::new(), is_sent_whole: false })
    }

    fn is_other(&self, name: &str) -> bool {
        self.files.others.iter().any(|file| file.name == name)
    }

    fn split_as_usual(&mut self, job: &Job, passages: Vec<Passage>) -> Result<Vec<Assignment>> {
        // Nothing shares it before the answers are combined.
        Arc::get_mut(&mut self.inner).map_or(Ok(Vec::new()), |inner| inner.split(job, passages))
    }
}

#[async_trait]
impl Way for Log {
    fn select(&mut self, job: &mut Job) -> Result<Vec<Passage>> {
        let has_model = !job.delegate.profile().excerpts_only;
        // A log that outlasts the time limit gives a partial result, and a model needs time of its own.
        let share = if has_model { 0.5 } else { 0.8 };
        let until = job.options.deadlines().work.map(|end| Instant::now() + (end - Instant::now()).mul_f64(share));
        job.loader.learn_secrets(&self.files.others, &job.stop)?;
        job.mask_own_texts();
        let (mut folded, skipped) = Folded::of(job, &self.files.logs, until)?;
        job.loader.known = Arc::new(std::mem::take(&mut folded.known));
        job.mask_own_texts();
        if folded.digest.patterns.is_empty() {
            return job.read_all();
        }
        let ranked = folded.digest.ranked(&job.blank.instruction);
        let chars: usize = folded.logs.iter().map(|log| log.read.chars).sum();
        let room = job.part_chars() * 9 / 10;
        self.is_sent_whole =
            has_model && chars <= room * 5 / 6 && job.task.piped.is_none() && job.blank.search.is_empty();

        let mut passages = Vec::new();
        if self.is_sent_whole {
            passages = job.read_all()?;
            if folded.digest.lines >= FEW_LINES {
                let sheet = sheets::write(&folded, &ranked, room / 6, true).swap_remove(0);
                passages.push(Passage::whole(Source::inline(COUNTS_NAME, &sheet.text, job.task.kind)));
                self.sheets.insert(COUNTS_NAME.to_owned(), sheet);
            }
        } else {
            let (others, unreadable) = job.loader.load_all(&self.files.others, 0, &job.stop)?;
            job.skipped.extend(skipped.into_iter().chain(unreadable));
            for (log, sheet) in
                folded.logs.iter().zip(sheets::write(&folded, &ranked, room.min(MOST_SHEET_BYTES), false))
            {
                let source = Arc::new(log.read.clone().summed_up(&log.name, log.path.clone(), sheet.text.clone()));
                passages.push(Passage::whole(source.clone()));
                job.sources.push(source);
                self.sheets.insert(log.name.clone(), sheet);
            }
            passages.extend(others.iter().cloned().map(Passage::whole));
            job.sources.extend(others);
        }
        if has_model {
            job.counted = wording::figures_in(&folded);
        }
        self.folded = Some(folded);
        Ok(passages)
    }

    fn takes_phrases(&self) -> bool {
        true
    }

    fn split(&mut self, job: &Job, mut passages: Vec<Passage>) -> Result<Vec<Assignment>> {
        if self.folded.is_none() {
            return self.split_as_usual(job, passages);
        }
        let has_model = !job.delegate.profile().excerpts_only;
        passages.retain(|passage| !passage.text().trim().is_empty());
        let chars: usize = passages.iter().map(|passage| passage.text().chars().count()).sum();
        let is_one_call = has_model && chars <= job.part_chars();
        let (others, passages): (Vec<_>, Vec<_>) =
            passages.into_iter().partition(|passage| !is_one_call && self.is_other(passage.name()));
        let mut parts = if others.is_empty() { Vec::new() } else { self.split_as_usual(job, others)? };
        if has_model {
            parts.insert(0, Assignment { passages, has_counts: !self.sheets.is_empty(), ..job.blank.clone() });
        }
        let is_part = parts.len() > 1;
        Ok(parts.into_iter().map(|part| Assignment { is_part, ..part }).collect())
    }

    fn may_merge(&self) -> bool {
        self.inner.may_merge()
    }

    async fn combine(self: Arc<Self>, calls: &Calls, answers: Vec<Answered>, mut record: Record) -> Result<Record> {
        let passages = answers.iter().flat_map(|answered| &answered.assignment.passages);
        let sent_chars = passages.map(|passage| passage.text().chars().count()).sum();
        if !answers.is_empty() {
            record = self.inner.clone().combine(calls, answers, record).await?;
        }
        let finished = move |job: &Job| {
            if let Some(folded) = &self.folded {
                self.finish(job, folded, sent_chars, &mut record);
            }
            record
        };
        calls.compute(finished).await
    }
}

impl Log {
    fn finish(&self, job: &Job, folded: &Folded, sent_chars: usize, Record { outcome, origin }: &mut Record) {
        let ranked = folded.digest.ranked(&job.blank.instruction);
        let named = || folded.matches.iter().filter(|matches| matches.is_named);
        if job.delegate.profile().excerpts_only {
            unaided::answer(folded, &ranked, job.delegate.settings().reply_bytes, outcome);
            (outcome.coverage.parts, outcome.coverage.read) = (1, 1);
            origin.anchors.clear();
        } else if outcome.coverage.read == 0 {
            // The reply also has to say what failed.
            unaided::answer(folded, &ranked, job.delegate.settings().reply_bytes * 5 / 6, outcome);
            outcome.notes.push("No model answered, so these are only our own counts of the logs.".to_owned());
        } else {
            self.trace_back(folded, outcome);
            if !self.sheets.is_empty() {
                origin.anchors.clear();
            }
            outcome.notes.extend(named().map(|matches| format!("Counted: {}", wording::matching(matches))));
            if !self.is_sent_whole {
                let chars_of = |source: &Arc<Source>| {
                    source.stands_for().map_or_else(|| source.text().chars().count(), |whole| whole.chars)
                };
                let chars = job.sources.iter().map(chars_of).sum();
                outcome.coverage.searched = Some(Searched { files: job.sources.len(), chars, sent_chars });
                let lines = folded.digest.lines;
                outcome.notes.push(format!("We counted all {lines} lines. The model saw the counts and chosen lines."));
            }
        }
        let patterns = ranked.iter().filter_map(|finding| match finding {
            Finding::Pattern(pattern) => Some(folded.to_pattern(pattern)),
            Finding::Block(_) => None,
        });
        outcome.patterns = patterns.take(PATTERNS_IN_RESULT).collect();
        outcome.matches = named().map(|matches| (matches.phrase.clone(), matches.count)).collect();

        // A sheet's own lines mean nothing to a reader, so what concerns one concerns its whole log.
        let spans = outcome.problems.iter_mut().map(|problem| &mut problem.span);
        for span in spans.chain(origin.parts.iter_mut().flat_map(|part| &mut part.spans)) {
            if let Some(log) = folded.logs.iter().find(|log| !self.is_sent_whole && log.name == span.source) {
                (span.line, span.end_line) = (1, log.lines);
            }
        }
        origin.parts.iter_mut().for_each(|part| part.spans.retain(|span| span.source != COUNTS_NAME));
        outcome.unread.retain(|unread| unread.source != COUNTS_NAME);
        for unread in outcome.unread.iter_mut().filter(|_| !self.is_sent_whole) {
            if let Some(log) = folded.logs.iter().find(|log| log.name == unread.source) {
                (unread.line, unread.end_line) = (1, log.lines);
            }
        }
        for log in &folded.logs {
            let rest = Span { source: log.name.clone(), line: log.lines + 1, end_line: log.lines + 1, place: None };
            if let Some(reason) = log.broke_off {
                outcome.unread.push(Unread::new(rest, reason));
                outcome.notes.push(format!("{} was counted only as far as line {}.", log.name, log.lines));
            }
        }
    }

    /// Replaces quotes of the sheets with the log's own lines.
    fn trace_back(&self, folded: &Folded, outcome: &mut Outcome) {
        let mut traced: Vec<Evidence> = Vec::new();
        let (mut seen, mut numbers) = (HashSet::new(), Vec::new());
        for evidence in std::mem::take(&mut outcome.evidence) {
            let Some(sheet) = self.sheets.get(&evidence.source) else {
                traced.push(evidence);
                numbers.push(Some(traced.len()));
                continue;
            };
            let lines = sheet.lines.iter().take(evidence.end_line).skip(evidence.line - 1).flatten();
            let first = folded.to_evidence(lines.clone().take(1), 600).pop();
            traced.extend(folded.to_evidence(lines.filter(|line| seen.insert(line.number)), 600));
            let holds = |own: &Evidence, first: &Evidence| {
                own.source == first.source && (own.line..=own.end_line).contains(&first.line)
            };
            numbers.push(first.and_then(|first| Some(traced.iter().position(|own| holds(own, &first))? + 1)));
        }
        outcome.answer = super::citations::moved(&outcome.answer, &numbers);
        outcome.evidence = traced;
        outcome.uncited.retain(|item| !self.sheets.contains_key(&item.source));
    }
}

impl Rules for Log {
    fn checks(&self) -> Vec<&dyn Check> {
        self.inner.checks()
    }

    fn retry(&self, part: &Assignment, failed: &Checked, retry: Retry) -> Assignment {
        self.inner.retry(part, failed, retry)
    }

    fn mend(&self, part: &Assignment, failed: &mut Checked, asked: &Assignment, reply: Draft) {
        self.inner.mend(part, failed, asked, reply);
    }

    fn give_up(&self, part: &Assignment, failed: &Checked) -> Option<Error> {
        self.inner.give_up(part, failed)
    }

    fn halve(&self, part: &Assignment) -> Option<[Assignment; 2]> {
        self.inner.halve(part)
    }
}
