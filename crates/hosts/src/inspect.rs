//! Reads back how a host is connected.

use std::path::{Path, PathBuf};

use delegate_core::{Paths, Result};
use serde_json::{Value, json};

use crate::entry::is_shared_server;
use crate::{Host, Launch, Machine, Plan, Setup, install};

/// What a host's settings say of `delegate`.
#[derive(Debug)]
pub struct Connection {
    /// The file that says it.
    pub file: PathBuf,
    /// How the host starts the server.
    pub launch: Launch,
    /// The settings and the state that the server then uses.
    pub paths: Paths,
    /// Whether the entry comes from the plugin.
    pub is_plugin: bool,
    /// Whether the entry is the address of a shared server. `launch` and `paths` are then those in force.
    pub is_shared: bool,
    /// Whether the user has switched the entry off.
    pub is_disabled: bool,
    /// The key by which the user has approved every tool, those that change things too.
    pub blanket_approval: Option<&'static str>,
    /// Whether [`install`] with the same binary would change nothing.
    pub is_current: bool,
    /// The names of our hooks that the host has.
    pub hooks: Vec<&'static str>,
}

/// How a host is connected, or `None` if it is not.
pub fn inspect(machine: &Machine, host: &'static Host, setup: &Setup) -> Result<Option<Connection>> {
    let mut files = Plan::new(machine)?;
    let file = host.server_file(machine);
    let document = files.read(&file)?;
    let plugin = json!({ "command": "delegate", "args": ["mcp"] });
    let has_plugin = host.plugin_switch.and_then(|switch| document.get(switch)) == Some(&Value::Bool(true));
    let own = document.get(host.entry);
    let Some(entry) = own.or(has_plugin.then_some(&plugin)) else { return Ok(None) };
    let (is_shared, in_force) = (is_shared_server(entry), json!({ "command": setup.words(&["mcp"]) }));
    let Some(launch) = Launch::of(if is_shared { &in_force } else { entry }) else { return Ok(None) };

    let path = |flag, variable| {
        let set = ["env", "environment"].iter().find_map(|table| entry[table][variable].as_str());
        launch.flag(flag).or(set.map(Path::new)).map(Path::to_owned)
    };
    let paths = Paths::resolve(path("--config", "DELEGATE_CONFIG"), path("--state-dir", "DELEGATE_STATE_DIR"))?;
    let same_binary = Setup { program: launch.program.clone(), hooks: false, ..setup.clone() };
    let approvals = [("default_tools_approval_mode", json!("approve")), ("trust", json!(true))];
    Ok(Some(Connection {
        is_plugin: own.is_none(),
        is_shared,
        is_disabled: entry["enabled"] == false || entry["disabled"] == true,
        blanket_approval: approvals.into_iter().find(|(key, value)| entry[key] == *value).map(|(key, _)| key),
        is_current: own.is_none() || !install(machine, &[host], &same_binary)?.hosts.iter().any(|host| host.changed),
        hooks: host.hook_file(machine).map(|file| files.hooks_in(&file)).unwrap_or_default(),
        file,
        launch,
        paths,
    }))
}
