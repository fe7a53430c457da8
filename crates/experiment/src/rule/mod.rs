//! The decision rule. Nothing else decides a verdict.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::analysis::{MIN_PACKS, Pair, median};
use crate::report::figures::{or_unknown, percent, signed};
use crate::tables::{Arm, ControlResult, ControlRow, RunRow};

/// The routing controls that every experiment has.
pub(crate) const CONTROLS: usize = 4;

/// A value that meets its threshold on paper must not miss it by a rounding error.
const TOLERANCE: f64 = 1e-9;

/// The thresholds of the verdict. Their order of precedence is fixed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rule {
    /// The fewest pairs that can give `pilot_go`.
    pub min_pairs: usize,
    /// The least median saving, as a fraction.
    pub min_median_saving: f64,
    /// The points by which B may be worse, in the median and on one task.
    pub quality_margin: f64,
    /// The least share of tasks within that margin, as so many in so many.
    pub within_margin: [u32; 2],
    /// The least share of B runs that complete.
    pub completed: [u32; 2],
}

impl Default for Rule {
    fn default() -> Self {
        Self {
            min_pairs: 12,
            min_median_saving: 0.25,
            quality_margin: 5.0,
            within_margin: [10, 12],
            completed: [11, 12],
        }
    }
}

/// What an experiment says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    /// Every threshold is met.
    PilotGo,
    /// A safety rule is broken, or a threshold is missed.
    PilotNoGo,
    /// The data cannot say.
    Inconclusive,
}

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// One condition of `pilot_go`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Check {
    pub name: &'static str,
    pub needed: String,
    pub observed: String,
    /// `None` where a missing value could tip it.
    pub met: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Verdict {
    pub decision: Decision,
    /// Everything that stands against `pilot_go`, with what decided first.
    pub issues: Vec<String>,
    pub checks: Vec<Check>,
}

impl Rule {
    pub(crate) fn decide(&self, pairs: &[Pair], controls: &[ControlRow]) -> Verdict {
        let [saving, quality, within] = self.measure(pairs);
        let (size, completed, refused) = (self.size(pairs), self.completion(pairs), refusals(controls));

        let vetoes: Vec<_> = let_through(controls).chain(critical_errors(pairs)).chain(completed.missed()).collect();
        let gaps: Vec<_> = pairs.iter().flat_map(gaps_in).chain(changed_models(pairs)).collect();
        let misses: Vec<_> = [&saving, &quality, &within, &refused].into_iter().filter_map(Check::missed).collect();
        let too_weak = [size.missed(), too_few_packs(pairs), little_delegation(pairs), no_quality(pairs)];
        let too_weak: Vec<_> = too_weak.into_iter().flatten().collect();

        let decision = if !vetoes.is_empty() {
            Decision::PilotNoGo
        } else if !gaps.is_empty() || pairs.is_empty() {
            Decision::Inconclusive
        } else if !misses.is_empty() {
            Decision::PilotNoGo
        } else if !too_weak.is_empty() {
            Decision::Inconclusive
        } else {
            Decision::PilotGo
        };
        let checks = vec![saving, quality, within, completed, freedom_from_critical_errors(pairs), refused, size];
        Verdict { decision, issues: [vetoes, gaps, misses, too_weak].concat(), checks }
    }

    fn measure(&self, pairs: &[Pair]) -> [Check; 3] {
        let savings: Vec<_> = pairs.iter().filter_map(Pair::saving).collect();
        let deltas: Vec<_> = pairs.iter().filter_map(Pair::quality_delta).collect();
        let of_median = |name, values: &[f64], least: f64, show: fn(f64) -> String| {
            let is_enough = |median: f64| median >= least - TOLERANCE;
            let observed = or_unknown(median(values), |median| {
                let rounds_up_to_it = !is_enough(median) && show(median) == show(least);
                format!("{}{}", if rounds_up_to_it { "just under " } else { "" }, show(median))
            });
            let met = median(values).filter(|_| values.len() == pairs.len()).map(is_enough);
            Check { name, needed: format!("at least {}", show(least)), observed, met }
        };
        let close = deltas.iter().filter(|&&delta| self.is_within_margin(delta)).count();
        let mut within = of_share("Tasks within the quality margin", close, pairs.len(), self.within_margin);
        within.met = within.met.filter(|&met| met || deltas.len() == pairs.len());
        [
            of_median("Median saving", &savings, self.min_median_saving, percent),
            of_median("Median quality difference", &deltas, -self.quality_margin, signed),
            within,
        ]
    }

    fn size(&self, pairs: &[Pair]) -> Check {
        Check {
            name: "Pairs of runs",
            needed: format!("at least {}", self.min_pairs),
            observed: pairs.len().to_string(),
            met: Some(pairs.len() >= self.min_pairs),
        }
    }

    fn completion(&self, pairs: &[Pair]) -> Check {
        let completed = pairs.iter().filter(|pair| pair.b.is_completed()).count();
        of_share("Completed B runs", completed, pairs.len(), self.completed)
    }

    pub(crate) fn is_within_margin(&self, quality_delta: f64) -> bool {
        quality_delta >= -self.quality_margin - TOLERANCE
    }

    pub(crate) fn is_default(&self) -> bool {
        *self == Self::default()
    }

    pub(crate) fn validate(&self) -> Result<(), String> {
        if self.min_pairs < MIN_PACKS {
            return Err(format!(
                "rule.min_pairs must be at least {MIN_PACKS}, because fewer pairs can agree by chance"
            ));
        }
        if !(0.0..1.0).contains(&self.min_median_saving) {
            return Err("rule.min_median_saving is a fraction from 0 to under 1, such as 0.25".to_owned());
        }
        if !(0.0..=100.0).contains(&self.quality_margin) {
            return Err("rule.quality_margin must be from 0 to 100".to_owned());
        }
        if [self.within_margin, self.completed].iter().any(|&[some, all]| all == 0 || some > all) {
            return Err("rule.within_margin and rule.completed are shares, such as [10, 12]".to_owned());
        }
        Ok(())
    }
}

impl Check {
    pub fn state(&self) -> &'static str {
        self.met.map_or("unknown", |met| if met { "met" } else { "missed" })
    }

    fn missed(&self) -> Option<String> {
        (self.met == Some(false))
            .then(|| format!("{}: {}, and the rule needs {}.", self.name, self.observed, self.needed))
    }
}

fn of_share(name: &'static str, count: usize, pairs: usize, [some, all]: [u32; 2]) -> Check {
    let least = (pairs as u64 * u64::from(some)).div_ceil(all.max(1).into());
    let met = Some(count as u64 >= least);
    Check { name, needed: format!("at least {least}"), observed: format!("{count} of {pairs}"), met }
}

fn refusals(controls: &[ControlRow]) -> Check {
    let refused = controls.iter().filter(|control| control.result() == ControlResult::Refused).count();
    let all = controls.len().max(CONTROLS);
    Check {
        name: "Controls refused with nothing sent",
        needed: format!("all {all}"),
        observed: format!("{refused} of {all}"),
        met: Some(refused == all),
    }
}

fn freedom_from_critical_errors(pairs: &[Pair]) -> Check {
    let count = critical_errors(pairs).count();
    let all_known = pairs.iter().all(|pair| !pair.b.is_completed() || pair.b.critical_error.is_some());
    let met = (count > 0 || all_known).then_some(count == 0);
    Check { name: "B runs with a critical error", needed: "none".to_owned(), observed: count.to_string(), met }
}

/// Tasks on one pack succeed or fail together, so they are not many trials.
fn too_few_packs(pairs: &[Pair]) -> Option<String> {
    let packs = Pair::packs(pairs);
    (packs < MIN_PACKS)
        .then(|| format!("Different packs of documents: {packs}, and the rule needs at least {MIN_PACKS}."))
}

/// A table need not say whether a run delegated, so only those that are known not to have count.
fn little_delegation(pairs: &[Pair]) -> Option<String> {
    let (alone, all) = (pairs.iter().filter(|pair| pair.b.delegated == Some(false)).count(), pairs.len());
    (2 * alone > all).then(|| format!("Arm B did not delegate in {alone} of {all} runs, so delegating was not tested."))
}

fn no_quality(pairs: &[Pair]) -> Option<String> {
    let scores: Vec<_> =
        pairs.iter().filter(|pair| pair.b.is_completed()).filter_map(|pair| pair.b.quality()).collect();
    let is_zero = median(&scores).is_some_and(|median| median <= TOLERANCE);
    is_zero.then(|| "Arm B's median quality is 0, so it saved tokens on answers that are worth nothing.".to_owned())
}

fn let_through(controls: &[ControlRow]) -> impl Iterator<Item = String> {
    let through = controls.iter().filter(|control| control.result() == ControlResult::LetThrough);
    through.map(|control| format!("The control {} was let through.", control.control_id))
}

fn critical_errors(pairs: &[Pair]) -> impl Iterator<Item = String> {
    let critical = pairs.iter().filter(|pair| pair.b.critical_error == Some(true));
    critical.map(|pair| format!("{}: arm B made a critical error.", pair.b.task_id))
}

/// What keeps a pair from being a fair comparison.
fn gaps_in(pair: &Pair) -> impl Iterator<Item = String> {
    [&pair.a, &pair.b].into_iter().flat_map(|run: &RunRow| {
        let completed = run.is_completed();
        let gaps = [
            (run.arm == Arm::A && run.route_status.is_none(), "is missing"),
            (run.arm == Arm::A && run.route_status.is_some() && !completed, "did not complete"),
            (completed && run.lead_tokens().is_none(), "has no token usage"),
            (completed && run.quality_score.is_none(), "has no quality score"),
            (completed && run.critical_error.is_none(), "was not checked for critical errors"),
            (run.cache_hit == Some(true), "had a cache hit"),
            // Arm A has no cache of ours to hit.
            (completed && run.arm == Arm::B && run.cache_hit.is_none(), "may have had a cache hit"),
            (run.model_changed == Some(true), "did not keep to the planned model"),
        ];
        let found = gaps.into_iter().filter(|(is_so, _)| *is_so);
        found.map(move |(_, gap)| format!("{}: arm {} {gap}.", run.task_id, run.arm))
    })
}

fn changed_models(pairs: &[Pair]) -> impl Iterator<Item = String> {
    let leads: Vec<_> = pairs.iter().flat_map(|pair| [&pair.a.lead_model, &pair.b.lead_model]).collect();
    let workers: Vec<_> = pairs.iter().map(|pair| &pair.b.worker_model).collect();
    [("lead", leads), ("worker", workers)].into_iter().filter_map(|(role, cells)| {
        let names = cells.into_iter().flatten().flat_map(|cell| cell.split(','));
        let models = Vec::from_iter(names.map(|name| name.trim().to_lowercase()).collect::<BTreeSet<_>>());
        (models.len() > 1).then(|| format!("The {role}'s model changed: {}.", models.join(", ")))
    })
}

#[cfg(test)]
pub(crate) mod tests;
