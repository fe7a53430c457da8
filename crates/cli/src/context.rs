//! What every command shares.

use std::path::PathBuf;

use delegate_backend_excerpt::Excerpt;
use delegate_core::settings::SettingsFile;
use delegate_core::{Builder, Delegate, Paths, Result, Settings, Store};
use delegate_kit::Choice;
use delegate_kit::documents::Documents;

use crate::output::Printer;

#[derive(Clone)]
pub struct Context {
    pub paths: Paths,
    pub printer: Printer,
}

/// The flags that choose a worker for one command.
#[derive(clap::Args, Default)]
pub struct WorkerChoice {
    /// The worker to use, in place of the one in the settings
    #[arg(long, value_name = "NAME")]
    pub worker: Option<String>,
    /// The model to ask, in place of the worker's own
    #[arg(long)]
    pub model: Option<String>,
}

impl WorkerChoice {
    pub fn for_one_command(&self) -> Choice {
        Choice { worker: self.worker.clone(), model: self.model.clone(), is_one_shot: true }
    }
}

impl Context {
    pub fn settings_file(&self) -> Result<SettingsFile> {
        crate::settings::read(&self.paths.config)
    }

    pub fn settings(&self) -> Result<Settings> {
        self.settings_file()?.settings()
    }

    pub fn store(&self) -> Result<Store> {
        Store::open(&self.paths.state_dir)
    }

    /// The pipeline for one command. `allow` adds roots for that command alone.
    pub async fn delegate(&self, choice: &WorkerChoice, allow: &[PathBuf]) -> Result<Delegate> {
        self.build(choice.for_one_command().builder(self.settings()?).await?, allow)
    }

    /// The sandbox and the store, for a command that sends nothing. The user's worker is not loaded.
    pub fn reader(&self, allow: &[PathBuf]) -> Result<Delegate> {
        self.build(Delegate::builder(Excerpt::default()).reader(Documents).settings(self.settings()?), allow)
    }

    fn build(&self, builder: Builder, allow: &[PathBuf]) -> Result<Delegate> {
        allow.iter().fold(builder, Builder::allow).paths(self.paths.clone()).build()
    }
}
