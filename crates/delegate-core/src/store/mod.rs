//! One SQLite file with the ledger, the cache and the results, shared by every process of a user.

mod budget;
mod cache;
mod history;
mod ledger;
mod owner;
mod results;
mod schema;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, Transaction, TransactionBehavior};

pub(crate) use budget::{Admission, Request};
pub use budget::{Budget, Reservation};
pub(crate) use cache::{Cached, Key};
pub use history::History;
pub use ledger::{Account, DayUsage, UsageReport, UsageTotals};
pub use results::{Origin, OriginFile, OriginPart, Pruned, StoredResult, put_result};

use crate::{Code, Error, Hint, Result};

const FILE_NAME: &str = "delegate.sqlite3";

/// A handle on the store. Clones share one connection.
#[derive(Clone, Debug)]
pub struct Store(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    connection: Mutex<Connection>,
    /// The state folder. A store in memory has none.
    folder: Option<PathBuf>,
    owner: Mutex<Option<owner::Owner>>,
    /// Reservations that ended while the store could not be written.
    abandoned: Mutex<Vec<i64>>,
}

impl Store {
    /// Opens the store in a state folder, creating or migrating it as needed. A store from a newer
    /// version is refused and left as it is.
    pub fn open(state_dir: &Path) -> Result<Self> {
        let connection = schema::open(state_dir).map_err(|fault| fault.explain(Some(state_dir)))?;
        Ok(Self::new(connection, Some(state_dir.to_owned())))
    }

    /// A store that lasts as long as its handles do.
    pub fn in_memory() -> Result<Self> {
        Ok(Self::new(schema::open_in_memory().map_err(|fault| fault.explain(None))?, None))
    }

    fn new(connection: Connection, folder: Option<PathBuf>) -> Self {
        Self(Arc::new(Shared {
            connection: Mutex::new(connection),
            folder,
            owner: Mutex::default(),
            abandoned: Mutex::default(),
        }))
    }

    /// The state folder, unless the store is in memory.
    pub fn folder(&self) -> Option<&Path> {
        self.0.folder.as_deref()
    }

    /// Runs queries. This is for crates that keep tables of their own in the store.
    pub fn read<T>(&self, queries: impl FnOnce(&Connection) -> Result<T, Fault>) -> Result<T> {
        queries(&lock(&self.0.connection)).map_err(|fault| fault.explain(self.folder()))
    }

    /// Runs statements in one transaction, which no other process can interleave with. An error rolls it back.
    pub fn write<T>(&self, statements: impl FnOnce(&Transaction) -> Result<T, Fault>) -> Result<T> {
        let mut connection = lock(&self.0.connection);
        let run = || {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let value = statements(&transaction)?;
            transaction.commit()?;
            Ok(value)
        };
        run().map_err(|fault: Fault| fault.explain(self.folder()))
    }

    /// Closing the store moves its write-ahead log into the file, and waits for the disk several times.
    /// After this call a short log is left for a later process, which suits one that must be quick.
    pub fn close_lazily(&self) -> Result<()> {
        const SHORT_LOG_BYTES: u64 = 1 << 20;
        let log = self.folder().and_then(|folder| folder.join(format!("{FILE_NAME}-wal")).metadata().ok());
        let is_short = log.is_none_or(|log| log.len() < SHORT_LOG_BYTES);
        self.read(|connection| Ok(connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, is_short)?))
            .map(drop)
    }

    /// Proves that the store can be written, and changes nothing in it.
    pub fn check_writable(&self) -> Result<()> {
        self.write(|transaction| {
            transaction.execute("INSERT INTO reservations (owner, calls) VALUES ('', 0)", [])?;
            transaction.execute("DELETE FROM reservations WHERE owner = ''", [])?;
            Ok(())
        })
    }
}

/// A panic elsewhere cannot leave these values half changed: a dropped transaction rolls back.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What can go wrong inside [`Store::read`] and [`Store::write`], which turn it into an [`Error`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// SQLite failed.
    #[error(transparent)]
    Sql(#[from] rusqlite::Error),
    /// A file beside the store could not be used.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// A stored value is not what was written.
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    /// The store has a format from a newer version.
    #[error("its format, {0}, is from a newer version of delegate")]
    TooNew(usize),
    /// The caller's own refusal, which is passed on as it is.
    #[error(transparent)]
    Refusal(#[from] Error),
}

impl Fault {
    fn explain(self, folder: Option<&Path>) -> Error {
        let sqlite_code = if let Self::Sql(error) = &self { error.sqlite_error_code() } else { None };
        let damaged =
            (Code::StoreDamaged, "Move that file aside, and a new one is made. Its results stay in the old file.");
        let (code, action) = match (&self, sqlite_code) {
            (Self::Refusal(refusal), _) => return refusal.clone(),
            (Self::TooNew(_), _) => (Code::StoreTooNew, "Upgrade delegate."),
            (Self::Json(_), _) | (_, Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)) => damaged,
            (_, Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked)) => {
                (Code::StoreUnavailable, "Close the program that holds it, and try again.")
            }
            _ => (Code::StoreUnavailable, "Check that its folder is writable and its disk has room."),
        };
        let place =
            folder.map_or_else(|| "in memory".to_owned(), |folder| folder.join(FILE_NAME).display().to_string());
        let error = Error::failed(code, format!("The store {place} cannot be used: {self}."), action);
        let is_about_folder = code != Code::StoreDamaged && sqlite_code != Some(ErrorCode::DatabaseBusy);
        if is_about_folder { error.hint(Hint::OtherStateFolder) } else { error }.caused_by(self)
    }
}

/// Milliseconds since 1970, as the store keeps time.
pub fn now_ms() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

fn hours_ago(hours: u64) -> i64 {
    now_ms().saturating_sub_unsigned(hours.saturating_mul(3_600_000))
}

/// A new id such as `r-3fa9c1d27b04e865`.
pub fn new_id(prefix: &str) -> Result<String, Fault> {
    Ok(format!("{prefix}-{:016x}", random()?))
}

fn random() -> Result<u64, Fault> {
    Ok(getrandom::u64().map_err(|error| std::io::Error::other(error.to_string()))?)
}
