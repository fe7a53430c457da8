//! Times each feature on real files, small and large, through the library, the command and MCP.
//!
//! `features REPORTS CODE LOGS [WORD]`. `REPORTS` has FinanceBench's PDFs, `CODE` has unpacked crates, such as
//! Cargo's `registry/src/*`, and `LOGS` is Loghub. `WORD` keeps the rows that hold it. No model's time is counted.

use std::fs;
use std::path::{Path, PathBuf};

use delegate_benches::interfaces::{self, Job, NO_LIMITS, TITLES};
use serde_json::{Value, json};

const REPORT: &str = "3M_2018_10K.pdf";
const SPENDING: &str = "How much was spent on property, plant and equipment?";

fn main() {
    let arguments = interfaces::arguments();
    let [reports, code, logs, wanted @ ..] = &arguments[..] else { panic!("usage: features REPORTS CODE LOGS [WORD]") };
    let (reports, code, logs) = (Path::new(reports), Path::new(code), Path::new(logs));
    let (tokio, scratch) = (crate_in(code, "tokio-1."), tempfile::tempdir().unwrap());
    let made = scratch.path();
    join_logs(logs, made);

    let excerpt = |folder, task| Job::new("excerpt", "", folder, task);
    let mock = |folder, task| Job::new("mock", NO_LIMITS, folder, task);
    let retry = "How is the delay before a retry computed?";
    let labels = json!({ "labels": ["error", "info"], "rows": true });
    let schema = json!({ "schema": { "type": "object" } });
    let translate = json!({ "kind": "translate" });
    let rows = [
        ("Question | One README", mock(&tokio, task("What is it for?", "README.md"))),
        ("Question | tokio's runtime, read whole", mock(&tokio, task("What is it for?", "src/runtime"))),
        ("Items by a schema | tokio's changelog", mock(&tokio, with(task("List the fixes", "CHANGELOG.md"), &schema))),
        ("Search | tokio", excerpt(&tokio, task(retry, "."))),
        ("Search | All crates", excerpt(code, task(retry, "."))),
        ("Documents | One annual report", excerpt(reports, task(SPENDING, REPORT))),
        ("Documents | 74 reports", excerpt(reports, task(SPENDING, "."))),
        (
            "Documents | 74 reports, a second question",
            excerpt(reports, task(SPENDING, ".")).after("Who is the auditor?"),
        ),
        ("Log | 2,000 lines", excerpt(logs, task("What went wrong?", "OpenSSH/OpenSSH_2k.log"))),
        ("Log | 320,000 lines", excerpt(made, task("What went wrong?", "all.log"))),
        ("Rows | 2,000", mock(logs, with(task("Sort", "Apache/Apache_2k.log_structured.csv"), &labels))),
        ("Rows | 20,000", mock(made, with(task("Sort", "all.csv"), &labels))),
        ("Translation | One README", mock(&tokio, with(task("Into Chinese", "README.md"), &translate))),
        ("Translation | Every crate's README", mock(code, with(task("Into Chinese", "*/README.md"), &translate))),
    ];
    println!("| Feature | Input | {TITLES} |\n|---|---|---|---|---|---|");
    for (row, job) in rows.iter().filter(|(row, _)| wanted.iter().all(|word| row.contains(word))) {
        println!("| {row} | {} |", job.measure());
    }
}

fn task(instruction: &str, files: &str) -> Value {
    json!({ "instruction": instruction, "files": [files] })
}

fn with(mut task: Value, more: &Value) -> Value {
    task.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    task
}

fn crate_in(folder: &Path, prefix: &str) -> PathBuf {
    let mut crates = fs::read_dir(folder).unwrap().map(Result::unwrap);
    crates.find(|entry| entry.file_name().to_string_lossy().starts_with(prefix)).unwrap().path()
}

/// Writes `all.log`, which is all 16 logs ten times, and `all.csv`, which has the lines of ten of them as rows.
fn join_logs(loghub: &Path, folder: &Path) {
    let mut sets: Vec<_> = fs::read_dir(loghub).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    sets.sort();
    let read =
        |set: &std::ffi::OsString| fs::read_to_string(loghub.join(set).join(format!("{}_2k.log", set.display())));
    let logs: Vec<_> = sets.iter().filter_map(|set| read(set).ok()).collect();
    fs::write(folder.join("all.log"), (logs.join("\n") + "\n").repeat(10)).unwrap();

    let mut table = csv::Writer::from_path(folder.join("all.csv")).unwrap();
    table.write_record(["id", "message"]).unwrap();
    for (id, line) in logs.iter().flat_map(|log| log.lines()).take(20_000).enumerate() {
        table.write_record([&id.to_string(), line]).unwrap();
    }
}
