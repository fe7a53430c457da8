//! Translations and rewrites. The worker gets numbered segments, and we keep each file's structure.
//!
//! `plan` finds the segments that are not cached and packs them into calls, `checks` judges each
//! segment of a reply, and `assemble` puts those that passed back into their files.

mod amounts;
mod assemble;
mod batch;
mod checks;
mod code;
mod draft;
mod echo;
mod ending;
mod figures;
mod measure;
mod phrases;
mod plan;
mod reading;
mod terms;

use std::sync::Arc;

use async_trait::async_trait;

use self::batch::SegmentBatch;
pub(super) use self::code::CodeDraft;
use self::plan::Plan;
use crate::{Aim, Context, Outcome, Passage, Result, Task, Way};

pub(super) struct NewText;

#[async_trait]
impl Way for NewText {
    fn takes(&self, task: &Task) -> bool {
        task.kind.is_transforming()
    }

    async fn run(&self, cx: &mut Context) -> Result<Outcome> {
        let calls_for = |cx: &Context, passages: &[Passage]| {
            let plan = Plan::new(cx, passages.to_vec())?;
            Ok(plan.calls.len() + usize::from(plan.glossary(cx).is_some()))
        };
        let passages = cx.read_or_search(Aim::NewText, calls_for)?;
        let mut plan = Plan::new(cx, passages)?;

        if let Some(glossary) = plan.glossary(cx) {
            cx.expect_parts(plan.calls.len());
            // The glossary is only an aid, so its failure is no gap in the result.
            for judged in cx.ask(glossary).await?.into_iter().flat_map(|answered| answered.result) {
                plan.terms.learn(judged.reply);
            }
        }
        let mut task = cx.assignment(Vec::new());
        task.is_part = plan.calls.len() > 1;
        let plan = Arc::new(plan);
        let batches = plan.calls.iter().map(|units| SegmentBatch::new(&plan, units, &task)).collect();
        let answers = cx.ask_all(batches).await?;

        let mut outcome = cx.outcome(&answers)?;
        assemble::assemble(cx, &plan, answers, &mut outcome);
        Ok(outcome)
    }
}
