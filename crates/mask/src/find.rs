//! The one pass that applies the rules.
//!
//! It is linear because a rule reads only a bounded stretch before it gives up. One that reads on has
//! either found a secret, which the pass then skips, or notes in [`Finder`] how far it has been.

use std::ops::Range;

use memchr::{memchr, memmem};

use super::looks::{has_digit, is_placeholder, is_stand_in, looks_random};
use super::names::SecretKind;
use super::rules::{LATER_PASSWORD_WORDS, Rule};
use super::starts::{STARTS, Start};
use super::stated::after_dash;
use super::tokens::{Shape, is_inside_word};
use delegate_text::colours;
use delegate_text::table::Table;

/// How many of a text's secrets are also sought where nothing names them. Each costs a quick pass.
const MAX_SOUGHT_AGAIN: usize = 16;

const ESCAPE: u8 = 0x1B;

/// Whose rules are applied.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Edition {
    #[default]
    Current,
    /// Only for putting secrets back into what release 0.2.0 stored. It must find exactly what that release found.
    Release0_2,
}

/// A pass over one text. The rules hand each other what is left of it, as a `rest` that runs to its end.
#[derive(Default)]
pub(super) struct Finder<'a> {
    pub text: &'a str,
    pub edition: Edition,
    secrets: Vec<Range<usize>>,
    /// Each name of a secret, and where each vendor's prefix stands, for the rules that run after the pass.
    pub names: Vec<(&'a str, SecretKind)>,
    prefixes: Vec<(Shape, Range<usize>)>,
    /// Where the last name ended, which may hold several starts.
    pub name_end: usize,
    /// Where each word stands that may head a column of secrets.
    pub headings: Vec<usize>,
    /// How far each kind of list has been read.
    pub cookies_end: usize,
    pub manifest_end: usize,
    pub members_end: usize,
    pub table_rows: Range<usize>,
}

/// Each secret in `text`, in order.
pub(super) fn find_secrets(text: &str, edition: Edition) -> Vec<Range<usize>> {
    find_with_colours(text, |plain| find_in_plain(plain, edition, "", &[]))
}

/// Each secret in the text of the source `name`, in order. `tables` are those that its reader gave.
pub(super) fn find_in_document(name: &str, text: &str, tables: &[Table]) -> Vec<Range<usize>> {
    // Excel for the Mac ends lines with a lone CR, and text that is written back keeps it.
    if !text.contains('\n') && text.contains('\r') {
        return find_in_document(name, &text.replace('\r', "\n"), tables);
    }
    // Cells point into the text as it is.
    let tables_of = |plain: &str| if plain.len() == text.len() { tables } else { &[] };
    find_with_colours(text, |plain| find_in_plain(plain, Edition::Current, name, tables_of(plain)))
}

/// What `find` finds once the colour codes are gone, at its place in `text`.
fn find_with_colours(text: &str, find: impl Fn(&str) -> Vec<Range<usize>>) -> Vec<Range<usize>> {
    if memchr(ESCAPE, text.as_bytes()).is_none() {
        return find(text);
    }
    let (plain, cuts) = without_colours(text);
    let original = |at: usize| at + cuts[..cuts.partition_point(|cut| cut.0 <= at)].last().map_or(0, |cut| cut.1);
    find(&plain).into_iter().map(|secret| original(secret.start)..original(secret.end - 1) + 1).collect()
}

fn find_in_plain(text: &str, edition: Edition, name: &str, tables: &[Table]) -> Vec<Range<usize>> {
    let mut scan = Finder { text, edition, ..Finder::default() };
    let (starts, bytes) = (&*STARTS, text.as_bytes());
    let mut from = 0;
    while let Some(at) = starts.next_place(bytes, from) {
        from = at + 1;
        match scan.secrets.last() {
            Some(secret) if secret.contains(&at) => {
                from = secret.end;
                // A name may have given away only the first half of a wrapped token.
                if secret.start == at {
                    starts.at(&bytes[at..]).for_each(|start| scan.note_prefix(start, at));
                }
            }
            _ => starts.at(&bytes[at..]).for_each(|start| scan.apply(start, at)),
        }
    }
    scan.dotted_tokens();
    match edition {
        Edition::Current => {
            scan.tables(name, tables);
            scan.apply_later_rules();
        }
        Edition::Release0_2 => scan.repeats(),
    }
    merged(scan.secrets)
}

impl<'a> Finder<'a> {
    fn apply(&mut self, start: &Start, at: usize) {
        let found = at..at + start.text.len();
        let rest = &self.text[found.end..];
        if matches!(start.rule, Rule::Name | Rule::Word { .. } | Rule::Heading) {
            self.headings.push(at);
        }
        match start.rule {
            Rule::Heading if start.text == "pw " && !is_inside_word(&self.text[..at]) => {
                self.names.push((&self.text[at..at + "pw".len()], SecretKind::Password));
            }
            Rule::Heading if start.text == "pin " && after_dash(rest).is_some() => self.pin(at),
            Rule::Heading => {}
            Rule::Token(shape) => {
                self.note_prefix(start, at);
                self.token(shape, found);
            }
            Rule::Name => self.name(at + usize::from(start.text.starts_with(['?', '&']))),
            Rule::Word { .. } if self.edition == Edition::Release0_2 && LATER_PASSWORD_WORDS.contains(start.text) => {}
            Rule::Word { is_password } => {
                self.word(found, if is_password { SecretKind::Password } else { SecretKind::Key })
            }
            Rule::ArmouredKey => self.armoured_key(at),
            Rule::BareKey => self.bare_key(at),
            Rule::Address => self.address(rest),
            Rule::GoAddress => self.go_address(at),
            Rule::OracleLogin => self.oracle_login(rest),
            Rule::PostgresLogin => self.postgres_login(at),
            Rule::Pin => self.pin(at),
            Rule::SqlLogin => self.sql_login(rest),
            Rule::Command(flags) => self.command(found, flags),
            Rule::Line => self.on_line(&self.text[found]),
            Rule::Call(skipped) => self.call(rest, skipped),
            Rule::Pair => self.pair(&self.text[found]),
            Rule::Manifest => self.manifest(found),
        }
    }

    fn note_prefix(&mut self, start: &Start, at: usize) {
        if let Rule::Token(shape) = start.rule {
            self.prefixes.push((shape, at..at + start.text.len()));
        }
    }

    /// The rules that came after release 0.2.0.
    fn apply_later_rules(&mut self) {
        for (name, kind) in std::mem::take(&mut self.names) {
            self.stated_value(name, kind);
            self.joined_literals(name, kind);
            self.default_value(name, kind);
        }
        for (shape, start) in std::mem::take(&mut self.prefixes) {
            self.cut_token(shape, start);
        }
        let mut secrets = merged(std::mem::take(&mut self.secrets));
        self.add_later_halves(&mut secrets);
        self.secrets = secrets;
    }

    /// Whether `value` only stands for a secret. Release 0.2.0 thought so if any part of it looked like that.
    pub fn is_stand_in(&self, value: &str) -> bool {
        match self.edition {
            Edition::Current => is_placeholder(value),
            Edition::Release0_2 => is_stand_in(value),
        }
    }

    /// Where `part`, which is a slice of the text, starts.
    pub fn offset(&self, part: &str) -> usize {
        part.as_ptr().addr() - self.text.as_ptr().addr()
    }

    /// The text that follows `part`.
    pub fn after(&self, part: &str) -> &'a str {
        &self.text[self.offset(part) + part.len()..]
    }

    /// The text from the start of `part` on.
    pub fn from(&self, part: &str) -> &'a str {
        &self.text[self.offset(part)..]
    }

    /// Notes that `part` is a secret.
    pub fn hide(&mut self, part: &str) {
        let start = self.offset(part);
        self.secrets.extend((!part.is_empty()).then(|| start..start + part.len()));
    }

    /// Release 0.2.0 sought only a few random values again. Today [`KnownSecrets`](super::KnownSecrets) seeks all.
    fn repeats(&mut self) {
        let mut sought: Vec<&str> = Vec::new();
        for secret in self.secrets.iter().map(|secret| &self.text[secret.clone()]) {
            let is_distinct = (10..200).contains(&secret.len()) && has_digit(secret) && looks_random(secret);
            if is_distinct && !sought.contains(&secret) {
                sought.push(secret);
            }
            if sought.len() == MAX_SOUGHT_AGAIN {
                break;
            }
        }
        for secret in sought {
            self.secrets.extend(memmem::find_iter(self.text.as_bytes(), secret).map(|at| at..at + secret.len()));
        }
    }
}

pub(super) fn merged(mut secrets: Vec<Range<usize>>) -> Vec<Range<usize>> {
    secrets.sort_by_key(|secret| secret.start);
    secrets.dedup_by(|next, kept| {
        let overlaps = next.start < kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    secrets
}

/// The text without a terminal's colour codes, and for each: where it stood, and how many bytes are gone by then.
fn without_colours(text: &str) -> (String, Vec<(usize, usize)>) {
    let (mut plain, mut cuts) = (String::with_capacity(text.len()), Vec::new());
    let mut copied = 0;
    // Other codes stay, since a link's address may hold a secret.
    let is_colour = |code: &str| {
        let last = code.strip_prefix(['[', '(']).map(|rest| rest.trim_start_matches(|c| matches!(c, '0'..=';' | '?')));
        last.is_some_and(|last| last.starts_with(|c: char| c.is_ascii_alphabetic()))
    };
    for code in colours::codes(text).filter(|code| is_colour(&text[code.start + 1..code.end])) {
        plain.push_str(&text[copied..code.start]);
        copied = code.end;
        cuts.push((plain.len(), copied - plain.len()));
    }
    plain.push_str(&text[copied..]);
    (plain, cuts)
}
