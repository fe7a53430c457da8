//! Puts a stored patch into the user's folder: all of it, or none.

mod swap;

use std::fs::File;
use std::io;

use delegate_core::{Code, Delegate, Error, Result, Store};
pub(crate) use swap::Journal;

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
    let _turn = take_turn(store)?;
    recover(store, id)?;
    let (result, summary) = patch_of(delegate, id)?;
    let (journal, contents) = plan(delegate, &result, summary.state)?;
    records::set_journal(store, id, Some(&journal))?;
    let swapped = journal.stage(&contents).and_then(|()| journal.swap()).map_err(|error| {
        let action = "Nothing was changed. Check the folder's permissions and free space, and try again.";
        Error::failed(Code::Io, format!("The patch could not be applied: {error}."), action)
    });
    if let Err(error) = swapped.and_then(|()| records::settle(store, id, PatchState::Applied)) {
        close(store, id, &journal, true)?;
        return Err(error);
    }
    // The patch is in. What this leaves behind, the next call removes.
    let _ = close(store, id, &journal, false);
    Ok((result, PatchSummary { state: PatchState::Applied, ..summary }))
}

/// Gives a patch up, so that its result expires like any other. That needs no root and no grant.
pub fn discard(delegate: &Delegate, id: &str) -> Result<()> {
    let (id, store) = (id.trim(), delegate.store());
    let _turn = take_turn(store)?;
    recover(store, id)?;
    records::patch(store, id)?.ok_or_else(|| not_waiting(id, "has no patch that is waiting"))?;
    records::settle(store, id, PatchState::Discarded)
}

/// Checks everything, and works out the new bytes of each file.
fn plan(delegate: &Delegate, result: &AgentResult, state: PatchState) -> Result<(Journal, Vec<Vec<u8>>)> {
    let id = result.id();
    let patch = records::patch(delegate.store(), id)?;
    let patch = patch.ok_or_else(|| not_waiting(id, &format!("was {state} already")))?;
    let folder = Folder::granted(delegate, &result.cwd, Access::Edit)?;
    if folder.plain_path() != result.cwd {
        let message = format!("{} now leads to another folder.", result.cwd.display());
        return Err(Error::refused(Code::PathNotAllowed, message, "Run the task again."));
    }
    let mut journal = Journal::new(folder.path.as_path(), id);
    let mut contents = Vec::new();
    for file in &patch.files {
        folder.check_destination(&file.name, file.base.is_none())?;
        let current = file.base.as_ref().map_or(Ok(None), |_| journal.read(&file.name)).map_err(|error| {
            let message = format!("{} could not be read: {error}.", file.name);
            Error::refused(Code::Unreadable, message, "Check its permissions, and try again.")
        })?;
        let bytes = patch.bytes_for(file, current)?;
        journal.plan(&file.name, file.base.as_ref().map(|base| base.digest.clone()), &bytes);
        contents.push(bytes);
    }
    Ok((journal, contents))
}

/// Waits until no other process is applying a patch.
fn take_turn(store: &Store) -> Result<Option<File>> {
    let lock = |path| -> io::Result<File> {
        let file = File::options().write(true).create(true).truncate(false).open(path)?;
        file.lock().map(|()| file)
    };
    store.folder().map(|folder| lock(folder.join("apply.lock"))).transpose().map_err(|error| {
        let message = format!("The state folder cannot be used: {error}.");
        Error::failed(Code::StoreUnavailable, message, "Check that it is writable.")
    })
}

/// Undoes whatever a crash left half done. Only trouble with the patch `id` itself is an error.
fn recover(store: &Store, id: &str) -> Result<()> {
    for (interrupted, journal, is_unapplied) in records::journals(store)? {
        let closed = close(store, &interrupted, &journal, is_unapplied);
        if interrupted == id {
            closed?;
        }
    }
    Ok(())
}

/// Undoes a journal's changes or makes them final, and then forgets it.
fn close(store: &Store, id: &str, journal: &Journal, undo: bool) -> Result<()> {
    let (closed, problem) = if undo {
        (journal.undo(), "The patch is partly applied, and could not be undone")
    } else {
        (journal.clean_up(), "The patch is applied, but a temporary file is left")
    };
    let action = format!("Mend that, and run `delegate apply {id}` again.");
    closed.map_err(|error| Error::failed(Code::Io, format!("{problem}: {error}."), action))?;
    records::set_journal(store, id, None)
}

fn not_waiting(id: &str, why: &str) -> Error {
    Error::refused(
        crate::codes::NO_PATCH,
        format!("{id} {why}."),
        "`delegate apply --list` shows the patches that are waiting.",
    )
}
