//! Numbers and truth values as spreadsheets write them in different countries.

use unicode_normalization::UnicodeNormalization;

const MARKS: [char; 2] = ['.', ','];

/// Far above any real count, and exact as a float.
const MAX_COUNT: u64 = 1 << 50;

pub(super) fn is_unknown(word: &str) -> bool {
    ["", "unknown", "n/a", "#n/a", "na", "null", "nan", "–", "—", "未知"].contains(&word)
}

pub(super) fn truth(word: &str) -> Result<bool, &'static str> {
    match word {
        "true" | "yes" | "y" | "t" | "1" | "1.0" | "wahr" | "vrai" | "verdadero" | "是" | "真" => Ok(true),
        "false" | "no" | "n" | "f" | "0" | "0.0" | "falsch" | "faux" | "falso" | "否" | "假" => Ok(false),
        _ => Err("not true, false or unknown"),
    }
}

/// A score is too small to have thousands, so either mark is a decimal one.
pub(super) fn score(cell: &str) -> Result<f64, &'static str> {
    let number = cell.nfkc().collect::<String>().trim_end_matches(['%', ' ']).replace(',', ".").parse().ok();
    number.filter(|number| (0.0..=100.0).contains(number)).ok_or("not a number from 0 to 100")
}

/// The decimal mark of a score that has one.
pub(super) fn decimal_mark_of(cell: &str) -> Option<char> {
    score(cell).ok().and_then(|_| mark_in(cell))
}

/// A whole number, whose digits may be grouped, and which may end in a fraction of zeros.
pub(super) fn count(cell: &str, decimal_mark: Option<char>) -> Result<u64, &'static str> {
    let text = cell.nfkc().collect::<String>().replace(['\'', '’'], " ");
    let text = text.strip_prefix('+').unwrap_or(&text);
    let Some(value) = grouped(text) else {
        return before_zero_fraction(text).ok_or("not a whole number of 0 or more, written out in digits");
    };
    // In `12.345` the mark groups thousands, unless it is the sheet's decimal mark. Where that is
    // unknown, only `12.000` is in doubt, because a count has no fraction.
    let may_be_decimal = decimal_mark.map_or(value.is_multiple_of(1_000), |mark| text.contains(mark));
    if text.matches(MARKS).count() == 1 && may_be_decimal {
        return Err("which could be thousands or a decimal; write it with no separator");
    }
    Ok(value)
}

/// 1200 for `1.200,00` or `1200.0`.
fn before_zero_fraction(text: &str) -> Option<u64> {
    let (whole, fraction) = text.split_at(text.rfind(MARKS)?);
    let is_zero = fraction[1..].bytes().all(|digit| digit == b'0');
    grouped(whole).filter(|_| is_zero && mark_in(whole) != mark_in(fraction))
}

fn mark_in(text: &str) -> Option<char> {
    text.chars().find(|c| MARKS.contains(c))
}

/// Digits alone, or in groups with one kind of separator: threes or, as in India, twos and then a three.
fn grouped(text: &str) -> Option<u64> {
    let separator = text.chars().find(|c| " .,".contains(*c)).unwrap_or(' ');
    let groups: Vec<_> = text.split(separator).collect();
    let is_regular = match &groups[..] {
        [first, middle @ .., last] => {
            let all_of = |digits| middle.iter().all(|group| group.len() == digits);
            (1..=3).contains(&first.len()) && !first.starts_with('0') && last.len() == 3 && (all_of(3) || all_of(2))
        }
        _ => true,
    };
    let digits = groups.concat();
    let is_number = is_regular && digits.bytes().all(|digit| digit.is_ascii_digit());
    digits.parse().ok().filter(|&value| is_number && value <= MAX_COUNT)
}
