//! The verdict and the estimates, from the tables alone.

mod bootstrap;
mod break_even;
mod firmness;
mod pair;

use std::collections::BTreeMap;
use std::fmt;

use delegate_core::display::{counted, one_line};
use serde::Serialize;

pub(crate) use self::bootstrap::{Interval, MIN_PACKS, median};
use self::bootstrap::{RESAMPLES, Statistic, mean};
pub(crate) use self::break_even::BreakEven;
pub(crate) use self::firmness::Firmness;
pub(crate) use self::pair::Pair;
use crate::rule::Verdict;
use crate::{Rule, Tables};

/// What the tables say. A figure covers the pairs that have a value for it; where one lacks it, the
/// verdict is not `pilot_go`.
#[derive(Clone, Debug, Serialize)]
pub struct Analysis {
    #[serde(flatten)]
    pub(crate) verdict: Verdict,
    pub(crate) scripted: bool,
    pub(crate) rule: Rule,
    #[serde(flatten)]
    pub(crate) overall: Summary,
    pub(crate) packs: usize,
    pub(crate) saving_interval: Option<Interval>,
    pub(crate) median_quality_interval: Option<Interval>,
    pub(crate) mean_quality_interval: Option<Interval>,
    /// Whether the lower bound of the mean quality difference is within the margin.
    pub(crate) non_inferior: Option<bool>,
    pub(crate) saving_firmness: Option<Firmness>,
    pub(crate) quality_firmness: Option<Firmness>,
    pub(crate) break_even: Option<BreakEven>,
    pub(crate) by_type: BTreeMap<String, Summary>,
}

/// The figures of some pairs.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Summary {
    pub pairs: usize,
    pub pairs_with_saving: usize,
    pub median_saving: Option<f64>,
    pub median_quality_delta: Option<f64>,
    pub mean_quality_delta: Option<f64>,
    pub b_completed: usize,
    /// The B runs in which the lead used `delegate`. `None` if no row says.
    pub b_delegated: Option<usize>,
}

impl Summary {
    fn of(pairs: &[&Pair]) -> Self {
        let savings: Vec<_> = pairs.iter().filter_map(|pair| pair.saving()).collect();
        let deltas: Vec<_> = pairs.iter().filter_map(|pair| pair.quality_delta()).collect();
        Self {
            pairs: pairs.len(),
            pairs_with_saving: savings.len(),
            median_saving: median(&savings),
            median_quality_delta: median(&deltas),
            mean_quality_delta: mean(&deltas),
            b_completed: pairs.iter().filter(|pair| pair.b.is_completed()).count(),
            b_delegated: pairs.iter().filter_map(|pair| pair.b.delegated).map(usize::from).reduce(|a, b| a + b),
        }
    }
}

impl Analysis {
    /// Applies the tables' rule, and draws the intervals from their seed.
    pub fn of(tables: &Tables) -> Self {
        let (pairs, rule) = (Pair::all(&tables.runs), tables.rule);
        let interval = |value: fn(&Pair) -> Option<f64>, statistic: Statistic| {
            let values: Vec<_> = pairs.iter().filter_map(|pair| Some((pair.cluster(), value(pair)?))).collect();
            bootstrap::interval(&values, statistic, RESAMPLES, tables.seed.into())
        };
        let firmness = |estimate: Option<f64>, interval: Option<Interval>, threshold| {
            Some(Firmness::of(estimate?, interval?, threshold, pairs.len()))
        };
        let mut by_type = BTreeMap::<_, Vec<_>>::new();
        pairs.iter().for_each(|pair| by_type.entry(pair.a.task_type.clone()).or_default().push(pair));

        let overall = Summary::of(&pairs.iter().collect::<Vec<_>>());
        let saving_interval = interval(Pair::saving, median);
        let mean_quality_interval = interval(Pair::quality_delta, mean);
        Self {
            verdict: rule.decide(&pairs, &tables.controls),
            scripted: tables.scripted,
            rule,
            packs: Pair::packs(&pairs),
            saving_interval,
            median_quality_interval: interval(Pair::quality_delta, median),
            mean_quality_interval,
            non_inferior: mean_quality_interval.map(|interval| interval.lower_bound >= -rule.quality_margin),
            saving_firmness: firmness(overall.median_saving, saving_interval, rule.min_median_saving),
            quality_firmness: firmness(overall.mean_quality_delta, mean_quality_interval, -rule.quality_margin),
            break_even: break_even::estimate(&pairs),
            by_type: by_type.into_iter().map(|(name, pairs)| (name, Summary::of(&pairs))).collect(),
            overall,
        }
    }
}

/// The verdict, each condition, and the issues, for a terminal.
impl fmt::Display for Analysis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scripted = if self.scripted { ", with scripted models: no real model's saving" } else { "" };
        let own_rule = if self.rule.is_default() { "" } else { ", by the plan's own rule" };
        writeln!(f, "{} ({}{own_rule}{scripted})", self.verdict.decision, counted(self.overall.pairs, "pair"))?;
        for check in &self.verdict.checks {
            writeln!(f, "  {:7} {}: {} (needs {})", check.state(), check.name, check.observed, check.needed)?;
        }
        self.verdict.issues.iter().try_for_each(|issue| writeln!(f, "- {}", one_line(issue)))
    }
}
