//! The real Codex and Claude Code as workers, each asking a scripted model. What holds for both is here.

mod claude;
mod codex;
mod providers;

use std::fs;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use delegate_backend_claude::Claude;
use delegate_backend_codex::{Codex, CodexSettings};
use delegate_conformance::Suite;
use delegate_core::Worker;
use delegate_tests::real::{self, worker_processes};
use delegate_tests::{Home, ModelReply, ModelRequest, Ran, ScriptedModel, wait_until};
use serde_json::{Value, json};

use crate::real_clients::{QUESTION, SOURCE, obliging, task};

const WORKERS: [&str; 2] = ["codex", "claude"];

fn setup(worker: &str, script: impl Fn(&ModelRequest) -> ModelReply + Send + Sync + 'static) -> (Home, ScriptedModel) {
    let (home, model) = (crate::home(), ScriptedModel::start(script));
    match worker {
        "codex" => real::install_codex(&home, &model, ""),
        _ => real::install_claude(&home, &model, json!({})),
    };
    home.configure(worker, "");
    (home, model)
}

fn wait_until_gone(home: &Home) {
    wait_until("no worker is left", || worker_processes(home).is_empty());
}

#[test]
#[ignore = "needs the real clients"]
fn each_answers_on_its_cheap_model_and_auto_takes_neither() {
    for (worker, cheap) in WORKERS.into_iter().zip(["luna", "haiku"]) {
        let (home, model) = setup(worker, |request| obliging(request).usage(70, 7));
        let outcome = home.json(0, &QUESTION);
        assert_eq!(outcome["evidence"][0]["quote"], SOURCE);
        assert!(
            outcome["model"].as_str().unwrap().contains(cheap) && outcome["model"] == model.requests()[0].body["model"]
        );
        assert_eq!(outcome["usage"], json!({"calls": 1, "input_tokens": 70, "output_tokens": 7, "credits": null}));
        wait_until_gone(&home);
        wait_until("its folder is gone", || real::files_under(&home.path().join("tmp")).is_empty());
        assert_eq!(home.configure("auto", "").json(0, &QUESTION)["worker"], "excerpt");
    }
}

#[test]
#[ignore = "needs the real clients"]
fn each_failure_of_the_service_has_its_code() {
    let half = || ModelReply::text(r#"{"answer": "CANARY", "evidence": []}"#);
    for worker in WORKERS {
        let no_credit =
            if worker == "codex" { (429, "usage_limit_reached") } else { (400, "Your credit balance is too low") };
        // Where the program asks again at once, its second request can get out before the kill.
        for (reply, code, most_requests) in [
            (ModelReply::error(401, "CANARY is not a key"), "login_required", 2),
            (ModelReply::error(404, "model_not_found"), "model_not_found", 2),
            (ModelReply::error(429, "CANARY, slow down"), "rate_limited", 3),
            (ModelReply::error(no_credit.0, no_credit.1), "quota_exhausted", 1),
            (ModelReply::error(500, "CANARY"), "service_error", 1),
            (ModelReply::error(400, "context_length_exceeded"), "context_too_small", 1),
            (half().finish_reason("length"), "reply_cut", 2),
            (half().finish_reason("content_filter"), "reply_filtered", 2),
            (half().broken_off(), "network", 2),
            (ModelReply::text(""), "empty_reply", 2),
            // This one gets a repair request.
            (ModelReply::tool_call("Read", json!({"file_path": "CANARY"})), "malformed_reply", 6),
        ] {
            let is_rate_limit = code == "rate_limited";
            let (home, model) = setup(worker, move |request| match request.number {
                2.. if is_rate_limit => obliging(request),
                _ => reply.clone(),
            });
            let result = home.json(i32::from(!is_rate_limit), &QUESTION);
            if is_rate_limit {
                assert_eq!(result["usage"]["calls"], 1, "{worker}: {result}");
            } else {
                assert_eq!(result["code"], code, "{worker}: {result}");
                assert!(
                    result["request_sent"] != false && !result.to_string().contains("CANARY"),
                    "{worker}: {result}"
                );
            }
            wait_until_gone(&home);
            let requests = model.requests().len();
            assert!((1..=most_requests).contains(&requests), "{worker}, {code}: {requests} requests");
            assert_eq!(real::files_holding(&home, SOURCE), [] as [PathBuf; 0], "{worker}, {code}");
        }
        let (home, model) = setup(worker, obliging);
        drop(model);
        assert_eq!(home.json(1, &QUESTION)["code"], "network", "{worker}");
    }
}

#[test]
#[ignore = "needs the real clients"]
fn a_warm_process_knows_no_earlier_task_and_none_stays_on_disk() {
    for worker in WORKERS {
        let (home, model) = setup(worker, obliging);
        let mut server = home.mcp();
        let texts = ["Ask @alice about CANARY-A.", "合同将于三月终止 CANARY-B。", "The last is CANARY-C."];
        for text in texts {
            let reply = server.call("delegate", task(text));
            assert!(!reply.is_error && reply.text.contains(text), "{reply:?}");
            wait_until("a process is warm", || !worker_processes(&home).is_empty());
        }
        let seen_in = |body: &Value| texts.into_iter().filter(|it| body.to_string().contains(it)).collect::<Vec<_>>();
        let seen: Vec<_> = model.requests().iter().map(|request| seen_in(&request.body)).collect();
        assert_eq!(seen, texts.map(|own| [own]), "{worker}");
        // Codex writes its log in batches.
        std::thread::sleep(Duration::from_secs(3));
        server.hang_up();
        wait_until_gone(&home);
        assert_eq!(real::files_holding(&home, "CANARY-"), [] as [PathBuf; 0], "{worker}");
    }
}

#[test]
#[ignore = "needs the real clients"]
fn a_request_in_flight_ends_with_a_killed_server() {
    for worker in WORKERS {
        let (home, model) = setup(worker, |_| ModelReply::hang());
        let mut server = home.mcp();
        server.begin_call("delegate", task(SOURCE));
        wait_until("the request is in flight", || model.hanging() == 1);
        server.child.kill().unwrap();
        wait_until_gone(&home);
        wait_until("the request is closed", || model.hanging() == 0);
    }
}

/// A worker inherits the home folder, so the test starts itself again in a throwaway one.
#[tokio::test]
#[ignore = "needs the real clients"]
async fn both_keep_the_rules_of_every_worker() {
    const WORKER: &str = "CONFORMANCE_WORKER";
    if let Ok(worker) = std::env::var(WORKER) {
        let build = |model: Option<&str>| -> Arc<dyn Worker> {
            let settings = CodexSettings { model: model.map(str::to_owned), ..CodexSettings::default() };
            if worker == "codex" {
                Arc::new(Codex::new("codex", &settings))
            } else {
                Arc::new(Claude::new("claude", &settings))
            }
        };
        let stalled = |_: &_| fs::read_to_string("stalled").ok().and_then(|count| count.parse().ok()).unwrap_or(0);
        let suite = Suite::new(build(None)).slow(build(Some("stalled")), stalled);
        return suite.patience(Duration::from_secs(180)).run().await.unwrap();
    }
    for worker in WORKERS {
        let (home, model) = setup(worker, |request| match request.body["model"].as_str() {
            Some("stalled") => ModelReply::hang(),
            _ => obliging(request).usage(0, 0),
        });
        let mut again = home.program(std::env::current_exe().unwrap());
        again.args(["--ignored", "--exact", "login_workers::both_keep_the_rules_of_every_worker"]);
        let mut again = again.env(WORKER, worker).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // Tells the other process how many of its requests are open.
        while again.try_wait().unwrap().is_none() {
            fs::rename(home.write("next", model.hanging().to_string()), home.project().join("stalled")).unwrap();
            std::thread::sleep(Duration::from_millis(10));
        }
        let ran = Ran::from(again.wait_with_output().unwrap());
        assert!(ran.code == 0 && ran.stdout.contains("1 passed"), "{worker}: {ran:?}");
    }
}
