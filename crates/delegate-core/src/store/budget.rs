//! The daily limit, which holds across processes.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rusqlite::{Connection, Transaction, params};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::ledger::{self, Entry};
use super::unwritten::Unwritten;
use super::{Account, Cached, Fault, Key, Store, cache, lock, random};
use crate::display::counted;
use crate::{Code, Error, Result, Usage};

/// Today's calls against the limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Budget {
    /// `daily_call_limit`.
    pub limit: u64,
    /// Calls sent today.
    pub used: u64,
    /// Calls that running tasks have set aside.
    pub reserved: u64,
    /// What is left for new tasks.
    pub remaining: u64,
}

impl Budget {
    /// Refuses if `calls` more do not fit.
    pub fn require(&self, calls: u64) -> Result<()> {
        if calls <= self.remaining {
            return Ok(());
        }
        let Self { limit, remaining, .. } = self;
        Err(Error::refused(
            Code::BudgetExhausted,
            format!("This needs {}, and today's limit of {limit} leaves {remaining}.", counted(calls, "worker call")),
            "Do the work yourself, name fewer sources, or ask the user to raise daily_call_limit.",
        ))
    }
}

/// A task's claim on the cache and the budget.
pub(crate) struct Request {
    pub account: Account,
    /// The keys of the workers whose cached drafts will do, the first of which is asked.
    pub workers: Vec<Key>,
    pub parts: Vec<Key>,
    /// How many parts will follow these, none of them cached.
    pub later_parts: usize,
    /// Whether a merge call may follow the parts.
    pub may_merge: bool,
    /// How old a cached draft may be. At 0 none is used, and no call is shared.
    pub cache_hours: u64,
    /// `None` for a worker that spends no budget.
    pub limit: Option<u64>,
}

impl Request {
    pub fn part_count(&self) -> usize {
        self.parts.len() + self.later_parts
    }

    fn task_key(&self) -> Option<Key> {
        self.workers.first().filter(|_| self.cache_hours > 0).map(|worker| worker.and(Key::of_task(&self.parts)))
    }

    /// The key of the entry that a task leaves once it has been merged to its end.
    pub fn merged_mark(&self) -> Option<Key> {
        self.task_key().filter(|_| self.may_merge)
    }

    fn entries<T: DeserializeOwned>(&self, connection: &Connection) -> Result<Vec<Option<T>>, Fault> {
        let entry = |part: &Key| {
            let of_worker = |worker: &Key| cache::get(connection, worker.and(*part), self.cache_hours).transpose();
            self.workers.iter().find_map(of_worker).transpose()
        };
        self.parts.iter().map(entry).collect()
    }

    /// The cached draft of each part, and the calls that the rest needs.
    fn look_up(&self, connection: &Connection) -> Result<(Vec<Option<Cached>>, u64), Fault> {
        let drafts = self.entries(connection)?;
        let misses = drafts.iter().filter(|draft| draft.is_none()).count() + self.later_parts;
        let mark = self.merged_mark().map(|key| cache::get::<Cached>(connection, key, self.cache_hours));
        let merges = self.may_merge && (misses > 0 || mark.transpose()?.flatten().is_none());
        Ok((drafts, self.limit.map_or(0, |_| misses as u64 + u64::from(merges))))
    }
}

pub(crate) enum Admission {
    Granted {
        drafts: Vec<Option<Cached>>,
        reservation: Reservation,
    },
    /// An identical task is running. Its answers will be in the cache when it is done.
    InFlight {
        calls_left: i64,
    },
}

impl Store {
    /// Today's calls against `limit`.
    pub fn budget(&self, limit: u64) -> Result<Budget> {
        self.read(|connection| self.budget_in(connection, limit))
    }

    fn budget_in(&self, connection: &Connection, limit: u64) -> Result<Budget, Fault> {
        let mut used = connection.prepare_cached("SELECT total(calls) FROM ledger WHERE day = ?")?;
        let used = used.query_one([ledger::today(connection)?], |row| row.get::<_, f64>(0))? as u64;
        let mut reserved = 0;
        for (row, owner, calls) in reservations(connection)? {
            let is_abandoned = lock(&self.0.abandoned).contains(&row);
            reserved += if !is_abandoned && self.is_alive(&owner) { calls.unsigned_abs() } else { 0 };
        }
        Ok(Budget { limit, used, reserved, remaining: limit.saturating_sub(used + reserved) })
    }

    /// The cached drafts of a request, and the calls that it would need. It reserves nothing.
    pub(crate) fn estimate(&self, request: &Request) -> Result<(Vec<Option<Cached>>, u64)> {
        self.read(|connection| request.look_up(connection))
    }

    /// The cached value of each piece that a request names.
    pub(crate) fn pieces(&self, request: &Request) -> Result<Vec<Option<Value>>> {
        // Outside a transaction, each look-up would lock and unlock the file.
        self.read(|connection| request.entries(&*connection.unchecked_transaction()?))
    }

    /// Looks in the cache and sets aside the calls that are still needed, in one transaction.
    /// A task that `overtakes` is admitted beside an identical one.
    pub(crate) fn admit(&self, request: &Request, overtakes: bool) -> Result<Admission> {
        if self.is_read_only() && request.limit.is_none() {
            // Work that costs nothing needs no record.
            let reservation = self.unreserved(request.account.clone(), None);
            return Ok(Admission::Granted { drafts: self.estimate(request)?.0, reservation });
        }
        let task_key = request.task_key();
        let admitted = self.write(|transaction| {
            self.reclaim(transaction)?;
            let mut in_flight = transaction.prepare_cached("SELECT sum(calls) FROM reservations WHERE task_key = ?")?;
            let calls_left: Option<i64> = in_flight.query_one([task_key.map(|key| key.0)], |row| row.get(0))?;
            if let Some(calls_left) = calls_left.filter(|_| !overtakes) {
                return Ok(Err(calls_left));
            }
            let (drafts, calls) = request.look_up(transaction)?;
            let row =
                request.limit.filter(|_| calls > 0).map(|limit| self.set_aside(transaction, task_key, calls, limit));
            Ok(Ok((drafts, row.transpose()?)))
        })?;
        Ok(match admitted {
            Ok((drafts, row)) => Admission::Granted {
                drafts,
                reservation: self.reservation(request.account.clone(), request.limit, row),
            },
            Err(calls_left) => Admission::InFlight { calls_left },
        })
    }

    /// Sets `calls` aside for work that has no cache, or refuses if they do not fit under `limit`.
    pub fn reserve(&self, account: Account, calls: u64, limit: u64) -> Result<Reservation> {
        let row = self.write(|transaction| self.set_aside(transaction, None, calls, limit))?;
        Ok(self.reservation(account, Some(limit), Some(row)))
    }

    /// A reservation of nothing, each of whose calls needs room when it comes.
    pub(crate) fn unreserved(&self, account: Account, limit: Option<u64>) -> Reservation {
        self.reservation(account, limit, None)
    }

    fn reservation(&self, account: Account, limit: Option<u64>, row: Option<i64>) -> Reservation {
        let (has_ended, unwritten) = Default::default();
        Reservation { store: self.clone(), account, limit, row, has_ended, unwritten }
    }

    fn set_aside(
        &self,
        transaction: &Transaction,
        task_key: Option<Key>,
        calls: u64,
        limit: u64,
    ) -> Result<i64, Fault> {
        self.budget_in(transaction, limit)?.require(calls)?;
        let mut insert = transaction.prepare_cached("INSERT INTO reservations VALUES (?, ?, ?, ?)")?;
        // A random id is never reused, so ending a reservation twice does no harm.
        Ok(insert.insert(params![
            (random()? >> 1) as i64,
            self.owner(transaction)?,
            task_key.map(|key| key.0),
            calls as i64
        ])?)
    }

    fn reclaim(&self, transaction: &Transaction) -> Result<(), Fault> {
        // A row is forgotten only once it is seen to be gone, since this transaction may yet fail.
        let end = |row: &i64| transaction.execute("DELETE FROM reservations WHERE id = ?", [row]);
        lock(&self.0.abandoned).retain(|row| !matches!(end(row), Ok(0)));
        for (_, owner, _) in reservations(transaction)?.iter().filter(|(_, owner, _)| !self.is_alive(owner)) {
            transaction.execute("DELETE FROM reservations WHERE owner = ?", [owner])?;
        }
        Ok(())
    }
}

/// Each reservation's row, its process, and the calls that it has set aside.
fn reservations(connection: &Connection) -> Result<Vec<(i64, String, i64)>, Fault> {
    let mut rows = connection.prepare_cached("SELECT id, owner, calls FROM reservations")?;
    Ok(rows.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?)
}

/// Calls that are set aside for one task. Dropping it hands back those never sent.
#[derive(Debug)]
pub struct Reservation {
    pub(super) store: Store,
    pub(super) account: Account,
    pub(super) limit: Option<u64>,
    pub(super) unwritten: Arc<Unwritten>,
    row: Option<i64>,
    has_ended: AtomicBool,
}

impl Reservation {
    /// Records a call before it is sent, so that nothing is sent that could not be recorded. A call
    /// that was `planned` comes out of the reservation while that lasts; any other needs room today.
    /// Returns the day that was charged.
    pub fn spend(&self, planned: bool) -> Result<String> {
        let Some(limit) = self.limit else { return self.store.read(ledger::today) };
        self.store.write(|transaction| self.charge(transaction, planned, limit))
    }

    /// The same, or `None` if that would mean waiting for another process.
    pub(crate) fn spend_at_once(&self, planned: bool) -> Result<Option<String>> {
        let Some(limit) = self.limit else { return self.spend(planned).map(Some) };
        match self.store.transact(Duration::ZERO, |transaction| self.charge(transaction, planned, limit)) {
            Err(fault) if fault.is_busy() => Ok(None),
            charged => charged.map(Some).map_err(|fault| fault.explain(self.store.folder())),
        }
    }

    fn charge(&self, transaction: &Transaction, planned: bool, limit: u64) -> Result<String, Fault> {
        let mut take =
            transaction.prepare_cached("UPDATE reservations SET calls = calls - 1 WHERE id = ? AND calls > 0")?;
        if !planned || take.execute([self.row])? == 0 {
            self.store.budget_in(transaction, limit)?.require(1)?;
        }
        let day = ledger::today(transaction)?;
        ledger::add(transaction, &day, &self.account, &Entry { calls: 1, ..Entry::default() })?;
        Ok(day)
    }

    /// Takes back a call that is known not to have gone out.
    pub fn refund(&self, day: &str) -> Result<()> {
        self.add(day, &Entry { calls: -1, ..Entry::default() })
    }

    /// Records what `calls` calls used between them.
    pub fn record(&self, day: &str, calls: u32, usage: Usage) -> Result<()> {
        self.add(day, &Entry { usage, measured_calls: calls.into(), ..Entry::default() })
    }

    fn add(&self, day: &str, entry: &Entry) -> Result<()> {
        self.limit
            .map_or(Ok(()), |_| self.store.write(|transaction| ledger::add(transaction, day, &self.account, entry)))
    }

    /// Runs `statements` and ends the reservation, in one transaction.
    pub(super) fn end_with<T>(&self, statements: impl FnOnce(&Transaction, &Account) -> Result<T, Fault>) -> Result<T> {
        let value = self.store.write(|transaction| {
            transaction.prepare_cached("DELETE FROM reservations WHERE id = ?")?.execute([self.row])?;
            self.unwritten.write(transaction, &self.account)?;
            statements(transaction, &self.account)
        })?;
        self.has_ended.store(true, Ordering::Relaxed);
        Ok(value)
    }

    /// Hands back the calls that were never sent: for this process at once, and for others as soon as the store
    /// can be written.
    pub(crate) fn release(&self) {
        let row = self.row.filter(|_| !self.has_ended.swap(true, Ordering::Relaxed));
        self.unwritten.hurry();
        if row.is_none() && self.unwritten.is_empty() {
            return;
        }
        lock(&self.store.0.abandoned).extend(row);
        let (store, account, unwritten) = (self.store.clone(), self.account.clone(), self.unwritten.clone());
        let reclaim = move || {
            drop(store.write(|transaction| unwritten.write(transaction, &account).and(store.reclaim(transaction))));
        };
        match tokio::runtime::Handle::try_current() {
            Ok(runtime) => drop(runtime.spawn_blocking(reclaim)),
            Err(_) => reclaim(),
        }
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.release();
    }
}
