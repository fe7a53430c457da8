//! Digits that count nothing, because they are part of a name or of a place in a file.

use super::text::{Text, is_letter};
use super::units::Unit;
use super::value::Mention;
use crate::{FileType, has_extension};

/// How many characters before its digits a name may start.
const REACH: usize = 40;

/// The digits after these are a version, a quarter or a year.
const NUMBERING: [&str; 3] = ["v", "q", "fy"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum PartOf {
    /// Such as SHA-256 or x86, with the letters that it starts with and their first byte.
    Name(String, usize),
    /// Such as `conftest.py:21`.
    Place,
}

pub(super) fn part_of(text: &Text, mention: &Mention) -> Option<PartOf> {
    if !text.at(mention.range.start).is_ascii_digit() {
        None
    } else if is_place(text, mention.range.start) {
        Some(PartOf::Place)
    } else {
        name(text, mention)
    }
}

/// Where the run of characters that ends at `end` starts.
fn run_back(text: &Text, end: usize, belongs: impl Fn(char) -> bool) -> usize {
    end - (0..end).rev().take(REACH).take_while(|at| belongs(text.at(*at))).count()
}

/// The type of the file tells a line from the port of `example.com:8080`.
fn is_place(text: &Text, start: usize) -> bool {
    let colon = run_back(text, start, |c| c.is_ascii_digit() || ":-".contains(c));
    if text.at(colon) != ':' {
        return false;
    }
    let file = text.string(run_back(text, colon, |c| c.is_alphanumeric() || "._-".contains(c))..colon);
    FileType::of(&file) != FileType::Prose || has_extension(&file, &["txt"])
}

fn name(text: &Text, mention: &Mention) -> Option<PartOf> {
    let digits = mention.range.start;
    let number = *mention.numbers().first()?;
    // "RMB500", "sub-10ms", "mid-2019" and "mid-18th" are figures.
    let is_year = number.as_u32().is_some_and(|number| (1900..2100).contains(&number));
    let is_ordinal = text.take_any(mention.range.end, &["st", "nd", "rd", "th"]).is_some();
    let is_amount = mention.scale != 0 || mention.letter.is_some() || matches!(mention.unit, Unit::OneOf(_));
    if is_year || is_ordinal || is_amount {
        return None;
    }
    let mut start = run_back(text, digits, |c| is_letter(c) || c.is_ascii_digit() || "-_".contains(c));
    // H.264 is a name, and p.12 a page.
    if start >= 2 && text.before(start) == '.' && text.is_capital(start - 2) && !is_letter(text.before(start - 2)) {
        start -= 2;
    }
    let letters = text.string(start..text.run(start, is_letter));
    (!letters.is_empty() && !NUMBERING.contains(&&*letters))
        .then(|| PartOf::Name(letters, text.bytes(&(start..start)).start))
}
