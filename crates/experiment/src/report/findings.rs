//! The estimates, put into words.

use delegate_core::display::counted;

use super::Report;
use super::document::Headline;
use super::figures::{count, or_unknown, percent, signed};
use crate::analysis::{BreakEven, Firmness, Interval, MIN_PACKS};
use crate::{Analysis, Arm, Decision};

pub(super) fn meaning(report: &Report) -> String {
    let meaning = match report.analysis.decision() {
        Decision::PilotGo if report.analysis.scripted => "The scripts met every condition of the rule.",
        Decision::PilotGo => "Every condition of the rule is met: delegating paid on tasks like these.",
        Decision::PilotNoGo => "The rule is not met: this experiment does not support delegating.",
        Decision::Inconclusive => "Something is missing from the comparison, so the rule gives no answer.",
    };
    match report.runs_not_made {
        0 => meaning.to_owned(),
        runs => format!(
            "The experiment is unfinished, with {} to go. Until then they count against it.",
            counted(runs, "run")
        ),
    }
}

pub(super) fn headlines(report: &Report) -> Vec<Headline> {
    let (analysis, overall) = (&report.analysis, &report.analysis.overall);
    let costs = [Arm::A, Arm::B].map(|arm| &report.totals[&arm]);
    let cost = costs[0].cost.zip(costs[1].cost).filter(|&(a, _)| a > 0.0 && report.runs_not_made == 0);
    let measured = if overall.pairs_with_saving < overall.pairs {
        format!(", from {} of {} pairs", overall.pairs_with_saving, overall.pairs)
    } else {
        String::new()
    };
    vec![
        Headline {
            label: "Median token saving",
            value: or_unknown(overall.median_saving, percent),
            detail: format!("95% interval {}{measured}", interval(analysis.saving_interval, percent)),
        },
        Headline {
            label: "Median quality, B − A",
            value: or_unknown(overall.median_quality_delta, signed),
            detail: format!("95% interval {}", interval(analysis.median_quality_interval, signed)),
        },
        Headline {
            label: "Saving in total cost",
            value: or_unknown(cost, |(a, b)| percent((a - b) / a)),
            detail: cost.map_or_else(
                || "needs prices and all usage".to_owned(),
                |(a, b)| format!("{} against {} {}, worker included", money(b), money(a), report.plan.prices.currency),
            ),
        },
        Headline {
            label: "The lead really delegated",
            value: format!("{} of {}", overall.b_delegated.unwrap_or(0), overall.pairs),
            detail: "B runs, by delegate's ledger".to_owned(),
        },
    ]
}

pub(super) fn money(amount: f64) -> String {
    if amount >= 10.0 { format!("{amount:.2}") } else { format!("{amount:.3}") }
}

pub(super) fn interval(interval: Option<Interval>, show: fn(f64) -> String) -> String {
    or_unknown(interval, |interval| format!("{} to {}", show(interval.low), show(interval.high)))
}

pub(super) fn break_even(analysis: &Analysis) -> String {
    let chars = |chars: u64| count(Some(chars));
    match analysis.break_even {
        None => "No pair completed with known usage, so there is no size at which delegating breaks even.".to_owned(),
        Some(BreakEven::Between { chars: at, lost_at, saved_at }) => format!(
            "Delegating breaks even at about {} characters: it lost at {} and saved at {}.",
            chars(at),
            chars(lost_at),
            chars(saved_at)
        ),
        Some(BreakEven::Below { smallest, chars: at }) => format!(
            "Delegating breaks even below {} characters, the smallest size tried.{}",
            chars(smallest),
            at.map(|at| format!(" Extrapolating the trend gives {} or less.", chars(at))).unwrap_or_default()
        ),
        Some(BreakEven::NotReached { largest }) => {
            format!("Delegating had not broken even at {} characters, the largest size tried.", chars(largest))
        }
    }
}

/// What the intervals allow one to say, and what more pairs would add.
pub(super) fn certainty(report: &Report) -> Vec<String> {
    let (analysis, rule) = (&report.analysis, report.analysis.rule);
    let mut points = Vec::new();
    if let Some(quality) = analysis.mean_quality_interval {
        points.push(format!(
            "Non-inferiority is {}: with 95% confidence the mean quality difference is at least {}, and the margin is {}.",
            if analysis.non_inferior == Some(true) { "shown" } else { "not shown" },
            signed(quality.lower_bound),
            signed(-rule.quality_margin),
        ));
    }
    points.push(firmness("the saving", analysis.saving_firmness, &percent(rule.min_median_saving)));
    points.push(firmness("mean quality", analysis.quality_firmness, &signed(-rule.quality_margin)));
    let completed = analysis.overall.b_completed;
    if completed > 0 && !report.runs.iter().any(|run| run.arm == Arm::B && run.critical_error == Some(true)) {
        points.push(format!(
            "No critical error in {} still allows a true rate of up to {}. It takes 59 clean runs to put it under 5%.",
            counted(completed, "completed B run"),
            percent(1.0 - 0.05_f64.powf(1.0 / completed as f64)),
        ));
    }
    points
}

fn firmness(what: &str, firmness: Option<Firmness>, threshold: &str) -> String {
    let finding = match firmness {
        None => format!("at least {MIN_PACKS}, on as many packs, before there is an interval"),
        Some(Firmness { is_firm: true, .. }) => {
            format!("those at hand. Its interval lies wholly on one side of {threshold}")
        }
        Some(Firmness { pairs_needed: None, .. }) => format!("no practical number. The estimate sits on {threshold}"),
        Some(Firmness { pairs_needed, .. }) => format!(
            "about {} in all, for an 80% chance that its interval clears {threshold} if the estimate is right",
            count(pairs_needed)
        ),
    };
    format!("Pairs needed for a firm verdict on {what}: {finding}.")
}
