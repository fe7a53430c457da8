//! Counts the values of rows, matches or files, and says so in the answer.

use std::collections::BTreeMap;

use serde_json::Value;

use super::value::ValueRule;
use crate::display::{counted, shortened};
use crate::table::cell_of;
use crate::{EachCoverage, Item, Outcome, RowCoverage};

/// A field with more different values than this is not totalled.
const MOST_CATEGORIES: usize = 20;

pub(super) fn of_rows(rule: &ValueRule, rows: usize, outcome: &mut Outcome) {
    outcome.coverage.rows = Some(RowCoverage { rows, answered: outcome.items.len() });
    outcome.totals = totals(&outcome.items, matches!(rule, ValueRule::Labels(_)));
    outcome.answer = summary(outcome, &counted(rows, "row"), false);
}

/// Puts the items with rare values first, since those are what a lead looks for, and a reply may not have room for all.
pub(super) fn of_each(rule: &ValueRule, total: usize, noun: &str, outcome: &mut Outcome) {
    outcome.coverage.each = Some(EachCoverage { total, answered: outcome.items.len() });
    outcome.totals = totals(&outcome.items, matches!(rule, ValueRule::Labels(_)));
    let Outcome { items, totals, .. } = outcome;
    // Free answers are worth counting only if most repeat, as yes and no do.
    if matches!(rule, ValueRule::ShortAnswer) && totals.len() * 2 > items.len() + 1 {
        totals.clear();
    }
    items.sort_by_cached_key(|item| {
        let names = counted_values(&item.value).into_iter().map(|(field, value)| total_name(field, &value));
        names.filter_map(|name| Some((*totals.get(&name)?, name))).min()
    });
    outcome.answer = summary(outcome, &counted(total, noun), true);
}

/// How many items have each label. For a schema, `field=value` for each field that has a few values which repeat.
fn totals(items: &[Item], are_labels: bool) -> BTreeMap<String, usize> {
    let mut by_field = BTreeMap::<Option<&str>, BTreeMap<String, usize>>::new();
    for (field, value) in items.iter().flat_map(|item| counted_values(&item.value)) {
        *by_field.entry(field).or_default().entry(value).or_default() += 1;
    }
    let is_category =
        |counts: &BTreeMap<String, usize>| counts.len() <= MOST_CATEGORIES && counts.len() < counts.values().sum();
    let mut totals = BTreeMap::new();
    for (field, counts) in by_field.into_iter().filter(|(_, counts)| are_labels || is_category(counts)) {
        totals.extend(counts.into_iter().map(|(value, count)| (total_name(field, &value), count)));
    }
    totals
}

fn counted_values(value: &Value) -> Vec<(Option<&str>, String)> {
    let text = |value: &Value| if value.is_null() { "null".to_owned() } else { cell_of(value) };
    match value {
        Value::Object(fields) => fields.iter().map(|(field, value)| (Some(field.as_str()), text(value))).collect(),
        plain => vec![(None, text(plain))],
    }
}

fn total_name(field: Option<&str>, value: &str) -> String {
    field.map_or_else(|| value.to_owned(), |field| format!("{field}={value}"))
}

fn summary(outcome: &Outcome, all: &str, is_rarest_first: bool) -> String {
    let mut summary = format!("{} of {all} answered.", outcome.items.len());
    let is_of_fields = outcome.items.iter().any(|item| item.value.is_object());
    let mut totals: Vec<_> = outcome.totals.iter().collect();
    let order = |count: usize| if is_rarest_first { count } else { usize::MAX - count };
    totals.sort_by_key(|&(name, count)| (name.split('=').next().filter(|_| is_of_fields), order(*count)));
    let totals: Vec<_> = totals.into_iter().map(|(name, count)| format!("{} {count}", shortened(name, 80))).collect();
    if !totals.is_empty() {
        summary += &format!(" Totals, counted by us: {}.", totals.join(", "));
    }
    summary
}
