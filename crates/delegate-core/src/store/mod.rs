//! One SQLite file with the ledger, the cache and the results, shared by every process of a user.

mod background;
mod budget;
mod cache;
mod erase;
mod expire;
mod history;
mod ledger;
mod owner;
mod reserve;
mod results;
mod schema;
mod unwritten;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, MAIN_DB, Transaction, TransactionBehavior};

pub use background::finish_background;
pub(crate) use budget::{Admission, Request};
pub use budget::{Budget, Reservation};
pub(crate) use cache::{Cached, Key};
pub use erase::{Pruned, forget_results, is_being_erased, mark_erasure};
pub use history::History;
pub use ledger::{Account, DayUsage, UsageReport, UsageTotals};
pub use results::{Arrival, arrivals, hold_result, newest_serial, read_result};
pub use results::{Origin, OriginFile, OriginPart, StoredResult, put_result};
pub use schema::Tables;

use crate::{Code, Error, Hint, Result};

const FILE_NAME: &str = "delegate.sqlite3";

/// How long a statement waits for another process's transaction.
const PATIENCE: Duration = Duration::from_secs(10);

/// A handle on the store. Clones share one connection. Its methods block, except [`expire`](Self::expire).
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
    is_read_only: AtomicBool,
    patience: Mutex<Duration>,
    /// The names of the [`Tables`] that are known to be up to date.
    ready: Mutex<Vec<&'static str>>,
    /// When expiry last looked at the cache folder.
    swept: Mutex<Option<Instant>>,
}

impl Store {
    /// Opens the store in a state folder, creating or migrating it as needed. A store from a newer
    /// version is refused and left as it is. One that cannot be written is opened for reading.
    pub fn open(state_dir: &Path) -> Result<Self> {
        let opened = match schema::open(state_dir) {
            Ok(connection) => Ok((connection.is_readonly(MAIN_DB).unwrap_or(false), connection)),
            Err(fault) if fault.is_about_writing() => {
                schema::open_to_read(state_dir).map(|connection| (true, connection)).or(Err(fault))
            }
            Err(fault) => Err(fault),
        };
        let (is_read_only, connection) = opened.map_err(|fault| fault.explain(Some(state_dir)))?;
        Ok(Self::new(connection, Some(state_dir.to_owned()), is_read_only))
    }

    /// A store that lasts as long as its handles do.
    pub fn in_memory() -> Result<Self> {
        Ok(Self::new(schema::open_in_memory().map_err(|fault| fault.explain(None))?, None, false))
    }

    fn new(connection: Connection, folder: Option<PathBuf>, is_read_only: bool) -> Self {
        Self(Arc::new(Shared {
            is_read_only: AtomicBool::new(is_read_only),
            connection: Mutex::new(connection),
            folder,
            owner: Mutex::default(),
            abandoned: Mutex::default(),
            patience: Mutex::new(PATIENCE),
            ready: Mutex::default(),
            swept: Mutex::default(),
        }))
    }

    /// The state folder, unless the store is in memory.
    pub fn folder(&self) -> Option<&Path> {
        self.0.folder.as_deref()
    }

    /// A folder for files that can be made again. Pruning and expiry delete those in it by their age, and
    /// forgetting deletes them all, at any moment. It may not exist yet.
    pub fn cache_folder(&self) -> Option<PathBuf> {
        self.folder().filter(|_| !self.is_read_only()).map(|folder| folder.join("cache"))
    }

    /// Whether it could only be opened for reading. Each write tries again to open it for writing.
    pub fn is_read_only(&self) -> bool {
        self.0.is_read_only.load(Ordering::Relaxed)
    }

    /// Sets how long a write waits for another process. The default is ten seconds.
    pub fn set_patience(&self, patience: Duration) {
        *lock(&self.0.patience) = patience;
    }

    /// Runs queries. This is for crates that keep [`Tables`] of their own in the store.
    pub fn read<T>(&self, queries: impl FnOnce(&Connection) -> Result<T, Fault>) -> Result<T> {
        queries(&lock(&self.0.connection)).map_err(|fault| fault.explain(self.folder()))
    }

    /// Runs statements in one transaction, which no other process can interleave with. An error rolls it back.
    pub fn write<T>(&self, statements: impl FnOnce(&Transaction) -> Result<T, Fault>) -> Result<T> {
        self.transact(self.patience(), statements)
            .inspect(|_| self.keep_room())
            .map_err(|fault| fault.explain(self.folder()))
    }

    fn patience(&self) -> Duration {
        *lock(&self.0.patience)
    }

    fn transact<T>(
        &self,
        patience: Duration,
        statements: impl FnOnce(&Transaction) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let mut statements = Some(statements);
        self.when_free(patience, |connection| {
            let transaction = Transaction::new_unchecked(connection, TransactionBehavior::Immediate)?;
            // A transaction that has begun holds the lock, so it is never tried again.
            let value = statements.take().ok_or(rusqlite::Error::InvalidQuery)?(&transaction)?;
            transaction.commit()?;
            Ok(value)
        })
    }

    /// Waits for another process's lock without holding the connection, so that reads go on meanwhile.
    fn when_free<T>(
        &self,
        patience: Duration,
        mut attempt: impl FnMut(&Connection) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        if let Some(folder) = self.folder().filter(|_| self.is_read_only()) {
            let reopened = schema::open(folder)?;
            let is_read_only = reopened.is_readonly(MAIN_DB)?;
            *lock(&self.0.connection) = reopened;
            self.0.is_read_only.store(is_read_only, Ordering::Relaxed);
        }
        retry_while_busy(patience, || {
            let connection = lock(&self.0.connection);
            connection.busy_timeout(Duration::ZERO)?;
            let outcome = attempt(&connection);
            connection.busy_timeout(PATIENCE)?;
            outcome
        })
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

/// SQLite's own waiting backs off to a tenth of a second, and so loses every race to a busy process.
fn retry_while_busy<T>(patience: Duration, mut attempt: impl FnMut() -> Result<T, Fault>) -> Result<T, Fault> {
    let started = Instant::now();
    loop {
        match attempt() {
            Err(fault) if fault.is_busy() && started.elapsed() < patience => {
                std::thread::sleep(Duration::from_millis(2))
            }
            outcome => return outcome,
        }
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
    fn sqlite_code(&self) -> Option<ErrorCode> {
        if let Self::Sql(error) = self { error.sqlite_error_code() } else { None }
    }

    fn is_busy(&self) -> bool {
        self.sqlite_code() == Some(ErrorCode::DatabaseBusy)
    }

    fn is_about_writing(&self) -> bool {
        use ErrorCode::{CannotOpen, DiskFull, PermissionDenied, ReadOnly, SystemIoFailure};
        matches!(self, Self::Io(_))
            || matches!(self.sqlite_code(), Some(CannotOpen | DiskFull | PermissionDenied | ReadOnly | SystemIoFailure))
    }

    fn explain(self, folder: Option<&Path>) -> Error {
        let sqlite_code = self.sqlite_code();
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
        if code == Code::StoreTooNew || self.is_about_writing() { error.hint(Hint::OtherStateFolder) } else { error }
            .caused_by(self)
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
