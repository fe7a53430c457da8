//! Finds numbers in an answer that nothing supports.

use std::collections::HashSet;

use super::fold::plain_form;

/// In an answer, Chinese numerals count as a number only before one of these: 一 and 十 are words too.
const CHINESE_UNITS: &str = "年月日号天周元人次倍岁台件个份名家条项秒米斤吨公小美万亿";

/// Words that multiply the number before them.
const SCALES: [(&str, f64); 5] = [("万亿", 1e12), ("万", 1e4), ("亿", 1e8), (" million", 1e6), (" billion", 1e9)];

/// The numbers of `answer`, as written there, that are in none of the `support` texts.
pub(crate) fn unsupported<'a>(answer: &str, support: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let claimed: Vec<_> =
        answer.lines().map(without_list_marker).flat_map(numbers).filter(|number| number.is_claim).collect();
    if claimed.is_empty() {
        return Vec::new();
    }
    let mut known: HashSet<String> = support.into_iter().flat_map(numbers).map(|number| number.value).collect();
    claimed.into_iter().filter(|number| known.insert(number.value.clone())).map(|number| number.written).collect()
}

fn without_list_marker(line: &str) -> &str {
    let line = line.trim_start();
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let marker = [". ", ") ", "、"].into_iter().find_map(|marker| rest.strip_prefix(marker));
    marker.filter(|_| line.len() - rest.len() <= 2).unwrap_or(line)
}

struct Number {
    written: String,
    /// Without separators and idle zeros, so that 1,200.50 equals 1200.5.
    value: String,
    is_claim: bool,
}

fn numbers(text: &str) -> Vec<Number> {
    // Only digits are made plain: a full-width comma parts two numbers.
    let chars: Vec<char> = text.chars().map(|c| if c.is_numeric() { plain_form(c) } else { c }).collect();
    let mut found = Vec::new();
    let mut at = 0;
    while at < chars.len() {
        // In 百分之五十, "fifty percent", the 百 is no number.
        let is_percent = chars[at..].starts_with(&['百', '分', '之']);
        at += if is_percent { 3 } else { 0 };
        let rest = &chars[at..];
        let numerals = rest.iter().take_while(|c| chinese_numeral(**c).is_some()).count();
        let length = arabic_length(rest).max(numerals);
        if length == 0 {
            at += 1;
            continue;
        }
        let mut number = if numerals > 0 {
            let value = chinese_value(&rest[..length]);
            let has_unit = is_percent || rest.get(length).is_some_and(|unit| CHINESE_UNITS.contains(*unit));
            let follows_digits = at > 0 && chars[at - 1].is_ascii_digit();
            Number {
                written: rest[..length].iter().collect(),
                value: value.to_string(),
                is_claim: value > 1 && has_unit && !follows_digits,
            }
        } else {
            let written: String = rest[..length].iter().collect();
            let plain = written.replace(',', "");
            let plain = if plain.contains('.') { plain.trim_end_matches('0').trim_end_matches('.') } else { &plain };
            Number { value: plain.trim_start_matches('0').to_owned(), written, is_claim: true }
        };
        let follows = |word: &str| rest[length..].iter().copied().take(word.chars().count()).eq(word.chars());
        if let (Some((word, scale)), Ok(value)) =
            (SCALES.iter().find(|(word, _)| follows(word)), number.value.parse::<f64>())
        {
            number.written += word;
            number.value = format!("{:.0}", value * scale);
        }
        found.push(number);
        at += length;
    }
    found
}

/// The length of the number that `chars` starts with, such as 1,200.50.
fn arabic_length(chars: &[char]) -> usize {
    let digits = |from: usize| chars.iter().skip(from).take_while(|c| c.is_ascii_digit()).count();
    let mut length = digits(0);
    while length > 0 && chars.get(length) == Some(&',') && digits(length + 1) == 3 {
        length += 4;
    }
    if length > 0 && chars.get(length) == Some(&'.') && digits(length + 1) > 0 {
        length += 1 + digits(length + 1);
    }
    length
}

fn chinese_numeral(c: char) -> Option<u64> {
    Some(match c {
        '〇' | '零' => 0,
        '一' => 1,
        '二' | '两' => 2,
        '三' => 3,
        '四' => 4,
        '五' => 5,
        '六' => 6,
        '七' => 7,
        '八' => 8,
        '九' => 9,
        '十' => 10,
        '百' => 100,
        '千' => 1_000,
        _ => return None,
    })
}

/// Reads both 三百二十 and 二〇二四.
fn chinese_value(numerals: &[char]) -> u64 {
    let (total, digits) =
        numerals.iter().filter_map(|c| chinese_numeral(*c)).fold((0u64, 0u64), |(total, digits), numeral| {
            if numeral < 10 {
                (total, digits.saturating_mul(10).saturating_add(numeral))
            } else {
                (total.saturating_add(digits.max(1).saturating_mul(numeral)), 0)
            }
        });
    total.saturating_add(digits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_each_number_that_the_support_lacks_once() {
        assert_eq!(unsupported("10 years, so 10, not 40", ["Kept for 400 days."]), ["10", "40"]);
        assert_eq!(unsupported("保存十年", ["保存400天"]), ["十"]);
    }

    #[test]
    fn a_scale_is_part_of_its_number() {
        assert_eq!(
            unsupported("8亿元，80000元，0.08 million，十二个月，百分之五十", ["8万元"]),
            ["8亿", "十二", "五十"]
        );
    }

    #[test]
    fn another_spelling_of_a_number_supports_it() {
        let answer = "1. $1200.5 on 3 March\n2. ４００ days, 三百二十元, 8万元, 十分好";
        assert_eq!(unsupported(answer, ["1,200.50 due 2024-03-01", "400天，320元，八万"]), [""; 0]);
    }
}
