//! What `doctor` checks of the hosts, and of the worker's version.

use std::collections::{BTreeSet, HashMap};

use delegate_backend_codebuddy::{CLI, Installation};
use delegate_core::sandbox::real_path;
use delegate_core::{Code, Delegate, Error, Paths, Result};
use delegate_hosts::{Connection, HOSTS, Host, Launch, Machine, handshake, inspect};

use super::checks::Check;
use super::memory_check::round_trip;
use super::prompt_hook;
use crate::context::Context;
use crate::hosts::{codebuddy_named, setup};

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub async fn hosts(context: &Context) -> Result<Vec<Check>> {
    let machine = Machine::current()?;
    let setup = setup(&machine, context, false)?;
    let mut greeted = HashMap::<Launch, _>::new();
    let mut checks = Vec::new();
    let mut hook_programs = BTreeSet::new();
    for host in HOSTS.iter().filter(|host| host.is_installed(&machine)) {
        let install = context.paths.command(&format!("install {}", host.name));
        match inspect(&machine, host, &setup) {
            Ok(Some(connection)) => {
                if !greeted.contains_key(&connection.launch) {
                    greeted.insert(connection.launch.clone(), handshake(&connection.launch).await);
                }
                let version = &greeted[&connection.launch];
                checks.extend(connected(host, &connection, version, &context.paths, &install));
                if connection.hooks.contains(&prompt_hook::NAME) && version.is_ok() {
                    hook_programs.insert(connection.launch.program);
                }
            }
            Ok(None) => checks.push(Check::warning(host.name, format!("{} is not connected", host.title), install)),
            Err(mut error) => {
                error.action = format!("Correct that file, then run: {install}");
                checks.push(Check::of(host.name, Err(error)));
            }
        }
    }
    if hook_programs.is_empty() && setup.settings.toolsets.iter().any(|toolset| toolset == "memory") {
        checks.push(Check::warning("memory", "no host runs the prompt hook", context.paths.command("install --hooks")));
        hook_programs.insert(setup.program);
    }
    for program in &hook_programs {
        checks.push(Check::of("memory", round_trip(program, context).await));
    }
    Ok(checks)
}

/// Everything that is wrong with one host, or else one line that says all is well.
fn connected(
    host: &Host,
    connection: &Connection,
    version: &Result<String, String>,
    in_force: &Paths,
    install: &str,
) -> Vec<Check> {
    let (file, program, theirs) = (connection.file.display(), connection.launch.program.display(), &connection.paths);
    let problem = |code, message: String| Check::of(host.name, Err(Error::failed(code, message, install)));
    let warning = |detail: String, fix: &str| Check::warning(host.name, detail, fix);
    let mut checks = Vec::new();
    match version {
        Err(reason) => checks.push(problem(Code::NotFound, format!("{file} names {program}, which {reason}"))),
        Ok(version) if version != VERSION => {
            checks.push(warning(format!("{program} is version {version}, and this is {VERSION}"), install));
        }
        Ok(_) => {}
    }
    let real = |paths: &Paths| [real_path(&paths.config), real_path(&paths.state_dir)];
    if real(theirs) != real(in_force) {
        let (config, state) = (theirs.config.display(), theirs.state_dir.display());
        let message = format!("{} uses other settings or state: {config} and {state}", host.title);
        checks.push(problem(Code::InvalidSettings, message));
    }
    if checks.is_empty() && !connection.is_current {
        checks.push(warning(format!("its entry in {file}, its skill or a hook is out of date"), install));
    }
    if connection.is_disabled {
        checks.push(warning(format!("the server is switched off in {file}"), "Switch it on there."));
    }
    if let Some(key) = connection.blanket_approval {
        let fix = format!("Remove `{key}` from the delegate entry in {file}.");
        checks.push(warning("every tool is approved, even those that change things".to_owned(), &fix));
    }
    if checks.is_empty() {
        let route = if connection.is_plugin { "the plugin" } else { "its entry" };
        let hooks: String = connection.hooks.iter().map(|hook| format!("; hook {hook}")).collect();
        let detail = match connection.is_shared {
            true => format!("its entry names an HTTP server, which is not checked{hooks}"),
            false => format!("{route} starts {program}, which completes a handshake{hooks}"),
        };
        let advice = host.unattended_advice().map(|advice| format!(". {advice}")).unwrap_or_default();
        checks.push(Check::of(host.name, Ok(detail + &advice)));
    }
    checks
}

/// Only CodeBuddy has a version to check. If it is missing, the worker's own check says so.
pub fn worker_version(delegate: &Delegate) -> Option<Check> {
    let (name, own) = codebuddy_named(&delegate.profile().name, delegate.settings())?;
    let found = Installation::find(name, &own).ok()?;
    let version = found.version.as_deref().unwrap_or("of an unknown version");
    let tested = CLI.tested_version;
    if version == tested {
        return Some(Check::of("worker version", Ok(format!("CodeBuddy {version} is the tested one"))));
    }
    let detail = format!("CodeBuddy is {version}, and {tested} is the tested one");
    let fix = format!(
        "Try it with `delegate doctor --live`. If that fails: npm install -g @tencent-ai/codebuddy-code@{tested}"
    );
    Some(Check::warning("worker version", detail, fix))
}
