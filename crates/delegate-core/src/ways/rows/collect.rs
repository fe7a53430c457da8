//! Gives each row its value, counts the totals, and names the rows that have none.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

use super::batch::Batch;
use super::loaded::Loaded;
use super::state::{ROWS, Rows};
use crate::display::{counted, shortened};
use crate::pipeline::record::Record;
use crate::pipeline::rules::Answered;
use crate::table::cell_of;
use crate::{Code, Item, Outcome, Problem, RowCoverage, Span, Unread};

/// A field with more different values than this is not totalled.
const MOST_CATEGORIES: usize = 20;

/// What the calls so far came to, by a table's name and a row's number.
#[derive(Default)]
pub(super) struct Given<'a> {
    pub values: HashMap<(&'a str, usize), Value>,
    /// Why the last call about a row failed as a whole.
    pub failures: HashMap<(&'a str, usize), Code>,
    /// How many values were for rows that were not asked about.
    strays: usize,
}

impl Rows {
    pub(super) fn given<'a>(&self, answers: &'a [Answered]) -> Given<'a> {
        let mut given = Given::default();
        for Answered { assignment, result } in answers {
            let batch = Batch::of(assignment);
            for &(number, _) in &batch.rows {
                match result {
                    Ok(_) => given.failures.remove(&(batch.name, number)),
                    Err(error) => given.failures.insert((batch.name, number), error.code),
                };
            }
            if let Ok(checked) = result {
                given.strays += checked.draft.rows.len() - batch.values_in(&checked.draft).len();
                given
                    .values
                    .extend(self.accepted(&batch, &checked.draft).map(|(number, value)| ((batch.name, number), value)));
            }
        }
        given
    }

    pub(super) fn collect(&self, answers: &[Answered], Record { outcome, origin }: &mut Record) {
        // The record speaks of the lines of each call. A reader needs those of the table.
        outcome.problems.clear();
        let gaps: Vec<Code> = self.tables.iter().flat_map(|table| table.source.gaps()).map(|gap| gap.reason).collect();
        outcome.unread.retain(|unread| gaps.contains(&unread.reason));
        for (Answered { assignment, result }, part) in answers.iter().zip(&mut origin.parts) {
            let batch = Batch::of(assignment);
            let table = self.tables.iter().find(|table| table.source.name() == batch.name);
            let Some((table, (first, last))) = table.zip(batch.rows.first().zip(batch.rows.last())) else { continue };
            part.spans = vec![table.span(first.0, last.0)];
            let others = result.iter().flat_map(|checked| &checked.problems).filter(|problem| problem.check != ROWS);
            outcome.problems.extend(others.map(|problem| Problem { span: part.spans[0].clone(), ..problem.clone() }));
        }
        let given = self.given(answers);
        for table in &self.tables {
            add_rows(table, &given, outcome);
        }
        let rows = self.tables.iter().map(|table| table.rows.len()).sum();
        outcome.coverage.rows = Some(RowCoverage { rows, answered: outcome.items.len() });
        outcome.totals = totals(&outcome.items, !self.has_schema());
        outcome.answer = summary(outcome, rows);
        if given.strays > 0 {
            outcome
                .notes
                .push(format!("Dropped {} for rows that were not asked about.", counted(given.strays, "value")));
        }
    }
}

fn add_rows(table: &Loaded, given: &Given, outcome: &mut Outcome) {
    let name = table.source.name();
    // Runs of rows without a value: the first, the last, and why their call failed.
    let mut missing: Vec<(usize, usize, Option<Code>)> = Vec::new();
    for (row, number) in table.rows.iter().zip(1..) {
        let key = (name, row.first_equal + 1);
        if let Some(value) = table.rows[row.first_equal].cached.as_ref().or(given.values.get(&key)) {
            let Span { source, line, place, .. } = table.span(number, number);
            let item = Item {
                value: value.clone(),
                source,
                line,
                place,
                row: Some(number),
                quote: row.quote.clone(),
                ..Item::default()
            };
            outcome.items.push(item);
            continue;
        }
        let failure = given.failures.get(&key).copied();
        match missing.last_mut().filter(|run| run.1 + 1 == number && run.2 == failure) {
            Some(run) => run.1 = number,
            None => missing.push((number, number, failure)),
        }
    }
    for (first, last, failure) in missing {
        let span = table.span(first, last);
        outcome.unread.extend(failure.map(|reason| Unread::new(span.clone(), reason)));
        let rows = if first == last { format!("Row {first} has") } else { format!("Rows {first}-{last} have") };
        outcome.problems.push(Problem { check: ROWS.to_owned(), span, message: format!("{rows} no valid value.") });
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
