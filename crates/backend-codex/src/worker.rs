//! The worker: one thread and one model request for each call.

use std::sync::Arc;

use delegate_core::chat::Reply;
use delegate_core::{Assignment, Code, Draft, Profile, Worker, WorkerError, async_trait};
use delegate_process::discovery::Places;
use delegate_process::{Executable, Spares};
use tokio::sync::Mutex;

use crate::catalogue::{self, Model};
use crate::server::{Launch, Server};
use crate::{CLI, CodexSettings};

/// Where the desktop apps keep their copy on macOS.
const IN_APPS: [&str; 2] = ["Codex.app/Contents/Resources/codex", "ChatGPT.app/Contents/Resources/codex"];

/// Asks a model through the Codex CLI.
///
/// Making one starts nothing and cannot fail: [`Worker::check`] says whether Codex is installed.
#[derive(Debug)]
pub struct Codex {
    profile: Profile,
    settings: CodexSettings,
    /// What the first call settled on. It holds until Codex is upgraded.
    launch: Mutex<Option<Launch>>,
    spares: Spares<Server>,
}

impl Codex {
    /// The worker that `[workers.NAME]` describes.
    pub fn new(name: &str, settings: &CodexSettings) -> Self {
        let (profile, settings) = (settings.profile(name), settings.clone());
        Self { profile, settings, launch: Mutex::default(), spares: Spares::default() }
    }

    /// The copy of Codex that a call would run now.
    pub fn executable(&self) -> Result<Executable, WorkerError> {
        let places =
            Places::from_environment(&["Programs/OpenAI/Codex/bin", "OpenAI/Codex/bin", "Microsoft/WinGet/Links"]);
        let in_apps = places.app_folders.iter().flat_map(|folder| IN_APPS.map(|path| folder.join(path))).collect();
        Executable::find(&CLI, &self.profile.name, &self.settings, &places, in_apps)
    }

    async fn launch(&self) -> Result<Launch, WorkerError> {
        let executable = self.executable()?;
        let mut known = self.launch.lock().await;
        if let Some(launch) = known.as_ref().filter(|launch| launch.executable == executable) {
            return Ok(launch.clone());
        }
        let pass_env = self.settings.pass_env.clone();
        let model = catalogue::choose(&executable, &pass_env, self.profile.model.as_deref()).await?;
        Ok(known.insert(Launch { executable, model: Arc::new(model), pass_env }).clone())
    }

    /// A provider of the user's own lacks the model that we chose, and may only say that the request is bad.
    fn name_the_model(&self, mut error: WorkerError, model: &str) -> WorkerError {
        let may_be_our_choice = self.profile.model.is_none() && is_bad_request(&error);
        if error.code != Code::ModelNotFound && !may_be_our_choice {
            return error;
        }
        error.message += &format!(" Codex asked for {model:?}.");
        error.action(format!("Set workers.{}.model to a model that Codex's provider has.", self.profile.name))
    }

    /// Asks the model. If the edited catalogue may have been refused, it asks again without that.
    async fn ask(&self, launch: Launch, assignment: &Assignment) -> Result<Reply, WorkerError> {
        match self.spares.ask(&launch, assignment).await {
            Err(error) if launch.model.edited_catalogue.is_some() && may_refuse_the_catalogue(&error) => {
                let model = Arc::new(Model { name: launch.model.name.clone(), edited_catalogue: None });
                let unedited = Launch { model, ..launch };
                let reply = self.spares.ask(&unedited, assignment).await?;
                *self.launch.lock().await = Some(unedited);
                Ok(reply)
            }
            // The catalogue may have been renewed since.
            Err(error) if error.code == Code::ModelNotFound => {
                *self.launch.lock().await = None;
                Err(error)
            }
            result => result,
        }
    }
}

/// Whether Codex would not start, or the service would not take the request, with no reason that we know.
fn may_refuse_the_catalogue(error: &WorkerError) -> bool {
    is_bad_request(error) || (error.code == Code::WorkerFailed && error.request_sent == Some(false))
}

fn is_bad_request(error: &WorkerError) -> bool {
    error.code == Code::ServiceError && error.is_unbilled && error.retry_after.is_none()
}

#[async_trait]
impl Worker for Codex {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    async fn check(&self) -> Result<(), WorkerError> {
        self.executable().map(drop)
    }

    async fn work(&self, assignment: &Assignment) -> Result<Draft, WorkerError> {
        let launch = self.launch().await?;
        let model = launch.model.name.clone();
        let reply = self.ask(launch, assignment).await.map_err(|error| self.name_the_model(error, &model))?;
        reply.into_draft(assignment)
    }
}

impl Default for Codex {
    /// A worker named `codex` that finds the program by itself and asks its cheapest model.
    fn default() -> Self {
        Self::new("codex", &CodexSettings::default())
    }
}
