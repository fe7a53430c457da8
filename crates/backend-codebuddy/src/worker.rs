//! The worker: one process and one model request for each call.

use std::sync::Arc;

use delegate_core::chat::SYSTEM_PROMPT;
use delegate_core::{Assignment, Draft, Profile, Worker, WorkerError, async_trait, mask};
use delegate_process::{Spares, model_name};

use crate::models::USUAL_MODEL;
use crate::service::Service;
use crate::session::{Recipe, Start, TextSession};
use crate::{CodeBuddySettings, Installation, Launch};

/// Asks a model through the CodeBuddy CLI.
///
/// Making one starts nothing and cannot fail: [`Worker::check`] says whether CodeBuddy is installed.
/// From its first call on it keeps a spare process of about 200 MB, until ten minutes pass with no
/// call or it is dropped.
#[derive(Debug)]
pub struct CodeBuddy {
    profile: Profile,
    settings: CodeBuddySettings,
    recipe: Arc<Recipe>,
    spares: Spares<TextSession>,
}

impl CodeBuddy {
    /// The worker that `[workers.NAME]` describes.
    pub fn new(name: &str, settings: &CodeBuddySettings) -> Self {
        let service = Service::current(None);
        let service = service.address().into_iter().chain(service.edition());
        let identity: Vec<_> = service.chain(model_name(&settings.fallback_model).map(str::to_owned)).collect();
        let profile = Profile {
            model: Some(model_name(&settings.model).unwrap_or(USUAL_MODEL).to_owned()),
            identity: mask(identity.join(" ")).text,
            part_chars: settings.part_chars,
            concurrency: settings.concurrency,
            ..Profile::new(name)
        };
        let launch = Launch::new(settings).args(["--system-prompt", SYSTEM_PROMPT]);
        let recipe = Arc::new(Recipe { launch, ..Recipe::default() });
        Self { profile, settings: settings.clone(), recipe, spares: Spares::default() }
    }

    /// For a program that exits after one task: spares are started only for calls that are known to follow.
    #[must_use]
    pub fn one_shot(self) -> Self {
        self.spares.keep_none_when_idle();
        self
    }

    /// The name or the address of the service that a call would go to.
    pub fn service(&self) -> String {
        let service = Service::current(self.installation().ok().as_ref());
        let address = self.profile.model.as_ref().and_then(|model| service.address_of(model));
        address.or_else(|| service.address()).unwrap_or_else(|| "Tencent's CodeBuddy service".to_owned())
    }

    /// The copy of CodeBuddy that a call would run now.
    pub fn installation(&self) -> Result<Installation, WorkerError> {
        Installation::find(&self.profile.name, &self.settings)
    }
}

#[async_trait]
impl Worker for CodeBuddy {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    async fn check(&self) -> Result<(), WorkerError> {
        self.installation().map(drop)
    }

    fn anticipate(&self, waiting_calls: usize) {
        self.spares.anticipate(waiting_calls);
    }

    async fn work(&self, assignment: &Assignment) -> Result<Draft, WorkerError> {
        let start = Start { installation: self.installation()?, recipe: Arc::clone(&self.recipe) };
        self.spares.ask(&start, assignment).await?.into_draft(assignment)
    }
}

impl Default for CodeBuddy {
    /// A worker named `codebuddy` that finds the program by itself and asks a cheap model of its edition.
    fn default() -> Self {
        Self::new("codebuddy", &CodeBuddySettings::default())
    }
}
