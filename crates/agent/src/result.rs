//! What an agent task gives back.

use std::fmt;
use std::path::PathBuf;

use delegate_core::Outcome;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Access;

/// A task that has ended with something to show. Nothing in it is verified: it is a draft to judge.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AgentResult {
    /// What it has in common with any result. `answer` is the agent's summary, and `usage.calls` its model requests.
    #[serde(flatten, skip_deserializing)]
    pub outcome: Outcome,
    /// The access that it had.
    pub access: Access,
    /// The user's folder, where the paths of the patch start.
    pub cwd: PathBuf,
    /// The answer of a task with a schema, which it fits.
    pub value: Option<Value>,
    /// What it changed in its copy.
    pub patch: Option<PatchSummary>,
    /// Changed files that are not in the patch.
    pub withheld: Vec<Withheld>,
    /// The tool calls that the guard denied.
    pub denied: Vec<String>,
    /// How many tool calls it made.
    pub tool_calls: usize,
}

impl AgentResult {
    /// The id that [`apply`](crate::apply()) and [`look_up`](crate::look_up) take. It is empty if
    /// the result could not be stored, which the notes then explain.
    pub fn id(&self) -> &str {
        self.outcome.id.as_deref().unwrap_or_default()
    }
}

/// A stored patch, as a person reads it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PatchSummary {
    /// What has become of it.
    pub state: PatchState,
    /// Its files, by name.
    pub files: Vec<FileChange>,
    /// A unified diff, with secrets masked.
    pub diff: String,
}

/// What has become of a patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PatchState {
    /// It is waiting, and does not expire.
    Unapplied,
    /// It is in the user's folder.
    Applied,
    /// It was given up.
    Discarded,
}

impl fmt::Display for PatchState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// One file of a patch.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FileChange {
    /// Its path from the task's folder, with `/` between names.
    pub path: String,
    /// Whether the patch creates it.
    pub is_new: bool,
    /// Lines added.
    pub added: usize,
    /// Lines removed.
    pub removed: usize,
}

/// A file whose change could not be written back safely.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Withheld {
    /// Its path from the task's folder.
    pub path: String,
    /// Why, in a sentence.
    pub reason: String,
}

/// What a running task is doing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Activity {
    /// Its tool calls so far.
    pub tool_calls: usize,
    /// The latest, such as `Read src/main.rs`, on one line and with secrets masked.
    pub what: String,
}

/// Where a task stands. One that failed is an error instead.
#[derive(Clone, Debug, PartialEq)]
pub enum TaskState {
    /// It has not ended.
    Running(Activity),
    /// It has ended.
    Done(Box<AgentResult>),
}
