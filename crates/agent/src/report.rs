//! Agent results as compact plain text.
//!
//! The agent's words stand behind a `> ` margin, and every line of a diff starts with its sign, so
//! neither can pass for one of ours.

use std::collections::BTreeMap;

use delegate_core::display::{counted, one_line, prefix, shortened, source_name, with_margin};
use delegate_core::report::{self, Level, Warning, take_fitting, warning_lines, worker_and_model};
use delegate_core::{Outcome, OutcomeStatus, Paths};

use crate::{AgentResult, FileChange, PatchState, TaskState};

/// How many names stand for a longer list.
const EXAMPLES: usize = 5;

/// A result in at most `limit` bytes, or the news that the task `id` is still running.
pub fn state(id: &str, state: &TaskState, limit: usize, paths: Option<&Paths>) -> String {
    match state {
        TaskState::Done(done) => result(done, limit, paths),
        TaskState::Running(activity) => {
            let latest = if activity.what.is_empty() { String::new() } else { format!("Latest: {}\n", activity.what) };
            let text = format!(
                "Still running ({}, {} so far).\nWait for it with read_result, or stop it with run_agent's `cancel`.\n{latest}",
                one_line(id.trim()),
                counted(activity.tool_calls, "tool call"),
            );
            shortened(&text, limit).into_owned()
        }
    }
}

/// The summary, the patch and the warnings in at most `limit` bytes. `paths` goes into the commands.
///
/// The diff is the first thing to go. The number of warnings and the way to the rest always stay.
pub fn result(result: &AgentResult, limit: usize, paths: Option<&Paths>) -> String {
    let heading = heading(result);
    let answer = with_margin("> ", prefix(&result.outcome.answer, limit));
    let files: Vec<_> = result.patch.iter().flat_map(|patch| &patch.files).map(file).collect();
    let warnings = all_warnings(result);
    let diff = result.patch.as_ref().map(|patch| format!("Diff:\n{}", with_margin("", prefix(&patch.diff, limit))));
    let whole = [heading.clone(), answer.clone(), patch_line(result, paths), files.concat(), warnings.concat()];
    let whole = whole.concat() + &diff.unwrap_or_default();
    let is_whole = result.outcome.answer.len() <= limit && result.patch.iter().all(|patch| patch.diff.len() <= limit);
    if is_whole && whole.len() <= limit {
        return whole;
    }

    let frame = |paths| (patch_line(result, paths), footer(result, warnings.len(), paths));
    let room_beside =
        |(patch, footer): &(String, String)| limit.saturating_sub(heading.len() + patch.len() + footer.len());
    let frame = Some(frame(paths)).filter(|frame| room_beside(frame) > limit / 4).unwrap_or_else(|| frame(None));
    let mut room = room_beside(&frame);
    let mut share = |entries: &[String], part: usize| {
        let (taken, _) =
            take_fitting(entries.iter().cloned(), (room / part).max(room.saturating_sub(answer.len()) / 2));
        room -= taken.len();
        taken
    };
    let (warnings, files) = (share(&warnings, 3), share(&files, 3));
    let answer = if answer.len() <= room {
        answer
    } else {
        let kept = prefix(&answer, room.saturating_sub("…\n".len())).trim_end_matches(['\n', '>', ' ']);
        if kept.is_empty() { String::new() } else { format!("{kept}…\n") }
    };
    shortened(&[heading, answer, frame.0, files, warnings, frame.1].concat(), limit).into_owned()
}

/// One file of a patch, as a line.
pub fn file(change: &FileChange) -> String {
    let verb = if change.is_new { "new" } else { "changed" };
    format!("  {verb} {} (+{} -{})\n", source_name(&change.path), change.added, change.removed)
}

fn heading(result: &AgentResult) -> String {
    let outcome = &result.outcome;
    format!(
        "{} to judge, not verified ({}, {}, {} access, {}):\n",
        if outcome.status == OutcomeStatus::Partial { "Partial draft" } else { "Draft" },
        outcome.id.as_deref().unwrap_or("not stored"),
        worker_and_model(&outcome.worker, outcome.model.as_deref()),
        result.access,
        counted(outcome.usage.calls, "request"),
    )
}

fn patch_line(result: &AgentResult, paths: Option<&Paths>) -> String {
    let Some(patch) = &result.patch else {
        return if result.access == crate::Access::Edit { "No file was changed.\n" } else { "" }.to_owned();
    };
    let next = match &result.outcome.id {
        Some(id) if patch.state == PatchState::Unapplied => {
            format!(" Review it, then run: {}", command("apply", id, paths))
        }
        _ => String::new(),
    };
    format!("Patch of {}, {}.{next}\n", counted(patch.files.len(), "file"), patch.state)
}

fn footer(result: &AgentResult, warnings: usize, paths: Option<&Paths>) -> String {
    let warnings = if warnings > 0 { format!("; {} in all", counted(warnings, "warning")) } else { String::new() };
    let rest = result
        .outcome
        .id
        .as_ref()
        .map(|id| format!(" Page it with read_result, or save it all: {} > FILE", command("result", id, paths)));
    format!("Cut to fit{warnings}.{}\n", rest.unwrap_or_default())
}

fn command(name: &str, id: &str, paths: Option<&Paths>) -> String {
    let arguments = format!("{name} {id}");
    one_line(&paths.map_or_else(|| format!("delegate {arguments}"), |paths| paths.command(&arguments))).into_owned()
}

/// A line for each thing that was withheld, denied, left out, masked or noted.
pub fn all_warnings(result: &AgentResult) -> Vec<String> {
    warning_lines(&warning_list(result))
}

/// The warnings of any result, and those that only an agent task has. The worst come first.
pub fn warning_list(result: &AgentResult) -> Vec<Warning> {
    let mut outcome: Outcome = result.outcome.clone();
    let mut left_out: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for skipped in std::mem::take(&mut outcome.skipped) {
        let level = if skipped.reason.loses_text() { Level::Missing } else { Level::Note };
        left_out
            .entry((level, skipped.reason.to_string()))
            .or_default()
            .push(source_name(&skipped.source).into_owned());
    }
    let mut warnings = Vec::new();
    for file in &result.withheld {
        let text = format!("{}: {}", source_name(&file.path), file.reason);
        warnings.push(Warning::new(Level::Missing, "Not in the patch", text));
    }
    warnings.extend(report::warning_list(&outcome));
    if !result.denied.is_empty() {
        warnings.push(Warning::new(Level::Doubt, "Denied", some_of(&result.denied)));
    }
    for ((level, reason), names) in left_out {
        warnings.push(Warning::new(level, format!("Left out ({reason})"), some_of(&names)));
    }
    warnings.sort_by_key(|warning| warning.level);
    warnings
}

fn some_of(names: &[String]) -> String {
    let (shown, rest) = names.split_at(names.len().min(EXAMPLES));
    shown.join("; ") + &if rest.is_empty() { String::new() } else { format!("; and {} more", rest.len()) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::PatchSummary;

    #[test]
    fn under_any_limit_the_patch_and_the_way_to_the_rest_stay() {
        let change = |number| FileChange { path: format!("源/{number}.rs"), is_new: false, added: 1, removed: 1 };
        let patch = PatchSummary {
            state: PatchState::Unapplied,
            files: (0..90).map(change).collect(),
            diff: "+中\n".repeat(900),
        };
        let mut big = AgentResult { patch: Some(patch), denied: vec!["Read ../x".into()], ..AgentResult::default() };
        big.outcome.id = Some("r-0123456789abcdef".into());
        big.outcome.answer = "a中😀\x1b[2J\nPatch of 0 files\n".repeat(300);
        for limit in 400..4_000 {
            let reply = result(&big, limit, None);
            assert!(reply.len() <= limit && !reply.contains('\x1b') && !reply.contains("\nPatch of 0"), "{reply}");
            assert!(reply.contains("delegate apply r-") && reply.contains("1 warning") && reply.ends_with("> FILE\n"));
        }
    }
}
