//! Helpers for the end-to-end tests and the benchmarks. They panic on anything unexpected.

pub mod credentials;
mod fake;
mod home;
mod mcp;
pub mod real;
mod scripted;
mod soak;
pub mod tables;

use std::time::{Duration, Instant};

pub use fake::{FakeCodeBuddy, FakeProcess};
pub use home::{Home, Ran};
pub use mcp::{McpClient, ToolReply};
pub use scripted::{ModelReply, ModelRequest, ScriptedModel};
pub use soak::soak;

/// Long enough for a loaded machine. Only a test that is about to fail waits this long.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Waits until `condition` holds.
#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
