//! Where something stands in a source.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::display::source_name;

/// Some lines of one source.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    /// The source's name.
    pub source: String,
    /// The first line, counting from 1. In a document, lines count in its extracted text.
    pub line: usize,
    /// The last line.
    pub end_line: usize,
    /// Where a person finds these lines, if the source is a document.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<Place>,
}

/// A place in a document that a person can open. In JSON it is the text that it displays as.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
#[non_exhaustive]
pub enum Place {
    /// The first and the last page, counting from 1: `p.12`, `p.2-3`.
    Pages(u32, u32),
    /// The first and the last slide: `slide 3`.
    Slides(u32, u32),
    /// The first and the last cell of a notebook: `cell 4`.
    NotebookCells(u32, u32),
    /// A rectangle of a sheet: `Budget!A11:C11`.
    Cells {
        /// The sheet's name.
        sheet: String,
        /// The first and the last column, where A is 1.
        columns: (u32, u32),
        /// The first and the last row.
        rows: (u32, u32),
    },
    /// A heading or a clause.
    Named(String),
}

impl Place {
    /// The place that reaches from this one to `last`, or this one if the two cannot be joined.
    #[must_use]
    pub fn through(&self, last: &Self) -> Self {
        let wide = |a: (u32, u32), b: (u32, u32)| (a.0.min(b.0), a.1.max(b.1));
        match (self, last) {
            (Self::Pages(first, _), Self::Pages(_, last)) => Self::Pages(*first, *last),
            (Self::Slides(first, _), Self::Slides(_, last)) => Self::Slides(*first, *last),
            (Self::NotebookCells(first, _), Self::NotebookCells(_, last)) => Self::NotebookCells(*first, *last),
            (Self::Cells { sheet, columns, rows }, Self::Cells { sheet: same, columns: more, rows: later })
                if sheet == same =>
            {
                Self::Cells { sheet: sheet.clone(), columns: wide(*columns, *more), rows: wide(*rows, *later) }
            }
            _ => self.clone(),
        }
    }

    fn parse(text: &str) -> Option<Self> {
        let numbers = |label: &str| {
            let numbers = text.strip_prefix(label)?;
            let (first, last) = numbers.split_once('-').unwrap_or((numbers, numbers));
            Some((first.parse().ok()?, last.parse().ok()?))
        };
        if let Some((first, last)) = numbers("p.") {
            return Some(Self::Pages(first, last));
        }
        if let Some((first, last)) = numbers("slide ") {
            return Some(Self::Slides(first, last));
        }
        if let Some((first, last)) = numbers("cell ") {
            return Some(Self::NotebookCells(first, last));
        }
        let (sheet, cells) = text.rsplit_once('!')?;
        let (first, last) = cells.split_once(':').unwrap_or((cells, cells));
        let (first, last) = (parse_cell(first)?, parse_cell(last)?);
        Some(Self::Cells { sheet: sheet.to_owned(), columns: (first.0, last.0), rows: (first.1, last.1) })
    }
}

/// The column and the row of `C11`.
fn parse_cell(cell: &str) -> Option<(u32, u32)> {
    let letters = cell.bytes().take_while(u8::is_ascii_uppercase).count();
    let column = cell.bytes().take(letters.min(3)).fold(0, |column, letter| column * 26 + u32::from(letter - b'A') + 1);
    (1..=3).contains(&letters).then_some((column, cell[letters..].parse().ok()?))
}

fn column_letters(mut column: u32) -> String {
    let mut letters = String::new();
    while column > 0 {
        letters.insert(0, char::from(b'A' + ((column - 1) % 26) as u8));
        column = (column - 1) / 26;
    }
    letters
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut numbers = |label: &str, first: &u32, last: &u32| {
            if last > first { write!(f, "{label}{first}-{last}") } else { write!(f, "{label}{first}") }
        };
        match self {
            Self::Pages(first, last) => numbers("p.", first, last),
            Self::Slides(first, last) => numbers("slide ", first, last),
            Self::NotebookCells(first, last) => numbers("cell ", first, last),
            Self::Named(name) => f.write_str(name),
            Self::Cells { sheet, columns, rows } => {
                write!(f, "{sheet}!{}{}", column_letters(columns.0), rows.0)?;
                if (columns.0, rows.0) != (columns.1, rows.1) {
                    write!(f, ":{}{}", column_letters(columns.1), rows.1)?;
                }
                Ok(())
            }
        }
    }
}

impl From<String> for Place {
    fn from(text: String) -> Self {
        Self::parse(&text).unwrap_or(Self::Named(text))
    }
}

impl From<Place> for String {
    fn from(place: Place) -> Self {
        place.to_string()
    }
}

/// `path:line`, or `path:line-end_line`.
pub fn place(source: &str, line: usize, end_line: usize) -> String {
    let end = if end_line > line { format!("-{end_line}") } else { String::new() };
    format!("{}:{line}{end}", source_name(source))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_is_read_back_as_it_was_written() {
        for text in ["p.12", "p.2-3", "slide 3", "cell 4-6", "Budget!A11:AC11", "Q1!Q2!Z9"] {
            let place = Place::from(text.to_owned());
            assert!(!matches!(place, Place::Named(_)), "{text}");
            assert_eq!(place.to_string(), text);
        }
        for name in ["3.2 Notice", "Stop!", "p.s.", "Go!第一"] {
            assert_eq!(Place::from(name.to_owned()), Place::Named(name.to_owned()));
        }
    }

    #[test]
    fn neighbouring_places_join() {
        let joined = |a: &str, b: &str| Place::from(a.to_owned()).through(&b.to_owned().into()).to_string();
        assert_eq!(joined("p.2", "p.3"), "p.2-3");
        assert_eq!(joined("S!B2:C2", "S!A4:B4"), "S!A2:C4");
        assert_eq!(joined("S!B2", "T!A1"), "S!B2");
    }
}
