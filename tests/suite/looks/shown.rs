//! The whole spans that come back.

use delegate_core::{Outcome, OutcomeStatus, RunOptions, report};
use serde_json::{Value, json};

use super::{STORE, Scene, answer, look};

async fn after_reading(range: &str, show: Value) -> Outcome {
    Scene::new([look(json!([{ "read": range }])), answer(show)]).ask().await
}

#[tokio::test]
async fn a_span_is_copied_by_us_with_its_line_numbers() {
    let outcome = after_reading("src/store.py", json!(["store.py:7-11", "src/store.py:3"])).await;
    let text = STORE.lines().skip(6).take(5).collect::<Vec<_>>().join("\n");
    let first = json!({ "source": "src/store.py", "line": 7, "end_line": 11, "under": "class Store > def load_all", "text": text });
    assert_eq!((json!(outcome.shown[0]), outcome.shown[1].line), (first, 3));
    let reply = report::outcome(&outcome, 12_000, None);
    assert!(reply.contains("9|             rows = json.load(file)\n10|\n11|         return rows[:LIMIT]\n"), "{reply}");
}

#[tokio::test]
async fn only_what_the_worker_saw_is_shown_and_the_reply_says_so() {
    let outcome = after_reading("src/store.py:9-11", json!(["src/store.py:1-14", "src/main.py", "/etc/passwd"])).await;
    assert_eq!(Vec::from_iter(outcome.shown.iter().map(|span| (span.line, span.end_line))), [(9, 11)]);
    assert!(outcome.notes.concat().contains("not all of src/store.py:1-14, src/main.py"), "{outcome:?}");
}

#[tokio::test]
async fn only_code_takes_a_reply_past_four_thousand_bytes_and_what_is_cut_is_named() {
    let looks = look(json!([{ "name": "load_all" }, { "read": "docs/guide.md:9-180" }]));
    let mut outcome = Scene::new([looks, answer(json!(["src/store.py:7-11", "docs/guide.md:9-180"]))]).ask().await;
    for limit in (3_000..=12_000).step_by(750) {
        let reply = report::outcome(&outcome, limit, None);
        let last: usize = reply.lines().rev().nth(1).unwrap().split('|').next().unwrap().parse().unwrap();
        assert!(
            reply.len() <= limit && reply.contains(&format!("No room for docs/guide.md:{}-180.", last + 1)),
            "{reply}"
        );
    }
    (outcome.shown, outcome.answer) = (Vec::new(), "Long. ".repeat(2_000));
    assert!(report::outcome(&outcome, 12_000, None).len() <= 4_000);
}

#[test]
fn with_no_model_the_best_definitions_come_back_whole() {
    let (home, steps) = (crate::home(), (0..60).map(|step| format!("    step_{step}(job)\n")).collect::<String>());
    let function = format!("def drain(job):\n{steps}    retry_budget.reset()\n{steps}    return job");
    home.configure("excerpt", "").write("a.py", format!("{STORE}\n\n{function}\n"));
    let result = home.json(0, &["run", "Where is the retry budget reset?", "a.py"]);
    assert_eq!((&result["shown"][0]["text"], &result["shown"][0]["line"]), (&json!(function), &json!(17)));
}

#[tokio::test]
async fn a_span_of_several_definitions_stands_under_what_holds_them_all() {
    let outcome = after_reading("src/store.py", json!(["src/store.py:7-14"])).await;
    assert_eq!(outcome.shown[0].under.as_deref(), Some("class Store"));
}

#[tokio::test]
async fn the_numbers_of_lines_that_the_worker_saw_are_no_unsupported_figures() {
    let mut reply = answer(json!([]));
    reply["answer"] = json!("Change lines 7-9, 11 and 14 [1], and line 500. On line 5, 13 rows go.");
    let outcome = Scene::new([look(json!([{ "read": "src/store.py" }])), reply]).ask().await;
    assert_eq!(outcome.unsupported, ["500", "13"]);
}

#[tokio::test]
async fn the_reply_lists_where_a_few_matches_stand() {
    let outcome = Scene::new([look(json!([{ "grep": "LIMIT|Store\\(" }])), answer(json!([]))]).ask().await;
    let reply = report::outcome(&outcome, 12_000, None);
    assert!(reply.ends_with("Every match of /LIMIT|Store\\(/: src/main.py:4; src/store.py:3,11\n"), "{reply}");
}

#[tokio::test]
async fn a_file_that_changes_while_the_worker_thinks_makes_its_shown_lines_partial() {
    let scene = Scene::new([look(json!([{ "read": "src/store.py" }])), answer(json!(["src/store.py:7-11"]))]);
    let path = scene.rig.home.project().join("src/store.py");
    let options = RunOptions::default().on_look(move |_| std::fs::write(&path, format!("\n\n{STORE}")).unwrap());
    let outcome = scene.rig.delegate.run_with(&scene.task(), &options).await.unwrap();
    assert_eq!((outcome.status, &*outcome.problems[0].check), (OutcomeStatus::Partial, "shown"));
}

#[test]
fn the_digest_of_a_log_is_never_shown_as_its_lines() {
    let home = crate::home();
    let lines: String =
        (0..3_000).map(|number| format!("2026-03-01 10:00:00 INFO request {number} served\n")).collect();
    home.write("app.log", lines + "2026-03-01 10:00:01 ERROR disk is full\n");
    let evidence = [json!({ "source": "app.log", "quote": "ERROR disk is full" })];
    home.script("", json!([{ "reply": { "answer": "The disk [1].", "evidence": evidence, "show": ["app.log:1-4"] } }]));
    let result = home.json(0, &["run", "What failed?", "app.log"]);
    assert_eq!((&result["evidence"][0]["line"], &result["shown"]), (&json!(3_001), &Value::Null));
}

#[test]
fn a_password_in_a_log_s_name_is_not_sent_in_its_digest() {
    let home = crate::home();
    let lines: String =
        (0..3_000).map(|number| format!("2026-03-01 10:00:00 INFO request {number} served\n")).collect();
    home.write("Kp7wVx2mQa9s.log", lines + "2026-03-01 10:00:01 ERROR refused password=Kp7wVx2mQa9s\n");
    let evidence = [json!({ "source": "the log", "quote": "ERROR refused" })];
    let reply = |answer: &str| json!({ "answer": answer, "evidence": evidence });
    home.script("", json!([{ "when": "Kp7wVx", "reply": reply("Leaked.") }, { "reply": reply("It was refused.") }]));
    assert_eq!(home.json(0, &["run", "What failed?", "Kp7wVx2mQa9s.log"])["answer"], "It was refused.");
}
