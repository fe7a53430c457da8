//! A file that is one table, as a list of records: which row is its header, and which rows are data.

use super::{Cell, Layout, Row, Table, delimited, has_extension, header, is_figure, json, totals, unusable};
use super::{Result, TableError};
use crate::FileType;

/// What a row is to its table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Title,
    /// The header, or a repeat of it further down.
    Header,
    Data,
    /// A row of units under the header, or one of totals at the end.
    UnitsOrTotals,
}

/// A table whose header and data rows are known.
pub struct Records<'a> {
    /// The text that the cells point into.
    pub text: &'a str,
    /// All of the table.
    pub table: &'a Table,
    /// The row that names the columns.
    pub header: &'a Row,
    /// One for each row of the table.
    pub(super) roles: Vec<Role>,
}

/// The table that all of a plain text is.
pub fn read_text(name: &str, text: &str) -> Result<Table> {
    let first_line = text.trim_start().lines().next().unwrap_or_default();
    let is_of_objects = first_line.starts_with("{\"") || first_line.starts_with("{ \"");
    let table = if FileType::of(name) == FileType::JsonLines || is_of_objects {
        json::read_lines(name, text)?
    } else if has_extension(name, &["json"]) {
        return Err(unusable(name, "it is one JSON value", "Save it as JSON Lines, with one record on each line."));
    } else {
        delimited::read(name, text)?
    };
    if FileType::of(name) == FileType::Markdown && table.rows.first().is_some_and(|row| row.columns == 1) {
        return Err(unusable(name, "it is a page of text", "Save its table as CSV."));
    }
    Ok(table)
}

impl<'a> Records<'a> {
    /// The records of a document that is one table. Of a workbook with several, `sheet` chooses one.
    pub fn of(name: &str, text: &'a str, tables: &'a [Table], sheet: Option<&str>) -> Result<Self> {
        let table = only_table(name, tables, sheet)?;
        let is_keyed = table.layout == Layout::JsonLines;
        let position = if is_keyed { 0 } else { header::find(name, &table.rows, text)? };
        let mut roles = vec![Role::Title; position];
        roles.push(Role::Header);
        roles.resize(table.rows.len(), Role::Data);
        let mut records = Self { text, table, header: &table.rows[position], roles };
        if !is_keyed {
            records.mark_repeated_headers();
            records.check_widths(name)?;
            records.mark_units_and_totals();
        }
        if records.data().next().is_none() {
            return Err(unusable(name, "it has no row under its header", "Check that this is the right file."));
        }
        Ok(records)
    }

    /// The rows that are neither titles, headers, units nor totals.
    pub fn data(&self) -> impl Iterator<Item = &'a Row> {
        self.rows_that_are(Role::Data)
    }

    /// A row of units under the header, and one of totals at the end.
    pub fn units_and_totals(&self) -> impl Iterator<Item = &'a Row> {
        self.rows_that_are(Role::UnitsOrTotals)
    }

    /// The name of each column. Under a heading that spans some of the columns, it starts with that heading.
    pub fn column_names(&self) -> Vec<String> {
        let titles = self.rows_that_are(Role::Title);
        let above = titles.last().filter(|_| self.header.empty_rows_above == 0);
        let spans_some = |cell: &&Cell| (2..self.header.columns).contains(&cell.columns.len());
        let above = above.filter(|row| row.cells.len() > 1 && row.cells.iter().any(|cell| spans_some(&cell)));
        let name = |(column, own): (usize, &str)| match above.and_then(|row| row.cell(column)).filter(spans_some) {
            Some(group) => format!("{} {own}", group.value_in(self.text)),
            None => own.to_owned(),
        };
        self.header.values(self.text).into_iter().enumerate().map(name).collect()
    }

    /// Whether anything stands above the header.
    pub fn has_title(&self) -> bool {
        self.roles[0] == Role::Title
    }

    fn rows_that_are(&self, wanted: Role) -> impl Iterator<Item = &'a Row> {
        self.table.rows.iter().zip(&self.roles).filter(move |(_, role)| **role == wanted).map(|(row, _)| row)
    }

    fn mark_repeated_headers(&mut self) {
        // With one column, a row that equals the header may well be data.
        if header::usual_width(&self.table.rows, self.text) == Some(1) {
            return;
        }
        let names = self.header.values(self.text);
        for (row, role) in self.table.rows.iter().zip(&mut self.roles) {
            if *role == Role::Data && row.values(self.text) == names {
                *role = Role::Header;
            }
        }
    }

    fn check_widths(&self, name: &str) -> Result<()> {
        let mut rows = self.data().filter(|_| matches!(self.table.layout, Layout::Separated(_)));
        rows.try_for_each(|row| header::check_width(name, self.header, row, self.text))
    }

    fn mark_units_and_totals(&mut self) {
        let values = |position: usize| self.table.rows[position].values(self.text);
        let mut data: Vec<usize> = (0..self.roles.len()).filter(|at| self.roles[*at] == Role::Data).collect();
        if let Some(last) = data.pop_if(|last| holds_totals(&values(*last))) {
            self.roles[last] = Role::UnitsOrTotals;
        }
        if let [first, next, ..] = data[..]
            && holds_units(&values(first), &values(next))
        {
            self.roles[first] = Role::UnitsOrTotals;
        }
    }
}

fn only_table<'a>(name: &str, tables: &'a [Table], chosen: Option<&str>) -> Result<&'a Table> {
    let mut sheets = Vec::new();
    for table in tables {
        match &table.layout {
            Layout::Separated(_) | Layout::JsonLines => return Ok(table),
            Layout::Sheet(sheet) if chosen.is_none_or(|chosen| chosen.to_lowercase() == sheet.to_lowercase()) => {
                sheets.push((sheet.as_str(), table));
            }
            Layout::Sheet(_) | Layout::Inline => {}
        }
    }
    match (&sheets[..], tables) {
        ([(_, only)], _) => Ok(only),
        // Many programs export a page with one table, and call it a workbook.
        ([], [only]) if only.layout == Layout::Inline && FileType::of(name) == FileType::Workbook => Ok(only),
        ([], _) => Err(unusable(name, "it is a document with no sheet", "Save its table as CSV.")),
        _ => {
            let sheets = sheets.iter().map(|(sheet, _)| (*sheet).to_owned()).collect();
            Err(TableError::SeveralSheets { file: name.to_owned(), sheets })
        }
    }
}

fn holds_totals(cells: &[&str]) -> bool {
    let mut figures = cells.iter().map(|cell| cell.trim()).filter(|cell| !cell.is_empty()).skip(1).peekable();
    totals::is_only_labelled(cells) && figures.peek().is_some() && figures.all(is_figure)
}

/// Whether a row has nothing but short words, each over a figure of the `next` row.
fn holds_units(cells: &[&str], next: &[&str]) -> bool {
    let is_unit = |at: usize, cell: &str| {
        cell.chars().count() <= 8 && !is_figure(cell) && next.get(at).is_some_and(|below| is_figure(below))
    };
    cells[0].trim().is_empty() && cells.iter().enumerate().all(|(at, cell)| cell.trim().is_empty() || is_unit(at, cell))
}
