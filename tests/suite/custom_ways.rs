//! A way of working from outside the core gets the same sandbox, masks, budget and deadline as a built-in one.

use std::time::Duration;

use delegate_backend_mock::Mock;
use delegate_core::{
    Assignment, Code, Context, Delegate, Draft, Exchange, Kind, Outcome, OutcomeStatus, Result, RunOptions, Settings,
    Task, Verdict, Way, async_trait,
};
use delegate_tests::Home;

/// Asks about the sources this many times, and answers with how many replies it got.
struct Repeats(usize);

struct Unchecked(Assignment);

impl Exchange for Unchecked {
    type Reply = ();

    fn assignment(&self) -> &Assignment {
        &self.0
    }

    fn judge(&self, _draft: &Draft) -> Verdict<()> {
        Verdict::new((), [])
    }
}

#[async_trait]
impl Way for Repeats {
    fn takes(&self, task: &Task) -> bool {
        task.kind == Kind::Summarize
    }

    async fn run(&self, cx: &mut Context) -> Result<Outcome> {
        let (passages, mut answers) = (cx.read()?, Vec::new());
        for round in 0..self.0 {
            let mut assignment = cx.assignment(passages.clone());
            assignment.instruction += &format!(" Round {round}.");
            answers.extend(cx.ask(Unchecked(assignment)).await?);
        }
        let mut outcome = cx.outcome(&answers)?;
        outcome.answer = format!("{} replies", outcome.coverage.read);
        Ok(outcome)
    }
}

fn with_way(way: impl Way + 'static, daily_call_limit: u64) -> (Home, Delegate, Task) {
    let home = crate::home();
    home.write("a.md", "The launch is in March.\npassword: Marmot-2024\n");
    let worker = Mock::answering(|assignment| {
        assert!(!assignment.passages[0].text().contains("Marmot"));
        Ok(Draft::default())
    });
    let settings = Settings { daily_call_limit, ..Settings::default() };
    let delegate = Delegate::builder(worker).way(way).settings(settings).allow(home.project()).build().unwrap();
    let task = Task::new(Kind::Summarize, "Sum it up.").workspace(home.project()).file("a.md");
    (home, delegate, task)
}

#[tokio::test]
async fn its_calls_are_masked_counted_cached_and_stored() {
    let (_home, delegate, mut task) = with_way(Repeats(3), 10);
    let dry_run = delegate.dry_run(&task).await.unwrap();
    assert_eq!((dry_run.calls, dry_run.plan.budget.used), (1, 0));

    let outcome = delegate.run(&task).await.unwrap();
    assert_eq!((&*outcome.answer, outcome.usage.calls, outcome.redacted), ("3 replies", 3, 1));
    assert_eq!(delegate.result(outcome.id.as_ref().unwrap()).unwrap().origin.files[0].name, "a.md");
    assert!(delegate.run(&task).await.unwrap().cached);

    task.kind = Kind::Extract;
    assert!(delegate.run(&task).await.unwrap().answer.starts_with("Nothing relevant"));
}

#[tokio::test]
async fn a_loop_ends_at_the_days_limit_with_a_partial_result() {
    let (_home, delegate, task) = with_way(Repeats(5), 2);
    let outcome = delegate.run(&task).await.unwrap();
    assert_eq!((&*outcome.answer, outcome.status), ("2 replies", OutcomeStatus::Partial));
    assert_eq!(outcome.cause.unwrap().code, Code::BudgetExhausted);
}

/// Never returns, or else panics.
struct Broken {
    hangs: bool,
}

#[async_trait]
impl Way for Broken {
    fn takes(&self, _task: &Task) -> bool {
        true
    }

    async fn run(&self, _cx: &mut Context) -> Result<Outcome> {
        assert!(self.hangs, "a fault of the way's own");
        std::future::pending().await
    }
}

#[tokio::test]
async fn a_way_that_hangs_or_panics_costs_only_its_task() {
    for (hangs, limit_ms, code) in [(true, 100, Code::DeadlineExceeded), (false, 60_000, Code::Io)] {
        let (_home, delegate, task) = with_way(Broken { hangs }, 10);
        let options = RunOptions::default().time_limit(Duration::from_millis(limit_ms));
        assert_eq!(delegate.run_with(&task, &options).await.unwrap_err().code, code);
    }
}
