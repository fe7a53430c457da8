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

/// What a sheet has shown of how it uses the point and the comma, in the order of [`MARKS`].
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Notation {
    is_decimal: [bool; 2],
    is_grouping: [bool; 2],
}

/// What a cell can mean as a whole number.
enum Reading {
    Whole {
        value: u64,
        grouping: Option<usize>,
        decimal: Option<usize>,
    },
    /// One mark before three digits, like `12.345`: thousands, unless the mark is a decimal one.
    OneGroup {
        value: u64,
        mark: usize,
    },
}

impl Notation {
    /// Spreadsheets separate with a semicolon where the comma is decimal, and with a comma where it is not.
    pub fn for_separator(separator: u8) -> Self {
        Self { is_grouping: [separator == b';', separator == b','], ..Self::default() }
    }

    pub fn learn_from_count(&mut self, cell: &str) {
        let (grouping, decimal) = match read(cell) {
            Some(Reading::Whole { grouping, decimal, .. }) => (grouping, decimal),
            // A count has no fraction.
            Some(Reading::OneGroup { value, mark }) => (Some(mark).filter(|_| value % 1_000 != 0), None),
            None => (None, None),
        };
        grouping.into_iter().for_each(|mark| self.is_grouping[mark] = true);
        decimal.into_iter().for_each(|mark| self.is_decimal[mark] = true);
    }

    pub fn learn_from_score(&mut self, cell: &str) {
        if let Some(mark) = MARKS.iter().position(|&mark| cell.contains(mark)).filter(|_| score(cell).is_ok()) {
            self.is_decimal[mark] = true;
        }
    }

    pub fn count(&self, cell: &str) -> Result<u64, &'static str> {
        match read(cell).ok_or("not a whole number of 0 or more, written out in digits")? {
            Reading::Whole { value, .. } => Ok(value),
            Reading::OneGroup { value, mark }
                if !self.is_decimal[mark] && (self.is_grouping[mark] || self.is_decimal[1 - mark]) =>
            {
                Ok(value)
            }
            Reading::OneGroup { .. } => Err("which could be thousands or a decimal; write it with no separator"),
        }
    }
}

fn read(cell: &str) -> Option<Reading> {
    let text = cell.nfkc().collect::<String>().replace(['\'', '’'], " ");
    let text = text.strip_prefix('+').unwrap_or(&text);
    let mark_of = |text: &str| MARKS.iter().position(|&mark| text.contains(mark));
    if let Some(value) = grouped(text) {
        return Some(match mark_of(text) {
            Some(mark) if text.matches(MARKS).count() == 1 => Reading::OneGroup { value, mark },
            grouping => Reading::Whole { value, grouping, decimal: None },
        });
    }
    let (whole, fraction) = text.split_at(text.rfind(MARKS)?);
    let (grouping, decimal) = (mark_of(whole), mark_of(fraction));
    let is_zero = fraction[1..].bytes().all(|digit| digit == b'0');
    grouped(whole).filter(|_| is_zero && grouping != decimal).map(|value| Reading::Whole { value, grouping, decimal })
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
