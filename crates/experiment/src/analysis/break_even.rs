//! The size of pack above which delegating saves the lead's tokens.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Pair, median};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "finding", rename_all = "snake_case")]
pub(crate) enum BreakEven {
    /// Interpolated between the size that lost and the next one, which saved.
    Between { chars: u64, lost_at: u64, saved_at: u64 },
    /// Delegating saved from the smallest size on. `chars` is extrapolated, where the trend allows it.
    Below { smallest: u64, chars: Option<u64> },
    /// Delegating did not save at the largest size.
    NotReached { largest: u64 },
}

/// Uses the pairs in which both runs completed. Reading costs more than in proportion to size, so
/// only neighbouring sizes are joined by a line.
pub(super) fn estimate(pairs: &[Pair]) -> Option<BreakEven> {
    let mut by_size = BTreeMap::<u64, Vec<f64>>::new();
    for pair in pairs.iter().filter(|pair| pair.b.is_completed()) {
        if let (Some(chars), Some(saved)) = (pair.a.source_chars, pair.tokens_saved()) {
            by_size.entry(chars.saturating_add(500) / 1_000 * 1_000).or_default().push(saved);
        }
    }
    let points: Vec<_> = by_size.iter().filter_map(|(&size, saved)| Some((size, median(saved)?))).collect();
    // The split with the fewest sizes on its wrong side: savings below it, or losses above it.
    let wrong_side = points.iter().scan(0_i64, |wrong, &(_, saved)| {
        *wrong += if saved > 0.0 { 1 } else { -1 };
        Some(*wrong)
    });
    let (split, _) = std::iter::once(0).chain(wrong_side).enumerate().min_by_key(|&(_, wrong)| wrong)?;
    Some(match (points[..split].last(), points.get(split)) {
        (Some(&lost), Some(&saved)) => {
            BreakEven::Between { chars: zero_of_line(lost, saved)?, lost_at: lost.0, saved_at: saved.0 }
        }
        (None, Some(&smallest)) => {
            let larger = points.iter().find(|(size, _)| *size >= smallest.0.saturating_mul(2));
            BreakEven::Below { smallest: smallest.0, chars: larger.and_then(|&larger| zero_of_line(smallest, larger)) }
        }
        (largest, None) => BreakEven::NotReached { largest: largest?.0 },
    })
}

/// Where a rising line through two points crosses zero, to the nearest 100, if that is at a positive size.
fn zero_of_line((x0, y0): (u64, f64), (x1, y1): (u64, f64)) -> Option<u64> {
    let zero = x0 as f64 - y0 * (x1 - x0) as f64 / (y1 - y0);
    (y1 > y0 && zero >= 0.0).then(|| (zero / 100.0).round() as u64 * 100)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rule::tests::run;
    use crate::tables::{Arm, RunRow};

    /// Arm A costs 5,000 and a token for every 4 characters, and arm B always `b`.
    fn found(sizes: &[u64], b: u64) -> Option<BreakEven> {
        let pair = |&size: &u64| Pair {
            a: RunRow { source_chars: Some(size), ..run(0, Arm::A, 5_000 + size / 4) },
            b: run(0, Arm::B, b),
        };
        estimate(&sizes.iter().map(pair).collect::<Vec<_>>())
    }

    #[test]
    fn a_known_crossing_is_found_from_either_side() {
        let between = BreakEven::Between { chars: 20_000, lost_at: 10_000, saved_at: 50_000 };
        assert_eq!(found(&[10_000, 50_000, 90_000], 10_000), Some(between));
        assert_eq!(found(&[40_000, 90_000], 10_000), Some(BreakEven::Below { smallest: 40_000, chars: Some(20_000) }));
        assert_eq!(found(&[40_000], 10_000), Some(BreakEven::Below { smallest: 40_000, chars: None }));
        assert_eq!(found(&[10_000, 15_000], 10_000), Some(BreakEven::NotReached { largest: 15_000 }));
        assert_eq!(found(&[], 10_000), None);
    }
}
