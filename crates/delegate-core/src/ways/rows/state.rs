//! A task's tables, and which values of a draft are valid for their rows.

use serde_json::Value;

use super::batch::Batch;
use super::loaded::Loaded;
use crate::ways::value::ValueRule;
use crate::{Assignment, Draft};

/// The name of the check that every row has a valid value.
pub(super) const ROWS: &str = "rows";

pub(in crate::ways) struct Rows {
    pub(super) rule: ValueRule,
    pub(super) tables: Vec<Loaded>,
}

impl Rows {
    pub fn new(rule: ValueRule) -> Self {
        Self { rule, tables: Vec::new() }
    }

    pub(super) fn has_schema(&self) -> bool {
        matches!(self.rule, ValueRule::Schema(_))
    }

    /// The valid values that `draft` gives to rows of `batch`.
    pub(super) fn accepted(&self, batch: &Batch, draft: &Draft) -> impl Iterator<Item = (usize, Value)> + use<> {
        let values = batch.values_in(draft).into_iter();
        values.filter_map(|(number, value)| Some((number, self.rule.accept(value)?))).collect::<Vec<_>>().into_iter()
    }

    /// The rows of `part` to which `draft` gives no valid value.
    pub(super) fn missing<'a>(&self, part: &'a Assignment, draft: &Draft) -> Batch<'a> {
        let mut batch = Batch::of(part);
        let answered: Vec<usize> = self.accepted(&batch, draft).map(|(number, _)| number).collect();
        batch.rows.retain(|(number, _)| answered.binary_search(number).is_err());
        batch
    }
}
