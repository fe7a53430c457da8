//! The values that are known to be secrets, so that they are masked also where nothing names them.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashSet};
use std::fmt;
use std::ops::{Bound, Range};

use delegate_text::{FileType, has_extension};

use super::looks::{JUDGED_BYTES, head, run, tail};
use super::names::{names_a_secret, names_a_service};
use super::{Secrets, masks_in};

/// A shorter value would be found by chance. Words and numbers need more than a mix of both.
const MIN_BYTES: usize = 4;
const MIN_PLAIN_BYTES: usize = 6;

/// What joins the words of a longer name.
const JOINERS: [char; 3] = ['.', '-', '_'];

/// How far above a word the start of its here-document is sought.
const HEREDOC_BYTES: usize = 2_000;

const FILTER_BITS: u32 = 16;

/// The sort of a text, which decides where a plain word in it can be a value.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Program,
    /// A shell needs no quotes round a string.
    Shell,
    Other,
}

impl Source {
    fn of(name: &str) -> Self {
        if has_extension(name, &["sh", "bash", "zsh", "ps1", "bat"]) {
            Self::Shell
        } else if FileType::of(name).is_code() {
            Self::Program
        } else {
            Self::Other
        }
    }
}

/// The secrets of a task, whichever of its texts named them.
#[derive(Clone, Default)]
pub struct KnownSecrets {
    values: BTreeSet<Box<[u8]>>,
    /// By a hash of four bytes, whether some value may start with them. Empty while there are no values.
    starts: Vec<bool>,
}

impl KnownSecrets {
    /// Takes in the secrets that were found in `text`. `name` is that of its source.
    pub fn learn(&mut self, name: &str, text: &str, secrets: &Secrets) {
        let words_in_names = OnceCell::new();
        for secret in secrets.ranges().filter_map(|range| text.get(range)) {
            // A plain word has other uses if it is a test's password in a program, or the project's own name.
            let is_in_a_name = || words_in_names.get_or_init(|| first_words_of_names(text, secrets)).contains(secret);
            if !(is_plain_word(secret) && (Source::of(name) == Source::Program || is_in_a_name())) {
                self.add(secret);
            }
            // Elsewhere it may stand without the escapes of CSV, JSON or HTML.
            if secret.contains(['"', '\\', '&']) {
                self.add(&secret.replace("\"\"", "\""));
                self.add(&secret.replace("\\\"", "\"").replace("\\\\", "\\"));
                self.add(&html_escape::decode_html_entities(secret));
            }
            // A cell may hold a remark too, or two secrets.
            let is_mixed = |word: &&str| word.contains(char::is_alphabetic) && word.contains(char::is_numeric);
            secret.split_whitespace().filter(is_mixed).filter(|word| word.len() >= 8).for_each(|word| self.add(word));
        }
    }

    /// Takes in what was learnt apart.
    pub fn absorb(&mut self, other: Self) {
        other.values.into_iter().for_each(|value| self.insert(value));
    }

    /// How many values are known.
    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// Whether no value is known.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    fn add(&mut self, value: &str) {
        let is_mixed = !is_plain_word(value) && !value.chars().all(char::is_numeric);
        // To hide a default such as `postgres` wherever it stands would only tell what it is.
        let is_default = is_plain_word(value) && (names_a_service(value) || names_a_secret(value));
        let is_long_enough = value.len() >= if is_mixed { MIN_BYTES } else { MIN_PLAIN_BYTES };
        if is_long_enough && !is_default && value.contains(char::is_alphanumeric) {
            self.insert(value.as_bytes().into());
        }
    }

    fn insert(&mut self, value: Box<[u8]>) {
        self.starts.resize(1 << FILTER_BITS, false);
        self.starts[slot(&value)] = true;
        self.values.insert(value);
    }

    /// Where the values stand in `text`, which belongs to the source `name`.
    pub(super) fn places_in(&self, name: &str, text: &str) -> Vec<Range<usize>> {
        let mut places: Vec<Range<usize>> = Vec::new();
        if self.is_empty() {
            return places;
        }
        let (bytes, source) = (text.as_bytes(), Source::of(name));
        for (at, _) in bytes.windows(MIN_BYTES).enumerate().filter(|(_, start)| self.starts[slot(start)]) {
            if places.last().is_some_and(|last| at < last.end) {
                continue;
            }
            let mut rest = &bytes[at..];
            while let Some(length) = self.longest_start_of(rest) {
                let place = at..at + length;
                if stands_alone(text, &place) && !is_word_of_code(text, &place, source) {
                    places.push(place);
                    break;
                }
                rest = &rest[..length - 1];
            }
        }
        // A mask's own word and number are no secret.
        let masks: Vec<_> = if places.is_empty() { Vec::new() } else { masks_in(text).collect() };
        places.retain(|place| {
            masks.get(masks.partition_point(|mask| mask.end <= place.start)).is_none_or(|mask| place.end <= mask.start)
        });
        places
    }

    /// The length of the longest value that `rest` starts with.
    fn longest_start_of(&self, mut rest: &[u8]) -> Option<usize> {
        while rest.len() >= MIN_BYTES {
            let nearest = self.values.range::<[u8], _>((Bound::Unbounded, Bound::Included(rest))).next_back()?;
            let shared = nearest.iter().zip(rest).take_while(|(a, b)| a == b).count();
            if shared == nearest.len() {
                return Some(shared);
            }
            // Any value that `rest` starts with sorts before `nearest`, so it is no longer than what they share.
            rest = &rest[..shared];
        }
        None
    }
}

impl fmt::Debug for KnownSecrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} known secrets", self.len())
    }
}

fn slot(start: &[u8]) -> usize {
    let start = u32::from_le_bytes([start[0], start[1], start[2], start[3]]);
    (start.wrapping_mul(0x9E37_79B1) >> (32 - FILTER_BITS)) as usize
}

/// Such as `sunshine` or `Marigold`.
fn is_plain_word(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_alphabetic()) && !value.bytes().skip(1).any(|byte| byte.is_ascii_uppercase())
}

/// The words that start a longer name or a path outside the secrets, as `shop` does in `shop-db` and `shop/api`.
fn first_words_of_names<'a>(text: &'a str, secrets: &Secrets) -> HashSet<&'a str> {
    let starts = [0].into_iter().chain(secrets.ranges().map(|secret| secret.end));
    let ends = secrets.ranges().map(|secret| secret.start).chain([text.len()]);
    let between = starts.zip(ends).filter_map(|(start, end)| text.get(start..end));
    let names = between.flat_map(|plain| plain.split(|c: char| !c.is_ascii_alphanumeric() && !"_-/".contains(c)));
    let parted = names.filter_map(|name| name.split_once(['_', '-', '/']));
    parted.filter(|(_, rest)| rest.starts_with(char::is_alphanumeric)).map(|(first, _)| first).collect()
}

/// Whether a plain word stands at `place` as a keyword or a name, and not as a value.
fn is_word_of_code(text: &str, place: &Range<usize>, source: Source) -> bool {
    if !is_plain_word(&text[place.clone()]) {
        return false;
    }
    let before = tail(&text[..place.start], JUDGED_BYTES).rsplit('\n').next().unwrap_or_default();
    let after = head(&text[place.end..], JUDGED_BYTES).lines().next().unwrap_or_default().trim_end();
    // A template or piped code has no name that says what it is, but no password opens a statement.
    let is_statement = after.ends_with(['{', ';']) || after.matches('(').count() > after.matches(')').count();
    if is_statement && after.starts_with(' ') && before.trim_matches([' ', '\t', '/']).is_empty() {
        return true;
    }
    let is_in_string = ['"', '\''].iter().any(|quote| before.matches(*quote).count() % 2 == 1);
    let is_in_comment =
        ["//", "/*", "# ", "-- "].iter().any(|mark| before.contains(mark)) || before.trim_start().starts_with("* ");
    let is_in_name = without_lead_in(before).ends_with(JOINERS)
        || after.strip_prefix(JOINERS).is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
    let is_value = is_in_string || is_in_comment || (source == Source::Shell && is_argument(text, place));
    source != Source::Other && (is_in_name || !is_value)
}

/// Whether the word at `place` in a shell script neither starts a command nor names a variable, function or path.
fn is_argument(text: &str, place: &Range<usize>) -> bool {
    if is_in_heredoc(&text[..place.start]) {
        return true;
    }
    let before = without_lead_in(tail(&text[..place.start], JUDGED_BYTES)).replace("\\\r\n", " ").replace("\\\n", " ");
    let command = before.rsplit(['\n', '|', ';', '&', '(']).next().unwrap_or_default().trim_start();
    command.ends_with([' ', '\t', '=', ':', '<']) && !text[place.end..].starts_with(['=', '('])
}

/// Whether `before` ends inside a here-document, whose lines are data.
fn is_in_heredoc(before: &str) -> bool {
    let Some((_, opened)) = tail(before, HEREDOC_BYTES).rsplit_once("<<") else { return false };
    let end = run(opened.trim_start_matches(['-', ' ', '\'', '"', '\\']), "_");
    let is_word = end.starts_with(char::is_alphabetic) && !before[..before.len() - opened.len()].ends_with("<<<");
    is_word && opened.contains('\n') && !opened.lines().skip(1).any(|line| line.trim() == end)
}

/// `before` without what a shell puts right against a value: a short flag such as `-p`, or the hyphen of `${1:-`.
fn without_lead_in(before: &str) -> &str {
    match before.as_bytes() {
        [.., b' ', b'-', flag] if flag.is_ascii_alphabetic() => &before[..before.len() - 2],
        [.., b':', b'-'] => &before[..before.len() - 1],
        _ => before,
    }
}

/// Whether a value is more than a chance part of a longer word or number. A long mixed value always is.
fn stands_alone(text: &str, place: &Range<usize>) -> bool {
    let (before, value, after) = (&text[..place.start], &text[place.clone()], &text[place.end..]);
    let is_distinct = value.len() >= 10 && value.contains(char::is_alphabetic) && value.contains(char::is_numeric);
    let is_joined = super::tokens::is_inside_word(without_lead_in(before))
        || after.starts_with(|c: char| c.is_ascii_alphanumeric());
    is_distinct || !is_joined
}
