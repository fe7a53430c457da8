//! What is decided before the first run.

use std::path::Path;

use delegate_core::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Arm, Rule, disk};

/// The contents of `plan.toml`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Plan {
    pub(crate) title: String,
    pub(crate) seed: u32,
    pub(crate) delegation: Delegation,
    pub(crate) scoring: Scoring,
    /// The longest that one run may take.
    pub time_limit_seconds: u64,
    /// Whether scripts stand in for the models.
    pub(crate) scripted: bool,
    pub(crate) lead: Lead,
    pub(crate) prices: Prices,
    /// The thresholds of the verdict.
    pub rule: Rule,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Delegation {
    Told,
    Offered,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Scoring {
    Gold,
    Blind,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum LeadType {
    #[default]
    Codex,
    Command,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Lead {
    #[serde(rename = "type")]
    pub kind: LeadType,
    pub command: Vec<String>,
    pub model: Option<String>,
    pub reasoning_effort: Option<String>,
    pub subagent_model: Option<String>,
    /// Further Codex settings for every arm. They may hold a key, so no report shows them.
    #[serde(skip_serializing)]
    pub config: Map<String, Value>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Prices {
    pub currency: String,
    pub lead: Option<Price>,
    pub worker: Option<Price>,
    pub subagent: Option<Price>,
}

/// For a million tokens.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Price {
    pub input: f64,
    pub cached_input: Option<f64>,
    /// Left out when unset, so that the seal of an experiment that was frozen without it still holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache_write: Option<f64>,
    pub output: f64,
}

impl Price {
    /// Unless the plan says otherwise, a quarter above input, as OpenAI and Anthropic bill it.
    pub fn of_cache_write(self) -> f64 {
        self.cache_write.unwrap_or(self.input * 1.25)
    }
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            title: "Does delegating pay?".to_owned(),
            seed: 1,
            delegation: Delegation::Told,
            scoring: Scoring::Gold,
            time_limit_seconds: 900,
            scripted: false,
            lead: Lead::default(),
            prices: Prices::default(),
            rule: Rule::default(),
        }
    }
}

impl Default for Lead {
    fn default() -> Self {
        Self {
            kind: LeadType::Codex,
            command: vec!["codex".to_owned()],
            model: None,
            reasoning_effort: None,
            subagent_model: None,
            config: Map::new(),
        }
    }
}

impl Plan {
    /// A plan file that spells out the defaults, with a comment on each. A chosen value takes the line of its key.
    pub(crate) fn template(chosen: &[(&str, toml_edit::Value)]) -> String {
        let lines = include_str!("plan.toml").lines().map(|line| {
            let key = line.trim_start_matches("# ").split(" = ").next();
            let Some((key, value)) = chosen.iter().find(|(name, _)| key == Some(name)) else { return line.to_owned() };
            let comment = line.find(" # ").map_or("", |at| &line[at..]);
            format!("{:27}{comment}", format!("{key} = {value}")).trim_end().to_owned()
        });
        lines.map(|line| line + "\n").collect()
    }

    pub(crate) fn read(path: &Path) -> Result<Self> {
        let plan: Self = disk::read_toml(path)?;
        plan.validate().map_err(|problem| disk::unusable(path, problem, "Correct it."))?;
        Ok(plan)
    }

    fn validate(&self) -> Result<(), String> {
        if !(1..=86_400).contains(&self.time_limit_seconds) {
            return Err("time_limit_seconds must be from 1 to 86400".to_owned());
        }
        if self.lead.command.first().is_none_or(|program| program.trim().is_empty()) {
            return Err("lead.command names no program".to_owned());
        }
        if [&self.lead.model, &self.lead.subagent_model].into_iter().flatten().any(|model| model.trim().is_empty()) {
            return Err("a model's name is empty; name one or remove the key".to_owned());
        }
        let prices = [self.prices.lead, self.prices.worker, self.prices.subagent].into_iter().flatten();
        let mut amounts = prices
            .flat_map(|price| [price.input, price.cached_input.unwrap_or(0.0), price.of_cache_write(), price.output]);
        if !amounts.all(|amount| amount.is_finite() && amount >= 0.0) {
            return Err("a price is negative or not a number".to_owned());
        }
        self.rule.validate()
    }

    /// The arms that each task is given to.
    pub fn arms(&self) -> &'static [Arm] {
        if self.lead.subagent_model.is_some() { &[Arm::A, Arm::B, Arm::C] } else { &[Arm::A, Arm::B] }
    }

    /// Whether the report can give the cost of arms A and B.
    pub fn has_prices(&self) -> bool {
        self.prices.lead.is_some() && self.prices.worker.is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_template_states_the_defaults() {
        let plan: Plan = toml_edit::de::from_str(&Plan::template(&[("seed", 77.into())])).unwrap();
        let prices = Prices { currency: "USD".to_owned(), ..Prices::default() };
        let expected = Plan { seed: 77, prices, ..Plan::default() };
        assert_eq!(serde_json::to_value(plan).unwrap(), serde_json::to_value(expected).unwrap());
    }
}
