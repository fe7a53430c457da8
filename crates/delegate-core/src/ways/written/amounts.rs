//! Compares numbers and scales that are written in words, which we can read in English and in Chinese.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use crate::{Figure, Figures};

const ENGLISH_WORDS: [&str; 12] =
    ["the", "and", "with", "that", "this", "you", "your", "are", "were", "from", "it", "has"];

const SCALES: [&str; 6] = ["thousand", "million", "billion", "trillion", "万", "亿"];

/// How the word for a number may end.
const NUMBER_ENDS: [&str; 16] = [
    "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve", "teen", "ty",
    "hundred", "thousand",
];
const NUMERALS: &str = "一二两三四五六七八九十百千万亿壹贰叁肆伍陆柒捌玖拾佰仟";

const MONEY: &str = "dollar euro pound yuan 元 美元 欧元 英镑";

/// The names of each unit. Elsewhere, number words come and go too freely in a translation to be compared.
const UNITS: [&str; 7] =
    [MONEY, "minute 分钟", "hour 小时 个小时", "day 天 个工作日", "week 周 个星期", "month 个月", "year 年"];

static ANY_UNIT: LazyLock<Option<AhoCorasick>> =
    LazyLock::new(|| AhoCorasick::new(UNITS.iter().flat_map(|names| names.split(' '))).ok());

/// Whether a text is in Chinese or in English.
pub(super) fn can_be_read(text: &str) -> bool {
    if text.contains(|c| matches!(c, '\u{4E00}'..='\u{9FFF}')) {
        return !text.contains(|c| matches!(c, '\u{3040}'..='\u{30FF}'));
    }
    let is_english = |word: &str| ENGLISH_WORDS.iter().any(|known| known.eq_ignore_ascii_case(word));
    let (all, english) = (text.split(' ').count(), text.split(' ').filter(|word| is_english(word)).count());
    english * 16 >= all
}

/// A figure such as 4.2 billion, of which only the digits are among those `known` from the new text.
pub(super) fn without_its_scale(source: &str, written: &str, known: &Figures) -> Option<String> {
    if !SCALES.iter().any(|scale| source.contains(scale)) || !can_be_read(written) {
        return None;
    }
    let has_scale = |figure: &String| {
        figure.starts_with(|c: char| c.is_ascii_digit()) && SCALES.iter().any(|scale| figure.ends_with(scale))
    };
    known.missing(source).into_iter().map(|figure| figure.written).find(has_scale)
}

/// An amount in words, such as thirty days, for which the new text has another amount of that unit.
pub(super) fn changed_in_words(source: &str, written: &str) -> Option<String> {
    if !may_have_one(source) || !can_be_read(written) {
        return None;
    }
    let added = Figures::of([source]).missing(written);
    // A currency may stand before its amount, or be a sign.
    let is_replaced = |unit: &str| added.iter().any(|new| unit_after(written, new).unwrap_or(MONEY) == unit);
    let is_changed = |figure: &Figure| {
        !figure.written.contains(|c: char| c.is_ascii_digit()) && unit_after(source, figure).is_some_and(is_replaced)
    };
    Figures::of([written]).missing(source).into_iter().find(is_changed).map(|figure| figure.written)
}

/// A quick test that spares most segments the reading of their figures.
fn may_have_one(text: &str) -> bool {
    ANY_UNIT.iter().flat_map(|units| units.find_iter(text)).any(|unit| {
        let before = text[..unit.start()].trim_end_matches([' ', '-']);
        let ends_with = |end: &&str| {
            let start = before.len().saturating_sub(end.len());
            before.as_bytes()[start..].eq_ignore_ascii_case(end.as_bytes())
        };
        before.ends_with(|c| NUMERALS.contains(c)) || NUMBER_ENDS.iter().any(ends_with)
    })
}

fn unit_after(text: &str, figure: &Figure) -> Option<&'static str> {
    let after = text[figure.range.end..].trim_start_matches([' ', '-']);
    UNITS.into_iter().find(|names| names.split(' ').any(|name| after.starts_with(name)))
}
