//! Secrets in tables: the cells under a heading such as `Password`, or beside such a label.

use std::collections::BTreeMap;
use std::ops::Range;

use super::continued::{Gap, gap_between, may_have_header, next_markdown_row, shows_header};
use super::find::Finder;
use super::looks::{JUDGED_BYTES, head, is_placeholder, tail};
use super::names::{SecretKind, kind_in_words, kind_named_by};
use super::rules::{RULES, Rule};
use super::values::{Link, Slot};
use delegate_text::FileType;
use delegate_text::table::{Cell, Embedded, Layout, Row, Table, is_figure, tables_in_json, whole_text};

/// A longer cell is a sentence, and names no column.
const MAX_HEADING_BYTES: usize = 80;
pub(super) const MAX_HEADING_WORDS: usize = 5;

/// What a cell says when it answers "is there one?" in place of giving one.
const ANSWERS: &[&str] =
    &["yes", "no", "true", "false", "none", "null", "nan", "n/a", "required", "optional", "是", "否", "有", "无"];

/// What a cell's words say of the cells that it heads.
#[derive(Clone, Copy)]
struct Heading<'a> {
    name: &'a str,
    kind: SecretKind,
    /// Whether it names the secret itself, as `Password` does and `Password changed` does not.
    is_certain: bool,
}

/// The cells below one heading.
struct Column<'a> {
    heading: Heading<'a>,
    trust: Trust,
    cells: Vec<Range<usize>>,
}

/// How surely a column holds secrets.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Trust {
    /// It does if most cells look like secrets by themselves.
    Doubtful,
    /// It does if most cells could be passwords, as a plain word or a short number could.
    Likely,
    /// A header says so.
    Sure,
}

impl<'a> Finder<'a> {
    /// Masks the secret cells of `tables`, which a reader gave, and of the tables that the text itself holds.
    pub fn tables(&mut self, name: &str, tables: &[Table]) {
        let (text, names) = (self.text, std::mem::take(&mut self.headings));
        if names.is_empty() {
            return;
        }
        let own = if tables.is_empty() && FileType::of(name) == FileType::Delimited {
            whole_text(name, text)
        } else {
            Vec::new()
        };
        own.chunks(1).for_each(|table| self.secret_cells(table));
        // A file in which no separator was recognised may still hold a table somewhere.
        if own.iter().flat_map(|table| &table.rows).any(|row| row.columns > 1) {
            return;
        }
        if tables.is_empty() && is_json(text) && names.iter().any(|at| is_in_secret_key(text, *at)) {
            tables_in_json(text).chunks(1).for_each(|table| self.secret_cells(table));
        }
        self.secret_cells(tables);
        let mut rows: Vec<Range<usize>> = tables.iter().flat_map(|table| &table.rows).filter_map(extent).collect();
        rows.sort_by_key(|row| row.start);
        let is_in_a_row =
            |at: &usize| rows.get(rows.partition_point(|row| row.end <= *at)).is_some_and(|row| row.contains(at));
        let has_heading = |row: &Row| row.cells.iter().any(|cell| heading(cell, text).is_some());
        let (mut embedded, mut followed_to) = (Embedded::new(name, text), 0);
        for at in names.into_iter().filter(|at| !is_in_a_row(at)) {
            self.secret_cells(&embedded.in_markup(at));
            let mut parts = Vec::from_iter(embedded.around(at, has_heading));
            // The reader ends a Markdown table at the next ruler, but its rows may go on there.
            while let Some(start) = parts.last().and_then(|last| next_markdown_row(last, text))
                && start > followed_to
                && let Some(next) = Embedded::new(name, text).around(start, |row| !has_heading(row))
            {
                followed_to = start;
                parts.push(next);
            }
            self.secret_cells(&parts);
        }
    }

    fn secret_cells(&mut self, tables: &[Table]) {
        let mut columns: BTreeMap<usize, Column<'a>> = BTreeMap::new();
        // The table before, and the width of the one in which its rows began.
        let (mut last, mut full_width) = (None, 0);
        for table in tables {
            let width = table.rows.iter().map(|row| row.columns).max().unwrap_or_default();
            let gap = match last.replace(table) {
                Some(last) if !columns.is_empty() => gap_between(last, table, self.text),
                _ => Gap::Wide,
            };
            let is_secret_column = |at| columns.contains_key(&at);
            match gap {
                // The last columns may be empty on this page.
                Gap::Break if width <= full_width => {}
                Gap::Text if width == full_width && !shows_header(table, self.text, is_secret_column) => {}
                Gap::Title if width == full_width && !may_have_header(table, self.text) => {}
                _ if width == full_width => columns.values_mut().for_each(|column| column.trust = Trust::Doubtful),
                _ => {
                    columns.clear();
                    full_width = width;
                }
            }
            self.gather(table, &mut columns);
            for column in columns.values_mut() {
                self.hide_column(column);
            }
        }
    }

    /// Adds the cells of `table` to the columns that their headings open. No row closes a column: the header of
    /// another table, `Item,Price`, cannot be told from `Bob,Sunflower`.
    fn gather(&mut self, table: &Table, columns: &mut BTreeMap<usize, Column<'a>>) {
        let text = self.text;
        let is_text = matches!(table.layout, Layout::Separated(_));
        // The most cells of any row since the last empty one, and the columns of the last header.
        let (mut fullest, mut header_columns) = (0, usize::MAX);
        for (position, row) in table.rows.iter().enumerate() {
            let filled = row.filled(text).count();
            if row.empty_rows_above > 0 {
                fullest = 0;
            }
            let has_figure = || row.cells.iter().any(|cell| is_figure(cell.value_in(text)));
            let is_under_merged = position < 3 && row.cells.iter().any(|cell| cell.is_repeat);
            let is_header = position == 0 || ((filled > fullest || is_under_merged) && !has_figure());
            fullest = fullest.max(filled);
            // A separator inside a cell pushes the later cells to the right.
            let pushed = if is_text { row.columns.saturating_sub(header_columns) } else { 0 };

            for (index, cell) in row.cells.iter().enumerate() {
                let reach = cell.columns.start.saturating_sub(pushed)..cell.columns.end;
                let mut is_repeated_heading = false;
                for column in columns.range_mut(reach).map(|(_, column)| column) {
                    if column.heading.name == cell.shown_in(text).trim() {
                        is_repeated_heading = true;
                        continue;
                    }
                    column.cells.push(cell.shown.clone());
                }
                let Some(heading) = heading(cell, text).filter(|_| !is_repeated_heading || is_header) else { continue };
                // Among names in small letters, `password` is one more. `Password` stands out from them.
                let stands_out = heading.is_certain && !heading.name.starts_with(char::is_lowercase);
                let is_pair = heading.is_certain && filled == 2 && !is_header;
                let link = if stands_out || is_pair { Link::Firm } else { Link::Loose };
                let is_label = self.beside_label(heading, &row.cells[index + 1..], link);
                // A data cell that only mentions a vendor or a key heads nothing.
                if !is_header && heading.kind < SecretKind::Key {
                    continue;
                }
                // A lone cell above wider rows is a title.
                let is_title = filled == 1 && table.rows.get(position + 1).is_some_and(|next| next.cells.len() > 1);
                let trust = match heading.is_certain {
                    _ if is_title => Trust::Doubtful,
                    // In `Name,Password,notes` the next name only looks like a value.
                    true if is_header && (!is_label || index > 0) => Trust::Sure,
                    true if is_header || stands_out => Trust::Likely,
                    false if is_header && heading.name.starts_with("PIN") => Trust::Likely,
                    _ => Trust::Doubtful,
                };
                for column in cell.columns.clone() {
                    let opened = Column { heading, trust, cells: Vec::new() };
                    match columns.get_mut(&column) {
                        Some(known) if known.trust >= trust => {}
                        Some(known) => self.hide_column(&mut std::mem::replace(known, opened)),
                        None => drop(columns.insert(column, opened)),
                    }
                }
                if trust == Trust::Sure {
                    header_columns = row.columns;
                }
            }
        }
    }

    /// Masks the values to the right of a label, as a form or a turned table has them. Says whether there was one.
    fn beside_label(&mut self, label: Heading<'a>, cells: &[Cell], mut link: Link) -> bool {
        let (text, mut is_label) = (self.text, false);
        // `Password123` is a value.
        let is_next_label =
            |cell: &Cell| heading(cell, text).is_some() && !cell.shown_in(text).contains(char::is_numeric);
        let values = cells.iter().take_while(|cell| !is_next_label(cell)).map(|cell| content(cell.shown_in(text)));
        for value in values.filter(|value| !says_nothing(value)) {
            if self.looks_secret(value, label, link) {
                self.hide(value);
                is_label = true;
            } else if is_label {
                // What follows may belong to another label.
                link = Link::Loose;
            } else {
                break;
            }
        }
        is_label
    }

    fn looks_secret(&self, value: &str, Heading { name, kind, .. }: Heading<'a>, link: Link) -> bool {
        self.is_secret(head(value, JUDGED_BYTES), Slot { name, kind, link, is_spaced: false }, true)
    }

    /// Masks the cells so far: all of a secret column, or those that look like secrets.
    fn hide_column(&mut self, column: &mut Column<'a>) {
        let (text, heading, trust) = (self.text, column.heading, column.trust);
        let cells = column.cells.drain(..).filter_map(|shown| text.get(shown)).map(content);
        let values: Vec<&str> = cells.filter(|value| !says_nothing(value)).collect();
        let link = if trust == Trust::Likely { Link::Firm } else { Link::Loose };
        let votes = || values.iter().filter(|value| self.looks_secret(value, heading, link)).count();
        let is_secret = trust == Trust::Sure || (heading.kind >= SecretKind::Key && 2 * votes() > values.len());
        for value in values {
            if is_secret || self.looks_secret(value, heading, Link::Loose) {
                self.hide(value);
            }
        }
    }
}

/// Whether a cell gives no secret: it is a dash, an answer, a placeholder or the name of a variable.
fn says_nothing(value: &str) -> bool {
    let is_dash = !value.contains(char::is_alphanumeric) && value.chars().count() < 4;
    // A list or an object in JSON has names of its own inside.
    let is_nested = value.starts_with("{\"") || value.starts_with("{\n") || value.starts_with("[{");
    let is_variable = value.contains('_')
        && value.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_')
        && kind_named_by(value).is_some();
    let is_answer = ANSWERS.iter().any(|answer| answer.eq_ignore_ascii_case(value));
    is_dash || is_nested || is_variable || is_answer || is_placeholder(head(value, JUDGED_BYTES))
}

fn is_json(text: &str) -> bool {
    text.trim_start().starts_with(['[', '{'])
}

/// Whether `at` lies in a JSON string that names a secret.
fn is_in_secret_key(text: &str, at: usize) -> bool {
    let start = tail(&text[..at], MAX_HEADING_BYTES).rsplit_once('"').map(|(_, before)| at - before.len());
    let end = head(&text[at..], MAX_HEADING_BYTES).find('"').map(|length| at + length);
    let key = start.zip(end).and_then(|(start, end)| heading(&Cell::new(0, start..end), text));
    key.is_some_and(|key| key.is_certain)
}

pub(super) fn extent(row: &Row) -> Option<Range<usize>> {
    Some(row.cells.first()?.shown.start..row.cells.last()?.shown.end)
}

/// A cell without the white space, or Markdown's marks for code, around it.
fn content(cell: &str) -> &str {
    let cell = cell.trim();
    cell.strip_prefix('`').and_then(|rest| rest.strip_suffix('`')).unwrap_or(cell)
}

/// What `cell` says of the cells below or beside it, if it speaks of a secret.
fn heading<'a>(cell: &Cell, text: &'a str) -> Option<Heading<'a>> {
    let words = cell.value_in(text).trim();
    if words.len() > MAX_HEADING_BYTES || words.len() < 2 || is_figure(words) {
        return None;
    }
    // `Password (temp)`, `Password for VPN` and `API key*` name what `Password` and `API key` do.
    let words = words.split(['(', '（', '[', '【', '#']).next().unwrap_or(words);
    let words = words
        .match_indices(' ')
        .find(|(at, _)| words[*at..].starts_with(" for "))
        .map_or(words, |(at, _)| &words[..at]);
    let words = words.trim_matches(|c: char| c.is_whitespace() || "*_`\"':：".contains(c));
    let is_name = words.chars().all(|c| c.is_alphanumeric() || c.is_whitespace() || "_-./&'".contains(c));
    if !is_name || words.split_whitespace().count() > MAX_HEADING_WORDS {
        return None;
    }
    let (kind, is_certain) = words.split('/').filter_map(|name| kind_of_heading(name.trim())).max()?;
    Some(Heading { name: text.get(cell.shown.clone())?.trim(), kind, is_certain })
}

/// What the words are kind, and whether they name the secret itself.
fn kind_of_heading(words: &str) -> Option<(SecretKind, bool)> {
    if let Some(found) = kind_in_other_scripts(words) {
        return Some(found);
    }
    let name = words.trim_end_matches(|c: char| !c.is_ascii_alphanumeric());
    // `Pass` may stand beside `Fail`, and `Pin` over the pins of a chip.
    if ["pass", "pin", "pin code"].iter().any(|doubtful| doubtful.eq_ignore_ascii_case(name)) {
        return Some((SecretKind::Password, false));
    }
    let singular = name.strip_suffix(['s', 'S']).and_then(kind_in_words);
    let kind = kind_in_words(name).max(singular)?;
    let speaks_of_password =
        || name.split([' ', '_', '-', '/']).any(|word| kind_named_by(word) == Some(SecretKind::Password));
    Some(if kind == SecretKind::Maybe && speaks_of_password() {
        (SecretKind::Password, false)
    } else {
        (kind, kind >= SecretKind::Key)
    })
}

fn kind_in_other_scripts(words: &str) -> Option<(SecretKind, bool)> {
    let words = words.to_lowercase();
    for (starts, rule) in RULES {
        let Rule::Word { is_password } = rule else { continue };
        if let Some((_, after)) =
            starts.split('|').find(|start| words.contains(start)).and_then(|start| words.rsplit_once(start))
        {
            // 初始密码 and `密码 Password` name one, and 密码强度 does not.
            let is_certain =
                !after.contains(char::is_alphabetic) || (after.is_ascii() && kind_named_by(after).is_some());
            // In accounts, 凭证 is a voucher.
            let is_certain = is_certain && !words.contains("凭证");
            return Some((if *is_password { SecretKind::Password } else { SecretKind::Key }, is_certain));
        }
    }
    None
}
