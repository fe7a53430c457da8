//! The state of every worker that the user could choose.

use std::collections::BTreeSet;
use std::sync::Arc;

use delegate_backend_excerpt::Excerpt;
use delegate_core::{Delegate, Error, Paths, Readiness, Result, Settings, Status};

use crate::context::WorkerChoice;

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
    let names: BTreeSet<_> = settings
        .workers
        .keys()
        .map(String::as_str)
        .chain(["codebuddy", "codex", "excerpt", &status.readiness.worker])
        .collect();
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
    match WorkerChoice::default().for_one_command().named(name, settings).await {
        Ok(worker) => Readiness::of(&worker).await,
        Err(problem) => not_ready(name, problem),
    }
}

fn not_ready(name: &str, problem: Error) -> Readiness {
    Readiness { worker: name.to_owned(), model: None, ready: false, problem: Some(problem) }
}
