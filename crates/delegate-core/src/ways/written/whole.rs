//! A draft of code, which one call writes.

use std::sync::Arc;

use async_trait::async_trait;

use super::draft::DraftCheck;
use crate::pipeline::calls::Calls;
use crate::pipeline::job::Job;
use crate::pipeline::record::Record;
use crate::pipeline::rules::{Answered, Rules};
use crate::pipeline::way::Way;
use crate::{Assignment, Check, Passage, Result, split};

pub(crate) struct Whole;

#[async_trait]
impl Way for Whole {
    fn split(&mut self, job: &Job, passages: Vec<Passage>) -> Result<Vec<Assignment>> {
        // Sources that do not fit one call are searched, and never come here.
        Ok(job.assignments(vec![split::with_text(&passages).cloned().collect()]))
    }

    async fn combine(self: Arc<Self>, _calls: &Calls, answers: Vec<Answered>, mut record: Record) -> Result<Record> {
        let written = answers.into_iter().find_map(|answered| answered.result.ok()?.draft.answer);
        record.outcome.answer = written.unwrap_or_default();
        Ok(record)
    }
}

impl Rules for Whole {
    fn checks(&self) -> Vec<&dyn Check> {
        vec![&DraftCheck::Apology, &DraftCheck::Loop]
    }
}
