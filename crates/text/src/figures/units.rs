//! What a number counts, as far as that tells two equal numbers apart: 5% is not 5 euros, and 5k is not 5M.

use std::ops::Range;

use super::text::{Text, is_letter};
use super::value::{Mention, Value};

pub(super) const CURRENCY_SIGNS: &str = "$€£¥￥₹₩";
const CURRENCY_CODES: &[&str] = &["usd", "eur", "gbp", "cny", "rmb", "jpy", "chf", "cad", "aud", "inr"];
const CURRENCY_WORDS: &[&str] =
    &["euro", "euros", "dollar", "dollars", "yuan", "yen", "元", "美元", "欧元", "英镑", "日元"];
const PERCENT_WORDS: &[&str] = &["%", "percent", "per cent", "percentage", "个百分点"];
const TIME_WORDS: &[&str] =
    &["seconds", "minutes", "hours", "days", "weeks", "months", "years", "秒", "分钟", "小时", "天", "个月"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Unit {
    /// It goes with any other, since a table or a range states its unit once.
    #[default]
    Unsaid,
    Percent,
    Money,
    Time,
    /// The power of ten of a letter, as in "5k". It is the unit of the 5, and not of the 5,000.
    Letter(i32),
    /// A fraction after a name, which may be a version. Python 3.10 is not Python 3.1.
    Version {
        ends_in_zero: bool,
    },
}

impl Unit {
    pub const ALL: [Self; 10] = [
        Self::Unsaid,
        Self::Percent,
        Self::Money,
        Self::Time,
        Self::Letter(3),
        Self::Letter(6),
        Self::Letter(9),
        Self::Letter(12),
        Self::Version { ends_in_zero: false },
        Self::Version { ends_in_zero: true },
    ];

    /// The unit that stands beside a number whose sign is not yet read, and the characters of the two together.
    pub fn of(text: &Text, mention: &Mention) -> (Self, Range<usize>) {
        let (start, end) = (mention.range.start, mention.range.end);
        if !matches!(mention.readings.first(), Some(Value::Number(_) | Value::Whole(_))) {
            return (Self::Unsaid, start..end);
        }
        let (before, after) = (start - usize::from(text.before(start) == ' '), end + usize::from(text.at(end) == ' '));
        let leading = |words: &[&str]| text.take_back(before, words).map(|unit| unit..end);
        let trailing = |words: &[&str]| text.take_any(after, words).map(|unit| start..unit);
        let money = || {
            let signed = CURRENCY_SIGNS.contains(text.before(start)).then(|| start - 1..end);
            signed
                .or_else(|| leading(CURRENCY_CODES))
                .or_else(|| trailing(CURRENCY_CODES))
                .or_else(|| trailing(CURRENCY_WORDS))
        };
        if let Some(power) = letter_scale(text, end).filter(|_| mention.has_digits && mention.scale == 0) {
            (Self::Letter(power), start..text.run(end, is_letter))
        } else if let Some(both) = trailing(PERCENT_WORDS).or_else(|| leading(&["百分之"])) {
            (Self::Percent, both)
        } else if let Some(both) = money() {
            (Self::Money, both)
        } else if let Some(both) = trailing(TIME_WORDS) {
            (Self::Time, both)
        } else if mention.scale == 0 && (start..end).any(|at| text.at(at) == '.') && follows_name(text, before) {
            (Self::Version { ends_in_zero: text.before(end) == '0' }, start..end)
        } else {
            (Self::Unsaid, start..end)
        }
    }

    pub fn goes_with(self, other: Self) -> bool {
        match (self, other) {
            (Self::Version { .. }, Self::Version { .. }) => self == other,
            (Self::Unsaid | Self::Version { .. }, _) | (_, Self::Unsaid | Self::Version { .. }) => true,
            // "30m" may be minutes.
            (Self::Letter(6), Self::Time) | (Self::Time, Self::Letter(6)) => true,
            _ => self == other,
        }
    }
}

/// The power of ten that the letter at `at` may stand for.
pub(super) fn letter_scale(text: &Text, at: usize) -> Option<i32> {
    let letters = [("k", 3), ("m", 6), ("mm", 6), ("b", 9), ("t", 12)];
    letters.into_iter().find(|(letter, _)| text.take(at, letter).is_some()).map(|(_, power)| power)
}

fn follows_name(text: &Text, name_end: usize) -> bool {
    let mut letters = (0..name_end).rev().take_while(|at| is_letter(text.at(*at)));
    letters.any(|at| text.is_capital(at)) || text.take_back(name_end, &["v", "version", "版本"]).is_some()
}
