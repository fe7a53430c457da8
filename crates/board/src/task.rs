//! A task, and its row in the store.

use std::collections::HashMap;

use delegate_core::store::{Fault, hold_result, now_ms};
use delegate_core::{Code, Error, Store};
use rusqlite::{Connection, OptionalExtension, Row, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::report::ids;
use crate::{Source, State, Status, TaskId, is_stale, text};

const MAX_TASKS: i64 = 10_000;

/// One task on a board.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Task {
    /// Its id.
    pub id: TaskId,
    /// Starts at 1, and grows by one with every write.
    pub revision: i64,
    /// Where the last write left it.
    pub status: Status,
    /// What that means now.
    pub state: State,
    /// How the status came to be known.
    pub source: Source,
    /// Who holds it, finished it, or is to claim it.
    pub owner: Option<String>,
    /// One line.
    pub title: String,
    /// More about it. An [`Overview`](crate::Overview)'s list leaves this out.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// The tasks that it depends on.
    pub after: Vec<TaskId>,
    /// Those of them that are not done.
    pub waiting_for: Vec<TaskId>,
    /// Whether it carries a delegation.
    pub delegated: bool,
    /// What [`Board::run`](crate::Board::run) sends for it. An overview's list leaves this out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delegation: Option<Box<delegate_core::Task>>,
    /// Why a run would not send its unfinished delegation now, such as `waits for t-1`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub held_back: Option<String>,
    /// The id of its stored result, which does not expire while it stands here.
    pub result: Option<String>,
    /// Why it failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<Error>,
    /// How far its run has come.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub progress: Option<Progress>,
    /// When it was last written, in milliseconds since 1970.
    pub updated_ms: i64,
    #[serde(skip)]
    pub(crate) board: i64,
    #[serde(skip)]
    pub(crate) attempt: Option<Attempt>,
}

/// How many of a running delegation's parts are done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Progress {
    /// Parts that have been answered or have failed.
    pub done: u32,
    /// All parts.
    pub parts: u32,
}

/// A run's hold on a task.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Attempt {
    /// The process, by its [`Store::owner`] name.
    pub runner: String,
    /// The revision that the run found, which no other attempt at this task shares.
    pub number: i64,
    pub news_ms: i64,
}

#[derive(Clone, Copy)]
pub(crate) enum Detail {
    Whole,
    /// Without the description and the delegation, which can be long.
    Brief,
}

fn columns(detail: Detail) -> String {
    let long = match detail {
        Detail::Whole => "description, delegation",
        Detail::Brief => "'', NULL",
    };
    format!(
        "SELECT id, revision, status, source, owner, title, {long}, delegation IS NOT NULL, result, cause, updated,
         board, runner, attempt, news, parts_done, parts FROM board_tasks"
    )
}

fn from_json<T: DeserializeOwned>(row: &Row, column: usize) -> Result<Option<T>, Fault> {
    Ok(row.get::<_, Option<String>>(column)?.as_deref().map(serde_json::from_str).transpose()?)
}

/// `after` has each dependency and whether it is done.
fn from_row(row: &Row, store: &Store, after: &[(TaskId, bool)]) -> Result<Task, Fault> {
    let status = row.get(2)?;
    let attempt = match row.get(13)? {
        Some(runner) => Some(Attempt { runner, number: row.get(14)?, news_ms: row.get(15)? }),
        None => None,
    };
    let waiting_for: Vec<_> = after.iter().filter(|(_, is_done)| !is_done).map(|(id, _)| *id).collect();
    let state = match (status, &attempt) {
        (Status::Open, _) if waiting_for.is_empty() => State::Ready,
        (Status::Open, _) => State::Blocked,
        (Status::Claimed, None) => State::Claimed,
        (Status::Claimed, Some(run)) if is_stale(run.news_ms) || !store.is_alive(&run.runner) => State::Stale,
        (Status::Claimed, Some(_)) => State::Running,
        (Status::Done, _) => State::Done,
        (Status::Failed, _) => State::Failed,
    };
    let progress = row.get::<_, Option<u32>>(16)?.zip(row.get(17)?).map(|(done, parts)| Progress { done, parts });
    let task = Task {
        id: row.get(0)?,
        revision: row.get(1)?,
        status,
        state,
        source: row.get(3)?,
        owner: row.get(4)?,
        title: row.get(5)?,
        description: row.get(6)?,
        after: after.iter().map(|(id, _)| *id).collect(),
        waiting_for,
        delegated: row.get(8)?,
        delegation: from_json(row, 7)?,
        held_back: None,
        result: row.get(9)?,
        cause: from_json(row, 10)?,
        progress,
        updated_ms: row.get(11)?,
        board: row.get(12)?,
        attempt,
    };
    Ok(Task { held_back: task.obstacle(), ..task })
}

const DEPENDENCIES: &str =
    "SELECT task, needs, status = 'done' FROM board_dependencies JOIN board_tasks ON board_tasks.id = needs";

pub(crate) fn load(connection: &Connection, store: &Store, id: TaskId) -> Result<Task, Fault> {
    let mut dependencies = connection.prepare_cached(&format!("{DEPENDENCIES} WHERE task = ? ORDER BY needs"))?;
    let after: Vec<_> =
        dependencies.query_map([id], |row| Ok((row.get(1)?, row.get(2)?)))?.collect::<Result<_, _>>()?;
    let mut statement = connection.prepare_cached(&format!("{} WHERE id = ?", columns(Detail::Whole)))?;
    let mut rows = statement.query([id])?;
    from_row(rows.next()?.ok_or_else(|| not_found(id))?, store, &after)
}

pub(crate) fn not_found(id: TaskId) -> Error {
    Error::refused(Code::NotFound, format!("There is no task {id}."), "List the board: it may have been deleted.")
}

pub(crate) fn list(connection: &Connection, store: &Store, board: i64, detail: Detail) -> Result<Vec<Task>, Fault> {
    let mut after: HashMap<TaskId, Vec<(TaskId, bool)>> = HashMap::new();
    let mut dependencies = connection.prepare_cached(&format!("{DEPENDENCIES} WHERE board = ? ORDER BY needs"))?;
    let mut rows = dependencies.query([board])?;
    while let Some(row) = rows.next()? {
        after.entry(row.get(0)?).or_default().push((row.get(1)?, row.get(2)?));
    }
    let mut statement = connection.prepare_cached(&format!("{} WHERE board = ? ORDER BY id", columns(detail)))?;
    let tasks = statement
        .query_and_then([board], |row| from_row(row, store, after.get(&row.get(0)?).map_or(&[], Vec::as_slice)))?;
    tasks.collect()
}

/// The task that was added with this key.
pub(crate) fn added_as(
    connection: &Connection,
    store: &Store,
    board: i64,
    key: Option<&str>,
) -> Result<Option<Task>, Fault> {
    let mut statement = connection.prepare_cached("SELECT id FROM board_tasks WHERE board = ? AND added_as = ?")?;
    let id = statement.query_one(params![board, key], |row| row.get(0)).optional()?;
    id.map(|id| load(connection, store, id)).transpose()
}

/// A blank task at revision 0, to be filled in and saved.
pub(crate) fn insert(connection: &Connection, store: &Store, board: i64, key: Option<&str>) -> Result<Task, Fault> {
    let count = connection
        .prepare_cached("SELECT count(*) FROM board_tasks WHERE board = ?")?
        .query_one([board], |row| row.get(0))?;
    text::room_for("tasks on this board", count, MAX_TASKS, "Delete some, or start another board.")?;
    connection
        .prepare_cached("INSERT INTO board_tasks (board, added_as) VALUES (?, ?)")?
        .execute(params![board, key])?;
    load(connection, store, TaskId(connection.last_insert_rowid()))
}

/// Writes the next revision of everything but the dependencies, and returns it.
pub(crate) fn save(connection: &Connection, store: &Store, task: &Task) -> Result<Task, Fault> {
    let attempt = task.attempt.as_ref();
    move_hold(connection, task.id, task.result.as_deref())?;
    connection
        .prepare_cached(
            "UPDATE board_tasks SET revision = revision + 1, updated = ?, status = ?, source = ?, owner = ?, title = ?,
             description = ?, delegation = ?, result = ?, cause = ?, runner = ?, attempt = ?, news = ?, parts_done = ?,
             parts = ? WHERE id = ?",
        )?
        .execute(params![
            now_ms(),
            task.status,
            task.source,
            task.owner,
            task.title,
            task.description,
            task.delegation.as_ref().map(serde_json::to_string).transpose()?,
            task.result,
            task.cause.as_ref().map(serde_json::to_string).transpose()?,
            attempt.map(|attempt| &attempt.runner),
            attempt.map(|attempt| attempt.number),
            attempt.map(|attempt| attempt.news_ms),
            task.progress.map(|progress| progress.done),
            task.progress.map(|progress| progress.parts),
            task.id,
        ])?;
    load(connection, store, task.id)
}

/// Lets the result that stands on a task expire, and keeps `new` from expiring.
pub(crate) fn move_hold(connection: &Connection, id: TaskId, new: Option<&str>) -> Result<(), Fault> {
    let old: Option<String> =
        connection.prepare_cached("SELECT result FROM board_tasks WHERE id = ?")?.query_one([id], |row| row.get(0))?;
    for (result, change) in [(old.as_deref(), -1), (new, 1)] {
        result.map_or(Ok(()), |result| hold_result(connection, result, change))?;
    }
    Ok(())
}

impl Task {
    /// Whether a run would send its delegation now. That takes it over from a run that has died or fallen silent.
    pub(crate) fn is_runnable(&self) -> bool {
        self.delegated && self.status != Status::Done && self.held_back.is_none()
    }

    fn obstacle(&self) -> Option<String> {
        match (self.state, &self.owner) {
            _ if !self.delegated || self.status == Status::Done => None,
            (State::Running, _) => Some("is held by a run, until that ends or is silent for two minutes".to_owned()),
            (_, Some(owner)) if self.attempt.is_none() => Some(format!("has an owner, {owner:?}")),
            _ if !self.waiting_for.is_empty() => Some(format!("waits for {}", ids(&self.waiting_for))),
            _ => None,
        }
    }

    /// Sets the status and the owner. A run that held the task has lost it, and stops.
    pub(crate) fn move_to(&mut self, status: Status, owner: Option<String>, source: Source) {
        (self.status, self.owner, self.source) = (status, owner, source);
        (self.attempt, self.progress, self.cause) = (None, None, None);
    }
}
