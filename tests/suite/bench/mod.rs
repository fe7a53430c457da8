//! `delegate bench`, from `init` to a verdict.

mod demo;
mod import;
#[cfg(unix)]
mod protocol;
#[cfg(unix)]
mod real_clients;
mod released;

use std::fs;

use delegate_tests::Home;
use serde_json::Value;

/// A file of the experiment, which every test keeps in the project's folder `e`.
fn read(home: &Home, name: &str) -> String {
    fs::read_to_string(home.project().join("e").join(name)).unwrap()
}

fn report(home: &Home) -> Value {
    serde_json::from_str(&read(home, "report/report.json")).unwrap()
}

fn message(refusal: &Value) -> &str {
    refusal["message"].as_str().unwrap()
}

/// `analyze` on the saved tables must say all that `report` did.
fn assert_tables_agree(home: &Home) {
    let report = report(home);
    let analysis = home.json(0, &["bench", "analyze", "e/report/RUNS.csv", "e/report/CONTROLS.csv"]);
    for (key, value) in analysis.as_object().unwrap() {
        assert_eq!(&report[key], value, "{key}");
    }
}
