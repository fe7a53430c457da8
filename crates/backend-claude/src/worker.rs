//! The worker: one process and one model request for each call.

use delegate_core::{Assignment, Draft, Profile, Worker, WorkerError, async_trait, mask};
use delegate_process::discovery::Places;
use delegate_process::{Executable, Spares};

use crate::service::Service;
use crate::session::{Launch, OneTask};
use crate::{CLI, ClaudeSettings};

/// Claude Code's alias for its cheapest model.
const CHEAP_MODEL: &str = "haiku";

/// Asks a model through Claude Code.
///
/// Making one starts nothing and cannot fail: [`Worker::check`] says whether Claude Code is installed.
#[derive(Debug)]
pub struct Claude {
    profile: Profile,
    settings: ClaudeSettings,
    spares: Spares<OneTask>,
}

impl Claude {
    /// The worker that `[workers.NAME]` describes.
    pub fn new(name: &str, settings: &ClaudeSettings) -> Self {
        let mut profile = settings.profile(name);
        profile.model.get_or_insert_with(|| CHEAP_MODEL.to_owned());
        profile.identity = mask(Service::current().chosen().unwrap_or_default()).text;
        Self { profile, settings: settings.clone(), spares: Spares::default() }
    }

    /// For a program that exits after one task: spares are started only for calls that are known to follow.
    #[must_use]
    pub fn one_shot(self) -> Self {
        self.spares.keep_none_when_idle();
        self
    }

    /// The name or the address of the service that a call would go to.
    pub fn service() -> String {
        Service::current().chosen().unwrap_or_else(|| "Anthropic's service".to_owned())
    }

    /// The copy of Claude Code that a call would run now.
    pub fn executable(&self) -> Result<Executable, WorkerError> {
        let places = Places::from_environment(&["Microsoft/WinGet/Links"]);
        let own_install = places.home.iter().map(|home| home.join(".claude/local/claude")).collect();
        Executable::find(&CLI, &self.profile.name, &self.settings, &places, own_install)
    }
}

#[async_trait]
impl Worker for Claude {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    async fn check(&self) -> Result<(), WorkerError> {
        self.executable().map(drop)
    }

    fn anticipate(&self, waiting_calls: usize) {
        self.spares.anticipate(waiting_calls);
    }

    async fn work(&self, assignment: &Assignment) -> Result<Draft, WorkerError> {
        let model = self.profile.model.as_deref().unwrap_or(CHEAP_MODEL).to_owned();
        let launch = Launch { executable: self.executable()?, model, pass_env: self.settings.pass_env.clone() };
        self.spares.ask(&launch, assignment).await?.into_draft(assignment)
    }
}

impl Default for Claude {
    /// A worker named `claude` that finds the program by itself and asks `haiku`.
    fn default() -> Self {
        Self::new("claude", &ClaudeSettings::default())
    }
}
