//! An agent that gives its model a `read_notes` tool, and lets `delegate` do the reading.
//!
//! Run it with `cargo run --example embedding_agent`.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use delegate_backend_excerpt::Excerpt;
use delegate_core::{Code, Delegate, ErrorStatus, Kind, Result, RunOptions, Settings, Store, Task, report};

struct Agent {
    delegate: Delegate,
    notes: PathBuf,
}

impl Agent {
    /// Any other worker fits where `Excerpt` stands. The store keeps the cache and the budget across restarts.
    fn start(notes: &Path, state: &Path) -> Result<Self> {
        let delegate = Delegate::builder(Excerpt::default())
            .allow(notes)
            .settings(Settings { daily_call_limit: 50, ..Settings::default() })
            .store(Store::open(state)?)
            .build()?;
        Ok(Self { delegate, notes: notes.to_owned() })
    }

    /// The tool. Its arguments come from the model, and its text goes back to the model.
    async fn read_notes(&self, question: &str, path: &str) -> Result<String> {
        let task = Task::new(Kind::Extract, question).workspace(&self.notes).file(path);
        let options = RunOptions::default()
            .time_limit(Duration::from_secs(60))
            .on_progress(|progress| eprintln!("read {} of {} parts", progress.done, progress.parts));
        match self.delegate.run_with(&task, &options).await {
            Ok(outcome) => Ok(report::outcome(&outcome, self.delegate.settings().reply_bytes, None)),
            Err(error) if error.code == Code::PathNotAllowed => Ok("Only the notes folder can be read.".to_owned()),
            // Nothing was sent, and the model can act on the reason.
            Err(error) if error.status == ErrorStatus::Refused => Ok(error.to_string()),
            Err(error) => Err(error),
        }
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let home = tempfile::tempdir()?;
    let (notes, state) = (home.path().join("notes"), home.path().join("state"));
    fs::create_dir(&notes)?;
    fs::write(notes.join("jan.md"), "Everyone came.\nLunch was late.\nWe agreed to move the launch to 14 March.\n")?;
    fs::write(notes.join("合同.md"), "合同将于六月终止。\n")?;
    fs::write(home.path().join("diary.md"), "Not for the agent.\n")?;

    let agent = Agent::start(&notes, &state)?;
    // What a model might ask, and what it must be told.
    for (question, path, expected) in [
        ("When is the launch?", ".", "launch to 14 March"),
        ("合同何时终止？", "*.md", "合同将于六月终止。"),
        ("What is in the diary?", "../diary.md", "Only the notes folder"),
        ("When is the launch?", "feb.md", "refused (not_found)"),
    ] {
        let reply = agent.read_notes(question, path).await?;
        println!("read_notes({question:?}, {path:?})\n{}\n", reply.trim_end());
        assert!(reply.contains(expected));
    }

    drop(agent);
    let reply = Agent::start(&notes, &state)?.read_notes("When is the launch?", ".").await?;
    println!("After a restart:\n{reply}");
    assert!(reply.contains("cached"));
    Ok(())
}
