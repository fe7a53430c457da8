//! A table to compute with: typed columns, and the rows that are data. A text is read again for each pass, since its
//! cells would take ten times its size.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use super::column::{Column, Holds, Typed};
use super::delimited::{self, Rows};
use super::{Layout, Records, Result, Row, Table, header, is_figure, totals, unusable};

/// Columns are typed by at least this many rows, and at most twice as many, from all over the table.
const SAMPLE_ROWS: usize = 500;

/// The columns and the data rows of one table.
pub struct Data<'a> {
    /// Its columns, from left to right.
    pub columns: Vec<Column>,
    /// How many data rows it has.
    pub row_count: usize,
    /// The lines below the header that are no data: units, totals and notes.
    pub left_out: Vec<usize>,
    /// The lines that are kept, though their label or their figures suggest a total.
    pub doubtful: Vec<usize>,
    /// The lines that may be the header of a further table.
    pub further_headers: Vec<usize>,
    text: &'a str,
    rows: Source<'a>,
    header: Row,
    /// The lines whose rows count.
    lines: RangeInclusive<usize>,
}

enum Source<'a> {
    Cells(&'a Table),
    Separated(u8),
}

impl<'a> Data<'a> {
    /// The rows in `lines` of a text with separators, such as CSV.
    pub fn of_text(name: &str, text: &'a str, lines: RangeInclusive<usize>) -> Result<Self> {
        let separator = delimited::only_separator(name, text)?;
        let head =
            [Table::new(Layout::Separated(separator), Rows::of_whole(text, separator).take(SAMPLE_ROWS).collect())];
        Self::of(name, text, Source::Separated(separator), &Records::of(name, text, &head, None)?, lines)
    }

    /// The rows in `lines` of a table whose cells point into `text`.
    pub fn of_table(name: &str, text: &'a str, table: &'a Table, lines: RangeInclusive<usize>) -> Result<Self> {
        Self::of(name, text, Source::Cells(table), &Records::of(name, text, std::slice::from_ref(table), None)?, lines)
    }

    fn of(
        name: &str,
        text: &'a str,
        rows: Source<'a>,
        records: &Records,
        lines: RangeInclusive<usize>,
    ) -> Result<Self> {
        let first_data_line = records.data().next().map_or(0, |row| row.line);
        let left_out = records.units_and_totals().map(|row| row.line).filter(|line| *line < first_data_line).collect();
        let header = records.header.clone();
        let mut data = Self {
            columns: Vec::new(),
            row_count: 0,
            left_out,
            doubtful: Vec::new(),
            further_headers: Vec::new(),
            text,
            rows,
            header,
            lines,
        };
        let survey = data.survey(name)?;
        let mut names = records.column_names();
        names.resize(names.len().max(survey.width), String::new());
        let cells_of =
            |column| survey.sample.iter().filter_map(move |row: &Row| Some(row.cell(column)?.value_in(text).trim()));
        let samples: Vec<Vec<_>> =
            (0..names.len()).map(|column| cells_of(column).filter(|cell| !cell.is_empty()).collect()).collect();
        data.columns = Column::all_of(distinct(names), &samples);

        data.row_count = survey.rows - survey.notes.len();
        data.left_out.extend(survey.notes);
        data.left_out.sort_unstable();
        let (totals, doubtful) = totals::among(&data, &survey.labelled);
        data.row_count -= totals.len();
        data.left_out.extend(totals);
        data.left_out.sort_unstable();
        data.doubtful = doubtful;
        if data.columns.iter().any(|column| column.holds == Holds::Numbers) {
            data.further_headers = survey.headers;
        }
        Ok(data)
    }

    /// Calls `visit` with the line and the cells of each data row. A row may lack its last cells.
    pub fn each_row(&self, mut visit: impl FnMut(usize, &[&str])) {
        let _ = self.try_each("", |row, values| {
            visit(row.line, values);
            Ok(())
        });
    }

    /// The same for the first `count` rows.
    pub fn first_rows(&self, mut count: usize, mut visit: impl FnMut(&[&str])) {
        let _ = self.try_each("", |_, values| {
            // Only an error ends the pass.
            count = count.checked_sub(1).ok_or_else(|| unusable("", "", ""))?;
            visit(values);
            Ok(())
        });
    }

    /// The lines in which a column only repeats a cell that is merged over several rows.
    pub fn repeats_in(&self, column: usize) -> Vec<usize> {
        let Source::Cells(table) = self.rows else { return Vec::new() };
        table
            .rows
            .iter()
            .filter(|row| row.cell(column).is_some_and(|cell| cell.is_repeat))
            .map(|row| row.line)
            .collect()
    }

    /// The number in each column of a row, and 0 where there is none.
    pub(super) fn numbers_in(&self, cells: &[&str]) -> Vec<f64> {
        let read = |(position, column): (usize, &Column)| match column.read(cells.get(position).unwrap_or(&"")) {
            Typed::Number(number) => number,
            _ => 0.0,
        };
        self.columns.iter().enumerate().map(read).collect()
    }

    fn try_each(&self, name: &str, mut visit: impl FnMut(&Row, &[&str]) -> Result<()>) -> Result<()> {
        let names = self.header.values(self.text);
        let is_keyed = matches!(self.rows, Source::Cells(table) if table.layout == Layout::JsonLines);
        let mut one = |row: &Row| {
            let is_below_header = if is_keyed { *row != self.header } else { row.line > self.header.line };
            if !is_below_header || !self.lines.contains(&row.line) || self.left_out.binary_search(&row.line).is_ok() {
                return Ok(());
            }
            let values = row.values(self.text);
            // A long table may repeat its header. With one column, such a row may well be data.
            if names.len() > 1 && values == names { Ok(()) } else { visit(row, &values) }
        };
        match self.rows {
            Source::Cells(table) => table.rows.iter().try_for_each(one),
            Source::Separated(separator) => {
                let mut rows = Rows::of_whole(self.text, separator);
                for row in rows.by_ref() {
                    delimited::check_row(name, &row, self.text, separator)?;
                    one(&row)?;
                }
                rows.check_quotes(name)
            }
        }
    }

    fn survey(&self, name: &str) -> Result<Survey> {
        let (mut survey, mut stride) = (Survey::default(), 1);
        self.try_each(name, |row, values| {
            if matches!(self.rows, Source::Separated(_)) {
                header::check_width(name, &self.header, row, self.text)?;
            }
            // Notes stand alone in their rows, below an empty row or the totals, and nothing follows them.
            let is_alone = self.header.columns > 1 && row.cells.len() == 1;
            let follows_totals = survey.labelled.last() == Some(&survey.last_line);
            if is_alone && (row.empty_rows_above > 0 || follows_totals || !survey.notes.is_empty()) {
                survey.notes.push(row.line);
            } else if !is_alone {
                survey.notes.clear();
            }
            if row.empty_rows_above > 0 && survey.rows > 0 && !is_alone && !values.iter().any(|cell| is_figure(cell)) {
                survey.headers.push(row.line);
            }
            let is_labelled = totals::is_labelled(values);
            survey.labelled.extend(is_labelled.then_some(row.line));
            if survey.rows % stride == 0 && survey.notes.is_empty() && (!is_labelled || totals::has_no_label(values)) {
                survey.sample.push(row.clone());
            }
            if survey.sample.len() == 2 * SAMPLE_ROWS {
                survey.sample = std::mem::take(&mut survey.sample).into_iter().step_by(2).collect();
                stride *= 2;
            }
            (survey.rows, survey.last_line) = (survey.rows + 1, row.line);
            survey.width = survey.width.max(header::width(row, self.text));
            Ok(())
        })?;
        Ok(survey)
    }
}

/// What one pass over the rows shows.
#[derive(Default)]
struct Survey {
    rows: usize,
    width: usize,
    last_line: usize,
    sample: Vec<Row>,
    /// The lines of the rows that are labelled as totals, and of the notes at the end.
    labelled: Vec<usize>,
    notes: Vec<usize>,
    /// The lines with only words that follow an empty row.
    headers: Vec<usize>,
}

/// Each name on one line. An empty one becomes `column 3`, and a repeated one `Name 2`.
fn distinct(names: Vec<String>) -> Vec<String> {
    let (mut taken, mut distinct) = (HashSet::new(), Vec::new());
    for (name, position) in names.into_iter().zip(1..) {
        let name = Vec::from_iter(name.split_whitespace()).join(" ").replace('\0', "");
        let mut own = if name.is_empty() { format!("column {position}") } else { name.clone() };
        for number in 2.. {
            if taken.insert(own.to_lowercase()) {
                break;
            }
            own = format!("{name} {number}");
        }
        distinct.push(own);
    }
    distinct
}
