//! What a column holds, and each of its cells as that: a number, a date or text.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::amount::{Amount, is_currency};
use crate::figures::days_at_start;

/// One column of a table.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Column {
    /// Its header. No other column of the table has the same, in any letter case.
    pub name: String,
    /// What most of its cells are.
    pub holds: Holds,
    /// What stands beside its numbers, such as `$` or `%`.
    pub unit: String,
    /// Whether some of its cells were seen to be something else than the rest.
    pub is_mixed: bool,
    has_decimal_comma: bool,
    is_day_first: bool,
}

/// What most cells of a column are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Holds {
    /// Anything else.
    #[default]
    Text,
    /// Numbers in one unit.
    Numbers,
    /// Days, perhaps with a time.
    Dates,
    /// Dates of which none tells whether the day or the month comes first. They stay text.
    UnclearDates,
}

/// A cell, read as what its column holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Typed<'a> {
    /// It has nothing but white space.
    Empty,
    /// Its value.
    Number(f64),
    /// Text, or a date as `2024-03-01 14:05`.
    Text(Cow<'a, str>),
    /// It is not what the column holds.
    Other,
}

impl Column {
    /// The columns with these names, from some cells of each.
    pub(super) fn all_of(names: Vec<String>, samples: &[Vec<&str>]) -> Vec<Self> {
        let amounts: Vec<Vec<_>> =
            samples.iter().map(|cells| cells.iter().filter_map(|cell| Amount::of(cell)).collect()).collect();
        // `1.234` does not tell its decimal mark, but `3,5` in the same column does, or else in the same table.
        let votes_for_comma = |amounts: &Vec<Amount>| -> isize {
            amounts
                .iter()
                .map(|own| isize::from(own.with_point.is_none()) - isize::from(own.with_comma.is_none()))
                .sum()
        };
        let mostly_numbers = amounts.iter().zip(samples).filter(|(amounts, cells)| amounts.len() * 2 > cells.len());
        let of_table: isize = mostly_numbers.map(|(amounts, _)| votes_for_comma(amounts)).sum();
        let mut columns = Vec::new();
        for ((name, cells), amounts) in names.into_iter().zip(samples).zip(&amounts) {
            let votes = Some(votes_for_comma(amounts)).filter(|votes| *votes != 0).unwrap_or(of_table);
            let numbers = Self {
                name,
                holds: Holds::Numbers,
                unit: usual_unit(amounts),
                has_decimal_comma: votes > 0,
                ..Self::default()
            };
            columns.push(numbers.fitted_to(cells));
        }
        columns
    }

    /// This column of numbers, unless most of `cells` are dates or text.
    fn fitted_to(self, cells: &[&str]) -> Self {
        let fitting = |column: &Self| cells.iter().filter(|cell| column.read(cell) != Typed::Other).count();
        let numbers = fitting(&self);
        if numbers * 2 > cells.len() {
            return Self { is_mixed: numbers < cells.len(), ..self };
        }
        let text = Self { name: self.name, is_mixed: numbers > 0, ..Self::default() };
        let [day_first, month_first] =
            [true, false].map(|is_day_first| Self { holds: Holds::Dates, is_day_first, ..text.clone() });
        let (with_day_first, with_month_first) = (fitting(&day_first), fitting(&month_first));
        let dates = with_day_first.max(with_month_first);
        if dates * 2 <= cells.len() {
            return text;
        }
        if with_day_first == with_month_first && cells.iter().any(|cell| day_first.read(cell) != month_first.read(cell))
        {
            return Self { holds: Holds::UnclearDates, ..text };
        }
        Self { is_mixed: dates < cells.len(), ..if dates == with_day_first { day_first } else { month_first } }
    }

    /// A cell as what the column holds.
    pub fn read<'a>(&self, cell: &'a str) -> Typed<'a> {
        let cell = cell.trim();
        match self.holds {
            _ if cell.is_empty() => Typed::Empty,
            Holds::Numbers => self.number(cell).map_or(Typed::Other, Typed::Number),
            Holds::Dates => self.date(cell).map_or(Typed::Other, Typed::Text),
            Holds::Text | Holds::UnclearDates => Typed::Text(cell.into()),
        }
    }

    fn number(&self, cell: &str) -> Option<f64> {
        // Among percentages, a bare 0.5 may be a half or half a percent.
        let takes_bare = self.unit != "%";
        let is_plain = cell.len() < 15 && cell.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
        if is_plain && takes_bare && !self.has_decimal_comma && !cell.starts_with('0') {
            return cell.parse().ok();
        }
        let Amount { with_point, with_comma, unit } = Amount::of(cell)?;
        let value = if self.has_decimal_comma { with_comma.or(with_point) } else { with_point.or(with_comma) };
        value.filter(|_| unit.eq_ignore_ascii_case(&self.unit) || (unit.is_empty() && takes_bare))
    }

    fn date<'a>(&self, cell: &'a str) -> Option<Cow<'a, str>> {
        let is_standard =
            |(at, byte): (usize, u8)| if at == 4 || at == 7 { byte == b'-' } else { byte.is_ascii_digit() };
        if cell.len() == 10 && cell.bytes().enumerate().all(is_standard) && ("01"..="12").contains(&&cell[5..7]) {
            return Some(cell.into());
        }
        let (days, rest) = days_at_start(cell);
        let numbers: Vec<u32> = cell.split(['/', '-']).take(2).map_while(|number| number.parse().ok()).collect();
        let (year, month, day) = match numbers[..] {
            [first @ ..100, second] => {
                let wanted = if self.is_day_first { (second, first) } else { (first, second) };
                days.into_iter().find(|&(_, month, day)| (month, day) == wanted)?
            }
            _ => *days.first()?,
        };
        Some(format!("{year:04}-{month:02}-{day:02}{}", time_of_day(rest)?).into())
    }
}

/// The unit of most amounts, or a currency that some have.
fn usual_unit(amounts: &[Amount]) -> String {
    let mut counts = BTreeMap::<&str, usize>::new();
    amounts.iter().filter(|own| !own.unit.is_empty()).for_each(|own| *counts.entry(&own.unit).or_default() += 1);
    let commonest = counts.into_iter().max_by_key(|(_, count)| *count);
    let usual = commonest.filter(|(unit, count)| count * 2 > amounts.len() || is_currency(unit));
    usual.map(|(unit, _)| unit.to_owned()).unwrap_or_default()
}

/// What follows a date, as nothing or as ` 14:05`, so that text sorts by time.
fn time_of_day(rest: &str) -> Option<String> {
    let rest = rest.trim_start_matches(['T', ',', ' ']);
    if rest.is_empty() {
        return Some(String::new());
    }
    let (hour, rest) = rest.split_once(':')?;
    let (hour, lower) = (hour.parse::<u8>().ok()?, rest.to_ascii_lowercase());
    let (hour, rest) = match (lower.strip_suffix("am"), lower.strip_suffix("pm")) {
        (Some(minutes), _) => (hour % 12, minutes.trim_end()),
        (_, Some(minutes)) => (hour % 12 + 12, minutes.trim_end()),
        _ => (hour, rest),
    };
    Some(format!(" {hour:02}:{rest}"))
}
