//! Puts translated or rewritten pieces back in order.

use super::finding::Finding;
use super::parts::Job;
use crate::display::{counted, source_name};
use crate::mask::masks_in;
use crate::outcome::place;
use crate::split::Piece;
use crate::{Assignment, Code, Draft, Kind, Outcome, Output, Passage, Result, WorkerError};

impl Piece {
    /// The piece without the white space around it, which models do not keep. `None` if there is nothing to send.
    pub(super) fn to_send(&self) -> Option<Passage> {
        let text = self.passage.text();
        let start = self.passage.range.end - text.trim_start().len();
        let range = start..start + text.trim().len();
        (!self.is_copied && !range.is_empty()).then(|| Passage { source: self.passage.source.clone(), range })
    }
}

/// Fails a draft that cannot be the text that was asked for, such as an apology in place of a page.
pub(super) fn check(assignment: &Assignment, draft: &Draft) -> Result<(), WorkerError> {
    let written = draft.answer.as_deref().unwrap_or_default().trim().len();
    let source: usize = assignment.passages.iter().map(|passage| passage.text().len()).sum();
    if written == 0 && !assignment.kind.is_reading() {
        Err(WorkerError::new(Code::EmptyReply, "The worker wrote no text."))
    } else if assignment.kind == Kind::Translate && source > 1_000 && written < source / 12 {
        Err(WorkerError::new(
            Code::ReplyCut,
            format!("The worker gave {written} bytes for {source}, which cannot be a whole translation."),
        ))
    } else {
        Ok(())
    }
}

pub(super) fn assemble(job: &Job, pieces: &[Piece], findings: Vec<Result<Finding>>, outcome: &mut Outcome) {
    let mut texts = findings.into_iter().map(|finding| finding.ok().and_then(|finding| finding.answer));
    if pieces.is_empty() {
        outcome.answer = texts.next().flatten().unwrap_or_default();
        return;
    }
    let mut pieces = pieces.iter().peekable();
    let mut lost_masks = 0;
    for source in &job.input.sources {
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
        outcome.notes.push(format!(
            "The worker dropped {}, which --unmask cannot put back.",
            counted(lost_masks, "masked secret")
        ));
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
    pub(super) fn join(outputs: &[Self]) -> String {
        let sections = outputs
            .iter()
            .map(|output| format!("==> {} <==\n{}\n", source_name(&output.source), output.text.trim_end()));
        sections.collect::<Vec<_>>().join("\n")
    }
}
