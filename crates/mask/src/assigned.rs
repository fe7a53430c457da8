//! Finds the value that a name is given, in any common syntax.

use std::ops::Range;

use super::find::Finder;
use super::logins::until_blank;
use super::looks::{JUDGED_BYTES, ends_line, head, last_run, run, skip, skip_spaces, strip_any, tail};
use super::names::{SecretKind, kind_named_by, kind_of_members, names_a_login};
use super::values::{Link, Slot, opening_quote};

const MAX_NAME_BYTES: usize = 64;

/// What may close a name before its sign: quotes, escaped or not, a subscript and Markdown's emphasis.
const CLOSERS: &[char] = &['"', '\'', '`', '\\', ']', '*', '”', '】', '」'];
const BLANKS: &[char] = &[' ', '\t', '\r', '\n'];

const SIGNS: &[&str] =
    &[":=", "=>", "?=", "||=", "<- ", "=", ":", "：", "＝", "%3D", "%22%3A", "u003d", "&quot;:", "->"];
const COMPARISONS: &[&str] = &["===", "!==", "==", "!=", ".equals("];
const VERBS: &[&str] = &[
    "is set to ",
    "is now ",
    "is:",
    "is ",
    "was ",
    "to ",
    "是",
    "为",
    "為",
    "改为",
    "改成",
    "修改为",
    "设为",
    "设置为",
    "重置为",
    "は",
];

impl<'a> Finder<'a> {
    /// Looks at the name that holds the byte `at`.
    pub fn name(&mut self, at: usize) {
        if at < self.name_end {
            return;
        }
        let mut start = at - last_run(tail(&self.text[..at], MAX_NAME_BYTES), "_-.").len();
        if self.text[..start].ends_with('\\') && self.text[start..at].starts_with(['n', 't', 'r']) {
            start += 1;
        }
        self.name_end = at + run(head(&self.text[at..], MAX_NAME_BYTES), "_-.").len();
        let name = &self.text[start..self.name_end];
        // A full stop ends the sentence, unless a method follows it.
        let name = name.strip_suffix(".equals").unwrap_or(name);
        if name.ends_with('.') {
            return;
        }
        let Some(kind) = kind_named_by(name) else { return };
        let kind = match name {
            // A test runner writes `PASS: name`.
            "PASS" if !self.after(name).starts_with('=') => SecretKind::Token,
            "pass" | "PASS" | "pw" if self.follows_a_user(name) => SecretKind::Password,
            // A boarding pass, or a compiler's second pass.
            "pass" | "Pass" if self.ends_a_phrase(name) => SecretKind::Maybe,
            _ => kind,
        };
        self.names.push((name, kind));
        if name == "password" && self.follows_a_machine(name) {
            return self.password(until_blank(head(skip(self.after(name), &[' ', '\t', '"']), JUDGED_BYTES)));
        }
        if tail(name, 7).to_ascii_lowercase().contains("cookie") {
            self.cookies(self.after(name));
        }
        if !self.value_of(self.with_remark(name), kind) && kind == SecretKind::Password {
            self.in_english_sentence(name);
        }
    }

    /// Looks at a word such as 密码.
    pub fn word(&mut self, word: Range<usize>, kind: SecretKind) {
        let word = self.with_remark(&self.text[word]);
        self.names.push((word, kind));
        if !self.value_of(word, kind) && word.starts_with(|c: char| c.len_utf8() == 3) {
            self.in_chinese_sentence(word, kind);
        }
    }

    /// Whether `name` follows a word with which it names no password, as "boarding" does and "admin" does not.
    fn ends_a_phrase(&self, name: &str) -> bool {
        let Some(before) = tail(&self.text[..self.offset(name)], 20).strip_suffix(' ') else { return false };
        let word = last_run(before, "").to_ascii_lowercase();
        word.ends_with("ing") || ["day", "season", "first", "second", "last", "guest", "visitor"].contains(&&*word)
    }

    /// A name with the number or the remark that follows it: `Unseal Key 2`, `AppSecret(小程序密钥)`.
    fn with_remark(&self, name: &'a str) -> &'a str {
        let ordinal = skip(self.after(name), &[' ', '#']);
        let digits = head(ordinal, 2).bytes().take_while(u8::is_ascii_digit).count();
        if digits > 0 && strip_any(&ordinal[digits..], &[": ", "："]).is_some() {
            return &self.text[self.offset(name)..self.offset(ordinal) + digits];
        }
        let remark = head(self.after(name), 40).strip_prefix(['（', '(']).and_then(|rest| {
            let (at, bracket) = rest.match_indices(['）', ')']).next()?;
            let is_argument = name.is_ascii() && (rest[..at].is_ascii() || rest.starts_with(['"', '\'']));
            // `PASSWORD(prod)= …` is no call.
            let is_labelled = run(&rest[..at], "") == &rest[..at] && rest[at + bracket.len()..].starts_with("= ");
            (!is_argument || is_labelled).then(|| self.offset(rest) + at + bracket.len())
        });
        remark.map_or(name, |end| &self.text[self.offset(name)..end])
    }

    fn value_of(&mut self, name: &'a str, kind: SecretKind) -> bool {
        let after = self.after(name);
        let closed = skip(after, CLOSERS);
        let is_quoted = after[..after.len() - closed.len()].contains(['"', '\'']);
        let rest = skip_spaces(closed);
        let slot = |link| Slot { name, kind, link, is_spaced: false };

        let is_found =
            if let Some(value) = strip_any(rest, COMPARISONS).filter(|value| value.starts_with([' ', '"', '\''])) {
                self.quoted_value(skip_spaces(value), slot(Link::Loose))
            } else if rest.starts_with("::") {
                false
            } else if let Some(value) = strip_any(rest, SIGNS) {
                self.after_sign(value, slot(if rest.starts_with('-') { Link::Faint } else { Link::Firm }))
            } else if let Some(value) = paired_value(closed) {
                self.after_sign(value, slot(Link::Firm)) || self.element_text(value, slot(Link::Firm))
            } else if let Some(content) = self.element_content(name, closed) {
                self.element_text(content, slot(if is_quoted { Link::Loose } else { Link::Firm }))
            } else if let Some(value) =
                rest.strip_prefix(',').filter(|_| is_quoted || self.text[..self.offset(name)].ends_with('{'))
            {
                self.quoted_value(skip_spaces(value), slot(Link::Loose))
            } else if let Some(value) = closed.strip_prefix('(') {
                let is_setter = strip_any(name.rsplit('.').next().unwrap_or(name), &["set", "with"]).is_some();
                self.quoted_value(value, slot(if is_setter { Link::Firm } else { Link::Loose }))
            } else {
                self.after_words(closed, slot(Link::Loose))
            };
        let is_found = is_found
            || self.later_literal(closed, is_quoted, slot(Link::Loose))
            || (is_quoted && self.earlier_attribute(slot(Link::Firm)));
        if !is_found && kind >= SecretKind::Token {
            self.column(name, kind);
            self.inserted(name, kind);
        }
        is_found
    }

    /// `value="…" name="password"`
    fn earlier_attribute(&mut self, slot: Slot<'a>) -> bool {
        let before = &self.text[..self.offset(slot.name)];
        if !before.ends_with(" name=\"") && !before.ends_with(" key=\"") {
            return false;
        }
        let tag = tail(before, 200).rsplit('<').next().unwrap_or(before);
        tag.split_once(" value=").is_some_and(|(_, value)| self.quoted_value(self.from(value), slot))
    }

    fn after_sign(&mut self, rest: &'a str, slot: Slot<'a>) -> bool {
        // `${NAME:-default}`, and `**Name:** value`
        let is_default = self.text[..self.offset(slot.name)].ends_with("${");
        let rest = rest.strip_prefix(if is_default { "-" } else { "** " }).unwrap_or(rest);
        let value = without_yaml_marks(skip_spaces(rest));
        let slot = Slot { is_spaced: value.len() < rest.len(), ..slot };

        let block = value.strip_prefix(['|', '>']).map(|rest| skip(rest, &['-', '+']));
        if let Some(block) = block.filter(|block| block.starts_with(['\r', '\n'])) {
            return self.value(skip(block, BLANKS), Slot { link: Link::Loose, ..slot });
        }
        if let Some(literal) = value.strip_prefix("[]byte(") {
            return self.quoted_value(literal, slot);
        }
        if let Some(kind) = kind_of_members(slot.name).filter(|_| value.starts_with(['\r', '\n', '{'])) {
            self.members(value, Slot { kind, link: Link::Loose, ..slot });
        }
        if value.starts_with(['\r', '\n', '[']) {
            // What follows may as well be the next setting.
            let first = skip(value, &[' ', '\t', '\r', '\n', '[', '-']);
            let slot = Slot { kind: slot.kind.min(SecretKind::Token), link: Link::Faint, ..slot };
            return self.listed_values(first, slot) || (value.starts_with('[') && self.value(value, slot));
        }
        match unwrapped(value) {
            Some(literal) => self.quoted_value(literal, Slot { link: Link::Loose, ..slot }),
            None => self.value(value, slot) || (names_a_login(slot.name) && self.joined_login(value, slot)),
        }
    }

    /// A value that only a space, a verb or a table's bar ties to its name.
    fn after_words(&mut self, closed: &'a str, slot: Slot<'a>) -> bool {
        let rest = skip_spaces(closed);
        if let Some(value) = strip_any(rest, VERBS).or_else(|| rest.strip_prefix('|')) {
            return self.value(skip(value, &[' ', ':', '：']), slot);
        }
        let before = &self.text[..self.offset(slot.name)];
        if rest.starts_with(['\r', '\n']) {
            // A part of a posted form, or a list of a program's arguments.
            let next = skip(rest, BLANKS);
            let argument = next.strip_prefix("- ").filter(|_| before.ends_with("- ") && slot.name.starts_with("--"));
            if let Some(value) = argument.or(before.ends_with("form-data; name=\"").then_some(next)) {
                return !value.starts_with('-') && self.value(value, slot);
            }
            let below = Slot { kind: SecretKind::Maybe, link: Link::Faint, ..slot };
            // The name must be a label, and not the end of a line of Base64 or of its marker.
            let is_label = slot.name.len() < 24 && !slot.name.ends_with('-');
            return is_label && self.listed_values(skip(rest, BLANKS), below);
        }
        if rest.len() == closed.len() && slot.name.is_ascii() {
            return false;
        }
        // SQL's `WITH PASSWORD '…'`
        if rest.starts_with('\'') && (slot.name == "PASSWORD" || before.ends_with(" with ")) {
            return self.quoted_value(rest, Slot { link: Link::Firm, ..slot });
        }
        let margin = tail(before, 40).trim_end_matches([' ', '\t']);
        let starts_line = margin.is_empty() || margin.ends_with('\n') || margin.ends_with("ENV");
        let word = head(rest, 80).split(BLANKS).next().unwrap_or(rest);
        let is_setting = starts_line && ends_line(self.after(word));
        let is_tied =
            slot.name.starts_with('-') || !slot.name.is_ascii() || is_setting || opening_quote(rest).is_some();
        !rest.starts_with('-')
            && self.value(rest, Slot { link: if is_tied { Link::Loose } else { Link::Faint }, ..slot })
    }

    /// The literal after a type or a failed look-up: `password: &str = "…"`, `env.PASSWORD || "…"`.
    fn later_literal(&mut self, rest: &'a str, is_quoted: bool, slot: Slot<'a>) -> bool {
        if let Some(typed) = strip_any(rest, &[").send_keys(", ").sendKeys(", ").type(", ").fill("]) {
            return self.quoted_value(typed, slot);
        }
        let between = run(head(rest, 40), " _.:&<>[])*");
        let after = &rest[between.len()..];
        let literal = match strip_any(after, &["||", "??"]) {
            Some(literal) => literal,
            None if between.ends_with(" or ") && between.len() <= 6 => after,
            None if is_quoted || between.split_whitespace().count() > 2 || !between.ends_with([' ', ']']) => {
                return false;
            }
            None => match strip_any(after, &["= Field(default=", "= ", "? = "]) {
                Some(literal) => literal,
                None => return false,
            },
        };
        self.quoted_value(skip_spaces(literal), slot)
    }

    /// What follows the tag that `name` opens, or of which it is the last attribute's value.
    fn element_content(&self, name: &str, closed: &'a str) -> Option<&'a str> {
        let before = &self.text[..self.offset(name)];
        if before.ends_with(['<', ':']) && closed.starts_with(' ') {
            let attributes = head(closed, 160).split_once('>')?.0;
            return attributes.contains('=').then(|| &closed[attributes.len() + 1..]);
        }
        closed.strip_prefix('>').filter(|_| !before.ends_with('/'))
    }
}

/// Where the name is itself a value, what follows the word `value`: `name="…" value="…"`, `<key>…</key><string>`.
fn paired_value(closed: &str) -> Option<&str> {
    if closed.starts_with(" {") {
        // Terraform's `variable "password" { default = "…" }`
        let block = head(closed, 200).split('}').next()?;
        return skip_spaces(&closed[block.find(" default ")? + " default".len()..]).strip_prefix('=');
    }
    // The name may be an attribute of the element round the value's.
    let tag = run(head(closed, 60), " =\"");
    let closed = closed[tag.len()..]
        .strip_prefix('>')
        .filter(|rest| skip(rest, BLANKS).starts_with("<value>"))
        .unwrap_or(closed);
    let rest = strip_any(closed, &["</key>", "</name>", "</param-name>"]).unwrap_or(closed);
    let rest = skip(rest, &[',', ' ', '\t', '\r', '\n', '"', '\'', '\\']);
    if let Some(content) = strip_any(rest, &["<string>", "<value>", "<param-value>"]) {
        return Some(content);
    }
    let after = strip_any(rest, &["value", "parametervalue", "default"])?;
    strip_any(skip_spaces(skip(after, CLOSERS)), &["=>", "=", ":"])
}

/// The literal in a call that only changes its type, such as `String::from("…")`.
fn unwrapped(value: &str) -> Option<&str> {
    let callee = run(head(value, 40), "_.: ");
    let wraps = ["Some", "from", "new", "of", "Str", "String", "Secret", "Bytes", "ncoder.encode", "MD5", "md5"];
    value[callee.len()..].strip_prefix('(').filter(|_| wraps.iter().any(|wrap| callee.ends_with(wrap)))
}

/// What follows a tag or an anchor: `!!str value`, `&shared value`.
fn without_yaml_marks(value: &str) -> &str {
    let Some(mark) = value.strip_prefix("!!").or_else(|| value.strip_prefix('&')) else { return value };
    let name = run(head(mark, 40), "_-");
    let rest = mark[name.len()..].strip_prefix(' ').filter(|rest| !rest.starts_with(['=', '#']));
    rest.filter(|_| !matches!(name, "str" | "mut") || value.starts_with('!')).unwrap_or(value)
}
