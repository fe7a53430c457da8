//! Where sentences start and end. [`split`] and [`widen`] follow the same rules.

mod rules;
mod split;
mod widen;

pub use rules::has_negation;
pub use split::{Sentence, Start, split};
pub use widen::widen;

/// Logs, code and tables, where the unit of meaning is a line.
const LINE_EXTENSIONS: &[&str] = &[
    "log", "out", "err", "csv", "tsv", "json", "jsonl", "ndjson", "toml", "yaml", "yml", "ini", "cfg", "conf", "xml",
    "sql", "diff", "patch", "rs", "py", "js", "jsx", "mjs", "ts", "tsx", "vue", "go", "c", "h", "cc", "cpp", "hpp",
    "cs", "java", "kt", "scala", "swift", "rb", "php", "lua", "dart", "sh", "ps1", "bat", "css",
];

/// Whether a source of this name is a log, code or a table, whose lines are not joined or divided into sentences.
pub fn is_line_based(name: &str) -> bool {
    // Rotated logs are called `app.log.1`.
    let extension = name.split('.').skip(1).filter(|word| !word.starts_with(|c: char| c.is_ascii_digit())).last();
    extension.is_some_and(|extension| LINE_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension)))
}
