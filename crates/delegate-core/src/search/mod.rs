//! Searches the sources before they are read, so that only the passages that bear on a task are sent.
//!
//! [`when`] says which tasks are searched, and [`Search`] makes their assignments. The way of
//! working then checks and combines the answers as it would for any task.

mod by_words;
mod coverage;
mod left_out;
mod matches;
mod queue;
mod rounds;
mod state;
mod view;
pub(crate) mod when;
mod windows;

use std::sync::{Arc, Mutex};

pub(crate) use self::state::Search;
use crate::Result;
use crate::pipeline::calls::Calls;
use crate::pipeline::job::Job;
use crate::pipeline::record::Record;
use crate::pipeline::rules::Answered;
use crate::pipeline::way::Way;
use crate::store::lock;

/// Takes a searched task from the answers to its first calls to its result.
pub(crate) async fn finish(
    search: Search,
    way: Arc<dyn Way>,
    calls: &Calls,
    mut answers: Vec<Answered>,
) -> Result<Record> {
    // Shared, so that it outlives a step that runs out of time.
    let search = Arc::new(Mutex::new(search));
    let mut cut_short = None;
    if when::suits(&calls.job().task) {
        cut_short = rounds::read_on(calls, &search, &mut answers).await?;
    } else {
        answers = way.clone().ask_more(calls, answers).await?;
    }
    let mut record = Record::of_parts(calls.job(), &answers)?;
    record.outcome.cause = record.outcome.cause.or(cut_short);
    let shared = search.clone();
    let (answers, read, record) = calls
        .compute(move |job| {
            let search = lock(&shared);
            coverage::add(&search, job, &answers, &mut record.outcome);
            let read = left_out::passages_read(&search, job, &answers);
            (answers, read, record)
        })
        .await?;
    let mut record = way.combine(calls, answers, record).await?;
    let finish = move |job: &Job| {
        left_out::add(&lock(&search), job, &read, &mut record.outcome);
        coverage::explain_nothing_found(job, &mut record.outcome);
        record
    };
    calls.compute(finish).await
}
