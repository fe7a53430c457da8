//! Limits, failures and `full` access with the real CodeBuddy.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Stdio;

use delegate_tests::real::{self, codebuddy_processes};
use delegate_tests::{Home, ModelReply, Ran, wait_until};
use serde_json::json;

use super::{scratch_copies, with_real_codebuddy};

fn write_a_file() -> ModelReply {
    ModelReply::tool_call("Write", json!({ "file_path": "new.txt", "content": "so far\n" }))
}

/// Long enough for CodeBuddy to start and make its first calls on a loaded machine.
const TIMEOUT_SECONDS: u64 = 20;

#[test]
#[ignore = "needs the real clients"]
fn a_timeout_gives_the_output_and_patch_so_far_and_tools_show_as_progress() {
    let (home, model) = with_real_codebuddy("edit", "", |_| {
        vec![write_a_file(), ModelReply::text("I have written").finish_reason("length"), ModelReply::hang()]
    });
    let mut client = home.mcp();
    let arguments = json!({ "prompt": "Write.", "access": "edit", "timeout_seconds": TIMEOUT_SECONDS });
    let call = json!({ "name": "run_agent", "arguments": arguments, "_meta": { "progressToken": 1 } });
    let call = client.begin("tools/call", call);
    client.receive(|message| message["params"]["message"] == "Write new.txt");
    let reply = client.reply(call).text;
    for expected in ["Partial draft", "3 requests", "> I have written\n", "Incomplete (timeout)", "\n+so far\n"] {
        assert!(reply.contains(expected), "{reply}");
    }
    wait_until("CodeBuddy is gone", || model.hanging() == 0 && codebuddy_processes(&home).is_empty());
    assert_eq!((model.requests().len(), scratch_copies(&home)), (3, 0));
    home.json(0, &["apply", super::id_in(&reply)]);
    assert_eq!(fs::read_to_string(home.project().join("new.txt")).unwrap(), "so far\n");
}

#[test]
#[ignore = "needs the real clients"]
fn a_model_that_never_stops_is_cut_off_at_the_cap() {
    let (home, model) = with_real_codebuddy("edit", "agent_max_turns = 3", |_| {
        vec![write_a_file(), ModelReply::tool_call("Glob", json!({ "pattern": "*" }))]
    });
    let result = home.json(4, &["agent", "--access", "edit", "Go on."]);
    assert_eq!(
        (&result["cause"]["code"], &result["patch"]["files"][0]["path"]),
        (&json!("turn_limit"), &json!("new.txt"))
    );
    assert_eq!((model.requests().len(), &home.json(0, &["usage"])["calls"]), (3, &json!(3)));
}

#[test]
#[ignore = "needs the real clients"]
fn an_answer_must_fit_the_schema_and_gets_one_repair() {
    let (home, model) = with_real_codebuddy("read", "", |_| {
        let cut = ModelReply::text("```json\n{\"files\"").finish_reason("length");
        vec![ModelReply::text("There are two."), cut, ModelReply::text(": 2}\n```"), ModelReply::text("{}")]
    });
    home.write("schema.json", json!({ "type": "object", "required": ["files"] }).to_string());
    let count = ["agent", "--schema", "schema.json", "Count the files."];
    let result = home.json(0, &count);
    assert_eq!((&result["value"], &result["usage"]["calls"]), (&json!({ "files": 2 }), &json!(3)));
    assert_eq!((&home.json(1, &count)["code"], model.requests().len()), (&json!("malformed_reply"), 5));
}

#[test]
#[ignore = "needs the real clients"]
fn the_fallback_model_takes_over_and_a_late_failure_keeps_the_patch() {
    let (home, model) = with_real_codebuddy("edit", "", |_| {
        vec![ModelReply::error(429, "insufficient_quota"), write_a_file(), ModelReply::error(401, "CANARY")]
    });
    let result = home.json(4, &["agent", "--access", "edit", "--fallback-model", real::OTHER_MODEL, "Write."]);
    assert_eq!((&result["cause"]["code"], &result["patch"]["state"]), (&json!("login_required"), &json!("unapplied")));
    assert_eq!(model.requests()[1].body["model"], real::OTHER_MODEL);
    assert_eq!(result["usage"]["calls"], model.requests().len());
    assert!(!result.to_string().contains("CANARY"), "{result}");
}

#[test]
#[ignore = "needs the real clients"]
fn a_subagents_requests_count_and_its_words_are_not_the_answer() {
    let (home, model) = with_real_codebuddy("full", "", |_| {
        let job = json!({ "description": "Count", "prompt": "Count.", "subagent_type": "general-purpose" });
        vec![ModelReply::tool_call("Agent", job), ModelReply::text("I count 1"), ModelReply::text("2 files.")]
    });
    let result = home.json(0, &["agent", "--access", "full", "Count the files."]);
    assert_eq!((&result["answer"], &result["usage"]["calls"]), (&json!("2 files."), &json!(3)));
    assert_eq!(model.requests().len(), 3);
}

/// The sleepers that have written their ids into the project, and still live.
fn sleepers(home: &Home) -> usize {
    let ids = fs::read_to_string(home.project().join("ids")).unwrap_or_default();
    ids.lines()
        .filter(|id| fs::read(format!("/proc/{id}/cmdline")).is_ok_and(|line| line.starts_with(b"sleep")))
        .count()
}

#[test]
#[ignore = "needs the real clients"]
fn full_access_has_a_shell_in_place_whose_children_end_with_the_task() {
    for is_crash in [false, true] {
        let (home, _model) = with_real_codebuddy("full", "", |_| {
            let sleeper = "bash -c 'trap \"\" TERM; echo $$ >> ids; exec sleep 200'";
            [format!("{sleeper} &> out & setsid -f {sleeper} &> out"), sleeper.to_owned()]
                .map(|command| ModelReply::tool_call("Bash", json!({ "command": command })))
                .into()
        });
        for program in ["bash", "sh", "sleep", "setsid"] {
            symlink(format!("/usr/bin/{program}"), home.path().join("bin").join(program)).unwrap();
        }
        let timeout = TIMEOUT_SECONDS.to_string();
        let mut command =
            home.command(&["--json", "agent", "--access", "full", "--timeout-seconds", &timeout, "Sleep."]);
        let mut command = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        wait_until("three sleepers run", || sleepers(&home) == 3);
        if is_crash {
            command.kill().unwrap();
        }
        let ran = Ran::from(command.wait_with_output().unwrap());
        assert!(is_crash || (ran.code == 4 && ran.json()["cause"]["code"] == "timeout"), "{ran:?}");
        wait_until("nothing is left", || sleepers(&home) == 0 && codebuddy_processes(&home).is_empty());
        assert!(home.project().join("ids").exists());
    }
}

#[test]
#[ignore = "needs the real clients"]
fn a_full_tasks_long_tool_results_go_with_it_even_after_a_crash() {
    for is_crash in [false, true] {
        let (home, model) = with_real_codebuddy("full", "", |_| {
            let search = json!({ "pattern": "CANARY", "output_mode": "content", "head_limit": 5_000 });
            vec![ModelReply::tool_call("Grep", search), ModelReply::hang()]
        });
        home.write("a.txt", format!("CANARY {}\n", "word ".repeat(40)).repeat(2_000));
        let projects = home.path().join(".codebuddy/projects");
        let sessions =
            || fs::read_dir(&projects).into_iter().flatten().flat_map(|at| fs::read_dir(at.unwrap().path())).flatten();
        let mut command = home.command(&["agent", "--access", "full", "Search."]);
        let mut command = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        wait_until("the model has the result", || model.hanging() == 1);
        assert!(sessions().any(|session| session.unwrap().path().join("tool-results").exists()));
        if is_crash {
            command.kill().unwrap();
        } else {
            home.json(0, &["roots", "add", ".", "--agent", "none"]);
        }
        command.wait().unwrap();
        if is_crash {
            wait_until("CodeBuddy is gone", || codebuddy_processes(&home).is_empty());
            home.json(0, &["usage"]);
        }
        assert_eq!(sessions().count(), 0);
    }
}

#[test]
#[ignore = "needs the real clients"]
fn an_edit_leaves_the_other_lines_of_a_file_with_doubled_carriage_returns() {
    let (home, _model) = with_real_codebuddy("edit", "", |_| {
        let edit = json!({ "file_path": "a.txt", "old_string": "two", "new_string": "TWO" });
        let read = ModelReply::tool_call("Read", json!({ "file_path": "a.txt" }));
        vec![read, ModelReply::tool_call("Edit", edit), ModelReply::text("Done.")]
    });
    let before = "one\r\r\ntwo\r\r\n10%\r20%\r\nfour\n";
    let file = home.write("a.txt", before);
    let result = home.json(0, &["agent", "--access", "edit", "Edit."]);
    home.json(0, &["apply", result["id"].as_str().unwrap()]);
    assert_eq!(fs::read_to_string(file).unwrap(), before.replace("two", "TWO"));
}
