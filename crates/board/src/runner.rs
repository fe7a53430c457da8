//! Runs a board's delegations in dependency order.
//!
//! All of a run's state is in the store. A task is claimed before it is sent and settled afterwards,
//! so several runs can share a board, and the next run takes over whatever a dead or silent one held. The parts
//! that it had finished then come from the cache.

use std::collections::{HashSet, VecDeque};
use std::time::Duration;

use delegate_core::display::shell_word;
use delegate_core::store::{Fault, now_ms};
use delegate_core::{Code, Error, Hint, Outcome, OutcomeStatus, Result, RunOptions};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use rusqlite::{Connection, params};
use serde::Serialize;
use tokio::sync::watch;
use tokio::time::{Instant, sleep};

use crate::members::{self, Report};
use crate::task::{self, Attempt};
use crate::{Board, MemberState, RUNNER, RecordKind, Source, Status, Task, TaskId, conversations, report};

/// How often a running task gives news, and learns whether it has been taken away.
const HEARTBEAT: Duration = Duration::from_secs(1);

/// What one [`Board::run`] did.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Run {
    /// The tasks that it finished or failed, in the order they ended.
    pub tasks: Vec<Task>,
    /// Other delegations that are not done: they wait, have an owner, are being run elsewhere, or came too late.
    pub left: Vec<TaskId>,
    /// Why, for each of those that is [held back](Task::held_back), in a sentence.
    pub reasons: Vec<String>,
}

impl Board<'_> {
    /// Runs every delegation that is ready and has no owner, `concurrency` at a time, until none is.
    /// Each is given the results of the tasks that it depends on. One that failed earlier is tried once more.
    ///
    /// `on_settled` sees each task as it ends. Dropping the future stops the work and reopens its tasks.
    pub async fn run(&self, time_limit: Option<Duration>, on_settled: impl Fn(&Task)) -> Result<Run> {
        let Some(current) = self.read(|connection| conversations::find(connection, &self.name))? else {
            return Ok(Run::default());
        };
        let board = self.read(|_| current.writable())?.board;
        let started = Instant::now();
        let time_left = || time_limit.map(|limit| limit.saturating_sub(started.elapsed()));
        // The pipeline stops a little before its limit, so nothing is begun in the last tenth.
        let has_time = || time_limit.zip(time_left()).is_none_or(|(limit, left)| left > limit / 10);

        let (mut run, mut tried, mut queue) = (Run::default(), HashSet::new(), VecDeque::new());
        let mut is_halted = false;
        let mut running = FuturesUnordered::new();
        loop {
            while running.len() < self.delegate.settings().concurrency && has_time() && !is_halted {
                if queue.is_empty() {
                    queue.extend(self.candidates(board)?.into_iter().filter(|id| tried.insert(*id)));
                }
                let Some(id) = queue.pop_front() else { break };
                running.extend(Held::take(self, id)?.map(|held| held.work(time_left())));
            }
            let Some(settled) = running.next().await else { break };
            let Some(task) = settled? else { continue };
            on_settled(&task);
            // A rate limit is reported only once waiting has not helped.
            is_halted |=
                task.cause.as_ref().is_some_and(|cause| cause.code.halts_work() || cause.code == Code::RateLimited);
            run.tasks.push(task);
        }
        let settled: HashSet<_> = run.tasks.iter().map(|task| task.id).collect();
        let tasks = self.read(|connection| task::list(connection, self.store(), board, task::Detail::Brief))?;
        let unfinished = tasks.iter().filter(|task| task.delegated && task.status != Status::Done);
        for task in unfinished.filter(|task| !settled.contains(&task.id)) {
            run.left.push(task.id);
            run.reasons.extend(task.held_back.as_ref().map(|reason| format!("{} {reason}.", task.id)));
        }
        Ok(run)
    }

    /// The tasks that may be ready. [`Held::take`] decides.
    fn candidates(&self, board: i64) -> Result<Vec<TaskId>> {
        self.read(|connection| {
            let mut statement = connection.prepare_cached(
                "SELECT id FROM board_tasks t
                 WHERE board = ? AND status IN ('open', 'failed', 'claimed') AND delegation IS NOT NULL
                   AND (owner IS NULL OR runner IS NOT NULL)
                   AND NOT EXISTS (SELECT 1 FROM board_dependencies JOIN board_tasks n ON n.id = needs
                                   WHERE task = t.id AND n.status != 'done')
                 ORDER BY id",
            )?;
            Ok(statement.query_map([board], |row| row.get(0))?.collect::<Result<_, _>>()?)
        })
    }
}

/// A task that this run has claimed. Dropping it unsettled hands the task back.
struct Held<'a> {
    board: &'a Board<'a>,
    id: TaskId,
    attempt: i64,
    delegation: delegate_core::Task,
    is_settled: bool,
}

impl<'a> Held<'a> {
    fn take(board: &'a Board<'a>, id: TaskId) -> Result<Option<Self>> {
        let store = board.store();
        let taken = store.write(|transaction| {
            let Some(mut task) = existing(task::load(transaction, store, id))? else { return Ok(None) };
            let is_ready = task.is_runnable() && !conversations::by_row(transaction, task.board)?.info.archived;
            let Some(mut delegation) = task.delegation.clone().filter(|_| is_ready) else { return Ok(None) };
            delegation.builds_on = results_before(transaction, id)?;
            task.move_to(Status::Claimed, Some(RUNNER.to_owned()), Source::Observed);
            task.attempt =
                Some(Attempt { runner: store.owner(transaction)?, number: task.revision, news_ms: now_ms() });
            task::save(transaction, store, &task)?;
            observe(transaction, task.board, None)?;
            Ok(Some((task.revision, *delegation)))
        })?;
        Ok(taken.map(|(attempt, delegation)| Self { board, id, attempt, delegation, is_settled: false }))
    }

    /// The settled task, or `None` if someone took it away meanwhile.
    async fn work(mut self, time_limit: Option<Duration>) -> Result<Option<Task>> {
        let (sender, progress) = watch::channel(None);
        let options = RunOptions::default().on_progress(move |now| {
            sender.send_replace(Some((now.done as i64, now.parts as i64)));
        });
        let options = time_limit.into_iter().fold(options, RunOptions::time_limit);
        let until_taken_away = async {
            // A store that is busy for a moment is no reason to drop paid work.
            while self.give_news(*progress.borrow()).unwrap_or(true) {
                sleep(HEARTBEAT).await;
            }
        };
        let outcome = tokio::select! {
            biased;
            outcome = self.board.delegate.run_with(&self.delegation, &options) => outcome,
            () = until_taken_away => return Ok(None),
        };
        let outcome = outcome.map_err(|cause| self.with_command(cause));
        self.settle(|task| task.end_with(outcome))
    }

    /// A cause is stored without its hint, so the command that mends it is written out first.
    fn with_command(&self, mut cause: Error) -> Error {
        if let (Some(Hint::AllowFolder { folder, .. }), Some(paths)) =
            (cause.hint.as_deref(), self.board.delegate.paths())
        {
            cause.action = format!(
                "The user can allow it with: {}",
                paths.settings_command(&format!("roots add {}", shell_word(folder)))
            );
        }
        cause
    }

    /// Returns whether this attempt still holds the task. News is not a revision, so it makes no write stale.
    fn give_news(&self, progress: Option<(i64, i64)>) -> Result<bool> {
        let (done, parts) = progress.unzip();
        self.board.store().write(|transaction| {
            let mut statement = transaction.prepare_cached(
                "UPDATE board_tasks SET news = ?, parts_done = ?, parts = ? WHERE id = ? AND attempt = ? RETURNING board",
            )?;
            let board = statement.query_map(params![now_ms(), done, parts, self.id, self.attempt], |row| row.get(0))?.last();
            board.map_or(Ok(false), |board| observe(transaction, board?, None).map(|()| true))
        })
    }

    fn settle(&mut self, end: impl FnOnce(&mut Task)) -> Result<Option<Task>> {
        let store = self.board.store();
        let settled = store.write(|transaction| {
            let found = existing(task::load(transaction, store, self.id))?;
            let is_ours = |task: &Task| task.attempt.as_ref().is_some_and(|attempt| attempt.number == self.attempt);
            let mut ours = found.filter(is_ours);
            if let Some(task) = &mut ours {
                end(task);
                *task = task::save(transaction, store, task)?;
            }
            let board = conversations::find_or_create(transaction, &self.board.name)?.board;
            observe(transaction, board, ours.as_ref().map(report::settled).as_deref())?;
            Ok(ours)
        })?;
        self.is_settled = true;
        Ok(settled)
    }
}

impl Drop for Held<'_> {
    fn drop(&mut self) {
        if !self.is_settled {
            // If this fails, the task is taken over once the process has ended.
            let _ = self.settle(|task| task.move_to(Status::Open, None, Source::Observed));
        }
    }
}

impl Task {
    /// Only a complete, stored result makes a task done: the tasks after it would build on its gaps.
    fn end_with(&mut self, outcome: Result<Outcome>) {
        self.result = outcome.as_ref().ok().and_then(|outcome| outcome.id.clone());
        match outcome.and_then(require_complete).and_then(|()| self.require_dependencies()) {
            Ok(()) => self.move_to(Status::Done, Some(RUNNER.to_owned()), Source::Observed),
            Err(cause) => {
                self.move_to(Status::Failed, None, Source::Observed);
                self.cause = Some(cause);
            }
        }
    }
}

fn require_complete(outcome: Outcome) -> Result<()> {
    let (code, message, action) = match (outcome.cause, outcome.status, outcome.id) {
        (Some(cause), ..) => return Err(cause),
        (_, _, None) => (Code::StoreUnavailable, "The result could not be stored.", "Run `delegate doctor`."),
        (_, OutcomeStatus::Partial, _) => (
            Code::Unreadable,
            "Some files could not be read, so the result is partial.",
            "Mend them and run again, or claim and complete the task to accept it.",
        ),
        _ => return Ok(()),
    };
    Err(Error::failed(code, message, action).sent(None))
}

/// `None` for a task that has been deleted.
fn existing(loaded: Result<Task, Fault>) -> Result<Option<Task>, Fault> {
    match loaded {
        Err(Fault::Refusal(error)) if error.code == Code::NotFound => Ok(None),
        loaded => loaded.map(Some),
    }
}

fn results_before(connection: &Connection, id: TaskId) -> Result<Vec<String>, Fault> {
    let mut statement = connection.prepare_cached(
        "SELECT result FROM board_dependencies JOIN board_tasks ON id = needs
         WHERE task = ? AND result IS NOT NULL ORDER BY needs",
    )?;
    Ok(statement.query_map([id], |row| row.get(0))?.collect::<Result<_, _>>()?)
}

/// Brings the runner's own member up to date, with a record if something has ended.
fn observe(connection: &Connection, board: i64, record: Option<&str>) -> Result<(), Fault> {
    let current = conversations::by_row(connection, board)?;
    let query = "SELECT 1 FROM board_tasks WHERE board = ? AND status = 'claimed' AND runner IS NOT NULL";
    let state =
        if connection.prepare_cached(query)?.exists([board])? { MemberState::Running } else { MemberState::Idle };
    let news = Report { name: RUNNER.to_owned(), parent: None, group: None, state: Some(state), summary: None };
    members::report(connection, &current, news, Source::Observed)?;
    if let Some(text) = record {
        let runner = members::find(connection, &current, RUNNER)?;
        members::record(connection, runner, RecordKind::Work, Source::Observed, text)?;
    }
    Ok(())
}
