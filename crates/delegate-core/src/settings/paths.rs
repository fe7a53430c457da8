//! Where the settings and the state live.

use std::env;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::display::shell_word;
use crate::{Code, Error, Result};

/// The settings file and the state folder in force.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Paths {
    /// The settings file, which need not exist.
    pub config: PathBuf,
    /// The folder of the store.
    pub state_dir: PathBuf,
}

impl Paths {
    /// Takes each path as given, else from `DELEGATE_CONFIG` or `DELEGATE_STATE_DIR`, else under
    /// `~/.delegate`. That folder is the same on every platform and ignores `XDG_*`, which hosts
    /// pass to some launches and not to others.
    pub fn resolve(config: Option<PathBuf>, state_dir: Option<PathBuf>) -> Result<Self> {
        let resolve = |given: Option<PathBuf>, variable: &str, name: &str| {
            given
                .or_else(|| env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from))
                .or_else(|| default_path(name))
                .and_then(|path| std::path::absolute(expand_home(&path)).ok())
                .ok_or_else(|| {
                    let message = format!("There is no usable path for {name}: the home folder is unknown.");
                    Error::failed(Code::InvalidSettings, message, format!("Set {variable}."))
                })
        };
        Ok(Self {
            config: resolve(config, "DELEGATE_CONFIG", "config.toml")?,
            state_dir: resolve(state_dir, "DELEGATE_STATE_DIR", "state")?,
        })
    }

    /// The command line that runs `arguments` on this settings file, from any terminal.
    pub fn settings_command(&self, arguments: &str) -> String {
        format!("delegate {arguments} --config {}", shell_word(&self.config))
    }

    /// The command line that runs `arguments` on these settings and this state, naming only the
    /// paths that are not the default.
    pub fn command(&self, arguments: &str) -> String {
        let mut command = format!("delegate {arguments}");
        for (flag, path, name) in [("config", &self.config, "config.toml"), ("state-dir", &self.state_dir, "state")] {
            if default_path(name).as_ref() != Some(path) {
                command += &format!(" --{flag} {}", shell_word(path));
            }
        }
        command
    }
}

fn default_path(name: &str) -> Option<PathBuf> {
    env::home_dir().map(|home| home.join(".delegate").join(name))
}

/// The scope of project memory that `DELEGATE_SCOPE` names, if it names one.
pub fn named_scope() -> Option<String> {
    Some(env::var_os("DELEGATE_SCOPE")?.to_string_lossy().into_owned()).filter(|name| !name.trim().is_empty())
}

/// `path` with a leading `~` replaced by the home folder.
pub fn expand_home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}
