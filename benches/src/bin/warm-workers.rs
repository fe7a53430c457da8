//! A warm task through the `codex` and `claude` workers, beside a fresh run of the same program with
//! its default flags. The model is scripted and answers at once. It needs `tests/clients` and no network:
//!
//! `unshare -n sh -c 'ip link set lo up && target/release/warm-workers'`

use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use delegate_benches::{delegate_binary, median, shown, time};
use delegate_tests::{Home, ModelReply, Ran, ScriptedModel, real};
use serde_json::json;

const FACT: &str = "The launch moved to 14 March.";
const ROUNDS: usize = 9;

/// Long enough for a spare to start, and for a fresh process to leave nothing running.
const SETTLE: Duration = Duration::from_millis(800);

fn main() {
    println!("| Worker | Warm task | Fresh run | Share | Bytes beyond the task | Fresh run's | Share |");
    println!("|---|---|---|---|---|---|---|");
    for worker in ["codex", "claude"] {
        compare(worker);
    }
}

fn compare(worker: &str) {
    let reply = json!({"answer": FACT, "evidence": [{"source": "a.md", "quote": FACT}]}).to_string();
    let (home, model) = (Home::new(delegate_binary()), ScriptedModel::start(move |_| ModelReply::text(&reply)));
    let source = format!("{}{FACT}\n", "The committee met again and went through the open points. ".repeat(70));
    home.configure(worker, "").write("a.md", &source);
    let fresh_run = |prompt: &str| -> Command {
        if worker == "codex" {
            return real::codex_exec(&home, prompt);
        }
        let mut command = home.program(real::link_client(&home, "claude"));
        command.args(["-p", prompt]);
        command
    };
    match worker {
        "codex" => real::install_codex(&home, &model, ""),
        _ => real::install_claude(&home, &model, json!({})),
    };

    // The task is the source and the question. Our own prompt counts as bytes beyond it.
    let mut server = home.mcp();
    let (mut warm, mut fresh) = (Vec::new(), Vec::new());
    for round in 0..=ROUNDS {
        let question = format!("When is launch {round}?");
        let prompt = format!("{source}{question}");
        let measure = |run: &mut dyn FnMut() -> String| {
            sleep(SETTLE);
            let took = time(|| assert!(run().contains(FACT)));
            (took, model.take_requests().iter().map(|request| request.bytes).sum::<usize>() - prompt.len())
        };
        let task = json!({"instruction": question, "kind": "extract", "risk": "low", "files": ["a.md"]});
        warm.push(measure(&mut || server.call("delegate", task.clone()).text));
        fresh.push(measure(&mut || Ran::from(fresh_run(&prompt).output().unwrap()).stdout));
    }
    // The first round starts the worker, and fills both sides' caches on disk.
    let [(warm_time, warm_bytes), (fresh_time, fresh_bytes)] = [&warm[1..], &fresh[1..]]
        .map(|rounds| (median(rounds.iter().map(|round| round.0)), median(rounds.iter().map(|round| round.1))));
    println!(
        "| {worker} | {} | {} | {:.0}% | {warm_bytes} | {fresh_bytes} | {:.0}% |",
        shown(warm_time),
        shown(fresh_time),
        100.0 * warm_time.div_duration_f64(fresh_time),
        100.0 * warm_bytes as f64 / fresh_bytes as f64,
    );
}
