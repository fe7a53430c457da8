//! Whether a draft has a fault of syntax that the file which it would replace has not.

use std::collections::HashSet;

use delegate_formats::{Format, Freedom, Skeleton};
use delegate_text::has_extension;
use delegate_text::outline::parses;

use super::code::{Code, Language};
use crate::masks_in;

/// How many of a source's last lines show that a draft has reached its end.
const ENDING_LINES: usize = 3;

/// Whether a file that is valid code would no longer be.
pub(super) fn breaks_code(name: &str, source: &str, draft: &str) -> bool {
    let draft = with_numbers_for_masks(draft);
    let draft = if Format::of(name) == Format::Yaml { without_template_lines(&draft) } else { draft };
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
    let is_cut = !is_parsed && breaks_off(&after, draft) && !breaks_off(&before, source);
    // And a draft that has the source's end was hardly cut, so there we may as well have misread what it adds.
    let is_sure = after.language == Language::Stylesheet;
    let (source, draft) = (source.replace('\r', ""), draft.replace('\r', ""));
    gains_chatter(&before, &after) || (is_cut && (is_sure || added_tail(&source, &draft).is_none_or(looks_cut)))
}

/// What follows the source's last lines in the draft. `None` if it has lost them.
fn added_tail<'a>(source: &str, draft: &'a str) -> Option<&'a str> {
    let source = source.trim_end();
    let ending = &source[source.rmatch_indices('\n').nth(ENDING_LINES - 1).map_or(0, |(at, _)| at + 1)..];
    // Closing lines such as `fi` stand in many places.
    let (at, _) = draft.match_indices(ending).nth(source.matches(ending).count().checked_sub(1)?)?;
    Some(&draft[at + ending.len()..])
}

/// Whether the layout alone shows a cut: the text ends indented, in an open bracket, or amid quoted words.
fn looks_cut(tail: &str) -> bool {
    let last = tail.trim_end().lines().skip(1).last().unwrap_or_default();
    let is_in_quotes = last.matches('"').count() % 2 == 1 && last.ends_with(char::is_alphanumeric);
    last.starts_with([' ', '\t']) || is_in_quotes || leaves_bracket_open(tail)
}

/// A line such as `{{- end }}` is gone before the file is read as YAML.
fn without_template_lines(draft: &str) -> String {
    let is_action = |line: &str| line.starts_with("{{") && line.ends_with("}}");
    draft.split_inclusive('\n').filter(|line| !is_action(line.trim())).collect()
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
    // A comment breaks most JSON files, and only the name tells of those whose readers allow one.
    let takes_comments = ["tsconfig", "jsconfig", ".vscode", "devcontainer"].iter().any(|mark| name.contains(mark));
    if has_extension(name, &["json"]) && !takes_comments {
        return Some(serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok());
    }
    has_extension(name, &["toml"]).then(|| text.parse::<toml_edit::DocumentMut>().is_ok())
}

/// YAML, and JSON with comments.
fn parses_leniently(name: &str, text: &str) -> Option<bool> {
    let format = Format::of(name);
    matches!(format, Format::Json | Format::Yaml).then(|| Skeleton::parse(text, format, Freedom::Words).is_ok())
}

/// Whether the draft has a new sentence before or after its code, as a reply has. One amid the code is left alone,
/// because it may stand in a sort of comment or string that we do not know.
fn gains_chatter(source: &Code, draft: &Code) -> bool {
    let known: HashSet<&str> = source.lines.iter().copied().collect();
    // Where keys have capitals, `Note: It works.` may be a setting.
    let has_capital_keys = source.lines.iter().any(|line| line.starts_with(char::is_uppercase));
    let is_yaml = draft.language == Language::Yaml;
    let is_chatter = |position: usize| {
        let (line, next) = (draft.lines[position], draft.lines.get(position + 1).copied().unwrap_or_default());
        let may_be_key = line.contains(": ") || next.starts_with([' ', '-']);
        let is_among_keys = line.contains(": ") && known.contains(next) && !next.is_empty();
        let is_key = is_yaml && ((has_capital_keys && may_be_key) || is_among_keys);
        let is_bullet = !is_yaml && line.strip_prefix("- ").is_some_and(|item| is_sentence(item, Language::Shell));
        !is_key && !known.contains(line) && (is_bullet || is_sentence(line, draft.language))
    };
    // Markdown's lists and headings may stand between a sentence and the edge.
    let is_prose = |position: &usize| {
        let line = draft.lines[*position];
        let mark = line.split(' ').next().unwrap_or(line).trim_start_matches(|c: char| c.is_ascii_digit() || c == '#');
        line.is_empty() || (matches!(mark, "" | "-" | "*" | ".") && !known.contains(line)) || is_chatter(*position)
    };
    let (all, is_filled) = (0..draft.lines.len(), |position: &usize| !draft.lines[*position].trim().is_empty());
    let last_known = all.clone().filter(is_filled).rfind(|position| known.contains(draft.lines[*position]));
    let first_added = last_known.and_then(|last| (last + 1..all.end).find(is_filled));
    all.clone().take_while(is_prose).chain(all.rev().take_while(is_prose)).chain(first_added).any(is_chatter)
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
    // `OK, here it is` opens with capitals as a statement does, but no keyword has a stop after it.
    let is_exclaimed = line.starts_with(char::is_uppercase) && words[0].ends_with([',', '!', '.']);
    if !(is_capitalised || is_exclaimed) || !is_word(words[0]) {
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

#[cfg(test)]
mod tests {
    use super::breaks_code;

    #[test]
    fn what_we_misread_in_an_addition_is_no_fault() {
        for (name, source, before, after) in [
            ("a.sh", "serve\n", "", "echo $'it\\'s up'\n"),
            ("a.sh", "serve\n", "", "cat <<eof\nThe server is up.\neof\n"),
            ("a.sh", "serve\n", "while read l; do :\ndone<list\n", ""),
            ("a.sql", "SELECT 1;\n", "", "GO\n"),
            ("a.ps1", "ls .\n", "<#\nLists the files.\n#>\n", "ls `\n  -Recurse\n"),
            ("a.bat", "cls\r\ndir\r\n", "", "echo Don't close this\n"),
            ("a.ini", "a = 1\n", "", "; don't change it\n"),
            ("a.lua", "print(1)\n", "--[[\nPrints a number.\n]]\n", ""),
            ("a.pl", "print 1;\n", "", "__END__\n\nPrints a number.\n\n=cut\n"),
            ("a.php", "<?php\n", "", "?>\n<p>\nThank you.\n</p>\n"),
            ("a.yaml", "a: 1\n", "Description: The shop.\n", "{{- if .b }}\nb: 2\n{{- end }}\n"),
            ("tsconfig.json", "{}\n", "// Strict.\n", ""),
        ] {
            assert!(
                !breaks_code(name, source, &[before, source, after].concat().replace('\r', "")),
                "{name}: {before}{after}"
            );
        }
    }

    #[test]
    fn chatter_a_lost_end_and_a_comment_in_plain_json_are_faults() {
        for (name, source, draft) in [
            ("a.sh", "serve\n", "OK, here is the file:\n\nserve\n"),
            ("a.sh", "serve\n", "serve\nstop\n\n### Changes\n- Added a stop\n"),
            ("a.sh", "serve\n", "serve\n\nRun it like this:\n./a.sh\n"),
            ("a.sql", "SELECT 1;\nSELECT id\nFROM hosts;\n", "SELECT 1, 2, 3, 4;\nSELECT id\n"),
            ("package.json", "{}\n", "// Empty.\n{}\n"),
        ] {
            assert!(breaks_code(name, source, draft), "{draft}");
        }
    }
}
