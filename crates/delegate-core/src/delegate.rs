//! The handle that runs tasks, and how to build one.

use std::fmt;
use std::path::PathBuf;
use std::sync::atomic::AtomicUsize;

use tokio::sync::Semaphore;

use crate::sandbox::{Sandbox, check_root};
use crate::{Paths, Policy, Profile, Result, Settings, Store, Worker};

/// A worker behind the pipeline. Share one between tasks: `concurrency` holds across all of them.
pub struct Delegate {
    pub(crate) worker: Box<dyn Worker>,
    pub(crate) settings: Settings,
    pub(crate) store: Store,
    pub(crate) policies: Vec<Box<dyn Policy>>,
    pub(crate) paths: Option<Paths>,
    /// One permit for each worker call that may run at once.
    pub(crate) turns: Semaphore,
    /// Calls that are admitted and have not started.
    pub(crate) waiting: AtomicUsize,
}

/// Sets up a [`Delegate`]. With nothing else set it has the default settings, no allowed root, and a store in memory.
#[must_use]
pub struct Builder {
    worker: Box<dyn Worker>,
    settings: Settings,
    roots: Vec<PathBuf>,
    store: Option<Store>,
    policies: Vec<Box<dyn Policy>>,
    paths: Option<Paths>,
}

impl Builder {
    /// Allows the files under a folder. The home folder and anything above it are refused.
    pub fn allow(mut self, folder: impl Into<PathBuf>) -> Self {
        self.roots.push(folder.into());
        self
    }

    /// Replaces the default settings.
    pub fn settings(mut self, settings: Settings) -> Self {
        self.settings = settings;
        self
    }

    /// Uses this store for the budget, the cache and the results.
    pub fn store(mut self, store: Store) -> Self {
        self.store = Some(store);
        self
    }

    /// Says where the settings and the state live. The store is opened there unless one is given,
    /// and both are kept from workers.
    pub fn paths(mut self, paths: Paths) -> Self {
        self.paths = Some(paths);
        self
    }

    /// Adds a policy, which may refuse a task but cannot lift a built-in refusal.
    pub fn policy(mut self, policy: impl Policy + 'static) -> Self {
        self.policies.push(Box::new(policy));
        self
    }

    /// Checks the settings and the folders, and opens the store.
    pub fn build(self) -> Result<Delegate> {
        let Self { worker, mut settings, roots, store, policies, paths } = self;
        settings.check()?;
        for root in roots {
            settings.allowed_roots.push(check_root(&root)?);
        }
        let profile = worker.profile();
        let own = settings.worker_settings(&profile.name);
        let within = |setting: usize, limit: Option<usize>| limit.map_or(setting, |limit| setting.min(limit)).max(1);
        settings.part_chars = within(own.part_chars.unwrap_or(settings.part_chars), profile.part_chars);
        settings.concurrency = within(own.concurrency.unwrap_or(settings.concurrency), profile.concurrency);
        let store = match (store, &paths) {
            (Some(store), _) => store,
            (None, Some(paths)) => Store::open(&paths.state_dir)?,
            (None, None) => Store::in_memory()?,
        };
        let turns = Semaphore::new(settings.concurrency);
        Ok(Delegate { worker, settings, store, policies, paths, turns, waiting: AtomicUsize::new(0) })
    }
}

impl Delegate {
    /// Starts from a worker.
    pub fn builder(worker: impl Worker + 'static) -> Builder {
        Builder {
            worker: Box::new(worker),
            settings: Settings::default(),
            roots: Vec::new(),
            store: None,
            policies: Vec::new(),
            paths: None,
        }
    }

    /// The settings in force, with the worker's own part size and concurrency applied.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The worker's profile.
    pub fn profile(&self) -> &Profile {
        self.worker.profile()
    }

    /// The store.
    pub fn store(&self) -> &Store {
        &self.store
    }

    /// Where the settings and the state live, if they are files.
    pub fn paths(&self) -> Option<&Paths> {
        self.paths.as_ref()
    }

    /// The sandbox over the allowed roots, as they are on disk now.
    pub fn sandbox(&self) -> Sandbox {
        let config = self.paths.as_ref().map(|paths| paths.config.as_path());
        let own_files = [config, self.store.folder()].into_iter().flatten();
        Sandbox::new(&self.settings.allowed_roots, own_files)
    }
}

impl fmt::Debug for Delegate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Delegate")
            .field("worker", self.profile())
            .field("settings", &self.settings)
            .finish_non_exhaustive()
    }
}
