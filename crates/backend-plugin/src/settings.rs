//! The keys of `[workers.NAME]` for a plugin.

use std::path::PathBuf;

use delegate_core::settings::{Backend, Section};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// This type of worker, for a program's list of backends. Each plugin has a name and a table of its own.
pub const BACKEND: Backend = Backend { is_built_in: false, ..Backend::new::<PluginSettings>("plugin") };

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct PluginSettings {
    path: Option<PathBuf>,
    options: Map<String, Value>,
}

impl Section for PluginSettings {}
