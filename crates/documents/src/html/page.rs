//! Follows a page's tags in one pass, and writes the text that they show.

use delegate_core::Document;
use delegate_core::table::{Grid, Layout, Row, Table};
use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

use super::TEMPLATE_MARKS;
use crate::fault::Fault;
use crate::tables::{NewCell, RowStyle};
use crate::writer::{Writer, one_line, picture};

/// Browsers stop nesting at this depth too.
const MAX_DEPTH: usize = 512;

/// Old pages never close these. They change no text, so they must not use up the depth.
const MAX_STYLING_DEPTH: usize = 384;
const STYLING: [&str; 11] = ["a", "b", "big", "em", "font", "i", "small", "span", "strong", "tt", "u"];

const UNSEEN: [&str; 9] =
    ["annotation", "script", "style", "template", "noscript", "iframe", "noembed", "noframes", "rp"];
const VOID: [&str; 14] =
    ["area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source", "track", "wbr"];
const BLOCKS: [&str; 36] = [
    "address",
    "article",
    "aside",
    "blockquote",
    "body",
    "caption",
    "center",
    "dd",
    "details",
    "div",
    "dl",
    "dt",
    "fieldset",
    "figcaption",
    "figure",
    "footer",
    "form",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "header",
    "hr",
    "legend",
    "li",
    "main",
    "nav",
    "ol",
    "option",
    "p",
    "pre",
    "section",
    "summary",
    "ul",
];

struct Open {
    name: String,
    is_hidden: bool,
    /// The number of an ordered list's next item, or the columns that a cell spans.
    count: Option<i64>,
    /// The rows that a cell spans.
    rows: Option<i64>,
}

/// A table whose end has not come yet.
#[derive(Default)]
struct OpenTable {
    grid: Grid<String>,
    rows: Vec<Row>,
}

#[derive(Default)]
pub(super) struct Page {
    writer: Writer,
    open: Vec<Open>,
    /// The text since the last block began or ended. White space is already as it shows.
    text: String,
    /// The marker of a list item whose text is yet to come.
    marker: Option<String>,
    /// The innermost table, and those around it. Rows that are in no table make one too.
    table: OpenTable,
    outer_tables: Vec<OpenTable>,
    body_bytes: usize,
    template_marks: usize,
}

impl Page {
    pub fn of(markup: &str) -> Self {
        let mut emitter = DefaultEmitter::default();
        emitter.naively_switch_states(true);
        let mut page = Self::default();
        for Ok(token) in Tokenizer::new_with_emitter(markup, emitter) {
            match token {
                Token::StartTag(tag) => page.start(&tag),
                Token::EndTag(tag) => page.end(&String::from_utf8_lossy(&tag.name)),
                Token::String(text) => page.add_text(&String::from_utf8_lossy(&text)),
                _ => {}
            }
        }
        page.close_to(0);
        page.flush(false);
        page.end_table();
        page
    }

    /// Whether there is nothing to see, or this is a template. A long page may mention a template's marks.
    pub fn is_code(&self) -> bool {
        self.body_bytes <= self.template_marks * 2_000
    }

    pub fn finish(self) -> Result<Document, Fault> {
        self.writer.finish_text()
    }

    fn is_hidden(&self) -> bool {
        self.open.last().is_some_and(|open| open.is_hidden)
    }

    fn innermost(&self, names: &[&str]) -> Option<usize> {
        self.open.iter().rposition(|open| names.contains(&open.name.as_str()))
    }

    fn is_in_cell(&self) -> bool {
        self.innermost(&["td", "th"]) > self.innermost(&["table"])
    }

    fn add_text(&mut self, text: &str) {
        if self.is_hidden() {
            return;
        }
        if !text.trim().is_empty() {
            self.body_bytes += if self.innermost(&["title"]).is_none() { text.trim().len() } else { 0 };
            let has_mark = TEMPLATE_MARKS.iter().any(|mark| text.contains(mark));
            self.template_marks += usize::from(has_mark && self.innermost(&["pre", "code", "textarea"]).is_none());
        }
        if self.innermost(&["pre", "textarea"]).is_some() {
            return self.text.push_str(text);
        }
        for c in text.chars() {
            if !c.is_whitespace() {
                self.text.push(c);
            } else if self.text.ends_with(|last: char| !last.is_whitespace()) {
                self.text.push(' ');
            }
        }
    }

    fn start(&mut self, tag: &StartTag<()>) {
        let name = String::from_utf8_lossy(&tag.name).into_owned();
        let attribute = |name: &str| tag.attributes.get(name.as_bytes()).map(|value| String::from_utf8_lossy(value));
        let number = |name: &str| attribute(name).and_then(|value| value.trim().parse::<i32>().ok()).map(i64::from);
        self.close_implied(&name);
        let style = attribute("style").unwrap_or_default().to_ascii_lowercase().replace(' ', "");
        let is_hidden = self.is_hidden()
            || UNSEEN.contains(&name.as_str())
            || (name == "title" && self.innermost(&["svg"]).is_some())
            || attribute("hidden").is_some_and(|how| how != "until-found")
            || style.contains("display:none")
            || style.contains("visibility:hidden");
        if !is_hidden {
            match name.as_str() {
                "br" => self.text.push('\n'),
                "img" => self.text.extend(picture(attribute("alt").as_deref())),
                "del" | "s" | "strike" => self.text.push_str("~~"),
                "sup" if self.text.ends_with(|c: char| c.is_ascii_digit()) => self.text.push('^'),
                "table" => self.start_table(),
                "li" => self.start_item(),
                name if BLOCKS.contains(&name) => self.flush(true),
                _ => {}
            }
        }
        let count = if name == "ol" { number("start").or(Some(1)) } else { number("colspan") };
        let is_empty = VOID.contains(&name.as_str()) || (tag.self_closing && !UNSEEN.contains(&name.as_str()));
        let max_depth = match name.as_str() {
            // What is hidden stays so at any depth. Nothing within it nests further.
            _ if is_hidden && !self.is_hidden() => usize::MAX,
            name if STYLING.contains(&name) => MAX_STYLING_DEPTH,
            _ => MAX_DEPTH,
        };
        if !is_empty && self.open.len() < max_depth {
            self.open.push(Open { name, is_hidden, count, rows: number("rowspan") });
        }
    }

    /// Some elements need no end tag: the next of their kind ends them.
    fn close_implied(&mut self, name: &str) {
        let (ended, within): (&[&str], &[&str]) = match name {
            "li" => (&["li"], &["ul", "ol", "table"]),
            "dt" | "dd" => (&["dt", "dd"], &["dl", "table"]),
            "td" | "th" => (&["td", "th"], &["table"]),
            "tr" | "tbody" | "tfoot" => (&["tr"], &["table"]),
            "option" => (&["option"], &["select"]),
            _ if name == "table" || BLOCKS.contains(&name) => (&["p"], &["table", "button"]),
            _ => return,
        };
        if let Some(index) = self.innermost(ended).filter(|index| Some(*index) > self.innermost(within)) {
            self.close_to(index);
        }
    }

    /// A table within a cell shows that the outer one only lays out the page.
    fn start_table(&mut self) {
        let before = self.table.grid.end_row().into_iter().filter(|(.., is_repeat)| !is_repeat);
        self.writer.paragraph(&before.map(|(text, ..)| text).collect::<Vec<_>>().join("\n"));
        self.outer_tables.push(std::mem::take(&mut self.table));
        self.writer.paragraph(&std::mem::take(&mut self.text));
    }

    fn start_item(&mut self) {
        self.flush(false);
        let depth = self.open.iter().filter(|open| open.name == "li").count();
        let list = self.innermost(&["ol", "ul"]).and_then(|index| self.open[index].count.as_mut());
        let marker = list.map_or("-".to_owned(), |next| format!("{}.", std::mem::replace(next, *next + 1)));
        self.marker = Some(format!("{}{marker} ", "  ".repeat(depth)));
    }

    fn end(&mut self, name: &str) {
        // A stray end tag does not reach out of a table.
        let table = self.innermost(&["table"]).filter(|_| name != "table");
        if let Some(index) = self.innermost(&[name]).filter(|index| Some(*index) > table) {
            self.close_to(index);
        }
    }

    fn close_to(&mut self, depth: usize) {
        while self.open.len() > depth {
            let Some(Open { name, is_hidden, count, rows }) = self.open.pop() else { return };
            match name.as_str() {
                _ if is_hidden => {}
                "del" | "s" | "strike" => self.text.push_str("~~"),
                "td" | "th" => self.end_cell(count.unwrap_or(1).max(1) as usize, rows.unwrap_or(1).max(1) as usize),
                "tr" => self.end_row(),
                "table" => self.end_table(),
                "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => self.end_heading(name.as_bytes()[1] - b'0'),
                "pre" if !self.is_in_cell() => {
                    self.writer.verbatim(&std::mem::take(&mut self.text));
                    self.writer.space();
                }
                "li" => self.flush(false),
                "button" | "label" | "text" => self.add_text(" "),
                name if name == "title" || BLOCKS.contains(&name) => self.flush(true),
                _ => {}
            }
        }
    }

    fn end_cell(&mut self, columns: usize, rows: usize) {
        self.marker = None;
        self.table.grid.push(std::mem::take(&mut self.text).trim().to_owned(), columns, rows);
    }

    fn end_row(&mut self) {
        if self.table.grid.is_row_empty() {
            return;
        }
        let cells = self.table.grid.end_row();
        let row = match &cells[..] {
            [(only, columns, _)] if columns.len() == 1 => self.writer.free_row(|writer| _ = writer.lines(only)),
            _ => self.writer.row(cells.into_iter().map(NewCell::from).collect(), RowStyle::InTable),
        };
        self.table.rows.extend(row);
    }

    fn end_table(&mut self) {
        self.end_row();
        let ended = std::mem::replace(&mut self.table, self.outer_tables.pop().unwrap_or_default());
        self.writer.add_table(Table::new(Layout::Inline, ended.rows));
        self.writer.end_table();
        self.writer.space();
    }

    fn end_heading(&mut self, level: u8) {
        // Sites put a sign after a heading that links to it.
        let title = one_line(self.text.trim_matches(['¶', '§', ' ']));
        if self.is_in_cell() || title.is_empty() {
            return self.flush(true);
        }
        self.text.clear();
        self.writer.place_under(&title);
        self.writer.heading(level, &title);
    }

    /// Ends the current line. Within a cell, the row is written later.
    fn flush(&mut self, stands_apart: bool) {
        if self.is_in_cell() {
            self.text.push('\n');
        } else if !self.text.trim().is_empty() {
            let text = self.marker.take().unwrap_or_default() + self.text.trim();
            self.writer.lines(&text);
            self.text.clear();
        }
        if stands_apart && self.innermost(&["li", "table"]).is_none() {
            self.writer.space();
        }
    }
}
