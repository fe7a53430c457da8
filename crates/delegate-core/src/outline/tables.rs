//! The header of a CSV or TSV file.

use super::{Role, Tree, lines};
use crate::table::header_line;

pub(super) fn read(name: &str, text: &str, outline: &mut Tree) {
    if let Some(header) = header_line(name, text).and_then(|line| lines(text).nth(line - 1)) {
        outline.open(Role::TableHeader, 0, header.start, header.trimmed());
    }
}
