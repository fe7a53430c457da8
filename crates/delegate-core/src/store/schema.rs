//! Opens the file and brings its tables up to date.

use std::fs::{File, OpenOptions};
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::Connection;
use rusqlite::config::DbConfig;
use rusqlite_migration::{M, Migrations};

use super::{FILE_NAME, Fault};
use crate::files::create_private_dir;

/// The format version is the number of these that have run. A released one is never edited.
const MIGRATIONS: &[M] = &[
    M::up(include_str!("migrations/01_core.sql")),
    M::up(include_str!("migrations/02_memory.sql")),
    M::up(include_str!("migrations/03_agent.sql")),
    M::up(include_str!("migrations/04_board.sql")),
];

/// How long a statement waits for another process's transaction.
const PATIENCE: Duration = Duration::from_secs(10);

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
        use_write_ahead_log(&connection)?;
        migrate(&mut connection)?;
    }
    configure(connection)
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

/// SQLite does not wait for readers by itself when it changes the journal mode.
fn use_write_ahead_log(connection: &Connection) -> rusqlite::Result<()> {
    let started = Instant::now();
    loop {
        match connection.pragma_update(None, "journal_mode", "WAL") {
            Err(error)
                if error.sqlite_error_code() == Some(rusqlite::ErrorCode::DatabaseBusy)
                    && started.elapsed() < PATIENCE =>
            {
                std::thread::sleep(Duration::from_millis(5));
            }
            outcome => return outcome,
        }
    }
}

fn migrate(connection: &mut Connection) -> Result<(), Fault> {
    Migrations::from_slice(MIGRATIONS).to_latest(connection).map_err(|error| match error {
        rusqlite_migration::Error::RusqliteError { err, .. } => Fault::Sql(err),
        other => Fault::Io(io::Error::other(other.to_string())),
    })
}

fn configure(connection: Connection) -> Result<Connection, Fault> {
    connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON;")?;
    connection.set_prepared_statement_cache_capacity(64);
    Ok(connection)
}
