//! Tables whose columns only spaces keep apart, as a printed data frame or a command's listing has.

use std::ops::Range;

use super::embedded::{MAX_INTERRUPTION, is_box_drawing, is_name, is_ruler, lines_above};
use super::{Cell, Row};

/// The columns are found from the header and this many lines below it.
const SAMPLE_LINES: usize = 5;
const MAX_LINE_BYTES: usize = 4_000;

/// A run of characters with no space in it.
struct Word {
    /// Counted in characters from the start of its line.
    extent: Range<usize>,
    bytes: Range<usize>,
}

/// The rows of the table whose header is the line `header`, if it is one and `is_wanted` holds of it.
pub(super) fn rows(text: &str, header: Range<usize>, is_wanted: impl Fn(&Row) -> bool) -> Option<Vec<Row>> {
    let line = &text[header.clone()];
    // Code is aligned too, and has tabs or signs that the name of a column has not.
    if line.contains(['\t', '=', '{', ';', ':']) {
        return None;
    }
    let below = || lines_after(text, header.end).filter(|line| !is_ruler(&as_one_cell(line), text));
    let first = below().next().filter(|first| first.len() <= MAX_LINE_BYTES)?;
    if !line.contains("  ") && !text[first].trim().contains("  ") {
        return None;
    }
    let titles = words(text, header.clone());
    let sample: Vec<Vec<Word>> = below().take(SAMPLE_LINES).map(|line| words(text, line)).collect();
    let columns = columns(&titles, &sample)?;
    let mut rows = vec![row(&titles, &columns)];
    // Lines of a comment or a list of options line up too. A numbering may have a sign over it.
    let names = rows[0].cells.iter().map(|cell| cell.shown_in(text)).skip_while(|name| *name == "#");
    if names.clone().count() < 2 || !names.clone().all(is_name) || !is_wanted(&rows[0]) {
        return None;
    }
    // Under a line of the same columns, it is a row like any other.
    let above = lines_above(text, header.start).next().filter(|line| !is_ruler(&as_one_cell(line), text));
    if let Some(above) =
        above.map(|line| words(text, line)).filter(|above| above.len() >= columns.len() && lines_up(above, &columns))
    {
        rows.insert(0, row(&above, &columns));
    }
    let mut interruption = 0;
    for line in below() {
        let words = words(text, line);
        if lines_up(&words, &columns) {
            rows.push(Row { empty_rows_above: std::mem::take(&mut interruption), ..row(&words, &columns) });
        } else if interruption == MAX_INTERRUPTION {
            break;
        } else {
            interruption += 1;
        }
    }
    Some(rows)
}

/// The lines after the line end at `end` that are not blank.
fn lines_after(text: &str, end: usize) -> impl Iterator<Item = Range<usize>> {
    let lines = text[end..].split_inclusive('\n').scan(end, |next, line| {
        let start = std::mem::replace(next, *next + line.len());
        Some(start..start + line.trim_end().len())
    });
    lines.filter(|line| !line.is_empty())
}

fn as_one_cell(line: &Range<usize>) -> Row {
    Row::new(0, vec![Cell::new(0, line.clone())])
}

fn words(text: &str, line: Range<usize>) -> Vec<Word> {
    let whole = &text[line.start..text.floor_char_boundary(line.end.min(line.start + MAX_LINE_BYTES))];
    // In a notebook's own file, each line of an output is a JSON string.
    let is_string = whole.trim_start().starts_with('"');
    let end = ["\\n\",", "\\n\"", "\""].iter().find_map(|end| whole.trim_end().strip_suffix(end)).filter(|_| is_string);
    let content = end.unwrap_or(whole);
    let opening = end.and_then(|content| content.find('"'));
    let mut words: Vec<Word> = Vec::new();
    let mut characters = content.char_indices();
    for position in 0..content.len() {
        let Some((at, c)) = characters.next() else { break };
        // An escape stands for one character.
        if c == '\\' && opening.is_some() {
            characters.next();
        }
        let end = line.start + characters.offset();
        match words.last_mut() {
            _ if c.is_whitespace() || is_box_drawing(c) || Some(at) == opening => {}
            Some(word) if word.extent.end == position => (word.extent.end, word.bytes.end) = (position + 1, end),
            _ => words.push(Word { extent: position..position + 1, bytes: line.start + at..end }),
        }
    }
    words
}

/// One column: where its title stands, and whether its cells end where that ends, or start where it starts.
struct Column {
    title: Range<usize>,
    is_flush_right: bool,
}

/// `None` unless there are several, and one of the first rows lines up with them.
fn columns(titles: &[Word], sample: &[Vec<Word>]) -> Option<Vec<Column>> {
    let lines_with = |has_edge: &dyn Fn(&Word) -> bool| sample.iter().filter(|line| line.iter().any(has_edge)).count();
    let mut columns: Vec<Column> = Vec::new();
    let mut has_ended = true;
    for Word { extent, .. } in titles {
        let starting = lines_with(&|word| word.extent.start == extent.start);
        let ending = lines_with(&|word| word.extent.end == extent.end);
        let (is_flush_right, ends) = (ending > starting, 2 * ending > sample.len());
        match columns.last_mut() {
            // The next word of a title such as `API key`. Only columns that are flush right stand so close.
            Some(last) if last.title.end + 1 == extent.start && !(has_ended && ends) => {
                last.title.end = extent.end;
                last.is_flush_right = ending > lines_with(&|word| word.extent.start == last.title.start);
            }
            _ => columns.push(Column { title: extent.clone(), is_flush_right }),
        }
        has_ended = ends;
    }
    (columns.len() > 1 && sample.iter().any(|line| lines_up(line, &columns))).then_some(columns)
}

/// Whether some word is flush with a column, and no word runs over the edge at which a column is flush.
fn lines_up(words: &[Word], columns: &[Column]) -> bool {
    let mut flush = 0;
    for Column { title, is_flush_right } in columns {
        let (inside, outside) =
            if *is_flush_right { (title.end - 1, title.end) } else { (title.start, title.start.wrapping_sub(1)) };
        let is_covered = |position: usize| words.iter().any(|word| word.extent.contains(&position));
        if is_covered(inside) && is_covered(outside) {
            return false;
        }
        flush += usize::from(is_covered(inside));
    }
    flush >= 2
}

/// A word belongs to the title that it overlaps, or else to the neighbour that grows in its direction.
fn row(words: &[Word], columns: &[Column]) -> Row {
    let mut cells: Vec<Cell> = Vec::new();
    let mut last_end = 0;
    for Word { extent, bytes } in words {
        let next = columns.partition_point(|column| column.title.end <= extent.start);
        let is_attached = !cells.is_empty() && last_end + 1 == extent.start;
        let column = match columns.get(next) {
            Some(column) if column.title.start < extent.end => next + 1,
            // Column 0 is a data frame's index, which has no title.
            Some(_) if next == 0 && cells.is_empty() => 0,
            Some(column)
                if column.is_flush_right && (next == 0 || columns[next - 1].is_flush_right || !is_attached) =>
            {
                next + 1
            }
            _ => next,
        };
        match cells.last_mut().filter(|last| last.columns.start >= column) {
            Some(last) => last.shown.end = bytes.end,
            None => cells.push(Cell::new(column, bytes.clone())),
        }
        last_end = extent.end;
    }
    Row::new(0, cells)
}
