//! What a figure means.

use std::ops::Range;

use super::brackets::{Brackets, Called};
use super::names::PartOf;
use super::units::Unit;

/// An exact number, without idle zeros, so that 1,200.50 equals 1200.5.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Decimal {
    digits: i128,
    power: i32,
}

impl Decimal {
    pub fn new(mut digits: i128, mut power: i32) -> Self {
        while digits != 0 && digits % 10 == 0 {
            digits /= 10;
            power += 1;
        }
        Self { digits, power: if digits == 0 { 0 } else { power } }
    }

    pub fn whole(number: u64) -> Self {
        Self::new(number.into(), 0)
    }

    /// `None` if there are too many digits.
    pub fn parse(whole: &str, fraction: &str) -> Option<Self> {
        Some(Self::new(format!("{whole}{fraction}").parse().ok()?, -i32::try_from(fraction.len()).ok()?))
    }

    pub fn scaled(self, power: i32) -> Self {
        Self::new(self.digits, self.power.saturating_add(power))
    }

    pub fn negated(self) -> Self {
        Self { digits: -self.digits, ..self }
    }

    pub fn is_negative(self) -> bool {
        self.digits < 0
    }

    pub fn floor(self) -> Self {
        let divisor = 10i128.checked_pow(self.power.min(0).unsigned_abs()).unwrap_or(i128::MAX);
        Self::new(self.digits / divisor, self.power.max(0))
    }

    pub fn plus(self, other: Self) -> Option<Self> {
        let power = self.power.min(other.power);
        let aligned = |number: Self| number.digits.checked_mul(10i128.checked_pow(number.power.abs_diff(power))?);
        Some(Self::new(aligned(self)?.checked_add(aligned(other)?)?, power))
    }

    pub fn as_u32(self) -> Option<u32> {
        u32::try_from(self.digits).ok()?.checked_mul(10u32.checked_pow(u32::try_from(self.power).ok()?)?)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Value {
    Number(Decimal),
    /// A number that only a translation may take this figure for, such as the 5 of "5 million".
    Loose(Decimal),
    /// A year, a month and a day, with 0 for what is not said.
    Date(u32, u32, u32),
    /// A month and a day that were given without a year, so that a year from elsewhere may go with them.
    Yearless(u32, u32),
    /// Hours and minutes, then seconds if they are said.
    Time(u32, u32, Option<Decimal>),
    /// A version, an address or an identifier.
    Whole(String),
}

impl Value {
    pub fn of(number: u32) -> Self {
        Self::Number(Decimal::whole(number.into()))
    }

    pub fn loose(number: u32) -> Self {
        Self::Loose(Decimal::whole(number.into()))
    }

    pub fn number(&self) -> Option<Decimal> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }
}

/// One figure of a text.
#[derive(Debug, Default)]
pub(super) struct Mention {
    /// In characters.
    pub range: Range<usize>,
    /// What it may mean. One known reading supports it.
    pub readings: Vec<Value>,
    /// What else it supports, as a date supports its year.
    pub implies: Vec<Value>,
    /// Sets of values that support it together.
    pub in_pieces: Vec<Vec<Value>>,
    /// What is left of it in a language whose words we cannot read.
    pub in_any_language: Vec<Value>,
    /// The power of ten that a word such as "million" gave it.
    pub scale: i32,
    pub unit: Unit,
    /// What the letter of "$5m" may mean if it is no scale. That is the unit of the 5, and not of the 5,000,000.
    pub letter: Option<Unit>,
    pub bytes_with_unit: Range<usize>,
    pub brackets: Brackets,
    pub called: Called,
    pub part_of: Option<PartOf>,
    /// Words such as "one" and "first" support a figure, but are too common to need support.
    pub is_claim: bool,
    pub has_digits: bool,
}

impl Mention {
    pub fn new(range: Range<usize>, readings: Vec<Value>) -> Self {
        Self { range, readings, is_claim: true, ..Self::default() }
    }

    /// Words that support `implies` and claim nothing.
    pub fn hint(range: Range<usize>, implies: Vec<Value>) -> Self {
        Self { range, implies, ..Self::default() }
    }

    /// The unit of one of its numbers.
    pub fn unit_of(&self, number: Decimal) -> Unit {
        let first = self.readings.first().and_then(Value::number);
        self.letter.filter(|_| first == Some(number) || first == Some(number.negated())).unwrap_or(self.unit)
    }

    pub fn numbers(&self) -> Vec<Decimal> {
        self.readings.iter().filter_map(Value::number).collect()
    }
}
