//! What hosts must be told about this binary and its workers.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::{env, fs};

use delegate_backend_codebuddy::{CodeBuddySettings, Installation, variables_needed};
use delegate_core::{Code, Error, Readiness, Result, Settings};
use delegate_hosts::{Machine, Setup};
use serde::Serialize;

use crate::context::{Context, WorkerChoice};

/// Our own variables that a server reads, beside the two that its flags replace.
const OWN_VARIABLES: [&str; 1] = ["DELEGATE_SCOPE"];

pub fn setup(machine: &Machine, context: &Context, hooks: bool) -> Result<Setup> {
    let settings = context.settings()?;
    // In any backend, a key that ends in `_env` names one variable or a list of them.
    let named = settings.workers.values().flat_map(|worker| &worker.own).filter(|(key, _)| key.ends_with("_env"));
    let named = named.flat_map(|(_, value)| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    let named: BTreeSet<&str> = named.filter_map(|name| name.as_str()).collect();
    let plain = CodeBuddySettings::default();
    let usual = variables_needed(&plain).chain(OWN_VARIABLES).filter(|name| !named.contains(name));
    let variables: Vec<_> = usual.chain(named.iter().copied()).map(str::to_owned).collect();
    // Hosts differ in what they make of a reference to a variable that is not set.
    let in_use = variables.iter().filter(|name| env::var_os(name).is_some_and(|value| !value.is_empty()));
    let keys =
        in_use.filter(|name| named.contains(name.as_str()) || name.ends_with("_KEY") || name.ends_with("_TOKEN"));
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
}

impl FoundWorker {
    pub async fn of(settings: &Settings) -> Self {
        let (name, problem) = match WorkerChoice::default().for_one_command().worker(settings).await {
            Ok(worker) => {
                let readiness = Readiness::of(&worker).await;
                (readiness.worker, readiness.problem)
            }
            Err(problem) => (settings.worker.clone(), Some(problem)),
        };
        let installation = codebuddy_named(&name, settings).and_then(|(name, own)| Installation::find(name, &own).ok());
        Self { name, installation, problem }
    }

    pub fn text(&self) -> String {
        let detail = match (&self.problem, &self.installation) {
            (Some(problem), _) => format!(", which is not ready. {} {}", problem.message, problem.action),
            (None, Some(found)) => {
                let node = found.node.as_ref().map(|node| format!(", run by {}", node.display()));
                format!(", at {}{}", found.command.display(), node.unwrap_or_default())
            }
            (None, None) if self.name == "excerpt" => {
                ", which finds passages and uses no model. For a model, install CodeBuddy and run this again."
                    .to_owned()
            }
            (None, None) => String::new(),
        };
        format!("Worker: {}{detail}\n", self.name)
    }
}
