//! The handle that runs tasks, and how to build one.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use tokio::sync::Semaphore;

use crate::load::{Kept, KeptRoots, Loader, PlainText};
use crate::pace::Pace;
use crate::pipeline::part::TooLarge;
use crate::sandbox::{Sandbox, check_root};
use crate::store::Key;
use crate::{Check, Kind, Paths, Policy, Profile, Reader, Result, Selector, Settings, Store, Way, Worker};

/// A worker behind the pipeline. Clones share everything, so `concurrency` holds across all their tasks.
#[derive(Clone)]
pub struct Delegate(Arc<Shared>);

struct Shared {
    /// The worker, and then those that it escalates to. Never empty.
    crew: Vec<Arc<Member>>,
    plugins: Plugins,
    settings: Settings,
    store: Store,
    paths: Option<Paths>,
    kept_roots: Option<Arc<KeptRoots>>,
}

/// A worker, and its share of the work.
pub(crate) struct Member {
    pub worker: Box<dyn Worker>,
    /// What sets its cached drafts apart from another worker's.
    pub key: Key,
    /// One permit for each call that may run at once.
    pub turns: Semaphore,
    /// Holds calls back while the service turns them away.
    pub pace: Pace,
    pub too_large: TooLarge,
    /// Calls that are admitted and have not started.
    pub waiting: AtomicUsize,
}

/// What a program has added to the pipeline.
#[derive(Default)]
pub(crate) struct Plugins {
    pub policies: Vec<Box<dyn Policy>>,
    pub readers: Vec<Arc<dyn Reader>>,
    pub selector: Option<Arc<dyn Selector>>,
    pub checks: Vec<Box<dyn Check>>,
    pub ways: Vec<Box<dyn Way>>,
}

/// Sets up a [`Delegate`]. With nothing else set it has the default settings, no allowed root, and a store in memory.
#[must_use]
pub struct Builder {
    workers: Vec<Box<dyn Worker>>,
    plugins: Plugins,
    settings: Settings,
    roots: Vec<PathBuf>,
    store: Option<Store>,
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
        self.plugins.policies.push(Box::new(policy));
        self
    }

    /// Adds a reader. A file goes to the first that takes it, or else is read as plain text.
    pub fn reader(mut self, reader: impl Reader + 'static) -> Self {
        self.plugins.readers.push(Arc::new(reader));
        self
    }

    /// Replaces the built-in search.
    pub fn selector(mut self, selector: impl Selector + 'static) -> Self {
        self.plugins.selector = Some(Arc::new(selector));
        self
    }

    /// Adds a check, which every draft must pass as well as the built-in ones.
    pub fn check(mut self, check: impl Check + 'static) -> Self {
        self.plugins.checks.push(Box::new(check));
        self
    }

    /// Adds a way of working. A task goes to the first that takes it, or else to a built-in one.
    pub fn way(mut self, way: impl Way + 'static) -> Self {
        self.plugins.ways.push(Box::new(way));
        self
    }

    /// Adds a worker, which is asked for a part that the one before it got wrong even after a repair.
    pub fn escalate_to(mut self, worker: impl Worker + 'static) -> Self {
        self.workers.push(Box::new(worker));
        self
    }

    /// Checks the settings and the folders, and opens the store.
    pub fn build(self) -> Result<Delegate> {
        let Self { workers, plugins, mut settings, roots, store, paths } = self;
        settings.check()?;
        let lasting_roots = settings.allowed_roots.clone();
        for root in roots {
            settings.allowed_roots.push(check_root(&root)?);
        }
        let (part_chars, concurrency) = (settings.part_chars, settings.concurrency);
        let within = |setting: usize, limit: Option<usize>| limit.map_or(setting, |limit| setting.min(limit)).max(1);
        settings.part_chars = usize::MAX;
        let mut crew = Vec::new();
        for worker in workers {
            let profile = worker.profile();
            let own = settings.worker_settings(&profile.name);
            // A part must fit every worker that may be given it.
            settings.part_chars =
                settings.part_chars.min(within(own.part_chars.unwrap_or(part_chars), profile.part_chars));
            let turns = Semaphore::new(within(own.concurrency.unwrap_or(concurrency), profile.concurrency));
            crew.push(Arc::new(Member {
                key: Key::of_worker(profile),
                worker,
                turns,
                pace: Pace::default(),
                too_large: TooLarge::default(),
                waiting: AtomicUsize::new(0),
            }));
        }
        settings.concurrency = crew[0].turns.available_permits();
        let store = match (store, &paths) {
            (Some(store), _) => store,
            (None, Some(paths)) => Store::open(&paths.state_dir)?,
            (None, None) => Store::in_memory()?,
        };
        let files = store.folder().zip(paths.as_ref());
        let kept_roots = files.map(|(state, paths)| Arc::new(KeptRoots::new(state, &paths.config, lasting_roots)));
        if let Some(roots) = &kept_roots {
            roots.forget_removed();
        }
        Ok(Delegate(Arc::new(Shared { crew, plugins, settings, store, paths, kept_roots })))
    }
}

impl Delegate {
    /// Starts from a worker.
    pub fn builder(worker: impl Worker + 'static) -> Builder {
        Builder {
            workers: vec![Box::new(worker)],
            settings: Settings::default(),
            roots: Vec::new(),
            store: None,
            plugins: Plugins::default(),
            paths: None,
        }
    }

    /// The settings in force, with the worker's own part size and concurrency applied.
    pub fn settings(&self) -> &Settings {
        &self.0.settings
    }

    /// The worker's profile.
    pub fn profile(&self) -> &Profile {
        self.0.crew[0].worker.profile()
    }

    /// The store.
    pub fn store(&self) -> &Store {
        &self.0.store
    }

    /// Where the settings and the state live, if they are files.
    pub fn paths(&self) -> Option<&Paths> {
        self.0.paths.as_ref()
    }

    /// The sandbox over the allowed roots, as they are on disk now.
    pub fn sandbox(&self) -> Sandbox {
        let config = self.paths().map(|paths| paths.config.as_path());
        let own_files = [config, self.store().folder()].into_iter().flatten();
        Sandbox::new(&self.settings().allowed_roots, own_files)
    }

    /// What loads files for a task of this kind. `encoding` is for those that are not UTF-8.
    pub fn loader(&self, kind: Kind, encoding: Option<&str>) -> Result<Loader> {
        let (readers, max_chars) = (self.plugins().readers.clone(), self.settings().max_input_chars);
        let kept = self.store().folder().map(|state| Kept::within(state).under(self.0.kept_roots.clone()));
        Ok(Loader {
            sandbox: self.sandbox(),
            readers,
            kept,
            tally: None,
            is_raw: false,
            ranges: Default::default(),
            wants_cells: false,
            known: Arc::default(),
            seen: None,
            plain: PlainText::new(encoding)?,
            kind,
            max_chars,
        })
    }

    /// The checks that the program has added.
    pub fn checks(&self) -> &[Box<dyn Check>] {
        &self.plugins().checks
    }

    pub(crate) fn crew(&self) -> &[Arc<Member>] {
        &self.0.crew
    }

    pub(crate) fn plugins(&self) -> &Plugins {
        &self.0.plugins
    }
}

impl fmt::Debug for Delegate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Delegate")
            .field("worker", self.profile())
            .field("settings", self.settings())
            .finish_non_exhaustive()
    }
}
