//! The functions and types of code, and the keys of settings files. Indentation says where each ends.

use super::{Line, Role, Tree, lines};
use crate::evidence::after_comment_leader;

const KEYWORDS: &[&str] = &[
    "fn",
    "def",
    "func",
    "fun",
    "function",
    "sub",
    "class",
    "struct",
    "enum",
    "union",
    "trait",
    "impl",
    "interface",
    "mod",
    "module",
    "namespace",
    "object",
    "record",
    "type",
    "macro_rules!",
];
const MODIFIERS: &[&str] = &[
    "pub",
    "pub(crate)",
    "pub(super)",
    "public",
    "private",
    "protected",
    "internal",
    "static",
    "final",
    "abstract",
    "async",
    "unsafe",
    "const",
    "extern",
    "\"C\"",
    "export",
    "default",
    "override",
    "open",
    "sealed",
    "data",
    "local",
    "typedef",
];
const CONTROL: &[&str] = &[
    "if", "else", "elif", "for", "foreach", "while", "switch", "catch", "return", "match", "with", "do", "try",
    "using", "lock", "await", "new", "throw", "case", "when", "go", "defer", "select",
];

/// These write a function as a name and its parameters, with no keyword.
const C_LIKE: &[&str] =
    &["c", "h", "cc", "cpp", "hpp", "cs", "java", "dart", "js", "jsx", "mjs", "ts", "tsx", "vue", "sh"];

pub(super) fn read(text: &str, extension: &str, outline: &mut Tree) {
    let has_tables = matches!(extension, "toml" | "ini" | "cfg" | "conf");
    // The comments and attributes above a definition belong to it.
    let mut preamble = None;
    let mut lines = lines(text).peekable();
    while let Some(line) = lines.next() {
        let words = line.text.trim();
        if words.is_empty() {
            preamble = None;
        } else if words.starts_with(['#', '@']) || after_comment_leader(words).is_some() {
            preamble.get_or_insert(line.start);
        } else if has_tables {
            let start = preamble.take().unwrap_or(line.start);
            if words.starts_with('[') && words.ends_with(']') && line.indent() == 0 {
                outline.open(Role::Definition, 0, start, line.trimmed());
            }
        } else {
            let start = preamble.take().unwrap_or(line.start);
            let title = match extension {
                "yaml" | "yml" | "json" => key(words),
                _ => by_keyword(words)
                    .or_else(|| by_parameters(words, lines.peek()).filter(|_| C_LIKE.contains(&extension))),
            };
            // A YAML list may stand as far left as its key.
            let level = 2 * line.indent() + usize::from(words.starts_with("- "));
            match title {
                Some(title) => outline.open(Role::Definition, level, start, line.range_of(title)),
                None if words.starts_with([')', '{'])
                    || words == "where"
                    || (words.ends_with(':') && C_LIKE.contains(&extension)) => {}
                None if words.starts_with(['}', ']']) || words == "end" => {
                    outline.close(level, line.start + line.text.len())
                }
                None => outline.close(level, start),
            }
        }
    }
}

/// A key whose value is on the lines below it.
fn key(line: &str) -> Option<&str> {
    let key = line.trim_end_matches(['{', '[', '|', '>', '-', ' ']).strip_suffix(':')?;
    Some(key.trim_start_matches("- ").trim_matches(['"', '\'']))
}

/// "fn retry" in `pub fn retry(times: u32) {`.
fn by_keyword(line: &str) -> Option<&str> {
    let mut rest = line;
    while let Some((_, later)) = rest.split_once(' ').filter(|(word, _)| MODIFIERS.contains(word)) {
        rest = later;
    }
    let (keyword, name) = rest.split_at(rest.find([' ', '<'])?);
    if !KEYWORDS.contains(&keyword) || name.trim_start().starts_with(['=', ':', '.', '+', '-']) {
        // `const retry = async (times) => {`
        let (name, _) = rest.split_once(" = ").filter(|_| line.ends_with("=> {") || line.ends_with("=> ("))?;
        return Some(name);
    }
    // A Go method names its receiver first.
    let name_start = if name.starts_with(" (") { rest.find(')').unwrap_or(0) } else { 0 };
    let ends: &[char] = if keyword == "impl" { &['{'] } else { &['(', '{', '=', ';', '<'] };
    let end = rest[name_start..].find(ends).map_or(rest.len(), |end| name_start + end);
    Some(rest[..end].trim_end_matches([' ', ':']))
}

/// "retry" in `static int retry(int times) {`.
fn by_parameters<'a>(line: &'a str, next: Option<&Line>) -> Option<&'a str> {
    let (head, parameters) = line.split_once('(')?;
    let has_body = line.ends_with('{') || next.is_some_and(|next| next.text.trim() == "{");
    let goes_on = line.ends_with([',', '(']) && head.trim().contains(' ');
    let is_statement = head.contains(['=', '.', '}', '"', ',', '?'])
        || parameters.contains("=>")
        || parameters.contains("function")
        || head.split(' ').any(|word| CONTROL.contains(&word));
    let name = head.trim_end().rsplit([' ', '*', '&']).next()?;
    ((has_body || goes_on) && !is_statement && name.starts_with(|c: char| c.is_alphabetic() || c == '_'))
        .then_some(name)
}
