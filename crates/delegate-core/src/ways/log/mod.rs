//! A question about logs or a command's output. We fold every line into patterns and count them.
//!
//! With no model, that digest is the answer. A model gets the digest and the lines that matter, or
//! the digest and the whole of a small log. Its reply is checked as any answer is, and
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
use crate::pipeline::job::Job;
use crate::search::when::suggest;
use crate::ways::answer::{self, Asking, Question};
use crate::{Assignment, Code, Context, Evidence, Kind, Outcome, Passage, Result, Searched, Span, Task, Unread, Way};

/// The name of the sheet that goes with a whole log.
const COUNTS_NAME: &str = "(our counts)";
/// In fewer lines than this, a model needs no help with counting.
const FEW_LINES: usize = 20;
/// More than this adds to a call's cost and little to its answer.
const MOST_SHEET_BYTES: usize = 32_000;
const PATTERNS_IN_RESULT: usize = 50;

pub(super) struct Logs;

#[async_trait]
impl Way for Logs {
    /// Only its files show whether a question is about logs.
    fn takes(&self, task: &Task) -> bool {
        task.is_question()
    }

    async fn run(&self, cx: &mut Context) -> Result<Outcome> {
        let Some(files) = sort::sort(&cx.job).filter(|_| !cx.job.has_too_many_files()) else {
            return Question.run(cx).await;
        };
        let (log, passages) = match Log::read(&mut cx.job, files) {
            Err(error) if error.code == Code::InputTooLarge && cx.task().kind == Kind::Extract => {
                return answer::search(cx).await;
            }
            read => read.map_err(suggest(cx.task()))?,
        };
        cx.delegate().screen_sources(cx.task(), &passages)?;
        let Some(log) = log else { return answer::read(cx, &passages).await };

        let parts = log.parts(cx, passages);
        let sent = parts.iter().flat_map(|part| &part.0.passages);
        let sent_chars = sent.map(|passage| passage.text().chars().count()).sum();
        cx.expect_merge();
        let answers = cx.ask_all(parts).await?;
        let mut outcome = cx.outcome(&answers)?;
        if !answers.is_empty() {
            outcome = answer::combine(cx, answers, outcome).await?;
        }
        log.finish(cx, sent_chars, &mut outcome);
        Ok(outcome)
    }
}

/// A task's logs once they are folded.
struct Log {
    files: Sorted,
    folded: Folded,
    /// By the name under which each was sent.
    sheets: HashMap<String, Sheet>,
    is_sent_whole: bool,
}

impl Log {
    /// Folds the logs, and gives what a model is to see. Logs with no lines to fold are read as any text is.
    fn read(job: &mut Job, files: Sorted) -> Result<(Option<Self>, Vec<Passage>)> {
        let has_model = !job.delegate.profile().excerpts_only;
        // A log that outlasts the time limit gives a partial result, and a model needs time of its own.
        let share = if has_model { 0.5 } else { 0.8 };
        let until = job.options.deadlines().work.map(|end| Instant::now() + (end - Instant::now()).mul_f64(share));
        job.loader.learn_secrets(&files.others, &job.stop)?;
        job.mask_own_texts();
        let (mut folded, skipped) = Folded::of(job, &files.logs, until)?;
        job.loader.known = Arc::new(std::mem::take(&mut folded.known));
        job.mask_own_texts();
        if folded.digest.patterns.is_empty() {
            return Ok((None, job.read_all()?));
        }
        let ranked = folded.digest.ranked(&job.blank.instruction);
        let chars: usize = folded.logs.iter().map(|log| log.read.chars).sum();
        let room = job.part_chars() * 9 / 10;
        let is_sent_whole =
            has_model && chars <= room * 5 / 6 && job.task.piped.is_none() && job.blank.search.is_empty();

        let (mut passages, mut sent_sheets) = (Vec::new(), HashMap::new());
        if is_sent_whole {
            passages = job.read_all()?;
            if folded.digest.lines >= FEW_LINES {
                let sheet = sheets::write(&folded, &ranked, room / 6, true).swap_remove(0);
                passages.push(Passage::whole(Source::inline(COUNTS_NAME, &sheet.text, job.task.kind)));
                sent_sheets.insert(COUNTS_NAME.to_owned(), sheet);
            }
        } else {
            let (others, unreadable) = job.loader.load_all(&files.others, 0, &job.stop)?;
            job.skipped.extend(skipped.into_iter().chain(unreadable));
            for (log, sheet) in
                folded.logs.iter().zip(sheets::write(&folded, &ranked, room.min(MOST_SHEET_BYTES), false))
            {
                let source = Arc::new(log.read.clone().summed_up(&log.name, log.path.clone(), sheet.text.clone()));
                passages.push(Passage::whole(source.clone()));
                job.sources.push(source);
                sent_sheets.insert(log.name.clone(), sheet);
            }
            passages.extend(others.iter().cloned().map(Passage::whole));
            job.sources.extend(others);
        }
        if has_model {
            job.counted = wording::figures_in(&folded);
        }
        Ok((Some(Self { files, folded, sheets: sent_sheets, is_sent_whole }), passages))
    }

    fn parts(&self, cx: &Context, mut passages: Vec<Passage>) -> Vec<Asking> {
        let job = &cx.job;
        let has_model = !job.delegate.profile().excerpts_only;
        passages.retain(|passage| !passage.text().trim().is_empty());
        let chars: usize = passages.iter().map(|passage| passage.text().chars().count()).sum();
        let is_one_call = has_model && chars <= job.part_chars();
        let is_other = |passage: &Passage| self.files.others.iter().any(|file| file.name == passage.name());
        let (others, passages): (Vec<_>, Vec<_>) =
            passages.into_iter().partition(|passage| !is_one_call && is_other(passage));
        let mut parts = answer::parts(cx, &others);
        if has_model {
            parts.insert(0, Asking(Assignment { has_counts: !self.sheets.is_empty(), ..cx.assignment(passages) }));
        }
        let is_part = parts.len() > 1;
        parts.iter_mut().for_each(|part| part.0.is_part = is_part);
        parts
    }

    fn finish(&self, Context { job, origin, .. }: &mut Context, sent_chars: usize, outcome: &mut Outcome) {
        let folded = &self.folded;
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
            self.trace_back(outcome);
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
    fn trace_back(&self, outcome: &mut Outcome) {
        let folded = &self.folded;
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
