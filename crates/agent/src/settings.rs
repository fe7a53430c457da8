//! The settings of agent tasks, and what they may do in each root.

use std::collections::BTreeMap;
use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use delegate_core::settings::{Section, SettingsFile, expand_home, within};
use serde::{Deserialize, Serialize};

/// The key of the grants' table.
pub const GRANTS: &str = "agent_grants";

/// The keys that agent tasks add to the settings file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct AgentSettings {
    /// Model requests in one task.
    pub agent_max_turns: u32,
    /// What tasks may do in each root. With no grant they are refused.
    pub agent_grants: BTreeMap<PathBuf, Access>,
}

impl Default for AgentSettings {
    fn default() -> Self {
        Self { agent_max_turns: 40, agent_grants: BTreeMap::new() }
    }
}

impl Section for AgentSettings {
    fn validate(&self) -> Result<(), String> {
        if let Some(root) = self.agent_grants.keys().find(|root| !expand_home(root).is_absolute()) {
            return Err(format!("{GRANTS} holds the relative path {root:?}; write it in full"));
        }
        within("agent_max_turns", self.agent_max_turns.into(), 1..=10_000)
    }
}

/// Sets or withdraws what agent tasks may do in a root. Before granting [`Access::Full`], tell
/// a person that it is not confined, and get their answer.
pub fn grant(file: &mut SettingsFile, root: &Path, level: Option<Access>) -> delegate_core::Result<()> {
    file.put_for_root(GRANTS, root, level.map(|level| level.to_string().into()))
}

/// How much an agent task may do. Each level includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", try_from = "String")]
pub enum Access {
    /// Search and read a scratch copy.
    #[default]
    Read,
    /// Also write in that copy, which gives a patch.
    Edit,
    /// Use a shell and every tool in the real folder, unconfined.
    Full,
}

impl Access {
    /// Every level, lowest first.
    pub const ALL: [Self; 3] = [Self::Read, Self::Edit, Self::Full];
}

impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl FromStr for Access {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let level = Self::ALL.into_iter().find(|level| name.trim().eq_ignore_ascii_case(&level.to_string()));
        level.ok_or_else(|| "the access level must be read, edit or full".to_owned())
    }
}

impl TryFrom<String> for Access {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}

impl AgentSettings {
    /// The grant in force at a path with no link in it, and the root that has it.
    ///
    /// The innermost root with a grant decides. A grant for a folder that is not a root counts for nothing.
    pub fn grant_at(&self, roots: &[PathBuf], real: &Path) -> Option<(&Path, Access)> {
        let real_form = |folder: &Path| fs::canonicalize(expand_home(folder)).ok();
        let roots: Vec<_> = roots.iter().filter_map(|root| real_form(root)).collect();
        let around = self.agent_grants.iter().filter_map(|(folder, &level)| {
            let root = real_form(folder).filter(|root| roots.contains(root) && real.starts_with(root))?;
            Some((std::cmp::Reverse(root.components().count()), level, folder.as_path()))
        });
        around.min().map(|(_, level, folder)| (folder, level))
    }
}
