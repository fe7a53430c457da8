//! The loading side: a [`Worker`] whose calls run in a plugin.

mod exchange;
mod instance;
mod library;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use delegate_core::settings::WorkerSettings;
use delegate_core::{Assignment, Code, Draft, Profile, Worker, WorkerError, async_trait};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use self::exchange::Exchange;
use self::instance::{AwaitClose, Instance};
pub(crate) use self::library::Functions;
use crate::abi::Method;
use crate::messages::{Setup, WorkRequest};

/// The most threads that one worker's `work` may hold, and likewise its `check`.
const MAX_THREADS: usize = 64;
/// The pipeline has no timeout for a check.
const CHECK_TIMEOUT: Duration = Duration::from_secs(10);
/// What C code expects of a thread on Linux. Rust's default is a quarter of it.
const STACK_BYTES: usize = 8 << 20;

/// A worker in a shared library.
///
/// Each call runs on a thread of its own, and dropping its future tells the plugin to stop. A call
/// that the plugin does not stop keeps its thread, and its place in the profile's `concurrency`.
///
/// Dropping the `Plugin` closes the worker after its last call has returned, and waits up to half a
/// second for that. The library itself stays loaded until the process ends.
pub struct Plugin {
    profile: Profile,
    work_threads: Threads,
    check_threads: Threads,
    waiting_calls: AtomicUsize,
    instance: Arc<Instance>,
    /// Declared after `instance`, whose drop it waits on.
    _await_close: AwaitClose,
}

impl Plugin {
    /// Loads the library at `settings.path`, and opens a worker called `name` with `settings.model`
    /// and `settings.options`. It blocks for as long as the plugin takes to open.
    ///
    /// This runs the library's code with all the rights of the process, so the path must come from
    /// the user. It must be absolute, so that no folder is searched.
    pub fn load(name: &str, settings: &WorkerSettings) -> Result<Self, WorkerError> {
        let (functions, build) = library::load(name, settings.path.as_deref())?;
        let setup = Setup { name: name.to_owned(), model: settings.model.clone(), options: settings.options.clone() };
        Self::open(functions, &build, &setup)
    }

    pub(crate) fn open(functions: Functions, build: &str, setup: &Setup) -> Result<Self, WorkerError> {
        let (instance, await_close, mut profile) =
            Instance::open(functions, setup).map_err(|error| error.sent(false))?;
        // Another build or other options may answer differently. Options may hold a key, hence the hash.
        let identity = json!([build, setup, profile.identity]).to_string();
        profile.identity = blake3::hash(identity.as_bytes()).to_string();
        profile.name.clone_from(&setup.name);
        Ok(Self {
            work_threads: Threads::new(profile.concurrency.unwrap_or(MAX_THREADS).clamp(1, MAX_THREADS)),
            check_threads: Threads::new(MAX_THREADS),
            profile,
            waiting_calls: AtomicUsize::new(0),
            instance: Arc::new(instance),
            _await_close: await_close,
        })
    }

    /// How many calls of `work` the plugin has not yet returned from, cancelled ones included.
    pub fn running_calls(&self) -> usize {
        self.work_threads.limit - self.work_threads.free.available_permits()
    }

    async fn call<T: DeserializeOwned>(
        &self,
        method: Method,
        permit: Option<OwnedSemaphorePermit>,
        request: impl Serialize,
    ) -> Result<T, WorkerError> {
        let exchange = Arc::new(Exchange::new(&request)?);
        let _cancel_on_drop = exchange.cancel_on_drop();
        let (returned, has_returned) = oneshot::channel::<()>();
        let (instance, shared) = (Arc::clone(&self.instance), Arc::clone(&exchange));
        let run = move || {
            instance.call(method, &shared);
            drop((instance, permit, returned));
        };
        // Not Tokio's blocking pool: a runtime that shuts down would wait for a stuck plugin.
        std::thread::Builder::new()
            .name("delegate-plugin".into())
            .stack_size(STACK_BYTES)
            .spawn(run)
            .map_err(|error| failed(format!("No thread could be started for the plugin: {error}.")).sent(false))?;
        let _ = has_returned.await;
        exchange.reply()
    }
}

#[async_trait]
impl Worker for Plugin {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    async fn check(&self) -> Result<(), WorkerError> {
        let Some(check) = self.instance.functions.check else { return Ok(()) };
        let call = async { self.call::<IgnoredAny>(check, self.check_threads.take().await, json!({})).await };
        let reply = tokio::time::timeout(CHECK_TIMEOUT, call).await.unwrap_or_else(|_| {
            let message = format!("The plugin did not finish its check within {} s.", CHECK_TIMEOUT.as_secs());
            Err(WorkerError::new(Code::Timeout, message))
        });
        reply.map(drop).map_err(|error| error.sent(false))
    }

    fn anticipate(&self, waiting_calls: usize) {
        self.waiting_calls.store(waiting_calls, Ordering::Relaxed);
    }

    async fn work(&self, assignment: &Assignment) -> Result<Draft, WorkerError> {
        // The pipeline keeps to the plugin's concurrency, so only calls that ignored their cancellation make it wait.
        let patience = assignment.time_left().map_or(Duration::MAX, |left| left / 2);
        let permit = tokio::time::timeout(patience, self.work_threads.take()).await.map_err(|_| {
            failed("The plugin is still busy with calls that were cancelled.")
                .action("Restart the server, and report this to the plugin's author.")
                .sent(false)
        })?;
        let request = WorkRequest {
            assignment: assignment.clone(),
            time_left_ms: assignment.time_left().and_then(|left| left.as_millis().try_into().ok()),
            waiting_calls: self.waiting_calls.load(Ordering::Relaxed),
        };
        let CheckedDraft { draft, unknown } = self.call(self.instance.functions.work, permit, request).await?;
        if draft == Draft::default() && !unknown.is_empty() {
            let message = "The plugin's draft has only members that are not known. Check their spelling.";
            return Err(WorkerError::new(Code::MalformedReply, message));
        }
        Ok(draft)
    }
}

impl fmt::Debug for Plugin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Plugin").field("profile", &self.profile).finish_non_exhaustive()
    }
}

/// A misspelt draft must not pass for one that found nothing.
#[derive(Deserialize)]
struct CheckedDraft {
    #[serde(flatten)]
    draft: Draft,
    #[serde(flatten)]
    unknown: BTreeMap<String, IgnoredAny>,
}

/// One permit for each thread that may be inside a function of the plugin.
struct Threads {
    limit: usize,
    free: Arc<Semaphore>,
}

impl Threads {
    fn new(limit: usize) -> Self {
        Self { limit, free: Arc::new(Semaphore::new(limit)) }
    }

    /// Nothing closes the semaphore, so this is never `None`.
    async fn take(&self) -> Option<OwnedSemaphorePermit> {
        Arc::clone(&self.free).acquire_owned().await.ok()
    }
}

fn failed(message: impl Into<String>) -> WorkerError {
    WorkerError::new(Code::WorkerFailed, message)
}
