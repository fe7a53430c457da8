//! Puts a stored patch into the user's folder: all of it, or none.

use delegate_core::{Code, Delegate, Error, Result};
use delegate_writer::{Change, Problem, Writer};

use crate::folder::Folder;
use crate::result::{AgentResult, PatchState, PatchSummary, TaskState};
use crate::{Access, look_up, records, watch};

/// The result of a task that has a patch, and that patch, whatever has become of it.
pub fn patch_of(delegate: &Delegate, id: &str) -> Result<(AgentResult, PatchSummary)> {
    let no_patch = |message: String, action| Err(Error::refused(crate::codes::NO_PATCH, message, action));
    match look_up(delegate, id)?.ok_or_else(|| watch::unknown(id))? {
        TaskState::Running(_) => no_patch(format!("{id} is still running."), "Wait for it to end."),
        TaskState::Done(mut result) => match result.patch.take() {
            Some(patch) => Ok((*result, patch)),
            None => {
                no_patch(format!("{id} has no patch."), "Only a task with edit access that changes a file has one.")
            }
        },
    }
}

/// Says whether [`apply`] would accept the patch now. It changes nothing.
pub fn check_patch(delegate: &Delegate, id: &str) -> Result<()> {
    let (result, summary) = patch_of(delegate, id)?;
    plan(delegate, &result, summary.state).map(drop)
}

/// Applies a patch whole, or leaves the folder as it was. It returns what [`patch_of`] does.
///
/// It is refused if the folder no longer has `edit` access, if a file of the patch has changed, or
/// if one is protected, is reached through a link or lies outside the folder.
pub fn apply(delegate: &Delegate, id: &str) -> Result<(AgentResult, PatchSummary)> {
    let (id, store) = (id.trim(), delegate.store());
    let writer = Writer::open(store.folder()).map_err(not_applied)?;
    let (result, summary) = patch_of(delegate, id)?;
    let written = writer.write(&plan(delegate, &result, summary.state)?).map_err(not_applied)?;
    if let Err(error) = records::settle(store, id, PatchState::Applied) {
        written.undo().map_err(not_applied)?;
        return Err(error);
    }
    Ok((result, PatchSummary { state: PatchState::Applied, ..summary }))
}

/// Gives a patch up, so that its result expires like any other. That needs no root and no grant.
pub fn discard(delegate: &Delegate, id: &str) -> Result<()> {
    let (id, store) = (id.trim(), delegate.store());
    // Another process may be applying it.
    let _turn = Writer::open(store.folder()).map_err(not_applied)?;
    records::patch(store, id)?.ok_or_else(|| not_waiting(id, "has no patch that is waiting"))?;
    records::settle(store, id, PatchState::Discarded)
}

/// Checks everything, and works out the new bytes of each file.
fn plan(delegate: &Delegate, result: &AgentResult, state: PatchState) -> Result<Vec<Change>> {
    let id = result.id();
    let patch = records::patch(delegate.store(), id)?;
    let patch = patch.ok_or_else(|| not_waiting(id, &format!("was {state} already")))?;
    let folder = Folder::granted(delegate, &result.cwd, Access::Edit)?;
    if folder.plain_path() != result.cwd {
        let message = format!("{} now leads to another folder.", result.cwd.display());
        return Err(Error::refused(Code::PathNotAllowed, message, "Run the task again."));
    }
    let mut changes = Vec::new();
    for file in &patch.files {
        folder.check_destination(&file.name, file.base.is_none())?;
        let path = folder.place_of(&file.name);
        let current = if file.base.is_some() { delegate_writer::read(&path).map_err(not_applied)? } else { None };
        let bytes = patch.bytes_for(file, current.clone())?;
        changes.push(Change::new(path, current.as_deref(), Some(bytes)));
    }
    Ok(changes)
}

fn not_applied(error: delegate_writer::Error) -> Error {
    let (message, action) = (format!("The patch could not be applied: {error}."), error.advice());
    match error.problem {
        Problem::Io(_) | Problem::NotUndone(_) => Error::failed(Code::Io, message, action),
        Problem::Changed | Problem::NotAFile => Error::refused(Code::SourceChanged, message, action),
        Problem::Link | Problem::ReadOnly | Problem::OtherOwner => {
            Error::refused(Code::PathNotAllowed, message, action)
        }
    }
}

fn not_waiting(id: &str, why: &str) -> Error {
    Error::refused(
        crate::codes::NO_PATCH,
        format!("{id} {why}."),
        "`delegate apply --list` shows the patches that are waiting.",
    )
}
