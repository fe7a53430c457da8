//! Times one job through the library, the command and MCP.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use delegate_kit::settings::SettingsFile;
use delegate_kit::{Store, Tool};
use delegate_tests::Home;
use serde_json::{Value, json};

use crate::{delegate_binary, median, megabytes, memory, runtime, shown, time};

/// The titles of the cells that [`Timings`] prints.
pub const TITLES: &str = "Library | Command | MCP | Peak memory";

/// Limits that no large input meets.
pub const NO_LIMITS: &str = "max_input_chars = 100000000\nmax_files = 100000\ndaily_call_limit = 1000000";

const RUNS: usize = 3;
const LIBRARY_FLAG: &str = "--library";

/// A task, as the tool's arguments, and the settings that it runs with.
pub struct Job {
    home: Home,
    arguments: Value,
    earlier: Option<Value>,
}

/// The median time through each interface, and the higher peak of the library's process and the server's.
pub struct Timings {
    /// Library, command and MCP.
    pub medians: [Duration; 3],
    /// In bytes.
    pub peak: u64,
}

impl Job {
    /// `arguments` name files in `folder`. `settings` are further lines of TOML.
    pub fn new(worker: &str, settings: &str, folder: &Path, mut arguments: Value) -> Self {
        let (home, folder) = (Home::new(delegate_binary()), std::path::absolute(folder).unwrap());
        let settings = format!("worker = '{worker}'\nallowed_roots = ['{}']\n{settings}\n", folder.display());
        fs::write(home.config(), settings).unwrap();
        arguments["workspace"] = json!(folder);
        arguments["risk"] = json!("low");
        Self { home, arguments, earlier: None }
    }

    /// Has another question about the same files asked first, untimed and by another process.
    pub fn after(mut self, instruction: &str) -> Self {
        self.earlier.insert(self.arguments.clone())["instruction"] = json!(instruction);
        self
    }

    /// Each run starts from an empty store, so nothing is cached and everything is written.
    pub fn measure(&self) -> Timings {
        let mut peak = 0;
        let medians = [Self::library, Self::command, Self::mcp].map(|interface| {
            median((0..RUNS).map(|_| {
                let _ = fs::remove_dir_all(self.home.store().parent().unwrap());
                assert_eq!(self.home.run(&["usage"]).code, 0);
                if let Some(earlier) = &self.earlier {
                    interface(self, earlier);
                }
                let (took, bytes) = interface(self, &self.arguments);
                peak = peak.max(bytes);
                took
            }))
        });
        Timings { medians, peak }
    }

    /// A process of its own gives the run a peak of its own.
    fn library(&self, arguments: &Value) -> (Duration, u64) {
        let mut child = Command::new(std::env::current_exe().unwrap());
        let output = child.arg(LIBRARY_FLAG).arg(self.home.config()).arg(arguments.to_string()).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        serde_json::from_slice(&output.stdout).unwrap()
    }

    fn command(&self, arguments: &Value) -> (Duration, u64) {
        let job = self.home.write("job.json", arguments.to_string());
        let mut command = self.home.command(&["run", "--job", job.to_str().unwrap()]);
        command.stdout(Stdio::null()).stderr(Stdio::null());
        // 4 is a partial result, as when a report has a scanned page.
        (time(|| assert!(matches!(command.status().unwrap().code(), Some(0 | 4)))), 0)
    }

    fn mcp(&self, arguments: &Value) -> (Duration, u64) {
        let mut client = self.home.mcp();
        let took = time(|| assert_answered(&client.call("delegate", arguments.clone()).text));
        (took, memory(client.child.id(), "VmHWM"))
    }
}

impl std::fmt::Display for Timings {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{} | {}", self.medians.map(shown).join(" | "), megabytes(self.peak))
    }
}

/// The benchmark's own arguments. If this process was started to be the library's, it does that job and ends.
pub fn arguments() -> Vec<String> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [flag, config, job] = &arguments[..] else { return arguments };
    if flag != LIBRARY_FLAG {
        return arguments;
    }
    let (runtime, config) = (runtime(), PathBuf::from(config));
    let settings = SettingsFile::read(&config).unwrap().settings().unwrap();
    let builder = runtime.block_on(delegate_kit::builder(settings)).unwrap();
    let tool = Tool::new(builder.store(Store::open(&config.with_file_name("state")).unwrap()).build().unwrap(), ".");
    let took = time(|| assert_answered(&runtime.block_on(tool.call(serde_json::from_str(job).unwrap()))));
    println!("{}", json!((took, memory(std::process::id(), "VmHWM"))));
    std::process::exit(0)
}

fn assert_answered(reply: &str) {
    assert!(reply.to_lowercase().lines().next().is_some_and(|first| first.contains("parts read")), "{reply}");
}
