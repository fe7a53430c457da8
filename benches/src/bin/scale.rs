//! Our own time and peak memory on large inputs, through the library, the command and MCP.
//!
//! The mock answers at once, so all of the time is ours. Arguments keep only the rows that hold them all.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use delegate_backend_excerpt::Excerpt;
use delegate_backend_mock::Mock;
use delegate_benches::inputs::Shape;
use delegate_benches::{delegate_binary, median, megabytes, memory, runtime, shown, time};
use delegate_core::settings::SettingsFile;
use delegate_core::{Delegate, OutcomeStatus, Store, Task};
use delegate_tests::Home;
use serde_json::json;

const INSTRUCTION: &str = "Who postponed the warehouse audit? 一丁";
const LIMITS: &str = "max_input_chars = 100000000\nmax_files = 100000\ndaily_call_limit = 1000000";
const RUNS: usize = 3;

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if let [flag, config, kind] = &arguments[..]
        && flag == "--library"
    {
        return run_library(config.as_ref(), kind);
    }
    println!("| Input | Size | Worker, kind | Library | Command | MCP | Peak memory |\n|---|---|---|---|---|---|---|");
    for bytes in [2_000_000, 20_000_000] {
        for shape in Shape::ALL {
            let home = Home::new(delegate_binary());
            let mut files = None;
            for (worker, kind) in [("mock", "extract"), ("excerpt", "extract"), ("mock", "translate")] {
                let row = format!("| {shape:?} | {} MB | {worker}, {kind} |", bytes / 1_000_000);
                if arguments.iter().all(|wanted| row.contains(wanted)) {
                    files.get_or_insert_with(|| {
                        shape.files(bytes).iter().for_each(|(name, text)| drop(home.write(name, text)))
                    });
                    println!("{row} {} |", measure(home.configure(worker, LIMITS), kind));
                }
            }
        }
    }
}

/// Each run has an empty store, so nothing is cached and everything is written.
fn measure(home: &Home, kind: &str) -> String {
    let mut peak = 0;
    let mut medians = Vec::new();
    for interface in [library, command, mcp] {
        medians.push(shown(median((0..RUNS).map(|_| {
            let _ = std::fs::remove_dir_all(home.store().parent().unwrap());
            assert_eq!(home.run(&["usage"]).code, 0);
            let (took, bytes) = interface(home, kind);
            peak = peak.max(bytes);
            took
        }))));
    }
    format!("{} | {}", medians.join(" | "), megabytes(peak))
}

/// A process of its own gives the run a peak of its own.
fn library(home: &Home, kind: &str) -> (Duration, u64) {
    let mut child = Command::new(std::env::current_exe().unwrap());
    let output = child.arg("--library").arg(home.config()).arg(kind).current_dir(home.project()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

fn run_library(config: &Path, kind: &str) {
    let settings = SettingsFile::read(config).unwrap().settings().unwrap();
    let builder = if settings.worker == "mock" {
        Delegate::builder(Mock::default())
    } else {
        Delegate::builder(Excerpt::default())
    };
    let delegate =
        builder.settings(settings).store(Store::open(&config.with_file_name("state")).unwrap()).build().unwrap();
    let (runtime, task) = (runtime(), Task::new(kind.parse().unwrap(), INSTRUCTION).file("."));
    let took = time(|| assert_eq!(runtime.block_on(delegate.run(&task)).unwrap().status, OutcomeStatus::Complete));
    println!("{}", json!((took, memory(std::process::id(), "VmHWM"))));
}

fn command(home: &Home, kind: &str) -> (Duration, u64) {
    (time(|| assert_eq!(home.run(&["run", "--kind", kind, INSTRUCTION, "."]).code, 0)), 0)
}

fn mcp(home: &Home, kind: &str) -> (Duration, u64) {
    let mut client = home.mcp();
    let took = time(|| {
        let reply =
            client.call("delegate", json!({ "instruction": INSTRUCTION, "kind": kind, "risk": "low", "files": ["."] }));
        assert!(reply.text.starts_with("Draft") && reply.text.len() <= 4_000, "{reply:?}");
    });
    (took, memory(client.child.id(), "VmHWM"))
}
