//! The hooks, as rows of data, and their entries in a host's file.

use std::path::Path;

use delegate_core::display::shell_word;
use serde_json::{Value, json};

use crate::Setup;
use crate::document::{Document, Problem};
use crate::hosts::{HookSupport, READ_AND_SHELLS, WindowsShell};

/// How long a host waits for a hook. Ours take milliseconds.
const TIMEOUT_SECONDS: u64 = 5;

/// One `delegate hook` command, and when a host runs it.
#[derive(Debug)]
pub struct Hook {
    /// The word after `delegate hook`.
    pub name: &'static str,
    /// The host's name for the event.
    pub event: &'static str,
    /// Whether it sees the calls of the host's reading tools.
    sees_reads: bool,
    /// The toolset that must be on for it to be installed.
    toolset: Option<&'static str>,
}

/// What `install --hooks` adds.
pub static HOOKS: &[Hook] = &[
    Hook { name: "pre-tool-use", event: "PreToolUse", sees_reads: true, toolset: None },
    Hook { name: "user-prompt-submit", event: "UserPromptSubmit", sees_reads: false, toolset: Some("memory") },
];

impl Hook {
    /// Whether these settings call for it.
    pub(crate) fn applies(&self, setup: &Setup) -> bool {
        self.toolset.is_none_or(|toolset| setup.settings.toolsets.iter().any(|name| name == toolset))
    }

    /// The numbers of the group and of the handler in it that run this hook.
    pub(crate) fn find(&self, document: &Document) -> Option<(usize, usize)> {
        self.find_where(document, |_| true)
    }

    /// Passes over a command that the user has added to, which is theirs to change.
    fn find_plain(&self, document: &Document) -> Option<(usize, usize)> {
        self.find_where(document, is_plain)
    }

    fn find_where(&self, document: &Document, accepts: fn(&str) -> bool) -> Option<(usize, usize)> {
        let marks = [format!(" hook {} --config ", self.name), format!("delegate hook {}", self.name)];
        let is_ours = |handler: &Value| {
            let command = handler["command"].as_str().unwrap_or_default();
            marks.iter().any(|mark| command.contains(mark)) && accepts(command)
        };
        let groups = document.get(&self.groups())?.as_array()?;
        groups
            .iter()
            .enumerate()
            .find_map(|(at, group)| Some((at, group["hooks"].as_array()?.iter().position(is_ours)?)))
    }

    pub(crate) fn add(&self, document: &mut Document, setup: &Setup, host: &HookSupport) -> Result<(), Problem> {
        let (groups, command) = (self.groups(), command_line(&setup.words(&["hook", self.name]), host.windows_shell));
        if let Some((group, handler)) = self.find_plain(document) {
            // An earlier install gave every host this matcher. One that the user changed or shares is theirs.
            let (matcher, second) = (format!("{groups}/{group}/matcher"), format!("{groups}/{group}/hooks/1"));
            if document.get(&matcher) == Some(&json!(READ_AND_SHELLS)) && document.get(&second).is_none() {
                document.merge(&matcher, &host.reading_tools.into())?;
            }
            return document.merge(&format!("{groups}/{group}/hooks/{handler}/command"), &command.into());
        }
        if self.find(document).is_some() {
            return Ok(());
        }
        let mut group = if self.sees_reads { json!({ "matcher": host.reading_tools }) } else { json!({}) };
        group["hooks"] = json!([{ "type": "command", "command": command, "timeout": TIMEOUT_SECONDS }]);
        // Last, so that the user's own hooks keep their places.
        let last = document.get(&groups).and_then(Value::as_array).map_or(0, Vec::len);
        document.merge(&format!("{groups}/{last}"), &group)
    }

    pub(crate) fn remove(&self, document: &mut Document) -> Result<(), Problem> {
        while let Some((group, handler)) = self.find_plain(document) {
            let group = format!("{}/{group}", self.groups());
            let is_shared = document.get(&format!("{group}/hooks/1")).is_some();
            document.remove(&if is_shared { format!("{group}/hooks/{handler}") } else { group })?;
        }
        Ok(())
    }

    fn groups(&self) -> String {
        format!("/hooks/{}", self.event)
    }
}

/// Whether a command line runs a hook and does nothing else.
fn is_plain(command: &str) -> bool {
    // On Windows a backslash separates the names of a path, and escapes nothing.
    let command = if cfg!(windows) { command.replace('\\', "/") } else { command.to_owned() };
    let words = shlex::split(command.strip_prefix("& ").unwrap_or(&command)).unwrap_or_default();
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    matches!(words[..], [_, "hook", _] | [_, "hook", _, "--config", _, "--state-dir", _])
}

fn command_line(words: &[String], windows_shell: WindowsShell) -> String {
    if cfg!(windows) && windows_shell == WindowsShell::GitBash {
        // Only a zero byte cannot be quoted, and no path holds one.
        return shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default();
    }
    let line = words.iter().map(|word| shell_word(Path::new(word))).collect::<Vec<_>>().join(" ");
    // PowerShell prints a quoted path unless it is told to run it.
    if cfg!(windows) && line.starts_with(['"', '\'']) { format!("& {line}") } else { line }
}
