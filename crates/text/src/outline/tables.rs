//! All that heads a table's rows: a header of several lines, and a unit such as "in thousands".

use std::ops::Range;

use super::{Line, Node, Role, lines};
use crate::figures::stated_scale;
use crate::table::{is_figure, whole_text};
use crate::{FileType, has_extension};

/// The most lines that a header takes, with the labels below it, or that interrupt a table.
const MAX_HEAD_LINES: usize = 8;

/// How many lines above a header, empty ones aside, may belong to its table.
const LINES_ABOVE: usize = 4;

/// A longer line without cells is a sentence.
const MAX_LABEL_BYTES: usize = 100;

/// What heads each stretch of rows, in order.
#[derive(Debug, Default)]
pub(super) struct Heads(Vec<Head>);

#[derive(Clone, Debug, Default)]
struct Head {
    extent: Range<usize>,
    header: Vec<Range<usize>>,
    unit: Option<Range<usize>>,
    /// How many cells its first row of amounts has.
    width: usize,
}

/// A line with its cells.
struct Row<'a> {
    line: Line<'a>,
    cells: Vec<String>,
}

impl Heads {
    /// Completes the headers among `sections`, each of which is one line.
    pub fn of(name: &str, text: &str, sections: &[Node]) -> Self {
        let mut heads: Vec<Head> = Vec::new();
        for table in sections.iter().filter(|section| section.role == Role::TableHeader) {
            let (start, end) = (table.extent.start, table.extent.end);
            let floor = heads.last().map_or(0, |last| last.extent.end.min(start));
            let lines = lines(&text[start..end]).map(|line| Line { start: start + line.start, ..line });
            let mut rows = lines.map(|line| Row::of(name, line));
            let top: Vec<_> = rows.by_ref().take(MAX_HEAD_LINES).collect();
            let Some(first) = top.first() else { continue };

            // A PDF has no mark for a table's end, so a label between two rows makes two tables of one.
            let goes_on =
                has_extension(name, &["pdf"]) && !first.names_columns() && has_only_labels(&text[floor..start]);
            let head = match heads.last().filter(|last| goes_on && last.width == first.cells.len()) {
                Some(last) => last.clone(),
                None => Head::starting(&top, &lines_above(text, floor..start)),
            };
            let header_end = head.header.last().map_or(start, |last| last.end);
            heads.push(Head { extent: start..end, ..head });
            if FileType::of(name) != FileType::Delimited {
                add_later_heads(top.into_iter().chain(rows).filter(|row| row.line.start >= header_end), &mut heads);
            }
        }
        Self(heads)
    }

    /// The header's lines and then the unit for the row at `at`, if that is in a table.
    pub fn titles(&self, at: usize) -> Option<impl Iterator<Item = (Role, Range<usize>)>> {
        let head = self.0[..self.0.partition_point(|head| head.extent.start <= at)].last()?;
        let header = head.header.iter().map(|line| (Role::TableHeader, line.clone()));
        (at < head.extent.end).then(|| header.chain(head.unit.clone().map(|unit| (Role::TableUnit, unit))))
    }
}

impl Head {
    /// The head of the table that starts with `rows`. `above` are the lines before it, the nearest first.
    fn starting(rows: &[Row], above: &[Line]) -> Self {
        let (mut header, mut last) = (vec![rows[0].line], &rows[0]);
        let data = rows.iter().skip(1).position(Row::has_amount).map(|position| position + 1);
        let mut unit = None;
        // Only amounts show where a header ends. In a table of words, it is the first line.
        for row in data.filter(|_| !rows[0].has_amount()).map_or(&[][..], |data| &rows[1..data]) {
            let leaves_columns_unnamed = data.is_some_and(|data| last.filled().count() < rows[data].filled().count());
            if row.names_columns()
                && (leaves_columns_unnamed || row.cells[0].is_empty() || unit_in(&row.line).is_some())
            {
                header.push(row.line);
                last = row;
            } else {
                unit = unit.or_else(|| unit_in(&row.line));
            }
        }
        // A page sets "Year ended 31 March" over the years, outside the table.
        let is_over_columns = |line: &&Line| {
            let is_period = line.text.contains(char::is_numeric) && is_label(line.text);
            (is_period || line.text.contains('\t')) && !line.text.starts_with('#') && !Row::of("", **line).has_amount()
        };
        header.splice(..0, Vec::from_iter(above.iter().take_while(is_over_columns)).into_iter().rev().copied());

        let unit = header.iter().find_map(unit_in).or(unit).or_else(|| unit_above(above));
        let width = data.map_or(0, |data| rows[data].cells.len());
        Self { extent: 0..0, header: header.iter().map(Line::trimmed).collect(), unit, width }
    }
}

/// A report may stack periods in one table, each under a header of its own.
fn add_later_heads<'a>(rows: impl Iterator<Item = Row<'a>>, heads: &mut Vec<Head>) {
    let (mut run, mut has_had_amounts) = (Vec::<Row>::new(), false);
    for row in rows {
        if !row.has_amount() {
            run.extend((run.len() < MAX_HEAD_LINES).then_some(row));
            continue;
        }
        let is_header = |above: &&Row| {
            let is_over_columns = above.cells[0].is_empty() && above.filled().any(has_year);
            above.names_columns() && (is_over_columns || above.filled().all(has_year) && unit_in(&above.line).is_some())
        };
        if let Some((first, head)) = run.iter().find(is_header).zip(heads.last_mut())
            && has_had_amounts
            && run.len() < MAX_HEAD_LINES
            && !row.cells[0].is_empty()
        {
            let (start, end) = (first.line.start, head.extent.end);
            run.retain(|above| above.line.start >= start && above.names_columns());
            let header = run.iter().map(|above| above.line.trimmed()).collect();
            let unit = run.iter().find_map(|above| unit_in(&above.line)).or(head.unit.clone());
            head.extent.end = start;
            heads.push(Head { extent: start..end, header, unit, width: row.cells.len() });
        }
        run.clear();
        has_had_amounts = true;
    }
}

impl<'a> Row<'a> {
    fn of(name: &str, line: Line<'a>) -> Self {
        let (text, mut cells) = (line.text, Vec::new());
        if FileType::of(name) == FileType::Delimited && !text.contains('\t') {
            let tables = whole_text(name, text);
            let row = tables.first().and_then(|table| table.rows.first());
            cells.extend(row.into_iter().flat_map(|row| row.values(text)).map(|cell| cell.trim().to_owned()));
        } else if text.contains('\t') {
            cells.extend(text.split('\t').map(|cell| cell.trim().to_owned()));
        } else {
            let inside = text.trim().strip_prefix('|').unwrap_or(text);
            cells.extend(inside.split('|').map(|cell| cell.trim().to_owned()));
        }
        cells.resize(cells.len().max(1), String::new());
        Self { line, cells }
    }

    /// The cells that hold something, after the row's label.
    fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells[1..].iter().map(String::as_str).filter(|cell| !cell.is_empty())
    }

    fn has_amount(&self) -> bool {
        self.filled()
            .any(|cell| is_figure(cell) && !has_year(cell) && !(cell.contains("000") && stated_scale(cell).is_some()))
    }

    fn names_columns(&self) -> bool {
        !self.has_amount()
            && self.filled().any(|cell| cell.contains(|c: char| c.is_alphanumeric() || "$€£%".contains(c)))
    }
}

fn has_year(cell: &str) -> bool {
    let is_year = |digits: &str| digits.len() == 4 && (digits.starts_with("19") || digits.starts_with("20"));
    cell.split(|c: char| !c.is_ascii_digit()).any(is_year)
}

fn unit_in(line: &Line) -> Option<Range<usize>> {
    stated_scale(line.text).map(|words| line.range_of(&line.text[words]))
}

/// A unit above a heading is that of an earlier section.
fn unit_above(above: &[Line]) -> Option<Range<usize>> {
    for line in above.iter().filter(|line| !line.is_blank()).take(LINES_ABOVE) {
        let unit = unit_in(line);
        if unit.is_some() || line.text.starts_with('#') {
            return unit;
        }
    }
    None
}

/// The last lines of `range`, the nearest first.
fn lines_above(text: &str, range: Range<usize>) -> Vec<Line<'_>> {
    let all = Line { start: range.start, text: &text[range] };
    all.text.lines().rev().take(2 * LINES_ABOVE).map(|text| Line { start: all.range_of(text).start, text }).collect()
}

fn is_label(line: &str) -> bool {
    line.len() <= MAX_LABEL_BYTES && !line.trim_end().ends_with(['.', '。'])
}

fn has_only_labels(text: &str) -> bool {
    let mut lines = text.lines().filter(|line| !line.is_empty());
    lines.by_ref().take(MAX_HEAD_LINES).all(|line| is_label(line) && stated_scale(line).is_none())
        && lines.next().is_none()
}
