//! Counts whole conversations through the real Codex, for a lead that reads everything, one that searches first and
//! one that delegates. The models are scripts: `data/conversations.toml` has each job and each lead's steps.
//!
//! It needs `tests/clients`, ripgrep, pdftotext and no network:
//!
//! `unshare -n sh -c 'ip link set lo up && conversations DELEGATE REPORTS CODE LOGS [JOB]'`
//!
//! `DELEGATE` is the binary. `REPORTS` has FinanceBench's PDFs, `CODE` has the package `httpx`, and `LOGS` is Loghub.
//! `JOB` keeps the jobs whose names hold it, and shows what each lead was shown.

mod job;
mod lead;
mod worker;

#[cfg(unix)]
use std::os::unix::fs::symlink;
#[cfg(windows)]
use std::os::windows::fs::symlink_file as symlink;
use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::{env, fs};

use delegate_tests::{Home, Ran, real};

use crate::job::{Job, Step};

/// What one conversation cost.
struct Count {
    requests: usize,
    sent: usize,
    written: usize,
    sent_to_worker: usize,
}

/// What the command line names.
struct Inputs {
    binary: PathBuf,
    /// Each folder, by the variable that a job's `setup` knows it by.
    folders: [(&'static str, PathBuf); 3],
    shows_results: bool,
}

fn main() -> ExitCode {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [binary, reports, code, logs, wanted @ ..] = &arguments[..] else {
        eprintln!("usage: conversations DELEGATE REPORTS CODE LOGS [JOB]");
        return ExitCode::FAILURE;
    };
    let full = |path: &String| fs::canonicalize(path).unwrap_or_else(|error| panic!("{path}: {error}"));
    let folders = [("REPORTS", full(reports)), ("CODE", full(code)), ("LOGS", full(logs))];
    let inputs = Inputs { binary: full(binary), folders, shows_results: !wanted.is_empty() };

    println!("Scripted models. A lead's cell is its requests, then KB sent + KB written.\n");
    println!("| Job | Reads | Searches | Delegates | Saving against reading | Against searching | Worker's KB |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for job in Job::all().iter().filter(|job| wanted.iter().all(|word| job.name.contains(word.as_str()))) {
        let reads = converse(job, &job.reads, &inputs);
        let searches = converse(job, job.searches.as_ref().unwrap_or(&job.reads), &inputs);
        let delegates = converse(job, &job.delegates, &inputs);
        let cells = [reads.cell(), searches.cell(), delegates.cell()].join(" | ");
        let savings = [&reads, &searches].map(|other| delegates.saving_against(other)).join(" | ");
        println!("| {} | {cells} | {savings} | {} |", job.name, delegates.sent_to_worker / 1_000);
    }
    ExitCode::SUCCESS
}

/// One conversation in a new home. It panics unless the lead was shown the job's facts and left its files.
fn converse(job: &Job, steps: &[Step], inputs: &Inputs) -> Count {
    let home = Home::new(&inputs.binary);
    output_of(shell(&home, &job.setup).envs(inputs.folders.clone()));
    let (lead, worker) = (lead::Lead::start(&home, job, steps), worker::start(job));
    real::install_codex(&home, &lead.model, "");
    // The other leads do not pay for the definitions of tools that they never call.
    if steps.iter().any(|step| matches!(step, Step::Delegate(_))) {
        home.configure("openai", &format!("[workers.openai]\nbase_url = '{}'\nmodel = 'small'", worker.base_url()));
        home.json(0, &["install", "codex"]);
        symlink(home.binary(), home.path().join("bin/delegate")).unwrap();
    }
    let mut codex = real::codex_exec(&home, &job.prompt);
    output_of(codex.args(["--sandbox", "workspace-write"]).env("PATH", search_path(&home)));

    let requests = lead.model.requests();
    let shown = requests.last().unwrap().tool_results().join("\n--\n");
    if inputs.shows_results {
        eprintln!("== {}, in {} requests\n{shown}\n", job.name, requests.len());
    }
    assert!(!shown.contains("tokens truncated"), "{}: Codex cut a command's output", job.name);
    for fact in &job.facts {
        assert!(shown.contains(fact.as_str()), "{}: a lead was never shown {fact:?}", job.name);
    }
    if let Some(check) = &job.check {
        output_of(&mut shell(&home, check));
    }
    Count {
        requests: requests.len(),
        sent: requests.iter().map(|request| request.bytes).sum(),
        written: lead.written,
        sent_to_worker: worker.requests().iter().map(|request| request.bytes).sum(),
    }
}

impl Count {
    fn cell(&self) -> String {
        format!("{}: {:.0} + {:.1}", self.requests, self.sent as f64 / 1e3, self.written as f64 / 1e3)
    }

    fn saving_against(&self, other: &Self) -> String {
        let share = (self.sent + self.written) as f64 / (other.sent + other.written) as f64;
        format!("{:.0}%", 100.0 * (1.0 - share))
    }
}

fn search_path(home: &Home) -> String {
    format!("{}/bin:/usr/bin:/bin", home.path().display())
}

/// A command line in the home's project, outside any conversation.
fn shell(home: &Home, line: &str) -> Command {
    let mut command = home.program("/bin/sh");
    command.args(["-ec", line]).env("PATH", search_path(home));
    command
}

#[track_caller]
fn output_of(command: &mut Command) -> String {
    let ran = Ran::from(command.output().unwrap());
    assert_eq!(ran.code, 0, "{command:?}: {ran:?}");
    ran.stdout
}
