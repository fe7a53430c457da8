//! What hosts must be told about this binary and its workers.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::{env, fs};

use delegate_backend_codebuddy::{CodeBuddySettings, Installation};
use delegate_core::{Code, Error, Readiness, Result, Settings};
use delegate_hosts::{Machine, Setup};
use delegate_process::Cli;
use serde::Serialize;

use crate::context::{Context, WorkerChoice};

/// The only variable of our own that a server needs, since its flags replace the other two.
const SCOPE_VARIABLE: &str = "DELEGATE_SCOPE";

static PROGRAMS: [&Cli; 3] =
    [&delegate_backend_codebuddy::CLI, &delegate_backend_codex::CLI, &delegate_backend_claude::CLI];

pub fn setup(machine: &Machine, context: &Context, hooks: bool) -> Result<Setup> {
    let settings = context.settings()?;
    // In any backend, a key that ends in `_env` names one variable or a list of them.
    let named = settings.workers.values().flat_map(|worker| &worker.own).filter(|(key, _)| key.ends_with("_env"));
    let named = named.flat_map(|(_, value)| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    let named: BTreeSet<&str> = named.filter_map(|name| name.as_str()).collect();
    // All are listed, so that a worker which is chosen later does not miss the variable that picks its service.
    let usual = PROGRAMS.iter().flat_map(|cli| cli.variables_needed(&[]));
    let variables: Vec<String> =
        usual.chain([SCOPE_VARIABLE].iter().chain(&named).map(|&name| name.to_owned())).collect();
    let programs_in_use = PROGRAMS.iter().filter(|cli| is_in_use(cli, &settings));
    let in_use: Vec<String> = programs_in_use.flat_map(|cli| cli.variables_needed(&[])).collect();
    // Hosts differ in what they make of a reference to a variable that is not set.
    let is_withheld = |name: &&String| {
        let Some(value) = env::var_os(name).filter(|value| !value.is_empty()) else { return false };
        named.contains(name.as_str()) || (in_use.contains(name) && looks_secret(name, &value.to_string_lossy()))
    };
    let keys = variables.iter().filter(is_withheld);
    Ok(Setup {
        program: program(machine)?,
        paths: context.paths.clone(),
        keys: keys.cloned().collect(),
        variables,
        worker_paths: worker_paths(&settings).unwrap_or_default(),
        settings,
        hooks,
    })
}

/// Whether a host would take a variable for a secret, and pass it on only if our entry refers to it.
/// Gemini CLI goes by these words in a name, and by a password in an address such as a proxy's.
fn looks_secret(name: &str, value: &str) -> bool {
    ["KEY", "TOKEN", "SECRET", "PASSW", "AUTH", "CRED", "PRIVATE", "CERT", "HEADERS"]
        .iter()
        .any(|word| name.contains(word))
        || (name.to_uppercase().ends_with("_PROXY") && value.contains('@'))
}

/// Whether the settings lead to this program. `auto` and agent tasks may always choose CodeBuddy.
fn is_in_use(cli: &Cli, settings: &Settings) -> bool {
    let has_table = settings.workers.iter().any(|(name, own)| own.backend_of(name) == cli.command);
    let is_escalated_to = settings.workers.values().any(|own| own.escalate_to.as_deref() == Some(cli.command));
    cli.command == "codebuddy" || settings.worker == cli.command || has_table || is_escalated_to
}

/// This binary, by its name on `PATH` if it has one: a package manager's link outlives the version that it points to.
fn program(machine: &Machine) -> Result<PathBuf> {
    let running = env::current_exe().map_err(|error| {
        Error::failed(Code::Io, format!("delegate cannot find its own binary: {error}."), "Run it by its full path.")
    })?;
    let is_this = |path: &PathBuf| path.is_absolute() && fs::canonicalize(path).ok() == fs::canonicalize(&running).ok();
    Ok(machine.find_program("delegate").filter(is_this).unwrap_or(running))
}

/// The name and the table of the CodeBuddy worker, if `worker` may mean one.
pub fn codebuddy_named<'a>(worker: &'a str, settings: &Settings) -> Option<(&'a str, CodeBuddySettings)> {
    let name = if worker == "auto" { "codebuddy" } else { worker };
    let own = settings.worker_settings(name);
    own.read(name).ok().filter(|_| own.backend_of(name) == "codebuddy").map(|own| (name, own))
}

fn worker_paths(settings: &Settings) -> Option<BTreeMap<[String; 3], PathBuf>> {
    let (name, own) = codebuddy_named(&settings.worker, settings)?;
    // The paths of an earlier install may have gone with an upgrade.
    let attempts = [own.clone(), CodeBuddySettings { node: None, ..own }, CodeBuddySettings::default()];
    let found = attempts.iter().find_map(|attempt| Installation::find(name, attempt).ok())?;
    let paths = [("command", Some(found.command)), ("node", found.node)].into_iter();
    Some(paths.filter_map(|(key, path)| Some((["workers", name, key].map(str::to_owned), path?))).collect())
}

/// The worker that a server would use.
#[derive(Serialize)]
pub struct FoundWorker {
    name: String,
    #[serde(flatten)]
    installation: Option<Installation>,
    problem: Option<Error>,
    /// How to set up a model, for a user who has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    advice: Option<String>,
}

impl FoundWorker {
    pub async fn of(settings: &Settings, advice: Option<String>) -> Self {
        let (name, problem) = match WorkerChoice::default().for_one_command().worker(settings).await {
            Ok(worker) => {
                let readiness = Readiness::of(&worker).await;
                (readiness.worker, readiness.problem)
            }
            Err(problem) => (settings.worker.clone(), Some(problem)),
        };
        let installation = codebuddy_named(&name, settings).and_then(|(name, own)| Installation::find(name, &own).ok());
        Self { name, installation, problem, advice }
    }

    pub fn text(&self) -> String {
        let detail = match (&self.problem, &self.installation) {
            (Some(problem), _) => format!(", which is not ready. {} {}", problem.message, problem.action),
            (None, Some(found)) => {
                let node = found.node.as_ref().map(|node| format!(", run by {}", node.display()));
                format!(", at {}{}", found.command.display(), node.unwrap_or_default())
            }
            (None, None) if self.name == "excerpt" => ", which finds passages and uses no model.".to_owned(),
            (None, None) => String::new(),
        };
        let advice = self.advice.as_ref().map(|advice| format!("{advice}\n")).unwrap_or_default();
        format!("Worker: {}{detail}\n{advice}", self.name)
    }
}
