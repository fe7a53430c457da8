//! From a task to its parts: list, choose the way of working, read or search, screen and split.

use std::sync::Arc;

use super::halves::Part;
use super::job::Job;
use super::way::Way;
use crate::search::{Search, when};
use crate::{Delegate, Result, RunOptions, Stop, Task, ways};

pub(super) struct Prepared {
    pub job: Job,
    pub way: Arc<dyn Way>,
    pub parts: Vec<Part>,
    pub search: Option<Search>,
}

impl Prepared {
    pub fn new(delegate: Delegate, task: Task, options: RunOptions, stop: &Stop) -> Result<Self> {
        let (max_files, refuse) = (when::max_listed_files(&task, delegate.settings()), when::suggest(&task));
        let mut job = Job::list(delegate, task, options, max_files, stop).map_err(&refuse)?;
        let mut way = ways::choose(&job)?;
        let (parts, search) = match when::read_whole(&mut job, &mut *way).map_err(&refuse)? {
            Some(passages) => {
                job.delegate.screen_sources(&job.task, &passages)?;
                (way.split(&job, passages).map_err(&refuse)?, None)
            }
            None => Search::begin(&mut job, &mut *way).map(|(search, parts)| (parts, Some(search)))?,
        };
        tracing::debug!(sources = job.sources.len(), parts = parts.len());
        Ok(Self { job, way: way.into(), parts: parts.into_iter().map(Part::new).collect(), search })
    }
}
