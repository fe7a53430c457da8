//! The one list of what is missing from a result or doubtful in it. Every front end shows this list.

use serde::Serialize;

use crate::citations::{MISCITED, UNVERIFIED};
use crate::display::{counted, one_line, prefix, shortened, source_name};
use crate::{Code, Item, Matches, Outcome, OutcomeStatus, SkipReason, Skipped, Span, Unread, place};

/// How many files are named for a reason that loses no text, such as being a picture.
const HARMLESS_NAMED: usize = 3;

/// A short reply drops whole lines, so a line of unread places must not grow without end.
const PLACES_IN_A_LINE: usize = 8;

/// The most that is spent on a list of figures or of items.
const LIST_BYTES: usize = 300;

/// How grave a warning is. The worst sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    /// Part of the work was not done.
    Missing,
    /// What was done may be wrong.
    Doubt,
    /// It is said for the record.
    Note,
}

/// One thing that went wrong, was left out, or is worth knowing. It reads as its label, its place and its text.
#[derive(Clone, Debug, Serialize)]
pub struct Warning {
    /// How grave it is.
    pub level: Level,
    /// What sort of warning it is, such as `Unread (timeout)`.
    pub label: String,
    /// The lines that it concerns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<Span>,
    /// The number of the item that it concerns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub item: Option<usize>,
    /// The rest of it, which may be empty.
    pub text: String,
    /// Words that the worker gave as quotes, and that are no evidence. A lead would repeat them, so no line has them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rejected: Vec<String>,
    /// What it adds to the counts of a reply that has no room for every line, such as 2 "unread".
    #[serde(skip)]
    pub(super) tally: (usize, &'static str),
    /// For what a search left out: the byte of `text` at which the names of the files start.
    #[serde(skip)]
    pub(super) names_at: Option<usize>,
}

impl Warning {
    /// A warning about no particular lines.
    pub fn new(level: Level, label: impl Into<String>, text: impl Into<String>) -> Self {
        let (label, text) = (label.into(), text.into());
        Self { level, label, at: None, item: None, text, rejected: Vec::new(), tally: (0, ""), names_at: None }
    }

    fn at(self, span: Span) -> Self {
        Self { at: Some(span).filter(|span| !span.source.is_empty()), ..self }
    }

    fn counts_as(self, count: usize, what: &'static str) -> Self {
        Self { tally: (count, what), ..self }
    }

    fn naming(mut self, files: &[String], more: usize) -> Self {
        self.text += &format!(" {}", counted(files.len() + more, "file"));
        self.names_at = Some(self.text.len());
        let names: Vec<_> = files.iter().map(|name| source_name(name)).chain((more > 0).then(|| "…".into())).collect();
        self.text += &format!(": {}", names.join(", "));
        self
    }

    fn is_unread(&self) -> bool {
        self.tally.1 == "unread"
    }

    pub(super) fn line(&self) -> String {
        let at = self.at.as_ref().map(lines_of);
        let rest: Vec<_> = at.as_deref().into_iter().chain([&*self.text]).filter(|part| !part.is_empty()).collect();
        format!("{}\n", one_line(&format!("{}: {}", self.label, rest.join(" "))))
    }

    /// The line with as many of its files' names as fit in `room` bytes. Its counts stay in any case.
    pub(super) fn line_within(&self, room: usize) -> String {
        let line = self.line();
        let Some(names_at) = self.names_at.filter(|_| line.len() > room) else { return line };
        let (counts, names) = self.text.split_at(names_at);
        let fitting = prefix(names, (room + names.len()).saturating_sub(line.len() + ", …".len()));
        let text = match fitting.rsplit_once(", ") {
            Some((whole_names, _)) => format!("{counts}{whole_names}, …"),
            None => format!("{counts}."),
        };
        Self { text, ..self.clone() }.line()
    }
}

/// Each thing that went wrong or was left out, and each note. The worst come first.
pub fn warning_list(outcome: &Outcome) -> Vec<Warning> {
    let mut warnings = Vec::new();
    add_unsearched(outcome, &mut warnings);
    add_missing(outcome, &mut warnings);
    add_marks(outcome, &mut warnings);
    add_doubts(outcome, &mut warnings);
    add_notes(outcome, &mut warnings);
    warnings.sort_by_key(|warning| warning.level);
    warnings
}

/// The [`warning_list`] as lines of text.
pub fn warnings(outcome: &Outcome) -> impl Iterator<Item = String> {
    warning_lines(&warning_list(outcome)).into_iter()
}

/// A line for each warning. Marked items share one, since a reply has their marks beside them, and so do the
/// places that were not read for one reason.
pub fn warning_lines(warnings: &[Warning]) -> Vec<String> {
    let line = |group: &[Warning]| {
        let numbers: Vec<_> = group.iter().filter_map(|warning| Some(format!("[{}]", warning.item?))).collect();
        if group[0].is_unread() && group.len() > 1 {
            let places: Vec<_> = group.iter().filter_map(|warning| warning.at.as_ref().map(lines_of)).collect();
            return Warning::new(group[0].level, &group[0].label, places.join(", ")).line();
        }
        if numbers.is_empty() {
            return group[0].line();
        }
        format!("Items to check: {}\n", shortened(&numbers.join(" "), LIST_BYTES))
    };
    let share_a_line = |one: &Warning, next: &Warning| {
        (one.item.is_some() && next.item.is_some()) || (one.is_unread() && one.label == next.label)
    };
    let most_in_a_line = |group: &[Warning]| if group[0].is_unread() { PLACES_IN_A_LINE } else { group.len() };
    warnings.chunk_by(share_a_line).flat_map(|group| group.chunks(most_in_a_line(group))).map(line).collect()
}

/// What a search found, or had before it, and did not have read.
fn add_unsearched(outcome: &Outcome, warnings: &mut Vec<Warning>) {
    let coverage = &outcome.coverage;
    let level = if outcome.status == OutcomeStatus::Partial { Level::Missing } else { Level::Doubt };
    for matches @ Matches { pattern, found, read, unread_in, more_files, at_least, .. } in &coverage.matches {
        if read < found || *at_least {
            let (least, phrase) = (if *at_least { "at least " } else { "" }, shortened(pattern, 60));
            let what = match matches.grep {
                true => format!("matching lines {}", super::searched::grep_of(matches)),
                false => format!("exact matches of {phrase:?}"),
            };
            let text = format!("{least}{} of {found} {what}, in", found - read);
            warnings.push(Warning::new(level, "Not read", text).naming(unread_in, *more_files));
        }
    }
    // Where the worker chose what to see, the other files are no news.
    if !coverage.unsent.is_empty() && outcome.looks.is_empty() {
        let unsent = Warning::new(Level::Note, "Left out", "nothing was sent from");
        warnings.push(unsent.naming(&coverage.unsent, coverage.more_unsent));
    }
}

/// What makes a result partial.
fn add_missing(outcome: &Outcome, warnings: &mut Vec<Warning>) {
    let missing = |label: String, text: &str| Warning::new(Level::Missing, label, text);
    if let Some(cause) = &outcome.cause {
        warnings.push(missing(format!("Incomplete ({})", cause.code), &format!("{} {}", cause.message, cause.action)));
    }
    for problem in &outcome.problems {
        let warning = missing(format!("Problem ({})", problem.check), &problem.message);
        warnings.push(warning.at(problem.span.clone()).counts_as(1, "failed a check"));
    }
    let mut unread: Vec<_> = outcome.unread.iter().collect();
    unread.sort_by_cached_key(|gap| gap.reason.to_string());
    for gap in unread {
        let text = unseen(gap.reason).map(|what| format!("has {what}, which was not read."));
        let warning = missing(format!("Unread ({})", gap.reason), &text.unwrap_or_default());
        warnings.push(warning.at(span_of_gap(gap)).counts_as(1, "unread"));
    }
    for Skipped { source, reason } in outcome.skipped.iter().filter(|file| is_missed(outcome, file)) {
        warnings.push(missing(format!("Skipped ({reason})"), &source_name(source)).counts_as(1, "skipped"));
    }
    for source in &outcome.unlabelled {
        warnings.push(missing("Unlabelled".to_owned(), &source_name(source)).counts_as(1, "unlabelled"));
    }
}

/// The marks that we put into the answer or on an item.
fn add_marks(outcome: &Outcome, warnings: &mut Vec<Warning>) {
    let doubt = |label: &str, text: &str| Warning::new(Level::Doubt, label, text);
    // Text that a worker wrote or translated has no marks of ours, whatever it holds.
    let answer = if outcome.kind.is_reading() { &outcome.answer } else { "" };
    let unverified = answer.matches(UNVERIFIED).count();
    if unverified > 0 {
        let text = format!("{}, marked {UNVERIFIED} in the answer.", counted(unverified, "claim"));
        warnings.push(doubt("No quote found", &text).counts_as(unverified, "unverified"));
    }
    if !outcome.unsupported.is_empty() {
        let warning = doubt("Numbers not in the evidence", &shortened(&outcome.unsupported.join("; "), LIST_BYTES));
        warnings.push(warning.counts_as(outcome.unsupported.len(), "unsupported"));
    }
    let mark_start = format!("[{MISCITED}: ");
    let miscited: Vec<_> = answer.split(&mark_start).skip(1).filter_map(|rest| Some(rest.split_once(']')?.0)).collect();
    if !miscited.is_empty() {
        let warning = doubt(&format!("Numbers {MISCITED}"), &shortened(&miscited.join("; "), LIST_BYTES));
        warnings.push(warning.counts_as(miscited.len(), "miscited"));
    }
    let items = outcome.items.iter().zip(outcome.evidence.len() + 1..);
    for (item, number) in items.filter(|(item, _)| !item.marks.is_empty()) {
        let warning = doubt(&format!("Check item {number}"), &item.marks.join("; ")).at(span_of_item(item));
        warnings.push(Warning { item: Some(number), ..warning.counts_as(1, "to check") });
    }
}

/// What else may make the answer wrong.
fn add_doubts(outcome: &Outcome, warnings: &mut Vec<Warning>) {
    let doubt = |label: &str, text: &str| Warning::new(Level::Doubt, label, text);
    for same in outcome.rejected.chunk_by(|a, b| (&a.source, a.reason) == (&b.source, b.reason)) {
        let text = format!("{} given for {:?}", counted(same.len(), "quote"), shortened(&same[0].source, 120));
        let warning = doubt(&format!("Rejected ({})", same[0].reason), &text).counts_as(same.len(), "rejected");
        warnings.push(Warning { rejected: same.iter().map(|rejected| rejected.quote.clone()).collect(), ..warning });
    }
    for uncertainty in &outcome.uncertainties {
        warnings.push(doubt("Uncertain", uncertainty).counts_as(1, "uncertain"));
    }
    for item in &outcome.uncited {
        let warning = doubt("Found but not cited", &item.quote).at(span_of_item(item));
        warnings.push(warning.counts_as(1, "found but not cited"));
    }
}

fn add_notes(outcome: &Outcome, warnings: &mut Vec<Warning>) {
    warnings.extend(outcome.notes.iter().map(|note| Warning::new(Level::Note, "Note", note).counts_as(1, "noted")));
    if outcome.redacted > 0 {
        let restore = if outcome.kind.is_transforming() { " Saving the result restores them." } else { "" };
        let text = format!("{}.{restore}", counted(outcome.redacted, "secret"));
        warnings.push(Warning::new(Level::Note, "Masked", text).counts_as(outcome.redacted, "masked"));
    }
    let harmless = outcome.skipped.iter().filter(|file| !is_missed(outcome, file));
    warnings.extend(skipped_by_reason(harmless, outcome.coverage.searched.is_some()));
}

/// A search is complete without a file that it could not read, if that cannot have held the answer.
fn is_missed(outcome: &Outcome, file: &Skipped) -> bool {
    file.reason.loses_text() && (outcome.status == OutcomeStatus::Partial || outcome.coverage.searched.is_none())
}

/// One warning for each reason, so that seventy pictures bury nothing.
pub(super) fn skipped_by_reason<'a>(skipped: impl Iterator<Item = &'a Skipped>, is_searched: bool) -> Vec<Warning> {
    let mut groups: Vec<(SkipReason, Vec<&str>)> = Vec::new();
    for file in skipped {
        match groups.iter_mut().find(|(reason, _)| *reason == file.reason) {
            Some((_, names)) => names.push(&file.source),
            None => groups.push((file.reason, vec![&file.source])),
        }
    }
    let warning = |(reason, names): (SkipReason, Vec<&str>)| {
        let text = match names.len() {
            // Beside an answer from a search, the names of a repository's pictures are no news.
            count if is_searched && count > 1 && !reason.loses_text() => counted(count, "file"),
            _ => first_of(names.iter().map(|name| source_name(name).into_owned())),
        };
        Warning::new(Level::Note, format!("Skipped ({reason})"), text).counts_as(names.len(), "skipped")
    };
    groups.into_iter().map(warning).collect()
}

/// What an answer that found nothing must add: the hidden sheets and the pictures, any of which may hold it.
pub fn unseen_places(outcome: &Outcome) -> String {
    let described = |gap: &Unread| Some(format!("{} at {}", unseen(gap.reason)?, lines_of(&span_of_gap(gap))));
    let places: Vec<_> = outcome.unread.iter().filter_map(described).collect();
    if places.is_empty() {
        return String::new();
    }
    format!(" It may be in what was not read: {}.", first_of(places.into_iter()))
}

/// What stands at an unread place of a document, where its reader gave no text for it.
fn unseen(reason: Code) -> Option<&'static str> {
    match reason {
        Code::Picture => Some("a picture"),
        Code::HiddenSheet => Some("a hidden sheet"),
        Code::HiddenSlide => Some("a hidden slide"),
        Code::NoTextLayer => Some("a page with no text layer"),
        _ => None,
    }
}

fn first_of(mut names: impl ExactSizeIterator<Item = String>) -> String {
    let named = names.by_ref().take(HARMLESS_NAMED).collect::<Vec<_>>().join(", ");
    if names.len() == 0 { named } else { format!("{named} and {} more", names.len()) }
}

fn span_of_gap(Unread { source, line, end_line, place, .. }: &Unread) -> Span {
    Span { source: source.clone(), line: *line, end_line: *end_line, place: place.clone() }
}

fn span_of_item(Item { source, line, place, .. }: &Item) -> Span {
    Span { source: source.clone(), line: *line, end_line: *line, place: place.clone() }
}

fn lines_of(span: &Span) -> String {
    let lines = place(&span.source, span.line, span.end_line);
    span.place.as_ref().map_or(lines.clone(), |in_document| format!("{lines} ({in_document})"))
}
