//! Private keys. Only lines of Base64 make one: code that merely names the marker lines is left alone.

use super::find::Finder;
use super::looks::{head, looks_random, oddness, run, skip, strip_any};
use super::tokens::is_inside_word;

/// The most text between two lines of a key: a log's margin, or headers such as `Comment:`.
const MAX_GAP_BYTES: usize = 300;

/// What follows `-----BEGIN` in the Base64 of a private key's first line, for each type of key.
const ENCODED_TYPES: &[&str] =
    &["BQUklWQVRF", "BSU0EgUFJJ", "BFQyBQUklW", "BFQyBQQVJB", "BEU0EgUFJJ", "BPUEVOU1NI", "BFTkNSWVBU", "BQR1AgUFJJ"];

impl<'a> Finder<'a> {
    pub fn armoured_key(&mut self, at: usize) {
        let Some(marker) = private_marker(&self.text[at..]) else { return };
        let mut lines = Vec::new();
        let mut rest = self.after(marker);
        // With nothing but Base64 between the markers, it does not matter how the lines are wrapped.
        let body = run(rest, "+/= \t\r\n\\>");
        if let Some(end) = Some(self.after(body)).filter(|end| end.starts_with("-----END")).and_then(private_marker)
            && body.trim().len() >= 40
            && oddness(body.trim()) >= 36
        {
            return self.hide(&self.text[at..self.offset(end) + end.len()]);
        }
        let starts_at_once = run(skip(rest, &[' ', '\t', '\r', '\n']), "+/=").len() >= 16;
        loop {
            let gap = head(rest, MAX_GAP_BYTES);
            let next_marker = ["-----END", "-----BEGIN"].iter().filter_map(|marker| gap.find(marker)).min();
            let gap = &gap[..next_marker.unwrap_or(gap.len())];
            if let Some(line) = self.next_line_of_key(gap, if lines.is_empty() && !starts_at_once { 32 } else { 16 }) {
                lines.push(line);
                rest = self.after(line);
                continue;
            }
            let end = next_marker.map(|at| &rest[at..]).filter(|rest| rest.starts_with("-----END"));
            match end.and_then(private_marker) {
                Some(end) if !lines.is_empty() => self.hide(&self.text[at..self.offset(end) + end.len()]),
                _ => self.cut_key(marker, &lines),
            }
            return;
        }
    }

    fn next_line_of_key(&self, gap: &'a str, length: usize) -> Option<&'a str> {
        let words = gap.split(|c: char| !c.is_ascii_alphanumeric() && !"+/=".contains(c));
        // A word at the end of the gap goes on beyond it.
        let mut words = words.filter(|word| !word.is_empty()).map(|word| run(self.from(word), "+/="));
        words.find(|word| word.len() >= length && word.contains(char::is_uppercase) && oddness(word) >= 20)
    }

    /// With no last line to say where the key ends, the text between its lines is kept unless it is only a margin.
    fn cut_key(&mut self, marker: &'a str, lines: &[&'a str]) {
        let Some(first) = lines.first() else { return };
        let is_margin = |from: usize, to: usize| !self.text[from..to].contains(char::is_alphanumeric);
        let marker_end = self.offset(marker) + marker.len();
        let mut pieces = vec![(self.offset(marker), marker_end)];
        for line in lines {
            let (start, end) = (self.offset(line), self.offset(line) + line.len());
            match pieces.last_mut() {
                Some(last) if is_margin(last.1, start) => last.1 = end,
                _ => pieces.push((start, end)),
            }
        }
        let skips_marker = !is_margin(marker_end, self.offset(first));
        for (start, end) in pieces.into_iter().skip(usize::from(skips_marker)) {
            self.hide(&self.text[start..end]);
        }
    }

    /// A key without its marker lines, as Java's settings hold them, or with them and encoded once more.
    pub fn bare_key(&mut self, at: usize) {
        let mut rest = &self.text[at..];
        let is_private = if let Some(after) = rest.strip_prefix("LS0tLS1CRUdJTi") {
            strip_any(after, ENCODED_TYPES).is_some()
        } else if let Some(after) = rest.strip_prefix("Private-Lines:") {
            rest = skip(after, &[' ', '\r', '\n', '0', '1', '2', '3', '4', '5', '6', '7', '8', '9']);
            true
        } else if rest.starts_with("MI") {
            // The version, which is zero, and the start of the next field. A certificate has neither.
            ["IBADAN", "IBAAK", "AgEAMB", "AgEBBD"].iter().any(|version| head(rest, 13).contains(version))
        } else {
            true
        };
        if !is_private || is_inside_word(&self.text[..self.offset(rest)]) && self.offset(rest) == at {
            return;
        }
        let mut last = run(rest, "+/=");
        if last.len() < 40 {
            return;
        }
        // It may be wrapped, and then only its last line is short.
        while last.len() >= 40 && !last.ends_with('=') && self.after(last).starts_with(['\r', '\n']) {
            let line = run(skip(self.after(last), &['\r', '\n', ' ', '\t']), "+/");
            let line = &self.from(line)[..line.len() + self.after(line).bytes().take_while(|b| *b == b'=').count()];
            let is_alone = self.after(line).is_empty() || self.after(line).starts_with(['\r', '\n', '"', '\'', '<']);
            if !is_alone || !looks_random(line) {
                break;
            }
            last = line;
        }
        self.hide(&self.text[self.offset(rest)..self.offset(last) + last.len()]);
    }
}

/// The line `-----BEGIN … PRIVATE KEY-----`, or its `END`, that `rest` starts with.
fn private_marker(rest: &str) -> Option<&str> {
    let name = run(head(&rest[5..], 64), " _");
    let is_private = name.contains("PRIVATE KEY") || name.contains("Static key");
    (is_private && rest[5 + name.len()..].starts_with("-----")).then(|| &rest[..name.len() + 10])
}
