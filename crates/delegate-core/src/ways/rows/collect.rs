//! Gives each row its value, counts the totals, and names the rows that have none.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use serde_json::Value;

use super::batch::{ROWS, RowBatch};
use super::loaded::Loaded;
use crate::display::{counted, shortened};
use crate::store::Origin;
use crate::table::cell_of;
use crate::ways::value::ValueRule;
use crate::{Answered, Code, Item, Judged, Outcome, Problem, RowCoverage, Unread};

/// A field with more different values than this is not totalled.
const MOST_CATEGORIES: usize = 20;

/// What the calls so far came to.
#[derive(Default)]
pub(super) struct Given {
    /// By a table's name, and then by a row's number: its value, or why the last call about it failed as a whole.
    tables: HashMap<String, HashMap<usize, Result<Value, Code>>>,
    /// How many values were for rows that were not asked about.
    strays: usize,
}

impl Given {
    /// Moves the values out of a round's answers.
    pub fn take_in(&mut self, round: &mut [Answered<RowBatch>]) {
        for Answered { exchange: batch, result } in round {
            let rows = self.tables.entry(batch.table.source.name().to_owned()).or_default();
            match result {
                Ok(Judged { reply, .. }) => {
                    batch.numbers.iter().for_each(|number| drop(rows.remove(number)));
                    rows.extend(
                        std::mem::take(&mut reply.valid).into_iter().map(|(number, value)| (number, Ok(value))),
                    );
                    self.strays += reply.strays;
                }
                Err(error) => rows.extend(batch.numbers.iter().map(|number| (*number, Err(error.code)))),
            }
        }
    }

    /// A row's value, from the cache or from a call. Without one, why its call failed, if it did.
    fn value<'a>(&'a self, table: &'a Loaded, number: usize) -> Result<&'a Value, Option<Code>> {
        let first = table.rows[number - 1].first_equal;
        if let Some(cached) = &table.rows[first].cached {
            return Ok(cached);
        }
        let given = self.tables.get(table.source.name()).and_then(|rows| rows.get(&(first + 1))).ok_or(None)?;
        given.as_ref().map_err(|code| Some(*code))
    }

    /// The numbers of the rows that are still to be asked about.
    pub fn missing(&self, table: &Loaded) -> impl Iterator<Item = usize> {
        table.distinct().filter(|number| self.value(table, *number).is_err())
    }

    pub fn count_missing(&self, tables: &[Arc<Loaded>]) -> usize {
        tables.iter().map(|table| self.missing(table).count()).sum()
    }

    pub fn has_all(&self, batch: &RowBatch) -> bool {
        batch.numbers.iter().all(|number| self.value(&batch.table, *number).is_ok())
    }
}

pub(super) fn collect(
    tables: &[Arc<Loaded>],
    rule: &ValueRule,
    answers: &[Answered<RowBatch>],
    given: &Given,
    outcome: &mut Outcome,
    origin: &mut Origin,
) {
    // So far the result speaks of the lines of each call. A reader needs those of the table.
    outcome.problems.clear();
    let gaps: Vec<Code> =
        tables.iter().flat_map(|table| table.source.document().gaps.iter()).map(|gap| gap.reason).collect();
    outcome.unread.retain(|unread| gaps.contains(&unread.reason));
    for (Answered { exchange: batch, result }, part) in answers.iter().zip(&mut origin.parts) {
        let Some((first, last)) = batch.numbers.first().zip(batch.numbers.last()) else { continue };
        part.spans = vec![batch.table.span(*first, *last)];
        let others = result.iter().flat_map(|judged| &judged.problems).filter(|problem| problem.check != ROWS);
        outcome.problems.extend(others.map(|problem| problem.clone().on(part.spans[0].clone())));
    }
    tables.iter().for_each(|table| add_rows(table, given, outcome));
    let rows = tables.iter().map(|table| table.rows.len()).sum();
    outcome.coverage.rows = Some(RowCoverage { rows, answered: outcome.items.len() });
    outcome.totals = totals(&outcome.items, matches!(rule, ValueRule::Labels(_)));
    outcome.answer = summary(outcome, rows);
    if given.strays > 0 {
        outcome.notes.push(format!("Dropped {} for rows that were not asked about.", counted(given.strays, "value")));
    }
}

fn add_rows(table: &Loaded, given: &Given, outcome: &mut Outcome) {
    let name = table.source.name();
    // Runs of rows without a value: the first, the last, and why their call failed.
    let mut missing: Vec<(usize, usize, Option<Code>)> = Vec::new();
    for (row, number) in table.rows.iter().zip(1..) {
        let value = given.value(table, number);
        if let Ok(value) = value {
            let mut item = Item::new(table.span(number, number), value.clone(), row.quote.clone());
            item.row = Some(number);
            outcome.items.push(item);
            continue;
        }
        let failure = value.err().flatten();
        match missing.last_mut().filter(|run| run.1 + 1 == number && run.2 == failure) {
            Some(run) => run.1 = number,
            None => missing.push((number, number, failure)),
        }
    }
    for (first, last, failure) in missing {
        let span = table.span(first, last);
        outcome.unread.extend(failure.map(|reason| Unread::new(span.clone(), reason)));
        let rows = if first == last { format!("Row {first} has") } else { format!("Rows {first}-{last} have") };
        outcome.problems.push(Problem::new(format!("{rows} no valid value.")).found_by(ROWS).on(span));
    }
    for line in &table.no_data {
        outcome
            .notes
            .push(format!("Line {line} of {name} was taken for units or totals, and is not counted as a row."));
    }
    if let Some(line) = table.header_under_title {
        outcome.notes.push(format!("The header of {name} is line {line}. What stands above it was taken for a title."));
    }
}

/// How many rows have each label. For a schema, `field=value` for each field that has a few values which repeat.
fn totals(items: &[Item], are_labels: bool) -> BTreeMap<String, usize> {
    let mut by_field = BTreeMap::<Option<&str>, BTreeMap<String, usize>>::new();
    for item in items {
        let fields = match &item.value {
            Value::Object(fields) => fields.iter().map(|(field, value)| (Some(field.as_str()), value)).collect(),
            plain => vec![(None, plain)],
        };
        for (field, value) in fields {
            let value = if value.is_null() { "null".to_owned() } else { cell_of(value) };
            *by_field.entry(field).or_default().entry(value).or_default() += 1;
        }
    }
    let is_category =
        |counts: &BTreeMap<String, usize>| counts.len() <= MOST_CATEGORIES && counts.len() < counts.values().sum();
    let mut totals = BTreeMap::new();
    for (field, counts) in by_field.into_iter().filter(|(_, counts)| are_labels || is_category(counts)) {
        let prefix = field.map(|field| format!("{field}=")).unwrap_or_default();
        totals.extend(counts.into_iter().map(|(value, count)| (format!("{prefix}{value}"), count)));
    }
    totals
}

fn summary(outcome: &Outcome, rows: usize) -> String {
    let mut summary = format!("{} of {} answered.", outcome.items.len(), counted(rows, "row"));
    let is_of_fields = outcome.items.iter().any(|item| item.value.is_object());
    let mut totals: Vec<_> = outcome.totals.iter().collect();
    totals.sort_by_key(|&(name, count)| (name.split('=').next().filter(|_| is_of_fields), std::cmp::Reverse(count)));
    let totals: Vec<_> = totals.into_iter().map(|(name, count)| format!("{} {count}", shortened(name, 80))).collect();
    if !totals.is_empty() {
        summary += &format!(" Totals, counted by us: {}.", totals.join(", "));
    }
    summary
}
