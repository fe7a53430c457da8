//! Parts a program's code from its comments and strings, roughly, and with no grammar.

use delegate_text::{FileType, has_extension};

/// The languages whose syntax we know a little more of than their comments.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Language {
    Shell,
    Ruby,
    Sql,
    Stylesheet,
    Yaml,
    Other,
}

/// A text with its comments and strings set apart.
pub(super) struct Code<'a> {
    pub language: Language,
    /// The text without comments and long strings, and with a `0` for each other string.
    pub bare: String,
    /// The text without comments and long strings, each line in its place.
    pub uncommented: String,
    /// The whole lines that start outside any comment or string.
    pub lines: Vec<&'a str>,
    /// Whether the text ends inside a comment or a string.
    pub is_unclosed: bool,
}

impl<'a> Code<'a> {
    /// `None` unless `name` is that of a program, a stylesheet or settings.
    pub fn read(name: &str, text: &'a str) -> Option<Self> {
        let (language, comment_marks, long_marks) = (language_of(name)?, comment_marks(name), long_marks(name));
        let (bare, uncommented, lines) = Default::default();
        let mut code = Self { language, bare, uncommented, lines, is_unclosed: false };
        let (mut rest, mut heredoc_end, mut comments) = (text, None, Vec::new());
        while let Some(next) = rest.chars().next() {
            let before = &text[..text.len() - rest.len()];
            if before.is_empty() || before.ends_with('\n') {
                if let Some(end) = heredoc_end.take() {
                    rest = code.after_heredoc(rest, end);
                    continue;
                }
                code.lines.push(first_line(rest));
            }
            // Neither `$#` nor `https://` starts a comment.
            let starts_word = before.is_empty() || before.ends_with([' ', '\t', '\n', ';']);
            if starts_word && comment_marks.iter().any(|mark| rest.starts_with(mark)) {
                rest = &rest[first_line(rest).len()..];
                comments.push(before.len()..text.len() - rest.len());
            } else if let Some((open, close)) = long_marks.iter().find(|(open, _)| rest.starts_with(open)) {
                rest = code.after(&rest[open.len()..], close);
                comments.push(before.len()..text.len() - rest.len());
            } else if matches!(next, '"' | '\'') || (next == '`' && !has_extension(name, &["ps1"])) {
                code.bare.push('0');
                rest = code.after_string(&rest[1..], next);
            } else if let Some(escaped) = rest.strip_prefix('\\').and_then(|after| after.chars().next()) {
                code.bare.push(if escaped.is_whitespace() { '\\' } else { '0' });
                rest = &rest[1 + escaped.len_utf8()..];
            } else {
                if matches!(language, Language::Shell | Language::Ruby) && !before.ends_with('<') {
                    heredoc_end = heredoc_end.or_else(|| heredoc_word(rest));
                }
                code.bare.push(next);
                rest = &rest[next.len_utf8()..];
            }
        }
        let mut copied = 0;
        for comment in comments {
            code.uncommented += &text[copied..comment.start];
            copied = comment.end;
            code.uncommented.extend(text[comment].matches('\n'));
        }
        code.uncommented += &text[copied..];
        Some(code)
    }

    /// How many letters and digits it has outside its comments.
    pub fn size(&self) -> usize {
        self.bare.chars().filter(|c| c.is_alphanumeric()).count()
    }

    fn after(&mut self, text: &'a str, close: &str) -> &'a str {
        let parts = text.split_once(close);
        self.is_unclosed |= parts.is_none();
        parts.map_or("", |(_, after)| after)
    }

    fn after_string(&mut self, content: &'a str, quote: char) -> &'a str {
        if self.language == Language::Shell {
            return self.after_shell_string(content, quote);
        }
        // Elsewhere a lone quote may be a lifetime or stand in a pattern, and must not hide the lines below.
        let spans_lines = quote == '`' || self.language == Language::Sql;
        let has_escapes = self.language != Language::Sql;
        let mut characters = content.char_indices();
        while let Some((at, character)) = characters.next() {
            if character == quote {
                return &content[at + 1..];
            } else if character == '\\' && has_escapes {
                characters.next();
            } else if character == '\n' && !spans_lines && !content[at..].trim_start().is_empty() {
                return &content[at..];
            }
        }
        self.is_unclosed = true;
        ""
    }

    /// Within `"$(…)"` stands a command, with strings of its own.
    fn after_shell_string(&mut self, content: &'a str, quote: char) -> &'a str {
        let (mut awaited, mut characters) = (vec![quote], content.chars());
        while let Some(&close) = awaited.last() {
            match characters.next() {
                None => {
                    self.is_unclosed = true;
                    break;
                }
                Some(character) if character == close => drop(awaited.pop()),
                Some('\\') if close != '\'' => drop(characters.next()),
                Some('$') if close == '"' && characters.as_str().starts_with('(') => {
                    characters.next();
                    awaited.push(')');
                }
                Some('(') if close == ')' => awaited.push(')'),
                Some(inner @ ('"' | '\'')) if close == ')' => awaited.push(inner),
                Some(_) => {}
            }
        }
        characters.as_str()
    }

    fn after_heredoc(&mut self, mut rest: &'a str, end: &str) -> &'a str {
        while !rest.is_empty() {
            let (line, below) = rest.split_once('\n').unwrap_or((rest, ""));
            if line.trim() == end {
                return below;
            }
            rest = below;
        }
        self.is_unclosed = true;
        rest
    }
}

fn language_of(name: &str) -> Option<Language> {
    Some(match FileType::of(name) {
        _ if has_extension(name, &["sh", "bash", "zsh"]) => Language::Shell,
        _ if has_extension(name, &["rb"]) => Language::Ruby,
        _ if has_extension(name, &["sql"]) => Language::Sql,
        _ if has_extension(name, &["yaml", "yml"]) => Language::Yaml,
        FileType::Stylesheet => Language::Stylesheet,
        FileType::Program | FileType::Script | FileType::NestedKeys | FileType::KeysInSections => Language::Other,
        _ => return None,
    })
}

fn comment_marks(name: &str) -> &'static [&'static str] {
    match FileType::of(name) {
        _ if has_extension(name, &["sql", "lua", "hs"]) => &["--", "# "],
        // `#include` and `#main` are code.
        FileType::Program | FileType::Stylesheet => &["//", "# "],
        _ => &["#", "// "],
    }
}

/// What opens and closes a comment of several lines, or a string that serves as one.
fn long_marks(name: &str) -> &'static [(&'static str, &'static str)] {
    match (FileType::of(name), language_of(name)) {
        (_, Some(Language::Shell | Language::Yaml)) => &[],
        (_, Some(Language::Ruby)) => &[("=begin", "\n=end")],
        (FileType::Program | FileType::Stylesheet, _) => &[("/*", "*/"), ("\"\"\"", "\"\"\"")],
        _ => &[("\"\"\"", "\"\"\""), ("'''", "'''")],
    }
}

/// The word that ends the here-document which `text` opens. One in small letters could be the operand of a shift.
fn heredoc_word(text: &str) -> Option<&str> {
    let start = text.strip_prefix("<<")?.trim_start_matches(['-', '~', ' ', '\'', '"', '\\']);
    let word = start.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()?;
    (word.len() > 1 && !word.contains(char::is_lowercase) && word.contains(char::is_uppercase)).then_some(word)
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}
