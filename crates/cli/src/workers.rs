//! Builds workers from the settings. Only this module knows every backend.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use delegate_backend_codebuddy::CodeBuddy;
use delegate_backend_excerpt::Excerpt;
use delegate_backend_mock::Mock;
use delegate_backend_openai::OpenAi;
use delegate_backend_plugin::Plugin;
use delegate_core::settings::{Backend, WorkerSettings, suggestion};
use delegate_core::{Code, Delegate, Error, Paths, Readiness, Result, Settings, Status, Worker, WorkerError};

use crate::context::WorkerChoice;
use crate::settings::KNOWN;

/// Every type of worker. `build` has an arm for each.
pub const BACKENDS: &[Backend] = &[
    delegate_backend_codebuddy::BACKEND,
    delegate_backend_openai::BACKEND,
    delegate_backend_plugin::BACKEND,
    Backend { name: "excerpt", is_built_in: true, keys: None },
    delegate_backend_mock::BACKEND,
];

/// How long a worker will be around, which decides whether it is worth keeping warm.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lifetime {
    OneCommand,
    Server,
}

/// The worker that the flags or else the settings name.
pub async fn choose(settings: &Settings, choice: &WorkerChoice, lifetime: Lifetime) -> Result<Arc<dyn Worker>> {
    let build = |name| build(name, settings, choice.model.as_deref(), lifetime);
    match choice.worker.as_deref().unwrap_or(&settings.worker) {
        "auto" => {
            // A user who has named a command means CodeBuddy, and should hear if it is missing.
            let is_meant = settings.worker_settings("codebuddy").own.contains_key("command");
            match build("codebuddy").await {
                Ok(codebuddy) if is_meant || codebuddy.check().await.is_ok() => Ok(codebuddy),
                _ => build("excerpt").await,
            }
        }
        name => build(name).await,
    }
}

async fn build(name: &str, settings: &Settings, model: Option<&str>, lifetime: Lifetime) -> Result<Arc<dyn Worker>> {
    let mut own = settings.worker_settings(name);
    own.model = model.map(str::to_owned).or(own.model);
    Ok(match own.backend_of(name) {
        "codebuddy" if lifetime == Lifetime::Server => Arc::new(CodeBuddy::new(name, &own.read(name)?)),
        "codebuddy" => Arc::new(CodeBuddy::new(name, &own.read(name)?).one_shot()),
        "excerpt" => Arc::new(Excerpt::new(settings.reply_bytes)),
        "mock" => Arc::new(Mock::new(name, &own.read(name)?)?),
        "plugin" if own.backend.is_some() => Arc::new(load_plugin(name, own).await.map_err(WorkerError::into_refusal)?),
        "openai" => Arc::new(OpenAi::new(name, &own.read(name)?)),
        _ => return Err(unknown(name, settings)),
    })
}

/// A plugin may take any time to open, which must not stop a server from answering.
async fn load_plugin(name: &str, settings: WorkerSettings) -> Result<Plugin, WorkerError> {
    let patience = Duration::from_secs(30);
    let owned_name = name.to_owned();
    match tokio::time::timeout(patience, tokio::task::spawn_blocking(move || Plugin::load(&owned_name, &settings)))
        .await
    {
        Ok(Ok(loaded)) => loaded,
        _ => Err(WorkerError::new(
            Code::Timeout,
            format!("The {name} plugin did not open within {} s.", patience.as_secs()),
        )),
    }
}

fn unknown(name: &str, settings: &Settings) -> Error {
    let known = KNOWN.worker_names(settings);
    let message = format!("There is no worker called {name:?}{}", suggestion(name, known));
    Error::refused(
        Code::WorkerNotFound,
        message,
        "Do the work yourself, or ask the user to correct `worker` or add a [workers.NAME] table.",
    )
}

/// The status, with every worker that the user could choose. It is most needed when the chosen one
/// could not be built, so that is no error.
pub async fn status(built: Result<Arc<Delegate>>, paths: &Paths) -> Result<Status> {
    let delegate = built.clone().or_else(|_| {
        let settings = crate::settings::read(&paths.config)?.settings()?;
        Delegate::builder(Excerpt::default()).settings(settings).paths(paths.clone()).build().map(Arc::new)
    })?;
    let settings = delegate.settings();
    let mut status = delegate.status().await?;
    if let Err(problem) = built {
        status.readiness = not_ready(&settings.worker, problem);
    }
    let names: BTreeSet<_> =
        settings.workers.keys().map(String::as_str).chain(["codebuddy", "excerpt", &status.readiness.worker]).collect();
    let mut workers = Vec::new();
    for name in names {
        workers.push(if name == status.readiness.worker {
            status.readiness.clone()
        } else {
            readiness(name, settings).await
        });
    }
    status.workers = workers;
    Ok(status)
}

async fn readiness(name: &str, settings: &Settings) -> Readiness {
    match build(name, settings, None, Lifetime::OneCommand).await {
        Ok(worker) => Readiness::of(&worker).await,
        Err(problem) => not_ready(name, problem),
    }
}

fn not_ready(name: &str, problem: Error) -> Readiness {
    Readiness { worker: name.to_owned(), model: None, ready: false, problem: Some(problem) }
}
