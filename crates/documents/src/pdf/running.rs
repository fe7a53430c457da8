//! Finds running headers and footers: rows at a page's edge that come again on a page nearby.

use super::columns::Rows;
use super::spans::Span;
use super::words::is_amount;

/// How many rows at each edge may be running.
const EDGE_ROWS: usize = 3;

/// How many of a page's first and last rows are running.
pub(super) fn running_rows(pages: &[&Rows], index: usize) -> (usize, usize) {
    let page = pages[index];
    // Left and right pages can differ, so a row may only come again after two.
    let nearby = index.saturating_sub(2)..pages.len().min(index + 3);
    let comes_again = |row: &&Vec<Span>| {
        nearby.clone().filter(|other| *other != index).any(|other| {
            let edges = pages[other].iter().take(EDGE_ROWS).chain(pages[other].iter().rev().take(EDGE_ROWS));
            edges.into_iter().any(|twin| is_twin(row, twin, other as i64 - index as i64))
        })
    };
    let top = page.iter().take(EDGE_ROWS).take_while(comes_again).count();
    (top, page[top..].iter().rev().take(EDGE_ROWS).take_while(comes_again).count())
}

/// Whether two rows are the same but for a number that counts the pages between them.
fn is_twin(row: &[Span], twin: &[Span], pages_between: i64) -> bool {
    let (pieces, twin_pieces) = (pieces(row), pieces(twin));
    let step = |a: &str, b: &str| Some(b.parse::<i64>().ok()? - a.parse::<i64>().ok()?);
    let is_same = |(a, b): (&&str, &&str)| a == b || step(a, b) == Some(pages_between);
    // A page's number may follow its text down the page. Other rows stay at their height.
    let is_level = (row[0].y - twin[0].y).abs() < row[0].size;
    let is_in_place = is_level || (pieces != twin_pieces && pieces.len() <= 6);
    is_in_place && pieces.len() == twin_pieces.len() && pieces.iter().zip(&twin_pieces).all(is_same)
}

/// The runs of digits, and of anything else, in a row.
fn pieces(row: &[Span]) -> Vec<&str> {
    let mut pieces = Vec::new();
    for span in row {
        let mut start = 0;
        for run in span.text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
            pieces.push(&span.text[start..start + run.len()]);
            start += run.len();
        }
    }
    pieces
}

/// Whether a running row says nothing but a number such as `- 12 -`, which could be taken for a figure.
pub(super) fn is_bare_number(row: &[Span]) -> bool {
    matches!(row, [only] if is_amount(&only.text) && only.text.bytes().filter(u8::is_ascii_digit).count() <= 3)
}
