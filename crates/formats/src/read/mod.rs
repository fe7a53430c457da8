//! One reader for each format. Each finds segments, and changes nothing.

mod directives;
mod front_matter;
pub(crate) mod gettext;
pub(crate) mod html;
pub(crate) mod json;
pub(crate) mod markdown;
pub(crate) mod plain;
pub(crate) mod properties;
mod sections;
pub(crate) mod subtitles;
pub(crate) mod values;
pub(crate) mod yaml;

use std::ops::Range;

/// The lines within `range`, without their ends, each with its offset.
fn lines(source: &str, range: Range<usize>) -> impl Iterator<Item = (usize, &str)> {
    let mut next = range.start;
    source[range].split_inclusive('\n').map(move |line| {
        next += line.len();
        (next - line.len(), line.trim_end_matches(['\r', '\n']))
    })
}

/// The line end that a file uses.
pub(crate) fn line_end(source: &str) -> &'static str {
    if source.find('\n').is_some_and(|at| source[..at].ends_with('\r')) { "\r\n" } else { "\n" }
}
