//! Whether a table goes on, after a page break or on the next slide, as a second table with no header.

use delegate_text::markdown::heading;
use delegate_text::table::{Cell, Layout, Table};

use super::columns::extent;

/// What stands between two tables. `Bob | Sunflower` reads like a header, so this counts before their cells do.
pub(super) enum Gap {
    /// A page break, or a new slide with the same title.
    Break,
    /// Some text or a new title, after which may come more rows or another table.
    Text,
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
    match (titles.next(), titles.next()) {
        (None, _) if !between.contains(char::is_alphanumeric) => Gap::Break,
        (Some((_, title)), None) if repeats_title(title, &text[..above.end]) => Gap::Break,
        (_, None) => Gap::Text,
        (_, Some(_)) => Gap::Wide,
    }
}

/// Whether `title` is the last one in `before` again, as `Accounts (2)` is after `Accounts (1)`.
fn repeats_title(title: &str, before: &str) -> bool {
    let Some((_, earlier)) = before.lines().rev().find_map(heading) else { return false };
    title.starts_with(earlier.trim_end_matches(|c: char| !c.is_alphabetic()))
}

/// Whether the first row of several cells has nothing but names.
pub(super) fn may_have_header(table: &Table, text: &str) -> bool {
    let is_name = |cell: &Cell| {
        let words = cell.value_in(text).trim();
        !words.starts_with(char::is_lowercase) && !words.contains(char::is_numeric)
    };
    let first = table.rows.iter().find(|row| row.filled(text).count() > 1).or(table.rows.first());
    first.is_some_and(|row| row.filled(text).all(is_name))
}
