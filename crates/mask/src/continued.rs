//! Whether a table goes on, after a page break or on the next slide, as a second table with no header.

use std::collections::BTreeMap;

use delegate_text::markdown::heading;
use delegate_text::table::{Layout, Table, is_figure};

use super::columns::{MAX_HEADING_WORDS, extent};

/// What a caption or a title says of a table that goes on.
const CONTINUED: &[&str] = &["continued", "cont.", "cont'd", "cont’d", "(cont)", "续表", "續表", "（续", "(续", "接上"];

/// A longer line is a sentence, in which anything may have continued.
const MAX_CAPTION_WORDS: usize = 8;

/// Where the reader of slides starts the notes, which end a slide.
const SPEAKER_NOTES: &str = "[Speaker notes]";

/// The shortest number that could be a PIN.
const MIN_PIN_DIGITS: usize = 4;

const MARKDOWN: Layout = Layout::Separated(b'|');

/// Room for a caption or a footer, with the blank lines round it.
const MAX_GAP_LINES: usize = 6;

/// What stands between two tables. `Bob | Sunflower` reads like a header, so this counts before their cells do.
pub(super) enum Gap {
    /// A page break, a new slide with no new title, or a caption such as `(continued)`.
    Break,
    /// Text with no title, such as a paragraph or a footer.
    Text,
    /// A new title, after which may come more rows or another table.
    Title,
    /// A whole slide or section, or the edge of a sheet.
    Wide,
}

pub(super) fn gap_between(last: &Table, next: &Table, text: &str) -> Gap {
    let (Some(above), Some(below)) = (last.rows.last().and_then(extent), next.rows.first().and_then(extent)) else {
        return Gap::Wide;
    };
    let Some(between) = text.get(above.end..below.start).filter(|_| !matches!(next.layout, Layout::Sheet(_))) else {
        return Gap::Wide;
    };
    let mut titles = between.lines().filter_map(heading);
    let is_blank = !between.contains(char::is_alphanumeric);
    match (titles.next(), titles.next()) {
        // Markdown has no page breaks, so a header that stands out is as good as a title.
        _ if is_blank && next.layout == MARKDOWN && shows_header(next, text, |_| false) => Gap::Title,
        (None, _) if is_blank || between.contains(SPEAKER_NOTES) => Gap::Break,
        (_, None) if between.lines().any(says_continued) => Gap::Break,
        (Some((_, title)), None) if repeats_title(title, &text[..above.end]) => Gap::Break,
        // A page that is read as it is has its titles in tags.
        (None, _) if !between.contains("</h") => Gap::Text,
        (_, None) => Gap::Title,
        (_, Some(_)) => Gap::Wide,
    }
}

/// Where the next table starts, if `last` is in Markdown and one follows closely.
pub(super) fn next_markdown_row(last: &Table, text: &str) -> Option<usize> {
    let mut start = last.rows.last().and_then(extent).filter(|_| last.layout == MARKDOWN)?.end;
    for _ in 0..MAX_GAP_LINES {
        start += text[start..].find('\n')? + 1;
        if text[start..].starts_with('|') {
            return Some(start);
        }
    }
    None
}

fn says_continued(line: &str) -> bool {
    let line = line.to_lowercase();
    let starts_a_word = |mark: &&str| {
        line.match_indices(mark).any(|(at, _)| !mark.starts_with('c') || !line[..at].ends_with(char::is_alphabetic))
    };
    line.split_whitespace().count() <= MAX_CAPTION_WORDS && CONTINUED.iter().any(starts_a_word)
}

/// Whether `title` is the last one in `before` again, as `Accounts (2)` is after `Accounts (1)`.
fn repeats_title(title: &str, before: &str) -> bool {
    let Some((_, earlier)) = before.lines().rev().find_map(heading) else { return false };
    title.starts_with(earlier.trim_end_matches(|c: char| !c.is_alphabetic()))
}

/// Whether the first row of several cells has nothing but names.
pub(super) fn may_have_header(table: &Table, text: &str) -> bool {
    let first = table.rows.iter().find(|row| row.filled(text).count() > 1).or(table.rows.first());
    first.is_some_and(|row| row.filled(text).all(|cell| is_name(cell.value_in(text))))
}

/// Whether that row also stands out, because some column has another sort of value in all rows below it.
pub(super) fn shows_header(table: &Table, text: &str, is_secret_column: impl Fn(usize) -> bool) -> bool {
    let mut stands_out = BTreeMap::new();
    let below = table.rows.iter().filter(|row| row.filled(text).count() > 1).skip(1);
    for cell in below.flat_map(|row| row.filled(text)) {
        let (column, value) = (cell.columns.start, cell.value_in(text));
        let is_sentence = value.split_whitespace().count() > MAX_HEADING_WORDS;
        let could_be_pin = value.len() >= MIN_PIN_DIGITS && value.bytes().all(|byte| byte.is_ascii_digit());
        // Passwords are words of every sort, so one proves nothing about the one above it.
        let is_other_sort = if is_secret_column(column) { is_figure(value) && !could_be_pin } else { !is_name(value) };
        let differs = is_sentence || is_other_sort;
        *stands_out.entry(column).or_insert(true) &= differs;
    }
    may_have_header(table, text) && stands_out.into_values().any(|differs| differs)
}

fn is_name(value: &str) -> bool {
    !value.trim_start().starts_with(char::is_lowercase) && !value.contains(char::is_numeric)
}
