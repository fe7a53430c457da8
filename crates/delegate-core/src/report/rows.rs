//! A few rows that stand for a whole table in a reply.

use std::collections::HashSet;

use super::Saving;
use crate::{Item, Outcome};

const EXAMPLES: usize = 6;

/// `outcome` with example rows in place of all, if it has more than a reply should show.
pub(super) fn with_examples(outcome: &Outcome, saving: Option<Saving>) -> Option<Outcome> {
    if outcome.coverage.rows.is_none() || outcome.items.len() <= 2 * EXAMPLES {
        return None;
    }
    let mut seen = HashSet::new();
    let mut examples: Vec<&Item> =
        outcome.items.iter().filter(|item| seen.insert(&item.value)).take(EXAMPLES).collect();
    if examples.len() == 1 {
        examples.extend(outcome.items.last());
    }
    let mut brief = Outcome { items: examples.into_iter().cloned().collect(), ..outcome.clone() };
    let command = outcome.id.as_ref().zip(saving).map(|(id, saving)| saving(id));
    let save = command.map(|command| format!(" Page all with read_result, or save the table: {command}"));
    brief.notes.insert(0, format!("These {} rows are examples.{}", brief.items.len(), save.unwrap_or_default()));
    Some(brief)
}
