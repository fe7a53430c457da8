//! The real CodeBuddy and Codex, set up in a throwaway [`Home`] to ask a [`ScriptedModel`]. Linux only.
//!
//! They come from `npm ci` in `tests/clients`, or in the folder that `DELEGATE_TEST_CLIENTS` names, and
//! run on the first Node.js on `PATH`. Both would call their makers, so nothing here works on a real network.

#[cfg(unix)]
use std::os::unix::fs::symlink;
#[cfg(windows)]
use std::os::windows::fs::symlink_file as symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::json;

use crate::{Home, ScriptedModel};

/// The id under which CodeBuddy knows the scripted model.
pub const MODEL: &str = "scripted";

/// A second id for the same server, to fall back to.
pub const OTHER_MODEL: &str = "scripted-too";

/// Panics unless this process can reach nothing but loopback.
pub fn require_loopback_only() {
    let table = |name: &str| fs::read_to_string(Path::new("/proc/self/net").join(name));
    let has_no_route = table("route").is_ok_and(|routes| routes.lines().skip(1).all(|route| route.starts_with("lo\t")));
    let has_no_ipv6 = table("if_inet6").unwrap_or_default().lines().all(|address| address.ends_with(" lo"));
    assert!(
        has_no_route && has_no_ipv6,
        "real clients run only where there is no network: unshare -n sh -c 'ip link set lo up; COMMAND'"
    );
}

/// Puts an installed client, such as `codex`, and Node.js on the home's `PATH`. Returns the client's path there.
pub fn link_client(home: &Home, name: &str) -> PathBuf {
    require_loopback_only();
    let default = || Path::new(env!("CARGO_MANIFEST_DIR")).join("clients");
    let clients = env::var_os("DELEGATE_TEST_CLIENTS").map_or_else(default, PathBuf::from);
    let client = clients.join("node_modules/.bin").join(name);
    assert!(client.is_file(), "{name} is not installed: run `npm ci` in {}", clients.display());
    let mut nodes = env::split_paths(&env::var_os("PATH").unwrap()).map(|bin| bin.join("node")).collect::<Vec<_>>();
    nodes.retain(|node| node.is_file());

    let bin = home.path().join("bin");
    for (program, name) in [(nodes.first().expect("Node.js on PATH"), "node"), (&client, name)] {
        if !bin.join(name).exists() {
            symlink(fs::canonicalize(program).unwrap(), bin.join(name)).unwrap();
        }
    }
    bin.join(name)
}

/// Installs CodeBuddy with [`MODEL`] and [`OTHER_MODEL`] as custom models, which need no login. Returns its path.
pub fn install_codebuddy(home: &Home, model: &ScriptedModel) -> PathBuf {
    let url = format!("{}/chat/completions", model.base_url());
    let models = [MODEL, OTHER_MODEL].map(|id| json!({"id": id, "apiKey": "made-up", "url": url}));
    write_in(home, ".codebuddy/models.json", &json!({ "models": models }).to_string());
    link_client(home, "codebuddy")
}

/// Installs CodeBuddy and makes it the worker. `more` is TOML for the top level of the settings.
pub fn use_codebuddy(home: &Home, model: &ScriptedModel, more: &str) {
    install_codebuddy(home, model);
    home.configure("codebuddy", &format!("{more}\n[workers.codebuddy]\nmodel = '{MODEL}'"));
}

/// Installs Codex with the scripted model as its provider. `more` is TOML tables for the end of its settings.
pub fn install_codex(home: &Home, model: &ScriptedModel, more: &str) -> PathBuf {
    let base_url = model.base_url();
    let settings = format!(
        "model_provider = 'scripted'\n\
         check_for_update_on_startup = false\n\n\
         [model_providers.scripted]\nname = 'scripted'\nwire_api = 'responses'\nbase_url = '{base_url}'\n\n\
         [features]\nremote_plugin = false\ndaemon_auto_start = false\n\n\
         [analytics]\nenabled = false\n\n\
         {more}\n"
    );
    write_in(home, ".codex/config.toml", &settings);
    link_client(home, "codex")
}

/// `codex exec` with this prompt, printing JSON events, not yet started. [`install_codex`] comes first.
pub fn codex_exec(home: &Home, prompt: &str) -> Command {
    let mut command = home.program(link_client(home, "codex"));
    command.args(["exec", "--json", "--skip-git-repo-check", prompt]);
    command
}

/// The ids of the living CodeBuddy processes that belong to this home.
pub fn codebuddy_processes(home: &Home) -> Vec<u32> {
    let own_home = format!("HOME={}", home.path().display());
    let is_ours = |id: &u32| {
        let environment = fs::read_to_string(format!("/proc/{id}/environ")).unwrap_or_default();
        environment.contains("CODEBUDDY_GATEWAY_AUTH=") && environment.split('\0').any(|entry| entry == own_home)
    };
    let ids = fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    ids.filter(is_ours).collect()
}

/// Writes a file under the home folder, with any missing folders.
pub fn write_in(home: &Home, name: &str, text: &str) -> PathBuf {
    let path = home.path().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, text).unwrap();
    path
}
