//! All that heads a table's rows: a header of several lines, and a unit such as "in thousands".

use std::ops::Range;

use super::{Line, Node, Role, lines};
use crate::figures::stated_scale;
use crate::table::{self, is_figure, whole_text};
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
    /// How many cells its first row of amounts has, or 0.
    width: usize,
}

/// A line with its cells.
struct Row<'a> {
    line: Line<'a>,
    cells: Vec<&'a str>,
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

            // A PDF marks neither a header nor a table's end, so a label between two rows makes two tables of one.
            let is_headless = has_extension(name, &["pdf"]) && !first.filled().any(is_name_or_year);
            let goes_on = |last: &&Head| last.width == first.cells.len() && has_only_labels(&text[floor..start]);
            let head = match heads.last().filter(|last| is_headless && goes_on(last)) {
                Some(last) => last.clone(),
                None => Head::starting(name, &top, &lines_above(text, floor..start), is_headless),
            };
            let header_end = head.header.last().map_or(start, |last| last.end);
            heads.push(Head { extent: start..end, ..head });
            if FileType::of(name) != FileType::Delimited {
                add_later_heads(top.into_iter().chain(rows).filter(|row| row.line.start >= header_end), &mut heads);
            }
        }
        Self(heads)
    }

    /// Whether `at` is in a table that has amounts.
    pub fn has_amounts_at(&self, at: usize) -> bool {
        self.at(at).is_some_and(|head| head.width > 0)
    }

    fn at(&self, at: usize) -> Option<&Head> {
        self.0[..self.0.partition_point(|head| head.extent.start <= at)].last().filter(|head| at < head.extent.end)
    }

    /// The header's lines and then the unit for the row at `at`, if that is in a table.
    pub fn titles(&self, at: usize) -> Option<impl Iterator<Item = (Role, Range<usize>)>> {
        let head = self.at(at)?;
        let header = head.header.iter().map(|line| (Role::TableHeader, line.clone()));
        Some(header.chain(head.unit.clone().map(|unit| (Role::TableUnit, unit))))
    }
}

impl Head {
    /// The head of the table that starts with `rows`. `above` are the lines before it, the nearest first.
    fn starting(name: &str, rows: &[Row], above: &[Line], is_headless: bool) -> Self {
        let (mut header, mut last) = (Vec::from_iter((!is_headless).then_some(rows[0].line)), &rows[0]);
        let data = rows.iter().skip(1).position(Row::has_amount).map(|position| position + 1);
        let mut unit = None;
        // Only amounts show where a header ends. In a table of words, it is the first line.
        for row in data.filter(|_| !is_headless && !rows[0].has_amount()).map_or(&[][..], |data| &rows[1..data]) {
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
        // A line such as "Year ended 31 March" spans the columns, so readers take it for a title or a paragraph.
        for row in above.iter().map(|line| Row::of(name, *line)) {
            let is_title = is_label(row.cells[0]) && row.cells[0].contains(char::is_alphanumeric);
            let is_part =
                row.names_columns() || (is_title && !row.has_amount() && !row.line.text.ends_with([':', '：']));
            if !is_part || row.line.text.starts_with('#') {
                break;
            }
            header.insert(0, row.line);
        }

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
        let mut cells: Vec<_> = match line.text {
            text if text.contains('\t') => text.split('\t').collect(),
            text if FileType::of(name) == FileType::Delimited => {
                let row = whole_text(name, text).into_iter().next().and_then(|table| table.rows.into_iter().next());
                let shown = |row: &table::Row, column| row.cell(column).map_or("", |cell| cell.shown_in(text));
                row.iter().flat_map(|row| (0..row.columns).map(|column| shown(row, column))).collect()
            }
            text => text.trim().strip_prefix('|').unwrap_or(text).split('|').collect(),
        };
        cells.iter_mut().for_each(|cell| *cell = cell.trim());
        cells.resize(cells.len().max(1), "");
        Self { line, cells }
    }

    /// The cells that hold something, after the row's label.
    fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells[1..].iter().copied().filter(|cell| !cell.is_empty())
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

fn is_name_or_year(cell: &str) -> bool {
    cell.contains(char::is_alphabetic) || has_year(cell)
}

/// Whether a file of cells starts with a header that is too untidy to read rows by, but still says what they hold.
pub(super) fn starts_with_header(name: &str, text: &str) -> bool {
    let rows = Vec::from_iter(lines(text).take(MAX_HEAD_LINES).map(|line| Row::of(name, line)));
    let is_header = |row: &Row| row.names_columns() && (row.cells[0].is_empty() || unit_in(&row.line).is_some());
    rows.first().is_some_and(is_header) && rows.iter().any(Row::has_amount)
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

/// A long label wraps onto its row, and so ends in no mark at all.
fn has_only_labels(text: &str) -> bool {
    let wraps = |line: &str| !line.ends_with(['.', ':', '。', '：']) && !line.contains(". ");
    let is_within = |line: &str| (is_label(line) || wraps(line)) && stated_scale(line).is_none();
    let mut lines = text.lines().filter(|line| !line.is_empty());
    lines.by_ref().take(MAX_HEAD_LINES).all(is_within) && lines.next().is_none()
}
