//! The command line of `delegate board`.

use std::path::PathBuf;

use delegate_board::{MemberState, RequestId, RequestKind, Resolution, TaskId};
use delegate_core::Kind;

use crate::context::WorkerChoice;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    pub action: Action,
    /// The board [default: main]
    #[arg(long, global = true, value_name = "NAME", help_heading = "Common options")]
    pub board: Option<String>,
}

#[derive(clap::Subcommand)]
pub enum Action {
    /// Add a task
    Add {
        /// One line
        title: String,
        /// Who alone may claim it
        #[arg(long, value_name = "NAME")]
        owner: Option<String>,
        #[command(flatten)]
        content: Content,
    },
    /// Print the tasks
    List,
    /// Print one task whole
    Show {
        /// The task's id, such as t-3
        id: TaskId,
    },
    /// Take a task whose dependencies are done
    Claim(Owned),
    /// Hand a claimed task back
    Release(Owned),
    /// Finish a claimed task
    Complete {
        #[command(flatten)]
        task: Owned,
        /// A stored result, which the delegations after this task are given
        #[arg(long, value_name = "ID")]
        result: Option<String>,
    },
    /// Make a done or failed task open again
    Reopen {
        #[command(flatten)]
        task: Seen,
        /// Who reopens it. Anyone may, and it then has no owner
        #[arg(long, value_name = "NAME")]
        owner: Option<String>,
    },
    /// Change a task's text, dependencies or delegation
    Edit {
        #[command(flatten)]
        task: Seen,
        /// The new title
        #[arg(long)]
        title: Option<String>,
        #[command(flatten)]
        content: Content,
        /// Remove its dependencies
        #[arg(long, conflicts_with = "after")]
        no_after: bool,
        /// Remove its delegation
        #[arg(long, conflicts_with_all = ["instruction", "job"])]
        no_delegation: bool,
    },
    /// Give a task to another owner
    Reassign {
        #[command(flatten)]
        task: Seen,
        /// The new owner
        #[arg(long, value_name = "NAME", required_unless_present = "no_owner")]
        owner: Option<String>,
        /// Leave it open to anyone
        #[arg(long, conflicts_with = "owner")]
        no_owner: bool,
    },
    /// Delete a task that no other depends on
    Delete(Seen),
    /// Run the ready delegations in dependency order, and take over those of a run that died or is silent
    Run {
        /// Allow a folder for this run alone
        #[arg(long, value_name = "DIR")]
        allow: Vec<PathBuf>,
        #[command(flatten)]
        worker: WorkerChoice,
    },
    /// Print the member tree and the requests, or one member's records
    Members {
        /// The member whose records to print
        name: Option<String>,
        /// The number of an earlier conversation
        #[arg(long, value_name = "N")]
        history: Option<usize>,
    },
    /// Report a member, new or known
    Member {
        /// Its name
        name: String,
        /// The member that started it
        #[arg(long, value_name = "NAME")]
        parent: Option<String>,
        /// The workflow that it belongs to
        #[arg(long, value_name = "NAME")]
        group: Option<String>,
        /// running, idle, done or failed
        #[arg(long)]
        state: Option<MemberState>,
        /// What it is doing, in a line
        #[arg(long)]
        text: Option<String>,
    },
    /// Record what a member did
    Record(Note),
    /// Keep a copy of something that a member said
    Message(Note),
    /// Ask the lead to open or continue a member's work
    Request {
        /// open or continue
        kind: RequestKind,
        /// The member's name
        member: String,
        /// A note for the lead
        #[arg(long)]
        text: Option<String>,
    },
    /// Record what came of a request
    Resolve {
        /// The request's id, such as q-3
        id: RequestId,
        /// done, declined or failed
        outcome: Resolution,
        /// What happened
        #[arg(long)]
        text: Option<String>,
    },
    /// Bind the board to a lead's conversation
    Bind {
        /// The conversation's id or name
        conversation: String,
        /// Replace an earlier binding, whose members, records and requests are kept apart
        #[arg(long)]
        confirm: bool,
    },
    /// Make the board read-only. Nothing is deleted
    Archive,
    /// Undo `archive`
    Restore,
    /// Print all boards
    Boards,
}

/// A task as its writer last saw it.
#[derive(clap::Args)]
pub struct Seen {
    /// The task's id, such as t-3
    pub id: TaskId,
    /// The revision that you saw. If the task has changed since, nothing is written
    #[arg(long, value_name = "N")]
    pub revision: i64,
}

#[derive(clap::Args)]
pub struct Owned {
    #[command(flatten)]
    pub seen: Seen,
    /// Who you are
    #[arg(long, value_name = "NAME")]
    pub owner: String,
}

#[derive(clap::Args)]
pub struct Note {
    /// The member's name
    pub member: String,
    /// The words
    #[arg(allow_hyphen_values = true)]
    pub text: String,
}

#[derive(clap::Args)]
pub struct Content {
    /// More about the task
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub description: Option<String>,
    /// A task that must be done first. Repeat it, or use commas
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    pub after: Vec<TaskId>,
    /// Give it a delegation with this instruction
    #[arg(long, value_name = "TEXT")]
    pub instruction: Option<String>,
    /// The delegation's kind [default: extract, or the one that it has]
    #[arg(long, requires = "instruction")]
    pub kind: Option<Kind>,
    /// A file, folder or glob for the delegation. Repeat it for more
    #[arg(long = "file", value_name = "PATH", requires = "instruction")]
    pub files: Vec<String>,
    /// Take the delegation from a JSON file, as `run --job` does
    #[arg(long, value_name = "FILE", conflicts_with = "instruction")]
    pub job: Option<PathBuf>,
}
