//! Compares figures by what they mean, not by how they are written.

mod brackets;
mod calendar;
mod chinese;
mod day;
mod digits;
mod names;
mod scales;
mod scan;
#[cfg(test)]
mod tests;
mod text;
mod units;
mod value;
mod words;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use brackets::Brackets;
pub(crate) use day::days_at_start;
use names::PartOf;
pub(crate) use scales::statement as stated_scale;
pub(crate) use units::CURRENCY_SIGNS;
use units::Unit;
use value::{Decimal, Mention, Value};

use crate::has_extension;
use crate::markup::{Dialect, as_read};
use crate::quotes::cues::without_cue_names;

/// How far above a row its table may state its unit.
const UNIT_REACH: usize = 6_000;

/// The figures of some texts: numbers, dates, times, versions and addresses.
///
/// ```
/// use delegate_text::figures::Figures;
///
/// let known = Figures::of(["Forty orders on 2024-03-01 came to 8万元."]);
/// let missing = known.missing("40 orders on 2 March came to 80,000 yuan.");
/// assert_eq!(missing[0].written, "2 March");
/// assert_eq!(missing.len(), 1);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Figures {
    known: HashSet<Value>,
    /// Each way in which a known number was written.
    uses: HashMap<Decimal, Vec<(Unit, Brackets)>>,
    /// The letters of each name with digits, such as the "gpt" of GPT-4.
    names: HashSet<String>,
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
        scan::each_figure(text, |mention, _| self.add_mention(mention));
    }

    fn add_mention(&mut self, mention: Mention) {
        for number in mention.readings.iter().chain(&mention.implies).filter_map(Value::number) {
            self.add_number(number, mention.unit_of(number), mention.brackets);
        }
        if let Some(PartOf::Name(letters, _)) = mention.part_of {
            self.names.insert(letters);
        }
        self.known.extend(mention.readings.into_iter().chain(mention.implies));
    }

    fn add_number(&mut self, number: Decimal, unit: Unit, brackets: Brackets) {
        let used = (unit, if number.is_negative() { Brackets::None } else { brackets });
        let uses = self.uses.entry(number).or_default();
        if !uses.contains(&used) {
            uses.push(used);
        }
        self.known.insert(Value::Number(number));
    }

    /// Adds what only another spelling of a known text shows. It may have lost a number's unit or its cell.
    fn add_respelled(&mut self, text: &str) {
        scan::each_figure(text, |mention, _| {
            if !self.has_reading(&mention) {
                self.add_mention(mention);
            }
        });
    }

    /// Adds the figures of `text` in the units that `heading` states, such as "(in millions)" or "单位：万元".
    fn add_in_units_of(&mut self, text: &str, heading: &str) {
        for (power, _) in scales::stated(heading) {
            scan::each_figure(text, |mention, _| {
                for number in mention.numbers().into_iter().filter(|_| mention.unit != Unit::PERCENT) {
                    self.add_number(number.scaled(power), mention.unit, mention.brackets);
                }
            });
        }
    }

    /// Adds the figures of a quote, as it is written and as it reads. `source` is the text of the file `name`.
    pub fn add_quote(&mut self, name: &str, source: &str, quote: Range<usize>) {
        let text = &source[quote.clone()];
        let plain = as_read(text, Dialect::of(name));
        self.add(without_cue_names(text).as_deref().unwrap_or(text));
        if plain != text {
            self.add_respelled(&plain);
        }
        let cells = has_extension(name, &["csv"]).then(|| text.replace([',', ';'], "\t"));
        if let Some(cells) = &cells {
            self.add_respelled(cells);
        }

        // A table says its unit and the years of its columns once, above its rows.
        if cells.is_some() || is_row(text) {
            let above = &source[source.floor_char_boundary(quote.start.saturating_sub(UNIT_REACH))..quote.start];
            // A unit further up is another table's.
            let nearest = scales::stated(above).into_iter().map(|(_, word)| word.start).max();
            let heading = nearest.map_or("", |at| &above[above[..at].rfind('\n').unwrap_or(0)..]);
            self.add_in_units_of(text, heading);
            self.add_in_units_of(text, text);
            if let Some(years) = above.lines().rev().find(|line| words::names_years(line)) {
                self.add(years);
            }
        }
    }

    /// How many of `claims` are not among these.
    pub fn lacks(&self, claims: &Claims) -> usize {
        claims.0.iter().filter(|mention| !self.supports(mention)).count()
    }

    /// Adds a number that the caller counted.
    pub fn add_count(&mut self, count: usize) {
        self.known.insert(Value::Number(Decimal::whole(count as u64)));
    }

    /// The figures of `text` that are not among these, in order, with repeats.
    pub fn missing(&self, text: &str) -> Vec<Figure> {
        self.figures_where(text, |mention| !self.supports(mention))
    }

    /// Like [`Figures::missing`], where `text` may be in any other language than these figures were.
    ///
    /// Only figures with digits count, either of `.` and `,` may be the decimal mark, and a month or a
    /// scale that is written as a word may be one that we cannot read.
    pub fn missing_across_languages(&self, text: &str) -> Vec<Figure> {
        self.figures_where(text, |mention| mention.has_digits && !self.loosely_supports(mention))
    }

    fn figures_where(&self, text: &str, is_wanted: impl Fn(&Mention) -> bool) -> Vec<Figure> {
        let mut figures = Vec::new();
        scan::each_figure(text, |mention, mut range| {
            if mention.is_claim && is_wanted(&mention) {
                // Where only the unit is wrong, the number alone would not show what is.
                if self.has_reading(&mention) {
                    range = range.start.min(mention.bytes_with_unit.start)..mention.bytes_with_unit.end;
                }
                if let Some(PartOf::Name(letters, start)) = &mention.part_of
                    && self.names.contains(letters)
                {
                    range.start = *start;
                }
                figures.push(Figure { written: text[range.clone()].to_owned(), range });
            }
        });
        figures
    }

    fn has_reading(&self, mention: &Mention) -> bool {
        mention.readings.iter().any(|reading| self.known.contains(reading))
    }

    fn supports(&self, mention: &Mention) -> bool {
        match &mention.part_of {
            Some(PartOf::Place) => return true,
            // A name needs no support, unless it may be a slip for a known one: GPT-5 for GPT-4.
            Some(PartOf::Name(letters, _)) if !self.names.contains(letters) => return true,
            _ => {}
        }
        let fits = |reading: &Value| reading.number().is_none_or(|number| self.allows(number, mention));
        mention.readings.iter().any(|reading| self.known.contains(reading) && fits(reading)) || self.has_pieces(mention)
    }

    /// Whether a known number may be what `mention` says, which it may unless it only ever had another unit or sign.
    fn allows(&self, number: Decimal, mention: &Mention) -> bool {
        let fits = |(unit, brackets): &(Unit, Brackets)| {
            unit.goes_with(mention.unit_of(number)) && brackets.allow(mention.called)
        };
        self.uses.get(&number).is_none_or(|uses| uses.iter().any(fits))
    }

    fn loosely_supports(&self, mention: &Mention) -> bool {
        let mut numbers = mention.readings.iter().filter_map(Value::number);
        self.has_reading(mention)
            || self.has_pieces(mention)
            || numbers.any(|number| self.known.contains(&Value::Loose(number)))
            || self.has_all(&mention.in_any_language)
    }

    fn has_pieces(&self, mention: &Mention) -> bool {
        mention.in_pieces.iter().any(|pieces| self.has_all(pieces))
    }

    fn has_all(&self, values: &[Value]) -> bool {
        !values.is_empty() && values.iter().all(|value| self.known.contains(value))
    }
}

/// The figures of a text, read once to be looked for in many places.
pub struct Claims(Vec<Mention>);

impl Claims {
    /// The figures that `text` states.
    pub fn of(text: &str) -> Self {
        let mut claims = Vec::new();
        scan::each_figure(text, |mention, _| claims.extend(Some(mention).filter(|mention| mention.is_claim)));
        Self(claims)
    }

    /// Whether there is nothing to check, not even a name with digits.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Whether a line of `text` has cells or ends in a number, as a table's row does and a sentence does not.
fn is_row(text: &str) -> bool {
    let ends_in_number =
        |line: &str| line.trim_end_matches([' ', ')', '%', '—']).ends_with(|c: char| c.is_ascii_digit());
    text.lines().any(|line| line.trim().contains(['\t', '|']) || ends_in_number(line))
}
