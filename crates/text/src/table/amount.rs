//! A number as people type it into a cell: `$1,200.50`, `(546)`, `1.234,5 kg` or `1.2万`.

use std::borrow::Cow;

use crate::figures::CURRENCY_SIGNS;

const MINUS_SIGNS: [char; 4] = ['-', '−', '–', '－'];
const SCALES: [(&str, i32); 8] =
    [("thousand", 3), ("million", 6), ("billion", 9), ("k", 3), ("万", 4), ("萬", 4), ("亿", 8), ("億", 8)];

/// More digits than this are an identifier, and would be rounded.
const MAX_DIGITS: usize = 15;
const MAX_UNIT_CHARS: usize = 12;

pub(super) struct Amount {
    /// Its value if `.` is the decimal mark, and if `,` is.
    pub with_point: Option<f64>,
    pub with_comma: Option<f64>,
    /// What stands beside the digits, such as `$`, `%` or `kg`.
    pub unit: String,
}

impl Amount {
    /// `cell` has no white space at its ends.
    pub fn of(cell: &str) -> Option<Self> {
        let cell = narrowed(cell);
        let start = cell.find(|c: char| c.is_ascii_digit())?;
        let start = start - usize::from(cell[..start].ends_with('.'));
        let end = cell.rfind(|c: char| c.is_ascii_digit())? + 1;
        let (before, digits, after) = (&cell[..start], &cell[start..end], &cell[end..]);

        // Accounts put a negative amount in brackets, and some programs put the sign last.
        let is_bracketed = before.contains('(') && after.contains(')');
        let is_negative = is_bracketed || before.contains(MINUS_SIGNS) || after == "-";
        let is_mark =
            |c: char| c.is_whitespace() || c == '+' || MINUS_SIGNS.contains(&c) || (is_bracketed && "()".contains(c));
        let (before, after) = (before.trim_matches(is_mark), after.trim_matches(is_mark));
        let (power, after) = scale_of(after);
        let unit = [before, after.trim_matches(is_mark)].concat();
        if !(before.is_empty() || is_currency(before)) || unit.chars().count() > MAX_UNIT_CHARS {
            return None;
        }
        let read = |thousands, point| {
            let size = value_of(digits, thousands, point, power)?;
            Some(if is_negative { -size } else { size })
        };
        let (with_point, with_comma) = (read(',', '.'), read('.', ','));
        with_point.or(with_comma).map(|_| Self { with_point, with_comma, unit })
    }
}

/// Whether this is a sign such as `US$`, or a code such as `EUR`.
pub(super) fn is_currency(unit: &str) -> bool {
    let letters = unit.trim_end_matches(|c| CURRENCY_SIGNS.contains(c));
    let is_short = if letters.len() < unit.len() { letters.len() <= 2 } else { letters.len() == 3 };
    unit == "元" || (is_short && letters.bytes().all(|byte| byte.is_ascii_uppercase()))
}

/// With ASCII in place of full-width digits and marks.
fn narrowed(cell: &str) -> Cow<'_, str> {
    let narrow = |c: char| if ('！'..='～').contains(&c) { char::from((c as u32 - 0xFEE0) as u8) } else { c };
    if cell.is_ascii() { cell.into() } else { cell.chars().map(narrow).collect() }
}

/// The power of ten of the word that `after` starts with, and the rest.
fn scale_of(after: &str) -> (i32, &str) {
    for (word, power) in SCALES {
        let Some((start, rest)) = after.split_at_checked(word.len()) else { continue };
        // `kg` is a unit.
        if start.eq_ignore_ascii_case(word) && !rest.starts_with(|c: char| c.is_ascii_alphabetic()) {
            return (power, rest);
        }
    }
    (0, after)
}

/// The value of `digits`, if its marks stand where these would.
fn value_of(digits: &str, thousands: char, point: char, power: i32) -> Option<f64> {
    let (whole, fraction) = digits.split_once(point).unwrap_or((digits, ""));
    let groups: Vec<_> = whole.split([thousands, ' ', '\u{A0}', '\u{202F}', '\'', '’']).collect();
    if let [first, middle @ .., last] = &groups[..] {
        // India groups by two above the first thousand.
        let middle_fits = middle.iter().all(|group| group.len() == 3 || (thousands == ',' && group.len() == 2));
        if !(1..=3).contains(&first.len()) || last.len() != 3 || !middle_fits {
            return None;
        }
    }
    let whole = groups.concat();
    let is_code = whole.len() > MAX_DIGITS || (whole.len() > 1 && whole.starts_with('0'));
    let is_plain = whole.bytes().all(|byte| byte.is_ascii_digit());
    if is_code || !is_plain {
        return None;
    }
    // A spreadsheet writes very large and very small numbers with an exponent.
    let (fraction, exponent) = fraction
        .split_once('E')
        .map_or(Some((fraction, 0)), |(own, exponent)| Some((own, exponent.parse::<i16>().ok()?)))?;
    let written = format!("0{whole}.{fraction}0e{}", power + i32::from(exponent));
    written.parse().ok().filter(|value: &f64| value.is_finite())
}
