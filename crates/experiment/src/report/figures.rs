//! How numbers are shown.

use crate::generate::phrasebook::grouped;

const UNKNOWN: &str = "unknown";

pub(crate) fn percent(fraction: f64) -> String {
    format!("{}%", decimal(fraction * 100.0))
}

/// A difference in points, with its sign.
pub(crate) fn signed(points: f64) -> String {
    format!("{}{}", if points >= 0.05 { "+" } else { "" }, decimal(points))
}

/// At most one decimal, and no negative zero.
pub(crate) fn decimal(number: f64) -> String {
    ((number * 10.0).round() / 10.0 + 0.0).to_string()
}

pub(crate) fn count(number: Option<u64>) -> String {
    or_unknown(number, grouped)
}

/// `1.5M`, `120k` or `800`.
pub(crate) fn compact(number: f64) -> String {
    match number.abs() {
        1e6.. => format!("{}M", (number / 1e4).round() / 100.0),
        1e3.. => format!("{}k", decimal(number / 1e3)),
        _ => decimal(number),
    }
}

pub(crate) fn or_unknown<T>(value: Option<T>, show: impl FnOnce(T) -> String) -> String {
    value.map_or_else(|| UNKNOWN.to_owned(), show)
}
