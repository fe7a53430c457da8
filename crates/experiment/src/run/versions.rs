//! Finds the lead and the worker, and says which they are. Nothing here makes a model request.

use std::env;
use std::path::PathBuf;

use delegate_core::{Code, Error, Result};
use serde_json::Value;
use tokio::process::Command;

use super::Runner;
use super::login::Login;
use super::scratch::{Scratch, program};
use crate::experiment::{Contents, PLAN, SETTINGS};
use crate::freeze::Named;
use crate::plan::{Lead, LeadType};
use crate::task::Pack;
use crate::{Experiment, disk};

/// In a lead's command, this word stands for the running `delegate`.
pub(crate) const THIS_PROGRAM: &str = "{delegate}";

impl Runner {
    pub(crate) async fn versions(&self, experiment: &Experiment, contents: &Contents) -> Result<Named> {
        let (lead, scratch) = (&contents.plan.lead, Scratch::new(&Pack::default(), Some(&contents.settings))?);
        let mut versions = Named::from([("delegate".to_owned(), env!("CARGO_PKG_VERSION").to_owned())]);
        let mut add = |name: &str, version: Option<String>| versions.extend(version.map(|v| (name.to_owned(), v)));
        let short = |digest: String| digest[..16].to_owned();

        let mut command = self.lead_command(experiment, lead)?;
        if lead.kind == LeadType::Codex {
            command.arg("--version").env("CODEX_HOME", &scratch.private);
            let ended = scratch.ask(command).await?;
            if let Some(problem) = ended.problem(None) {
                return Err(no_lead(format!("`{} --version` failed: {problem}.", lead.command.join(" "))));
            }
            add("lead", Some(ended.output.trim().to_owned()));
            add("lead's service", Some(Login::of_user()?.service()));
        } else if lead.command[0] != THIS_PROGRAM {
            add("lead", Some(short(disk::digest_of_file(command.as_std().get_program().as_ref())?)));
            let script = script_of(experiment, lead).map(|(_, script)| disk::digest_of_file(&script));
            add("lead's script", script.transpose()?.map(short));
        }

        let plan = self.delegate(&scratch, "plan", &["Is the worker ready?"]).await?;
        let Some(worker) = plan["worker"].as_str() else {
            let cause = plan["message"].as_str().unwrap_or("It gave no reason.");
            let action = format!("Check {SETTINGS}, or run: delegate doctor");
            return Err(Error::refused(Code::WorkerNotFound, format!("Arm B's worker is not ready. {cause}"), action));
        };
        let version = (self.worker_version)(worker, &contents.settings).unwrap_or_default();
        add("worker", Some(format!("{worker} {version}").trim_end().to_owned()));
        add("worker's model", plan["model"].as_str().map(str::to_owned));
        let own = contents.settings.worker_settings(worker);
        let script = own.own.get("script").and_then(Value::as_str).map(PathBuf::from);
        add("worker's file", own.path.or(script).map(|path| disk::digest_of_file(&path)).transpose()?.map(short));
        Ok(versions)
    }

    /// What a command of `delegate` prints in a scratch. Null if that is not JSON.
    pub(super) async fn delegate(&self, scratch: &Scratch, name: &str, arguments: &[&str]) -> Result<Value> {
        let mut command = program(&self.program);
        command.args(scratch.delegate_arguments(name).unwrap_or_default()).arg("--json").args(arguments);
        let output = scratch.ask(command).await?.output;
        Ok(serde_json::from_str(&output).unwrap_or_default())
    }

    pub(super) fn lead_command(&self, experiment: &Experiment, lead: &Lead) -> Result<Command> {
        let mut words: Vec<_> = lead.command.iter().map(PathBuf::from).collect();
        if let Some((position, script)) = script_of(experiment, lead) {
            words[position] = script;
        }
        let path = match &*lead.command[0] {
            THIS_PROGRAM => self.program.clone(),
            name => which::which_in(name, env::var_os("PATH"), experiment.folder())
                .map_err(|_| no_lead(format!("The lead's program {name:?} was not found.")))?,
        };
        let mut command = program(path);
        command.args(&words[1..]);
        Ok(command)
    }
}

/// The lead's first argument that is no option, if it names a file. A relative one starts at the experiment.
fn script_of(experiment: &Experiment, lead: &Lead) -> Option<(usize, PathBuf)> {
    let (position, word) = lead.command.iter().enumerate().skip(1).find(|(_, word)| !word.starts_with('-'))?;
    Some((position, experiment.path(word))).filter(|(_, path)| path.is_file())
}

fn no_lead(message: String) -> Error {
    let action = format!("Install it (for Codex: npm install -g @openai/codex), or correct lead.command in {PLAN}.");
    Error::refused(Code::NotFound, message, action)
}
