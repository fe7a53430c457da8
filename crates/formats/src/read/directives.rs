//! Lines of Markdown that site generators read, such as `!!! note "Title"` and `:::tip`.

use std::borrow::Cow;
use std::ops::Range;

use memchr::memmem;

use super::lines;

/// MkDocs indents the body of these by four spaces.
const WITH_BODY: [&str; 4] = ["!!! ", "??? ", "???+ ", "=== \""];
const SNIPPET: &str = "--8<--";
const WITHOUT_BODY: [&str; 3] = [":::", SNIPPET, "[TOC]"];

/// After these, the rest of a `:::` line is a title.
const BOXES: [&str; 8] = ["note", "tip", "info", "warning", "danger", "caution", "important", "details"];

/// Text of the same length in which an indented body is not code.
///
/// Its directive becomes a list's item that starts with a rule, as an item's body is indented alike.
pub(super) fn with_bodies_as_items(text: &str) -> Cow<'_, str> {
    const ITEM: &str = "-   ";
    let mut disguised = Cow::Borrowed(text);
    for at in WITH_BODY.iter().flat_map(|mark| memmem::find_iter(text.as_bytes(), mark)) {
        if !starts_line(text, at) {
            continue;
        }
        let length = line_at(text, at).len();
        if length >= ITEM.len() + 3 {
            disguised.to_mut().replace_range(at..at + length, &format!("{ITEM}{}", "_".repeat(length - ITEM.len())));
        }
    }
    disguised
}

fn starts_line(source: &str, at: usize) -> bool {
    source[..at].trim_end_matches(' ').chars().next_back().is_none_or(|c| c == '\n')
}

fn line_at(source: &str, at: usize) -> &str {
    source[at..].lines().next().unwrap_or_default()
}

pub(super) fn starts_at(source: &str, at: usize) -> bool {
    WITH_BODY.iter().chain(&WITHOUT_BODY).any(|mark| source[at..].starts_with(mark)) && starts_line(source, at)
}

/// Where the directive at `at` ends, with the lines of its settings.
pub(super) fn end(source: &str, at: usize) -> usize {
    let line = line_at(source, at).trim_end();
    let mut later = lines(source, at..source.len()).skip(1).peekable();
    let has_options = line.starts_with("::: ")
        && later
            .peek()
            .is_some_and(|(_, next)| ["options:", "handler:"].iter().any(|key| next.trim().starts_with(key)));
    let belongs = |next: &str| match line {
        SNIPPET => !next.is_empty() && !next.trim().contains(' '),
        _ => has_options && next.starts_with(' '),
    };
    later.find(|(_, next)| !belongs(next)).map_or(source.len(), |(start, _)| start)
}

/// The title of the directive at `at`, unless it has a link.
pub(super) fn title(source: &str, at: usize) -> Option<Range<usize>> {
    let line = line_at(source, at).trim_end();
    let title = if WITH_BODY.iter().any(|mark| line.starts_with(mark)) {
        line.find('"')? + 1..line.strip_suffix('"')?.len()
    } else {
        let named = line.strip_prefix(":::")?.trim_start_matches([':', ' ']);
        let rest = BOXES.iter().find_map(|name| named.strip_prefix(name))?;
        let start = line.len() - rest.len() + 1;
        match rest.chars().next()? {
            '[' => start..line.rfind(']')?,
            ' ' if !rest.contains(['{', '=']) => start..line.len(),
            _ => return None,
        }
    };
    (!line.get(title.clone())?.contains("](")).then(|| at + title.start..at + title.end)
}
