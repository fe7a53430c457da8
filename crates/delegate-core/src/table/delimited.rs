//! Finds what separates a text's cells, and reads its rows.

use std::collections::BTreeMap;

use super::{Row, has_extension, unusable};
use crate::Result;

const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// Stands for the separator of a table with one column.
const NONE: u8 = 0x1F;
const SAMPLE_ROWS: usize = 200;

/// The separator, and the rows that are not empty.
pub(super) fn read(name: &str, text: &str) -> Result<(u8, Vec<Row>)> {
    // Excel understands a first line such as `sep=;`, and some programs write one.
    let first_line = text.lines().next().unwrap_or_default().trim_matches('"');
    let declared = first_line.strip_prefix("sep=").filter(|rest| rest.len() == 1).map(|rest| rest.as_bytes()[0]);
    let separator = declared.map_or_else(|| find_separator(name, text), Ok)?;
    let mut rows = Vec::new();
    for (row, raw) in records(text, separator).skip(declared.iter().len()) {
        // A stray quotation mark takes in the rows below it, up to the next such mark or the end.
        let is_well_quoted =
            |cell: &String| !cell.contains('\n') || raw.contains(&format!("\"{}\"", cell.replace('"', "\"\"")));
        if !row.cells.iter().all(is_well_quoted) {
            let cause = format!("a quotation mark in line {} opens a cell and does not close it", row.line);
            return Err(unusable(name, cause, "Close it, or put the cell in quotes and double the mark inside."));
        }
        rows.push(row);
    }
    Ok((separator, rows))
}

/// Each row that is not empty, with its text.
fn records(text: &str, separator: u8) -> impl Iterator<Item = (Row, &str)> {
    let mut reader =
        csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let (mut record, mut read, mut line) = (csv::StringRecord::new(), 0, 1);
    let line_ends = |text: &str| memchr::memchr_iter(b'\n', text.as_bytes()).count();
    let next = move || {
        // Flexible rows of valid text cannot fail to be read.
        reader.read_record(&mut record).ok().filter(|&is_row| is_row)?;
        let end = text.floor_char_boundary(reader.position().byte() as usize);
        let passed = &text[std::mem::replace(&mut read, end)..end];
        let raw = passed.trim_start_matches(['\r', '\n']);
        let first = line + line_ends(&passed[..passed.len() - raw.len()]);
        line += line_ends(passed);
        let end_line = first + line_ends(raw.trim_end_matches(['\r', '\n']));
        Some((Row { line: first, end_line, cells: record.iter().map(str::to_owned).collect() }, raw))
    };
    std::iter::from_fn(next).filter(|(row, raw)| row.filled() > 0 && !is_fence(raw))
}

/// A table that was copied from a chat stands between such lines.
fn is_fence(line: &str) -> bool {
    line.trim().strip_prefix("```").is_some_and(|language| language.bytes().all(|byte| byte.is_ascii_alphabetic()))
}

fn find_separator(name: &str, text: &str) -> Result<u8> {
    let fits = SEPARATORS.into_iter().filter_map(|separator| Some((fit(text, separator)?, separator)));
    let mut fits: Vec<_> = fits.collect();
    fits.sort_by_key(|&(fit, _)| std::cmp::Reverse(fit));
    match fits[..] {
        [] => Ok(NONE),
        // Nobody types a tab into a cell.
        [(a, first), (b, second), ..] if a == b && (first == b'\t' || second == b'\t') => Ok(b'\t'),
        [(a, first), (b, second), ..]
            if a == b && !(first == b',' && second == b'|' && has_extension(name, &["csv"])) =>
        {
            let cause = format!("its cells may be separated by {:?} or by {:?}", char::from(first), char::from(second));
            Err(unusable(name, cause, "Add a first line that names the separator, such as sep=;"))
        }
        [(_, best), ..] => Ok(best),
    }
}

/// How well `separator` makes a table, if it does: the percentage of rows with the usual number of
/// cells, whether it is used as a separator is and not as punctuation, and that number.
fn fit(text: &str, separator: u8) -> Option<(usize, bool, usize)> {
    let rows: Vec<Row> = records(text, separator).take(SAMPLE_ROWS).map(|(row, _)| row).collect();
    let mut lengths = BTreeMap::<usize, usize>::new();
    rows.iter().filter(|row| row.cells.len() > 1).for_each(|row| *lengths.entry(row.cells.len()).or_default() += 1);
    let (&length, &count) = lengths.iter().max_by_key(|&(_, count)| count)?;
    let later_cells = || rows.iter().flat_map(|row| &row.cells[1..]);
    let is_punctuation =
        separator != b'\t' && later_cells().filter(|cell| cell.starts_with(' ')).count() * 2 > later_cells().count();
    let is_first_split = rows[0].cells.len() > 1;
    let split: usize = lengths.values().sum();
    // Under a title, nearly every row must be split. Otherwise this is one column of sentences.
    let is_table = is_first_split
        || (!is_punctuation
            && split >= 2
            && rows.iter().skip_while(|row| row.cells.len() == 1).count() * 9 <= split * 10);
    is_table.then_some((count * 100 / rows.len(), !is_punctuation, length))
}
