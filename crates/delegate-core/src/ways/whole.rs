//! New text that one call writes: a draft of code, or text from the instruction alone.

use std::sync::Arc;

use async_trait::async_trait;

use crate::pipeline::calls::Calls;
use crate::pipeline::job::Job;
use crate::pipeline::record::Record;
use crate::pipeline::rules::{Answered, Rules};
use crate::pipeline::way::Way;
use crate::{Assignment, Check, Code, Error, Passage, Result, split};

pub(super) struct Whole;

#[async_trait]
impl Way for Whole {
    fn split(&mut self, job: &Job, passages: Vec<Passage>) -> Result<Vec<Assignment>> {
        let with_text: Vec<_> = split::with_text(&passages).cloned().collect();
        let chars = with_text.iter().map(|passage| passage.text().chars().count()).sum();
        if chars > job.part_chars() {
            return Err(code_draft_too_large(chars, job.part_chars()));
        }
        Ok(job.assignments(vec![with_text]))
    }

    async fn combine(self: Arc<Self>, _calls: &Calls, answers: Vec<Answered>, mut record: Record) -> Result<Record> {
        let written = answers.into_iter().find_map(|answered| answered.result.ok()?.draft.answer);
        record.outcome.answer = written.unwrap_or_default();
        Ok(record)
    }
}

impl Rules for Whole {
    fn checks(&self) -> Vec<&dyn Check> {
        Vec::new()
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
