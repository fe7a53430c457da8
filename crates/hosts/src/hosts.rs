//! The hosts, as rows of data.

use std::path::PathBuf;

use crate::Machine;

/// An agent that can call `delegate`, and where it keeps its settings.
///
/// A place starts with `~`, with a `$VARIABLE`, or else in the host's folder. Of several places, one
/// whose variable is set wins, then the first that exists, then the first.
#[derive(Debug)]
pub struct Host {
    /// What the command line calls it.
    pub name: &'static str,
    /// What its makers call it.
    pub title: &'static str,
    /// Its programs, any of which shows that it is installed.
    programs: &'static [&'static str],
    /// Its own folder, which has `skills` in it.
    folder: &'static [&'static str],
    /// The file that lists its MCP servers.
    server_file: &'static [&'static str],
    /// Our entry in that file, as a JSON pointer.
    pub(crate) entry: &'static str,
    pub(crate) shape: Shape,
    /// Where that file says that our plugin is on.
    pub(crate) plugin_switch: Option<&'static str>,
    pub(crate) hooks: Option<HookSupport>,
    /// What the person must still do before the server runs.
    pub(crate) trust: Option<&'static str>,
    /// The command that lets it call our tool where it cannot ask. Without it, the tool is denied or absent.
    unattended: Option<&'static str>,
}

/// The keys of a server's entry.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Shape {
    Codex,
    Claude,
    OpenCode,
    /// `command` and `args`. A host that withholds keys passes on those that `env` refers to, in this form.
    Plain {
        reference: Option<&'static str>,
    },
}

/// How a host takes hooks in the format that Claude Code set.
#[derive(Debug)]
pub(crate) struct HookSupport {
    /// In the host's folder.
    pub file: &'static str,
    pub windows_shell: WindowsShell,
    /// The tools that can put a whole file into its context, as a regular expression.
    pub reading_tools: &'static str,
    /// What the person must still do before a hook runs.
    pub trust: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WindowsShell {
    GitBash,
    PowerShell,
}

pub(crate) const READ_AND_SHELLS: &str = "Read|Bash|PowerShell";

const SETTINGS_HOOKS: HookSupport = HookSupport {
    file: "settings.json",
    windows_shell: WindowsShell::GitBash,
    // These hosts cut a command's long output to 2 KB, which costs less than being stopped.
    reading_tools: "Read",
    trust: "Hooks apply to new conversations. One that is open needs them reviewed under /hooks.",
};

const USUAL: Host = Host {
    name: "",
    title: "",
    programs: &[],
    folder: &[],
    server_file: &["mcp.json"],
    entry: "/mcpServers/delegate",
    shape: Shape::Plain { reference: None },
    plugin_switch: None,
    hooks: None,
    trust: None,
    unattended: None,
};

/// Every host that `delegate` can connect.
pub static HOSTS: [Host; 7] = [
    Host {
        name: "codex",
        title: "Codex",
        programs: &["codex"],
        folder: &["$CODEX_HOME", "~/.codex"],
        server_file: &["config.toml"],
        entry: "/mcp_servers/delegate",
        shape: Shape::Codex,
        plugin_switch: Some("/plugins/delegate@delegate/enabled"),
        hooks: Some(HookSupport {
            file: "hooks.json",
            windows_shell: WindowsShell::PowerShell,
            reading_tools: READ_AND_SHELLS,
            trust: "Codex skips a new or changed hook in silence until you trust it: open Codex and run /hooks.",
        }),
        ..USUAL
    },
    Host {
        name: "claude",
        title: "Claude Code",
        programs: &["claude"],
        folder: &["$CLAUDE_CONFIG_DIR", "~/.claude"],
        server_file: &["$CLAUDE_CONFIG_DIR/.claude.json", "~/.claude.json"],
        unattended: Some("claude -p PROMPT --allowedTools mcp__delegate__delegate"),
        shape: Shape::Claude,
        hooks: Some(SETTINGS_HOOKS),
        ..USUAL
    },
    Host {
        name: "cursor",
        title: "Cursor",
        programs: &["cursor", "cursor-agent"],
        folder: &["~/.cursor"],
        shape: Shape::Plain { reference: Some("${env:NAME}") },
        ..USUAL
    },
    Host {
        name: "opencode",
        title: "OpenCode",
        programs: &["opencode"],
        folder: &["$XDG_CONFIG_HOME/opencode", "~/.config/opencode"],
        server_file: &["opencode.jsonc", "opencode.json"],
        entry: "/mcp/delegate",
        shape: Shape::OpenCode,
        ..USUAL
    },
    Host {
        name: "gemini",
        title: "Gemini CLI",
        programs: &["gemini"],
        folder: &["$GEMINI_CLI_HOME/.gemini", "~/.gemini"],
        server_file: &["settings.json"],
        shape: Shape::Plain { reference: Some("${NAME}") },
        trust: Some("Gemini CLI starts servers only in folders that you have trusted."),
        unattended: Some("gemini -p PROMPT --allowed-tools mcp_delegate_delegate"),
        ..USUAL
    },
    Host {
        name: "codebuddy",
        title: "CodeBuddy",
        programs: &["codebuddy"],
        folder: &["$WORKBUDDY_CONFIG_DIR", "$CODEBUDDY_CONFIG_DIR", "~/.codebuddy"],
        // It reads only the first of these that exists, so creating one could hide the user's servers.
        server_file: &[".mcp.json", "mcp.json", "~/.codebuddy.json"],
        unattended: Some("codebuddy -p PROMPT --allowedTools mcp__delegate__delegate"),
        shape: Shape::Claude,
        hooks: Some(SETTINGS_HOOKS),
        ..USUAL
    },
    Host {
        name: "workbuddy",
        title: "WorkBuddy",
        folder: &["~/.workbuddy", "~/.workbuddy-ai"],
        hooks: Some(SETTINGS_HOOKS),
        trust: Some("Trust the server in WorkBuddy's connector panel."),
        ..USUAL
    },
];

impl Host {
    /// The host with this name, in any letter case.
    pub fn named(name: &str) -> Option<&'static Self> {
        HOSTS.iter().find(|host| host.name.eq_ignore_ascii_case(name))
    }

    /// Whether its folder, its settings or its program is there.
    pub fn is_installed(&self, machine: &Machine) -> bool {
        self.folder(machine).is_dir()
            || self.server_file(machine).exists()
            || self.programs.iter().any(|program| machine.find_program(program).is_some())
    }

    /// How to allow our tool for a run with nobody to ask, if this host needs that.
    pub fn unattended_advice(&self) -> Option<String> {
        self.unattended.map(|command| format!("With -p it cannot ask, so allow the tool: {command}"))
    }

    fn folder(&self, machine: &Machine) -> PathBuf {
        machine.choose(self.folder, machine.home())
    }

    pub(crate) fn server_file(&self, machine: &Machine) -> PathBuf {
        machine.choose(self.server_file, &self.folder(machine))
    }

    /// Every file that may hold our entry. The one that the host reads can change after an install.
    pub(crate) fn server_files(&self, machine: &Machine) -> Vec<PathBuf> {
        machine.candidates(self.server_file, &self.folder(machine))
    }

    pub(crate) fn hook_file(&self, machine: &Machine) -> Option<PathBuf> {
        self.hooks.as_ref().map(|hooks| self.folder(machine).join(hooks.file))
    }

    pub(crate) fn skill_file(&self, machine: &Machine) -> PathBuf {
        self.folder(machine).join("skills").join("delegate").join("SKILL.md")
    }
}
