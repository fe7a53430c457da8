//! Tells from one line of code what it defines, by the rules that most languages share.

use std::ops::Range;

/// What one line defines. Places are bytes of the line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Definition {
    /// What sort of thing it is.
    pub defined: Defined,
    /// Its name.
    pub name: Range<usize>,
    /// Where its keyword starts, or its name if it has none.
    pub start: usize,
}

/// The sorts of thing that a line can define.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Defined {
    /// A class, a struct, an interface or the like.
    Type,
    /// Whatever follows the keyword `type`.
    TypeAlias,
    /// A function with a keyword, such as `fn` or `def`.
    Function,
    /// A function with no keyword, as in C and Java.
    BareFunction,
    /// A macro of C.
    Macro,
    /// A variable with a keyword, such as `let` or `const`.
    Variable,
    /// A name that is given a value at the top level.
    Assignment,
    /// An `impl` or a namespace, which only gathers other definitions.
    Scope,
}

/// What a line of code defines, if anything.
pub fn definition(line: &str) -> Option<Definition> {
    let is_nested = line.starts_with([' ', '\t']);
    let mut rest = line.trim_start();
    let mut keyword: Option<(Defined, usize)> = None;
    let mut words_before = 0;
    loop {
        let (word, after) = rest.split_at(rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len()));
        let at = line.len() - rest.len();
        let named = |defined, start| Some(Definition { defined, name: at..at + word.len(), start });
        rest = after.trim_start_matches([' ', '\t', '*', '&']);
        match word {
            "" if words_before == 0 && rest.starts_with("#define ") => {
                (keyword, rest) = (Some((Defined::Macro, at)), rest["#define ".len()..].trim_start());
            }
            "impl" | "mod" | "namespace" if keyword.is_none() && after.starts_with([' ', '<']) => {
                let end = line.trim_end().strip_suffix('{').unwrap_or(line).trim_end().len().max(at + word.len());
                let is_scope = !line.contains([';', '=']);
                return is_scope.then_some(Definition {
                    defined: Defined::Scope,
                    name: at + word.len()..end,
                    start: at,
                });
            }
            "" | "return" | "if" | "else" | "elif" | "for" | "foreach" | "while" | "switch" | "match" | "case"
            | "catch" | "await" | "throw" | "raise" | "yield" | "assert" | "with" | "in" | "not" | "and" | "or"
            | "defer" => return None,
            "new" | "using" | "lock" | "when" if keyword.is_none() && words_before == 0 => return None,
            "class" | "struct" | "enum" | "trait" | "interface" | "object" | "record" | "protocol" | "union"
            | "module" | "defmodule" | "macro_rules" | "type" | "typealias" | "newtype"
                if after.starts_with([' ', '!']) =>
            {
                keyword = Some((if word == "type" { Defined::TypeAlias } else { Defined::Type }, at));
                rest = rest.trim_start_matches(['!', ' ']);
            }
            "fn" | "def" | "defp" | "defmacro" | "func" | "function" | "fun" | "sub" | "proc" => {
                keyword = Some((Defined::Function, at));
                // Go names the receiver first, and Ruby the class.
                rest = after_brackets(rest).trim_start_matches("self.");
            }
            "const" | "let" | "var" | "val" if keyword.is_none() => keyword = Some((Defined::Variable, at)),
            "pub" => rest = after_brackets(rest),
            _ => match keyword {
                Some(_) if rest.starts_with("= require(") => return None,
                // In C, a type that is followed by a name is being used.
                Some(_) if after.starts_with(" *") => keyword = None,
                Some((defined, start)) => return named(defined, start),
                None if after.starts_with('(') => {
                    return named(Defined::BareFunction, at).filter(|_| opens_function(line, words_before));
                }
                None if words_before == 0 && !is_nested && rest.starts_with(['=', ':']) && !rest.starts_with("::") => {
                    return named(Defined::Assignment, at);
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
        definition(line).map(|found| &line[found.name])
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
