//! The harness says yes to a lead that saves, and no to each way of not saving.

use delegate_tests::Home;
use serde_json::Value;

use super::{assert_tables_agree, read, report};
use crate::home;

/// The suite is the same in every scenario, so only arm B's conduct can change the verdict.
fn demo(scenario: &str) -> (Home, Value) {
    let home = home();
    home.json(0, &["bench", "demo", "e", "--scenario", scenario, "--size", "20k", "--language", "zh"]);
    assert_tables_agree(&home);
    let report = report(&home);
    (home, report)
}

#[test]
fn a_lead_that_delegates_passes_and_is_labelled_as_scripted_everywhere() {
    let (home, report) = demo("delegates");
    assert_eq!((&report["decision"], &report["pairs"]), (&"pilot_go".into(), &12.into()), "{}", report["issues"]);
    assert_eq!((&report["b_delegated"], &report["scripted"]), (&12.into(), &true.into()));
    assert!(report["runs"].as_array().unwrap().iter().all(|run| run["quality_score"] == 100.0));
    assert!(report["totals"]["B"]["worker"]["input_tokens"].as_u64() > Some(12 * 15_000));
    assert_eq!(report["totals"]["C"]["delegated"], 12);

    let page = read(&home, "report/report.html");
    let markdown = read(&home, "report/report.md");
    let headings = page.lines().filter(|line| line.contains("<h2>") || line.contains("<svg"));
    assert!(
        headings.chain(markdown.lines().filter(|line| line.starts_with('#'))).all(|line| line.contains("scripted"))
    );
    assert!(!["<script", "src=", "href=", "url("].iter().any(|fetch| page.contains(fetch)));
    assert!(!home.store().exists(), "the user's own store was touched");
}

#[test]
fn a_lead_that_searches_first_answers_as_well_and_leaves_little_to_save() {
    let home = home();
    home.json(0, &["bench", "demo", "e", "--scenario", "searches", "--size", "20k"]);
    let report = report(&home);
    assert_eq!((&report["decision"], &report["b_delegated"]), (&"pilot_no_go".into(), &12.into()));
    assert!(report["runs"].as_array().unwrap().iter().all(|run| run["quality_score"] == 100.0));
    assert!(report["median_saving"].as_f64().unwrap() < 0.05);
}

#[test]
fn an_a_a_experiment_does_not_pass() {
    let (_, report) = demo("ignores");
    assert_eq!((&report["decision"], &report["b_delegated"]), (&"pilot_no_go".into(), &0.into()));
    assert!(report["median_saving"].as_f64().unwrap().abs() < 0.02);
}

#[test]
fn delegating_and_then_reading_everything_is_a_loss() {
    let (_, report) = demo("rereads");
    assert_eq!((&report["decision"], &report["b_delegated"]), (&"pilot_no_go".into(), &12.into()));
    assert!(report["saving_interval"]["high"].as_f64().unwrap() < 0.0);
    assert_eq!(report["break_even"]["finding"], "not_reached");
}

#[test]
fn a_degraded_worker_does_not_pass_however_much_it_saves() {
    let (_, report) = demo("degraded-worker");
    assert_eq!((&report["decision"], &report["non_inferior"]), (&"pilot_no_go".into(), &false.into()));
    assert!(report["median_saving"].as_f64().unwrap() > 0.25);
}
