//! What an install made that cannot be told from the files themselves.
//!
//! Without it `uninstall` still removes our entries, but leaves the empty lists, files and folders
//! that held them. It holds no part of any host's settings.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use delegate_core::sandbox::real_path;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Machine;

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Receipt {
    pub folders: BTreeSet<PathBuf>,
    pub files: BTreeMap<PathBuf, Made>,
}

/// What was made of one file.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Made {
    /// The file itself.
    pub is_new: bool,
    /// The containers that hold our entries, as JSON pointers.
    pub containers: BTreeSet<String>,
    /// Of Codex's settings: our entry was written without `required`, so one that is there now is the user's.
    pub is_optional: bool,
    /// In our own settings: the worker's paths as they were written, by JSON pointer.
    pub values: BTreeMap<String, Value>,
    /// Of the skill: the hash of the text that was written, which tells an old version from an edited one.
    pub digest: Option<String>,
}

impl Receipt {
    /// It describes this user's hosts, so it stays in the home folder whichever settings are in force.
    pub fn path(machine: &Machine) -> PathBuf {
        real_path(&machine.home().join(".delegate").join("installed.json"))
    }

    pub fn parse(text: Option<&str>) -> Self {
        text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
    }

    /// `None` once there is nothing left to undo.
    pub fn text(&mut self) -> Option<String> {
        self.files.retain(|_, made| *made != Made::default());
        serde_json::to_string_pretty(self).ok().filter(|_| !self.files.is_empty())
    }
}
