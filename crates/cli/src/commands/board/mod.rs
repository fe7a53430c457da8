//! `delegate board`.

mod args;

use std::path::PathBuf;

use delegate_board::{Board, Change, Run, Selection, Status, report};
use delegate_core::{Delegate, ErrorStatus, Result, Task, parse_arguments};
use serde_json::json;

pub use self::args::Args;
use self::args::{Action, Content, Note, Owned, Seen};
use super::run::read_json;
use crate::context::{Context, WorkerChoice};
use crate::interrupt::unless_interrupted;
use crate::output::{Exit, Printer};

pub async fn run(Args { action, board: name }: Args, context: &Context) -> Result<Exit> {
    let (delegate, printer) = (context.reader(&[])?, context.printer);
    let mut board = Board::new(&delegate, name.as_deref())?;
    let change = match action {
        Action::List => return list(&board, printer),
        Action::Show { id } => return board.task(id).and_then(|task| printer.show(&task, || report::task(&task))),
        Action::Members { name, history } => return members(&board, name, history, printer),
        Action::Boards => {
            let boards = board.boards()?;
            return printer.show(&boards, || report::boards(&boards));
        }
        Action::Run { allow, worker } => return run_ready(name.as_deref(), &worker, &allow, context).await,
        Action::Add { title, owner, content } => {
            let delegation = delegation(&content, None, &delegate)?;
            Change::Add { title, description: content.description, after: content.after, owner, delegation }
        }
        Action::Edit { task: Seen { id, revision }, title, content, no_after, no_delegation } => {
            // If the task changes after this read, the revision refuses the write.
            let delegation = delegation(&content, board.task(id)?.delegation, &delegate)?;
            let after = Some(content.after).filter(|after| no_after || !after.is_empty());
            Change::Edit { id, revision, title, description: content.description, after, delegation, no_delegation }
        }
        Action::Claim(Owned { seen: Seen { id, revision }, owner }) => Change::Claim { id, revision, owner },
        Action::Release(Owned { seen: Seen { id, revision }, owner }) => Change::Release { id, revision, owner },
        Action::Complete { task: Owned { seen: Seen { id, revision }, owner }, result } => {
            Change::Complete { id, revision, owner, result }
        }
        Action::Reopen { task: Seen { id, revision }, owner } => Change::Reopen { id, revision, owner },
        Action::Reassign { task: Seen { id, revision }, owner, .. } => Change::Reassign { id, revision, owner },
        Action::Delete(Seen { id, revision }) => Change::Delete { id, revision },
        Action::Member { name, parent, group, state, text } => {
            Change::Member { member: name, parent, group, state, text }
        }
        Action::Record(Note { member, text }) => Change::Record { member, text },
        Action::Message(Note { member, text }) => Change::Message { member, text },
        Action::Request { kind, member, text } => Change::Request { member, kind, text },
        Action::Resolve { id, outcome, text } => Change::Resolve { id, outcome, text },
        Action::Bind { conversation, confirm } => {
            board = board.within(Some(&conversation))?;
            Change::Bind { confirm }
        }
        Action::Archive => Change::Archive {},
        Action::Restore => Change::Restore {},
    };
    match board.apply(change) {
        Ok(applied) => printer.show(&applied, || report::applied(&applied)),
        Err(rejection) => Ok(printer.error_with(&rejection.error, &rejection)),
    }
}

/// A job file gives a whole delegation. Flags replace only their own parts of the `current` one.
fn delegation(content: &Content, current: Option<Box<Task>>, delegate: &Delegate) -> Result<Option<Task>> {
    if let Some(job) = &content.job {
        return parse_arguments(read_json(job, delegate.settings().max_input_chars)?).map(Some);
    }
    let Some(instruction) = &content.instruction else { return Ok(None) };
    let mut task = *current.unwrap_or_default();
    task.instruction.clone_from(instruction);
    task.kind = content.kind.unwrap_or(task.kind);
    if !content.files.is_empty() {
        // These paths start where they were typed.
        (task.files, task.workspace) = (content.files.clone(), None);
    }
    Ok(Some(task))
}

fn list(board: &Board, printer: Printer) -> Result<Exit> {
    if printer.json {
        return printer.show(&board.tasks()?, String::new);
    }
    let overview = board.overview(&Selection::default())?;
    printer.show(&(), || report::overview(&overview))
}

fn members(board: &Board, name: Option<String>, conversation: Option<usize>, printer: Printer) -> Result<Exit> {
    let overview = board.overview(&Selection { task: None, member: name.clone(), conversation })?;
    let delegate_board::Overview { conversations, members, records, requests, .. } = &overview;
    match name {
        Some(name) => {
            let member = overview.member(&name)?;
            printer.show(&json!({ "member": member, "records": records }), || report::records(member, records))
        }
        None => {
            let all = json!({ "conversations": conversations, "members": members, "requests": requests });
            printer.show(&all, || report::team(&overview))
        }
    }
}

async fn run_ready(name: Option<&str>, worker: &WorkerChoice, allow: &[PathBuf], context: &Context) -> Result<Exit> {
    let (delegate, printer) = (context.delegate(worker, allow).await?, context.printer);
    let board = Board::new(&delegate, name)?;
    let run = unless_interrupted(board.run(None, |task| printer.aside(&(report::settled(task) + "\n")))).await?;
    printer.show(&run.tasks, || report::run_summary(&run))?;
    Ok(exit_of(&run))
}

fn exit_of(run: &Run) -> Exit {
    let mut causes = run.tasks.iter().filter_map(|task| task.cause.as_ref());
    if run.tasks.iter().all(|task| task.status == Status::Done) {
        Exit::Done
    } else if run.tasks.iter().any(|task| task.result.is_some()) {
        Exit::Partial
    } else if causes.all(|cause| cause.status == ErrorStatus::Refused) {
        Exit::Refused
    } else {
        Exit::Failed
    }
}
