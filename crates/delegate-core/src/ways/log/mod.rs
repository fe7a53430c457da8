//! A question about logs or a command's output. We fold every line into patterns and count them.
//!
//! With no model, that digest is the answer. A model gets the digest and the lines that matter, or
//! the digest and the whole of a small log, and may count more with looks. Its reply is checked as any answer is, and
//! whatever it quoted of the digest is traced back to the log's own lines. Files beside the logs are
//! read as usual.

mod again;
mod fold;
mod looking;
mod looks;
mod sheets;
mod sort;
mod unaided;
mod wording;

use std::collections::{HashMap, HashSet};
use std::time::Instant;

use async_trait::async_trait;

use self::fold::Folded;
use self::looking::Looking;
use self::sheets::Sheet;
use self::sort::Sorted;
use crate::display::counted;
use crate::ways::answer::{self, Asking, Question};
use crate::{Code, Context, Evidence, Outcome, Passage, Result, Searched, Span, Task, Unread, Way, mask};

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

    fn may_search(&self, task: &Task) -> bool {
        Question.may_search(task)
    }

    async fn run(&self, cx: &mut Context) -> Result<Outcome> {
        let Some(files) = sort::sort(cx).filter(|_| cx.files().len() <= cx.delegate().settings().max_files) else {
            return Question.run(cx).await;
        };
        let (log, passages) = match Log::read(cx, files) {
            Err(error) if error.code == Code::InputTooLarge && self.may_search(cx.task()) => {
                return answer::search(cx).await;
            }
            read => read?,
        };
        let Some(mut log) = log else { return answer::read(cx, &passages).await };

        let mut parts = log.parts(cx, passages);
        let sent = parts.iter().flat_map(|part| &part.0.passages);
        let mut sent_chars = sent.map(|passage| passage.text().chars().count()).sum();
        let may_look = answer::may_look(cx) && !log.sheets.is_empty();
        let mut looking = parts.first_mut().filter(|_| may_look).map(|first| Looking::start(cx, first));
        cx.expect_merge();
        let mut answers = cx.ask_all(parts).await?;
        if let Some(looking) = &mut looking {
            looking.run(cx, &log.folded, &mut answers).await?;
        }

        let mut outcome = cx.outcome_even_if_failed(&answers);
        // Only a count that the reply states may support a figure. Any other must be quoted, and is then stated too.
        let mut figures: Vec<_> = log.folded.matches.iter().map(|matches| matches.count.to_string()).collect();
        if let Some(Looking { sheets, looks, stated, figures: of_looks, .. }) = looking {
            sent_chars += sheets.iter().map(|(_, sheet)| sheet.text.chars().count()).sum::<usize>();
            log.sheets.extend(sheets);
            // A pattern spells its time window in a way of its own, so the question's times may be repeated.
            let times = cx.instruction().split_whitespace().filter(|word| word.contains(':') && !of_looks.is_empty());
            figures.extend(times.map(str::to_owned));
            figures.extend(of_looks);
            outcome.looks = looks;
            let scope = if log.files.others.is_empty() { "" } else { " in the logs, and in no other file" };
            outcome.notes.extend(stated.iter().map(|count| format!("Counted{scope}: {count}")));
        }
        if !answers.is_empty() {
            outcome = answer::combine(cx, answers, outcome, &figures.join("; ")).await?;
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
    /// The size of the logs and of the files beside them.
    chars: usize,
}

impl Log {
    /// Folds the logs, and gives what a model is to see. Logs with no lines to fold are read as any text is.
    fn read(cx: &mut Context, files: Sorted) -> Result<(Option<Self>, Vec<Passage>)> {
        let has_model = !cx.delegate().profile().excerpts_only;
        // A log that outlasts the time limit gives a partial result, and a model needs time of its own.
        let share = if has_model { 0.5 } else { 0.8 };
        let until = cx.time_left().map(|left| Instant::now() + left.mul_f64(share));
        cx.learn_secrets(&files.others)?;
        let folded = Folded::of(cx, &files.logs, until)?;
        if folded.digest.patterns.is_empty() {
            return Ok((None, cx.read()?));
        }
        let ranked = folded.digest.ranked();
        let mut chars: usize = folded.logs.iter().map(|log| log.read.chars).sum();
        let room = cx.part_chars() * 9 / 10;
        let may_load = !cx.task().is_piped() && !folded.logs.iter().any(|log| log.read.has_stray_bytes);
        let is_sent_whole = has_model && chars <= room * 5 / 6 && may_load && cx.task().search.is_empty();

        let (mut passages, mut sheets) = (Vec::new(), HashMap::new());
        if is_sent_whole {
            passages = cx.read()?;
            if folded.digest.lines >= FEW_LINES {
                let sheet = sheets::write(&folded, &ranked, room / 6, true).swap_remove(0);
                passages.push(Passage::composed(COUNTS_NAME, mask(sheet.text.clone()).text));
                sheets.insert(COUNTS_NAME.to_owned(), sheet);
            }
        } else {
            let written = sheets::write(&folded, &ranked, room.min(MOST_SHEET_BYTES), false);
            for (log, sheet) in folded.logs.iter().zip(written) {
                passages.push(cx.sum_up(&log.read, &sheet.text));
                sheets.insert(log.name.clone(), sheet);
            }
            for other in cx.read_files(&files.others)? {
                chars += other.text().chars().count();
                passages.push(other);
            }
            cx.screen(&passages)?;
        }
        Ok((Some(Self { files, folded, sheets, is_sent_whole, chars }), passages))
    }

    fn parts(&self, cx: &Context, mut passages: Vec<Passage>) -> Vec<Asking> {
        let has_model = !cx.delegate().profile().excerpts_only;
        passages.retain(|passage| !passage.text().trim().is_empty());
        let chars: usize = passages.iter().map(|passage| passage.text().chars().count()).sum();
        let is_one_call = has_model && chars <= cx.part_chars();
        let is_other = |passage: &Passage| self.files.others.iter().any(|file| file.name == passage.name());
        let (others, passages): (Vec<_>, Vec<_>) =
            passages.into_iter().partition(|passage| !is_one_call && is_other(passage));
        let mut parts = answer::parts(cx, &others);
        if has_model {
            let mut with_counts = cx.assignment(passages);
            with_counts.has_counts = !self.sheets.is_empty();
            parts.insert(0, Asking(with_counts));
        }
        let is_part = parts.len() > 1;
        parts.iter_mut().for_each(|part| part.0.is_part = is_part);
        parts
    }

    fn finish(&self, cx: &mut Context, sent_chars: usize, outcome: &mut Outcome) {
        let folded = &self.folded;
        let ranked = folded.digest.ranked();
        if cx.delegate().profile().excerpts_only {
            unaided::answer(folded, &ranked, cx.delegate().settings().text_bytes(), outcome);
            (outcome.coverage.parts, outcome.coverage.read) = (1, 1);
            cx.origin_mut().anchors.clear();
        } else if outcome.coverage.read == 0 {
            // The reply also has to say what failed.
            unaided::answer(folded, &ranked, cx.delegate().settings().text_bytes() * 5 / 6, outcome);
            outcome.notes.push("No model answered, so these are only our own counts of the logs.".to_owned());
        } else {
            self.trace_back(outcome);
            if !self.sheets.is_empty() {
                cx.origin_mut().anchors.clear();
            }
            outcome
                .notes
                .extend(folded.matches.iter().map(|matches| format!("Counted: {}", wording::matching(matches))));
            if !self.is_sent_whole {
                outcome.coverage.searched = Some(Searched { files: cx.sources().len(), chars: self.chars, sent_chars });
                let lines = folded.digest.lines;
                let but = match self.sheets.values().map(|sheet| sheet.left_out).sum() {
                    0 => String::new(),
                    left_out => format!(", but not {}", counted(left_out, "further pattern")),
                };
                outcome
                    .notes
                    .push(format!("We counted all {lines} lines. The model saw the counts and chosen lines{but}."));
            }
        }
        let patterns = ranked.iter().filter_map(|finding| finding.pattern()).map(|pattern| folded.to_pattern(pattern));
        outcome.patterns = patterns.take(PATTERNS_IN_RESULT).collect();
        outcome.matches = folded.matches.iter().map(|matches| (matches.phrase.clone(), matches.count)).collect();

        // A sheet's own lines mean nothing to a reader, so what concerns one concerns its whole log.
        let spans = outcome.problems.iter_mut().map(|problem| &mut problem.span);
        for span in spans.chain(cx.origin_mut().parts.iter_mut().flat_map(|part| &mut part.spans)) {
            if let Some(log) = folded.logs.iter().find(|log| !self.is_sent_whole && log.name == span.source) {
                (span.line, span.end_line) = (1, log.lines);
            }
        }
        let is_ours = |name: &str| self.sheets.contains_key(name) && !folded.logs.iter().any(|log| log.name == name);
        cx.origin_mut().parts.iter_mut().for_each(|part| part.spans.retain(|span| !is_ours(&span.source)));
        outcome.unread.retain(|unread| !is_ours(&unread.source));
        for unread in outcome.unread.iter_mut().filter(|_| !self.is_sent_whole) {
            if let Some(log) = folded.logs.iter().find(|log| log.name == unread.source) {
                (unread.line, unread.end_line) = (1, log.lines);
            }
        }
        for log in &folded.logs {
            let rest = Span { source: log.name.clone(), line: log.lines + 1, end_line: log.lines + 1, place: None };
            if log.read.has_stray_bytes {
                outcome.notes.push(format!("Some bytes of {} are not text in its `encoding`.", log.name));
            }
            if let Some(reason) = log.broke_off {
                outcome.unread.push(Unread::new(rest, reason));
                outcome.notes.push(format!("{} was counted only as far as line {}.", log.name, log.lines));
            }
        }
    }

    /// Replaces quotes of the sheets with the log's own lines, and states the counts that were quoted.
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
            for count in (evidence.line..=evidence.end_line).filter_map(|line| sheet.counts.get(&line)) {
                let note = format!("Counted: {count}");
                if !outcome.notes.contains(&note) {
                    outcome.notes.push(note);
                }
            }
            let lines = sheet.lines.iter().take(evidence.end_line).skip(evidence.line - 1).flatten();
            let first = folded.to_evidence(lines.clone().take(1), 600).pop();
            traced.extend(folded.to_evidence(lines.filter(|line| seen.insert(line.number)), 600));
            let holds = |own: &Evidence, first: &Evidence| {
                own.source == first.source && (own.line..=own.end_line).contains(&first.line)
            };
            numbers.push(first.and_then(|first| Some(traced.iter().position(|own| holds(own, &first))? + 1)));
        }
        outcome.answer = crate::citations::moved(&outcome.answer, &numbers);
        outcome.evidence = traced;
        outcome.shown.retain(|span| !self.sheets.contains_key(&span.source));
        outcome.uncited.retain(|item| !self.sheets.contains_key(&item.source));
    }
}
