//! How the program is found, and what it is given.

use std::fs;

use delegate_backend_codebuddy::CodeBuddySettings;
use delegate_backend_codebuddy::{CodeBuddy, Event, Installation, Launch};
use delegate_conformance::Suite;
use delegate_core::chat::SYSTEM_PROMPT;
use delegate_tests::{FakeCodeBuddy, Ran, wait_until};
use serde_json::json;

use super::{FAKE, SOURCE, settings, setup, worker};

#[tokio::test]
async fn it_keeps_the_rules_of_every_worker() {
    let (_home, fake) = setup("");
    let (_other_home, stalled) = setup("");
    let slow = CodeBuddy::new("slow", &CodeBuddySettings { model: Some("stalled".into()), ..settings(&stalled) });
    Suite::new(worker(&fake)).slow(slow, move |_| stalled.busy().len()).run().await.unwrap();
}

#[test]
fn auto_takes_it_once_it_is_installed_and_only_a_task_starts_it() {
    let home = crate::home();
    home.configure("auto", "");
    let question = ["run", "--text", SOURCE, "What colour is the door?"];
    assert_eq!(home.json(0, &question)["worker"], "excerpt");
    let refusal = home.json(3, &[&question[..], &["--worker", "codebuddy"]].concat());
    assert_eq!(refusal["code"], "worker_not_found");
    assert!(refusal["action"].as_str().unwrap().contains("npm install -g @tencent-ai/codebuddy-code"));

    let fake = FakeCodeBuddy::install(&home, FAKE, "codebuddy");
    home.json(0, &["status"]);
    home.json(0, &[&question[..], &["--dry-run"]].concat());
    assert!(fake.processes().is_empty());
    let outcome = home.json(0, &question);
    assert_eq!((&outcome["worker"], &outcome["model"]), (&json!("codebuddy"), &json!("fake")));
    assert_eq!(outcome["evidence"][0]["quote"], SOURCE);
    assert_eq!(outcome["usage"], json!({"calls": 1, "input_tokens": 100, "output_tokens": 10, "credits": null}));
    fake.wait_until_gone();
    assert_eq!(fake.processes().len(), 1, "one command needs no spare");
}

#[test]
fn a_batch_shim_in_a_folder_with_a_space_starts_node_on_the_script() {
    let home = crate::home();
    home.configure("codebuddy", "");
    let node = FakeCodeBuddy::install(&home, FAKE, "node");
    let npm = home.path().join("Program Files");
    let script = ["node_modules", "@tencent-ai", "codebuddy-code", "bin", "codebuddy"];
    let shim = format!("@ECHO off\r\n\"%_prog%\" \"%dp0%\\{}\" %*\r\n", script.join("\\"));
    let script = script.iter().fold(npm.clone(), |path, name| path.join(name));
    fs::create_dir_all(script.parent().unwrap()).unwrap();
    fs::write(&script, "#!/usr/bin/env node\n").unwrap();
    fs::write(npm.join("codebuddy.cmd"), shim).unwrap();

    let path = std::env::join_paths([npm, home.path().join("bin")]).unwrap();
    let ran = Ran::from(home.command(&["run", "--text", SOURCE, "Colour?"]).env("PATH", path).output().unwrap());
    assert_eq!(ran.code, 0, "{ran:?}");
    let arguments = node.processes().remove(0).start["arguments"].take();
    let arguments = arguments.as_array().unwrap();
    assert!(arguments.contains(&json!(script)) && arguments.contains(&json!(SYSTEM_PROMPT)), "{arguments:?}");
}

#[test]
fn a_node_that_refuses_our_flags_is_started_without_them() {
    let home = crate::home();
    let node = FakeCodeBuddy::install(&home, FAKE, "node");
    let script = home.write("codebuddy.js", "");
    home.configure("codebuddy", &format!("[workers.codebuddy]\ncommand = '{}'", script.display()));
    let outcome = home.json(0, &["run", "--model", "on-an-old-node", "--text", SOURCE, "Colour?"]);
    assert_eq!((&outcome["usage"]["calls"], node.processes().len()), (&json!(1), 2));
}

#[test]
fn with_no_model_set_it_asks_a_cheap_one_that_its_edition_lists() {
    for (listed, asked) in
        [("default-model deepseek-v4.1-flash", "deepseek-v4.1-flash"), ("default glm-4.7", "glm-4.7")]
    {
        let (home, fake) = setup("[workers.codebuddy]\npass_env = ['FAKE_MODELS']");
        let ran =
            Ran::from(home.command(&["run", "--text", SOURCE, "Colour?"]).env("FAKE_MODELS", listed).output().unwrap());
        assert_eq!(ran.code, 0, "{ran:?}");
        let prompted = fake.processes().into_iter().find(|process| !process.prompts.is_empty()).unwrap();
        assert!(prompted.start["arguments"].as_array().unwrap().contains(&json!(format!("--model={asked}"))));
        assert!(home.run(&["status"]).stdout.contains("deepseek-v4.1-flash"));
    }
}

#[test]
fn a_project_cannot_supply_the_program() {
    let (home, fake) = setup("");
    fs::rename(&fake.path, home.project().join(fake.path.file_name().unwrap())).unwrap();
    let mut command = home.command(&["--json", "run", "--text", SOURCE, "Colour?"]);
    assert_eq!(Ran::from(command.env("PATH", ".").output().unwrap()).json()["code"], "worker_not_found");
}

#[test]
fn it_gets_the_text_on_stdin_an_empty_folder_and_few_variables() {
    let (home, fake) = setup("part_chars = 300000\n[workers.codebuddy]\npass_env = ['ASKED_FOR', 'DISABLE_TELEMETRY']");
    let text = format!("{SOURCE}\n{}", "门是绿色的 😀 CANARY.\n".repeat(7_500));
    assert!(text.len() > 200_000);
    home.write("big.md", &text);
    let mut command = home.command(&["run", "What colour, CANARY?", "big.md"]);
    command.envs(["MADE_UP_SECRET", "SERVER__PORT", "NODE_OPTIONS"].map(|name| (name, "CANARY")));
    command.envs(["ASKED_FOR", "HTTPS_PROXY", "DISABLE_TELEMETRY"].map(|name| (name, "given")));
    assert_eq!(Ran::from(command.output().unwrap()).code, 0);

    let process = fake.processes().remove(0);
    assert!(process.prompts[0].starts_with("Task: ") && process.prompts[0].contains(&text));
    assert!(!process.start.to_string().contains("CANARY"), "{}", process.start);
    let variables = ["ASKED_FOR", "HTTPS_PROXY", "DISABLE_TELEMETRY"].map(|name| &process.start["environment"][name]);
    assert_eq!(variables, ["given", "given", "1"]);
    assert_eq!(process.start["files"], 0);
    assert!(process.start["folder"].as_str().unwrap().starts_with(home.path().join("tmp").to_str().unwrap()));
}

#[tokio::test]
async fn a_process_with_tools_works_in_the_given_folder_and_leaves_it() {
    let (home, fake) = setup("");
    let launch = Launch::new(&settings(&fake)).tools("Read").folder(home.project()).args(["two\nlines"]);
    let mut process = launch.spawn(&Installation::find("codebuddy", &settings(&fake)).unwrap()).unwrap();
    process.ready().await.unwrap();
    process.send_prompt("Instruction: fork and hang").await.unwrap();
    assert_eq!(process.next_event().await.unwrap(), Event::Attempt);
    wait_until("it has forked", || fake.processes().len() == 2);
    let start = fake.processes().into_iter().find(|process| !process.prompts.is_empty()).unwrap().start;
    assert_eq!(start["folder"], json!(home.project()));
    assert_eq!(start["arguments"].as_array().unwrap().last().unwrap(), "two\nlines");

    drop(process);
    wait_until("both are gone", || fake.processes().iter().all(|process| !process.is_alive));
    assert!(home.project().is_dir());
}

#[test]
#[cfg(unix)]
fn folders_that_a_power_cut_left_are_removed() {
    let (home, _fake) = setup("");
    let [old, recent] = ["old", "recent"].map(|name| home.path().join(format!("tmp/delegate-worker-{name}")));
    [&old, &recent].into_iter().try_for_each(fs::create_dir).unwrap();
    fs::File::open(&old).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    let mut server = home.mcp();
    assert!(!server.call("delegate", super::task("Colour?")).is_error);
    wait_until("the old folder is gone", || !old.exists());
    assert!(recent.exists());
}
