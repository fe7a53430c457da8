//! The `sql` look. Each query gets a database in memory that has only the columns which it reads.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rusqlite::config::DbConfig;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{Connection, ErrorCode};
use serde_json::Value;

use super::Eyes;
use super::tables::{NamedTable, Stored, name_once, quoted, stored_columns};
use crate::display::{counted, shortened};
use crate::store::lock;
use crate::table::{Column, Data, Holds, Typed};
use crate::{Computed, Stop};

const MAX_ROWS: usize = 100;
const CELL_BYTES: usize = 300;
const MAX_TIME: Duration = Duration::from_secs(10);
const MAX_MEMORY_BYTES: usize = 512 << 20;

/// With the longest text, the steps between two checks of the limits can take 200 MB.
const MAX_TEXT_BYTES: i32 = 100_000;
const STEPS_BETWEEN_CHECKS: i32 = 10_000;

/// What a query would do, as SQLite tells while it compiles it.
#[derive(Clone, Default)]
struct Uses {
    /// Each table and column, in lower case. `COUNT(*)` reads a column with no name.
    columns: BTreeSet<(String, String)>,
}

impl Eyes<'_> {
    /// What a query gives, and the numbers of the sources that it read. `Err` tells the worker what is wrong.
    pub(super) fn query(&self, sql: &str) -> Result<(Computed, Vec<usize>), String> {
        let (stems, lower) = (self.table_stems(), sql.to_lowercase().replace("\"\"", "\""));
        let known = shortened(&Vec::from_iter(stems.iter().map(|(_, stem)| quoted(stem))).join(", "), 300).into_owned();
        let named = stems.into_iter().filter(|(_, stem)| lower.contains(&stem.to_lowercase()));
        let files: Vec<_> = named.map(|(number, stem)| (number, self.table_file(number, stem))).collect();
        let (mut tables, mut faults) = (Vec::new(), String::new());
        for (number, file) in &files {
            faults.extend(file.as_ref().err().map(|why| format!(" {why}")));
            for NamedTable { name, data } in file.iter().flat_map(|file| self.tables_of(file)) {
                match data {
                    Ok(data) => tables.push((*number, name, data)),
                    Err(why) => faults += &format!(" {why}"),
                }
            }
        }
        let explain = |error: rusqlite::Error| match error.sqlite_error_code() {
            Some(ErrorCode::OperationInterrupted) => {
                "The query takes too much time or memory. Make it simpler.".to_owned()
            }
            Some(ErrorCode::AuthorizationForStatementDenied) => "Only one SELECT can be run.".to_owned(),
            _ if error.to_string().starts_with("no such table") && !faults.is_empty() => faults.trim().to_owned(),
            _ if error.to_string().starts_with("no such table") => format!("{error}. The tables are: {known}"),
            _ => shortened(&error.to_string(), 300).into_owned(),
        };

        if lower.replace(' ', "").contains(")/count(")
            && !lower.contains(".0")
            && !lower.contains("real")
            && !lower.contains("float")
        {
            return Err(
                "SQLite drops the fraction where it divides two counts. Write 1.0 * before the first.".to_owned()
            );
        }
        let mut database = open().map_err(explain)?;
        tables.iter().try_for_each(|(_, name, data)| create(&database, name, data)).map_err(explain)?;
        let uses = uses_of(&mut database, sql).map_err(explain)?;
        let (mut computed, mut sources) = (Computed { sql: Some(sql.to_owned()), ..Computed::default() }, Vec::new());
        for (number, name, data) in tables.iter().filter(|(_, name, _)| uses.has_table(name)) {
            computed.notes.extend(fill(&database, name, data, &uses, &lower).map_err(explain)?);
            *computed.over.entry(name.clone()).or_default() += data.row_count;
            sources.push(*number);
        }
        let reads_no_cell = uses.columns.iter().all(|(_, column)| column.is_empty()) && !lower.contains("count");
        if sources.is_empty() || reads_no_cell {
            // Its rows would be the worker's own figures, and pass for ours.
            return Err(format!("A query must read a column of one of the tables: {known}"));
        }
        run(&mut database, sql, self.stop, &mut computed).map_err(explain)?;
        Ok((computed, sources))
    }
}

impl Uses {
    fn has_table(&self, table: &str) -> bool {
        self.columns.iter().any(|(own, _)| *own == table.to_lowercase())
    }

    /// SQLite does not tell of the columns that `USING` or `NATURAL` compares.
    fn has_column(&self, table: &str, column: &str, sql: &str) -> bool {
        sql.contains("using")
            || sql.contains("natural")
            || self.columns.contains(&(table.to_lowercase(), column.to_lowercase()))
    }
}

fn open() -> rusqlite::Result<Connection> {
    let database = Connection::open_in_memory()?;
    // Otherwise a misspelt "column" is taken for text, and its sum is 0.
    database.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
    database.execute_batch("PRAGMA temp_store = MEMORY; PRAGMA journal_mode = OFF; BEGIN")?;
    Ok(database)
}

/// Numbers are never integers, whose division would drop the fraction. Ranges of one file share a table.
fn create(database: &Connection, name: &str, data: &Data) -> rusqlite::Result<()> {
    let declared = |Stored { column, .. }: &Stored| {
        format!(
            "{} {}",
            quoted(&column.name),
            if column.holds == Holds::Numbers { "REAL" } else { "TEXT COLLATE NOCASE" }
        )
    };
    let columns = Vec::from_iter(stored_columns(data).iter().map(declared)).join(", ");
    database.execute_batch(&format!("CREATE TABLE IF NOT EXISTS {} ({columns})", quoted(name)))
}

/// Compiles a query, which fails if it would do anything but read.
fn uses_of(database: &mut Connection, sql: &str) -> rusqlite::Result<Uses> {
    let uses = Arc::new(Mutex::new(Uses::default()));
    let noted = uses.clone();
    database.authorizer(Some(move |context: AuthContext| {
        match context.action {
            AuthAction::Read { table_name, column_name } => {
                lock(&noted).columns.insert((table_name.to_lowercase(), column_name.to_lowercase()));
            }
            AuthAction::Select | AuthAction::Recursive | AuthAction::Function { .. } => {}
            _ => return Authorization::Deny,
        }
        Authorization::Allow
    }))?;
    let is_read_only = database.prepare(sql)?.readonly();
    database.authorizer(None::<fn(AuthContext) -> Authorization>)?;
    if is_read_only { Ok(lock(&uses).clone()) } else { Err(rusqlite::Error::InvalidQuery) }
}

/// The cells of one column that are not what it holds.
#[derive(Default)]
struct Others {
    count: usize,
    /// The line and the text of the first.
    first: (usize, String),
}

/// Puts in the columns that are used, and says what a reader of the result must know of them.
fn fill(database: &Connection, table: &str, data: &Data, uses: &Uses, sql: &str) -> rusqlite::Result<Vec<String>> {
    let used = stored_columns(data).into_iter().filter(|stored| uses.has_column(table, &stored.column.name, sql));
    let mut wanted: Vec<_> = used.map(|stored| (stored, Others::default())).collect();
    // With `rowid`, a query that only counts rows has a column too.
    let names: String = wanted.iter().map(|(stored, _)| format!(", {}", quoted(&stored.column.name))).collect();
    let (names, values) = (format!("_rowid_{names}"), format!("NULL{}", ", ?".repeat(wanted.len())));
    let mut insert = database.prepare(&format!("INSERT INTO {} ({names}) VALUES ({values})", quoted(table)))?;
    let mut result = Ok(0);
    data.each_row(|line, cells| {
        let mut add_row = || {
            for ((Stored { position, column, empty_in }, others), parameter) in wanted.iter_mut().zip(1usize..) {
                let cell = cells.get(*position).unwrap_or(&"");
                let typed = if empty_in.binary_search(&line).is_ok() { Typed::Empty } else { column.read(cell) };
                if typed == Typed::Other {
                    others.count += 1;
                    if others.count == 1 {
                        others.first = (line, shortened(cell.trim(), 40).into_owned());
                    }
                }
                insert.raw_bind_parameter(
                    parameter,
                    ToSqlOutput::Borrowed(match &typed {
                        Typed::Number(number) => ValueRef::Real(*number),
                        Typed::Text(text) => ValueRef::Text(text.as_bytes()),
                        Typed::Empty | Typed::Other => ValueRef::Null,
                    }),
                )?;
            }
            insert.raw_execute()
        };
        if result.is_ok() {
            result = add_row();
        }
    });
    result?;
    let mut notes = Vec::new();
    for (Stored { position, column, empty_in }, others) in &wanted {
        notes.extend(column_note(column, others, is_added_up(&column.name, sql)));
        if empty_in.is_empty() && name_once(data, *position).is_some() {
            notes.push(format!("A cell of {} that is merged over several rows counts in each.", quoted(&column.name)));
        }
    }
    Ok([notes, row_notes(table, data)].concat())
}

/// Whether a column stands right in a sum or an average of the query, which is in lower case.
fn is_added_up(column: &str, sql: &str) -> bool {
    let bare = |text: &str| text.replace([' ', '"', '`', '[', ']'], "");
    let (column, sql) = (bare(&column.to_lowercase()) + ")", bare(sql));
    let mut sums = ["sum(", "avg(", "total("].into_iter().flat_map(|function| sql.split(function).skip(1));
    sums.any(|inside| {
        inside.starts_with(&column)
            || inside.split_once('.').is_some_and(|(table, own)| !table.contains(')') && own.starts_with(&column))
    })
}

fn column_note(column: &Column, others: &Others, adds_up: bool) -> Option<String> {
    let (name, unit, Others { count, first: (line, cell) }) = (quoted(&column.name), &column.unit, others);
    let what = match column.holds {
        Holds::UnclearDates => {
            return Some(format!("{name} stays text: no date in it tells whether the day or the month comes first."));
        }
        Holds::Text | Holds::Dates if adds_up => {
            return Some(format!("{name} holds no numbers, so its sum or average is wrong."));
        }
        Holds::Numbers if unit.is_empty() => "no number".to_owned(),
        Holds::Numbers => format!("no number in {unit}"),
        _ => "no date".to_owned(),
    };
    (*count > 0)
        .then(|| format!("Left out as {what}: {} of {name}, first {cell:?} in line {line}.", counted(*count, "cell")))
}

fn row_notes(table: &str, data: &Data) -> Vec<String> {
    let note = |lines: &[usize], what: &str| {
        let listed = Vec::from_iter(lines.iter().take(20).map(usize::to_string)).join(", ");
        let (rows, table) = (counted(lines.len(), "row"), quoted(table));
        (!lines.is_empty()).then(|| format!("{what}: {rows} of {table}, in line {}.", shortened(&listed, 60)))
    };
    let notes = [
        note(&data.left_out, "Left out as totals, units or notes"),
        note(&data.further_headers, "Kept as data, though it may start another table"),
        note(&data.doubtful, "Kept as data, though it may be a total"),
    ];
    notes.into_iter().flatten().collect()
}

fn run(database: &mut Connection, sql: &str, stop: &Stop, computed: &mut Computed) -> rusqlite::Result<()> {
    database.execute_batch("COMMIT; PRAGMA query_only = ON")?;
    database.set_limit(Limit::SQLITE_LIMIT_LENGTH, MAX_TEXT_BYTES)?;
    // SQLite's own limit on memory holds for the whole process, and so for the store too.
    let memory = || memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem);
    let (stop, deadline, most_memory) = (stop.clone(), Instant::now() + MAX_TIME, memory() + MAX_MEMORY_BYTES);
    let must_end = move || stop.check().is_err() || Instant::now() > deadline || memory() > most_memory;
    database.progress_handler(STEPS_BETWEEN_CHECKS, Some(must_end))?;

    let mut statement = database.prepare(sql)?;
    computed.columns = statement.column_names().map(|name| shortened(name, CELL_BYTES).into_owned()).collect();
    let (mut found, mut rows) = (statement.raw_query(), Vec::new());
    while let Some(row) = found.next()? {
        if rows.len() < MAX_ROWS {
            rows.push(
                (0..computed.columns.len())
                    .map(|column| row.get_ref(column).map(value_of))
                    .collect::<Result<_, _>>()?,
            );
        } else {
            computed.more_rows += 1;
        }
    }
    computed.rows = Some(rows);
    Ok(())
}

fn value_of(cell: ValueRef) -> Value {
    match cell {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) => Computed::number(number),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => shortened(&String::from_utf8_lossy(bytes), CELL_BYTES).into(),
    }
}
