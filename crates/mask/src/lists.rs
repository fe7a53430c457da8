//! Secrets that come several to a name: cookies, a table's column, a list, and the values of a Kubernetes Secret.

use std::ops::Range;

use super::find::{Edition, Finder};
use super::judge::is_own_words;
use super::looks::{JUDGED_BYTES, ends_line, head, is_stand_in, looks_random, run, skip, skip_spaces, strip_any, tail};
use super::names::{SecretKind, is_harmless};
use super::values::{Link, Slot, opening_quote, until_quote};

const MAX_HEADER_BYTES: usize = 400;
const MAX_MAP_BYTES: usize = 4_000;
const MAX_LISTED: usize = 32;

const ACCOUNT_TITLES: &[&str] = &["user", "login", "mail", "account", "账号", "帐号", "账户", "用户"];
const COOKIE_ATTRIBUTES: &[&str] = &["path", "domain", "expires", "max-age", "samesite"];

impl<'a> Finder<'a> {
    /// `rest` follows the name `Cookie`, `Set-Cookie` or `cookies`.
    pub fn cookies(&mut self, rest: &'a str) {
        if self.offset(rest) < self.cookies_end {
            return;
        }
        let signs = [' ', ':', '=', '"', '\'', '\\', ',', '\r', '\n', '\t', ']', '('];
        let mut rest = skip(rest, &signs);
        if let Some(list) = rest.strip_prefix('[').map(|list| skip(list, &signs)) {
            if list.starts_with('{') {
                return self.cookie_objects(list);
            }
            rest = list;
        }
        // An archive of requests has `"name": "Cookie", "value": "…"`.
        rest = strip_any(rest, &["value\""]).map_or(rest, |value| skip(value, &signs));
        loop {
            let name = run(head(rest, 100), "_-.$%[]");
            let Some(after) = rest[name.len()..].strip_prefix('=').filter(|_| !name.is_empty()) else { return };
            let after = strip_any(after, &["\"", "\\\""]).unwrap_or(after);
            let value = run(after, "_-.+/=%:|~*!$&@#");
            if !COOKIE_ATTRIBUTES.iter().any(|attribute| attribute.eq_ignore_ascii_case(name)) {
                self.cookie(name, value);
            }
            self.cookies_end = self.offset(value) + value.len();
            let Some(next) = skip(self.after(value), &['"', '\\']).strip_prefix(';') else { return };
            rest = skip_spaces(next);
        }
    }

    fn cookie_objects(&mut self, list: &'a str) {
        let list = &list[..list.find(']').unwrap_or(list.len())];
        self.cookies_end = self.offset(list) + list.len();
        for (at, key) in list.match_indices("\"value\"") {
            if let Some((content, quote)) = opening_quote(skip(&list[at + key.len()..], &[' ', ':'])) {
                self.cookie("", until_quote(content, quote));
            }
        }
    }

    fn cookie(&mut self, name: &str, value: &str) {
        let name = name.to_ascii_lowercase();
        let is_login = ["sess", "sid", "auth", "token"].iter().any(|word| name.contains(word)) && value.len() >= 6;
        if (is_login || looks_random(value)) && !self.is_stand_in(head(value, JUDGED_BYTES)) {
            self.hide(value);
        }
    }

    /// The members of `keys = ["…", "…"]`, or values that each have a line to themselves.
    pub fn listed_values(&mut self, mut rest: &'a str, slot: Slot<'a>) -> bool {
        for position in 0..MAX_LISTED {
            let (content, quote) = opening_quote(rest).unwrap_or((rest, ""));
            let value = run(head(content, 10 * JUDGED_BYTES), "_-.+/");
            let after = skip(self.after(value), &['=']);
            let is_whole = if quote.is_empty() { ends_line(after) } else { after.starts_with(quote) };
            let is_a_key = is_whole && after[quote.len()..].starts_with(':');
            if !is_whole || is_a_key || !self.is_secret(value, slot, true) {
                return position > 0;
            }
            self.hide(&content[..content.len() - after.len()]);
            rest = skip(&after[quote.len()..], &[',', ' ', '\t', '\r', '\n', '-']);
        }
        true
    }

    /// The values of a map such as `passwords:`, in braces or indented below it. `rest` follows the sign.
    pub fn members(&mut self, rest: &'a str, slot: Slot<'a>) {
        let line = tail(&self.text[..self.offset(slot.name)], 80).rsplit('\n').next().unwrap_or_default();
        let near = head(rest, MAX_MAP_BYTES);
        let map = match near.strip_prefix('{') {
            Some(inner) => &inner[..inner.find(['}', '{']).unwrap_or(inner.len())],
            None => {
                let belongs = |below: &&str| below.trim().is_empty() || indent(below) > indent(line);
                &near[..near.split_inclusive('\n').take_while(belongs).map(str::len).sum()]
            }
        };
        if self.offset(map) < self.members_end {
            return;
        }
        self.members_end = self.offset(map) + map.len();
        for member in map.split([',', '\n']) {
            let Some((name, value)) = member.split_once([':', '=']) else { continue };
            if !is_harmless(name) {
                self.value(skip_spaces(self.from(value)), slot);
            }
        }
    }

    /// If `name` is a cell of a table's header, masks the cells below it as release 0.2.0 did.
    pub fn column(&mut self, name: &'a str, kind: SecretKind) {
        if self.edition != Edition::Release0_2 {
            return;
        }
        let at = self.offset(name);
        let is_separator = |c: &char| [',', '\t', '|', ';'].contains(c);
        let after = skip(self.after(name), &[' ', '"', '*']).chars().next().unwrap_or('\n');
        if self.table_rows.contains(&at) || !(is_separator(&after) || matches!(after, '\r' | '\n')) {
            return;
        }
        let before = tail(&self.text[..at], MAX_HEADER_BYTES);
        let left = before.rsplit('\n').next().unwrap_or(before);
        let Some((_, rows)) = head(self.after(name), MAX_HEADER_BYTES).split_once('\n') else { return };
        let Some(separator) = Some(after).filter(is_separator).or_else(|| left.chars().rfind(is_separator)) else {
            return;
        };
        let header = &self.text[at - left.len()..self.offset(rows)];
        // Arguments and statements have commas too.
        let is_code = matches!(separator, ',' | ';') && (header.starts_with([' ', '\t']) || header.contains(", "));
        let titles = cells(header, separator).filter(|cell| cell.contains(char::is_alphabetic)).count();
        if is_code || titles < 2 || header.contains(['=', '{', '[', ':', '.']) {
            return;
        }
        let (column, columns) = (cells(left, separator).count() - 1, cells(header, separator).count());
        // In a list of accounts, any word in this column is a password.
        let has_accounts = ACCOUNT_TITLES.iter().any(|title| header.to_ascii_lowercase().contains(title));
        let is_sure = has_accounts && kind == SecretKind::Password;
        let slot = Slot { name, kind, link: if is_sure { Link::Firm } else { Link::Loose }, is_spaced: false };
        // A second column of secrets in the same header reads the rows again; a row is never taken for a header.
        let mut end = self.offset(rows);
        for row in self.from(rows).split_inclusive('\n') {
            if cells(row, separator).count() != columns && !row.starts_with("+-") {
                break;
            }
            let cell = cells(row, separator).nth(column).unwrap_or(&row[..0]).trim().trim_matches(['"', '`']);
            let judged = head(cell, JUDGED_BYTES);
            if self.is_secret(judged, slot, true) || (is_sure && is_own_words(judged) && !is_stand_in(judged)) {
                self.hide(cell);
            }
            end += row.len();
        }
        self.table_rows = self.offset(rows)..end;
    }

    /// If `name` is a column of `INSERT INTO users (…) VALUES (…)`, masks its value in each row.
    pub fn inserted(&mut self, name: &'a str, kind: SecretKind) {
        let after = skip(self.after(name), &['`', '"', ']']);
        if !after.starts_with([',', ')']) {
            return;
        }
        let closed = after[run(head(after, MAX_HEADER_BYTES), "_, `\"[]").len()..].strip_prefix(')');
        let Some(mut rows) = closed.and_then(|rest| strip_any(skip(rest, &[' ', '\r', '\n']), &["values"])) else {
            return;
        };
        let columns = tail(&self.text[..self.offset(name)], MAX_HEADER_BYTES).rsplit('(').next().unwrap_or_default();
        let (column, slot) = (columns.matches(',').count(), Slot { name, kind, link: Link::Firm, is_spaced: true });
        while let Some(row) = skip(rows, &[' ', ',', '\t', '\r', '\n']).strip_prefix('(') {
            let (mut is_quoted, mut depth) = (false, 0);
            let row = head(row, 10 * MAX_HEADER_BYTES);
            let mut borders = row.match_indices(|c| {
                is_quoted ^= c == '\'';
                depth += i32::from(!is_quoted && c == '(') - i32::from(!is_quoted && c == ')');
                !is_quoted && (depth < 0 || (depth == 0 && c == ','))
            });
            let mut start = 0;
            for position in 0.. {
                let Some((end, border)) = borders.next() else { return };
                if position == column {
                    self.quoted_value(self.from(row[start..end].trim_start()), slot);
                }
                start = end + 1;
                if border != "," {
                    break;
                }
            }
            rows = self.after(&row[..start]);
        }
    }

    /// `kind` is where `kind: Secret` stands. Its `data` may come before it or after it.
    pub fn manifest(&mut self, kind: Range<usize>) {
        if kind.start < self.manifest_end || !ends_line(&self.text[kind.end..]) {
            return;
        }
        let line_start = self.text[..kind.start].trim_end_matches([' ', '-']).len();
        let depth = kind.start - line_start;
        let belongs =
            |line: &&str| line.trim().is_empty() || (indent(line) >= depth && !line[depth..].starts_with(['-', '`']));
        let earlier = self.text[self.manifest_end.min(line_start)..line_start].split_inclusive('\n').rev();
        let start = line_start - earlier.take_while(belongs).map(str::len).sum::<usize>();
        let mut later = self.text[kind.end..].split_inclusive('\n');
        let own_line = later.next().map_or(0, str::len);
        self.manifest_end = kind.end + own_line + later.take_while(belongs).map(str::len).sum::<usize>();

        let mut is_data = false;
        for line in self.text[start..self.manifest_end].lines().filter(|line| !line.trim().is_empty()) {
            if indent(line) <= depth {
                is_data = matches!(line.trim(), "data:" | "stringData:");
            } else if let Some((_, value)) = line.split_once(": ").filter(|_| is_data) {
                let value = value.trim().trim_matches(['"', '\'']);
                if value.len() >= 4 && !value.contains(' ') && !self.is_stand_in(head(value, JUDGED_BYTES)) {
                    self.hide(value);
                }
            }
        }
    }
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

/// A separator between double quotes separates nothing.
fn cells(row: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    row.split(move |c| {
        is_quoted ^= c == '"';
        c == separator && !is_quoted
    })
}
