//! Finds a program, and the Node.js that runs it, without starting either.

mod places;
mod program;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use delegate_core::display::one_line;
use delegate_core::settings::expand_home;
use delegate_core::{Code, WorkerError};
use tokio::process::Command;

pub use places::{Places, newest_first, node_in};
pub use program::Program;

use crate::cli::ask_the_user_to;
use crate::{Cli, CliSettings, inherited};

/// A copy of a program that can be started.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Executable {
    /// The native program or the script. As the `command` setting, it finds this copy again.
    pub command: PathBuf,
    /// What runs the script.
    pub node: Option<PathBuf>,
    /// It changes with an upgrade, which makes this a different copy.
    modified: Option<SystemTime>,
}

impl Executable {
    /// The copy that `command` names, or else the first in `places` or at one of the paths `elsewhere`.
    /// `worker` is for the advice in an error.
    pub fn find(
        cli: &Cli,
        worker: &str,
        settings: &CliSettings,
        places: &Places,
        elsewhere: Vec<PathBuf>,
    ) -> Result<Self, WorkerError> {
        let Cli { title, command: usual_name, .. } = cli;
        let given = settings.command.as_deref().map(expand_home);
        let names = [*usual_name];
        let mut candidates = match &given {
            Some(command) => places.named(command),
            None => Box::new(places.commands(&names).chain(elsewhere)),
        };
        let found = candidates.find_map(|path| Some((Program::at(cli, &path)?, path)));
        let (command, node) = match (found, &given) {
            (Some((Program::Native(command), _)), _) => (command, None),
            (Some((Program::Script(script), found_as)), _) => {
                let node = found_as.parent().and_then(node_in).or_else(|| places.node()).ok_or_else(|| {
                    let message = format!("{title} is at {}, but there is no Node.js to run it.", shown(&script));
                    not_found(message, "install Node.js 20 or newer")
                })?;
                (script, Some(node))
            }
            (None, Some(command)) => {
                let message =
                    format!("workers.{worker}.command is {}, where there is no {title} to run.", shown(command));
                return Err(not_found(message, &format!("correct or remove workers.{worker}.command")));
            }
            (None, None) => {
                let install = cli.install_command();
                let remedy = format!("run `{install}` and sign in, or to set workers.{worker}.command to its path");
                return Err(not_found(format!("{title} is not on PATH or in the usual install folders."), &remedy));
            }
        };
        let modified = command.metadata().and_then(|metadata| metadata.modified()).ok();
        Ok(Self { command, node, modified })
    }

    /// A command that starts it with no variables but the system's, the program's own and `pass_env`.
    pub fn command(&self, cli: &Cli, pass_env: &[String]) -> Command {
        let mut command = Command::new(self.node.as_ref().unwrap_or(&self.command));
        command.args(self.node.as_ref().map(|_| &self.command));
        command.env_clear().envs(inherited(cli.variables_needed(pass_env)));
        command
    }
}

/// A program is missing. `remedy` follows the words "ask the user to".
pub fn not_found(message: String, remedy: &str) -> WorkerError {
    WorkerError::new(Code::WorkerNotFound, message).action(ask_the_user_to(remedy)).sent(false)
}

/// A path, as it may stand in a message.
pub fn shown(path: &Path) -> String {
    one_line(&path.to_string_lossy()).into_owned()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn find_behind_shim(entry: &'static str, contents: &str) -> Executable {
        let cli = Cli {
            title: "Tool",
            command: "tool",
            package: "@maker/tool",
            entry,
            tested_version: "1",
            sign_in: "",
            variables: "",
        };
        let folder = tempfile::tempdir().unwrap();
        let npm = folder.path().join("用户 name");
        fs::create_dir_all(npm.join("node_modules/@maker/tool/bin")).unwrap();
        fs::write(npm.join("node_modules/@maker/tool").join(entry), contents).unwrap();
        fs::write(npm.join("node.exe"), "").unwrap();
        let shim = format!("@ECHO off\r\n\"%dp0%\\node_modules\\@maker\\tool\\{}\" %*\r\n", entry.replace('/', "\\"));
        fs::write(npm.join("tool.cmd"), shim).unwrap();
        let places = Places { bins: vec![npm], ..Places::default() };
        Executable::find(&cli, "tool", &CliSettings::default(), &places, Vec::new()).unwrap()
    }

    #[test]
    fn a_windows_shim_leads_to_a_script_with_its_node_or_to_a_native_program() {
        let script = find_behind_shim("bin/tool.js", "#!/usr/bin/env node\n");
        assert!(script.command.ends_with("bin/tool.js") && script.node.unwrap().ends_with("node.exe"));
        let native = find_behind_shim("bin/tool.exe", "MZ");
        assert!(native.command.ends_with("bin/tool.exe") && native.node.is_none());
    }
}
