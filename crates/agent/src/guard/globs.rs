//! Keeps a glob inside the copy.
//!
//! Where ripgrep cannot run, CodeBuddy hands the glob to a library that expands braces, reads `[.]`
//! as a dot, and follows `..` and absolute paths.

use std::path::Path;

use super::Denial;
use super::paths::OUTSIDE;

const MAX_GLOB_BYTES: usize = 1_000;
const MAX_EXPANSIONS: usize = 500;

pub(super) fn check(copy: &Path, glob: &str) -> Result<(), Denial> {
    let too_complex = || "Use a simpler glob, with / between names and no escapes.".to_owned();
    let slashed = |text: &str| text.replace(std::path::MAIN_SEPARATOR, "/");
    let (glob, inside) = (slashed(glob), slashed(&copy.to_string_lossy()) + "/");
    let glob = glob.strip_prefix(&inside).unwrap_or(&glob);
    if glob.len() > MAX_GLOB_BYTES || glob.contains('\\') {
        return Err(too_complex());
    }
    let mut pending = vec![glob.to_owned()];
    for _ in 0..MAX_EXPANSIONS {
        let Some(glob) = pending.pop() else { return Ok(()) };
        let Some((before, rest)) = glob.rsplit_once('{') else {
            if glob.contains('}') {
                return Err(too_complex());
            }
            if leaves(&glob) {
                return Err(OUTSIDE.to_owned());
            }
            continue;
        };
        // Ranges such as {a..z} and braces that do not pair are read differently by each library.
        let (choices, after) = rest.split_once('}').ok_or_else(too_complex)?;
        if choices.contains("..") {
            return Err(too_complex());
        }
        pending.extend(choices.split(',').map(|choice| [before, choice, after].concat()));
    }
    Err(too_complex())
}

/// Whether a glob with no braces could name something outside the folder that it starts in.
fn leaves(glob: &str) -> bool {
    let may_be_parent =
        |part: &str| part.matches('.').count() >= 2 && part.trim().chars().all(|c| ".[]-()@+?!|".contains(c));
    let start = glob.trim_start_matches(|c: char| c == '!' || c == '\u{FEFF}' || c.is_whitespace());
    start.starts_with(['/', '~']) || glob.contains(':') || glob.split('/').any(may_be_parent)
}
