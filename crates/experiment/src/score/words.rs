//! Compares short texts by their words.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

/// Lower-case words, numbers without their grouping, and single Chinese, Japanese or Korean characters.
pub(super) fn words(text: &str) -> Vec<String> {
    // The full-width comma never groups digits, and must not become one that does.
    let chars: Vec<char> = text.replace('，', " ").nfkc().flat_map(char::to_lowercase).collect();
    let digits_from = |at: usize| chars[at..].iter().take(4).take_while(|c| c.is_ascii_digit()).count();
    let is_letter = |c: char| c.is_alphabetic() && c < '\u{2E80}';
    let mut words: Vec<String> = Vec::new();
    let mut last = ' ';
    for (at, &c) in chars.iter().enumerate() {
        let in_number = last.is_ascii_digit();
        if in_number && c == ',' && digits_from(at + 1) == 3 {
            continue;
        }
        let goes_on = (is_letter(last) && is_letter(c))
            || (in_number && (c.is_ascii_digit() || (c == '.' && digits_from(at + 1) > 0)));
        match words.last_mut() {
            Some(word) if goes_on => word.push(c),
            _ if c.is_alphanumeric() => words.push(c.to_string()),
            _ => {}
        }
        last = if goes_on { last } else { c };
    }
    // "14th of March" is "14 March".
    words.dedup_by(|word, before| {
        before.ends_with(|c: char| c.is_ascii_digit()) && ["st", "nd", "rd", "th", "of"].contains(&word.as_str())
    });
    words
}

/// Whether `phrase` stands in `text` as whole words.
pub(super) fn holds(text: &[String], phrase: &str) -> bool {
    let phrase = words(phrase);
    !phrase.is_empty() && text.windows(phrase.len()).any(|window| window == phrase)
}

/// The F1 score of the words that both have, from 0 to 1. Padding an answer lowers it.
pub(super) fn overlap(text: &[String], reference: &str) -> f64 {
    let reference = words(reference);
    let mut balance = HashMap::<&str, (usize, usize)>::new();
    text.iter().for_each(|word| balance.entry(word).or_default().0 += 1);
    reference.iter().for_each(|word| balance.entry(word).or_default().1 += 1);
    let shared: usize = balance.values().map(|&(given, wanted)| given.min(wanted)).sum();
    2.0 * shared as f64 / (text.len() + reference.len()).max(1) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spelling_does_not_matter_and_digits_do() {
        for (text, phrase, expected) in [
            ("It is $48,500.", "48500", true),
            ("148,500", "48500", false),
            ("4.5 days", "5 days", false),
            ("on the 14th of MARCH", "14 March", true),
            ("14 March", "4 March", false),
            ("定为 ３月14日。", "3月14日", true),
            ("11月4日", "1月4日", false),
            ("3月14，300元", "300元", true),
            ("Limassol", "Lima", false),
            ("anything", "?", false),
        ] {
            assert_eq!(holds(&words(text), phrase), expected, "{text}");
        }
    }
}
