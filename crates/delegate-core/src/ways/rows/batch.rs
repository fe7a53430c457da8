//! One call about rows: its text, and which values of its reply are valid for which rows.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use serde_json::Value;

use super::loaded::Loaded;
use crate::ways::value::ValueRule;
use crate::{Assignment, Code, Draft, Exchange, Judged, Keep, Problem, Retry, Verdict};

/// The name of the check that every row has a valid value.
pub(super) const ROWS: &str = "rows";

/// Rows of one table that are asked about together.
pub(super) struct RowBatch {
    pub table: Arc<Loaded>,
    /// In order.
    pub numbers: Vec<usize>,
    rule: Arc<ValueRule>,
    assignment: Assignment,
}

pub(super) struct RowValues {
    /// By the row's number.
    pub valid: BTreeMap<usize, Value>,
    /// How many values were for rows that were not asked about.
    pub strays: usize,
}

impl RowBatch {
    /// `task` has the instruction, and the labels or the schema.
    pub fn new(table: &Arc<Loaded>, numbers: Vec<usize>, rule: &Arc<ValueRule>, task: &Assignment) -> Self {
        let assignment = task.with_passages(table.passages(&numbers));
        Self { table: table.clone(), numbers, rule: rule.clone(), assignment }
    }

    fn with_rows(&self, numbers: Vec<usize>) -> Self {
        Self::new(&self.table, numbers, &self.rule, &self.assignment)
    }

    /// A check of the program's own cannot say which rows are at fault, so then all are asked again.
    fn rows_to_ask_again(&self, failed: &Judged<RowValues>) -> Vec<usize> {
        let is_open = |number: &usize| failed.failed_added_check || !failed.reply.valid.contains_key(number);
        self.numbers.iter().copied().filter(is_open).collect()
    }

    fn valid_among(&self, values: &BTreeMap<usize, &Value>) -> BTreeMap<usize, Value> {
        values.iter().filter_map(|(number, value)| Some((*number, self.rule.accept(value)?))).collect()
    }
}

impl Exchange for RowBatch {
    type Reply = RowValues;

    fn assignment(&self) -> &Assignment {
        &self.assignment
    }

    fn judge(&self, draft: &Draft) -> Verdict<RowValues> {
        let given = values_in(draft, &self.numbers);
        let values = RowValues { valid: self.valid_among(&given), strays: draft.rows.len() - given.len() };
        if values.valid.len() == self.numbers.len() {
            return Verdict::new(values, []);
        }
        let invalid = given.iter().find(|(number, _)| !values.valid.contains_key(number));
        let why = match (&*self.rule, invalid) {
            (ValueRule::Labels(_), Some(_)) => "A value was not one of the labels.".to_owned(),
            (rule @ ValueRule::Schema(_), Some((_, value))) => {
                format!("A value broke the schema: {}.", rule.fault_of(value))
            }
            _ => "Give a value for every row, under the row's own number.".to_owned(),
        };
        let problem = Problem::new(format!("It had no valid value for the rows that stand above. {why}"));
        Verdict::new(values, [problem.found_by(ROWS)])
    }

    fn ask_again(&self, failed: &Judged<RowValues>, _retry: Retry) -> Assignment {
        self.with_rows(self.rows_to_ask_again(failed)).assignment
    }

    fn join(&self, failed: &mut Judged<RowValues>, _asked: &Assignment, reply: Draft) {
        let later = self.valid_among(&values_in(&reply, &self.rows_to_ask_again(failed)));
        let rows = std::mem::take(&mut failed.reply.valid).into_iter().chain(later);
        failed.draft = Draft { rows: rows.map(|(number, value)| (number.to_string(), value)).collect(), ..reply };
    }

    /// The rows of a reply that was cut are asked again in the next round, in smaller batches.
    fn halves(&self, cause: Code) -> Option<[Self; 2]> {
        let (first, second) = self.numbers.split_at(self.numbers.len().div_ceil(2));
        (cause == Code::ContextTooSmall && !second.is_empty())
            .then(|| [first, second].map(|half| self.with_rows(half.to_vec())))
    }

    fn to_cache(&self, judged: &Judged<RowValues>) -> Keep {
        if judged.failed_added_check {
            return Keep::Nothing;
        }
        let values = judged.reply.valid.iter();
        Keep::Pieces(
            values.map(|(number, value)| (self.table.cache_id(&self.assignment, *number), value.clone())).collect(),
        )
    }
}

/// The values that `draft` gives to the rows with these numbers.
fn values_in<'a>(draft: &'a Draft, asked: &[usize]) -> BTreeMap<usize, &'a Value> {
    let asked: HashSet<usize> = asked.iter().copied().collect();
    let numbered =
        draft.rows.iter().filter_map(|(key, value)| Some((key.trim_matches(['[', ']', ' ']).parse().ok()?, value)));
    let (mut values, mut contested) = (BTreeMap::new(), Vec::new());
    for (number, value) in numbered {
        contested.extend(values.insert(number, value).filter(|&earlier| earlier != value).map(|_| number));
    }
    // A worker that counted the rows itself, from wherever it started, has put its values on the wrong ones.
    let first: usize = values.keys().next().copied().unwrap_or_default();
    let is_renumbered = values.keys().map(|number| number - first).eq(0..asked.len())
        && values.keys().any(|number| !asked.contains(number));
    values.retain(|number, _| !is_renumbered && asked.contains(number) && !contested.contains(number));
    values
}
