//! What the benchmarks share: inputs, timing, and reading a process's memory.

pub mod inputs;
pub mod interfaces;
pub mod memory;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use delegate_core::Citation;

/// The `delegate` binary that was built beside this benchmark.
pub fn delegate_binary() -> PathBuf {
    let binary = std::env::current_exe().unwrap().with_file_name(format!("delegate{}", std::env::consts::EXE_SUFFIX));
    assert!(binary.exists(), "build it first: cargo build --release -p delegate-cli");
    binary
}

/// How long `work` takes.
pub fn time<T>(work: impl FnOnce() -> T) -> Duration {
    let started = Instant::now();
    std::hint::black_box(work());
    started.elapsed()
}

/// The middle value.
pub fn median<T: Ord>(samples: impl IntoIterator<Item = T>) -> T {
    let mut samples: Vec<_> = samples.into_iter().collect();
    samples.sort();
    samples.swap_remove(samples.len() / 2)
}

/// A duration with three significant digits.
pub fn shown(duration: Duration) -> String {
    match duration.as_secs_f64() * 1e3 {
        ms if ms >= 1_000.0 => format!("{:.2} s", ms / 1e3),
        ms if ms >= 100.0 => format!("{ms:.0} ms"),
        ms if ms >= 10.0 => format!("{ms:.1} ms"),
        ms => format!("{ms:.2} ms"),
    }
}

/// A line of a Linux process's status in bytes: `VmRSS` is its memory now, and `VmHWM` its peak.
pub fn memory(process: u32, field: &str) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(field)).unwrap();
    line.split_whitespace().nth(1).unwrap().parse::<u64>().unwrap() * 1_024
}

/// Bytes as megabytes.
pub fn megabytes(bytes: u64) -> String {
    format!("{:.1} MB", bytes as f64 / 1e6)
}

/// A runtime like the binary's.
pub fn runtime() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap()
}

/// `count` true quotes of about 60 bytes, spread evenly over `text`, which is called `a.md`.
pub fn quotes_from(text: &str, count: usize) -> Vec<Citation> {
    let is_word = |c: char| c.is_ascii_alphanumeric();
    let quote = |number: usize| {
        let rest = &text[text.floor_char_boundary(text.len() / count * number)..];
        let quote = delegate_core::display::prefix(rest, 80).trim_start_matches(is_word).trim_end_matches(is_word);
        Citation::new("a.md", quote)
    };
    (0..count).map(quote).collect()
}
