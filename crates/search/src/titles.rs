//! Lines that say what the text below them is about: definitions in code, and headings in prose.

use std::ops::Range;

use crate::form::Form;
use crate::pieces::is_in_identifier;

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

pub(crate) fn title_of(line: &str, form: Form) -> Option<Title> {
    let whole = |weight| Some(Title { range: 0..line.len(), weight });
    match form {
        _ if line.len() > MAX_LINE_BYTES => None,
        Form::Code => definition(line),
        Form::Prose if heading_level(line).is_some() => whole(1.0),
        // The title of a page and the label of a table's row have no mark but their shortness.
        Form::Prose if letters(line) <= MAX_PLAIN_LETTERS && !line.trim_end().ends_with(['.', '?', '。', '？']) => {
            whole(0.8)
        }
        Form::Prose | Form::Records => None,
    }
}

pub(crate) fn letters(text: &str) -> usize {
    text.chars().filter(|c| c.is_alphabetic()).count()
}

/// The level of a Markdown heading.
pub(crate) fn heading_level(line: &str) -> Option<usize> {
    let rest = line.trim_start_matches('#');
    Some(line.len() - rest.len()).filter(|level| (1..=6).contains(level) && rest.starts_with(' '))
}

/// Whether a line of code only brings in or passes on a name.
pub(crate) fn is_import(line: &str) -> bool {
    let line = line.trim_start();
    let line = line.strip_prefix("pub ").or_else(|| line.strip_prefix("pub(crate) ")).unwrap_or(line);
    ["use ", "import ", "from ", "using ", "#include", "require ", "export {", "export *"]
        .iter()
        .any(|start| line.starts_with(start))
}

/// The name that a line of code defines. The rules are those that most languages share.
fn definition(line: &str) -> Option<Title> {
    let is_nested = line.starts_with([' ', '\t']);
    let mut rest = line.trim_start();
    let mut keyword_weight = None;
    let mut words_before = 0;
    loop {
        let (word, after) = rest.split_at(rest.find(|c| !is_in_identifier(c)).unwrap_or(rest.len()));
        let start = line.len() - rest.len();
        let named = |weight: f32| Some(Title { range: start..start + word.len(), weight });
        rest = after.trim_start_matches([' ', '\t', '*', '&']);
        match word {
            "" if words_before == 0 && rest.starts_with("#define ") => {
                (keyword_weight, rest) = (Some(0.8), rest["#define ".len()..].trim_start());
            }
            "" | "return" | "if" | "else" | "elif" | "for" | "while" | "switch" | "match" | "case" | "catch"
            | "await" | "throw" | "raise" | "yield" | "assert" | "with" | "in" | "not" | "and" | "or" | "impl"
            | "defer" => return None,
            "new" if keyword_weight.is_none() => return None,
            "class" | "struct" | "enum" | "trait" | "interface" | "object" | "record" | "protocol" | "union"
            | "module" | "defmodule" | "macro_rules" | "type" | "typealias" | "newtype"
                if after.starts_with([' ', '!']) =>
            {
                let is_member = word == "type" && is_nested;
                keyword_weight = Some(if is_member { 0.3 } else { 1.0 });
                rest = rest.trim_start_matches(['!', ' ']);
            }
            "fn" | "def" | "defp" | "defmacro" | "func" | "function" | "fun" | "sub" | "proc" => {
                keyword_weight = Some(if is_nested { 0.7 } else { 0.9 });
                // Go names the receiver first, and Ruby the class.
                rest = after_brackets(rest).trim_start_matches("self.");
            }
            "const" | "let" | "var" | "val" if keyword_weight.is_none() => {
                keyword_weight = Some(if is_nested { 0.1 } else { 0.6 })
            }
            "pub" => rest = after_brackets(rest),
            _ => match keyword_weight {
                Some(_) if rest.starts_with("= require(") => return None,
                // In C, a type that is followed by a name is being used.
                Some(_) if after.starts_with(" *") => keyword_weight = None,
                Some(weight) => return named(weight),
                None if after.starts_with('(') => {
                    return if opens_function(line, words_before) { named(0.7) } else { None };
                }
                None if words_before == 0 && !is_nested && rest.starts_with(['=', ':']) && !rest.starts_with("::") => {
                    return named(0.5);
                }
                None => rest = after_type(rest),
            },
        }
        words_before += 1;
    }
}

/// Whether a line in which a name stands before a bracket defines it with no keyword, as in C and Java.
fn opens_function(line: &str, words_before: usize) -> bool {
    let line = line.trim_end();
    let is_call_with_callback = line.contains("=>") || line.contains(['"', '\'']);
    if words_before == 0 { line.ends_with(") {") && !is_call_with_callback } else { !line.ends_with([';', '.']) }
}

fn after_brackets(text: &str) -> &str {
    text.strip_prefix('(').and_then(|rest| rest.split_once(')')).map_or(text, |(_, after)| after.trim_start())
}

/// Passes over what may follow the name of a type: `<T>`, `[]`, `?` or `::`.
fn after_type(text: &str) -> &str {
    let rest = text.strip_prefix('<').and_then(|rest| rest.split_once("> ")).map_or(text, |(_, after)| after);
    rest.trim_start_matches("[]").trim_start_matches("::").trim_start_matches(['?', ' '])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn defined(line: &str) -> Option<&str> {
        definition(line).map(|title| &line[title.range])
    }

    #[test]
    fn definitions_are_known_in_many_languages() {
        for line in [
            "pub(crate) async fn target<T>(a: T) {",
            "pub const fn target() {",
            "macro_rules! target {",
            "    async def target(self):",
            "export default class target extends Base {",
            "export const target = (a) => {",
            "  target(config) {",
            "func (s *Server) target(a int) error {",
            "type target struct {",
            "    public static List<String> target(int a) {",
            "static struct node *target(void)",
            "void Server::target(int a) {",
            "#define target(a) (a)",
            "target = Proxy(find)",
        ] {
            assert_eq!(defined(line), Some("target"), "{line}");
        }
    }

    #[test]
    fn uses_and_comments_define_nothing() {
        for line in [
            "    target(a);",
            "    return target(a)",
            "// fn target()",
            "    a = target(b)",
            "if (a) {",
            "pub mod target;",
            "    a.target(b)",
        ] {
            assert_eq!(defined(line), None, "{line}");
        }
    }
}
