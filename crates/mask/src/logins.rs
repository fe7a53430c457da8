//! Passwords that follow a user's name: in addresses, on command lines and in calls.

use std::ops::Range;

use super::find::{Edition, Finder};
use super::looks::{JUDGED_BYTES, has_digit, head, is_stand_in, looks_random, run, skip, skip_spaces, strip_any, tail};
use super::names::{SecretKind, names_a_service};
use super::stated::after_dash;
use super::tokens::is_inside_word;
use super::values::{Link, Slot, opening_quote, until_quote};

const MAX_COMMAND_BYTES: usize = 600;

/// What documents write in place of a password.
const STAND_INS: &[&str] = &["password", "passwd", "pass", "pwd", "pw", "token", "secret", "api_key", "apikey"];

impl<'a> Finder<'a> {
    /// `rest` follows the `://`. People do not escape the `/`, `#` or `@` in a password, so those are allowed.
    pub fn address(&mut self, rest: &'a str) {
        let address = until_blank(head(rest, 2 * JUDGED_BYTES));
        let Some(first_at) = address.find('@') else { return };
        let ends_host = |&at: &usize| match address.as_bytes()[at] {
            b'/' => true,
            b'?' | b',' => address[first_at..at].contains(['.', ':']),
            _ => false,
        };
        let host_end = (first_at..address.len()).find(ends_host).unwrap_or(address.len());
        let login = address[..host_end].rsplit_once('@').map_or(address, |(login, _)| login);
        match login.split_once(':') {
            Some((user, _)) if user.contains(['/', '?', '#', '[']) => {}
            Some((_, password)) => {
                let first = password.split(['/', '?', '#', ';', ',', '\\']).next().unwrap_or(password);
                let is_port = first.bytes().all(|byte| byte.is_ascii_digit()) || first == "port" || is_stand_in(first);
                if first.len() == password.len() || first.is_empty() || !is_port {
                    self.password(password);
                }
            }
            None if login.len() >= 16 && run(login, "_-") == login && looks_random(login) => self.hide(login),
            None => {}
        }
    }

    /// `at` is where `@tcp(` stands.
    pub fn go_address(&mut self, at: usize) {
        let login = tail(&self.text[..at], 100).rsplit([' ', '"', '\'', '`', '\n']).next().unwrap_or_default();
        if let Some((_, password)) = login.split_once(':').filter(|_| !login.contains("://")) {
            self.password(password);
        }
    }

    pub fn oracle_login(&mut self, rest: &'a str) {
        let login = until_blank(head(rest, 100));
        if let Some((_, password)) = login.rsplit_once('@').and_then(|(login, _)| login.split_once('/')) {
            self.password(password);
        }
    }

    /// `at` is at the port or at a wildcard, in what may be a line of a `.pgpass` file.
    pub fn postgres_login(&mut self, at: usize) {
        let before =
            tail(&self.text[..at], JUDGED_BYTES).rsplit([' ', '"', '\'', '`', '\n']).next().unwrap_or_default();
        let line = until_blank(head(self.from(before), 2 * JUDGED_BYTES));
        let fields: Vec<_> = line.splitn(5, ':').collect();
        let [host, port, database, user, password] = fields[..] else { return };
        // An IPv6 address, an Amazon resource and a package's coordinates have colons too.
        let is_name = |name: &str| name == "*" || (run(name, "_-.@") == name && name.contains(|c| c > 'f'));
        let is_port = port == "*" || port.parse::<u16>().is_ok();
        if !host.is_empty() && is_port && is_name(database) && is_name(user) && !password.contains(":*") {
            self.password(password);
        }
    }

    /// `at` is where the word `PIN` stands.
    pub fn pin(&mut self, at: usize) {
        let rest = &self.text[at + "pin".len()..];
        let rest = after_dash(skip_spaces(rest)).filter(|_| self.edition == Edition::Current).unwrap_or(rest);
        let rest =
            skip(strip_any(rest, &[" is "]).unwrap_or(rest), &[' ', ':', '=', '"', '\'', '：', '码', '是', '为']);
        let number = run(head(rest, 20), "_");
        let is_fraction = self.after(number).strip_prefix(['.', '-']).is_some_and(|rest| has_digit(head(rest, 1)));
        let is_digits = (4..=12).contains(&number.len()) && number.bytes().all(|byte| byte.is_ascii_digit());
        if is_digits && !is_fraction && !is_inside_word(&self.text[..at]) {
            self.hide(number);
        }
    }

    /// `AUTH=user/password` or `credentials: user:password`. `rest` starts with the user.
    pub fn joined_login(&mut self, rest: &'a str, slot: Slot<'a>) -> bool {
        let rest = opening_quote(rest).map_or(rest, |(content, _)| content);
        let user = run(head(rest, 40), "_-.@");
        let Some(after) = self.after(user).strip_prefix(['/', ':']).filter(|_| !user.is_empty()) else { return false };
        let password = run(head(after, 80), "!@#$%^&*_-+");
        let is_path = self.after(password).starts_with(['/', ':', '.', '(', '<']);
        // These servers take nothing else under that name.
        let link = if names_a_service(slot.name) { Link::Firm } else { Link::Faint };
        let is_secret = !is_path && self.is_secret(password, Slot { kind: SecretKind::Password, link, ..slot }, true);
        if is_secret {
            self.hide(password);
        }
        is_secret
    }

    /// `machine host login ann password …`, as in a `.netrc` file. `name` is the word `password`.
    pub fn follows_a_machine(&self, name: &str) -> bool {
        let words: Vec<_> =
            tail(&self.text[..self.offset(name)], JUDGED_BYTES).split_whitespace().rev().take(4).collect();
        matches!(words[..], [_, "login", _, "machine"] | [_, "login", "default", ..])
    }

    pub fn sql_login(&mut self, rest: &'a str) {
        let plugin = strip_any(rest, &["with "]).map(|plugin| skip_spaces(&plugin[run(head(plugin, 40), "_").len()..]));
        let Some(value) = strip_any(plugin.unwrap_or(rest), &["by "]) else { return };
        // A sentence may say that something is identified by "name".
        let is_sql = head(&self.text[self.offset(rest) - "identified ".len()..], 3) == "IDE"
            || (value.starts_with('\'') && self.after(until_quote(head(&value[1..], 80), "'")).starts_with("';"));
        let slot = Slot { name: &rest[..0], kind: SecretKind::Password, link: Link::Loose, is_spaced: false };
        if is_sql {
            self.value(
                value,
                Slot { link: if opening_quote(value).is_some() { Link::Firm } else { Link::Loose }, ..slot },
            );
        } else if value.starts_with('\'') {
            self.value(value, slot);
        }
    }

    /// Masks a word whose place alone makes it a password.
    pub fn password(&mut self, password: &str) {
        let is_word = STAND_INS.iter().any(|word| word.eq_ignore_ascii_case(password.trim_matches(['[', ']'])));
        if !is_word && !self.is_stand_in(password) && password.contains(|c: char| c.is_ascii_alphanumeric()) {
            self.hide(password);
        }
    }

    pub fn command(&mut self, program: Range<usize>, flags: &[&str]) {
        let name = &self.text[program.clone()];
        if !name.starts_with('-') && !name.starts_with("zip") && is_inside_word(&self.text[..program.start]) {
            return;
        }
        let line = command_line(head(&self.text[program.start..], MAX_COMMAND_BYTES));
        for space in memchr::memchr_iter(b' ', line.as_bytes()) {
            let argument = self.from(&line[space + 1..]);
            let Some(flag) = flags.iter().find(|flag| argument.starts_with(**flag)) else { continue };
            let value = if flag.starts_with('-') { &argument[flag.len()..] } else { argument };
            let (content, quote) = opening_quote(value).unwrap_or((value, " "));
            let word = until_quote(head(content, JUDGED_BYTES), quote);
            let word = if quote == " " { until_blank(word) } else { word };
            if name.starts_with("curl") {
                if let Some((_, password)) = word.split_once(':') {
                    self.password(password);
                }
                continue;
            }
            // `-p` is a port too, and `find` has `-print`.
            let is_port = word.contains(':') && word.bytes().all(|byte| byte.is_ascii_digit() || b":.".contains(&byte));
            let is_login = line.contains(" -u") || line.contains(" -U") || name.starts_with("sshpass") || quote != " ";
            let link = if is_login { Link::Firm } else { Link::Loose };
            if !is_port && self.is_secret(word, Slot { name, kind: SecretKind::Password, link, is_spaced: false }, true)
            {
                return self.hide(word);
            }
        }
    }

    /// `rest` follows the opening bracket. The `skipped` arguments are such as the address and the user.
    pub fn call(&mut self, mut rest: &'a str, skipped: usize) {
        let slot = Slot { name: &rest[..0], kind: SecretKind::Password, link: Link::Loose, is_spaced: true };
        for position in 0..4 {
            rest = skip(rest, &[' ', '\t', '\r', '\n']);
            let argument = match opening_quote(rest) {
                Some((content, quote)) => {
                    let literal = until_quote(head(content, JUDGED_BYTES), quote);
                    if position >= skipped && !(literal.contains('@') && literal.contains('.')) {
                        self.quoted_value(rest, slot);
                    }
                    self.after(literal).strip_prefix(quote)
                }
                None => Some(&rest[run(head(rest, 60), "_.$").len()..]),
            };
            match argument.and_then(|after| after.strip_prefix(',')) {
                Some(next) => rest = next,
                None => return,
            }
        }
    }
}

pub(super) fn until_blank(text: &str) -> &str {
    let ends = |byte: u8| !byte.is_ascii_graphic() || matches!(byte, b'"' | b'\'' | b'`' | b'<' | b'>');
    &text[..text.bytes().position(ends).unwrap_or(text.len())]
}

/// The command that `text` starts with, which a backslash continues on the next line.
fn command_line(text: &str) -> &str {
    let mut ends = memchr::memchr3_iter(b'\n', b'|', b'&', text.as_bytes());
    let end = ends.find(|&at| match text.as_bytes()[at] {
        b'\n' => !text[..at].trim_end_matches('\r').ends_with(['\\', '^', '`']),
        _ => text[..at].ends_with(' '),
    });
    &text[..end.unwrap_or(text.len())]
}
