//! The `[workers.NAME]` tables.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::known::{self, Section};
use super::{CONCURRENCY, PART_CHARS, expand_home, unusable, within};
use crate::Result;

/// One `[workers.NAME]` table. A backend [reads](Self::read) it as a struct of its own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct WorkerSettings {
    /// The backend. A built-in name needs none.
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub backend: Option<String>,
    /// The model to ask.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// Replaces the general `part_chars`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub part_chars: Option<usize>,
    /// Replaces the general `concurrency`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub concurrency: Option<usize>,
    /// The worker that is asked for a part that fails its checks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub escalate_to: Option<String>,
    /// For a worker that is loaded from a file: that file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<PathBuf>,
    /// For such a worker: a table that is handed to it as it is.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub options: Map<String, Value>,
    /// Every other key. The backend says what they mean.
    #[serde(flatten)]
    pub own: Map<String, Value>,
}

impl WorkerSettings {
    /// The backend of the worker that has this table and this name.
    pub fn backend_of<'a>(&'a self, name: &'a str) -> &'a str {
        self.backend.as_deref().unwrap_or(name)
    }

    /// The table as a backend's own struct, which may have fields for the shared keys too.
    pub fn read<T: Section>(&self, name: &str) -> Result<T> {
        known::read(&known::table_of(self)).map_err(|problem| unusable(&format!("workers.{name}.{problem}")))
    }

    pub(super) fn validate(&self, name: &str) -> Result<(), String> {
        for (key, value, range) in
            [("part_chars", self.part_chars, PART_CHARS), ("concurrency", self.concurrency, CONCURRENCY)]
        {
            value.map_or(Ok(()), |value| within(&format!("workers.{name}.{key}"), value as u64, range))?;
        }
        Ok(())
    }

    /// Makes relative paths start at `folder`. In any backend, `path` and `script` name files, and
    /// `command` and `node` name programs, whose bare names are left to be looked up on `PATH`.
    pub(super) fn start_paths_at(&mut self, folder: &Path) {
        self.path = self.path.as_ref().map(|path| folder.join(expand_home(path)));
        for (key, value) in &mut self.own {
            let Some(path) = value.as_str().map(Path::new) else { continue };
            if key == "script" || (matches!(key.as_str(), "command" | "node") && path.components().count() > 1) {
                *value = folder.join(expand_home(path)).to_string_lossy().into();
            }
        }
    }
}
