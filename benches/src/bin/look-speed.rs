//! Times a worker's looks over a large folder: one `grep` against ripgrep, and a whole task of many looks.
//!
//! It needs `rg` on the path. The model is a script that answers at once.

use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use delegate_backend_mock::Mock;
use delegate_benches::{interfaces, median, shown, time};
use delegate_core::{Delegate, Draft, Kind, Settings, Task};
use serde_json::{Value, json};

const RUNS: usize = 5;
const PATTERNS: [&str; 3] = [r"timeout\(", r"(?i)retry|backoff", r"\w+Error\b"];

/// One subject for each call that looks.
const SUBJECTS: [&str; 5] = ["parse", "connect", "timeout", "encode", "flush"];

fn main() {
    let folders = interfaces::arguments();
    assert!(!folders.is_empty(), "Usage: look-speed FOLDER...");
    println!("| Folder | Looks | Ours | ripgrep | Ratio |\n|---|---|--:|--:|--:|");
    for folder in &folders {
        for pattern in PATTERNS {
            let peer = median((0..RUNS).map(|_| ripgrep(pattern, folder)));
            let own = median((0..RUNS).map(|_| run(folder, vec![vec![json!({ "grep": pattern })]]).looking));
            let (ratio, pattern) = (own.div_duration_f64(peer), pattern.replace('|', r"\|"));
            println!("| {folder} | `{pattern}` | {} | {} | {ratio:.1} |", shown(own), shown(peer));
        }
        let runs: Vec<_> = (0..RUNS).map(|_| run(folder, SUBJECTS.map(eight_looks).to_vec())).collect();
        println!("| {folder} | Five calls of eight | {} | | |", shown(median(runs.iter().map(|run| run.looking))));
        println!("| {folder} | That whole task | {} | | |", shown(median(runs.iter().map(|run| run.whole))));
    }
}

fn eight_looks(word: &str) -> Vec<Value> {
    vec![
        json!({ "grep": format!(r"{word}\(") }),
        json!({ "grep": format!("(?i){word}.*error") }),
        json!({ "grep": format!(r"{word}_(\w+)"), "count_by": 1 }),
        json!({ "search": format!("{word} failed request") }),
        json!({ "name": word }),
        json!({ "name": format!("test_{word}") }),
        json!({ "outline": "." }),
        json!({ "read": "README.md:1-40" }),
    ]
}

struct Times {
    /// From the first call to the last.
    looking: Duration,
    /// With listing the files, finding their secrets and ranking them for the first call.
    whole: Duration,
}

fn run(folder: &str, rounds: Vec<Vec<Value>>) -> Times {
    let settings = Settings { search_calls: rounds.len() + 1, ..Settings::default() };
    let (calls, looks) = (Arc::new(Mutex::new(Vec::new())), rounds.concat().len());
    let record = calls.clone();
    let worker = Mock::answering(move |assignment| {
        record.lock().unwrap().push(Instant::now());
        Ok(Draft { look: rounds.get(assignment.rounds.len() - 1).cloned().unwrap_or_default(), ..Draft::default() })
    });
    let delegate = Delegate::builder(worker).settings(settings).allow(folder).build().unwrap();
    let task = Task::new(Kind::Extract, "Why does a failed request hang?").workspace(folder).file(".");
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let whole = time(|| assert_eq!(runtime.block_on(delegate.run(&task)).unwrap().looks.len(), looks));
    let calls = calls.lock().unwrap();
    Times { looking: calls[calls.len() - 1] - calls[0], whole }
}

fn ripgrep(pattern: &str, folder: &str) -> Duration {
    let mut command = Command::new("rg");
    command.args(["--count", pattern, folder]);
    time(|| assert!(command.output().unwrap().status.success()))
}
