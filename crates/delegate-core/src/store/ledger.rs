//! Calls, tokens and cache hits by day.

use std::ops::RangeInclusive;

use jiff::ToSpan;
use rusqlite::{Connection, Row, params};
use serde::Serialize;

use super::{Fault, Store, now_ms};
use crate::{Profile, Result, Usage};

/// Whom the ledger charges.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Account {
    /// The worker's name.
    pub worker: String,
    /// The model asked for.
    pub model: Option<String>,
}

impl From<&Profile> for Account {
    fn from(profile: &Profile) -> Self {
        Self { worker: profile.name.clone(), model: profile.model.clone() }
    }
}

/// One change to the ledger.
#[derive(Default)]
pub(super) struct Entry {
    pub tasks: i64,
    pub calls: i64,
    pub cache_hits: i64,
    pub usage: Usage,
    /// How many calls `usage` covers.
    pub measured_calls: i64,
}

/// The shortest and the longest that a day of calls can be, with changes of time zone and of summer time.
const DAY_MS: RangeInclusive<i64> = 23 * 3_600_000..=48 * 3_600_000;

/// The day that calls are charged to: the local calendar day, except that one which has begun runs to its
/// end. So another time zone, in this process or another, gives no fresh budget.
pub(super) fn today(connection: &Connection) -> Result<String, Fault> {
    Ok(open_day(connection)?.0.unwrap_or_else(|| jiff::ZonedDateTime::now().date().to_string()))
}

/// The last day that was charged if it has not ended, and when it ends.
fn open_day(connection: &Connection) -> Result<(Option<String>, i64), Fault> {
    // A store of an older format that cannot be written has no such table.
    let Ok(mut query) = connection.prepare_cached("SELECT day, day_ends FROM counters") else { return Ok((None, 0)) };
    let (day, ends): (String, i64) = query.query_one([], |row| row.try_into())?;
    // An end that is further off was set by a wrong clock.
    let ends = if ends - now_ms() > *DAY_MS.end() { 0 } else { ends };
    Ok(((now_ms() < ends).then_some(day), ends))
}

fn begin_day(connection: &Connection) -> Result<(), Fault> {
    let (None, last_end) = open_day(connection)? else { return Ok(()) };
    let now = jiff::ZonedDateTime::now();
    let midnight = now.tomorrow().and_then(|day| day.start_of_day()).map_or(0, |day| day.timestamp().as_millisecond());
    let day = (now.date().to_string(), midnight.max(last_end + DAY_MS.start()));
    Ok(connection.execute("UPDATE counters SET day = ?, day_ends = ?", day).map(drop)?)
}

pub(super) fn add(connection: &Connection, day: &str, account: &Account, entry: &Entry) -> Result<(), Fault> {
    begin_day(connection)?;
    let Usage { input_tokens, output_tokens, credits } = entry.usage;
    // A server can report any number, and a total must not overflow.
    let tokens = |count: Option<u64>| count.unwrap_or(0).min(1 << 40) as i64;
    let known = |is_known: bool| if is_known { entry.measured_calls } else { 0 };
    connection
        .prepare_cached(
            "INSERT INTO ledger VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
                tasks = tasks + excluded.tasks, calls = calls + excluded.calls,
                cache_hits = cache_hits + excluded.cache_hits,
                input_tokens = input_tokens + excluded.input_tokens, input_known = input_known + excluded.input_known,
                output_tokens = output_tokens + excluded.output_tokens, output_known = output_known + excluded.output_known,
                credits = credits + excluded.credits, credits_known = credits_known + excluded.credits_known",
        )?
        .execute(params![
            day,
            account.worker,
            account.model.as_deref().unwrap_or_default(),
            entry.tasks,
            entry.calls,
            entry.cache_hits,
            tokens(input_tokens),
            known(input_tokens.is_some()),
            tokens(output_tokens),
            known(output_tokens.is_some()),
            credits.filter(|credits| credits.is_finite()).unwrap_or(0.0),
            known(credits.is_some()),
        ])?;
    Ok(())
}

/// What was used over some days.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct UsageReport {
    /// How many local calendar days are covered, today included.
    pub days: u32,
    /// The totals over those days.
    #[serde(flatten)]
    pub total: UsageTotals,
    /// A row for each day, worker and model that was used, newest first.
    pub by_day: Vec<DayUsage>,
}

/// One worker and model on one day.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DayUsage {
    /// The local date, such as `2027-01-31`.
    pub day: String,
    /// The worker's name.
    pub worker: String,
    /// The model asked for.
    pub model: Option<String>,
    /// What it used.
    #[serde(flatten)]
    pub total: UsageTotals,
}

/// Totals from the ledger.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct UsageTotals {
    /// Tasks that gave a result.
    pub tasks: u64,
    /// Calls that counted against the budget.
    pub calls: u64,
    /// Answers that the cache gave in place of a call.
    pub cache_hits: u64,
    /// The sum over the calls that reported a figure. Unknown where there were calls and none did.
    #[serde(flatten)]
    pub reported: Usage,
    /// Calls whose tokens are missing from that sum.
    pub calls_without_usage: u64,
}

const SUMS: &str = "total(tasks), total(calls), total(cache_hits), total(input_tokens), total(input_known), \
                    total(output_tokens), total(output_known), total(credits), total(credits_known)";

fn totals(row: &Row) -> rusqlite::Result<UsageTotals> {
    let count = |column: usize| row.get(column).map(|sum: f64| sum as u64);
    let calls = count(1)?;
    let reported = |column: usize| -> rusqlite::Result<Option<f64>> {
        Ok((calls == 0 || count(column + 1)? > 0).then_some(row.get(column)?))
    };
    Ok(UsageTotals {
        tasks: count(0)?,
        calls,
        cache_hits: count(2)?,
        reported: Usage {
            input_tokens: reported(3)?.map(|sum| sum as u64),
            output_tokens: reported(5)?.map(|sum| sum as u64),
            credits: reported(7)?,
        },
        calls_without_usage: calls.saturating_sub(count(4)?.min(count(6)?)),
    })
}

impl Store {
    /// What was used in the last `days` local calendar days, today included.
    pub fn usage(&self, days: u32) -> Result<UsageReport> {
        let days = days.clamp(1, 36_500);
        self.read(|connection| {
            let today: jiff::civil::Date = today(connection)?.parse().unwrap_or_default();
            let first_day = today.saturating_sub((i64::from(days) - 1).days()).to_string();
            let total = connection
                .prepare_cached(&format!("SELECT {SUMS} FROM ledger WHERE day >= ?"))?
                .query_one([&first_day], totals)?;
            let mut rows = connection.prepare_cached(&format!(
                "SELECT {SUMS}, day, worker, nullif(model, '') FROM ledger WHERE day >= ?
                 GROUP BY day, worker, model ORDER BY day DESC, worker, model"
            ))?;
            let by_day = rows.query_map([&first_day], |row| {
                Ok(DayUsage { day: row.get(9)?, worker: row.get(10)?, model: row.get(11)?, total: totals(row)? })
            })?;
            Ok(UsageReport { days, total, by_day: by_day.collect::<Result<_, _>>()? })
        })
    }
}
