//! The estimates, put into words.

use delegate_core::display::counted;

use super::Report;
use super::document::Headline;
use super::figures::{count, or_unknown, percent, signed};
use crate::analysis::{BreakEven, Firmness, Interval, MIN_PACKS};
use crate::{Analysis, Arm, Decision};

/// The most reasons that stand beside the verdict. All are listed with the rule.
const NAMED_ISSUES: usize = 3;

pub(super) fn introduction(report: &Report) -> String {
    let mut text = "An agent, called the lead, did each task in two ways, called arms. In arm A it worked alone. In arm \
                    B it could use delegate to hand the reading to a cheaper model, the worker. A task's two runs are a \
                    pair."
        .to_owned();
    if report.totals.contains_key(&Arm::C) {
        text += " For comparison, in arm C the lead handed the reading to a sub-agent of its own.";
    }
    text
}

pub(super) fn meaning(report: &Report) -> String {
    if report.runs_not_made > 0 {
        let runs = counted(report.runs_not_made, "run");
        return format!("The experiment is unfinished, with {runs} to go. A run that is not made counts against it.");
    }
    let meaning = match report.analysis.verdict.decision {
        Decision::PilotGo if report.analysis.scripted => "The scripts met every condition of the rule.",
        Decision::PilotGo => "Every condition of the rule is met: delegating paid on tasks like these.",
        Decision::PilotNoGo => "This experiment does not support delegating.",
        Decision::Inconclusive => "This experiment cannot say whether delegating pays.",
    };
    let issues = &report.analysis.verdict.issues;
    let mut sentences = vec![meaning.to_owned()];
    sentences.extend(issues.iter().take(NAMED_ISSUES).cloned());
    if issues.len() > NAMED_ISSUES {
        sentences.push(format!("All {} reasons are listed below.", issues.len()));
    }
    sentences.join(" ")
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
            detail: "runs of arm B, by delegate's own records".to_owned(),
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
    let margin = signed(-rule.quality_margin);
    let mut points = Vec::new();
    if let Some(quality) = analysis.mean_quality_interval {
        points.push(format!(
            "With 95% confidence, the mean quality difference is {} points or better. The rule allows {margin}, so \
             these runs {} that arm B's answers are good enough.",
            signed(quality.lower_bound),
            if analysis.non_inferior == Some(true) { "show" } else { "do not show" },
        ));
    }
    points.push(firmness("the median saving", analysis.saving_firmness, &percent(rule.min_median_saving)));
    points.push(firmness("the mean quality difference", analysis.quality_firmness, &margin));
    let completed = analysis.overall.b_completed;
    if completed > 0 && !report.runs.iter().any(|run| run.arm == Arm::B && run.critical_error == Some(true)) {
        points.push(format!(
            "Arm B made no critical error, such as an invented quote, in {}. Such errors could still occur in up to {} \
             of runs. It takes 59 runs without one to show that they occur in under 5%.",
            counted(completed, "completed run"),
            percent(1.0 - 0.05_f64.powf(1.0 / completed as f64)),
        ));
    }
    points
}

fn firmness(what: &str, firmness: Option<Firmness>, threshold: &str) -> String {
    let question = format!("whether {what} is above or below {threshold}");
    match firmness {
        None => format!("To tell {question}, you need pairs on at least {MIN_PACKS} different sets of documents."),
        Some(Firmness { is_firm: true, .. }) => format!("There are enough pairs to tell {question}."),
        Some(Firmness { pairs_needed: None, .. }) => {
            format!("No practical number of pairs could tell {question}, because the two are so close.")
        }
        Some(Firmness { pairs_needed, .. }) => format!(
            "There are too few pairs to tell {question}. If further tasks go like these, an experiment with about {} \
             pairs would settle it four times out of five.",
            count(pairs_needed)
        ),
    }
}
