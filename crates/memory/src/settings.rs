//! The settings of project memory.

use delegate_core::settings::Section;
use serde::{Deserialize, Serialize};

/// The keys that project memory adds to the settings file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct MemorySettings {
    /// Whether the prompt hook stores what the user types, for `recall`.
    pub keep_prompts: bool,
}

impl Section for MemorySettings {}
