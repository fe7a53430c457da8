//! `codex exec` as the lead, in a home of its own.
//!
//! `--ignore-user-config` would not do: instructions, skills and hooks are files beside the settings.

use std::env;

use delegate_core::{Code, Error, Result};
use serde_json::{Value, json};
use tokio::process::Command;

use super::Runner;
use super::login::{Lent, Login};
use super::scratch::{Scratch, is_ours};
use crate::task::Pack;
use crate::{Arm, Frozen, disk};

/// How much longer than `delegate`'s own deadline Codex waits, so that it sees a partial result.
const GRACE_SECONDS: u64 = 30;

pub(super) fn prepare(
    lead: &mut Command,
    runner: &Runner,
    frozen: &Frozen,
    arm: Arm,
    scratch: &Scratch,
) -> Result<Lent> {
    let login = Login::of_user()?;
    let mut config = config(frozen, &login, arm);
    if let Some(arguments) = scratch.delegate_arguments("mcp") {
        // The server gets the environment that it had when it was checked. The worker filters it again.
        let names = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
        let forwarded: Vec<_> =
            names.filter(|name| !is_ours(name) && !name.starts_with("CODEX_") && !name.starts_with('=')).collect();
        let server = json!({
            "command": runner.program.to_string_lossy(),
            "args": arguments,
            "env_vars": forwarded,
            // Each of the next three keeps Codex from dropping, hiding or refusing the tools in silence.
            "required": true,
            "omit_tools_from": ["deferred", "code_mode"],
            "default_tools_approval_mode": "approve",
            "tool_timeout_sec": frozen.contents.settings.deadline_seconds + GRACE_SECONDS,
        });
        merge(&mut config, json!({"mcp_servers": {"delegate": server}}));
    }
    lead.args(["exec", "--json", "--skip-git-repo-check", "-"]);
    move_in(lead, &config, &login, scratch)
}

/// Refuses if a run would fail for want of a login, since a failed run is not repeated.
pub(super) async fn check_login(runner: &Runner, frozen: &Frozen) -> Result<()> {
    let login = Login::of_user()?;
    let config = config(frozen, &login, Arm::A);
    let provider = config["model_provider"].as_str().filter(|&name| name != "openai");
    let has_own_key = provider.is_some_and(|name| config["model_providers"][name]["requires_openai_auth"] != true);
    if has_own_key || env::var_os("CODEX_API_KEY").is_some() {
        return Ok(());
    }
    let scratch = Scratch::new(&Pack::default(), None)?;
    let mut status = runner.lead_command(&frozen.experiment, &frozen.plan().lead)?;
    let _lent = move_in(status.args(["login", "status"]), &config, &login, &scratch)?;
    let Some(problem) = scratch.ask(status).await?.problem(None) else { return Ok(()) };
    Err(Error::refused(
        Code::LoginRequired,
        format!("Codex has no login that a fresh home can use: {problem}."),
        "One in the system's keyring cannot be lent. Run: codex login -c cli_auth_credentials_store=file",
    ))
}

fn move_in(lead: &mut Command, config: &Value, login: &Login, scratch: &Scratch) -> Result<Lent> {
    disk::write_toml(&scratch.private.join("config.toml"), config)?;
    lead.env("CODEX_HOME", &scratch.private);
    login.lend(&scratch.private)
}

fn config(frozen: &Frozen, login: &Login, arm: Arm) -> Value {
    let lead = &frozen.plan().lead;
    let mut config = json!({
        "approval_policy": "never",
        "sandbox_mode": "read-only",
        "web_search": "disabled",
        "check_for_update_on_startup": false,
        "cli_auth_credentials_store": "file",
        // No folder above the workspace counts as its project.
        "project_root_markers": [],
        "analytics": {"enabled": false},
        "features": {"apps": false, "daemon_auto_start": false, "hooks": false, "plugins": false, "remote_plugin": false},
        // Skills are also found in the user's home folder.
        "skills": {"include_instructions": false},
    });
    merge(&mut config, login.service_settings().into());
    merge(&mut config, lead.config.clone().into());
    let agents = json!({"enabled": arm == Arm::C, "default_subagent_model": lead.subagent_model});
    merge(&mut config, json!({"model": lead.model, "model_reasoning_effort": lead.reasoning_effort, "agents": agents}));
    config
}

/// Lays `more` over `config`, table by table. A null changes nothing.
fn merge(config: &mut Value, more: Value) {
    match more {
        Value::Object(table) => {
            if !config.is_object() {
                *config = json!({});
            }
            for (key, value) in table.into_iter().filter(|(_, value)| !value.is_null()) {
                merge(&mut config[key], value);
            }
        }
        value => *config = value,
    }
}
