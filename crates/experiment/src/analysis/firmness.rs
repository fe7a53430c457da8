//! How many pairs it takes to tell an estimate from its threshold.

use serde::Serialize;

use super::bootstrap::{Interval, MIN_PACKS, TWO_SIDED};

/// The normal quantile for an 80% chance.
const POWER: f64 = 0.841_621;

/// Beyond this, an estimate is as good as on its threshold.
const MAX_PAIRS: f64 = 100_000.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Firmness {
    /// Whether the 95% interval lies wholly on one side of the threshold.
    pub is_firm: bool,
    /// The pairs at hand if so. Otherwise those that give an 80% chance of it, if the estimate is
    /// right. `None` if it is too close to the threshold.
    pub pairs_needed: Option<u64>,
}

impl Firmness {
    /// An interval narrows with the square root of the number of pairs.
    pub(super) fn of(estimate: f64, interval: Interval, threshold: f64, pairs: usize) -> Self {
        if interval.low >= threshold || interval.high < threshold {
            return Self { is_firm: true, pairs_needed: Some(pairs.max(MIN_PACKS) as u64) };
        }
        let reach = if estimate >= threshold { estimate - interval.low } else { interval.high - estimate };
        let narrowing = reach / (estimate - threshold).abs() * (TWO_SIDED + POWER) / TWO_SIDED;
        let needed = (pairs as f64 * narrowing.powi(2)).ceil();
        Self { is_firm: false, pairs_needed: (needed <= MAX_PAIRS).then_some(needed as u64) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_the_distance_takes_four_times_the_pairs() {
        let needed = |estimate: f64| {
            let interval = Interval { low: estimate - 0.2, high: estimate + 0.2, lower_bound: 0.0 };
            Firmness::of(estimate, interval, 0.25, 12).pairs_needed
        };
        assert_eq!([0.5, 0.35, 0.3, 0.2, 0.25].map(needed), [Some(12), Some(99), Some(393), Some(393), None]);
    }
}
