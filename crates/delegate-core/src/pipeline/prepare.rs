//! From a task to its parts: list, choose the way of working, read, screen and split.

use std::sync::Arc;

use super::calls::Part;
use super::job::Job;
use super::way::Way;
use crate::{Delegate, Result, RunOptions, Stop, Task, ways};

pub(super) struct Prepared {
    pub job: Job,
    pub way: Arc<dyn Way>,
    pub parts: Vec<Part>,
}

impl Prepared {
    pub fn new(delegate: Delegate, task: Task, options: RunOptions, stop: &Stop) -> Result<Self> {
        let mut job = Job::list(delegate, task, options, stop)?;
        let mut way = ways::choose(&job)?;
        let passages = way.select(&mut job)?;
        job.delegate.screen_sources(&job.task, &passages)?;
        let parts = way.split(&job, passages)?;
        tracing::debug!(sources = job.sources.len(), parts = parts.len());
        Ok(Self { job, way: way.into(), parts: parts.into_iter().map(Part::new).collect() })
    }
}
