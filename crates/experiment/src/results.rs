//! Scores the records, which gives the tables.

use std::collections::BTreeMap;

use crate::plan::{Price, Prices, Scoring};
use crate::records::{Records, RunId, RunResult};
use crate::score::{Score, Sources, score};
use crate::tables::{Arm, RunRow, Status, Tokens};
use crate::{Frozen, Tables, run};

impl Frozen {
    /// A row for every planned run, made or not, with the quality that `scoring` gives it.
    pub(crate) fn tables(&self, records: &Records, scoring: Scoring) -> Tables {
        let plan = self.plan();
        let packs = self.contents.packs.iter();
        let packs: BTreeMap<_, _> = packs.map(|(name, pack)| (name, (Sources::new(pack), pack.chars()))).collect();
        let (originals, mut runs) = (self.contents.originals(), Vec::new());
        for (id, task) in &self.contents.tasks {
            let (sources, chars) = &packs[&task.pack];
            for &arm in plan.arms() {
                let run = (id.clone(), arm);
                let mut row = RunRow {
                    task_id: id.clone(),
                    arm,
                    task_type: task.kind.trim().to_lowercase(),
                    pack_id: Some(originals[task.pack.as_str()].to_owned()),
                    source_chars: Some(*chars as u64),
                    ..RunRow::default()
                };
                if let Some(result) = records.runs.get(&run) {
                    self.add_usage(&mut row, result);
                    add_quality(&mut row, score(task, sources, &result.answer), &run, records, scoring);
                }
                runs.push(row);
            }
        }
        let has_script = run::has_mock_worker(&self.contents.settings) || records.runs.values().any(|run| run.scripted);
        let scripted = plan.scripted || has_script;
        Tables { runs, controls: records.controls.clone(), rule: plan.rule, seed: plan.seed, scripted }
    }

    fn add_usage(&self, row: &mut RunRow, result: &RunResult) {
        let listed = |models: &[String]| Some(models.join(", ")).filter(|models| !models.is_empty());
        let fallbacks =
            || self.contents.settings.workers.values().filter_map(|worker| worker.own.get("fallback_model")?.as_str());
        let planned = self.plan().lead.model.as_ref();
        let lead_changed =
            result.lead_models.iter().any(|model| planned.is_some_and(|planned| !is_release_of(model, planned)));
        let worker_fell_back =
            fallbacks().any(|fallback| result.worker.models.iter().any(|model| is_release_of(model, fallback)));

        row.route_status = Some(result.status);
        row.problem.clone_from(&result.problem);
        row.seconds = result.seconds;
        (row.lead, row.worker, row.subagent) = (result.lead, result.worker.tokens, result.subagent);
        (row.worker_calls, row.worker_credits) = (result.worker.calls, result.worker.credits);
        row.cache_hit = result.worker.cache_hit;
        row.delegated = match row.arm {
            Arm::A => None,
            Arm::B => result.worker.delegated,
            Arm::C => result.subagent.total().map(|tokens| tokens > 0),
        };
        (row.lead_model, row.worker_model) = (listed(&result.lead_models), listed(&result.worker.models));
        row.model_changed = Some(lead_changed || worker_fell_back);
        row.cost = cost(&self.plan().prices, row);
    }
}

/// A service may answer for `name` as `name-2027-01-31`. The rule still notices if that date changes.
fn is_release_of(model: &str, name: &str) -> bool {
    let is_date =
        |rest: &str| rest.len() > 4 && rest.starts_with('-') && rest.chars().all(|c| c == '-' || c.is_ascii_digit());
    model.strip_prefix(name).is_some_and(|rest| rest.is_empty() || is_date(rest))
}

fn add_quality(row: &mut RunRow, gold: Score, run: &RunId, records: &Records, scoring: Scoring) {
    let (blind, is_critical) = (records.blind_scores.get(run), !gold.critical_errors.is_empty());
    if row.route_status != Some(Status::Completed) {
        (row.quality_score, row.critical_error) = (Some(0.0), Some(is_critical));
        return;
    }
    (row.quality_score, row.critical_error) = match scoring {
        Scoring::Gold => (Some(gold.total), Some(is_critical)),
        // People cannot be expected to notice an invented quote, so that check stays.
        Scoring::Blind => {
            (blind.map(|blind| blind.quality), Some(is_critical || blind.is_some_and(|blind| blind.critical_error)))
        }
    };
    row.problem = is_critical.then(|| gold.critical_errors.join("; "));
    (row.gold_score, row.blind_score) = (Some(gold), blind.map(|blind| blind.quality));
}

/// What all models of a run cost. Unknown if any one's tokens or price are.
fn cost(prices: &Prices, row: &RunRow) -> Option<f64> {
    let lead = priced(row.lead, prices.lead)?;
    Some(match row.arm {
        Arm::A => lead,
        // A worker does not say what was cached, so all of its input has the full price.
        Arm::B => lead + priced(Tokens { cached_input_tokens: Some(0), ..row.worker }, prices.worker)?,
        Arm::C => lead + priced(row.subagent, prices.subagent)?,
    })
}

fn priced(tokens: Tokens, price: Option<Price>) -> Option<f64> {
    let (price, input) = (price?, tokens.input_tokens?);
    let (cached, cached_price) = match price.cached_input {
        Some(cached_price) => (tokens.cached_input_tokens?.min(input), cached_price),
        None => (0, 0.0),
    };
    let written = tokens.cache_write_input_tokens.unwrap_or(0).min(input - cached);
    let input_cost = (input - cached - written) as f64 * price.input
        + cached as f64 * cached_price
        + written as f64 * price.of_cache_write();
    Some((input_cost + tokens.output_tokens? as f64 * price.output) / 1e6)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dated_release_is_the_planned_model_and_a_sibling_is_not() {
        let models = ["big", "big-2027-01-31", "big-mini", "big-5", "small"];
        assert_eq!(models.map(|model| is_release_of(model, "big")), [true, true, false, false, false]);
    }

    #[test]
    fn cached_input_is_part_of_input_and_has_its_own_price() {
        let price = Some(Price { input: 2.0, cached_input: Some(0.5), cache_write: None, output: 10.0 });
        let tokens = Tokens {
            input_tokens: Some(3_000_000),
            cached_input_tokens: Some(2_000_000),
            cache_write_input_tokens: None,
            output_tokens: Some(100_000),
        };
        assert_eq!(priced(tokens, price), Some(2.0 + 1.0 + 1.0));
        assert_eq!(priced(Tokens { cached_input_tokens: None, ..tokens }, price), None);
        assert_eq!(priced(tokens, None), None);

        let reported =
            r#"{"input_tokens": 0, "cached_input_tokens": 0, "cache_write_input_tokens": 500000, "output_tokens": 0}"#;
        let with_writes = tokens.plus(serde_json::from_str(reported).unwrap());
        assert_eq!(priced(with_writes, price), Some(1.0 + 1.25 + 1.0 + 1.0));
    }
}
