//! The command line of a CodeBuddy process.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use delegate_core::{Code, WorkerError};
use delegate_process::{Leftovers, Tree};
use tempfile::TempDir;
use tokio::process::Command;

use crate::CodeBuddySettings;
use crate::discovery::shown;
use crate::environment::environment;
use crate::folder::private_folder;
use crate::{Installation, Process, StreamReader};

/// Text goes both ways as JSON lines, because plain input can be dropped and plain output cut.
/// No hook, MCP server or setting of the user applies, and no transcript is kept.
const ALWAYS: &str = "-p --input-format stream-json --output-format stream-json \
    --strict-mcp-config --setting-sources none --no-session-persistence";

/// All that a process may print for one text answer, and for a task with tools.
const MAX_OUTPUT_BYTES: u64 = 32 << 20;
const MAX_OUTPUT_BYTES_WITH_TOOLS: u64 = 1 << 30;

/// How to start a [`Process`]. With nothing else set it has no tools, and works in an empty private folder.
#[derive(Clone, Debug)]
#[must_use]
pub struct Launch {
    settings: CodeBuddySettings,
    tools: String,
    folder: Option<PathBuf>,
    is_folder_disposable: bool,
    arguments: Vec<OsString>,
}

impl Launch {
    /// Takes `model`, `fallback_model` and `pass_env` from the settings.
    pub fn new(settings: &CodeBuddySettings) -> Self {
        Self {
            settings: settings.clone(),
            tools: String::new(),
            folder: None,
            is_folder_disposable: false,
            arguments: Vec::new(),
        }
    }

    /// Turns tools on: a list such as `Read,Grep`, or `default` for all. Nothing here confines them.
    pub fn tools(mut self, tools: impl Into<String>) -> Self {
        self.tools = tools.into();
        self
    }

    /// Works in this folder, and leaves it in place. CodeBuddy obeys a `.codebuddy/models.json` in it.
    pub fn folder(mut self, folder: impl Into<PathBuf>) -> Self {
        (self.folder, self.is_folder_disposable) = (Some(folder.into()), false);
        self
    }

    /// Works in this folder. On Unix it is deleted soon after the [`Process`] is dropped, or after we die.
    pub fn disposable_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { is_folder_disposable: true, ..self.folder(folder) }
    }

    /// Adds arguments. Other users can read them, and `--system-prompt` is a template, so keep them fixed text.
    pub fn args(mut self, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.arguments.extend(arguments.into_iter().map(Into::into));
        self
    }

    /// Starts the process, and does not wait for it to be [`ready`](Process::ready).
    pub fn spawn(&self, installation: &Installation) -> Result<Process, WorkerError> {
        self.spawn_with(installation, &[])
    }

    pub(crate) fn spawn_with(&self, installation: &Installation, node_flags: &[&str]) -> Result<Process, WorkerError> {
        let cannot_start = |message: String| {
            let action = "Do the work yourself, and ask the user to run `delegate doctor`.";
            WorkerError::new(Code::WorkerFailed, message).action(action).sent(false)
        };
        let private = self.folder.is_none().then(private_folder).transpose().map_err(|error| {
            cannot_start(format!("No folder for CodeBuddy could be made in the temporary folder: {}.", error.kind()))
        })?;
        let program = installation.node.as_ref().unwrap_or(&installation.command);
        let started = self.command(program, installation, node_flags).and_then(|mut command| {
            if let Some(folder) = self.folder.as_deref().or(private.as_ref().map(TempDir::path)) {
                command.current_dir(folder);
            }
            let folder = self.folder.as_deref().filter(|_| self.is_folder_disposable);
            Tree::spawn_with(command, private, Leftovers { folder, strays: self.has_tools() })
        });
        let (tree, pipes) =
            started.map_err(|error| cannot_start(format!("{} could not be started: {error}.", shown(program))))?;
        let limit = if self.has_tools() { MAX_OUTPUT_BYTES_WITH_TOOLS } else { MAX_OUTPUT_BYTES };
        Ok(Process::new(tree, pipes, StreamReader::new(limit), self.has_tools()))
    }

    fn has_tools(&self) -> bool {
        !self.tools.is_empty()
    }

    fn command(&self, program: &Path, installation: &Installation, node_flags: &[&str]) -> io::Result<Command> {
        let mut command = Command::new(program);
        command.env_clear().envs(environment(&self.settings, installation).map_err(io::Error::other)?);
        if !self.has_tools() {
            // On Windows it would look for a shell that it cannot use.
            command.env("CODEBUDDY_SKIP_GIT_BASH_CHECK", "1");
        }
        if installation.node.is_some() {
            command.args(node_flags).arg(&installation.command);
        }
        command.args(ALWAYS.split_whitespace()).args(["--tools", &self.tools]);
        for (flag, model) in [("--model", &self.settings.model), ("--fallback-model", &self.settings.fallback_model)] {
            // Joined to its flag, a name cannot pass for another flag.
            command.args(model_name(model).map(|model| format!("{flag}={model}")));
        }
        command.args(&self.arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Ok(command)
    }
}

/// A blank setting names no model.
pub(crate) fn model_name(setting: &Option<String>) -> Option<&str> {
    setting.as_deref().map(str::trim).filter(|model| !model.is_empty())
}
