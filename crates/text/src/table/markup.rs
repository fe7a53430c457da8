//! The tables in HTML and XML that is read as it is written, with each cell's place in the markup.

use std::ops::Range;

use super::{Cell, Grid, Layout, Row, Table, trimmed};

const ROWS: [&str; 2] = ["tr", "row"];
const CELLS: [&str; 4] = ["td", "th", "cell", "entry"];

/// A table whose end tag is yet to come.
#[derive(Default)]
struct Open {
    rows: Vec<Row>,
    grid: Grid<Range<usize>>,
    /// The cell that is being read: the text in it so far, and its columns and rows.
    cell: Option<(Option<Range<usize>>, usize, usize)>,
}

pub(super) fn tables(text: &str) -> Vec<Table> {
    // A fragment may have rows and no tag for the table.
    let (mut tables, mut open) = (Vec::new(), vec![Open::default()]);
    let mut at = 0;
    while let Some(tag) = next_tag(text, at) {
        let Some(table) = open.last_mut() else { break };
        table.add_text(text, at..tag.start);
        at = tag.end;
        let inside = &text[tag.start + 1..tag.end - 1];
        let is_end = inside.starts_with('/');
        let name = inside.trim_start_matches('/').split([' ', '\t', '\r', '\n', '/']).next().unwrap_or_default();
        let is = |names: &[&str]| names.iter().any(|known| known.eq_ignore_ascii_case(name));
        if is(&CELLS) {
            table.end_cell(text);
            table.cell = (!is_end).then(|| (None, number(inside, "colspan"), number(inside, "rowspan")));
        } else if is(&ROWS) {
            table.end_row(text);
        } else if is(&["table"]) && !is_end {
            table.end_cell(text);
            open.push(Open::default());
        } else if is(&["table"]) && open.len() > 1 {
            tables.extend(open.pop().and_then(|table| table.finish(text)));
        }
    }
    tables.extend(open.into_iter().filter_map(|table| table.finish(text)));
    tables
}

fn next_tag(text: &str, mut from: usize) -> Option<Range<usize>> {
    loop {
        let start = from + text[from..].find('<')?;
        let end = start + 1 + text[start + 1..].find(['<', '>'])?;
        let starts_name = text[start + 1..].starts_with(|c: char| c.is_ascii_alphabetic() || c == '/' || c == '!');
        if starts_name && text[end..].starts_with('>') {
            return Some(start..end + 1);
        }
        from = start + 1;
    }
}

/// The value of an attribute that counts something, or 1.
fn number(tag: &str, attribute: &str) -> usize {
    let tag = tag.to_ascii_lowercase();
    let Some((_, rest)) = tag.split_once(attribute) else { return 1 };
    let digits = rest.trim_start_matches([' ', '=', '"', '\'', '\\']).split(|c: char| !c.is_ascii_digit()).next();
    digits.and_then(|digits| digits.parse().ok()).unwrap_or(1)
}

impl Open {
    fn add_text(&mut self, text: &str, range: Range<usize>) {
        let words = trimmed(text, range);
        if let Some((content, ..)) = self.cell.as_mut().filter(|_| !words.is_empty()) {
            content.get_or_insert(words.clone()).end = words.end;
        }
    }

    fn end_cell(&mut self, text: &str) {
        if let Some((content, columns, rows)) = self.cell.take() {
            let content = content.filter(|content| text[content.clone()] != *"&nbsp;");
            self.grid.push(content.unwrap_or_default(), columns, rows);
        }
    }

    fn end_row(&mut self, text: &str) {
        self.end_cell(text);
        if self.grid.is_row_empty() {
            return;
        }
        let mut cells = Vec::new();
        for (shown, columns, is_repeat) in self.grid.end_row().into_iter().filter(|(shown, ..)| !shown.is_empty()) {
            let markup = &text[shown.clone()];
            let value = markup.contains(['<', '&']).then(|| as_displayed(markup).into());
            cells.push(Cell { columns, shown, value, is_repeat });
        }
        self.rows.extend((!cells.is_empty()).then(|| Row::new(0, cells)));
    }

    fn finish(mut self, text: &str) -> Option<Table> {
        self.end_row(text);
        (!self.rows.is_empty()).then(|| Table::new(Layout::Inline, self.rows))
    }
}

/// `markup` without its tags, and with its entities read.
fn as_displayed(markup: &str) -> String {
    let (mut words, mut at) = (String::new(), 0);
    while let Some(tag) = next_tag(markup, at) {
        words.extend([&markup[at..tag.start], " "]);
        at = tag.end;
    }
    html_escape::decode_html_entities(&(words + &markup[at..])).into_owned()
}
