//! Every write to a board, and what comes of one.

use delegate_core::Error;
use serde::{Deserialize, Serialize};

use crate::{BoardInfo, Member, MemberState, Record, Request, RequestId, RequestKind, Resolution, Task, TaskId};

/// One write. In JSON, `action` names the variant.
///
/// `id` and `revision` name a task as its author last saw it. Where a field is optional, leaving it
/// out keeps what is there, and empty text clears it.
#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "action", rename_all = "snake_case", deny_unknown_fields)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum Change {
    /// Adds a task that waits for those in `after`. With an `owner`, nobody else may claim it.
    Add {
        title: String,
        description: Option<String>,
        #[serde(default)]
        after: Vec<TaskId>,
        owner: Option<String>,
        delegation: Option<delegate_core::Task>,
    },
    /// Takes an open or failed task whose dependencies are done.
    Claim { id: TaskId, revision: i64, owner: String },
    /// Hands a claimed task back. `owner` must hold it.
    Release { id: TaskId, revision: i64, owner: String },
    /// Finishes a task that `owner` holds. The delegations after it are given its `result`.
    Complete { id: TaskId, revision: i64, owner: String, result: Option<String> },
    /// Makes a done or failed task open, with no owner and no result. Anyone may: `owner` is not checked.
    Reopen { id: TaskId, revision: i64, owner: Option<String> },
    /// Changes a task. `after` replaces its dependencies. A done delegation that now asks for something else reopens.
    Edit {
        id: TaskId,
        revision: i64,
        title: Option<String>,
        description: Option<String>,
        after: Option<Vec<TaskId>>,
        delegation: Option<delegate_core::Task>,
        #[serde(default)]
        no_delegation: bool,
    },
    /// Gives an unfinished task to `owner`, or to nobody.
    Reassign { id: TaskId, revision: i64, owner: Option<String> },
    /// Deletes a task that no other depends on.
    Delete { id: TaskId, revision: i64 },
    /// Reports a member, new or known. `text` says what it is doing.
    Member {
        member: String,
        parent: Option<String>,
        group: Option<String>,
        state: Option<MemberState>,
        text: Option<String>,
    },
    /// Records what a member did.
    Record { member: String, text: String },
    /// Keeps a copy of something that a member said.
    Message { member: String, text: String },
    /// Asks the lead to open or continue a member's work. Nothing else happens.
    Request { member: String, kind: RequestKind, text: Option<String> },
    /// Records what came of a request.
    Resolve { id: RequestId, outcome: Resolution, text: Option<String> },
    /// Makes an empty board. Adding a task or a member to a new name does so too.
    Create {},
    /// Binds the board to the conversation that [`Board::within`](crate::Board::within) named.
    /// Replacing another needs `confirm`, and starts a new history.
    Bind {
        #[serde(default)]
        confirm: bool,
    },
    /// Makes the board read-only. Nothing is deleted.
    Archive {},
    /// Undoes [`Archive`](Self::Archive).
    Restore {},
}

impl Change {
    /// The task that this changes, and the revision that its author saw.
    pub(crate) fn target(&self) -> Option<(TaskId, i64)> {
        match *self {
            Self::Claim { id, revision, .. }
            | Self::Release { id, revision, .. }
            | Self::Complete { id, revision, .. }
            | Self::Reopen { id, revision, .. }
            | Self::Edit { id, revision, .. }
            | Self::Reassign { id, revision, .. }
            | Self::Delete { id, revision } => Some((id, revision)),
            _ => None,
        }
    }
}

/// What a [`Change`] made or changed. In JSON it is that thing alone.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Applied {
    /// A task, as it is now.
    Task(Task),
    /// A deleted task, as it last was.
    Deleted(Task),
    /// A member.
    Member(Member),
    /// A record.
    Record(Record),
    /// A request.
    Request(Request),
    /// The board itself.
    Board(BoardInfo),
}

/// A change that was not made.
#[derive(Clone, Debug, Serialize, thiserror::Error)]
#[error("{error}")]
pub struct Rejection {
    /// Why not. For a stale revision, its message also describes the task.
    #[serde(flatten)]
    pub error: Error,
    /// The task as it is now, if the change was to one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub current: Option<Box<Task>>,
}

impl From<Error> for Rejection {
    fn from(error: Error) -> Self {
        Self { error, current: None }
    }
}

impl From<Rejection> for Error {
    fn from(rejection: Rejection) -> Self {
        rejection.error
    }
}
