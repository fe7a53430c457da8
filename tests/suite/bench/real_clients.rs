//! An experiment through the real Codex and CodeBuddy, whose scripted models count the requests that they receive.
//!
//! It makes one English and one Chinese pair, or all 12 if `DELEGATE_TEST_ALL_PAIRS` is set.

use std::collections::BTreeMap;
use std::os::unix::fs::symlink;
use std::sync::{Arc, Mutex};
use std::{env, fs};

use delegate_experiment::scripted;
use delegate_tests::{Home, ModelReply, ModelRequest, ScriptedModel, real};
use serde_json::{Value, json};

use super::{assert_tables_agree, read, report};
use crate::home;

/// About the most that Codex shows its model of one command's output.
const PIECE_BYTES: usize = 36_000;

const SUBAGENT_MODEL: &str = "gpt-5.5";

/// The tokens that a server has charged, by who asked.
type Bill = Arc<Mutex<BTreeMap<&'static str, u64>>>;

/// Who asks, what they are told, and the text of that.
type Turn = (&'static str, ModelReply, String);

fn tokens(text: &str) -> u64 {
    tiktoken_rs::o200k_base_singleton().encode_ordinary(text).len() as u64
}

/// The tokens of all keys and strings in a request.
fn tokens_in(value: &Value) -> u64 {
    match value {
        Value::String(text) => tokens(text),
        Value::Array(items) => items.iter().map(tokens_in).sum(),
        Value::Object(fields) => fields.iter().map(|(key, value)| tokens(key) + tokens_in(value)).sum(),
        _ => 1,
    }
}

fn billing(bill: &Bill, script: fn(&ModelRequest) -> Turn) -> ScriptedModel {
    let bill = Arc::clone(bill);
    ScriptedModel::start(move |request| {
        let (who, reply, said) = script(request);
        let input: u64 =
            ["instructions", "tools", "input", "messages"].iter().map(|key| tokens_in(&request.body[key])).sum();
        *bill.lock().unwrap().entry(who).or_default() += input + tokens(&said);
        reply.usage(input, tokens(&said))
    })
}

fn worker(request: &ModelRequest) -> Turn {
    let reply = scripted::worker_reply(&request.prompt());
    ("worker", ModelReply::text(&reply), reply)
}

/// Does as its prompt says, and answers from its tool results alone.
fn lead(request: &ModelRequest) -> Turn {
    let (prompt, results) = (request.prompt(), request.tool_results());
    let call = |who, server: &str, tool, arguments: Value| {
        (who, ModelReply::namespaced_call(server, tool, arguments.clone()), arguments.to_string())
    };
    let who = match () {
        () if request.body["model"] == SUBAGENT_MODEL => {
            return ("subagent", ModelReply::text("Unsure."), "Unsure.".into());
        }
        () if prompt.contains("`delegate`") => "B",
        () if prompt.contains("sub-agent") => "C",
        () => "A",
    };
    let files = prompt.lines().filter_map(|line| line.strip_prefix("- ")?.strip_suffix(" bytes)")?.split_once(" ("));
    let (names, sizes): (Vec<_>, Vec<usize>) = files.map(|(name, size)| (name, size.parse::<usize>().unwrap())).unzip();
    let (from, questions) = (results.len() * PIECE_BYTES, prompt.split("\n\n").nth(1).unwrap());
    match (who, results.len()) {
        ("A", _) if from < sizes.iter().sum() => {
            let lines = format!("{{n += length + 1}} n > {from} && n <= {from} + {PIECE_BYTES}");
            let command = format!("LC_ALL=C /usr/bin/awk '{lines} {{if (FNR == 1) print FILENAME; print}}' *.md");
            let script = format!("text((await tools.exec_command({})).output)", json!({"cmd": command}));
            (who, ModelReply::exec(&script), script)
        }
        ("B", 0) => {
            let task = json!({"instruction": questions, "kind": "extract", "risk": "low", "files": names});
            call(who, "mcp__delegate", "delegate", task)
        }
        ("C", 0) => {
            let task = json!({"task_name": "read", "message": questions, "fork_turns": "none"});
            call(who, "collaboration", "spawn_agent", task)
        }
        ("C", 1) => call(who, "collaboration", "wait_agent", json!({})),
        _ => {
            let answer = scripted::answer(&prompt, &results.join("\n"));
            (who, ModelReply::text(&answer), answer)
        }
    }
}

/// A user who is logged in to Codex, and has `delegate`, a skill and instructions of their own in it.
fn user(lead: &ScriptedModel) -> Home {
    let home = home();
    let server = format!("[mcp_servers.delegate]\ncommand = '{}'\nargs = ['mcp']", home.binary().display());
    real::install_codex(&home, lead, &server);
    let config = fs::read_to_string(home.path().join(".codex/config.toml")).unwrap();
    real::write_in(&home, ".codex/config.toml", &config.replace("wire_api", "requires_openai_auth = true\nwire_api"));
    real::write_in(&home, ".codex/auth.json", r#"{"OPENAI_API_KEY": "made-up-login"}"#);
    real::write_in(&home, ".codex/AGENTS.md", "USERS-OWN instructions");
    real::write_in(&home, ".agents/skills/own/SKILL.md", "---\nname: USERS-OWN\ndescription: A skill.\n---\n");
    // Codex runs commands in a shell that it looks for on PATH.
    symlink("/bin/sh", home.path().join("bin/sh")).unwrap();
    home
}

fn keep_tasks(home: &Home, kept: &[&str]) {
    for task in fs::read_dir(home.project().join("e/tasks")).unwrap().map(|entry| entry.unwrap().path()) {
        if !kept.iter().any(|name| task.file_stem().unwrap() == *name) {
            fs::remove_file(task).unwrap();
        }
    }
}

fn total(report: &Value, arm: &str, role: &str) -> u64 {
    ["input_tokens", "output_tokens"].iter().map(|key| report["totals"][arm][role][key].as_u64().unwrap()).sum()
}

#[test]
#[ignore = "needs the real clients"]
fn at_100k_characters_delegating_takes_at_most_a_third_of_the_tokens_of_reading() {
    let bill = Bill::default();
    let (lead, worker) = (billing(&bill, lead), billing(&bill, worker));
    let home = user(&lead);
    real::use_codebuddy(&home, &worker, "");
    home.json(0, &["bench", "init", "e", "--size", "100k"]);
    home.write("e/plan.toml", "scripted = true");
    if env::var_os("DELEGATE_TEST_ALL_PAIRS").is_none() {
        keep_tasks(&home, &["extraction-1-en", "summary-2-zh"]);
    }
    home.json(0, &["bench", "freeze", "e"]);
    home.json(0, &["bench", "run", "e"]);
    println!("{}", read(&home, "report/report.md"));

    let (report, bill) = (report(&home), bill.lock().unwrap());
    let decision = if report["pairs"] == 12 { "pilot_go" } else { "inconclusive" };
    assert_eq!((&report["decision"], &report["b_delegated"]), (&decision.into(), &report["pairs"]));
    assert!(report["runs"].as_array().unwrap().iter().all(|run| run["quality_score"] == 100.0));
    assert!(report["tasks"].as_array().unwrap().iter().all(|task| task["saving"].as_f64() >= Some(2.0 / 3.0)));
    let reported = [total(&report, "A", "lead"), total(&report, "B", "lead"), total(&report, "B", "worker")];
    assert_eq!(reported, [bill["A"], bill["B"], bill["worker"]]);
    assert_tables_agree(&home);

    for request in lead.requests() {
        let body = request.body.to_string();
        assert_eq!(request.headers["authorization"], "Bearer made-up-login");
        assert!(!body.contains("USERS-OWN") && !body.contains("spawn_agent"));
        assert_eq!(body.contains("mcp__delegate"), request.prompt().contains("`delegate`"));
    }
}

#[test]
#[ignore = "needs the real clients"]
fn a_missing_login_costs_no_run_and_a_subagent_is_counted_apart() {
    let bill = Bill::default();
    let lead = billing(&bill, lead);
    let home = user(&lead);
    home.json(0, &["bench", "init", "e", "--size", "10k"]);
    home.write("e/plan.toml", format!("lead.subagent_model = '{SUBAGENT_MODEL}'"));
    keep_tasks(&home, &["extraction-1-en"]);
    home.json(0, &["bench", "freeze", "e"]);

    let (login, aside) = (home.path().join(".codex/auth.json"), home.path().join("auth.json"));
    fs::rename(&login, &aside).unwrap();
    assert_eq!(home.json(3, &["bench", "run", "e"])["code"], "login_required");
    fs::rename(&aside, &login).unwrap();

    home.json(0, &["bench", "run", "e"]);
    let (report, bill) = (report(&home), bill.lock().unwrap());
    assert_eq!([total(&report, "C", "lead"), total(&report, "C", "subagent")], [bill["C"], bill["subagent"]]);
}
