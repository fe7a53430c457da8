//! Structured work: items that fit a schema, and a label for each source.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::finding::Finding;
use super::merge::nothing_found;
use super::parts::Job;
use crate::display::{counted, shortened, source_name};
use crate::evidence::{Located, unsupported};
use crate::{Assignment, Code, Error, Item, Kind, Outcome, OutcomeStatus, Result, Schema, Task};

const MAX_LABELS: usize = 200;
const MAX_LABEL_CHARS: usize = 200;

/// What an item's value must be.
pub(super) enum ItemRule {
    Schema(Schema),
    Labels(Vec<String>),
}

impl ItemRule {
    pub fn of(task: &Task) -> Result<Option<Self>> {
        let invalid = |message: &str, action: &str| Err(Error::refused(Code::InvalidArgument, message, action));
        let Assignment { schema, labels, .. } = Assignment::for_task(task);
        if schema.is_some() && task.kind != Kind::Extract {
            return invalid("A schema goes only with extract.", "Set the kind to extract, or leave the schema out.");
        }
        if !labels.is_empty() && task.kind != Kind::Classify {
            return invalid("Labels go only with classify.", "Set the kind to classify, or leave the labels out.");
        }
        if let Some(schema) = &schema {
            return Ok(Some(Self::Schema(Schema::new(schema)?)));
        }
        if labels.len() > MAX_LABELS
            || labels.iter().any(|label| !(1..=MAX_LABEL_CHARS).contains(&label.chars().count()))
        {
            let action = format!("Give up to {MAX_LABELS} labels of 1 to {MAX_LABEL_CHARS} characters.");
            return invalid("A label is empty or too long, or there are too many.", &action);
        }
        Ok((!labels.is_empty()).then_some(Self::Labels(labels)))
    }

    /// The value to keep, if it passes. A label comes back in the caller's spelling.
    pub fn accept(&self, value: &Value) -> Option<Value> {
        match self {
            Self::Schema(schema) => schema.check(value).ok().map(|()| value.clone()),
            Self::Labels(labels) => {
                let given = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned());
                let exact = labels.iter().find(|label| **label == given);
                let label = exact.or_else(|| labels.iter().find(|label| label.to_lowercase() == given.to_lowercase()));
                label.map(|label| Value::from(label.as_str()))
            }
        }
    }
}

/// The texts and numbers in a value, in lower case.
pub(super) fn fields_of(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text.trim().to_lowercase()],
        Value::Number(number) => vec![number.to_string()],
        Value::Array(values) => values.iter().flat_map(fields_of).collect(),
        Value::Object(fields) => fields.values().flat_map(fields_of).collect(),
        Value::Null | Value::Bool(_) => Vec::new(),
    }
}

/// Whether two values differ at most in letter case.
fn is_same(one: &Value, other: &Value) -> bool {
    one == other || one.to_string().to_lowercase() == other.to_string().to_lowercase()
}

type Found = (Value, Located);

pub(super) fn collect(job: &Job, rule: &ItemRule, findings: Vec<Result<Finding>>, outcome: &mut Outcome) {
    let per_part: Vec<Vec<Found>> =
        findings.into_iter().map(|finding| finding.map(|finding| finding.items).unwrap_or_default()).collect();
    let mut items = match rule {
        ItemRule::Schema(_) => without_duplicates(&job.parts, per_part),
        ItemRule::Labels(_) => one_label_each(job, per_part.into_iter().flatten(), outcome),
    };
    let order: HashMap<_, _> =
        job.input.sources.iter().enumerate().map(|(position, source)| (source.name(), position)).collect();
    items.sort_by_cached_key(|(_, quote)| (order.get(quote.words.name()).copied(), quote.words.range.start));
    outcome.items = items.into_iter().map(to_item).collect();
    if let ItemRule::Schema(_) = rule {
        let mut listed = HashSet::new();
        let of_item =
            |item: &Item| unsupported(&fields_of(&item.value).join(" / "), [&*item.quote, &job.blank.instruction]);
        outcome.unsupported =
            outcome.items.iter().flat_map(of_item).filter(|number| listed.insert(number.clone())).collect();
    }
    outcome.answer = match rule {
        _ if outcome.items.is_empty() => nothing_found(outcome.coverage),
        ItemRule::Schema(_) => format!("{} found.", counted(outcome.items.len(), "item")),
        ItemRule::Labels(labels) => {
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

pub(super) fn to_item((value, quote): Found) -> Item {
    let sentence = quote.sentence;
    Item { value, source: sentence.name().to_owned(), line: sentence.lines().0, quote: sentence.text().to_owned() }
}

/// Drops an item that one part gave twice, or that two parts both saw in their overlap.
fn without_duplicates(parts: &[Assignment], per_part: Vec<Vec<Found>>) -> Vec<Found> {
    let mut kept = Vec::new();
    let mut earlier: Vec<Found> = Vec::new();
    for (part, mut items) in parts.iter().zip(per_part) {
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
    for source in &job.input.sources {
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
