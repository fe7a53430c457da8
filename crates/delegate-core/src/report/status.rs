//! Everything but a task's answer.

use super::warnings::skipped_by_reason;
use super::{WHOLE, take_fitting, worker_and_model};
use crate::display::{counted, one_line, shortened, source_name};
use crate::store::{Budget, UsageReport, UsageTotals};
use crate::{DryRun, DryRunFile, Error, Plan, Readiness, Status};

/// How many of many sources a dry run names.
const LARGEST_NAMED: usize = 3;

/// Up to this many files get a line each at a terminal. `--json` has them all.
const FEW_FILES: usize = 10;

/// A refusal or a failure. It starts with that word, because some hosts hide a result's error flag.
pub fn error(error: &Error, limit: usize) -> String {
    let sent = match error.request_sent {
        Some(true) => "A request was sent.",
        Some(false) => "Nothing was sent.",
        None => "A request may have been sent.",
    };
    let (start, action) = (format!("{} ({}): ", error.status, error.code), one_line(&error.action));
    let room = limit.saturating_sub(start.len() + sent.len() + action.len() + 3).max(limit / 4);
    let text = format!("{start}{} {sent}\n{action}\n", shortened(&one_line(&error.message), room));
    shortened(&text, limit).into_owned()
}

/// The finding that a task would be routed.
pub fn plan(plan: &Plan) -> String {
    format!(
        "ready: {} would take this. {}\n",
        worker_and_model(&plan.worker, plan.model.as_deref()),
        budget(&plan.budget)
    )
}

/// What a task would send.
pub fn dry_run(run: &DryRun, limit: usize) -> String {
    let head = format!(
        "{}Nothing was sent. {} in {}: {}, {}, {} masked, {} skipped.\n",
        plan(&run.plan),
        counted(run.files.len(), "source"),
        counted(run.parts, "part"),
        counted(run.calls, "call"),
        counted(run.cache_hits, "cache hit"),
        counted(run.redacted, "secret"),
        run.skipped.len(),
    );
    let notes = run.notes.iter().map(|note| format!("Note: {note}"));
    let skipped = match limit {
        WHOLE if run.skipped.len() <= FEW_FILES => {
            run.skipped.iter().flat_map(|file| skipped_by_reason([file].into_iter(), false)).collect()
        }
        _ => skipped_by_reason(run.skipped.iter(), false),
    };
    let skipped = skipped.iter().map(|warning| format!("{}: {}", warning.label, warning.text));
    let mut files: Vec<_> = run.files.iter().collect();
    let described = |file: &DryRunFile| format!("{} ({})", source_name(&file.source), counted(file.chars, "character"));
    // A lead pays for each name, and wants to know only what to leave out.
    let files = if files.len() <= if limit == WHOLE { FEW_FILES } else { LARGEST_NAMED } {
        files.into_iter().map(|file| format!("Source: {}", described(file))).collect()
    } else {
        let chars: usize = files.iter().map(|file| file.chars).sum();
        files.sort_by_key(|file| std::cmp::Reverse(file.chars));
        let largest: Vec<_> = files.into_iter().take(LARGEST_NAMED).map(described).collect();
        vec![format!("{} in all. The largest: {}.", counted(chars, "character"), largest.join(", "))]
    };
    within(head, notes.chain(skipped).chain(files).collect(), limit)
}

/// The set-up in force.
pub fn status(status: &Status, limit: usize) -> String {
    let head = format!("Worker: {}\n{}\n", readiness(&status.readiness), budget(&status.budget));
    let mut lines = Vec::new();
    if let Some(paths) = &status.paths {
        lines.push(format!("Settings: {}", paths.config.display()));
        lines.push(format!("State: {}", paths.state_dir.display()));
    }
    lines.extend(status.roots.iter().map(|root| format!("Root: {}", root.display())));
    if status.roots.is_empty() {
        lines.push("Roots: none.".to_owned());
    }
    let others = status.workers.iter().filter(|other| other.worker != status.readiness.worker);
    lines.extend(others.map(|other| format!("Other worker: {}", readiness(other))));
    within(head, lines, limit)
}

/// Calls, tokens and cache hits by day.
pub fn usage(report: &UsageReport, limit: usize) -> String {
    let head = format!("Last {}: {}\n", counted(report.days, "day"), totals(&report.total));
    let days = report.by_day.iter().map(|day| {
        format!("{} {}: {}", day.day, worker_and_model(&day.worker, day.model.as_deref()), totals(&day.total))
    });
    within(head, days.collect(), limit)
}

fn within(head: String, lines: Vec<String>, limit: usize) -> String {
    const MORE_BYTES: usize = 32;
    let entries = lines.iter().map(|line| format!("{}\n", one_line(line)));
    let (shown, taken) = take_fitting(entries, limit.saturating_sub(head.len() + MORE_BYTES));
    let more = if taken < lines.len() { format!("({} more not shown)\n", lines.len() - taken) } else { String::new() };
    shortened(&(head + &shown + &more), limit).into_owned()
}

fn budget(budget: &Budget) -> String {
    format!("Budget: {} of {} calls left today.", budget.remaining, budget.limit)
}

fn readiness(readiness: &Readiness) -> String {
    let name = worker_and_model(&readiness.worker, readiness.model.as_deref());
    match &readiness.problem {
        None => format!("{name}, ready"),
        Some(problem) => format!(
            "{name}, not ready ({}): {} {}",
            problem.code,
            one_line(&problem.message),
            one_line(&problem.action)
        ),
    }
}

fn totals(total: &UsageTotals) -> String {
    let tokens = |count: Option<u64>| count.map_or_else(|| "unknown".to_owned(), |count| count.to_string());
    let mut text = format!(
        "{}, {}, {}; tokens {} in, {} out",
        counted(total.tasks, "task"),
        counted(total.calls, "call"),
        counted(total.cache_hits, "cache hit"),
        tokens(total.reported.input_tokens),
        tokens(total.reported.output_tokens),
    );
    if let Some(credits) = total.reported.credits.filter(|credits| *credits > 0.0) {
        text += &format!("; {credits:.2} credits");
    }
    if total.calls_without_usage > 0 {
        text += &format!("; usage unknown for {}", counted(total.calls_without_usage, "call"));
    }
    text
}
