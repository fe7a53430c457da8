//! A way of working of your own: the worker answers a question, and is then asked to check its answer.
//!
//! Run it with `cargo run --example custom_way`.

use delegate_backend_mock::{Mock, Step};
use delegate_core::{
    Assignment, Context, Delegate, Draft, Evidence, Exchange, Kind, Outcome, Problem, Result, Task, Verdict, Way,
    async_trait, verify,
};

struct SecondThoughts;

#[async_trait]
impl Way for SecondThoughts {
    fn takes(&self, task: &Task) -> bool {
        task.is_question()
    }

    async fn run(&self, cx: &mut Context) -> Result<Outcome> {
        let passages = cx.read()?;
        let mut question = cx.assignment(passages);
        let first = cx.ask(Quoted(question.clone())).await?.remove(0).result?;

        let answer = first.draft.answer.unwrap_or_default();
        question.instruction += &format!("\nA first reader said: {answer} Check that, and give the right answer.");
        let mut answers = cx.ask(Quoted(question)).await?;

        let mut outcome = cx.outcome(&answers)?;
        let second = answers.remove(0).result?;
        (outcome.answer, outcome.evidence) = (second.draft.answer.unwrap_or_default(), second.reply);
        Ok(outcome)
    }
}

/// A question whose answer needs a real quote. A draft without one is repaired, and then escalated.
struct Quoted(Assignment);

impl Exchange for Quoted {
    type Reply = Vec<Evidence>;

    fn assignment(&self) -> &Assignment {
        &self.0
    }

    fn judge(&self, draft: &Draft) -> Verdict<Vec<Evidence>> {
        let (evidence, _) = verify(&self.0.passages, &draft.evidence);
        let problem = evidence.is_empty().then(|| Problem::new("Quote the source exactly.").found_by("quotes"));
        Verdict::new(evidence, problem)
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let worker = Mock::default()
        .then(Step::reply(r#"{"answer": "On 2 March.", "evidence": ["launch on 2 March"]}"#))
        .then(Step::reply(r#"{"answer": "On 14 March.", "evidence": ["moved it to 14 March"]}"#));
    let delegate = Delegate::builder(worker).way(SecondThoughts).build()?;
    let notes = "We planned to launch on 2 March. Then we moved it to 14 March.";
    let task = Task::new(Kind::Extract, "When is the launch?").text(notes);

    let outcome = delegate.run(&task).await?;
    println!("{} ({})", outcome.answer, outcome.evidence[0].quote);
    assert_eq!((outcome.answer.as_str(), outcome.usage.calls), ("On 14 March.", 2));
    assert!(delegate.run(&task).await?.cached);
    Ok(())
}
