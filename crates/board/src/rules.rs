//! What may be done to a task, and by whom.

use std::path::Path;

use delegate_core::settings::expand_home;
use delegate_core::store::Fault;
use delegate_core::{Code, Error, Masker, Result, Schema, Store, mask};
use rusqlite::{Connection, OptionalExtension, params};

use crate::report::{at_risk, described, ids};
use crate::{Applied, Change, Source, Status, Task, TaskId, conversations, task, text};

const MAX_DEPENDENCIES: usize = 100;

/// Room for the longest instruction, a schema and some text. More belongs in files.
const MAX_DELEGATION_BYTES: usize = 100_000;

/// The parts of a task to replace.
pub(crate) struct Edit {
    pub title: Option<String>,
    pub description: Option<String>,
    pub after: Option<Vec<TaskId>>,
    pub delegation: Option<delegate_core::Task>,
}

/// Adds a task, unless one was added with this `key` before.
pub(crate) fn add(
    connection: &Connection,
    store: &Store,
    board: i64,
    key: Option<&str>,
    edit: Edit,
    owner: Option<&str>,
) -> Result<Task, Fault> {
    let earlier = task::added_as(connection, store, board, key)?;
    let mut new = earlier.clone().map_or_else(|| task::insert(connection, store, board, key), Ok)?;
    new.owner = text::optional_actor("owner", owner)?;
    edit.apply(connection, &mut new)?;
    match earlier {
        None => task::save(connection, store, &new),
        Some(earlier) if earlier == new => Ok(earlier),
        Some(earlier) => {
            let message = format!("This task was added already, as {}, and reads differently there.", earlier.id);
            Err(Error::refused(Code::Conflict, message, "Edit that task instead.").into())
        }
    }
}

/// Applies a change to an existing task, unless its author saw another revision. An edit may name a `new_owner`.
pub(crate) fn change(
    connection: &Connection,
    store: &Store,
    change: Change,
    new_owner: Option<&str>,
) -> Result<Applied, Fault> {
    let (id, revision) =
        change.target().ok_or_else(|| Error::refused(Code::InvalidArgument, "No task is named.", "Give its id."))?;
    let mut task = task::load(connection, store, id)?;
    conversations::by_row(connection, task.board)?.writable()?;
    if task.revision != revision {
        let message =
            format!("Revision {revision} is stale. The task is now: {}.{}", described(&task), at_risk(&task, &change));
        let action = format!("If the change still makes sense, repeat it with revision {}.", task.revision);
        return Err(Error::refused(crate::codes::STALE_REVISION, message, action).into());
    }
    match change {
        Change::Claim { owner, .. } => task.claim(&owner)?,
        Change::Release { owner, .. } => {
            task.require_holder(&owner)?;
            task.move_to(Status::Open, None, Source::Reported);
        }
        Change::Complete { owner, result, .. } => task.complete(&owner, result.as_deref())?,
        Change::Reopen { .. } => {
            task.require(&[Status::Done, Status::Failed], "Only a done or failed task can be reopened.")?;
            task.reopen();
        }
        Change::Reassign { owner, .. } => task.reassign(owner.as_deref())?,
        Change::Edit { title, description, after, delegation, no_delegation, .. } => {
            let work_of = |task: &Task| (task.after.clone(), task.delegation.clone());
            let before = work_of(&task);
            task.delegation.take_if(|_| no_delegation);
            Edit { title, description, after, delegation }.apply(connection, &mut task)?;
            if work_of(&task) != before {
                task.drop_earlier_work();
            }
            if new_owner.is_some() {
                task.reassign(new_owner)?;
            }
        }
        _ => return delete(connection, task),
    }
    task::save(connection, store, &task).map(Applied::Task)
}

impl Task {
    fn claim(&mut self, owner: &str) -> Result<()> {
        let owner = text::actor("owner", owner)?;
        self.require(&[Status::Open, Status::Failed], "Take another task, or reassign or reopen this one.")?;
        if self.owner.is_some() {
            self.require_owner(&owner)?;
        }
        self.require_dependencies()?;
        self.move_to(Status::Claimed, Some(owner), Source::Reported);
        Ok(())
    }

    fn complete(&mut self, owner: &str, result: Option<&str>) -> Result<()> {
        self.require_dependencies()?;
        self.require_holder(owner)?;
        if let Some(result) = result {
            self.result = text::optional_name("result", Some(result))?;
        }
        // The runner's name stands only for what it finished itself.
        let owner = self.owner.take().filter(|_| self.attempt.is_none());
        self.move_to(Status::Done, owner, Source::Reported);
        Ok(())
    }

    fn reopen(&mut self) {
        self.move_to(Status::Open, None, Source::Reported);
        self.result = None;
    }

    /// What a run did, or is doing, no longer is what the task asks for. What a person finished stays done.
    fn drop_earlier_work(&mut self) {
        let is_done = self.status == Status::Done;
        if self.attempt.is_some() || (is_done && self.delegation.is_some()) {
            self.reopen();
        } else if !is_done {
            self.result = None;
        }
    }

    fn reassign(&mut self, owner: Option<&str>) -> Result<()> {
        if self.status == Status::Done {
            let message = format!("{} is done, so its owner cannot change. Nothing was written.", self.id);
            return Err(Error::refused(Code::Conflict, message, "Reopen it first."));
        }
        let owner = text::optional_actor("owner", owner)?;
        let status = if self.status == Status::Claimed && owner.is_some() { Status::Claimed } else { Status::Open };
        self.move_to(status, owner, Source::Reported);
        Ok(())
    }

    fn require(&self, allowed: &[Status], action: &str) -> Result<()> {
        if allowed.contains(&self.status) { Ok(()) } else { Err(self.conflict(action)) }
    }

    fn require_holder(&self, owner: &str) -> Result<()> {
        self.require(&[Status::Claimed], "It must be claimed first.")?;
        self.require_owner(owner)
    }

    fn require_owner(&self, owner: &str) -> Result<()> {
        if self.owner.as_deref().is_some_and(|own| own.eq_ignore_ascii_case(owner.trim())) {
            return Ok(());
        }
        Err(self.conflict("Only its owner may do that. Reassign it first."))
    }

    fn conflict(&self, action: &str) -> Error {
        Error::refused(Code::Conflict, format!("The task is: {}.", described(self)), action)
    }

    pub(crate) fn require_dependencies(&self) -> Result<()> {
        if self.waiting_for.is_empty() {
            return Ok(());
        }
        let message = format!("{} waits for {}.", self.id, ids(&self.waiting_for));
        Err(Error::refused(crate::codes::DEPENDENCY_UNFINISHED, message, "Finish what it waits for first."))
    }
}

impl Edit {
    fn apply(self, connection: &Connection, task: &mut Task) -> Result<(), Fault> {
        if let Some(title) = &self.title {
            task.title = text::required("title", title, text::MAX_TITLE_CHARS)?;
        }
        if let Some(description) = &self.description {
            task.description =
                text::optional("description", Some(description), text::MAX_TEXT_CHARS)?.unwrap_or_default();
        }
        if let Some(delegation) = self.delegation {
            task.delegation = Some(Box::new(storable(delegation)?));
        }
        self.after.map_or(Ok(()), |after| set_dependencies(connection, task, after))
    }
}

/// A delegation that means the same in any later process, and holds no secret.
fn storable(mut delegation: delegate_core::Task) -> Result<delegate_core::Task, Fault> {
    let unusable = |code, problem: &str, action| Error::refused(code, format!("The delegation {problem}."), action);
    delegation.check()?;
    let workspace = delegation.workspace.as_deref().filter(|folder| !folder.as_os_str().is_empty());
    let workspace = std::path::absolute(expand_home(workspace.unwrap_or(Path::new("."))));
    let workspace = workspace.ok().filter(|folder| folder.to_str().is_some());
    let action = "Name a folder whose path is valid Unicode.";
    delegation.workspace =
        Some(workspace.ok_or_else(|| unusable(Code::InvalidArgument, "has no usable workspace", action))?);
    if serde_json::to_string(&delegation)?.len() > MAX_DELEGATION_BYTES {
        let problem = format!("is over {MAX_DELEGATION_BYTES} bytes");
        return Err(unusable(Code::InputTooLarge, &problem, "Put its text in a file, or name a folder.").into());
    }
    let mut masker = Masker::default();
    delegation.instruction = masker.text(&delegation.instruction);
    delegation.schema = delegation.schema.as_ref().and_then(Schema::as_given).map(|schema| masker.schema(&schema));
    for words in delegation.labels.iter_mut().chain(&mut delegation.search) {
        *words = masker.text(words);
    }
    delegation.text = delegation.text.map(|text| mask(text).text);
    Ok(delegation)
}

fn set_dependencies(connection: &Connection, task: &mut Task, mut after: Vec<TaskId>) -> Result<(), Fault> {
    after.sort_unstable();
    after.dedup();
    if after.len() > MAX_DEPENDENCIES {
        let message = format!("A task may depend on {MAX_DEPENDENCIES} others, not {}.", after.len());
        return Err(Error::refused(Code::InputTooLarge, message, "Gather some behind one task.").into());
    }
    let mut dependents = connection.prepare_cached(
        "WITH RECURSIVE later(id) AS (VALUES (?) UNION SELECT task FROM board_dependencies JOIN later ON needs = id)
         SELECT id FROM later",
    )?;
    for dependent in dependents.query_map([task.id], |row| row.get::<_, TaskId>(0))? {
        let dependent = dependent?;
        if after.binary_search(&dependent).is_ok() {
            if task.revision == 0 {
                // A task that is being added has no id yet that its author could have meant.
                return Err(task::not_found(dependent).into());
            }
            let message = format!("{} cannot wait for {dependent}: it would then wait for itself.", task.id);
            return Err(Error::refused(crate::codes::CYCLE, message, "Leave that dependency out.").into());
        }
    }
    connection.prepare_cached("DELETE FROM board_dependencies WHERE task = ?")?.execute([task.id])?;
    for &needs in &after {
        let mut board_of = connection.prepare_cached("SELECT board FROM board_tasks WHERE id = ?")?;
        let board: i64 =
            board_of.query_one([needs], |row| row.get(0)).optional()?.ok_or_else(|| task::not_found(needs))?;
        if board != task.board {
            let message = format!("{needs} is on another board.");
            return Err(Error::refused(Code::Conflict, message, "Depend only on tasks of the same board.").into());
        }
        connection.prepare_cached("INSERT INTO board_dependencies VALUES (?, ?)")?.execute(params![task.id, needs])?;
    }
    task.after = after;
    Ok(())
}

fn delete(connection: &Connection, task: Task) -> Result<Applied, Fault> {
    let mut statement = connection.prepare_cached("SELECT task FROM board_dependencies WHERE needs = ?")?;
    let dependents: Vec<TaskId> = statement.query_map([task.id], |row| row.get(0))?.collect::<Result<_, _>>()?;
    if !dependents.is_empty() {
        let message = format!("{} is needed by {}.", task.id, ids(&dependents));
        return Err(Error::refused(Code::Conflict, message, "Edit or delete what needs it first.").into());
    }
    task::move_hold(connection, task.id, None)?;
    connection.execute("DELETE FROM board_tasks WHERE id = ?", [task.id])?;
    Ok(Applied::Deleted(task))
}
