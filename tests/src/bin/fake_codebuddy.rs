//! Speaks CodeBuddy's `stream-json`, and misbehaves on request.
//!
//! A task's instruction names the fault, as in [`misbehave`]. Any other task gets a good answer.
//! A fault at start-up is named as the model. Each process keeps records in `fake`, beside the
//! folder that the program is installed in, and holds a lock there for as long as it lives.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{Write, stdin, stdout};
use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::time::Duration;
use std::{env, thread};

use delegate_tests::{ModelReply, PATIENCE, wait_until};
use serde_json::{Value, json};

fn main() {
    let arguments: Vec<String> = env::args().collect();
    let program = Path::new(&arguments[0]);
    let record = record_of(program, process::id());
    let _alive = register(&record, &arguments[1..]);
    let has = |argument: &str| arguments.iter().any(|given| given == argument);
    if has("--sleep") {
        hang();
    }
    if has("--model=on-an-old-node") && has("--no-maglev") {
        eprintln!("node: bad option: --no-maglev");
        process::exit(9);
    }
    if has("--model=too-old") {
        eprintln!("error: unknown option '--no-session-persistence' CANARY");
        process::exit(1);
    }
    for line in stdin().lines() {
        let message: Value = serde_json::from_str(&line.unwrap()).unwrap();
        let Some(prompt) = message["message"]["content"].as_str() else {
            let listed = env::var("FAKE_MODELS").unwrap_or_default();
            let models: Vec<_> = listed.split_whitespace().map(|id| json!({"id": id})).collect();
            let response =
                json!({"subtype": "success", "request_id": message["request_id"], "response": {"models": models}});
            println!("{}", json!({"type": "control_response", "response": response}));
            continue;
        };
        let mut prompts = File::options().create(true).append(true).open(record.with_extension("prompts")).unwrap();
        prompts.write_all(format!("{}\n", json!(prompt)).as_bytes()).unwrap();
        println!("{}", json!({"type": "system", "subtype": "init"}));
        let instruction = prompt.rsplit("Instruction: ").next().unwrap();
        misbehave(if has("--model=stalled") { "hang" } else { instruction }, program);
        let (text, usage) = (ModelReply::obliging_text(prompt), json!({"input_tokens": 100, "output_tokens": 10}));
        let message = json!({"model": "fake", "content": [{"type": "text", "text": text}], "usage": usage});
        println!("{}", json!({"type": "assistant", "message": message}));
        println!("{}", json!({"type": "result", "subtype": "success", "result": text, "usage": usage}));
    }
}

/// Returns if the task is still to be answered.
fn misbehave(fault: &str, program: &Path) {
    match fault {
        "hang" => hang(),
        "wait for the gate" => wait_until("the gate opens", || record_of(program, 0).with_file_name("gate").exists()),
        "fork and answer" => fork(program),
        "fork and hang" => {
            fork(program);
            hang();
        }
        "fork and exit" => {
            fork(program);
            process::exit(0);
        }
        "exit" => process::exit(0),
        "exit with an error" => {
            let errors = ["Authentication required. CANARY"];
            println!("{}", json!({"type": "result", "is_error": true, "errors": errors}));
            process::exit(0);
        }
        "die mid-line" => {
            eprintln!("CANARY");
            print!(r#"{{"type":"result","subtype":"success","result":"CANARY"#);
            stdout().flush().unwrap();
            process::exit(1);
        }
        "write invalid UTF-8" => {
            stdout().write_all(b"{\"type\":\"result\",\"subtype\":\"success\",\"result\":\"CANARY\xFF\"}\n").unwrap();
            hang();
        }
        "flood one line" => flood(&"CANARY".repeat(10_000)),
        "flood lines" => flood(&format!("{}\n", "CANARY".repeat(10_000))),
        "flood standard error" => eprintln!("{}", "CANARY".repeat(500_000)),
        _ => {}
    }
}

fn record_of(program: &Path, id: u32) -> PathBuf {
    program.parent().unwrap().with_file_name("fake").join(format!("{id}.json"))
}

fn register(record: &Path, arguments: &[String]) -> File {
    let lock = File::create(record.with_extension("lock")).unwrap();
    lock.lock().unwrap();
    let start = json!({
        "arguments": arguments,
        "environment": env::vars().collect::<BTreeMap<_, _>>(),
        "folder": env::current_dir().unwrap(),
        "files": fs::read_dir(".").unwrap().count(),
    });
    fs::write(record.with_extension("new"), start.to_string()).unwrap();
    fs::rename(record.with_extension("new"), record).unwrap();
    lock
}

/// Starts a process that holds our pipes and sleeps. On Unix it ignores SIGTERM.
#[expect(clippy::zombie_processes, reason = "the sleeper is there to be left behind")]
fn fork(program: &Path) {
    let mut command = Command::new(if cfg!(unix) { Path::new("/bin/sh") } else { program });
    if cfg!(unix) {
        command.args(["-c", r#"trap '' TERM; exec "$0" "$@""#]).arg(program);
    }
    let sleeper = command.arg("--sleep").spawn().unwrap();
    wait_until("the sleeper runs", || record_of(program, sleeper.id()).exists());
}

/// Outlasts any test's patience, but not a failed test run.
fn hang() -> ! {
    thread::sleep(2 * PATIENCE + Duration::from_secs(10));
    process::exit(1)
}

fn flood(text: &str) -> ! {
    while stdout().write_all(text.as_bytes()).is_ok() {}
    hang()
}
