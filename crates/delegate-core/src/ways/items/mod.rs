//! A list: every item that fits a schema, or a label for each source.

mod borders;
mod collect;
mod dropped;
mod exchange;
mod marks;

use std::sync::Arc;

use async_trait::async_trait;

use self::collect::collect;
use self::exchange::Listing;
use crate::ways::value::ValueRule;
use crate::{Aim, Answered, Context, Outcome, Result, Task, Way};

/// The most sources to label in one call, so that the reply fits a small model's output limit.
const SOURCES_TO_LABEL: usize = 40;

pub(super) struct Items;

#[async_trait]
impl Way for Items {
    fn takes(&self, task: &Task) -> bool {
        task.kind.is_reading() && !task.is_question()
    }

    async fn run(&self, cx: &mut Context) -> Result<Outcome> {
        let max_sources = if cx.task().labels.is_empty() { usize::MAX } else { SOURCES_TO_LABEL };
        let passages = cx.read_or_search(Aim::List, |cx, passages| Ok(cx.split(passages, max_sources).len()))?;
        let rule = Arc::new(ValueRule::of(cx)?);
        let parts = cx.split(&passages, max_sources).into_iter().map(|part| Listing { rule: rule.clone(), part });
        let mut answers = cx.ask_all(parts.collect()).await?;

        let mut outcome = cx.outcome(&answers)?;
        let mut per_part = Vec::new();
        for (Answered { exchange, result }, part) in answers.iter_mut().zip(&mut cx.origin_mut().parts) {
            let sorted = result.as_mut().map(|judged| std::mem::take(&mut judged.reply)).unwrap_or_default();
            outcome.rejected.extend(sorted.rejected());
            part.quotes = sorted.usable.len();
            per_part.push((&exchange.part, sorted.usable.into_iter().map(|(_, found)| found).collect()));
        }
        collect(cx, &rule, per_part, &mut outcome);
        Ok(outcome)
    }
}
