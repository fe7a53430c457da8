//! Makes one list from the items of all parts, without a model.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use crate::display::{counted, shortened, source_name};
use crate::evidence::{Located, unsupported};
use crate::pipeline::job::Job;
use crate::ways::quoting::nothing_found;
use crate::ways::value::{ValueRule, fields_of};
use crate::{Assignment, Item, Outcome, OutcomeStatus};

/// A value, and the words that support it.
pub(super) type Found = (Value, Located);

pub(super) fn collect(job: &Job, rule: &ValueRule, per_part: Vec<(&Assignment, Vec<Found>)>, outcome: &mut Outcome) {
    let mut items = match rule {
        ValueRule::Schema(_) => without_duplicates(per_part),
        ValueRule::Labels(_) => one_label_each(job, per_part.into_iter().flat_map(|(_, items)| items), outcome),
    };
    let order: HashMap<_, _> =
        job.sources.iter().enumerate().map(|(position, source)| (source.name(), position)).collect();
    items.sort_by_cached_key(|(_, quote)| (order.get(quote.words.name()).copied(), quote.words.range.start));
    outcome.items = items.into_iter().map(|(value, quote)| quote.to_item(value)).collect();
    if let ValueRule::Schema(_) = rule {
        let mut listed = HashSet::new();
        let of_item =
            |item: &Item| unsupported(&fields_of(&item.value).join(" / "), [&*item.quote, &job.blank.instruction]);
        outcome.unsupported =
            outcome.items.iter().flat_map(of_item).filter(|number| listed.insert(number.clone())).collect();
    }
    outcome.answer = match rule {
        _ if outcome.items.is_empty() => nothing_found(outcome.coverage),
        ValueRule::Schema(_) => format!("{} found.", counted(outcome.items.len(), "item")),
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

/// Whether two values differ at most in letter case.
fn is_same(one: &Value, other: &Value) -> bool {
    one == other || one.to_string().to_lowercase() == other.to_string().to_lowercase()
}

/// Drops an item that one part gave twice, or that two parts both saw in their overlap.
fn without_duplicates(per_part: Vec<(&Assignment, Vec<Found>)>) -> Vec<Found> {
    let mut kept = Vec::new();
    let mut earlier: Vec<Found> = Vec::new();
    for (part, mut items) in per_part {
        let mut seen = HashSet::new();
        items.retain(|(value, quote)| {
            seen.insert((value.to_string(), quote.words.name().to_owned(), quote.words.range.clone()))
        });
        // Only the items at the end of the last part can be seen again.
        earlier.retain(|(_, quote)| part.passages.first().is_some_and(|first| first.overlaps(&quote.sentence)));
        for (value, quote) in &items {
            let same_words = |other: &Located| other.words.overlaps(&quote.words);
            let twin = earlier.iter().position(|(other_value, other)| same_words(other) && is_same(other_value, value));
            // A model may quote other words of the sentence, or spell the value of the same words another way.
            let twin = twin.or_else(|| {
                earlier.iter().position(|(other_value, other)| {
                    if is_same(other_value, value) {
                        other.sentence.overlaps(&quote.sentence) && other.words.text() != quote.words.text()
                    } else {
                        other.words.range == quote.words.range
                            && same_words(other)
                            && !items.iter().any(|(again, _)| again == other_value)
                    }
                })
            });
            match twin {
                Some(position) => drop(earlier.swap_remove(position)),
                None => kept.push((value.clone(), quote.clone())),
            }
        }
        earlier = items;
    }
    kept
}

/// A source that spans parts takes the label that most of them gave.
fn one_label_each(job: &Job, items: impl Iterator<Item = Found>, outcome: &mut Outcome) -> Vec<Found> {
    let mut votes: HashMap<String, Vec<Found>> = HashMap::new();
    for item in items {
        votes.entry(item.1.words.name().to_owned()).or_default().push(item);
    }
    let mut labelled = Vec::new();
    for source in &job.sources {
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
