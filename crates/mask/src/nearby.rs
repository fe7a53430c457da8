//! Passwords that no syntax ties to their name: later in a sentence, or somewhere on a command's line.
//!
//! So little speaks for these that the word itself must look like a password.

use super::find::Finder;
use super::looks::{has_digit, head, is_plain_name, run, skip, strip_any, tail};
use super::names::SecretKind;
use super::values::{Link, Slot};

const SENTENCE_BYTES: usize = 80;

/// What follows one of these is a record's number.
const NUMBERED: &[&str] = &["工单", "订单", "单号", "编号", "流水", "错误码"];

impl<'a> Finder<'a> {
    /// 初始密码统一为 …, 账号/密码：admin/…, and a value on the line after 密码：
    pub fn in_chinese_sentence(&mut self, word: &'a str, kind: SecretKind) {
        let near = head(self.after(word), SENTENCE_BYTES).trim_start_matches([':', '：', ' ', '\r', '\n']);
        let sentence = near.split(['。', '，', '；', '？', '\n', '"', '<']).next().unwrap_or(near);
        let end = NUMBERED.iter().filter_map(|word| sentence.find(word)).min().unwrap_or(sentence.len());
        self.any_password(word, &sentence[..end], kind);
    }

    /// `root/…`, `admin:…` and 账号：ann / …. `start` is the user, or the word for one.
    pub fn pair(&mut self, start: &'a str) {
        let mut rest = self.after(start);
        if start.is_ascii() {
            rest = strip_any(rest, &["istrator"]).unwrap_or(rest);
        } else {
            rest = skip(rest, &[':', '：', ' ']);
            rest = &rest[run(head(rest, 40), "_-.@").len()..];
        }
        let Some(rest) = strip_any(rest, &["/", " / ", ":"]) else { return };
        // In a path or a longer name, it is no user.
        let is_joined = |c: char| c.is_ascii_alphanumeric() || "/\\._-:@".contains(c);
        if start.is_ascii() && self.text[..self.offset(start)].ends_with(is_joined) {
            return;
        }
        let word = run(head(rest, 40), "!@#$%^&*");
        let goes_on = self.after(word).trim_start_matches('.').starts_with(is_joined);
        let word = if goes_on { word.rsplit_once('@').map_or("", |(word, _host)| word) } else { word };
        let slot = Slot { name: start, kind: SecretKind::Password, link: Link::Faint, is_spaced: false };
        let is_hash = word.bytes().all(|byte| byte.is_ascii_hexdigit()) && word.len() > 11;
        if !is_hash && self.is_secret(word, slot, false) {
            self.hide(word);
        }
    }

    /// "The password for the admin account is …", and a router's `password 0 …`.
    pub fn in_english_sentence(&mut self, name: &'a str) {
        let rest = self.after(name);
        let value = strip_any(rest, &[" 0 ", " 7 "]).or_else(|| {
            let clause = head(strip_any(rest, &[" for ", " of ", " to ", " is generated for "])?, SENTENCE_BYTES);
            let clause = clause.split(['\n', ',', ';']).next().unwrap_or(clause);
            Some(clause.split_once(" is ").or_else(|| clause.split_once(": "))?.1)
        });
        if let Some(value) = value {
            self.value(
                self.from(value),
                Slot { name, kind: SecretKind::Password, link: Link::Faint, is_spaced: false },
            );
        }
    }

    /// `program` takes a password that no flag marks, or reads one that is piped to it.
    pub fn on_line(&mut self, program: &'a str) {
        let before = tail(&self.text[..self.offset(program)], 2 * SENTENCE_BYTES);
        let after = head(self.after(program), 2 * SENTENCE_BYTES);
        let piped = before.rsplit('\n').next().and_then(|line| line.split_once("echo ")?.1.split('|').next());
        self.any_password(program, piped.or_else(|| after.lines().next()).unwrap_or(after), SecretKind::Password);
    }

    fn any_password(&mut self, name: &'a str, part: &'a str, kind: SecretKind) {
        let slot = Slot { name, kind: kind.max(SecretKind::Key), link: Link::Faint, is_spaced: false };
        let mut words = part.split(|c: char| !c.is_ascii_graphic() || "/:%\"'`|(),;".contains(c));
        let is_secret = |word: &&str| {
            let is_in_address = self.text[..self.offset(word)].ends_with("//") || word.contains('.');
            // Such as a log's `userId=10023456`.
            let is_field = word.split_once('=').is_some_and(|(name, value)| {
                is_plain_name(name) && !name.is_empty() && !has_digit(name) && !value.trim_matches('=').is_empty()
            });
            !is_in_address && !is_field && !word.contains('-') && self.is_secret(word, slot, false)
        };
        if let Some(word) = words.rfind(is_secret) {
            // The part may have ended in the middle of it.
            self.hide(&self.from(word)[..word.len() + run(self.after(word), "_-+=").len()]);
        }
    }
}
