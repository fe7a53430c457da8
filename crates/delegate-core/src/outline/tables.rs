//! The header of a CSV or TSV file.

use super::{Role, Tree, lines};

/// A title and empty rows may stand above the header, but not more lines than this.
const LINES_ABOVE: usize = 10;

pub(super) fn read(text: &str, outline: &mut Tree) {
    let first: Vec<_> = lines(text).filter(|line| !line.text.starts_with("sep=")).take(LINES_ABOVE).collect();
    let count = |separator: &char| first.iter().map(|line| line.text.matches(*separator).count()).sum::<usize>();
    let separator = [',', ';', '\t', '|'].into_iter().max_by_key(count).unwrap_or(',');
    let filled = |line: &str| cells(line, separator).filter(|cell| !cell.is_empty()).count();
    let widest = first.iter().map(|line| filled(line.text)).max().unwrap_or(0);
    let Some(header) = first.iter().find(|line| filled(line.text) >= widest.clamp(1, 2)) else { return };

    // A table may have no header. A year may head a column, but no other number does.
    let is_data =
        |cell: &str| cell.parse::<f64>().is_ok_and(|number| number.is_finite() && !(1900.0..2100.0).contains(&number));
    if !cells(header.text, separator).any(is_data) {
        outline.open(Role::TableHeader, 0, header.start, header.trimmed());
    }
}

fn cells(line: &str, separator: char) -> impl Iterator<Item = &str> {
    line.split(separator).map(|cell| cell.trim_matches([' ', '"']))
}
