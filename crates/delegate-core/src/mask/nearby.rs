//! Passwords that no syntax ties to their name: later in a sentence, or somewhere on a command's line.
//!
//! So little speaks for these that the word itself must look like a password.

use super::find::Scan;
use super::looks::{head, run, strip_any, tail};
use super::names::Worth;
use super::values::{Link, Slot};

const SENTENCE_BYTES: usize = 80;

impl<'a> Scan<'a> {
    /// 初始密码统一为 …, 账号/密码：admin/…, and a value on the line after 密码：
    pub fn in_chinese_sentence(&mut self, word: &'a str, worth: Worth) {
        let near = head(self.after(word), SENTENCE_BYTES).trim_start_matches([':', '：', ' ', '\r', '\n']);
        let sentence = near.split(['。', '，', '；', '？', '\n', '"', '<']).next().unwrap_or(near);
        self.any_password(word, sentence, worth);
    }

    /// "The password for the admin account is …", and a router's `password 0 …`.
    pub fn in_english_sentence(&mut self, name: &'a str) {
        let rest = self.after(name);
        let value = strip_any(rest, &[" 0 ", " 7 "]).or_else(|| {
            let clause = head(strip_any(rest, &[" for ", " of ", " to "])?, SENTENCE_BYTES);
            let clause = clause.split(['\n', ',', ';']).next().unwrap_or(clause);
            Some(clause.split_once(" is ").or_else(|| clause.split_once(": "))?.1)
        });
        if let Some(value) = value {
            self.value(self.from(value), Slot { name, worth: Worth::Password, link: Link::Faint, is_spaced: false });
        }
    }

    /// `program` takes a password that no flag marks, or reads one that is piped to it.
    pub fn on_line(&mut self, program: &'a str) {
        let before = tail(&self.text[..self.offset(program)], 2 * SENTENCE_BYTES);
        let after = head(self.after(program), 2 * SENTENCE_BYTES);
        let piped = before.rsplit('\n').next().and_then(|line| line.split_once("echo ")?.1.split('|').next());
        self.any_password(program, piped.or_else(|| after.lines().next()).unwrap_or(after), Worth::Password);
    }

    fn any_password(&mut self, name: &'a str, part: &'a str, worth: Worth) {
        let slot = Slot { name, worth: worth.max(Worth::Key), link: Link::Faint, is_spaced: false };
        let mut words = part.split(|c: char| !c.is_ascii_graphic() || "/:%\"'`|(),;".contains(c));
        let is_secret = |word: &&str| {
            let is_in_address = self.text[..self.offset(word)].ends_with("//") || word.contains('.');
            !is_in_address && !word.contains('-') && self.is_secret(word, slot, false)
        };
        if let Some(word) = words.rfind(is_secret) {
            // The part may have ended in the middle of it.
            self.hide(&self.from(word)[..word.len() + run(self.after(word), "_-+=").len()]);
        }
    }
}
