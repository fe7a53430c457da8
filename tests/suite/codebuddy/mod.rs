//! The CodeBuddy worker against a fake program. `real_clients` tests it against the real one.

mod faults;
mod spares;
mod starting;

use delegate_backend_codebuddy::CodeBuddy;
use delegate_backend_codebuddy::CodeBuddySettings;
use delegate_tests::{FakeCodeBuddy, Home};
use serde_json::{Value, json};

const FAKE: &str = env!("CARGO_BIN_EXE_fake-codebuddy");
const SOURCE: &str = "The door is green.";

/// A home whose worker is the fake, with `more` settings.
fn setup(more: &str) -> (Home, FakeCodeBuddy) {
    let home = crate::home();
    home.configure("codebuddy", more);
    let fake = FakeCodeBuddy::install(&home, FAKE, "codebuddy");
    (home, fake)
}

fn settings(fake: &FakeCodeBuddy) -> CodeBuddySettings {
    CodeBuddySettings { command: Some(fake.path.clone()), ..CodeBuddySettings::default() }
}

fn worker(fake: &FakeCodeBuddy) -> CodeBuddy {
    CodeBuddy::new("codebuddy", &settings(fake))
}

/// The arguments of the MCP tool.
fn task(instruction: &str) -> Value {
    json!({"instruction": instruction, "kind": "extract", "risk": "low", "text": SOURCE})
}

/// Sends a signal to a process of the test's own.
#[cfg(unix)]
fn signal(name: &str, id: u32) {
    let kill = std::process::Command::new("/bin/sh").args(["-c", &format!("kill -s {name} {id}")]).status();
    assert!(kill.unwrap().success());
}
