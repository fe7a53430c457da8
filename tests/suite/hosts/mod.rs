//! Connecting agents: `install`, `uninstall`, the read guard and `doctor`.

mod doctor;
mod guard;
mod install;
mod model;
#[cfg(unix)]
mod real;
mod unattended;

use std::fs;
use std::path::PathBuf;

use delegate_tests::Home;
use serde_json::Value;

/// Writes a file whose path starts at the home folder.
fn write(home: &Home, name: &str, text: &str) -> PathBuf {
    home.write(&format!("../{name}"), text);
    home.path().join(name)
}

fn read(home: &Home, name: &str) -> String {
    fs::read_to_string(home.path().join(name)).unwrap()
}

fn read_json(home: &Home, name: &str) -> Value {
    serde_json::from_str(&read(home, name)).unwrap()
}
