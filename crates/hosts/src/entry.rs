//! Our entry in a host's list of servers.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use delegate_core::{Paths, Settings};
use serde_json::{Value, json};

use crate::hosts::Shape;

/// How much longer than our own deadline a host should wait, so that it sees a partial result.
const GRACE_SECONDS: u64 = 30;

/// What hosts are told.
#[derive(Clone, Debug)]
pub struct Setup {
    /// The absolute path of the `delegate` binary.
    pub program: PathBuf,
    /// The settings file and the state folder in force.
    pub paths: Paths,
    /// The settings in that file.
    pub settings: Settings,
    /// The names of all variables that a worker may need, which may repeat. No value is ever written.
    pub variables: Vec<String>,
    /// Those of them that hold a key which is in use.
    pub keys: Vec<String>,
    /// Where the worker's programs were found, by their place in the settings, such as `workers`, `codebuddy`, `node`.
    pub worker_paths: BTreeMap<[String; 3], PathBuf>,
    /// Whether to add the hooks. Those that are there already are kept up to date either way.
    pub hooks: bool,
}

impl Setup {
    /// The command line that runs `arguments` on these settings and this state.
    pub(crate) fn words(&self, arguments: &[&str]) -> Vec<String> {
        let [program, config, state_dir] =
            [&self.program, &self.paths.config, &self.paths.state_dir].map(|path| path.to_string_lossy());
        let words = [&[&*program], arguments, &["--config", &config, "--state-dir", &state_dir]].concat();
        words.into_iter().map(str::to_owned).collect()
    }

    /// The keys that we set. Any others in the `existing` entry are the user's.
    ///
    /// Nothing here approves a tool. Hosts run those that only read unasked, going by their annotations.
    pub(crate) fn entry(&self, shape: Shape, existing: &Value) -> Value {
        let words = self.words(&["mcp"]);
        let (command, args) = (&words[0], &words[1..]);
        let patience = self.settings.deadline_seconds + GRACE_SECONDS;
        // What the user has changed stays, unless the host would then give up before we do.
        let unless_set = |key: &str, ours: Value| existing.get(key).cloned().unwrap_or(ours);
        let at_least = |key: &str, ours: u64| match existing[key].as_f64() {
            Some(theirs) if theirs > ours as f64 => existing[key].clone(),
            _ => json!(ours),
        };
        match shape {
            Shape::Codex => {
                let mut variables = existing["env_vars"].as_array().cloned().unwrap_or_default();
                for name in self.variables.iter().map(|name| json!(name)) {
                    if !variables.contains(&name) {
                        variables.push(name);
                    }
                }
                json!({
                    "command": command,
                    "args": args,
                    "omit_tools_from": unless_set("omit_tools_from", json!(["deferred", "code_mode"])),
                    "tool_timeout_sec": at_least("tool_timeout_sec", patience),
                    "env_vars": variables,
                })
            }
            Shape::Claude => {
                json!({ "type": "stdio", "command": command, "args": args, "alwaysLoad": unless_set("alwaysLoad", json!(true)) })
            }
            Shape::OpenCode => {
                json!({ "type": "local", "command": words, "timeout": at_least("timeout", patience * 1000) })
            }
            Shape::Plain { reference } => {
                let mut entry = json!({ "command": command, "args": args });
                for name in self.keys.iter().filter(|name| existing["env"].get(name).is_none()) {
                    if let Some(reference) = reference {
                        entry["env"][name] = reference.replace("NAME", name).into();
                    }
                }
                entry
            }
        }
    }
}

/// Whether an entry is the address of `delegate mcp --http`. Only the user writes those.
pub(crate) fn is_shared_server(entry: &Value) -> bool {
    let is_ours = |url: &str| {
        ["http://127.0.0.1:", "http://localhost:"].iter().any(|start| url.starts_with(start))
            && url.trim_end_matches('/').ends_with("/mcp")
    };
    ["url", "httpUrl"].iter().any(|key| entry[key].as_str().is_some_and(is_ours))
}

/// How a host starts our server.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Launch {
    /// The binary.
    pub program: PathBuf,
    /// Its arguments.
    pub arguments: Vec<String>,
}

impl Launch {
    /// What an entry starts, or `None` if that is some other program which shares our name.
    pub(crate) fn of(entry: &Value) -> Option<Self> {
        let words = match &entry["command"] {
            Value::Array(words) => words.iter().collect::<Vec<_>>(),
            command => [command].into_iter().chain(entry["args"].as_array().into_iter().flatten()).collect(),
        };
        let mut words = words.into_iter().filter_map(Value::as_str).map(str::to_owned);
        let launch = Self { program: words.next()?.into(), arguments: words.collect() };
        let has_our_name = launch.program.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("delegate"));
        let has_our_flags = launch.flag("--config").is_some() && launch.flag("--state-dir").is_some();
        (launch.arguments.iter().any(|word| word == "mcp") && (has_our_name || has_our_flags)).then_some(launch)
    }

    /// The path that follows a flag.
    pub(crate) fn flag(&self, name: &str) -> Option<&Path> {
        let joined = self.arguments.iter().find_map(|word| word.strip_prefix(name)?.strip_prefix('='));
        joined.or_else(|| Some(self.arguments.iter().skip_while(|word| *word != name).nth(1)?)).map(Path::new)
    }
}
