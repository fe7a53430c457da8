//! The fresh workspace and state of one run.

use std::collections::BTreeSet;
use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use delegate_core::{Paths, Result, Settings, Store, files};
use delegate_process::{Ended, Running};
use tempfile::TempDir;
use tokio::process::Command;

use crate::disk;
use crate::records::WorkerUse;
use crate::tables::Tokens;
use crate::task::Pack;

/// Two temporary folders, away from the experiment and its gold. Their names tell nothing.
pub(super) struct Scratch {
    pub workspace: PathBuf,
    /// A folder for the lead's own settings and logs.
    pub private: PathBuf,
    /// Where this run's `delegate` has its settings and state, if it has one.
    pub paths: Option<Paths>,
    _folders: [TempDir; 2],
}

/// `settings` with the cache off, and with no folder or further tool allowed.
pub(crate) fn isolated(settings: &Settings) -> Settings {
    let mut settings = Settings { allowed_roots: Vec::new(), toolsets: Vec::new(), cache_hours: 0, ..settings.clone() };
    settings.features.remove("agent_grants");
    settings
}

/// A program with the user's environment, less what points at their own `delegate`.
pub(super) fn program(path: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(path);
    for (name, _) in env::vars_os().filter(|(name, _)| is_ours(&name.to_string_lossy())) {
        command.env_remove(name);
    }
    command
}

pub(super) fn is_ours(variable: &str) -> bool {
    ["DELEGATE_CONFIG", "DELEGATE_STATE_DIR"].contains(&variable) || variable.starts_with("BENCH_")
}

impl Scratch {
    /// A workspace with the pack in it. With `settings`, also a `delegate` that may read only that.
    pub fn new(pack: &Pack, settings: Option<&Settings>) -> Result<Self> {
        let make = || {
            let folder = TempDir::with_prefix("work-")?;
            let inner = dunce::canonicalize(folder.path())?.join("files");
            files::create_private_dir(&inner).map(|()| (folder, inner))
        };
        let made = make().and_then(|first| Ok([first, make()?]));
        let [(first, workspace), (second, private)] =
            made.map_err(|error| disk::unwritable(&env::temp_dir(), error))?;
        pack.write(&workspace)?;
        let paths = Paths { config: private.join("delegate.toml"), state_dir: private.join("state") };
        if let Some(settings) = settings {
            disk::write_toml(
                &paths.config,
                &Settings { allowed_roots: vec![workspace.clone()], ..isolated(settings) },
            )?;
        }
        Ok(Self { workspace, private, paths: settings.map(|_| paths), _folders: [first, second] })
    }

    /// Starts a program in the workspace.
    pub fn start(&self, mut command: Command) -> Result<Running> {
        command.current_dir(&self.workspace);
        Running::start(command)
    }

    /// Runs a program that reads nothing and makes no model request.
    pub async fn ask(&self, command: Command) -> Result<Ended> {
        Ok(self.start(command)?.finish("", std::time::Duration::from_secs(120)).await)
    }

    /// The arguments that run a command of `delegate` on this run's settings and state.
    pub fn delegate_arguments(&self, command: &str) -> Option<Vec<String>> {
        let paths = self.paths.as_ref()?;
        let [config, state_dir] = [&paths.config, &paths.state_dir].map(|path| path.to_string_lossy());
        Some([command, "--config", &config, "--state-dir", &state_dir].map(str::to_owned).into())
    }

    /// From the ledger, not from what the lead says. All of it is unknown if that cannot be read.
    pub fn worker_use(&self) -> WorkerUse {
        match &self.paths {
            Some(paths) => read_ledger(&paths.state_dir).unwrap_or_default(),
            None => WorkerUse { cache_hit: Some(false), ..WorkerUse::default() },
        }
    }
}

fn read_ledger(state_dir: &Path) -> Result<WorkerUse> {
    let store = Store::open(state_dir)?;
    // A run can pass midnight.
    let total = store.usage(3)?.total;
    let answered_by = store.models_that_answered()?;
    let models = answered_by.iter().flat_map(|models| models.split(", ")).filter(|model| !model.is_empty());
    let reported = Tokens {
        input_tokens: total.reported.input_tokens,
        output_tokens: total.reported.output_tokens,
        ..Tokens::default()
    };
    Ok(WorkerUse {
        delegated: Some(total.tasks + total.calls > 0),
        cache_hit: Some(total.cache_hits > 0),
        calls: Some(total.calls),
        tokens: if total.calls_without_usage == 0 { reported } else { Tokens::default() },
        credits: total.reported.credits,
        models: models.map(str::to_owned).collect::<BTreeSet<_>>().into_iter().collect(),
    })
}
