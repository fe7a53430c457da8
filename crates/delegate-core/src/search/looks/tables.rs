//! The tables among the sources, under the names that a query gives them.

use std::collections::HashMap;
use std::fmt::Write;

use delegate_text::FileType;

use super::Eyes;
use crate::display::{counted, one_line, shortened};
use crate::table::{Column, Data, Holds, Layout, Typed};
use crate::{Error, Passage};

const SHOWN_ROWS: usize = 4;
const CELL_BYTES: usize = 60;

/// A column of text with no more values than this has them listed, so that a query can spell them right.
const FEW_VALUES: usize = 12;

/// They are looked for in this many rows.
const VALUE_ROWS: usize = 5_000;

/// A source that holds tables.
pub(super) struct TableFile {
    pub number: usize,
    /// What its tables' names start with.
    stem: String,
    /// What the task has of it.
    part: Passage,
}

pub(super) struct NamedTable<'a> {
    pub name: String,
    /// `Err` says why it cannot be read as a table.
    pub data: Result<Data<'a>, String>,
}

/// A column of the database.
pub(super) struct Stored {
    /// The position of the table's column that it has.
    pub position: usize,
    /// Its name, and how it reads a cell.
    pub column: Column,
    /// The lines in which it is NULL, because they only repeat a merged cell.
    pub empty_in: Vec<usize>,
}

/// A table's columns, and then the other readings that some of them need.
pub(super) fn stored_columns(data: &Data) -> Vec<Stored> {
    let plain =
        |(position, column): (usize, &Column)| Stored { position, column: column.clone(), empty_in: Vec::new() };
    let mut stored: Vec<_> = data.columns.iter().enumerate().map(plain).collect();
    for (position, column) in data.columns.iter().enumerate() {
        if let Some(name) = name_as_typed(column) {
            let mut as_text = Column::default();
            as_text.name = name;
            stored.push(Stored { position, column: as_text, empty_in: Vec::new() });
        }
        if let Some(name) = name_once(data, position) {
            let mut once = column.clone();
            once.name = name;
            stored.push(Stored { position, column: once, empty_in: data.repeats_in(position) });
        }
    }
    stored
}

/// The name of the column that has a mixed column's cells as they were typed.
fn name_as_typed(column: &Column) -> Option<String> {
    (column.is_mixed && matches!(column.holds, Holds::Numbers | Holds::Dates)).then(|| format!("{}:text", column.name))
}

/// The name of the column that has each merged number once. A merged year holds for each row, but merged postage does not.
pub(super) fn name_once(data: &Data, position: usize) -> Option<String> {
    let column = &data.columns[position];
    (column.holds == Holds::Numbers && !data.repeats_in(position).is_empty()).then(|| format!("{}:once", column.name))
}

pub(super) fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

impl Eyes<'_> {
    /// The number of each source that holds tables, and its file's stem. Files with the same stem keep their whole names.
    pub fn table_stems(&self) -> Vec<(usize, String)> {
        let numbers = self.shelf.within(None).unwrap_or_default().into_iter();
        let files =
            numbers.map(|number| (number, self.shelf.name(number))).filter(|(_, name)| FileType::of(name).is_table());
        let stem = |name: &str| {
            let file = name.rsplit('/').next().unwrap_or(name);
            file.rsplit_once('.').map_or(file, |(stem, _)| stem).to_owned()
        };
        let (files, mut namesakes): (Vec<_>, HashMap<_, Vec<_>>) = (files.collect(), HashMap::new());
        files.iter().for_each(|(_, name)| namesakes.entry(stem(name).to_lowercase()).or_default().push(*name));
        let is_alone = |name: &str| namesakes[&stem(name).to_lowercase()].iter().all(|other| *other == name);
        files
            .iter()
            .map(|&(number, name)| (number, if is_alone(name) { stem(name) } else { name.to_owned() }))
            .collect()
    }

    pub(super) fn table_file(&self, number: usize, stem: String) -> Result<TableFile, String> {
        let part = self.shelf.load_cells(self.corpus, number);
        let part = part.map_err(|error| self.refusal(number, &error))?;
        Ok(TableFile { number, stem, part })
    }

    /// Each table of a file. A sheet among several is named as `sales.Q3`.
    pub(super) fn tables_of<'a>(&self, file: &'a TableFile) -> Vec<NamedTable<'a>> {
        let (name, document, (first, last)) = (file.part.name(), file.part.document(), file.part.lines());
        let named = |name: String, data: Result<Data<'a>, _>| NamedTable {
            name,
            data: data.map_err(|error| self.refusal(file.number, &Error::from(error))),
        };
        if FileType::of(name) == FileType::Delimited {
            return vec![named(file.stem.clone(), Data::of_text(name, &document.text, first..=last))];
        }
        let mut tables = Vec::new();
        for table in
            document.tables.iter().filter(|table| table.rows.iter().any(|row| (first..=last).contains(&row.line)))
        {
            let own_name = match &table.layout {
                Layout::Sheet(sheet) if document.tables.len() > 1 => {
                    format!("{}.{}", file.stem, crate::aliases::shown_name(sheet, &self.corpus.loader.known))
                }
                _ => file.stem.clone(),
            };
            tables.push(named(own_name, Data::of_table(name, &document.text, table, first..=last)));
        }
        tables
    }

    /// The columns and the first rows of each table of a source, in about `room` characters.
    pub fn describe_tables(&self, number: usize, stem: String, room: usize) -> String {
        let file = match self.table_file(number, stem) {
            Ok(file) => file,
            Err(why) => return why + "\n",
        };
        let tables = self.tables_of(&file);
        let describe = |NamedTable { name, data }: &NamedTable| {
            let (name, source) = (quoted(name), self.shelf.name(number));
            let text = match data {
                Ok(data) => {
                    format!(
                        "Table {name} in {source} has {}.\n{}",
                        counted(data.row_count, "row"),
                        description(data, room / tables.len())
                    )
                }
                Err(why) => format!("Table {name} cannot be queried. {why}"),
            };
            shortened(text.trim_end(), room / tables.len()).into_owned() + "\n"
        };
        tables.iter().map(describe).collect()
    }
}

/// Where `room` is short, the values go before any column does.
fn description(data: &Data, room: usize) -> String {
    let (mut rows, mut values, mut count) = (String::new(), vec![Vec::<String>::new(); data.columns.len()], 0);
    data.first_rows(VALUE_ROWS, |cells| {
        count += 1;
        let mut shown = Vec::new();
        for ((column, values), position) in data.columns.iter().zip(&mut values).zip(0..) {
            let cell = cells.get(position).map_or("", |cell| cell.trim());
            let is_listed = column.holds == Holds::Text || (column.is_mixed && column.read(cell) == Typed::Other);
            if is_listed && !cell.is_empty() && values.len() <= FEW_VALUES && !values.iter().any(|own| own == cell) {
                values.push(cell.to_owned());
            }
            shown.extend((count <= SHOWN_ROWS).then(|| stored(column, cell)));
        }
        if count <= SHOWN_ROWS {
            let _ = writeln!(rows, "{}", shown.join(" | "));
        }
    });
    let columns = data.columns.iter().zip(&values).map(|(column, values)| column_line(column, values, count));
    let mut columns: String = columns.collect();
    if columns.len() > room * 3 / 4 {
        columns = data.columns.iter().map(|column| column_line(column, &[], count)).collect();
    }
    for name in (0..data.columns.len()).filter_map(|position| name_once(data, position)) {
        let _ = writeln!(
            columns,
            "{} has a cell that is merged over several rows only in the first: add up this one.",
            quoted(&name)
        );
    }
    format!("{columns}Its first rows:\n{rows}")
}

/// A cell as a query gets it.
fn stored(column: &Column, cell: &str) -> String {
    match column.read(cell) {
        Typed::Number(number) => number.to_string(),
        Typed::Text(text) => one_line(&shortened(&text, CELL_BYTES)).into_owned(),
        Typed::Empty | Typed::Other => "NULL".to_owned(),
    }
}

/// `values` are those of a column of text in its first `rows`, or else the cells that are not what it holds.
fn column_line(column: &Column, values: &[String], rows: usize) -> String {
    let listed = |most: usize| {
        Vec::from_iter(values.iter().take(most).map(|value| format!("'{}'", one_line(&shortened(value, CELL_BYTES)))))
            .join(", ")
    };
    let holds = match column.holds {
        Holds::Numbers if column.unit.is_empty() => "number".to_owned(),
        Holds::Numbers => format!("number, in {}", column.unit),
        Holds::Dates => "date, as 2024-03-01".to_owned(),
        Holds::UnclearDates => "text: dates that do not tell whether the day or the month comes first".to_owned(),
        _ if (1..=FEW_VALUES).contains(&values.len()) && values.len() < rows => {
            format!("text, such as {}", listed(FEW_VALUES))
        }
        _ => "text".to_owned(),
    };
    let others = if values.is_empty() { "other cells".to_owned() } else { format!("cells such as {}", listed(3)) };
    let as_typed = name_as_typed(column).map(|name| format!("; NULL for {others}. {} has all as text", quoted(&name)));
    format!("{} {holds}{}\n", quoted(&column.name), as_typed.unwrap_or_default())
}
