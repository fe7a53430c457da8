//! Gives each row its value, and names the rows that have none.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;

use super::batch::{ROWS, RowBatch};
use super::loaded::Loaded;
use crate::display::counted;
use crate::store::Origin;
use crate::ways::value::fields_of;
use crate::{Answered, Code, Figures, Item, Judged, Outcome, Problem, Unread};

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

/// `asked` is all that the caller wrote, whose figures a value may repeat.
pub(super) fn collect(
    tables: &[Arc<Loaded>],
    answers: &[Answered<RowBatch>],
    given: &Given,
    asked: &str,
    outcome: &mut Outcome,
    origin: &mut Origin,
) {
    // So far the result speaks of the lines of each call. A reader needs those of the table.
    outcome.problems.clear();
    let failures: Vec<Code> =
        answers.iter().filter_map(|answered| Some(answered.result.as_ref().err()?.code)).collect();
    outcome.unread.retain(|unread| !failures.contains(&unread.reason));
    for (Answered { exchange: batch, result }, part) in answers.iter().zip(&mut origin.parts) {
        let in_one_file =
            |one: &usize, next: &usize| batch.table.source_of(*one).name() == batch.table.source_of(*next).name();
        part.spans =
            batch.numbers.chunk_by(in_one_file).map(|rows| batch.table.span(rows[0], rows[rows.len() - 1])).collect();
        let others = result.iter().flat_map(|judged| &judged.problems).filter(|problem| problem.check != ROWS);
        outcome
            .problems
            .extend(others.map(|problem| problem.clone().on(part.spans.first().cloned().unwrap_or_default())));
    }
    tables.iter().for_each(|table| add_rows(table, given, asked, outcome));
    if given.strays > 0 {
        outcome.notes.push(format!("Dropped {} for rows that were not asked about.", counted(given.strays, "value")));
    }
}

fn add_rows(table: &Loaded, given: &Given, asked: &str, outcome: &mut Outcome) {
    let name = table.source.name();
    // Runs of rows without a value: the first, the last, and why their call failed.
    let mut missing: Vec<(usize, usize, Option<Code>)> = Vec::new();
    for (row, number) in table.rows.iter().zip(1..) {
        let value = given.value(table, number);
        if let Ok(value) = value {
            let mut item = Item::new(table.span(number, number), value.clone(), row.quote.clone());
            match &row.matched {
                Some(line) => {
                    item.under = line.under();
                    let invented = figures_not_in(asked, &row.text, value);
                    item.marks.extend(invented.iter().map(|figure| format!("{figure} is not in the lines round it")));
                    outcome.unsupported.extend(invented);
                }
                None => item.row = Some(number),
            }
            outcome.items.push(item);
            continue;
        }
        let failure = value.err().flatten();
        match missing.last_mut().filter(|run| run.1 + 1 == number && run.2 == failure && row.matched.is_none()) {
            Some(run) => run.1 = number,
            None => missing.push((number, number, failure)),
        }
    }
    for (first, last, failure) in missing {
        let span = table.span(first, last);
        outcome.unread.extend(failure.map(|reason| Unread::new(span.clone(), reason)));
        let rows = match table.rows[first - 1].matched {
            Some(_) => "This match has".to_owned(),
            None if first == last => format!("Row {first} has"),
            None => format!("Rows {first}-{last} have"),
        };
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

fn figures_not_in(asked: &str, shown: &str, value: &Value) -> Vec<String> {
    let said = fields_of(value).join("; ");
    // Most values have no figure, and then the lines need no reading.
    if Figures::default().missing(&said).is_empty() {
        return Vec::new();
    }
    // An answer in words may point at a line, but the number in the margin is no value of a field.
    let lines =
        shown.lines().map(|line| line.split_once("| ").filter(|_| !value.is_string()).map_or(line, |(_, own)| own));
    Figures::of(lines.chain([asked])).missing(&said).into_iter().map(|figure| figure.written).collect()
}
