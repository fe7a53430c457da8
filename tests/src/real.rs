//! The real CodeBuddy, Codex and Claude Code, set up in a throwaway [`Home`] to ask a [`ScriptedModel`]. Linux only.
//!
//! They come from `npm ci` in `tests/clients`, or in the folder that `DELEGATE_TEST_CLIENTS` names, and
//! run on the first Node.js on `PATH`. All would call their makers, so nothing here works on a real network.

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

/// Installs Claude Code, signed in to the scripted model with a made-up token. `more` are further settings.
pub fn install_claude(home: &Home, model: &ScriptedModel, mut more: serde_json::Value) -> PathBuf {
    more["env"]["ANTHROPIC_BASE_URL"] = model.base_url().trim_end_matches("/v1").into();
    more["env"]["ANTHROPIC_AUTH_TOKEN"] = "made-up".into();
    write_in(home, ".claude/settings.json", &more.to_string());
    link_client(home, "claude")
}

/// `codex exec` with this prompt, printing JSON events, not yet started. [`install_codex`] comes first.
pub fn codex_exec(home: &Home, prompt: &str) -> Command {
    let mut command = home.program(link_client(home, "codex"));
    command.args(["exec", "--json", "--skip-git-repo-check", prompt]);
    command
}

/// The ids of the living worker processes that belong to this home. Each works in a folder of ours.
pub fn worker_processes(home: &Home) -> Vec<u32> {
    let own_folders = format!("{}/tmp/delegate-worker-", home.path().display());
    let is_ours = |id: &u32| {
        fs::read_link(format!("/proc/{id}/cwd")).is_ok_and(|folder| folder.to_string_lossy().starts_with(&own_folders))
    };
    living_processes().filter(is_ours).collect()
}

/// The ids of the living CodeBuddy processes that belong to this home.
pub fn codebuddy_processes(home: &Home) -> Vec<u32> {
    let own_home = format!("HOME={}", home.path().display());
    let is_ours = |id: &u32| {
        let environment = fs::read_to_string(format!("/proc/{id}/environ")).unwrap_or_default();
        environment.contains("CODEBUDDY_GATEWAY_AUTH=") && environment.split('\0').any(|entry| entry == own_home)
    };
    living_processes().filter(is_ours).collect()
}

fn living_processes() -> impl Iterator<Item = u32> {
    fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

/// Every file under a folder.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

/// The files in the home folder that hold `text`, but for those of `delegate` itself.
pub fn files_holding(home: &Home, text: &str) -> Vec<PathBuf> {
    let mut files = files_under(home.path());
    files.retain(|file| file.is_file() && !file.is_symlink() && !file.starts_with(home.path().join(".delegate")));
    files.retain(|file| String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).contains(text));
    files
}

/// Writes a file under the home folder, with any missing folders.
pub fn write_in(home: &Home, name: &str, text: &str) -> PathBuf {
    let path = home.path().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, text).unwrap();
    path
}
