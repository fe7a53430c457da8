//! Lines that say what the text below them is about: definitions in code, and headings in prose.

use std::ops::Range;

use delegate_text::outline::{Defined, definition};
use delegate_text::{FileType, markdown};

/// A longer line is no title.
const MAX_LINE_BYTES: usize = 240;

/// Nor is a line of prose with more letters than this, unless it is marked as a heading.
const MAX_PLAIN_LETTERS: usize = 70;

/// The part of a line that names something.
#[derive(Debug, PartialEq)]
pub(crate) struct Title {
    pub range: Range<usize>,
    /// From 0 to 1: how likely a reader who asks for this name means this line.
    pub weight: f32,
}

pub(crate) fn title_of(line: &str, file_type: FileType) -> Option<Title> {
    let whole = |weight| Title { range: 0..line.len(), weight };
    if line.len() > MAX_LINE_BYTES {
        None
    } else if file_type.is_code() {
        defined_name(line)
    } else if file_type.is_line_based() {
        None
    } else if markdown::heading(line).is_some() {
        Some(whole(1.0))
    } else {
        // The title of a page and the label of a table's row have no mark but their shortness.
        let is_short = letters(line) <= MAX_PLAIN_LETTERS && !line.trim_end().ends_with(['.', '?', '。', '？']);
        is_short.then(|| whole(0.8))
    }
}

fn defined_name(line: &str) -> Option<Title> {
    let found = definition(line)?;
    let (at_top_level, nested) = match found.defined {
        Defined::Type => (1.0, 1.0),
        Defined::TypeAlias => (1.0, 0.3),
        Defined::Function => (0.9, 0.7),
        Defined::Macro => (0.8, 0.8),
        Defined::BareFunction => (0.7, 0.7),
        Defined::Variable => (0.6, 0.1),
        Defined::Assignment => (0.5, 0.5),
        Defined::Scope => return None,
    };
    Some(Title { range: found.name, weight: if line.starts_with([' ', '\t']) { nested } else { at_top_level } })
}

pub(crate) fn letters(text: &str) -> usize {
    text.chars().filter(|c| c.is_alphabetic()).count()
}

/// Whether a line of code only brings in or passes on a name.
pub(crate) fn is_import(line: &str) -> bool {
    let line = line.trim_start();
    let line = line.strip_prefix("pub ").or_else(|| line.strip_prefix("pub(crate) ")).unwrap_or(line);
    ["use ", "import ", "from ", "using ", "#include", "require ", "export {", "export *"]
        .iter()
        .any(|start| line.starts_with(start))
}
