//! Intervals from resampling whole packs.
//!
//! Plain percentile intervals are too narrow for a dozen packs. These are expanded percentile
//! intervals (Hesterberg, "What Teachers Should Know About the Bootstrap", 2015), which read the
//! resampled values further out, by as much as Student's t differs from the normal.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde::Serialize;

pub(super) const RESAMPLES: usize = 4_000;

/// With fewer, even the smallest and the largest value do not hold the median 95% of the time.
pub(crate) const MIN_PACKS: usize = 6;

/// The normal quantiles for 97.5% and 95%.
pub(super) const TWO_SIDED: f64 = 1.959_964;
const ONE_SIDED: f64 = 1.644_854;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Interval {
    /// The two ends of the 95% interval.
    pub low: f64,
    pub high: f64,
    /// The one-sided 95% bound.
    pub lower_bound: f64,
}

/// [`median`] or [`mean`].
pub(super) type Statistic = fn(&[f64]) -> Option<f64>;

pub(crate) fn median(values: &[f64]) -> Option<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let last = sorted.len().checked_sub(1)?;
    Some(sorted[last / 2].midpoint(sorted[sorted.len() / 2]))
}

pub(super) fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

/// The interval for a statistic of values that each belong to a pack. `None` for too few packs.
pub(super) fn interval(
    values: &[(String, f64)],
    statistic: Statistic,
    resamples: usize,
    seed: u64,
) -> Option<Interval> {
    let mut packs = BTreeMap::<_, Vec<_>>::new();
    values.iter().for_each(|(pack, value)| packs.entry(pack).or_default().push(*value));
    let packs: Vec<_> = packs.into_values().collect();
    if packs.len() < MIN_PACKS {
        return None;
    }
    let (mut rng, mut sample) = (Rng::with_seed(seed), Vec::new());
    let resampled = (0..resamples).map(|_| {
        sample.clear();
        for _ in 0..packs.len() {
            sample.extend_from_slice(&packs[rng.u32(..packs.len() as u32) as usize]);
        }
        statistic(&sample)
    });
    let mut resampled = resampled.collect::<Option<Vec<_>>>()?;
    resampled.sort_by(f64::total_cmp);
    let rank = |z| (expanded_tail(z, packs.len() as f64) * resamples as f64) as usize;
    Some(Interval {
        low: resampled[rank(TWO_SIDED)],
        high: resampled[resamples - 1 - rank(TWO_SIDED)],
        lower_bound: resampled[rank(ONE_SIDED)],
    })
}

fn expanded_tail(z: f64, packs: f64) -> f64 {
    normal_tail((packs / (packs - 1.0)).sqrt() * student_quantile(z, packs - 1.0))
}

/// Student's quantile for the normal quantile `z` (Abramowitz and Stegun 26.7.5).
fn student_quantile(z: f64, freedom: f64) -> f64 {
    let first = (z.powi(3) + z) / 4.0;
    let second = (5.0 * z.powi(5) + 16.0 * z.powi(3) + 3.0 * z) / 96.0;
    let third = (3.0 * z.powi(7) + 19.0 * z.powi(5) + 17.0 * z.powi(3) - 15.0 * z) / 384.0;
    z + (first + (second + third / freedom) / freedom) / freedom
}

/// The chance of a normal value above a positive `z` (Abramowitz and Stegun 26.2.16).
fn normal_tail(z: f64) -> f64 {
    let t = 1.0 / (1.0 + 0.33267 * z);
    (-z * z / 2.0).exp() / std::f64::consts::TAU.sqrt() * t * (0.436_183_6 + t * (-0.120_167_6 + t * 0.937_298))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_approximations_agree_with_printed_tables() {
        assert!((student_quantile(TWO_SIDED, 11.0) - 2.201).abs() < 0.001);
        assert!((student_quantile(TWO_SIDED, 5.0) - 2.571).abs() < 0.005);
        assert!((normal_tail(TWO_SIDED) - 0.025).abs() < 2e-5);
    }

    /// The shares of simulated experiments with 12 packs whose interval, and whose lower bound, hold the true 0.
    fn coverage(statistic: Statistic, tasks_per_pack: usize, experiments: u64, resamples: usize) -> [f64; 2] {
        let mut rng = Rng::with_seed(tasks_per_pack as u64);
        let mut normal = || (-2.0 * (1.0 - rng.f64()).ln()).sqrt() * (std::f64::consts::TAU * rng.f64()).cos();
        let mut held = [0.0; 2];
        for seed in 0..experiments {
            let mut values = Vec::new();
            for pack in 0..12 {
                let shared = normal();
                values.extend((0..tasks_per_pack).map(|_| (pack.to_string(), shared + normal() / 2.0)));
            }
            let found = interval(&values, statistic, resamples, seed).unwrap();
            held[0] += f64::from(found.low <= 0.0 && 0.0 <= found.high);
            held[1] += f64::from(found.lower_bound <= 0.0);
        }
        held.map(|held| held / experiments as f64)
    }

    /// A release build runs the simulation in full, which gives the documented figures.
    #[test]
    fn intervals_cover_the_truth_about_95_percent_of_the_time() {
        let (experiments, resamples, slack) =
            if cfg!(debug_assertions) { (400, 300, 0.035) } else { (4_000, RESAMPLES, 0.025) };
        for (name, statistic) in [("median", median as Statistic), ("mean", mean)] {
            for tasks in [1, 3] {
                let shares = coverage(statistic, tasks, experiments, resamples);
                println!("{name}, {tasks} to a pack: interval {:.3}, lower bound {:.3}", shares[0], shares[1]);
                assert!(shares.iter().all(|share| (share - 0.95).abs() <= slack));
            }
        }
    }
}
