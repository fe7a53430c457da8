//! A board as compact plain text, for a lead or a person. Whatever they wrote stays on one line, or behind a margin.

use delegate_core::display::{counted, one_line, shortened, with_margin};

use crate::{Applied, BoardInfo, Change, Member, Overview, Record, Request, Run, Status, Task, TaskId};

/// The most ids that are named in a row.
const MAX_IDS: usize = 12;

/// The most reasons that are given for tasks that were not run.
const MAX_REASONS: usize = 3;

/// Deeper members are not indented further.
const MAX_INDENT: usize = 8;

pub(crate) fn ids(ids: &[TaskId]) -> String {
    let named: Vec<_> = ids.iter().take(MAX_IDS).map(TaskId::to_string).collect();
    let more = ids.len() - named.len();
    if more == 0 { named.join(", ") } else { format!("{} and {more} more", named.join(", ")) }
}

/// Such as `t-3 revision 2 claimed (reported) owner "ann": Write the summary`.
pub(crate) fn described(task: &Task) -> String {
    let facts = [
        task.owner.as_ref().map(|owner| format!(" owner {owner:?}")),
        (!task.after.is_empty()).then(|| format!(" after {}", ids(&task.after))),
        (task.delegated && task.status != Status::Done).then(|| " delegated".to_owned()),
        task.result.as_ref().map(|result| format!(" result {result}")),
        task.cause.as_ref().map(|cause| format!(" cause {}", cause.code)),
    ];
    let source = if task.status == Status::Open { String::new() } else { format!(" ({})", task.source) };
    let facts: String = facts.into_iter().flatten().collect();
    format!("{} revision {} {}{source}{facts}: {}", task.id, task.revision, task.state, one_line(&task.title))
}

/// The text that a change would overwrite and [`described`] leaves out, so that its author sees it first.
pub(crate) fn at_risk(task: &Task, change: &Change) -> String {
    let (loses_description, loses_delegation) = match change {
        Change::Edit { description, delegation, no_delegation, .. } => {
            (description.is_some(), delegation.is_some() || *no_delegation)
        }
        Change::Delete { .. } => (true, true),
        _ => (false, false),
    };
    let mut text = String::new();
    if loses_description && !task.description.is_empty() {
        text += &format!(" Its description, which this would erase, is \"{}\".", one_line(&task.description));
    }
    if let Some(delegation) = task.delegation.as_ref().filter(|_| loses_delegation) {
        let (kind, files, instruction) = (delegation.kind, &delegation.files, one_line(&delegation.instruction));
        text += &format!(" Its delegation, which this would erase, is {kind} of {files:?}: \"{instruction}\".");
    }
    text
}

/// How the run of a task ended, in a line.
pub fn settled(task: &Task) -> String {
    let ending = match (task.status, &task.cause, &task.result) {
        (_, Some(cause), _) => format!("failed ({}): {} {}", cause.code, cause.message, cause.action),
        (Status::Done, _, Some(result)) => format!("is done: {result}"),
        _ => "was stopped, and is open again.".to_owned(),
    };
    one_line(&format!("{} {:?} {ending}", task.id, shortened(&task.title, 120))).into_owned()
}

/// What a run did in all, in a line.
pub fn run_summary(run: &Run) -> String {
    if run.tasks.is_empty() && run.left.is_empty() {
        return "No delegation is waiting to be run.\n".to_owned();
    }
    let done = run.tasks.iter().filter(|task| task.status == Status::Done).count();
    let mut left = if run.left.is_empty() { String::new() } else { format!(" Not run: {}.", ids(&run.left)) };
    left.extend(run.reasons.iter().take(MAX_REASONS).flat_map(|reason| [" ", reason.as_str()]));
    format!("Ran {}: {done} done, {} failed.{left}\n", counted(run.tasks.len(), "delegation"), run.tasks.len() - done)
}

/// One task, whole.
pub fn task(task: &Task) -> String {
    let mut text = described(task) + "\n" + &with_margin("> ", &task.description);
    if let Some(delegation) = &task.delegation {
        let files = if delegation.files.is_empty() { String::new() } else { format!(" of {:?}", delegation.files) };
        text += &format!("Delegation, {}{files}:\n{}", delegation.kind, with_margin("> ", &delegation.instruction));
    }
    if let Some(cause) = &task.cause {
        text += &format!("Failed: {} {}\n", one_line(&cause.message), one_line(&cause.action));
    }
    text
}

/// A board's name, conversation and archive, in a line.
fn board(info: &BoardInfo) -> String {
    let bound = info.conversation.as_ref().map(|conversation| format!(", bound to {conversation:?}"));
    format!("Board {:?}{}{}\n", info.name, bound.unwrap_or_default(), if info.archived { ", archived" } else { "" })
}

/// A line for each board.
pub fn boards(boards: &[BoardInfo]) -> String {
    if boards.is_empty() {
        "No boards yet. Adding a task makes one.\n".to_owned()
    } else {
        boards.iter().map(board).collect()
    }
}

/// One member, in a line.
fn member(member: &Member) -> String {
    let state = if member.stale { "stale".to_owned() } else { member.state.to_string() };
    let group = member.group.as_ref().map(|group| format!(" group {group:?}")).unwrap_or_default();
    format!("Member {:?} {state} ({}){group}{}\n", member.name, member.source, noted(member.summary.as_deref()))
}

/// One request, in a line.
pub fn request(request: &Request) -> String {
    let Request { id, kind, member, .. } = request;
    match request.outcome {
        None => format!("Pending request {id} to {kind} {member:?}{}\n", noted(request.text.as_deref())),
        Some(outcome) => format!("Request {id} to {kind} {member:?}, {outcome}{}\n", noted(request.answer.as_deref())),
    }
}

fn noted(note: Option<&str>) -> String {
    note.map(|note| format!(": {}", one_line(note))).unwrap_or_default()
}

fn record(record: &Record) -> String {
    format!("{} ({}):\n{}", record.kind, record.source, with_margin("> ", &record.text))
}

/// What a change made.
pub fn applied(applied: &Applied) -> String {
    match applied {
        Applied::Task(task) => described(task) + "\n",
        Applied::Deleted(task) => format!("Deleted {}: {}\n", task.id, one_line(&task.title)),
        Applied::Member(changed) => member(changed),
        Applied::Record(record) => format!("Recorded for {:?}.\n", record.member),
        Applied::Request(changed) => request(changed),
        Applied::Board(info) => board(info),
    }
}

/// The board, its pending requests, its tasks and its members. What needs attention comes first.
pub fn overview(overview: &Overview) -> String {
    let mut tasks: Vec<_> = overview.tasks.iter().collect();
    tasks.sort_by_key(|task| task.state);
    let (done, unfinished): (Vec<_>, Vec<_>) = tasks.into_iter().partition(|task| task.status == Status::Done);
    let line = |task| described(task) + "\n";
    let mut text = board(&overview.board);
    text.extend(overview.requests.iter().filter(|request| request.outcome.is_none()).map(request));
    text.extend(overview.tasks.is_empty().then_some("No tasks.\n"));
    text.extend(unfinished.into_iter().map(line));
    add_tree(&overview.members, None, 0, &mut text);
    text.extend(done.into_iter().rev().map(line));
    text
}

/// The earlier conversations, each member below its parent, and the requests.
pub fn team(overview: &Overview) -> String {
    let mut text = board(&overview.board);
    let earlier = &overview.conversations[..overview.conversations.len().saturating_sub(1)];
    text.extend(earlier.iter().map(|conversation| {
        format!(
            "Earlier conversation {}: {:?}\n",
            conversation.number,
            conversation.name.as_deref().unwrap_or_default()
        )
    }));
    text.extend(overview.members.is_empty().then_some("No members.\n"));
    add_tree(&overview.members, None, 0, &mut text);
    text.extend(overview.requests.iter().map(request));
    text
}

/// A member and its `records`.
pub fn records(of: &Member, records: &[Record]) -> String {
    let dropped = (of.dropped > 0).then(|| format!("Dropped to make room: {}.\n", counted(of.dropped, "older record")));
    std::iter::once(member(of)).chain(records.iter().map(record)).chain(dropped).collect()
}

fn add_tree(members: &[Member], parent: Option<&str>, depth: usize, text: &mut String) {
    for child in members.iter().filter(|member| member.parent.as_deref() == parent) {
        text.extend(["  ".repeat(depth.min(MAX_INDENT)), member(child)]);
        add_tree(members, Some(&child.name), depth + 1, text);
    }
}
