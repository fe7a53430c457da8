//! A worker with no model, which points at every line that holds a figure.
//!
//! Run it with `cargo run --example custom_worker`.

use delegate_conformance::Suite;
use delegate_core::{Assignment, Code, Delegate, Draft, Kind, Profile, Task, Usage, Worker, WorkerError, async_trait};

struct Figures {
    profile: Profile,
}

impl Figures {
    fn new() -> Self {
        Self { profile: Profile { kinds: vec![Kind::Extract], spends_budget: false, ..Profile::new("figures") } }
    }
}

#[async_trait]
impl Worker for Figures {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    async fn work(&self, assignment: &Assignment) -> Result<Draft, WorkerError> {
        if assignment.schema.is_some() {
            return Err(WorkerError::new(Code::UnsupportedKind, "This worker cannot fill a schema.").sent(false));
        }
        // A draft with no answer says that nothing here is relevant.
        let mut draft = Draft { usage: Usage::ZERO, ..Draft::default() };
        for passage in &assignment.passages {
            for line in passage.text().lines().filter(|line| line.contains(|c: char| c.is_ascii_digit())) {
                draft.answer = Some("These lines hold figures.".to_owned());
                draft = draft.cite(passage.name(), line);
            }
        }
        Ok(draft)
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    // In a crate of your own, this line is a test.
    Suite::new(Figures::new()).run().await?;

    let delegate = Delegate::builder(Figures::new()).build()?;
    let minutes = "Everyone came.\nThe budget is 40,000 euros.\nLunch was late.\n首批交付300箱。\n";
    let outcome = delegate.run(&Task::new(Kind::Extract, "List the figures.").text(minutes)).await?;

    // The worker only pointed. The pipeline has checked each quote and found its line.
    let found: Vec<_> = outcome.evidence.iter().map(|evidence| (evidence.line, &*evidence.quote)).collect();
    println!("{}\n{found:?}", outcome.answer);
    assert_eq!(found, [(2, "The budget is 40,000 euros."), (4, "首批交付300箱。")]);
    Ok(())
}
