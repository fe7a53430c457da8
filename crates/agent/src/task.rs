//! What a lead asks of an agent.

use std::path::PathBuf;

use delegate_backend_codebuddy::{BACKEND, CodeBuddySettings};
use delegate_core::load::PlainText;
use delegate_core::{Code, Error, Result, Settings};
use serde_json::Value;

use crate::Access;

/// How long a task may take, unless it says otherwise.
pub const DEFAULT_TIMEOUT_SECONDS: u64 = 900;

const MAX_TIMEOUT_SECONDS: u64 = 86_400;
const MAX_PROMPT_CHARS: usize = 50_000;

/// One job for CodeBuddy. Start from [`AgentTask::new`] and set what differs.
#[derive(Clone, Debug, PartialEq)]
pub struct AgentTask {
    /// What to do.
    pub prompt: String,
    /// The folder to work in, which must lie in a root with a grant.
    pub cwd: PathBuf,
    /// The access asked for. More than the grant is refused.
    pub access: Access,
    /// Replaces the worker's model.
    pub model: Option<String>,
    /// Replaces the worker's fallback model.
    pub fallback_model: Option<String>,
    /// After this the task is stopped, and its result is partial.
    pub timeout_seconds: u64,
    /// A JSON Schema that the answer must fit, or that schema as JSON text.
    pub schema: Option<Value>,
    /// The encoding of files that are not UTF-8 and have no byte-order mark.
    pub encoding: Option<String>,
}

impl AgentTask {
    /// A task with `read` access.
    pub fn new(prompt: impl Into<String>, cwd: impl Into<PathBuf>) -> Self {
        Self {
            prompt: prompt.into(),
            cwd: cwd.into(),
            access: Access::Read,
            model: None,
            fallback_model: None,
            timeout_seconds: DEFAULT_TIMEOUT_SECONDS,
            schema: None,
            encoding: None,
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let chars = self.prompt.trim().chars().count();
        if !(1..=MAX_PROMPT_CHARS).contains(&chars) {
            let message = format!("The prompt has {chars} characters, and must have 1 to {MAX_PROMPT_CHARS}.");
            let action = "Say what to do, and leave the material in files for the agent to read.";
            return Err(Error::refused(Code::InvalidInstruction, message, action));
        }
        if !(1..=MAX_TIMEOUT_SECONDS).contains(&self.timeout_seconds) {
            let message = format!("timeout_seconds must be from 1 to {MAX_TIMEOUT_SECONDS}.");
            return Err(Error::refused(Code::InvalidArgument, message, "Correct it, or leave it out."));
        }
        PlainText::new(self.encoding.as_deref()).map(drop)
    }

    /// The user's worker if it is a CodeBuddy, else the built-in one, with this task's models.
    pub(crate) fn worker(&self, settings: &Settings) -> Result<(String, CodeBuddySettings)> {
        let is_codebuddy = settings.worker_settings(&settings.worker).backend_of(&settings.worker) == BACKEND.name;
        let name = if is_codebuddy { &settings.worker } else { BACKEND.name };
        let mut worker: CodeBuddySettings = settings.worker_settings(name).read(name)?;
        let named = |model: &Option<String>| model.clone().filter(|model| !model.trim().is_empty());
        worker.model = named(&self.model).or(named(&worker.model));
        worker.fallback_model = named(&self.fallback_model).or(worker.fallback_model);
        Ok((name.to_owned(), worker))
    }
}
