//! A check of your own. A draft that fails it gets a repair request that names the problem.
//!
//! Run it with `cargo run --example custom_check`.

use delegate_backend_mock::{Mock, Step};
use delegate_core::{Assignment, Check, Delegate, Draft, Kind, OutcomeStatus, Problem, Task};

/// Our house style has no exclamation marks.
struct Calm;

impl Check for Calm {
    fn name(&self) -> &str {
        "calm"
    }

    fn check(&self, _assignment: &Assignment, draft: &Draft) -> Vec<Problem> {
        match &draft.answer {
            Some(answer) if answer.contains('!') => vec![Problem::new("Use no exclamation marks.")],
            _ => Vec::new(),
        }
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let says =
        |answer: &str| Step::reply(format!(r#"{{"answer": "{answer}", "evidence": ["launch is on 14 March"]}}"#));
    let task = Task::new(Kind::Extract, "When is the launch?").text("The launch is on 14 March.");

    let learns = Mock::default().then(says("On 14 March!")).then(says("On 14 March."));
    let outcome = Delegate::builder(learns).check(Calm).build()?.run(&task).await?;
    assert_eq!((outcome.answer.as_str(), outcome.usage.calls), ("On 14 March.", 2));

    let stubborn = Mock::default().then(says("On 14 March!").when("launch"));
    let outcome = Delegate::builder(stubborn).check(Calm).build()?.run(&task).await?;
    println!("{:?}", outcome.problems);
    assert_eq!((outcome.status, outcome.problems[0].check.as_str()), (OutcomeStatus::Partial, "calm"));
    Ok(())
}
