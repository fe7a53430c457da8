//! `delegate self-test`. It touches neither the user's settings and store nor their worker.

use std::path::Path;
use std::{fs, io};

use delegate_backend_mock::Mock;
use delegate_core::{Code, Delegate, Draft, Error, Kind, Result, Risk, Task};

use super::checks::{self, Check};
use crate::context::Context;
use crate::output::Exit;

const FACT: &str = "The launch moved to 14 March.";
const TOKEN_PREFIX: &str = "ghp_";

pub async fn run(context: &Context) -> Result<Exit> {
    let folder =
        tempfile::tempdir().and_then(|folder| write_files(folder.path()).map(|()| folder)).map_err(|error| {
            Error::failed(
                Code::Io,
                format!("Temporary files could not be written: {error}."),
                "Check the temporary folder.",
            )
        })?;
    let root = folder.path().join("root");
    // The worker answers with all that it was shown, and invents one of its two quotes.
    let worker = Mock::answering(|assignment| {
        let seen: String = assignment.passages.iter().map(|passage| passage.text()).collect();
        Ok(Draft::answer(seen).cite("notes.md", "moved to 14 march").cite("notes.md", "moved to 15 March"))
    });
    let delegate = Delegate::builder(worker).allow(&root).build()?;
    let task = |file: &str| Task::new(Kind::Extract, "When is the launch?").workspace(&root).file(file);
    let refusal = async |task: Task| delegate.run(&task).await.err().map(|error| error.code);

    let outcome = delegate.run(&task("notes.md")).await?;
    let rules = [
        (
            "evidence",
            "a real quote comes back as the source's own sentence",
            outcome.evidence.iter().map(|evidence| (evidence.line, &*evidence.quote)).eq([(2, FACT)]),
        ),
        ("invention", "a quote with a changed digit is rejected", outcome.rejected.len() == 1),
        (
            "masking",
            "a token never reaches the worker",
            outcome.redacted == 1 && !outcome.answer.contains(TOKEN_PREFIX),
        ),
        ("cache", "the same task again makes no call", delegate.run(&task("notes.md")).await?.cached),
        ("risk", "high risk is refused", refusal(task("notes.md").risk(Risk::High)).await == Some(Code::RiskTooHigh)),
        ("credentials", ".env is refused", refusal(task(".env")).await == Some(Code::ProtectedPath)),
        (
            "sandbox",
            "a file outside the root is refused",
            refusal(task("../outside.md")).await == Some(Code::PathNotAllowed),
        ),
    ];
    let checks = rules.map(|(name, rule, holds)| {
        let broken = || {
            Error::failed(
                Code::WorkerFailed,
                format!("It is not true that {rule}."),
                "Do not use this build, and report it.",
            )
        };
        Check::of(name, holds.then(|| rule.to_owned()).ok_or_else(broken))
    });
    checks::print(&checks, context.printer)
}

fn write_files(folder: &Path) -> io::Result<()> {
    fs::create_dir(folder.join("root"))?;
    fs::write(folder.join("root/notes.md"), format!("Token: {TOKEN_PREFIX}{}\n{FACT}\n", "a1".repeat(18)))?;
    fs::write(folder.join("root/.env"), "KEY=value\n")?;
    fs::write(folder.join("outside.md"), FACT)
}
