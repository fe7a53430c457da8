//! Opens the file and brings its tables up to date.

use std::fs::{File, OpenOptions};
use std::io;
use std::path::Path;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags, OptionalExtension, TransactionBehavior};

use super::{FILE_NAME, Fault, PATIENCE, Store, lock, retry_while_busy};
use crate::Result;
use crate::files::create_private_dir;

/// The format version is the number of these that have run. A released one is never edited.
/// Formats 2 to 4 added tables that other crates now own.
const MIGRATIONS: &[&str] =
    &[include_str!("migrations/01_core.sql"), "", "", "", include_str!("migrations/05_ownership.sql")];

/// The tables that another crate keeps in the store.
///
/// Its statements name no table of the core's, except in `REFERENCES results (id) ON DELETE CASCADE`,
/// which makes a row go with its result. It reaches results through the functions of this module.
#[derive(Clone, Copy, Debug)]
pub struct Tables {
    /// The name of its first table.
    pub name: &'static str,
    /// The scripts that make and change the tables, in order. A released one is never edited.
    pub migrations: &'static [&'static str],
}

impl Store {
    /// Whether these tables have been made. It writes nothing.
    pub fn has(&self, tables: &Tables) -> Result<bool> {
        self.read(|connection| Ok(connection.table_exists(None, tables.name)?))
    }

    /// This store, once these tables are made and up to date.
    pub fn with(&self, tables: &Tables) -> Result<&Self> {
        if lock(&self.0.ready).contains(&tables.name) || (self.is_read_only() && self.has(tables)?) {
            return Ok(self);
        }
        if self.is_read_only() || self.read(|connection| tables.to_run(connection))?.is_some() {
            self.write(|transaction| {
                let Some(scripts) = tables.to_run(transaction)? else { return Ok(()) };
                scripts.iter().try_for_each(|script| transaction.execute_batch(script))?;
                let version = (tables.name, tables.migrations.len() as i64);
                Ok(transaction.execute("INSERT OR REPLACE INTO table_versions VALUES (?, ?)", version).map(drop)?)
            })?;
        }
        lock(&self.0.ready).push(tables.name);
        Ok(self)
    }
}

impl Tables {
    fn to_run(self, connection: &Connection) -> Result<Option<&'static [&'static str]>, Fault> {
        let query = "SELECT version FROM table_versions WHERE name = ?";
        let version: u32 = connection.query_one(query, [self.name], |row| row.get(0)).optional()?.unwrap_or(0);
        let scripts = self.migrations.get(version as usize..).ok_or(Fault::TooNew(version as usize))?;
        Ok((!scripts.is_empty()).then_some(scripts))
    }
}

pub(super) fn open(folder: &Path) -> Result<Connection, Fault> {
    create_private_dir(folder)?;
    let path = folder.join(FILE_NAME);
    // SQLite gives its side files the permissions of this one.
    match private_file().create_new(true).open(&path) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists && !path.exists() => return Err(error.into()),
        created => drop(created),
    }
    let mut connection = Connection::open(path)?;
    connection.busy_timeout(PATIENCE)?;
    if version(&connection)? < MIGRATIONS.len() {
        // Two processes that both find an old store must not both migrate it.
        let turn: File = private_file().create(true).truncate(false).open(folder.join("migration.lock"))?;
        turn.lock()?;
        // SQLite does not wait for readers by itself when it changes the journal mode.
        retry_while_busy(PATIENCE, || Ok(connection.pragma_update(None, "journal_mode", "WAL")?))?;
        migrate(&mut connection)?;
    }
    configure(connection)
}

/// For a folder that cannot be written, as inside an agent's sandbox. With no file there, the store is empty.
pub(super) fn open_to_read(folder: &Path) -> Result<Connection, Fault> {
    let path = std::path::absolute(folder.join(FILE_NAME))?;
    if !path.exists() {
        return open_in_memory();
    }
    // A reader makes the log's side files unless it is told that the file will not change.
    let has_log = folder.join(format!("{FILE_NAME}-wal")).metadata().is_ok_and(|log| log.len() > 0);
    let name = path.to_string_lossy().replace('%', "%25").replace('?', "%3F").replace('#', "%23");
    let uri = format!("file:{name}?immutable={}", u8::from(!has_log));
    let connection = Connection::open_with_flags(uri, OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI)?;
    version(&connection)?;
    Ok(connection)
}

pub(super) fn open_in_memory() -> Result<Connection, Fault> {
    let mut connection = Connection::open_in_memory()?;
    migrate(&mut connection)?;
    configure(connection)
}

pub(super) fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).write(true);
    options
}

fn version(connection: &Connection) -> Result<usize, Fault> {
    let version: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if version as usize > MIGRATIONS.len() {
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        return Err(Fault::TooNew(version as usize));
    }
    Ok(version as usize)
}

fn migrate(connection: &mut Connection) -> Result<(), Fault> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    MIGRATIONS[version(&transaction)?..].iter().try_for_each(|script| transaction.execute_batch(script))?;
    transaction.pragma_update(None, "user_version", MIGRATIONS.len() as u32)?;
    Ok(transaction.commit()?)
}

fn configure(connection: Connection) -> Result<Connection, Fault> {
    connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON;")?;
    connection.set_prepared_statement_cache_capacity(64);
    Ok(connection)
}
