//! The jobs, as `data/conversations.toml` states them.

use std::fs;

use serde::Deserialize;
use serde_json::Value;

/// One job, and how each lead does it.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Job {
    pub name: String,
    /// Copies the inputs into the project.
    pub setup: String,
    pub prompt: String,
    /// The last message of every lead, and the worker's answer to a question.
    pub answer: String,
    /// What a model must have been shown before it may give the answer.
    #[serde(default)]
    pub facts: Vec<String>,
    /// The worker cites the first line that holds each of these.
    #[serde(default)]
    pub quotes: Vec<String>,
    /// Succeeds if the files that the job asks for were written.
    pub check: Option<String>,
    pub reads: Vec<Step>,
    /// Absent where there is nothing to search for.
    pub searches: Option<Vec<Step>>,
    pub delegates: Vec<Step>,
}

/// What a lead does next.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Step {
    /// Runs a command. `RESULT_ID` stands for the id that `delegate` has just given.
    Run(String),
    /// Reads all that a command prints, in as few requests as Codex's limit on output allows.
    Read(String),
    /// Composes a text and gives it to the command `into`. The command `text` stands in for the composing.
    Write { text: String, into: String },
    /// Calls the `delegate` tool with these arguments, and the prompt as its instruction unless they have one.
    Delegate(Value),
}

#[derive(Deserialize)]
struct Jobs {
    job: Vec<Job>,
}

impl Job {
    pub fn all() -> Vec<Self> {
        let text = fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/data/conversations.toml")).unwrap();
        toml_edit::de::from_str::<Jobs>(&text).unwrap().job
    }
}
