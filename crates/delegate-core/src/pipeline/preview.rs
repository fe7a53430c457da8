//! Reports that send nothing and spend nothing.

use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::join_all;
use serde::Serialize;

use super::gate::Plan;
use super::record::notes;
use super::run::{EndOnDrop, begin};
use super::send::Calls;
use crate::display::counted;
use crate::search::when::suggest_for_parts;
use crate::stop::broke_off;
use crate::store::Budget;
use crate::{Context, Delegate, Error, Paths, Result, RunOptions, Skipped, Task, Worker, apart, off_runtime};

/// What a task would send.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct DryRun {
    /// The worker, the model and the budget.
    #[serde(flatten)]
    pub plan: Plan,
    /// The sources that would be sent.
    pub files: Vec<DryRunFile>,
    /// Files in a folder or glob that would not.
    pub skipped: Vec<Skipped>,
    /// How many secrets would be masked.
    pub redacted: usize,
    /// The number of parts.
    pub parts: usize,
    /// The parts that the cache would answer.
    pub cache_hits: usize,
    /// The calls that would be reserved: one for each other part, one to merge, and one for the worker to choose.
    pub calls: u64,
    /// Remarks from `delegate` itself.
    pub notes: Vec<String>,
    /// Always false.
    pub request_sent: bool,
}

/// One source of a dry run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct DryRunFile {
    /// Its name.
    pub source: String,
    /// Its length after masking.
    pub chars: usize,
}

/// The set-up in force.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Status {
    /// The settings file and the state folder.
    #[serde(flatten)]
    pub paths: Option<Paths>,
    /// The allowed roots.
    pub roots: Vec<PathBuf>,
    /// The worker in use.
    #[serde(flatten)]
    pub readiness: Readiness,
    /// Today's calls against the limit.
    pub budget: Budget,
    /// Every worker that could be chosen, for a caller that knows of them to fill in.
    pub workers: Vec<Readiness>,
}

/// Whether a worker could take a task, as far as that can be told without a model request.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Readiness {
    /// The worker's name.
    pub worker: String,
    /// The model that it would ask.
    pub model: Option<String>,
    /// Whether its checks pass. They do not cover the login.
    pub ready: bool,
    /// Why not.
    pub problem: Option<Error>,
}

impl Readiness {
    /// Runs a worker's checks.
    pub async fn of(worker: &dyn Worker) -> Self {
        let problem = worker.check().await.err().map(Error::from);
        let profile = worker.profile();
        Self { worker: profile.name.clone(), model: profile.model.clone(), ready: problem.is_none(), problem }
    }
}

impl Delegate {
    /// Does everything up to the first worker call, and says what that would lead to.
    pub async fn dry_run(&self, task: &Task) -> Result<DryRun> {
        self.gate(task).await?;
        let (calls, task) = (Calls::new(self, task, None), task.clone());
        let _ends_the_work = EndOnDrop(calls.clone());
        let estimate = async move { calls.delegate.estimate(until_first_call(&calls, task).await?) };
        AssertUnwindSafe(apart(estimate)).catch_unwind().await.unwrap_or_else(|_| Err(broke_off()))
    }

    fn estimate(&self, Context { job, search, calls, claim, has_choice, .. }: Context) -> Result<DryRun> {
        if self.profile().spends_budget {
            self.store().check_writable()?;
        }
        let request = claim.unwrap_or_else(|| calls.request(Vec::new()));
        let (cached, calls) = self.store().estimate(&request)?;
        let mut notes = notes(&job);
        if has_choice {
            let most = counted(self.settings().search_calls, "call");
            notes.push(format!(
                "The worker would first see a map, and choose: read every part, or look around in at most {most}."
            ));
        } else {
            notes.extend(search.map(|search| search.forecast(&job)));
        }
        if self.profile().spends_budget {
            notes.push("The worker's login is unchecked: only a real call shows whether it works.".to_owned());
        }
        let next: Vec<_> = self.crew()[1..].iter().map(|member| member.worker.profile().name.as_str()).collect();
        if !next.is_empty() {
            notes.push(format!("A part that fails its checks may also be sent to {}.", next.join(", then ")));
        }
        let files = job
            .sources
            .iter()
            .map(|source| DryRunFile { source: source.name().to_owned(), chars: source.text().chars().count() });
        Ok(DryRun {
            plan: self.plan_for(calls).map_err(|error| suggest_for_parts(&job, request.part_count(), error))?,
            files: files.collect(),
            redacted: job.redacted(),
            skipped: job.skipped,
            parts: request.part_count() - usize::from(has_choice),
            cache_hits: cached.iter().skip(usize::from(has_choice)).flatten().count(),
            calls,
            notes,
            request_sent: false,
        })
    }

    /// Whether each worker that this one escalates to is ready, in order.
    pub async fn next_workers(&self) -> Vec<Readiness> {
        join_all(self.crew()[1..].iter().map(|member| Readiness::of(&*member.worker))).await
    }

    /// The paths, roots, worker and budget in force.
    pub async fn status(&self) -> Result<Status> {
        let (store, limit) = (self.store().clone(), self.settings().daily_call_limit);
        Ok(Status {
            paths: self.paths().cloned(),
            roots: self.settings().allowed_roots.clone(),
            readiness: Readiness::of(&*self.crew()[0].worker).await,
            budget: off_runtime(move |_| store.budget(limit)).await?,
            workers: Vec::new(),
        })
    }
}

/// Runs a task's way until it first asks for a worker. Its steps block.
pub(super) async fn until_first_call(calls: &Arc<Calls>, task: Task) -> Result<Context> {
    let way = calls.delegate.way_for(&task);
    let mut cx = begin(calls, task, RunOptions::default())?;
    cx.is_dry_run = true;
    match way.run(&mut cx).await {
        Err(refusal) if cx.claim.is_none() => Err(refusal),
        _ => Ok(cx),
    }
}
