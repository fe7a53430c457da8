//! One call of a tool: its arguments, and what the host says about it.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use delegate_core::{Code, Delegate, Error, Result, parse_arguments};
use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use tokio::sync::mpsc;

use crate::Setup;
use crate::patience::patience_of;

/// Codex adds its working folder to each call of a server that declares this capability.
pub(crate) const CODEX_SANDBOX_STATE: &str = "codex/sandbox-state-meta";

/// A host that declares roots and does not answer must not stall the call.
const ROOTS_PATIENCE: Duration = Duration::from_secs(2);

/// Further progress is dropped while a slow host has this much still to take.
const MAX_WAITING_PROGRESS: usize = 32;

/// One call of a tool.
pub(crate) struct Call {
    /// The pipeline for the settings as they were when the call came.
    pub delegate: Arc<Delegate>,
    pub setup: Arc<dyn Setup>,
    pub arguments: Map<String, Value>,
    pub context: RequestContext<RoleServer>,
    pub received: Instant,
}

impl Call {
    /// Takes the arguments, or refuses with what is wrong with them.
    pub fn arguments<A: DeserializeOwned>(&mut self) -> Result<A> {
        parse_arguments(std::mem::take(&mut self.arguments))
    }

    /// The most bytes that the lead should be shown.
    pub fn reply_bytes(&self) -> usize {
        self.delegate.settings().text_bytes()
    }

    /// How much longer the host can be expected to wait.
    pub fn time_limit(&self) -> Duration {
        let client = self.context.client_info().map(|client| client.name).unwrap_or_default();
        patience_of(&client, self.delegate.settings().deadline_seconds).saturating_sub(self.received.elapsed())
    }

    /// The host's id for the lead's conversation, if it gives one. Codex gives its sub-agents the same.
    pub fn conversation(&self) -> Option<&str> {
        self.context.meta.get("sessionId")?.as_str()
    }

    /// The `given` folder, starting from the host's if it is relative or absent. Where the host does
    /// not say, that is this process's current folder, except over HTTP: a shared server refuses to
    /// guess. A workspace allows nothing by itself.
    pub async fn workspace(&self, given: Option<PathBuf>) -> Result<PathBuf> {
        let given = delegate_core::settings::expand_home(&given.unwrap_or_default());
        if given.is_absolute() {
            return Ok(given);
        }
        let uri = match self.context.meta.get(CODEX_SANDBOX_STATE).and_then(|state| state["sandboxCwd"].as_str()) {
            Some(uri) => Some(uri.to_owned()),
            None => self.first_root().await,
        };
        let folder = uri.and_then(|uri| url::Url::parse(&uri).ok()?.to_file_path().ok());
        let is_over_http = self.context.extensions.get::<axum::http::request::Parts>().is_some();
        let own_folder = || (!is_over_http).then(|| std::env::current_dir().unwrap_or_default());
        Ok(folder.or_else(own_folder).ok_or_else(unknown_workspace)?.join(given))
    }

    #[expect(deprecated, reason = "hosts on older revisions name their workspace in no other way")]
    async fn first_root(&self) -> Option<String> {
        self.context.client_capabilities()?.roots?;
        let listed = tokio::time::timeout(ROOTS_PATIENCE, self.context.peer.list_roots()).await.ok()?.ok()?;
        listed.roots.into_iter().next().map(|root| root.uri)
    }

    /// A function that tells the host how many steps are done, of how many, and what is happening.
    /// It never blocks, and does nothing if the host asked for no progress or `done` has not grown.
    pub fn progress(&self) -> impl Fn(usize, Option<usize>, String) + Send + Sync + use<> {
        let channel = self.context.meta.get_progress_token().map(|token| {
            let (sender, mut receiver) = mpsc::channel(MAX_WAITING_PROGRESS);
            let peer = self.context.peer.clone();
            tokio::spawn(async move {
                // The channel closes with the call, and no progress may follow the reply.
                while let Some(progress) = receiver.recv().await.filter(|_| !receiver.is_closed()) {
                    let _ = peer.notify_progress(progress).await;
                }
            });
            (token, sender)
        });
        let least_new = Mutex::new(0);
        move |done, total, message| {
            let Some((token, sender)) = &channel else { return };
            // Several threads report, and the lock keeps their numbers in order.
            let mut least_new = least_new.lock().unwrap_or_else(PoisonError::into_inner);
            if done >= *least_new {
                *least_new = done + 1;
                let mut progress = ProgressNotificationParam::new(token.clone(), done as f64).with_message(message);
                progress.total = total.map(|total| total as f64);
                let _ = sender.try_send(progress);
            }
        }
    }
}

fn unknown_workspace() -> Error {
    let message = "This server is shared, and your host does not say which project you are in.";
    Error::refused(
        Code::InvalidArgument,
        message,
        "Pass the project's absolute path as `workspace` (`cwd`, for agent).",
    )
}
