//! New text: a draft of code, or each source translated or rewritten in pieces and put back in order.

use std::sync::Arc;

use async_trait::async_trait;

use crate::display::{counted, source_name};
use crate::mask::masks_in;
use crate::pipeline::calls::Calls;
use crate::pipeline::job::Job;
use crate::pipeline::record::Record;
use crate::pipeline::rules::{Answered, Checked, Rules};
use crate::pipeline::way::Way;
use crate::split::{self, Piece};
use crate::{Assignment, Check, Code, Draft, Error, Kind, Outcome, Output, Passage, Problem, Result, place};

/// A draft of code has no pieces.
#[derive(Default)]
pub(super) struct Written {
    pieces: Vec<Piece>,
}

#[async_trait]
impl Way for Written {
    fn split(&mut self, job: &Job, passages: Vec<Passage>) -> Result<Vec<Assignment>> {
        let with_text: Vec<_> = split::with_text(&passages).cloned().collect();
        if job.task.kind == Kind::CodeDraft || with_text.is_empty() {
            let chars = with_text.iter().map(|passage| passage.text().chars().count()).sum();
            if chars > job.part_chars() {
                return Err(code_draft_too_large(chars, job.part_chars()));
            }
            return Ok(job.assignments(vec![with_text]));
        }
        self.pieces = split::for_transforming(&job.sources, job.part_chars());
        Ok(job.assignments(self.pieces.iter().filter_map(Piece::to_send).map(|passage| vec![passage]).collect()))
    }

    async fn combine(self: Arc<Self>, calls: &Calls, answers: Vec<Answered>, mut record: Record) -> Result<Record> {
        let assembled = move |job: &Job| {
            assemble(job, &self.pieces, answers, &mut record.outcome);
            record
        };
        calls.compute(assembled).await
    }
}

impl Rules for Written {
    fn checks(&self) -> Vec<&dyn Check> {
        vec![&Length]
    }

    fn give_up(&self, _part: &Assignment, failed: &Checked) -> Option<Error> {
        let too_short = failed.problems.iter().find(|problem| problem.check == Length.name())?;
        Some(Error::failed(Code::ReplyCut, &too_short.message, crate::error::DO_IT_YOURSELF).sent(Some(true)))
    }
}

fn code_draft_too_large(chars: usize, part_chars: usize) -> Error {
    Error::refused(
        Code::InputTooLarge,
        format!(
            "code_draft needs its sources in one part: they have {chars} characters, and part_chars is {part_chars}."
        ),
        "Name only the files that the code depends on, or do the work yourself.",
    )
}

impl Piece {
    /// The piece without the white space around it, which models do not keep. `None` if there is nothing to send.
    fn to_send(&self) -> Option<Passage> {
        let text = self.passage.text();
        let start = self.passage.range.end - text.trim_start().len();
        let range = start..start + text.trim().len();
        (!self.is_copied && !range.is_empty()).then(|| Passage { source: self.passage.source.clone(), range })
    }
}

/// Fails a draft that cannot be the text that was asked for, such as an apology in place of a page.
struct Length;

impl Check for Length {
    fn name(&self) -> &str {
        "length"
    }

    fn check(&self, assignment: &Assignment, draft: &Draft) -> Vec<Problem> {
        let written = draft.answer.as_deref().unwrap_or_default().trim().len();
        let source: usize = assignment.passages.iter().map(|passage| passage.text().len()).sum();
        let message = format!("The worker gave {written} bytes for {source}, which cannot be a whole translation.");
        let is_too_short = assignment.kind == Kind::Translate && source > 1_000 && written < source / 12;
        is_too_short.then(|| Problem::new(message)).into_iter().collect()
    }
}

fn assemble(job: &Job, pieces: &[Piece], answers: Vec<Answered>, outcome: &mut Outcome) {
    let mut texts = answers.into_iter().map(|answered| answered.result.ok().and_then(|checked| checked.draft.answer));
    if pieces.is_empty() {
        outcome.answer = texts.next().flatten().unwrap_or_default();
        return;
    }
    let mut pieces = pieces.iter().peekable();
    let mut lost_masks = 0;
    for source in &job.sources {
        // A source of nothing but white space has no pieces.
        let mut output = if source.text().trim().is_empty() {
            source.text().to_owned()
        } else {
            String::with_capacity(source.text().len())
        };
        while let Some(piece) = pieces.next_if(|piece| piece.passage.name() == source.name()) {
            let Some(sent) = piece.to_send() else {
                output.push_str(piece.passage.text());
                let (line, end_line) = piece.passage.lines();
                let note = || {
                    format!(
                        "The code block at {} is over part_chars, and was copied as it is.",
                        place(source.name(), line, end_line)
                    )
                };
                outcome.notes.extend(piece.is_copied.then(note));
                continue;
            };
            output.push_str(&source.text()[piece.passage.range.start..sent.range.start]);
            match texts.next().flatten() {
                Some(text) => {
                    lost_masks +=
                        masks_in(sent.text()).filter(|mask| !text.contains(&sent.text()[mask.clone()])).count();
                    push_with_line_ends_of(&mut output, text.trim(), sent.text());
                }
                None => {
                    let (line, end_line) = sent.lines();
                    output.push_str(&format!("[delegate: lines {line}-{end_line} of the source are missing here]"));
                }
            }
            output.push_str(&source.text()[sent.range.end..piece.passage.range.end]);
        }
        outcome.outputs.push(Output { source: source.name().to_owned(), text: output });
    }
    if lost_masks > 0 {
        outcome
            .notes
            .push(format!("The worker dropped {}, which cannot be put back.", counted(lost_masks, "masked secret")));
    }
    outcome.answer = match outcome.outputs.len() {
        1 => outcome.outputs.remove(0).text,
        _ => Output::join(&outcome.outputs),
    };
}

/// Models write bare line feeds, whatever they were given.
fn push_with_line_ends_of(output: &mut String, text: &str, source: &str) {
    let line_ends = source.matches('\n').count();
    if line_ends > 0 && source.matches("\r\n").count() == line_ends && !text.contains('\r') {
        output.push_str(&text.replace('\n', "\r\n"));
    } else {
        output.push_str(text);
    }
}

impl Output {
    /// Several outputs as one text, each under its source's name.
    pub(crate) fn join(outputs: &[Self]) -> String {
        let sections = outputs
            .iter()
            .map(|output| format!("==> {} <==\n{}\n", source_name(&output.source), output.text.trim_end()));
        sections.collect::<Vec<_>>().join("\n")
    }
}
