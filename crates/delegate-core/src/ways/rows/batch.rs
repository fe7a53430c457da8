//! The text of one call about rows: the columns' names, and then each row on a line that starts with its number.

use std::collections::{BTreeMap, HashSet};

use serde_json::Value;

use crate::{Assignment, Draft, Passage, mask_source};

/// Rows of one table, as a worker sees them.
#[derive(Clone)]
pub(super) struct Batch<'a> {
    pub name: &'a str,
    pub columns: &'a str,
    /// Each row's number and text.
    pub rows: Vec<(usize, &'a str)>,
}

impl<'a> Batch<'a> {
    /// Reads back what [`Self::passage`] wrote.
    pub fn of(assignment: &'a Assignment) -> Self {
        let Some(passage) = assignment.passages.first() else {
            return Self { name: "", columns: "", rows: Vec::new() };
        };
        let columns = passage.text().lines().next().and_then(|line| line.strip_prefix(COLUMNS)).unwrap_or_default();
        Self { name: passage.name(), columns, rows: assignment.numbered_rows().collect() }
    }

    pub fn passage(&self) -> Passage {
        let mut lines: Vec<String> = self.rows.iter().map(|(number, text)| format!("[{number}] {text}")).collect();
        if !self.columns.is_empty() {
            lines.insert(0, format!("{COLUMNS}{}", self.columns));
        }
        // Without its escapes, a cell may show a secret that its file did not. These lines are no table of that file's kind.
        Passage::of_masked(self.name, mask_source(&format!("{} rows", self.name), lines.join("\n")).text)
    }

    pub fn assignment(&self, blank: &Assignment) -> Assignment {
        Assignment { passages: vec![self.passage()], ..blank.clone() }
    }

    /// Batches of at most `most_rows` rows and, unless one row is longer, `most_chars` characters.
    pub fn split(&self, most_rows: usize, most_chars: usize) -> Vec<Self> {
        let (mut batches, mut chars) = (Vec::<Self>::new(), 0);
        for &row in &self.rows {
            let size = row.1.chars().count() + NUMBER_CHARS;
            chars += size;
            match batches.last_mut().filter(|batch| batch.rows.len() < most_rows && chars <= most_chars) {
                Some(batch) => batch.rows.push(row),
                None => {
                    batches.push(Self { rows: vec![row], ..*self });
                    chars = size + self.columns.chars().count();
                }
            }
        }
        batches
    }

    /// What a row's value depends on. Its number is left out, so a new row above it changes nothing.
    pub fn cache_id(&self, task: &Assignment, text: &str) -> String {
        let Assignment { instruction, schema, labels, .. } = task;
        serde_json::json!(["row", instruction, schema, labels, self.columns, text]).to_string()
    }

    /// The values that `draft` gives to rows of this batch.
    pub fn values_in<'d>(&self, draft: &'d Draft) -> BTreeMap<usize, &'d Value> {
        let asked: HashSet<usize> = self.rows.iter().map(|&(number, _)| number).collect();
        let numbered =
            draft.rows.iter().filter_map(|(key, value)| Some((key.trim_matches(['[', ']', ' ']).parse().ok()?, value)));
        let (mut values, mut contested) = (BTreeMap::new(), Vec::new());
        for (number, value) in numbered {
            contested.extend(values.insert(number, value).filter(|&earlier| earlier != value).map(|_| number));
        }
        // A worker that counted the rows itself, from wherever it started, has put its values on the wrong ones.
        let first = values.keys().next().copied().unwrap_or_default();
        let is_renumbered = values.keys().copied().eq((first..).take(asked.len()))
            && values.keys().any(|number| !asked.contains(number));
        values.retain(|number, _| !is_renumbered && asked.contains(number) && !contested.contains(number));
        values
    }
}

const COLUMNS: &str = "Columns: ";
/// What a row's number and line end take.
pub(super) const NUMBER_CHARS: usize = 10;
