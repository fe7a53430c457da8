//! Makes one list from the items of all parts, without a model.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::borders::without_twins;
use super::marks::mark;
use crate::display::{counted, shortened, source_name};
use crate::ways::quoting::nothing_found;
use crate::ways::value::{QuotedValue, ValueRule};
use crate::{Anchor, Assignment, Context, Outcome, OutcomeStatus, Passage};

pub(super) fn collect(
    cx: &mut Context,
    rule: &ValueRule,
    per_part: Vec<(&Assignment, Vec<QuotedValue>)>,
    outcome: &mut Outcome,
) {
    let sources = cx.sources();
    let mut items = match rule {
        ValueRule::Labels(_) => one_label_each(&sources, per_part.into_iter().flat_map(|(_, items)| items), outcome),
        _ => without_twins(per_part),
    };
    let order: HashMap<_, _> = sources.iter().enumerate().map(|(position, source)| (source.name(), position)).collect();
    items.sort_by_cached_key(|(_, quote)| {
        (order.get(quote.words.name()).copied(), quote.words.lines().0, quote.words.range().start)
    });
    outcome.items = items.iter().map(|(value, quote)| quote.to_item(value.clone())).collect();
    cx.origin_mut().anchors = Anchor::of_all(&items.iter().map(|(_, quote)| quote).collect::<Vec<_>>(), |_| false);
    if let (ValueRule::Schema(_), Some(schema)) = (rule, &cx.assignment(Vec::new()).schema) {
        mark(&items, schema, cx.instruction(), outcome);
    }
    outcome.answer = match rule {
        _ if outcome.items.is_empty() => nothing_found(outcome),
        ValueRule::Schema(_) | ValueRule::ShortAnswer => format!("{} found.", counted(outcome.items.len(), "item")),
        ValueRule::Labels(labels) => {
            let count = |label: &String| outcome.items.iter().filter(|item| item.value == **label).count();
            let counts: Vec<_> = labels
                .iter()
                .filter(|label| count(label) > 0)
                .map(|label| format!("{label} {}", count(label)))
                .collect();
            format!("{} labelled: {}.", counted(outcome.items.len(), "source"), counts.join(", "))
        }
    };
}

/// A source that spans parts takes the label that most of them gave.
fn one_label_each(
    sources: &[Passage],
    items: impl Iterator<Item = QuotedValue>,
    outcome: &mut Outcome,
) -> Vec<QuotedValue> {
    let mut votes: HashMap<String, Vec<QuotedValue>> = HashMap::new();
    for item in items {
        votes.entry(item.1.words.name().to_owned()).or_default().push(item);
    }
    let mut labelled = Vec::new();
    // Two ranges of one file share a label.
    let mut names = HashSet::new();
    for source in sources.iter().filter(|source| names.insert(source.name())) {
        let votes = votes.remove(source.name()).unwrap_or_default();
        let count = |label: &Value| votes.iter().filter(|(other, _)| other == label).count();
        let Some(winner) = votes.iter().rev().max_by_key(|(label, _)| count(label)) else {
            outcome.unlabelled.push(source.name().to_owned());
            if !source.text().trim().is_empty() {
                outcome.status = OutcomeStatus::Partial;
            }
            continue;
        };
        if let Some((other, _)) = votes.iter().find(|(label, _)| *label != winner.0) {
            let name = source_name(source.name());
            outcome.uncertainties.push(format!(
                "{} was labelled both {} and {other}.",
                shortened(&name, 300),
                winner.0
            ));
        }
        labelled.push(winner.clone());
    }
    labelled
}
