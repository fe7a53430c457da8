//! A draft of code, which one call writes.

use async_trait::async_trait;

use super::draft;
use crate::ways::rounds;
use crate::{Aim, Assignment, Context, Draft, Exchange, Kind, Outcome, Result, Task, Verdict, Way, split};

pub(in crate::ways) struct CodeDraft;

#[async_trait]
impl Way for CodeDraft {
    fn takes(&self, task: &Task) -> bool {
        task.kind == Kind::CodeDraft
    }

    fn may_search(&self, _task: &Task) -> bool {
        true
    }

    async fn run(&self, cx: &mut Context) -> Result<Outcome> {
        let (answers, mut outcome) = match cx.read_within(cx.part_chars())? {
            Some(passages) => {
                let answers = cx.ask(Drafting(cx.assignment(split::with_text(&passages).cloned().collect()))).await?;
                let outcome = cx.outcome(&answers)?;
                (answers, outcome)
            }
            None => rounds::search(cx, Aim::Draft, Drafting).await?,
        };
        let written = answers.into_iter().find_map(|answered| answered.result.ok()?.draft.answer);
        outcome.answer = written.unwrap_or_default();
        Ok(outcome)
    }
}

struct Drafting(Assignment);

impl Exchange for Drafting {
    type Reply = ();

    fn assignment(&self) -> &Assignment {
        &self.0
    }

    fn judge(&self, draft: &Draft) -> Verdict<()> {
        Verdict::new((), draft::problems(&self.0.instruction, draft.answer.as_deref().unwrap_or_default()))
    }
}
