//! Times a first question over a large folder against ripgrep: through the library, the command and MCP.
//!
//! It needs `rg` on the path, and Linux for the memory. The worker is `excerpt`, so no model's time is counted.

use std::process::Command;
use std::time::Duration;

use delegate_benches::interfaces::{self, Job, TITLES};
use delegate_benches::{median, shown, time};
use serde_json::json;

const QUESTION: &str = "How is the retry backoff delay computed for failed connection requests?";
const WORDS: &str = "retry|backoff|delay|computed|failed|connection|requests";

fn main() {
    let folders = interfaces::arguments();
    assert!(!folders.is_empty(), "Usage: search-speed FOLDER...");
    println!("| Folder | {TITLES} | ripgrep | The slowest over ripgrep |\n|---|---|---|---|---|---|---|");
    for folder in &folders {
        let peer = median((0..5).map(|_| ripgrep(folder)));
        let own =
            Job::new("excerpt", "", folder.as_ref(), json!({ "instruction": QUESTION, "files": ["."] })).measure();
        let ratio = own.medians.iter().max().unwrap().div_duration_f64(peer);
        println!("| {folder} | {own} | {} | {ratio:.1} |", shown(peer));
    }
}

fn ripgrep(folder: &str) -> Duration {
    let mut command = Command::new("rg");
    command.args(["--ignore-case", "--count", WORDS, folder]);
    time(|| assert!(command.output().unwrap().status.success()))
}
