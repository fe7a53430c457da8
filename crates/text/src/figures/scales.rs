//! The scale that a table states once for all its numbers, such as "(in millions)" or "单位：万元".

use std::ops::Range;

use super::chinese::is_chinese_numeral;
use super::text::is_letter;
use super::units::ends_in_currency;

/// A power of ten, the words that state it, and those that do so only after a currency or "in".
const STATEMENTS: [(i32, &[&str], &[&str]); 5] = [
    (3, &["thousands", "000s", "'000", "’000", "‘000", "千元"], &["thousand", "000", "k"]),
    (4, &["万元", "万美元", "万股"], &[]),
    (6, &["millions", "百万"], &["million", "mn", "m"]),
    (8, &["亿元", "亿美元"], &[]),
    (9, &["billions"], &["billion", "bn"]),
];

/// Each power of ten that `heading` may state, and the bytes of its word.
pub(super) fn stated(heading: &str) -> Vec<(i32, Range<usize>)> {
    let (heading, mut stated) = (heading.to_ascii_lowercase(), Vec::new());
    for (power, alone, after_currency) in STATEMENTS {
        for (at, word) in alone.iter().flat_map(|word| heading.match_indices(word)) {
            let before = heading[..at].trim_end_matches(' ');
            // "5万元" is an amount, and "2019 $'000" a heading.
            if !before.ends_with(|c: char| c.is_numeric() || is_chinese_numeral(c)) {
                stated.push((power, at..at + word.len()));
            }
        }
        for (at, word) in after_currency.iter().flat_map(|word| heading.match_indices(word)) {
            let before = heading[..at].trim_end_matches([' ', '\'', '’']);
            let follows_in = || word.len() > 3 && before.rsplit(|c| !is_letter(c)).next() == Some("in");
            let goes_on = heading[at + word.len()..].starts_with(|c: char| is_letter(c) || c.is_ascii_digit());
            if !goes_on && (ends_in_currency(before) || follows_in()) {
                stated.push((power, at..at + word.len()));
            }
        }
    }
    stated
}

/// The words in which a line states a scale: their brackets, or else their clause. "Millions of people" states none.
pub(crate) fn statement(line: &str) -> Option<Range<usize>> {
    stated(line).into_iter().find_map(|(_, word)| {
        let (before, after) = (&line[..word.start], &line[word.end..]);
        let open = before.rfind(['(', '（']).filter(|open| !before[*open..].contains([')', '）']));
        if let Some((open, (close, bracket))) = open.zip(after.match_indices([')', '）']).next()) {
            return Some(open..word.end + close + bracket.len());
        }
        let is_end = |c: char| ",;|\t\"，；。".contains(c);
        let start = before.trim_end_matches(|c| !is_end(c)).len();
        let start = stops(before).last().map_or(start, |stop| start.max(stop + 2));
        let rest = after.split(is_end).next().unwrap_or_default();
        let rest = rest[..stops(rest).next().unwrap_or(rest.len())].trim_end_matches([' ', '.', ':', '：', '*', '_']);
        let counts_other_things = rest.starts_with(" of ") && !ends_in_currency(&rest.to_ascii_lowercase());
        (!counts_other_things).then(|| word.start - before[start..].trim_start().len()..word.end + rest.len())
    })
}

/// Where sentences end, which they do not after "U.S.".
fn stops(text: &str) -> impl Iterator<Item = usize> {
    text.match_indices(". ").map(|(at, _)| at).filter(|at| !text[..*at].ends_with(char::is_uppercase))
}
