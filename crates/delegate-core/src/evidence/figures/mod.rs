//! Compares figures by what they mean, not by how they are written.

mod calendar;
mod chinese;
mod digits;
mod scan;
#[cfg(test)]
mod tests;
mod text;
mod units;
mod value;
mod words;

use std::collections::HashSet;
use std::ops::Range;

use units::Unit;
use value::{Decimal, Found, Value};

use super::cues::without_cue_names;
use super::markup::{Dialect, as_read};
use crate::Passage;

/// How far above a row its table may state its unit.
const UNIT_REACH: usize = 6_000;

/// The figures of some texts: numbers, dates, times, versions and addresses.
///
/// ```
/// use delegate_core::Figures;
///
/// let known = Figures::of(["Forty orders on 2024-03-01 came to 8万元."]);
/// let missing = known.missing("40 orders on 2 March came to 80,000 yuan.");
/// assert_eq!(missing[0].written, "2 March");
/// assert_eq!(missing.len(), 1);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Figures {
    known: HashSet<Value>,
    /// Each unit that a known number came with.
    units: HashSet<(Decimal, Unit)>,
}

/// A figure as it stands in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Figure {
    /// The text's own characters.
    pub written: String,
    /// Where they stand, in bytes.
    pub range: Range<usize>,
}

impl Figures {
    /// Reads every figure of `texts`.
    pub fn of<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let mut figures = Self::default();
        for text in texts {
            figures.add(text);
        }
        figures
    }

    /// Adds the figures of one more text.
    pub fn add(&mut self, text: &str) {
        scan::each_figure(text, |found, _| {
            let numbers = found.readings.iter().chain(&found.implies).filter_map(Value::number);
            self.units.extend(numbers.map(|number| (number, found.unit_of(number))));
            self.known.extend(found.readings.into_iter().chain(found.implies));
        });
    }

    /// Adds the figures of `text` in the units that `heading` states, such as "(in millions)" or "单位：万元".
    fn add_in_units_of(&mut self, text: &str, heading: &str) {
        let powers = words::stated_scales(heading);
        if powers.is_empty() {
            return;
        }
        scan::each_figure(text, |found, _| {
            for number in found.readings.iter().filter_map(Value::number) {
                self.known.extend(powers.iter().map(|power| Value::Number(number.scaled(*power))));
            }
        });
    }

    /// Adds the figures of a quote as it is written and as it reads, and of what it stands under.
    pub(crate) fn add_passage(&mut self, quote: &Passage) {
        let (text, name) = (quote.text(), quote.name());
        let plain = as_read(text, Dialect::of(name));
        self.add(without_cue_names(text).as_deref().unwrap_or(text));
        if plain != text {
            self.add(&plain);
        }
        if name.to_ascii_lowercase().ends_with(".csv") {
            self.add(&text.replace([',', ';'], "\t"));
        }
        self.add(&quote.under().unwrap_or_default());

        // A table says its unit and the years of its columns once, above its rows.
        if is_row(text) {
            let whole = quote.in_whole();
            let above = &whole.source.text()[..whole.range.start];
            let above = &above[above.floor_char_boundary(above.len().saturating_sub(UNIT_REACH))..];
            self.add_in_units_of(text, above);
            if let Some(years) = above.lines().rev().find(|line| words::names_years(line)) {
                self.add(years);
            }
        }
    }

    /// How many of `claims` are not among these.
    pub(super) fn lacks(&self, claims: &Claims) -> usize {
        claims.0.iter().filter(|found| !self.supports(found)).count()
    }

    /// Adds a number that the caller counted.
    pub fn add_count(&mut self, count: usize) {
        self.known.insert(Value::Number(Decimal::whole(count as u64)));
    }

    /// The figures of `text` that are not among these, in order, with repeats.
    pub fn missing(&self, text: &str) -> Vec<Figure> {
        self.figures_where(text, |found| !self.supports(found))
    }

    /// Like [`Figures::missing`], where `text` may be in any other language than these figures were.
    ///
    /// Only figures with digits count, either of `.` and `,` may be the decimal mark, and a month or a
    /// scale that is written as a word may be one that we cannot read.
    pub fn missing_across_languages(&self, text: &str) -> Vec<Figure> {
        self.figures_where(text, |found| found.has_digits && !self.loosely_supports(found))
    }

    fn figures_where(&self, text: &str, is_wanted: impl Fn(&Found) -> bool) -> Vec<Figure> {
        let mut figures = Vec::new();
        scan::each_figure(text, |found, mut range| {
            if found.is_claim && is_wanted(&found) {
                // Where only the unit is wrong, the number alone would not show what is.
                if self.has_reading(&found) {
                    range = range.start.min(found.bytes_with_unit.start)..found.bytes_with_unit.end;
                }
                figures.push(Figure { written: text[range.clone()].to_owned(), range });
            }
        });
        figures
    }

    fn has_reading(&self, found: &Found) -> bool {
        found.readings.iter().any(|reading| self.known.contains(reading))
    }

    fn supports(&self, found: &Found) -> bool {
        let fits = |reading: &Value| reading.number().is_none_or(|number| self.allows(number, found.unit_of(number)));
        found.readings.iter().any(|reading| self.known.contains(reading) && fits(reading)) || self.has_pieces(found)
    }

    /// Whether `number` may be in `unit`, which it may unless it only ever came with others.
    fn allows(&self, number: Decimal, unit: Unit) -> bool {
        let mut known = Unit::ALL.into_iter().filter(|known| self.units.contains(&(number, *known))).peekable();
        unit == Unit::Unsaid || known.peek().is_none() || known.any(|known| known.goes_with(unit))
    }

    fn loosely_supports(&self, found: &Found) -> bool {
        let mut numbers = found.readings.iter().filter_map(Value::number);
        self.has_reading(found)
            || self.has_pieces(found)
            || numbers.any(|number| self.known.contains(&Value::Loose(number)))
            || self.has_all(&found.in_any_language)
    }

    fn has_pieces(&self, found: &Found) -> bool {
        found.in_pieces.iter().any(|pieces| self.has_all(pieces))
    }

    fn has_all(&self, values: &[Value]) -> bool {
        !values.is_empty() && values.iter().all(|value| self.known.contains(value))
    }
}

/// The figures of a text, read once to be looked for in many places.
pub(super) struct Claims(Vec<Found>);

impl Claims {
    pub fn of(text: &str) -> Self {
        let mut claims = Vec::new();
        scan::each_figure(text, |found, _| claims.extend(Some(found).filter(|found| found.is_claim)));
        Self(claims)
    }
}

/// Whether a line of `text` ends in a number, as a table's row does and a sentence does not.
fn is_row(text: &str) -> bool {
    text.lines()
        .any(|line| line.trim_end_matches([' ', '|', ')', '%', '\t', '—']).ends_with(|c: char| c.is_ascii_digit()))
}
