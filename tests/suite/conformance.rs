//! Every backend passes the conformance suite.

use std::path::Path;
use std::time::Duration;

use delegate_backend_excerpt::Excerpt;
use delegate_backend_mock::Mock;
use delegate_backend_plugin::Plugin;
use delegate_conformance::Suite;
use serde_json::json;

use crate::plugins::{c_plugin, load, rust_plugin};

const STALL_MS: u64 = 600_000;

#[tokio::test]
async fn mock() {
    Suite::new(Mock::default().delay(Duration::from_millis(1))).run().await.unwrap();
}

#[tokio::test]
async fn excerpt() {
    Suite::new(Excerpt::default()).run().await.unwrap();
}

fn plugin_suite(path: &Path) -> Suite {
    let taking = |delay_ms| load(path, json!({"delay_ms": delay_ms, "terms": {"launch": "release"}})).unwrap();
    Suite::new(taking(1)).slow(taking(STALL_MS), Plugin::running_calls)
}

#[tokio::test]
async fn the_rust_plugin() {
    plugin_suite(&rust_plugin()).run().await.unwrap();
}

#[tokio::test]
async fn the_c_plugin() {
    plugin_suite(&c_plugin("first_lines")).run().await.unwrap();
}
