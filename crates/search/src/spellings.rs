//! Terms that are written in several ways: `1250000` and `1,250,000`, or `US` and `U.S.`

use std::ops::Range;

use crate::terms::is_stop_word;

/// Whether only its capitals tell `word` from a stop word, as with `US` and `IT`.
pub(crate) fn is_acronym_like_a_stop_word(word: &str) -> bool {
    word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_uppercase()) && is_stop_word(&word.to_ascii_lowercase())
}

/// `text` without the commas that group the digits of its numbers.
pub(crate) fn ungrouped(text: &str) -> String {
    let is_grouped = |number: &str| with_groups(&number.replace(',', "")).is_some_and(|grouped| grouped == number);
    let mut plain = String::new();
    for stretch in text.split_inclusive(|c: char| !c.is_ascii_digit() && c != ',') {
        let number = stretch.trim_matches(|c: char| !c.is_ascii_digit());
        plain +=
            &if is_grouped(number) { stretch.replace(number, &number.replace(',', "")) } else { stretch.to_owned() };
    }
    plain
}

/// `digits` with a comma before each three, if it is a number that has more.
pub(crate) fn with_groups(digits: &str) -> Option<String> {
    if digits.len() <= 3 || digits.starts_with('0') || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let mut grouped = String::new();
    for (position, digit) in digits.char_indices() {
        if position > 0 && (digits.len() - position).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    Some(grouped)
}

/// Whether `found`, which is `wanted` in some letter case, is neither a stop word nor a part of a longer number.
pub(crate) fn fits(wanted: &str, text: &str, found: Range<usize>) -> bool {
    if !wanted.contains(',') {
        return text[found] == *wanted || !is_acronym_like_a_stop_word(wanted);
    }
    let (before, after) = text.as_bytes().split_at(found.start);
    !matches!(before, [.., b'0'..=b'9', b',']) && !matches!(after[found.len()..], [b',', b'0'..=b'9', ..])
}

/// `US` as `U.S`.
pub(crate) fn with_dots(acronym: &str) -> String {
    acronym.chars().map(String::from).collect::<Vec<_>>().join(".")
}
