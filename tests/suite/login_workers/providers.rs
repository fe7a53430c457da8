//! The real programs send the sources to the provider that the user chose. Every address here is on loopback.

use std::os::unix::fs::symlink;
use std::path::Path;

use delegate_tests::real::{self, link_client, write_in};
use delegate_tests::{Home, ModelReply, ScriptedModel};
use serde_json::json;

use super::{QUESTION, SOURCE, obliging, setup, task};

/// The variables that choose each cloud, with its address, and a piece of the path that its requests have.
const CLOUDS: [(&str, &str, &str); 3] = [
    (
        "CLAUDE_CODE_USE_BEDROCK=1 AWS_REGION=eu-west-1 AWS_ACCESS_KEY_ID=made-up AWS_SECRET_ACCESS_KEY=made-up",
        "ANTHROPIC_BEDROCK_BASE_URL",
        "/model/eu.anthropic.claude-haiku",
    ),
    (
        "CLAUDE_CODE_USE_VERTEX=1 CLAUDE_CODE_SKIP_VERTEX_AUTH=1 ANTHROPIC_VERTEX_PROJECT_ID=ours \
         CLOUD_ML_REGION=global VERTEX_REGION_CLAUDE_HAIKU_4_5=europe-west1",
        "ANTHROPIC_VERTEX_BASE_URL",
        "/projects/ours/locations/europe-west1/",
    ),
    ("CLAUDE_CODE_USE_FOUNDRY=1 ANTHROPIC_FOUNDRY_API_KEY=made-up", "ANTHROPIC_FOUNDRY_BASE_URL", "/messages"),
];

fn pairs(variables: &str) -> impl Iterator<Item = (&str, &str)> {
    variables.split_whitespace().filter_map(|pair| pair.split_once('='))
}

/// Bedrock's stream has a binary form that the scripted model lacks, so it refuses the task.
fn cloud() -> ScriptedModel {
    ScriptedModel::start(|request| match request.path.contains("/invoke") {
        true => ModelReply::error(403, "no"),
        false => obliging(request),
    })
}

/// The paths of the requests that held the source.
fn got_the_source(model: &ScriptedModel) -> Vec<String> {
    let requests = model.requests().into_iter().filter(|request| request.body.to_string().contains(SOURCE));
    requests.map(|request| request.path.clone()).collect()
}

#[test]
#[ignore = "needs the real clients"]
fn claude_asks_the_cloud_that_the_shell_names() {
    for (variables, address, path) in CLOUDS {
        let ((home, anthropic), cloud) = (setup("claude", obliging), cloud());
        // An answer from another service must not come out of the cache either.
        home.json(0, &QUESTION);
        anthropic.take_requests();
        let ran = home.command(&QUESTION).envs(pairs(variables)).env(address, cloud.base_url()).output().unwrap();
        assert!(got_the_source(&cloud).first().is_some_and(|sent| sent.contains(path)), "{address}: {ran:?}");
        assert!(anthropic.requests().is_empty() && (ran.status.success() || address.contains("BEDROCK")), "{ran:?}");
    }
}

#[test]
#[ignore = "needs the real clients"]
fn claude_asks_that_cloud_too_when_codex_starts_the_server() {
    let by_install = |home: &Home| drop(home.json(0, &["install", "codex"]));
    let by_plugin = |home: &Home| {
        symlink(home.binary(), home.path().join("bin/delegate")).unwrap();
        let codex = || home.program(link_client(home, "codex"));
        let repository = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
        assert!(codex().args(["plugin", "marketplace", "add"]).arg(repository).output().unwrap().status.success());
        assert!(codex().args(["plugin", "add", "delegate@delegate"]).output().unwrap().status.success());
    };
    for connect in [by_install as fn(&Home), by_plugin] {
        let (home, anthropic) = setup("claude", obliging);
        let lead = ScriptedModel::start(|request| match request.tool_results().len() {
            0 => ModelReply::mcp_call("delegate", "delegate", task(SOURCE)),
            _ => ModelReply::text("Done."),
        });
        real::install_codex(&home, &lead, "");
        // The worker is chosen after the host was connected.
        connect(home.configure("auto", ""));
        home.configure("claude", "");
        for (variables, address, path) in CLOUDS {
            let (cloud, mut codex) = (cloud(), real::codex_exec(&home, "When is the launch?"));
            let ran = codex.envs(pairs(variables)).env(address, cloud.base_url()).output().unwrap();
            assert!(got_the_source(&cloud).first().is_some_and(|sent| sent.contains(path)), "{address}: {ran:?}");
        }
        assert!(anthropic.requests().is_empty());
    }
}

#[test]
#[ignore = "needs the real clients"]
fn codex_asks_the_local_server_that_the_shell_names() {
    let (home, model) = setup("codex", obliging);
    write_in(&home, ".codex/config.toml", "model_provider = 'ollama'\n[analytics]\nenabled = false");
    home.configure("codex", "[workers.codex]\nmodel = 'small'");
    let ran = home.command(&QUESTION).env("CODEX_OSS_BASE_URL", model.base_url()).output().unwrap();
    assert!(ran.status.success() && got_the_source(&model).len() == 1, "{ran:?}");
}

#[test]
#[ignore = "needs the real clients"]
fn codebuddy_asks_the_service_that_its_settings_name() {
    let model = ScriptedModel::start(obliging);
    for mut settings in [
        json!({"env": {"CODEBUDDY_BASE_URL": model.base_url()}}),
        json!({"endpoint": model.base_url(), "env": {"CODEBUDDY_INTERNET_ENVIRONMENT": "selfhosted"}}),
    ] {
        let home = crate::home();
        link_client(home.configure("codebuddy", "[workers.codebuddy]\nmodel = 'deepseek-v4.1-flash'"), "codebuddy");
        settings["env"]["CODEBUDDY_API_KEY"] = "made-up".into();
        write_in(&home, ".codebuddy/settings.json", &settings.to_string());
        home.json(0, &QUESTION);
        assert_eq!(got_the_source(&model).len(), 1, "{settings}");
        model.take_requests();
    }
}
