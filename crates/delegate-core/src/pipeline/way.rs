//! The shape of a way of working: what to read, how to split it, and how to combine the answers.

use std::sync::Arc;

use async_trait::async_trait;

use super::calls::Calls;
use super::job::Job;
use super::record::Record;
use super::rules::{Answered, Rules};
use crate::{Assignment, Passage, Result};

/// The steps of one task, in the order in which they are called. What to check is in [`Rules`].
#[async_trait]
pub(crate) trait Way: Rules {
    /// The text to work on, which policies then judge. This and `split` may block.
    fn select(&mut self, job: &mut Job) -> Result<Vec<Passage>> {
        job.read_all()
    }

    /// Whether `select` makes its own use of the task's search phrases.
    fn takes_phrases(&self) -> bool {
        false
    }

    /// The first calls, for which the budget must have room.
    fn split(&mut self, job: &Job, passages: Vec<Passage>) -> Result<Vec<Assignment>>;

    /// Whether one further call should be set aside, to merge the answers.
    fn may_merge(&self) -> bool {
        false
    }

    /// Asks about further parts, in the light of the first answers, and gives all the answers.
    async fn ask_more(self: Arc<Self>, _calls: &Calls, answers: Vec<Answered>) -> Result<Vec<Answered>> {
        Ok(answers)
    }

    /// Puts the answers into the result. Long work goes through [`Calls::compute`].
    async fn combine(self: Arc<Self>, calls: &Calls, answers: Vec<Answered>, record: Record) -> Result<Record>;
}
