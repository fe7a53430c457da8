//! Every backend passes the conformance suite.

use std::path::Path;
use std::time::Duration;

use delegate_backend_codebuddy::CodeBuddy;
use delegate_backend_codebuddy::CodeBuddySettings;
use delegate_backend_excerpt::Excerpt;
use delegate_backend_mock::Mock;
use delegate_backend_openai::OpenAi;
use delegate_backend_plugin::Plugin;
use delegate_conformance::Suite;
use delegate_tests::{FakeCodeBuddy, ModelReply, ScriptedModel};
use serde_json::json;

use crate::home;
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

/// Reports zero tokens, as servers do that do not count them.
fn obliging_model() -> ScriptedModel {
    ScriptedModel::start(|request| ModelReply::obliging(&request.prompt()).usage(0, 0))
}

#[tokio::test]
async fn openai() {
    let (answering, stalling) = (obliging_model(), ScriptedModel::start(|_| ModelReply::hang()));
    let at = |server: &ScriptedModel| OpenAi::at(server.base_url(), "scripted");
    Suite::new(at(&answering)).slow(at(&stalling), move |_| stalling.hanging()).run().await.unwrap();
}

fn codebuddy_at(command: &Path, model: &str) -> CodeBuddy {
    let settings = CodeBuddySettings { command: Some(command.into()), model: Some(model.into()), ..Default::default() };
    CodeBuddy::new("codebuddy", &settings)
}

#[tokio::test]
async fn codebuddy() {
    let homes = [home(), home()];
    let install = |home| FakeCodeBuddy::install(home, env!("CARGO_BIN_EXE_fake-codebuddy"), "codebuddy");
    let [answering, stalling] = homes.each_ref().map(install);
    let suite = Suite::new(codebuddy_at(&answering.path, "fake"));
    suite.slow(codebuddy_at(&stalling.path, "stalled"), move |_| stalling.busy().len()).run().await.unwrap();
}

/// CodeBuddy inherits the home folder, so the test starts itself again in a throwaway one.
#[tokio::test]
#[cfg(unix)]
#[ignore = "needs the real clients"]
async fn the_real_codebuddy() {
    use delegate_tests::{Ran, real};
    const COMMAND: &str = "CONFORMANCE_CODEBUDDY";

    if let Some(command) = std::env::var_os(COMMAND) {
        let suite = Suite::new(codebuddy_at(command.as_ref(), real::MODEL)).patience(Duration::from_secs(300));
        return suite.run().await.unwrap();
    }
    let (home, model) = (home(), obliging_model());
    let mut again = home.program(std::env::current_exe().unwrap());
    again.args(["--ignored", "--exact", "conformance::the_real_codebuddy"]);
    let ran = Ran::from(again.env(COMMAND, real::install_codebuddy(&home, &model)).output().unwrap());
    let requests = model.requests();
    assert!(ran.code == 0 && !requests.is_empty(), "{ran:?}");
    // A scripted model would not betray a conversation that went on, but its requests do.
    for request in requests {
        assert_eq!(request.body["messages"].to_string().matches("Instruction: ").count(), 1, "{}", request.body);
    }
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
