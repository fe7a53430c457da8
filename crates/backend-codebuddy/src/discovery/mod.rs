//! Finds CodeBuddy, and the Node.js that runs it, without starting either.

mod app;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::path::{Path, PathBuf};

use delegate_core::WorkerError;
use delegate_core::display::{one_line, shortened};
use delegate_core::files::read_text;
use delegate_core::settings::expand_home;
use delegate_process::discovery::{Places, Program, node_in, not_found, shown};
use serde::Serialize;
use serde_json::Value;

use crate::{CLI, CodeBuddySettings};

/// `cbc` is left out: a common solver has that name too.
const NAMES: [&str; 2] = ["codebuddy", "codebuddy-code"];

/// A copy of CodeBuddy that can be started.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Installation {
    /// The script, or the program of a native build. As the `command` setting, it finds this copy again.
    pub command: PathBuf,
    /// What runs the script. A native build needs nothing.
    pub node: Option<PathBuf>,
    /// The version, where a `package.json` gives it.
    pub version: Option<String>,
    /// The WorkBuddy app that holds this copy, if one does.
    pub app: Option<PathBuf>,
}

impl Installation {
    /// The copy that `command` names, or else the first on `PATH`, in the usual install folders or
    /// in the desktop app. `name` is the worker's, for the advice in an error.
    pub fn find(name: &str, settings: &CodeBuddySettings) -> Result<Self, WorkerError> {
        Self::find_in(&Places::from_environment(&["codebuddy/bin"]), name, settings)
    }

    /// Whether the desktop app's own program stands in for Node.js.
    pub(crate) fn runs_on_the_app(&self) -> bool {
        self.app.as_ref().zip(self.node.as_ref()).is_some_and(|(app, node)| node.starts_with(app))
    }

    fn find_in(places: &Places, name: &str, settings: &CodeBuddySettings) -> Result<Self, WorkerError> {
        let command = settings.command.as_deref().map(expand_home);
        let candidates = match &command {
            Some(command) => places.named(command),
            // The desktop app's copy is last, because it is older.
            None => Box::new(places.commands(&NAMES).chain(app::scripts(places))),
        };
        let mut problem = None;
        for candidate in candidates {
            let Some(program) = app::program_at(&candidate) else { continue };
            match Self::of(program, &candidate, places, name, settings) {
                Ok(installation) => return Ok(installation),
                Err(error) => problem = problem.or(Some(error)),
            }
        }
        Err(problem.unwrap_or_else(|| match &command {
            Some(command) => not_found(
                format!("workers.{name}.command is {}, where there is no CodeBuddy to run.", shown(command)),
                &format!("correct or remove workers.{name}.command, or run `delegate install` again"),
            ),
            None => not_found(
                "CodeBuddy is not on PATH, in the usual install folders or in a WorkBuddy app.".to_owned(),
                &format!("run `{}` and sign in, or to set workers.{name}.command to its path", CLI.install_command()),
            ),
        }))
    }

    fn of(
        program: Program,
        found_as: &Path,
        places: &Places,
        name: &str,
        settings: &CodeBuddySettings,
    ) -> Result<Self, WorkerError> {
        let script = match program {
            Program::Native(command) => return Ok(Self { command, node: None, version: None, app: None }),
            Program::Script(script) => script,
        };
        let app = app::app_of(&script);
        let node = if let Some(node) = settings.node.as_deref().map(expand_home) {
            places.named(&node).find(|node| node.is_file()).ok_or_else(|| {
                let message = format!("workers.{name}.node is {}, which is not a program.", shown(&node));
                not_found(message, &format!("correct or remove workers.{name}.node"))
            })?
        } else {
            // The Node.js that came with a copy is the one that it is known to run on.
            let own = match &app {
                Some(app) => app::node_of_app(places, app),
                None => found_as.parent().and_then(node_in),
            };
            own.or_else(|| places.node()).or_else(|| app::unpacked_nodes(places).next()).ok_or_else(|| {
                let message = format!("CodeBuddy is at {}, but there is no Node.js to run it.", shown(&script));
                not_found(message, &format!("install Node.js 20 or newer, or to set workers.{name}.node to its path"))
            })?
        };
        Ok(Self { version: version_of(&script), command: script, node: Some(node), app })
    }
}

fn version_of(script: &Path) -> Option<String> {
    let manifest = read_text(File::open(script.parent()?.with_file_name("package.json")).ok()?).ok()?;
    let manifest: Value = serde_json::from_str(&manifest).ok()?;
    // The desktop app's copy keeps its real version in the first place.
    let version = manifest.pointer("/publishConfig/customPackage/version").or(manifest.get("version"))?;
    Some(one_line(&shortened(version.as_str()?, 40)).into_owned())
}
