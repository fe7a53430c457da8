//! A policy that keeps staff matters, and any text marked confidential, from the worker.
//!
//! Run it with `cargo run --example custom_policy`.

use std::fs;

use delegate_backend_excerpt::Excerpt;
use delegate_core::{Code, Delegate, Kind, Passage, Policy, Refusal, Risk, Task};

struct HouseRules;

impl Policy for HouseRules {
    fn before_reading(&self, task: &Task) -> Result<(), Refusal> {
        if task.instruction.to_lowercase().contains("salary") {
            return Err(Refusal("Questions about pay are not delegated.".to_owned()));
        }
        Ok(())
    }

    /// Rules about files belong here, where folders and globs have become sources.
    fn before_sending(&self, _task: &Task, sources: &[Passage]) -> Result<(), Refusal> {
        let is_marked = |source: &&Passage| ["CONFIDENTIAL", "机密"].iter().any(|mark| source.text().contains(mark));
        match sources.iter().find(is_marked) {
            Some(source) => Err(Refusal(format!("{} is marked confidential.", source.name()))),
            None => Ok(()),
        }
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let notes = tempfile::tempdir()?;
    fs::write(notes.path().join("launch.md"), "The launch is on 14 March.\n")?;
    fs::write(notes.path().join("merger.md"), "CONFIDENTIAL\n\nThe merger follows the launch.\n")?;

    let delegate = Delegate::builder(Excerpt::default()).allow(notes.path()).policy(HouseRules).build()?;
    let ask = |question, path| Task::new(Kind::Extract, question).workspace(notes.path()).file(path);

    let outcome = delegate.run(&ask("When is the launch?", "launch.md")).await?;
    assert_eq!(outcome.evidence[0].quote, "The launch is on 14 March.");

    for (task, code) in [
        (ask("What is Mei's salary?", "launch.md"), Code::PolicyRefused),
        (ask("When is the launch?", "."), Code::PolicyRefused),
        // The policy has no objection to this one, but it cannot lift a built-in refusal.
        (ask("When is the launch?", "launch.md").risk(Risk::High), Code::RiskTooHigh),
    ] {
        let error = delegate.run(&task).await.err().ok_or("the task was not refused")?;
        println!("{error}");
        assert_eq!((error.code, error.request_sent), (code, Some(false)));
    }
    Ok(())
}
