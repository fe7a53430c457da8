//! `RUNS.csv` and `CONTROLS.csv`: all that a verdict depends on.

mod cells;
mod controls;
mod runs;
mod sheet;

use std::fmt;
use std::path::Path;

use delegate_core::Result;
use serde::{Deserialize, Serialize};

pub(crate) use self::controls::{ControlResult, ControlRow};
pub(crate) use self::runs::RunRow;
pub(crate) use self::sheet::{Sheet, write_csv};
use crate::Rule;

/// The rows of both tables, with the rule and the seed that go with them.
#[derive(Clone, Debug, Default)]
pub struct Tables {
    pub(crate) runs: Vec<RunRow>,
    pub(crate) controls: Vec<ControlRow>,
    pub(crate) rule: Rule,
    pub(crate) seed: u32,
    pub(crate) scripted: bool,
}

impl Tables {
    /// Reads both tables as a spreadsheet may have saved them, or names the row that cannot be read.
    pub fn read(runs: &Path, controls: &Path) -> Result<Self> {
        Ok(Self { controls: controls::read(controls)?, ..runs::read(runs)? })
    }

    pub(crate) fn write(&self, runs: &Path, controls: &Path) -> Result<()> {
        runs::write(runs, self)?;
        controls::write(controls, &self.controls)
    }
}

/// One way to do a task.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Arm {
    /// The lead alone.
    #[default]
    A,
    /// The lead with `delegate`.
    B,
    /// The lead with a cheaper sub-agent of its own. It never enters the verdict.
    C,
}

/// How a run ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// The lead gave an answer.
    Completed,
    /// The run was refused. It counts like a failed one.
    Blocked,
    /// The lead gave no answer.
    #[default]
    Failed,
}

impl fmt::Display for Arm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// What one model used over a run. `None` is unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Tokens {
    pub input_tokens: Option<u64>,
    /// Part of the input.
    pub cached_input_tokens: Option<u64>,
    /// Another part of it, which was written to the cache. A service that does not bill for that reports none.
    pub cache_write_input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
}

impl Tokens {
    pub const ZERO: Self = Self {
        input_tokens: Some(0),
        cached_input_tokens: Some(0),
        cache_write_input_tokens: None,
        output_tokens: Some(0),
    };

    pub fn total(self) -> Option<u64> {
        Some(self.input_tokens?.saturating_add(self.output_tokens?))
    }

    pub fn plus(self, other: Self) -> Self {
        let add = |a: Option<u64>, b: Option<u64>| Some(a?.saturating_add(b?));
        Self {
            input_tokens: add(self.input_tokens, other.input_tokens),
            cached_input_tokens: add(self.cached_input_tokens, other.cached_input_tokens),
            cache_write_input_tokens: [self, other]
                .iter()
                .filter_map(|tokens| tokens.cache_write_input_tokens)
                .reduce(u64::saturating_add),
            output_tokens: add(self.output_tokens, other.output_tokens),
        }
    }
}

#[cfg(test)]
mod tests;
