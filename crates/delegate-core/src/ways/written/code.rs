//! A draft of code, which one call writes.

use async_trait::async_trait;

use super::draft;
use crate::ways::rounds;
use crate::{Assignment, Code, Context, Draft, Exchange, Kind, Outcome, Passage, Result, Task, Verdict, Way, split};

pub(in crate::ways) struct CodeDraft;

#[async_trait]
impl Way for CodeDraft {
    fn takes(&self, task: &Task) -> bool {
        task.kind == Kind::CodeDraft
    }

    async fn run(&self, cx: &mut Context) -> Result<Outcome> {
        let (answers, mut outcome) = match read_if_it_fits(cx)? {
            Some(passages) => {
                let answers = cx.ask(Drafting(cx.assignment(split::with_text(&passages).cloned().collect()))).await?;
                let outcome = cx.outcome(&answers)?;
                (answers, outcome)
            }
            None => rounds::search(cx, Drafting).await?,
        };
        let written = answers.into_iter().find_map(|answered| answered.result.ok()?.draft.answer);
        outcome.answer = written.unwrap_or_default();
        Ok(outcome)
    }
}

/// The sources, unless they are too large for one call or are to be searched anyway.
fn read_if_it_fits(cx: &mut Context) -> Result<Option<Vec<Passage>>> {
    if cx.must_search() {
        return Ok(None);
    }
    let skipped_before = cx.job.skipped.len();
    let passages = match cx.job.read_all() {
        Err(error) if error.code == Code::InputTooLarge => return Ok(None),
        read => read?,
    };
    if passages.iter().map(|passage| passage.text().chars().count()).sum::<usize>() > cx.job.part_chars() {
        // The search names them again.
        cx.job.skipped.truncate(skipped_before);
        return Ok(None);
    }
    cx.delegate().screen_sources(cx.task(), &passages)?;
    Ok(Some(passages))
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
