//! Times a first question over a large folder against ripgrep: through the library, the command and MCP.
//!
//! It needs `rg` on the path, and Linux for the memory. The worker is `excerpt`, so no model's time is counted.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use delegate_backend_excerpt::Excerpt;
use delegate_benches::{delegate_binary, median, megabytes, memory, runtime, shown, time};
use delegate_core::{Delegate, Kind, Task};
use delegate_tests::Home;
use serde_json::json;

const QUESTION: &str = "How is the retry backoff delay computed for failed connection requests?";
const WORDS: &str = "retry|backoff|delay|computed|failed|connection|requests";
const RUNS: usize = 3;

/// The time that one question took, and the peak memory of the process that answered it.
type Sample = (Duration, u64);

fn main() {
    let folders: Vec<_> = std::env::args_os().skip(1).map(|folder| std::path::absolute(folder).unwrap()).collect();
    assert!(!folders.is_empty(), "Usage: search-speed FOLDER...   (the smallest first)");
    for folder in &folders {
        let ways: [(&str, fn(&Path) -> Sample); 3] = [("library", library), ("command", command), ("MCP", mcp)];
        ripgrep(folder);
        for (name, ask) in ways {
            // Taking turns evens out other load on the machine.
            let samples: Vec<_> = (0..RUNS).map(|_| (ripgrep(folder), ask(folder))).collect();
            let peer = median(samples.iter().map(|(peer, _)| *peer));
            let own = median(samples.iter().map(|(_, (own, _))| *own));
            let peak = samples.iter().map(|(_, (_, peak))| *peak).max().unwrap();
            let ratio = own.as_secs_f64() / peer.as_secs_f64();
            println!(
                "{}, {name}: {}, {ratio:.1} times ripgrep's {}, {}",
                folder.display(),
                shown(own),
                shown(peer),
                megabytes(peak)
            );
        }
    }
}

fn ripgrep(folder: &Path) -> Duration {
    time(|| {
        assert!(
            Command::new("rg").args(["--ignore-case", "--count", WORDS]).arg(folder).output().unwrap().status.success()
        )
    })
}

fn library(folder: &Path) -> Sample {
    let took = time(|| {
        let delegate = Delegate::builder(Excerpt::default()).allow(folder).build().unwrap();
        let task = Task::new(Kind::Extract, QUESTION).workspace(folder).file(".");
        let outcome = runtime().block_on(delegate.run(&task)).unwrap();
        assert!(outcome.coverage.searched.is_some() && !outcome.evidence.is_empty());
    });
    (took, memory(std::process::id(), "VmHWM"))
}

fn home_for(folder: &Path) -> Home {
    let home = Home::new(delegate_binary());
    std::fs::write(home.config(), format!("worker = 'excerpt'\nallowed_roots = ['{}']\n", folder.display())).unwrap();
    home
}

fn command(folder: &Path) -> Sample {
    let (home, mut peak) = (home_for(folder), 0);
    let started = Instant::now();
    let mut child = home.command(&["run", QUESTION, "."]).current_dir(folder).stdout(Stdio::piped()).spawn().unwrap();
    // The peak can only be read while the process lives.
    while child.try_wait().unwrap().is_none() {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let kilobytes =
            status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse().ok());
        peak = kilobytes.map_or(peak, |kilobytes: u64| kilobytes * 1_024);
        std::thread::sleep(Duration::from_millis(2));
    }
    let took = started.elapsed();
    assert!(String::from_utf8_lossy(&child.wait_with_output().unwrap().stdout).contains("Searched"));
    (took, peak)
}

fn mcp(folder: &Path) -> Sample {
    let home = home_for(folder);
    let mut client = home.mcp();
    let arguments = json!({ "instruction": QUESTION, "risk": "low", "workspace": folder, "files": ["."] });
    let took = time(|| assert!(client.call("delegate", arguments).text.contains("Searched")));
    (took, memory(client.child.id(), "VmHWM"))
}
