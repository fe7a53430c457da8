//! Keeps a server's pipeline in step with the settings file.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::Duration;

use delegate_core::{Delegate, Paths, Result, Settings, Status, apart, async_trait};
use delegate_kit::Choice;
use delegate_mcp::Setup;
use tokio::sync::Mutex;

use crate::workers;

/// How soon an idle server notices new settings, and lets its spare processes go.
const WATCH_INTERVAL: Duration = Duration::from_secs(2);

/// A pipeline that is built at the first call, and again whenever the settings file has changed.
pub struct LiveSettings {
    paths: Paths,
    current: Arc<Mutex<Option<Built>>>,
}

struct Built {
    /// The bytes of the settings file. Its time stamp is too coarse to show a quick second edit.
    from: Option<Vec<u8>>,
    delegate: Arc<Delegate>,
}

impl LiveSettings {
    pub fn new(paths: Paths) -> Self {
        let current = Arc::default();
        tokio::spawn(watch(Arc::downgrade(&current), paths.config.clone()));
        Self { paths, current }
    }

    fn settings(&self) -> Result<Settings> {
        crate::settings::read(&self.paths.config)?.settings()
    }
}

#[async_trait]
impl Setup for LiveSettings {
    async fn delegate(&self) -> Result<Arc<Delegate>> {
        let mut current = self.current.lock().await;
        let from = fs::read(&self.paths.config).ok();
        if let Some(built) = current.as_ref().filter(|built| built.from == from)
            && !has_better_worker(&built.delegate)
        {
            return Ok(built.delegate.clone());
        }
        // The old worker and its spare processes go first, even if the new settings are broken.
        *current = None;
        let builder = Choice::default().builder(self.settings()?).await?.paths(self.paths.clone());
        // Opening the store may have to wait for another process.
        let delegate = Arc::new(apart(async { builder.build() }).await?);
        *current = Some(Built { from, delegate: delegate.clone() });
        Ok(delegate)
    }

    fn toolsets(&self) -> Vec<String> {
        self.settings().map(|settings| settings.toolsets).unwrap_or_default()
    }

    fn has_model(&self) -> bool {
        self.settings().ok().is_none_or(|settings| Choice::default().has_model(&settings))
    }

    fn settings_file(&self) -> &Path {
        &self.paths.config
    }

    async fn status(&self) -> Result<Status> {
        workers::status(self.delegate().await, &self.paths).await
    }
}

/// Drops the pipeline once the file no longer holds what it was built from.
async fn watch(current: Weak<Mutex<Option<Built>>>, config: PathBuf) {
    loop {
        tokio::time::sleep(WATCH_INTERVAL).await;
        let Some(current) = current.upgrade() else { return };
        current.lock().await.take_if(|built| built.from != fs::read(&config).ok());
    }
}

/// Whether `auto` fell back to excerpts, and would now choose a model.
fn has_better_worker(delegate: &Delegate) -> bool {
    let settings = delegate.settings();
    settings.worker == "auto" && delegate.profile().excerpts_only && Choice::default().has_model(settings)
}
