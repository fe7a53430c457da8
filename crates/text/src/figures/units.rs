//! What a number counts, which tells two equal numbers apart: 30 days are not 30 months, and 5k is not 5M.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use super::text::{Text, is_letter};
use super::value::{Mention, Value};

pub(crate) const CURRENCY_SIGNS: &str = "$€£¥￥₹₩";

/// The names of each currency, which may stand on either side of an amount. `_` is a space.
const CURRENCIES: [&str; 13] = [
    "$ us$ usd dollar us_dollar u.s._dollar 美元 美金",
    "$ c$ ca$ cad dollar canadian_dollar 加元",
    "$ a$ au$ aud dollar australian_dollar 澳元",
    "$ hk$ hkd dollar 港元 港币 元",
    "$ s$ sgd dollar 新元",
    "$ nt$ twd dollar 新台币 元",
    "€ eur euro 欧元 歐元",
    "£ gbp pound 英镑 英鎊",
    "¥ ￥ cny rmb yuan 人民币 元",
    "¥ ￥ jpy yen 日元 円",
    "chf franc swiss_franc 瑞士法郎 法郎",
    "₹ inr rupee 卢比",
    "₩ krw 韩元",
];

/// The names of each other unit. A name with several meanings, such as "m", is in each of their rows.
const MEASURES: [&str; 39] = [
    "% percent per_cent percentage 个百分点",
    "k",
    "m mm",
    "b",
    "t",
    "ns nanosecond 纳秒",
    "µs μs microsecond 微秒",
    "ms millisecond 毫秒",
    "s sec second 秒",
    "m min minute 分钟 分鐘",
    "h hr hour 小时 个小时 小時",
    "d day business_day working_day calendar_day 天 个工作日 个自然日",
    "w wk week 周 星期 个星期",
    "m mo month calendar_month 个月 個月",
    "y yr year 年 周年 岁 周岁",
    "µg μg mcg microgram 微克",
    "mg milligram 毫克",
    "g gram 克",
    "kg kilo kilogram 千克 公斤",
    "t ton tonne 吨",
    "lb pound 磅",
    "oz ounce 盎司",
    "mm millimetre millimeter 毫米",
    "cm centimetre centimeter 厘米",
    "m metre meter 米 公尺",
    "k km kilometre kilometer 千米 公里",
    "ft foot feet 英尺",
    "mi mile 英里",
    "ml millilitre milliliter 毫升",
    "l litre liter 升",
    "b byte 字节",
    "k kb kib kilobyte",
    "m mb mib megabyte 兆字节",
    "g gb gib gigabyte",
    "t tb tib terabyte",
    "w watt 瓦",
    "kw kilowatt 千瓦",
    "°c ℃ 摄氏度",
    "°f ℉ 华氏度",
];

/// Each name with a bit for each of its rows.
type Names = Vec<(String, u64)>;

/// By their first and by their last character, the longest first.
static TRAILING: LazyLock<HashMap<char, Names>> =
    LazyLock::new(|| index(CURRENCIES.iter().chain(&MEASURES), |name| name.chars().next()));
static LEADING: LazyLock<HashMap<char, Names>> = LazyLock::new(|| index(CURRENCIES.iter(), |name| name.chars().last()));

/// The first row of [`MEASURES`].
const PERCENT: u64 = 1 << CURRENCIES.len();

fn index<'a>(rows: impl Iterator<Item = &'a &'a str>, key: fn(&str) -> Option<char>) -> HashMap<char, Names> {
    let mut meanings = HashMap::<String, u64>::new();
    for (row, names) in rows.enumerate() {
        for name in names.split(' ').map(|name| name.replace('_', " ")) {
            let plural = (name.len() > 1 && name.ends_with(is_letter)).then(|| format!("{name}s"));
            for name in plural.into_iter().chain([name]) {
                *meanings.entry(name).or_default() |= 1 << row;
            }
        }
    }
    let mut index = HashMap::<char, Names>::new();
    for (name, rows) in meanings {
        index.entry(key(&name).unwrap_or_default()).or_default().push((name, rows));
    }
    index.values_mut().for_each(|names| names.sort_by_key(|(name, _)| std::cmp::Reverse(name.len())));
    index
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Unit {
    /// It goes with any other, since a table states its unit once.
    #[default]
    Unsaid,
    /// A bit for each currency and measure that it may be.
    OneOf(u64),
    /// A fraction after a name, which may be a version. Python 3.10 is not Python 3.1.
    Version { ends_in_zero: bool },
}

impl Unit {
    pub const PERCENT: Self = Self::OneOf(PERCENT);

    pub fn goes_with(self, other: Self) -> bool {
        match (self, other) {
            (Self::Version { .. }, Self::Version { .. }) => self == other,
            (Self::OneOf(one), Self::OneOf(other)) => one & other != 0,
            _ => true,
        }
    }
}

/// Gives a number whose sign is not yet read the unit that stands beside it. Returns the characters of both.
pub(super) fn read(text: &Text, mention: &mut Mention) -> Range<usize> {
    let (start, mut end) = (mention.range.start, mention.range.end);
    if !matches!(mention.readings.first(), Some(Value::Number(_) | Value::Whole(_))) {
        return start..end;
    }
    if letter_scale(text, end).is_some() && mention.has_digits && mention.scale == 0 {
        mention.letter = trailing(text, end).map(|(rows, _)| Unit::OneOf(rows));
        end = text.run(end, is_letter);
    }
    // In "5 EUR 6 USD" there is no telling which side is meant, so both count.
    let (before, with_unit_start) = leading(text, start).unwrap_or((0, start));
    let (after, with_unit_end) = trailing(text, end).unwrap_or((0, end));
    let is_fraction = mention.scale == 0 && (start..end).any(|at| text.at(at) == '.');
    if before | after != 0 {
        mention.unit = Unit::OneOf(before | after);
    } else if is_fraction && mention.letter.is_none() && follows_name(text, start) {
        mention.unit = Unit::Version { ends_in_zero: text.before(end) == '0' };
    }
    with_unit_start..with_unit_end
}

/// The meanings and the start of the unit before a number, as in "EUR 5" and "$(5)".
fn leading(text: &Text, start: usize) -> Option<(u64, usize)> {
    if let Some(start) = text.take_back(start, &["百分之"]) {
        return Some((PERCENT, start));
    }
    let end = start - (0..start).rev().take(3).take_while(|at| " \u{A0}(-".contains(text.at(*at))).count();
    let names = LEADING.get(&text.before(end))?;
    names.iter().find_map(|(name, rows)| Some((*rows, text.take_back(end, &[name])?)))
}

/// The meanings and the end of the unit after a number, as in "30-day", "**30** days" and "(30) days".
fn trailing(text: &Text, end: usize) -> Option<(u64, usize)> {
    let end = text.run(end, |c| "*`)".contains(c));
    let start = end + usize::from(" \u{A0}-".contains(text.at(end)));
    let names = TRAILING.get(&text.at(start))?;
    let (rows, end) = names.iter().find_map(|(name, rows)| Some((*rows, text.take(start, name)?)))?;
    // In "5 $10" the sign is the next number's, and "5 m2" are no metres.
    (start == end - 1 && text.before(start).is_ascii_digit() || !text.at(end).is_ascii_digit()).then_some((rows, end))
}

/// Whether a text in lower case ends in the name of a currency.
pub(super) fn ends_in_currency(text: &str) -> bool {
    let is_last_word = |name: &str| {
        text.strip_suffix(name).is_some_and(|before| !(before.ends_with(is_letter) && name.starts_with(is_letter)))
    };
    let names = text.chars().last().and_then(|last| LEADING.get(&last));
    names.is_some_and(|names| names.iter().any(|(name, _)| is_last_word(name)))
}

/// The power of ten that the letter at `at` may stand for.
pub(super) fn letter_scale(text: &Text, at: usize) -> Option<i32> {
    let letters = [("k", 3), ("m", 6), ("mm", 6), ("b", 9), ("t", 12)];
    letters.into_iter().find(|(letter, _)| text.take(at, letter).is_some()).map(|(_, power)| power)
}

fn follows_name(text: &Text, start: usize) -> bool {
    let name_end = start - usize::from(text.before(start) == ' ');
    let mut letters = (0..name_end).rev().take_while(|at| is_letter(text.at(*at)));
    letters.any(|at| text.is_capital(at)) || text.take_back(name_end, &["v", "version", "版本"]).is_some()
}
