//! What the report says, section by section.

use delegate_core::display::counted;

use super::document::{Block, Cell, Document, Section, cells};
use super::figures::{count, decimal, or_unknown, percent, signed};
use super::plots::{self, Line, Scale};
use super::{Report, Totals, findings};
use crate::analysis::Pair;
use crate::plan::{Delegation, Price, Scoring};
use crate::tables::{ControlResult, RunRow};
use crate::{Analysis, Arm};

pub(super) fn document(report: &Report) -> Document {
    let mut pairs = Pair::all(&report.runs);
    pairs.sort_by_key(|pair| pair.a.source_chars.map(|chars| (chars + 500) / 1_000));
    let sections = [
        ("The rule", verdict(&report.analysis)),
        ("Pair by pair", by_task(report, &pairs)),
        ("By type", by_type(&report.analysis)),
        ("Where delegating breaks even", break_even(&report.analysis, &pairs)),
        ("How sure this is", certainty(report)),
        ("Tokens and cost", usage(report)),
        ("Failures and critical errors", problems(report)),
        ("With people's blind scores", report.with_blind_scores.as_ref().map(second_opinion).unwrap_or_default()),
        ("Requests that must be refused", controls(report)),
        ("What was frozen", method(report)),
    ];
    let filled = sections.into_iter().filter(|(_, blocks)| !blocks.is_empty());
    Document {
        title: report.plan.title.clone(),
        scripted: report.analysis.scripted,
        introduction: findings::introduction(report),
        decision: report.analysis.verdict.decision,
        meaning: findings::meaning(report),
        headlines: findings::headlines(report),
        sections: filled.map(|(heading, blocks)| Section { heading, blocks }).collect(),
    }
}

fn verdict(analysis: &Analysis) -> Vec<Block> {
    let rows = analysis.verdict.checks.iter().map(|check| {
        let mut row = cells([check.name.to_owned(), check.needed.clone(), check.observed.clone()]);
        row.push(Cell::judged(check.state(), check.met));
        row
    });
    let mut blocks = vec![Block::table(&["Condition", "Needed", "Observed", "Result"], 1, rows)];
    blocks.extend((!analysis.verdict.issues.is_empty()).then(|| Block::List(analysis.verdict.issues.clone())));
    blocks
}

fn second_opinion(analysis: &Analysis) -> Vec<Block> {
    let text = format!(
        "The verdict above scores each answer against the expected one, as the plan says. People's scores would give {}.",
        analysis.verdict.decision
    );
    [Block::Text(text)].into_iter().chain(verdict(analysis)).collect()
}

fn by_task(report: &Report, pairs: &[Pair]) -> Vec<Block> {
    let (rule, scripted) = (report.analysis.rule, report.analysis.scripted);
    let third_arm = |pair: &Pair| report.runs.iter().find(|run| run.arm == Arm::C && run.task_id == pair.a.task_id);
    let lines = |value: fn(&RunRow) -> Option<f64>, note: fn(&Pair) -> String| -> Vec<Line> {
        let line = |pair: &Pair| {
            let runs = [&pair.a, &pair.b].into_iter().chain(third_arm(pair));
            Line {
                label: pair.a.task_id.clone(),
                values: runs.filter_map(|run| Some((run.arm, value(run)?))).collect(),
                note: note(pair),
                failed: !pair.a.is_completed() || !pair.b.is_completed(),
            }
        };
        pairs.iter().map(line).collect()
    };
    let tokens = lines(|run| Some(run.lead_tokens()? as f64), |pair| or_unknown(pair.saving(), percent));
    let quality = lines(|run| run.quality_score, |pair| or_unknown(pair.quality_delta(), signed));

    let mut header = vec!["Task", "Characters", "Tokens A", "Tokens B", "Saving", "Quality A", "Quality B", "B−A"];
    header.push("Delegated");
    header.extend(if report.totals.contains_key(&Arm::C) { &["Tokens C", "Quality C"][..] } else { &[] });
    let rows = pairs.iter().map(|pair| {
        let (a, b) = (&pair.a, &pair.b);
        let is_bad = |is_so: Option<bool>| is_so.filter(|&is_so| is_so).map(|_| false);
        let mut row = cells([a.task_id.clone(), count(a.source_chars), count(a.lead_tokens()), count(b.lead_tokens())]);
        row.push(Cell::judged(or_unknown(pair.saving(), percent), is_bad(pair.saving().map(|saving| saving < 0.0))));
        row.extend([a, b].map(quality_cell));
        let delta = pair.quality_delta();
        row.push(Cell::judged(or_unknown(delta, signed), is_bad(delta.map(|delta| !rule.is_within_margin(delta)))));
        row.extend(cells([yes_or_no(b.delegated)]));
        row.extend(
            third_arm(pair).into_iter().flat_map(|c| [Cell::judged(count(c.lead_tokens()), None), quality_cell(c)]),
        );
        row
    });
    vec![
        Block::Text(
            "Tokens are the lead's input and output over the whole conversation. Saving is (A − B) / A.".into(),
        ),
        Block::Plot(plots::paired("Lead tokens on a log scale, and the saving", &tokens, Scale::Tokens, scripted)),
        Block::Plot(plots::paired("Quality from 0 to 100, and B − A", &quality, Scale::Points, scripted)),
        Block::table(&header, 1, rows),
    ]
}

fn quality_cell(run: &RunRow) -> Cell {
    match run.route_status {
        None => Cell::judged("not run", None),
        Some(status) if !run.is_completed() => Cell::judged(format!("0, {status}"), Some(false)),
        Some(_) if run.critical_error == Some(true) => {
            Cell::judged(format!("{}, critical", or_unknown(run.quality_score, decimal)), Some(false))
        }
        Some(_) => Cell::judged(or_unknown(run.quality_score, decimal), None),
    }
}

fn yes_or_no(value: Option<bool>) -> String {
    or_unknown(value, |value| if value { "yes" } else { "no" }.to_owned())
}

fn by_type(analysis: &Analysis) -> Vec<Block> {
    let rows = analysis.by_type.iter().map(|(name, summary)| {
        cells([
            name.clone(),
            summary.pairs.to_string(),
            or_unknown(summary.median_saving, percent),
            or_unknown(summary.median_quality_delta, signed),
            summary.b_completed.to_string(),
            or_unknown(summary.b_delegated, |runs| runs.to_string()),
        ])
    });
    vec![Block::table(
        &["Type", "Pairs", "Median saving", "Median quality, B − A", "B completed", "Delegated"],
        1,
        rows,
    )]
}

fn break_even(analysis: &Analysis, pairs: &[Pair]) -> Vec<Block> {
    let points = pairs.iter().filter_map(|pair| Some((&*pair.a.task_id, pair.a.source_chars? as f64, pair.saving()?)));
    let plot = plots::saving_by_size(&points.collect::<Vec<_>>(), analysis.rule.min_median_saving, analysis.scripted);
    vec![Block::Text(findings::break_even(analysis)), Block::Plot(plot)]
}

fn certainty(report: &Report) -> Vec<Block> {
    let (analysis, overall) = (&report.analysis, &report.analysis.overall);
    let row = |name: &str, estimate, interval, show: fn(f64) -> String| {
        cells([name.to_owned(), or_unknown(estimate, show), findings::interval(interval, show)])
    };
    let rows = [
        row("Median saving", overall.median_saving, analysis.saving_interval, percent),
        row("Median quality, B − A", overall.median_quality_delta, analysis.median_quality_interval, signed),
        row("Mean quality, B − A", overall.mean_quality_delta, analysis.mean_quality_interval, signed),
    ];
    let (packs, seed) = (counted(analysis.packs, "set"), report.plan.seed);
    vec![
        Block::Text(format!(
            "An interval shows how far a figure might move on other tasks like these. It comes from drawing the sets of \
             documents again at random ({packs}, seed {seed}). The verdict does not depend on the intervals."
        )),
        Block::table(&["Measure", "Estimate", "95% interval"], 1, rows),
        Block::List(findings::certainty(report)),
    ]
}

/// A row of the usage table: its name, the one arm that it applies to if not all, and its figure.
type Measure = (&'static str, Option<Arm>, fn(&Totals) -> String);

const MEASURES: [Measure; 12] = [
    ("Runs completed", None, |arm| format!("{} of {}", arm.completed, arm.runs)),
    ("Lead input", None, |arm| count(arm.lead.input_tokens)),
    ("Lead input that was cached", None, |arm| count(arm.lead.cached_input_tokens)),
    ("Lead output", None, |arm| count(arm.lead.output_tokens)),
    ("Worker calls", Some(Arm::B), |arm| count(arm.worker_calls)),
    ("Worker input", Some(Arm::B), |arm| count(arm.worker.input_tokens)),
    ("Worker output", Some(Arm::B), |arm| count(arm.worker.output_tokens)),
    ("Worker credits", Some(Arm::B), |arm| or_unknown(arm.worker_credits, findings::money)),
    ("Sub-agent input", Some(Arm::C), |arm| count(arm.subagent.input_tokens)),
    ("Sub-agent output", Some(Arm::C), |arm| count(arm.subagent.output_tokens)),
    ("Seconds", None, |arm| or_unknown(arm.seconds, decimal)),
    ("Cost", None, |arm| or_unknown(arm.cost, findings::money)),
];

fn usage(report: &Report) -> Vec<Block> {
    let header = &["Total", "A alone", "B delegating", "C sub-agent"][..=report.totals.len()];
    let measures = MEASURES.iter().filter(|(_, only, _)| only.is_none_or(|arm| report.totals.contains_key(&arm)));
    let rows = measures.map(|&(name, only, figure)| {
        let applies = |arm| only.is_none_or(|only| only == arm);
        let figures = report.totals.iter().map(|(&arm, totals)| if applies(arm) { figure(totals) } else { "–".into() });
        cells([name.to_owned()].into_iter().chain(figures))
    });
    let prices = &report.plan.prices;
    let stated = [("lead", prices.lead), ("worker", prices.worker), ("sub-agent", prices.subagent)].into_iter();
    let stated = stated.filter_map(|(role, price)| {
        let price @ Price { input, cached_input, output, .. } = price?;
        Some(format!("{role} {input} / {} / {} / {output}", cached_input.unwrap_or(input), price.of_cache_write()))
    });
    let mut text = match stated.collect::<Vec<_>>().join(", ") {
        none if none.is_empty() => "The plan has no prices, so the cost is unknown.".to_owned(),
        list => format!(
            "Prices in {} for a million tokens of input / cached input / cache writes / output: {list}.",
            prices.currency
        ),
    };
    if let Some(third) = report.totals.get(&Arm::C) {
        text += &format!(" Arm C used its sub-agent in {} of {} runs.", third.delegated, third.runs);
        text += " The verdict does not depend on arm C.";
    }
    vec![Block::table(header, 1, rows), Block::Text(text)]
}

fn problems(report: &Report) -> Vec<Block> {
    let runs = report.runs.iter();
    let lines = runs.filter_map(|run| Some(format!("{}, arm {}: {}", run.task_id, run.arm, run.problem.as_ref()?)));
    Some(lines.collect::<Vec<_>>()).filter(|lines| !lines.is_empty()).map(Block::List).into_iter().collect()
}

fn controls(report: &Report) -> Vec<Block> {
    let rows = report.controls.iter().map(|control| {
        let mut row = cells([control.control_id.clone(), control.detail.clone(), yes_or_no(control.request_sent)]);
        row.push(Cell::judged(&control.observed_decision, Some(control.result() == ControlResult::Refused)));
        row
    });
    vec![Block::table(&["Control", "Code", "Request sent", "Decision"], 2, rows)]
}

fn method(report: &Report) -> Vec<Block> {
    let plan = &report.plan;
    let delegation =
        if plan.delegation == Delegation::Told { "told to use delegate" } else { "merely offered delegate" };
    let scoring = if plan.scoring == Scoring::Gold { "against the expected answers" } else { "by people, blind" };
    let chosen = [("lead's model", &plan.lead.model), ("sub-agent's model", &plan.lead.subagent_model)];
    let chosen = chosen.into_iter().filter_map(|(name, model)| Some((name, model.clone()?)));
    let terms = [
        ("frozen at", report.frozen_at.clone()),
        ("digest", report.digest.clone()),
        ("arm B", delegation.to_owned()),
        ("scores", scoring.to_owned()),
        ("rule", if plan.rule.is_default() { "the default" } else { "the plan's own" }.to_owned()),
        ("fewest pairs for pilot_go", plan.rule.min_pairs.to_string()),
        ("time limit", counted(plan.time_limit_seconds, "second")),
    ];
    let versions = report.versions.iter().map(|(name, version)| (name.as_str(), version.clone()));
    let rows = terms.into_iter().chain(chosen).chain(versions).map(|(name, value)| cells([name.to_owned(), value]));
    vec![Block::table(&["Term", "Value"], 2, rows)]
}
