//! Scripts that stand in for the models.
//!
//! They know the wording of the generated suite and never see its gold. They answer from the text
//! that they are given, so whatever `delegate` fails to pass on is missing from their answers too.

mod lead;
mod reader;

use std::path::Path;

use clap::ValueEnum;
use delegate_core::{Result, Settings};
use toml_edit::Value;

pub use self::lead::{Scenario, lead};
pub use self::reader::{answer, worker_reply};
use crate::experiment::PLAN;
use crate::run::THIS_PROGRAM;
use crate::{Experiment, Plan, Suite, disk};

const DEMO_SEED: u32 = 1;

/// The tokens that a script charges for a text: one for four ASCII characters, and one for each other character.
pub fn tokens(text: &str) -> u64 {
    let quarters: u64 = text.chars().map(|c| if c.is_ascii() { 1 } else { 4 }).sum();
    quarters.div_ceil(4)
}

/// Writes an experiment whose lead is `delegate bench scripted-lead`, which must call [`lead()`].
pub fn demonstration(folder: &Path, scenario: Scenario, suite: &Suite) -> Result<Experiment> {
    let settings = Settings { worker: "mock".to_owned(), ..Settings::default() };
    let experiment = Experiment::create(folder, DEMO_SEED, &settings)?;
    let price = |amounts: [f64; 3]| Value::from_iter(["input", "cached_input", "output"].into_iter().zip(amounts));
    let scenario = scenario.to_possible_value().unwrap_or_default();
    let description = scenario.get_help().map(ToString::to_string).unwrap_or_default();
    let plan = Plan::template(&[
        ("title", format!("Demonstration: {}", description.to_lowercase()).into()),
        ("seed", i64::from(DEMO_SEED).into()),
        ("scripted", true.into()),
        ("type", "command".into()),
        ("command", Value::from_iter([THIS_PROGRAM, "bench", "scripted-lead", scenario.get_name()])),
        ("model", "scripted-lead".into()),
        ("subagent_model", "scripted-subagent".into()),
        ("lead", price([2.0, 0.2, 10.0])),
        ("worker", price([0.1, 0.1, 0.4])),
        ("subagent", price([0.4, 0.04, 2.0])),
    ]);
    disk::write(&experiment.path(PLAN), plan)?;
    experiment.generate(suite).map(|_| experiment)
}
