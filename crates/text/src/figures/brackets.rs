//! Accounts put brackets round a loss, which must not pass for a profit, but also round what was spent.

use std::ops::Range;

use super::text::Text;
use crate::table::is_figure;

/// How many characters of a row are read on each side of an amount.
const REACH: usize = 200;

/// What parts two cells besides a tab: in Markdown, in aligned text, and in CSV, where a comma may also be a number's.
const SEPARATORS: [(&str, &str); 7] =
    [("|", "\t"), ("  ", "\t"), (";", "\t"), ("\",", "\t"), (",\"", "\t"), (",(", "\t("), ("),", ")\t")];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Brackets {
    /// There are none, or they are a sentence's, as in "most (546) agreed".
    #[default]
    None,
    /// Its row has no positive amount, so they may only say which way the money went.
    Outflow,
    /// Its row has positive amounts too, so the sign tells them apart.
    Negative,
}

/// What a sentence has last called its amounts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Called {
    #[default]
    Nothing,
    Loss,
    Profit,
}

impl Brackets {
    /// What the brackets round the characters `number` mean.
    pub fn around(text: &Text, number: &Range<usize>) -> Self {
        let in_line = |at: &usize| text.at(*at) != '\n';
        let start = number.start - (0..number.start).rev().take(REACH).take_while(in_line).count();
        let end = number.end + (number.end..text.len()).take(REACH).take_while(in_line).count();
        let with_tabs = |range| SEPARATORS.iter().fold(text.string(range), |row, (from, to)| row.replace(from, to));
        let (before, after) = (with_tabs(start..number.start), with_tabs(number.end..end));
        let (others_before, own_start) = before.rsplit_once('\t').unwrap_or(("", &before));
        let (own_end, others_after) = after.split_once('\t').unwrap_or((&after, ""));
        if own_end.contains(char::is_alphabetic) || own_end.trim_end().ends_with(['.', '。']) {
            return Self::None;
        }
        // A cell of one or two digits may be the number of a note.
        let is_positive = |cell: &str| {
            is_figure(cell)
                && !cell.contains(['(', '-'])
                && cell.contains('%') == own_end.contains('%')
                && (cell.contains(['%', '.']) || cell.matches(char::is_numeric).count() > 2)
        };
        let is_whole_cell = !own_start.contains(char::is_alphanumeric) && !own_end.contains(char::is_numeric);
        // The first cell is the row's label, even if that is a year.
        let mut others = others_before.trim_start().split('\t').skip(1).chain(others_after.split('\t'));
        if is_whole_cell && others.any(is_positive) { Self::Negative } else { Self::Outflow }
    }

    /// Whether the amount may be given without a sign.
    pub fn allow(self, called: Called) -> bool {
        match self {
            Self::None => true,
            Self::Outflow => called != Called::Profit,
            Self::Negative => called == Called::Loss,
        }
    }
}
