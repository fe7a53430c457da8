//! Notices that the user has withdrawn the grant under which a task runs.

use std::future::pending;
use std::path::{Path, PathBuf};

use delegate_core::settings::SettingsFile;
use delegate_core::{Delegate, Error, off_runtime};
use tokio::time::sleep;

use crate::watch::POLL;
use crate::{Access, AgentSettings, codes};

#[derive(Clone)]
pub(super) struct Grant {
    /// The settings file that gave it. A program that grants in code has none, and cancels the task itself.
    file: Option<PathBuf>,
    folder: PathBuf,
    access: Access,
}

impl Grant {
    pub fn new(delegate: &Delegate, folder: &Path, access: Access) -> Self {
        let grant =
            Self { file: delegate.paths().map(|paths| paths.config.clone()), folder: folder.to_owned(), access };
        if grant.stands() == Some(false) { Self { file: None, ..grant } } else { grant }
    }

    /// Ends once the settings no longer allow the task, with the error that says so.
    pub async fn withdrawal(&self) -> Error {
        if self.file.is_none() {
            return pending().await;
        }
        // An editor may empty the file for a moment while it saves, so one look is not enough.
        let mut misses = 0;
        while misses < 2 {
            sleep(POLL).await;
            let grant = self.clone();
            let stands = off_runtime(move |_| Ok(grant.stands())).await;
            misses = if matches!(stands, Ok(Some(false))) { misses + 1 } else { 0 };
        }
        let message = format!("The task was stopped, because its {} access was withdrawn.", self.access);
        Error::failed(codes::ACCESS_NOT_GRANTED, message, "Do the rest yourself.")
    }

    /// `None` while the file is not valid, which says nothing of what the user wants.
    fn stands(&self) -> Option<bool> {
        let settings = SettingsFile::read(self.file.as_ref()?).and_then(|file| file.settings()).ok()?;
        let agent = settings.feature::<AgentSettings>().ok()?;
        Some(agent.grant_at(&settings.allowed_roots, &self.folder).is_some_and(|(_, level)| level >= self.access))
    }
}
