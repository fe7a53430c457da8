//! The keys of `[workers.NAME]` for this backend.

use std::path::PathBuf;

use delegate_core::settings::{Backend, Section};
use serde::{Deserialize, Serialize};

/// This type of worker, for a program's list of backends.
pub const BACKEND: Backend = Backend::new::<MockSettings>("mock");

/// What a worker's table says.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct MockSettings {
    /// The model to ask.
    pub model: Option<String>,
    /// A JSON file of scripted steps.
    pub script: Option<PathBuf>,
    /// How long each call takes.
    pub delay_ms: Option<u64>,
}

impl Section for MockSettings {}
