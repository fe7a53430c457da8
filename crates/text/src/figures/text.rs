//! A line of text as characters that are easy to compare.

use std::ops::Range;

/// The zero of each script whose digits are in daily use.
const ZEROS: [u32; 19] = [
    0x660, 0x6F0, 0x966, 0x9E6, 0xA66, 0xAE6, 0xB66, 0xBE6, 0xC66, 0xCE6, 0xD66, 0xE50, 0xED0, 0xF20, 0x1040, 0x17E0,
    0x1810, 0x7C0, 0xFF10,
];

/// No word that names a figure is longer.
const LONGEST_WORD: usize = 16;

pub(super) struct Text<'a> {
    original: &'a str,
    /// In lower case, with ASCII digits.
    chars: Vec<char>,
    offsets: Vec<usize>,
}

impl<'a> Text<'a> {
    pub fn new(original: &'a str) -> Self {
        let (mut offsets, chars): (Vec<_>, _) = original.char_indices().map(|(at, c)| (at, plain(c))).unzip();
        offsets.push(original.len());
        Self { original, chars, offsets }
    }

    pub fn len(&self) -> usize {
        self.chars.len()
    }

    pub fn bytes(&self, range: &Range<usize>) -> Range<usize> {
        self.offsets[range.start]..self.offsets[range.end]
    }

    /// The character at `at`, or NUL past the end.
    pub fn at(&self, at: usize) -> char {
        self.chars.get(at).copied().unwrap_or_default()
    }

    /// The character before `at`, or NUL at the start.
    pub fn before(&self, at: usize) -> char {
        self.at(at.wrapping_sub(1))
    }

    pub fn is_capital(&self, at: usize) -> bool {
        self.original[self.offsets[at]..].starts_with(char::is_uppercase)
    }

    pub fn string(&self, range: Range<usize>) -> String {
        self.chars[range].iter().collect()
    }

    /// Where the run of characters that starts at `at` ends.
    pub fn run(&self, at: usize, belongs: impl Fn(char) -> bool) -> usize {
        at + self.chars.iter().skip(at).take_while(|c| belongs(**c)).count()
    }

    /// `at`, or the place after it if it holds a space.
    pub fn past_space(&self, at: usize) -> usize {
        at + usize::from(self.at(at).is_whitespace())
    }

    /// Where `expected` ends, if it stands at `at` and does not end inside a word.
    pub fn take(&self, at: usize, expected: &str) -> Option<usize> {
        let mut end = at;
        for c in expected.chars() {
            if self.at(end) != c {
                return None;
            }
            end += 1;
        }
        (!(is_letter(self.before(end)) && is_letter(self.at(end)))).then_some(end)
    }

    pub fn take_any(&self, at: usize, expected: &[&str]) -> Option<usize> {
        expected.iter().find_map(|expected| self.take(at, expected))
    }

    /// Where one of `expected` starts, if it ends at `at` and does not start inside a word.
    pub fn take_back(&self, at: usize, expected: &[&str]) -> Option<usize> {
        expected.iter().find_map(|expected| {
            let start = at.checked_sub(expected.chars().count())?;
            let is_inside_word = is_letter(self.before(start)) && is_letter(self.at(start));
            (self.chars[start..at].iter().copied().eq(expected.chars()) && !is_inside_word).then_some(start)
        })
    }

    /// The word at `at` and its end. A word that is too long to name a figure is empty.
    pub fn word(&self, at: usize) -> (String, usize) {
        let end = self.run(at, is_letter);
        (if end == at || end - at > LONGEST_WORD { String::new() } else { self.string(at..end) }, end)
    }

    /// The value and the end of the digits at `at`, if their count is within `lengths`.
    pub fn digits(&self, at: usize, lengths: std::ops::RangeInclusive<usize>) -> Option<(u32, usize)> {
        let digits = || self.chars.iter().skip(at).take(lengths.end() + 1).map_while(|c| c.to_digit(10));
        let count = digits().count();
        lengths.contains(&count).then(|| (digits().fold(0, |value, digit| value * 10 + digit), at + count))
    }
}

/// A letter of a script that puts spaces between words.
pub(super) fn is_letter(c: char) -> bool {
    c < '\u{2000}' && c.is_alphabetic()
}

pub(super) fn is_ideograph(c: char) -> bool {
    matches!(c, '\u{4E00}'..='\u{9FFF}')
}

/// A full-width comma stays as it is, because it parts two numbers.
fn plain(c: char) -> char {
    match c {
        _ if c.is_ascii() => c.to_ascii_lowercase(),
        _ if is_ideograph(c) => c,
        '\u{2010}'..='\u{2013}' | '−' | '－' => '-',
        '．' | '٫' => '.',
        '٬' | '\u{2009}' | '\u{202F}' => '\u{A0}',
        '’' => '\'',
        '：' => ':',
        '／' => '/',
        '％' | '٪' => '%',
        '（' => '(',
        '）' => ')',
        _ => match ZEROS.iter().find(|zero| (**zero..**zero + 10).contains(&(c as u32))) {
            Some(zero) => char::from(b'0' + (c as u32 - zero) as u8),
            None => c.to_lowercase().next().unwrap_or(c),
        },
    }
}
