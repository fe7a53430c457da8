//! A throwaway user, who runs the binary.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use crate::McpClient;

/// A home folder with one allowed project in it, and the mock as its worker.
///
/// Commands run in the project with a cleared environment and an empty `PATH`, so no test can reach
/// a worker or a setting of the person who runs it.
pub struct Home {
    binary: PathBuf,
    path: PathBuf,
    _folder: TempDir,
}

impl Home {
    /// A new home for this `delegate` binary.
    pub fn new(binary: impl Into<PathBuf>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = Self {
            binary: std::path::absolute(binary.into()).unwrap(),
            path: dunce::canonicalize(folder.path()).unwrap().join("home"),
            _folder: folder,
        };
        for name in ["project", "bin", "tmp", ".delegate"] {
            fs::create_dir_all(home.path.join(name)).unwrap();
        }
        home.configure("mock", "");
        home
    }

    /// The `delegate` binary.
    pub fn binary(&self) -> &Path {
        &self.binary
    }

    /// The home folder. Its `bin` is the whole `PATH`, and its `tmp` the temporary folder.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The allowed root, where commands run.
    pub fn project(&self) -> PathBuf {
        self.path.join("project")
    }

    /// The settings file.
    pub fn config(&self) -> PathBuf {
        self.path.join(".delegate").join("config.toml")
    }

    /// The SQLite file.
    pub fn store(&self) -> PathBuf {
        self.path.join(".delegate").join("state").join("delegate.sqlite3")
    }

    /// Replaces the settings with this worker, the project as the one root, and then `more` TOML.
    pub fn configure(&self, worker: &str, more: &str) -> &Self {
        fs::write(
            self.config(),
            format!("worker = '{worker}'\nallowed_roots = ['{}']\n{more}\n", self.project().display()),
        )
        .unwrap();
        self
    }

    /// Replaces the settings with `more` TOML and a mock that follows these steps.
    pub fn script(&self, more: &str, steps: Value) -> &Self {
        fs::write(self.config().with_file_name("script.json"), steps.to_string()).unwrap();
        self.configure("mock", &format!("{more}\n[workers.mock]\nscript = 'script.json'"))
    }

    /// Writes a file in the project, with any missing folders.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.project().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    /// Any program, as this user would start it in the project.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().current_dir(self.project()).stdin(Stdio::null());
        command.envs(std::env::vars_os().filter(|(name, _)| name.eq_ignore_ascii_case("SystemRoot")));
        command.env("HOME", &self.path).env("USERPROFILE", &self.path).env("PATH", self.path.join("bin"));
        command.envs(["TMPDIR", "TEMP", "TMP"].map(|name| (name, self.path.join("tmp"))));
        command
    }

    /// The binary with these arguments, not yet started.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(&self.binary);
        command.args(arguments);
        command
    }

    /// Runs the binary to its end.
    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.command(arguments).output().unwrap().into()
    }

    /// Runs the binary with this standard input.
    pub fn run_with_input(&self, arguments: &[&str], input: &[u8]) -> Ran {
        let mut command = self.command(arguments);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // The command may refuse before it has read everything.
        let _ = child.stdin.take().unwrap().write_all(input);
        child.wait_with_output().unwrap().into()
    }

    /// Runs the binary with `--json`, checks its exit code, and returns what it printed.
    #[track_caller]
    pub fn json(&self, exit_code: i32, arguments: &[&str]) -> Value {
        let ran = self.run(&[&["--json"], arguments].concat());
        assert_eq!(ran.code, exit_code, "{ran:?}");
        ran.json()
    }

    /// Runs the prompt hook as a host in the project would.
    pub fn submit_prompt(&self, conversation: &str, prompt: &str) -> Ran {
        let input = serde_json::json!({
            "hook_event_name": "UserPromptSubmit", "session_id": conversation, "cwd": self.project(), "prompt": prompt,
        });
        self.run_with_input(&["hook", "user-prompt-submit"], input.to_string().as_bytes())
    }

    /// What the prompt hook adds to a prompt. On a loaded machine it may miss its deadline, and is run again.
    #[track_caller]
    pub fn context_for(&self, conversation: &str, prompt: &str) -> String {
        let mut attempts = (0..20).map(|_| self.submit_prompt(conversation, prompt));
        let ran = attempts.find(|ran| !ran.stdout.is_empty() || !ran.stderr.contains("deadline_exceeded")).unwrap();
        assert_eq!(ran.code, 0);
        if ran.stdout.is_empty() {
            assert_eq!(ran.stderr, "");
            return String::new();
        }
        let output = &ran.json()["hookSpecificOutput"];
        assert_eq!(output["hookEventName"], "UserPromptSubmit");
        output["additionalContext"].as_str().unwrap().to_owned()
    }

    /// Starts `delegate mcp` and completes the handshake.
    pub fn mcp(&self) -> McpClient {
        McpClient::connect(self.command(&["mcp"]))
    }
}

/// A finished command.
#[derive(Debug)]
pub struct Ran {
    /// The exit code, or -1 after a signal.
    pub code: i32,
    /// Standard output.
    pub stdout: String,
    /// Standard error.
    pub stderr: String,
}

impl Ran {
    /// Standard output as JSON.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}
