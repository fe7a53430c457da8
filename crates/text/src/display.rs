//! Keeps untrusted text inert in a terminal, a reply or a command.

use std::borrow::Cow;
use std::path::Path;

/// Characters that move the cursor, start a new line or reorder what is shown.
fn is_active(c: char) -> bool {
    (c.is_control() && c != '\t') || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// `text` as one line, with line ends and control characters written as escapes.
pub fn one_line(text: &str) -> Cow<'_, str> {
    // Every active character starts with one of these bytes, and bytes are quicker to check.
    let may_be_active = |byte: u8| byte < 0x20 || matches!(byte, 0x7F | 0xC2 | 0xE2);
    if !text.bytes().fold(false, |any, byte| any | may_be_active(byte)) || !text.chars().any(is_active) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if is_active(c) { escaped.extend(c.escape_default()) } else { escaped.push(c) }
    }
    Cow::Owned(escaped)
}

/// `text` with its lines kept, and all other control characters written as escapes.
pub fn inert(text: &str) -> String {
    let mut inert = with_margin("", text);
    if !text.ends_with('\n') {
        inert.pop();
    }
    inert
}

/// `text` with `margin` before each line, so that none of its lines can pass for one of ours.
pub fn with_margin(margin: &str, text: &str) -> String {
    text.lines().flat_map(|line| [margin.into(), one_line(line), "\n".into()]).collect()
}

/// A source's name, in quotes if it could be taken for a name followed by a line and a quote.
pub fn source_name(name: &str) -> Cow<'_, str> {
    let has_line_number =
        name.split(':').skip(1).any(|after| after.starts_with(|c: char| c.is_ascii_digit() || c == ' '));
    if has_line_number || name.starts_with([' ', '>']) || name.chars().any(|c| is_active(c) || c == '"') {
        Cow::Owned(format!("{name:?}"))
    } else {
        Cow::Borrowed(name)
    }
}

/// The longest start of `text` that has at most `bytes` bytes.
pub fn prefix(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// `text` in at most `bytes` bytes, ending in an ellipsis if it had to be cut.
pub fn shortened(text: &str, bytes: usize) -> Cow<'_, str> {
    match bytes.checked_sub('…'.len_utf8()) {
        _ if text.len() <= bytes => Cow::Borrowed(text),
        Some(room) => Cow::Owned(format!("{}…", prefix(text, room))),
        None => Cow::Borrowed(""),
    }
}

/// A path as one word of a command for this platform's usual shell: `sh` or PowerShell.
pub fn shell_word(path: &Path) -> String {
    let word = path.to_string_lossy();
    let is_plain = |c: char| c.is_alphanumeric() || "/._-:+".contains(c) || (cfg!(windows) && "\\~".contains(c));
    if !word.is_empty() && word.chars().all(is_plain) {
        word.into_owned()
    } else if !cfg!(windows) {
        format!("'{}'", word.replace('\'', r"'\''"))
    } else if word.contains(['$', '`', '%', '"', '“', '”', '„']) {
        let doubled = word.chars().flat_map(|c| std::iter::repeat_n(c, if "'‘’‚‛".contains(c) { 2 } else { 1 }));
        format!("'{}'", doubled.collect::<String>())
    } else {
        // cmd.exe understands these too.
        format!("\"{word}\"")
    }
}

/// `text` as a cell that no spreadsheet runs as a formula.
pub fn spreadsheet_cell(text: &str) -> Cow<'_, str> {
    let start = text.trim_start();
    let is_formula = match start.strip_prefix(['+', '-', '@', '＋', '－', '＠']) {
        Some(rest) => computes(rest),
        None => start.starts_with(['=', '＝']) && start.trim_end().chars().count() > 1,
    };
    if is_formula { Cow::Owned(format!("'{text}")) } else { Cow::Borrowed(text) }
}

/// Whether what follows a sign calls a function or a program, names another cell, or is a sum.
/// A telephone number, an amount and `@ines` do none of these.
fn computes(rest: &str) -> bool {
    let calls = rest.match_indices(['(', '（']).any(|(at, _)| {
        let name = rest[..at].trim_end().rsplit(|c: char| !c.is_alphanumeric() && !"._".contains(c)).next();
        name.is_some_and(|name| name.contains(char::is_alphabetic))
    });
    let links = rest.split('!').skip(1).any(|after| after.starts_with(|c: char| !c.is_whitespace() && c != '!'));
    let is_operator = |c: char| "+-*/^&=<>():".contains(c);
    let is_operand = |word: &str| {
        let row = word.trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == '$');
        word.trim_end_matches('%').parse::<f64>().is_ok() || (word.len() - row.len() <= 5 && row.parse::<u32>().is_ok())
    };
    let operands: Vec<&str> = rest.split(is_operator).map(str::trim).filter(|word| !word.is_empty()).collect();
    let is_amount = rest.trim_start_matches('$').trim_end_matches('%').trim().parse::<f64>().is_ok();
    let is_sum = !is_amount && !operands.is_empty() && operands.iter().all(|word| is_operand(word));
    calls || links || is_sum || rest.contains('|')
}

/// `count` with its noun, such as "1 file" or "3 files".
pub fn counted(count: impl TryInto<u64> + std::fmt::Display + Copy, noun: &str) -> String {
    format!("{count} {noun}{}", if matches!(count.try_into(), Ok(1)) { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cutting_never_splits_a_character() {
        let text = "a中😀".repeat(20);
        for bytes in 0..=64 {
            assert!(text.starts_with(prefix(&text, bytes)) && prefix(&text, bytes).len() + 4 > bytes);
            assert!(shortened(&text, bytes).len() <= bytes);
        }
    }

    #[test]
    fn escapes_and_line_ends_are_shown_not_obeyed() {
        assert_eq!(one_line("a\x1b[2J\n\u{202E}中"), r"a\u{1b}[2J\n\u{202e}中");
        assert_eq!(with_margin("> ", "a\r\nb\rc"), "> a\n> b\\rc\n");
        assert_eq!(source_name("a.md:3 fake"), r#""a.md:3 fake""#);
        assert_eq!(source_name("会议 记录.md"), "会议 记录.md");
    }

    #[test]
    fn only_what_could_run_as_a_formula_is_guarded() {
        for cell in
            ["+44 20 7946 0958", "+44 (20) 7946 0958", "-$5", "@ines", "@ines thanks!", "-5.5%", "-1e-5", "-", "- one"]
        {
            assert_eq!(spreadsheet_cell(cell), cell);
        }
        for cell in
            ["=A1", " =1", "-2+3", "+A1", "@SUM(A1)", "+ log10 (2)", "-1+cmd|' /C calc'!A0", "\t=1", "+Other!B2", "＝1"]
        {
            assert_eq!(spreadsheet_cell(cell), format!("'{cell}"));
        }
    }

    #[test]
    #[cfg(unix)]
    fn a_path_stays_one_word() {
        assert_eq!(shell_word(Path::new("/a/b.md")), "/a/b.md");
        assert_eq!(shell_word(Path::new("/a b/it's $(x)")), r"'/a b/it'\''s $(x)'");
    }
}
