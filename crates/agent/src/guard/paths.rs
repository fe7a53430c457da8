//! Turns a path as a model wrote it into a name in the copy.

use std::path::{Component, Path};

use super::Denial;
use crate::names::is_special_on_windows;

pub(super) const OUTSIDE: &str = "Only the working folder can be used. Give a path relative to it.";

/// The name that `written` has in `copy`, which is empty for the copy itself.
///
/// CodeBuddy resolves the path after this, in its own way. So every spelling that it treats
/// specially is denied, and so is a path that leaves the copy and comes back.
pub(super) fn name_in(copy: &Path, written: &str) -> Result<String, Denial> {
    let is_blank = |c: char| c.is_whitespace() || c == '\u{FEFF}';
    let is_address = written.get(.."file:".len()).is_some_and(|start| start.eq_ignore_ascii_case("file:"));
    if written.starts_with(['~', '@']) || is_address || written.trim_matches(is_blank) != written {
        return Err(format!("{OUTSIDE} Put ./ before a name that starts with ~ or @."));
    }
    if written.contains(char::is_control) || (written.contains('\\') && !cfg!(windows)) {
        return Err("Write the path with / between its names.".to_owned());
    }
    let path = Path::new(written);
    let mut parts = Vec::new();
    for component in path.strip_prefix(copy).unwrap_or(path).components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if parts.pop().is_some() => {}
            Component::Normal(part) => parts.push(part.to_string_lossy()),
            _ => return Err(OUTSIDE.to_owned()),
        }
        // The copy is made without links, so one can only have been planted from outside.
        let is_link = copy.join(parts.join("/")).is_symlink();
        if is_link || (cfg!(windows) && parts.last().is_some_and(|part| is_special_on_windows(part))) {
            return Err(OUTSIDE.to_owned());
        }
    }
    Ok(parts.join("/"))
}
