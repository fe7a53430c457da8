//! The command line of a CodeBuddy process.

use std::ffi::OsString;
use std::path::PathBuf;

use delegate_core::WorkerError;
use delegate_process::{Child, Folder, model_name};
use serde_json::{Map, Value};
use tokio::process::Command;

use crate::environment::environment;
use crate::models::{USUAL_MODEL, cheap_model, may_lack_the_usual_model};
use crate::service::Service;
use crate::{CLI, CodeBuddySettings, Installation, Process};

/// Text goes both ways as JSON lines, because plain input can be dropped and plain output cut.
/// No hook or MCP server of the user applies, and no transcript is kept.
const ALWAYS: &str = "-p --input-format stream-json --output-format stream-json \
    --strict-mcp-config --setting-sources none --no-session-persistence";

/// How to start a [`Process`]. With nothing else set it has no tools, and works in an empty private folder.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Launch {
    settings: CodeBuddySettings,
    tools: String,
    folder: Option<PathBuf>,
    is_folder_disposable: bool,
    arguments: Vec<OsString>,
    own_settings: Map<String, Value>,
}

impl Launch {
    /// Takes `model`, `fallback_model` and `pass_env` from the settings.
    pub fn new(settings: &CodeBuddySettings) -> Self {
        Self { settings: settings.clone(), ..Self::default() }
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

    /// Sets one key of CodeBuddy's own settings.
    pub fn setting(mut self, key: &str, value: Value) -> Self {
        self.own_settings.insert(key.to_owned(), value);
        self
    }

    /// Starts the process, and does not wait for it to be [`ready`](Process::ready).
    pub fn spawn(&self, installation: &Installation) -> Result<Process, WorkerError> {
        self.spawn_with(installation, &[])
    }

    /// Settles on a cheap model of this edition, if none is set. Where that is in doubt, a process is asked.
    pub async fn with_listed_model(self, installation: &Installation) -> Result<Self, WorkerError> {
        if self.names_a_model() || !may_lack_the_usual_model(installation) {
            return Ok(self);
        }
        let mut process = Self::new(&self.settings).spawn(installation)?;
        process.ready().await?;
        Ok(self.model(cheap_model(&process.models)?))
    }

    pub(crate) fn names_a_model(&self) -> bool {
        model_name(&self.settings.model).is_some()
    }

    pub(crate) fn model(mut self, model: &str) -> Self {
        self.settings.model = Some(model.to_owned());
        self
    }

    pub(crate) fn spawn_with(&self, installation: &Installation, node_flags: &[&str]) -> Result<Process, WorkerError> {
        let folder = match self.folder.clone() {
            Some(folder) if self.is_folder_disposable => Folder::Disposable(folder),
            Some(folder) => Folder::Kept(folder),
            None => Folder::private(&CLI)?,
        };
        let child = Child::spawn(&CLI, self.command(installation, node_flags)?, folder, self.has_tools())?;
        Ok(Process { child, models: Vec::new() })
    }

    fn has_tools(&self) -> bool {
        !self.tools.is_empty()
    }

    fn command(&self, installation: &Installation, node_flags: &[&str]) -> Result<Command, WorkerError> {
        let service = Service::current(Some(installation));
        let variables = environment(&self.settings, installation, &service)
            .map_err(|error| CLI.cannot_start(format!("No password for CodeBuddy could be made: {error}.")))?;
        let mut command = Command::new(installation.node.as_ref().unwrap_or(&installation.command));
        command.env_clear().envs(variables);
        if !self.has_tools() {
            // On Windows it would look for a shell that it cannot use.
            command.env("CODEBUDDY_SKIP_GIT_BASH_CHECK", "1");
        }
        if installation.node.is_some() {
            command.args(node_flags).arg(&installation.command);
        }
        command.args(ALWAYS.split_whitespace()).args(["--tools", &self.tools]);
        // Joined to its flag, a name cannot pass for another flag.
        command.arg(format!("--model={}", model_name(&self.settings.model).unwrap_or(USUAL_MODEL)));
        command.args(model_name(&self.settings.fallback_model).map(|model| format!("--fallback-model={model}")));
        let mut own_settings = service.address_keys();
        own_settings.extend(self.own_settings.clone());
        if !own_settings.is_empty() {
            command.arg("--settings").arg(Value::from(own_settings).to_string());
        }
        command.args(&self.arguments);
        Ok(command)
    }
}
