//! What agent tasks may do in each root.

use std::fmt;
use std::fs;
use std::path::Path;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{Settings, expand_home};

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

impl Settings {
    /// The grant in force at a path with no link in it, and the root that has it.
    ///
    /// The innermost root with a grant decides. A grant for a folder that is not a root counts for nothing.
    pub fn agent_grant(&self, real: &Path) -> Option<(&Path, Access)> {
        let real_form = |folder: &Path| fs::canonicalize(expand_home(folder)).ok();
        let roots: Vec<_> = self.allowed_roots.iter().filter_map(|root| real_form(root)).collect();
        let around = self.agent_grants.iter().filter_map(|(folder, &level)| {
            let root = real_form(folder).filter(|root| roots.contains(root) && real.starts_with(root))?;
            Some((std::cmp::Reverse(root.components().count()), level, folder.as_path()))
        });
        around.min().map(|(_, level, folder)| (folder, level))
    }
}
