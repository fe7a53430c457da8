//! Whether a draft has a fault of syntax that the file which it would replace has not.

use std::collections::HashSet;

use delegate_formats::{Format, Freedom, Skeleton};
use delegate_text::has_extension;
use delegate_text::outline::parses;

use super::code::{Code, Language};
use crate::masks_in;

/// Whether a file that is valid code would no longer be.
pub(super) fn breaks_code(name: &str, source: &str, draft: &str) -> bool {
    let draft = with_numbers_for_masks(draft);
    let (source, draft) = (source.trim_start_matches('\u{FEFF}'), draft.trim_start_matches('\u{FEFF}'));
    let mut is_parsed = false;
    for parser in [parses, parses_strictly, parses_leniently] {
        if parser(name, source) == Some(true) {
            if parser(name, draft) == Some(false) {
                return true;
            }
            is_parsed = true;
            break;
        }
    }
    // A sentence that ends in a colon is valid YAML.
    if is_parsed && Format::of(name) != Format::Yaml {
        return false;
    }
    let (Some(before), Some(after)) = (Code::read(name, source), Code::read(name, draft)) else { return false };
    // Our reading is rough, so a fault counts only if the source passes.
    gains_sentence(&before, &after) || (!is_parsed && breaks_off(&after, draft) && !breaks_off(&before, source))
}

/// A mask may stand for a number, with no quotes round it. Each keeps its own digits, since keys must differ.
fn with_numbers_for_masks(draft: &str) -> String {
    let (mut text, mut copied) = (String::new(), 0);
    for mask in masks_in(draft) {
        text += &draft[copied..mask.start];
        text.push('1');
        copied = mask.end;
        text.extend(draft[mask].chars().filter(char::is_ascii_digit));
    }
    text + &draft[copied..]
}

fn parses_strictly(name: &str, text: &str) -> Option<bool> {
    if has_extension(name, &["json"]) {
        return Some(serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok());
    }
    has_extension(name, &["toml"]).then(|| text.parse::<toml_edit::DocumentMut>().is_ok())
}

/// YAML, and JSON with comments.
fn parses_leniently(name: &str, text: &str) -> Option<bool> {
    let format = Format::of(name);
    matches!(format, Format::Json | Format::Yaml).then(|| Skeleton::parse(text, format, Freedom::Words).is_ok())
}

/// Whether the draft has a new sentence in the margin, as a reply has round its code.
fn gains_sentence(source: &Code, draft: &Code) -> bool {
    let known: HashSet<&str> = source.lines.iter().copied().collect();
    // Where keys have capitals, `Note: It works.` may be a setting.
    let has_capital_keys = source.lines.iter().any(|line| line.starts_with(char::is_uppercase));
    for (position, line) in draft.lines.iter().enumerate() {
        let has_value_below = draft.lines.get(position + 1).is_some_and(|next| next.starts_with([' ', '-']));
        let may_be_key = line.contains(": ") || has_value_below;
        let is_key = draft.language == Language::Yaml && has_capital_keys && may_be_key;
        if !is_key && !known.contains(line) && is_sentence(line, draft.language) {
            return true;
        }
    }
    false
}

fn is_sentence(line: &str, language: Language) -> bool {
    let is_bold = line.starts_with("**");
    let line = line.trim_start_matches("**").trim_end().trim_end_matches("**");
    if line.starts_with(|c: char| c.is_alphabetic() && c.len_utf8() == 3) {
        return line.ends_with(['。', '！', '？', '：']) && !line.contains('=') && !line.contains(": ");
    }
    let is_word = |word: &str| {
        let word = word.trim_end_matches(['.', ',', '!', '?', ':', '*']);
        !word.is_empty() && word.chars().all(|c| c.is_alphabetic() || "'’".contains(c))
    };
    let words: Vec<&str> = line.split(' ').collect();
    let is_capitalised = line.starts_with(char::is_uppercase) && !line.chars().nth(1).is_some_and(char::is_uppercase);
    if !is_capitalised || !is_word(words[0]) {
        return false;
    }
    let Some(second) = words.get(1) else {
        // `Retry:` is a label.
        return is_bold || line.ends_with(['.', '!']);
    };
    // In other languages, `Select name from users` and `Require all granted` are statements.
    let needs_no_stop = matches!(language, Language::Shell | Language::Ruby | Language::Stylesheet);
    let is_only_words = words.len() > 2 && words.iter().all(|word| is_word(word));
    let is_assignment = second.contains('=');
    !is_assignment && (line.ends_with(['.', '!', '?', ':']) || (needs_no_stop && is_only_words))
}

/// Whether the text stops inside a string, a bracket, a block or a statement.
fn breaks_off(code: &Code, text: &str) -> bool {
    let bare = code.bare.trim_end();
    // A bracket in a pattern may pass for code, or a real one for part of a string. So both counts must agree.
    let is_in_bracket = leaves_bracket_open(bare) && leaves_bracket_open(text);
    let is_in_statement = match code.language {
        Language::Shell => bare.ends_with(['\\', '|']) || bare.ends_with("&&") || leaves_shell_block_open(bare),
        Language::Ruby => bare.ends_with(['\\', ',', '=', '.']) || leaves_ruby_block_open(bare),
        Language::Sql => !bare.is_empty() && !bare.ends_with(';'),
        Language::Stylesheet => !bare.is_empty() && !bare.ends_with(['}', ';']),
        Language::Yaml | Language::Other => false,
    };
    code.is_unclosed || is_in_bracket || is_in_statement
}

fn leaves_bracket_open(text: &str) -> bool {
    let mut depth = 0_usize;
    for character in text.chars() {
        match character {
            '(' | '[' | '{' => depth += 1,
            // A shell's `case` closes what it never opened.
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    depth > 0
}

fn leaves_shell_block_open(bare: &str) -> bool {
    let mut depth = 0;
    for command in bare.split(['\n', ';', '&', '|', '(', ')', '{', '}']) {
        match command.split_whitespace().find(|word| !matches!(*word, "then" | "else" | "do" | "!")) {
            Some("if" | "case" | "for" | "while" | "until" | "select") => depth += 1,
            Some("fi" | "esac" | "done") => depth -= 1,
            _ => {}
        }
    }
    depth > 0
}

fn leaves_ruby_block_open(bare: &str) -> bool {
    const OPENERS: [&str; 10] = ["def", "class", "module", "if", "unless", "while", "until", "case", "begin", "for"];
    let (mut opened, mut closed) = (0, 0);
    for line in bare.lines() {
        let words: Vec<&str> = line.split([' ', '\t', ';']).filter(|word| !word.is_empty()).collect();
        let Some(first) = words.first() else { continue };
        // `def twice(x) = 2 * x` has no `end`.
        let is_endless = *first == "def" && (line.contains(") = ") || words.get(2) == Some(&"="));
        opened += usize::from((OPENERS.contains(first) && !is_endless) || words.contains(&"do"));
        closed += words.iter().filter(|word| word.split(['.', ',', ')']).next() == Some("end")).count();
    }
    opened > closed
}
