//! Reads a named value as a person states it: whole, with its spaces and quotes, in any script, after a dash or below
//! its label. Such a value is a secret unless it is a placeholder, code, a description or a translated label.
//!
//! Release 0.2.0 had none of these rules, so they run after the pass, on the names that it noted.

use super::find::Finder;
use super::judge::{
    ORDINARY, SMALL_WORDS, is_expression, is_passphrase, is_proper_noun, is_reference, is_standard, is_time,
};
use super::looks::{
    JUDGED_BYTES, ends_line, has_digit, head, is_placeholder, last_run, run, skip, skip_spaces, strip_any, tail,
};
use super::names::{SecretKind, kind_in_words, kind_named_by, names_a_secret, words_of};
use super::rules::{KEY_WORDS, PASSWORD_WORDS};
use super::values::{Link, SCHEMES, Slot, opening_quote};

const QUOTES: &[char] = &['"', '\'', '`'];
const DASHES: &[char] = &['-', '‐', '‑', '‒', '–', '—', '―', '−', '－'];
const CHINESE_STOPS: &[char] = &['。', '，', '；', '？', '、', '（', '：'];

/// The longest phrase from which a wallet is recovered.
const MAX_WORDS: usize = 24;

/// How far round a name its neighbours are looked at.
const NEIGHBOURHOOD_BYTES: usize = 600;

/// What ties a value to its name.
#[derive(Clone, Copy, PartialEq)]
enum Tie {
    Colon,
    Equals,
    Dash,
    Verb,
    /// The value starts a later line.
    Below,
}

impl<'a> Finder<'a> {
    /// Looks at what follows `name` once more.
    pub fn stated_value(&mut self, name: &'a str, kind: SecretKind) {
        // The shaft of an arrow is no part of the name.
        let name = if self.after(name).starts_with('>') { name.trim_end_matches('-') } else { name };
        if let Some(token) = strip_any(self.from(name), &["Bearer "]) {
            self.cut_value(token);
        }
        if let Some(content) = self.after(name).strip_prefix('>').filter(|_| self.margin(name).ends_with('<')) {
            let slot = Slot { name, kind, link: Link::Firm, is_spaced: false };
            let element = first_line(content).split_once("</").filter(|(value, _)| self.is_chosen(value, slot));
            return element.into_iter().for_each(|(value, _)| self.hide(value));
        }
        let Some((tie, rest)) = tie_after(self.after(name)) else { return };
        let kind = self.kind_with_word_before(name).map_or(kind, |fuller| fuller.max(kind));
        if kind >= SecretKind::Token {
            let value = opening_quote(rest).map_or(rest, |(content, _)| content);
            self.cut_value(strip_any(value, SCHEMES).unwrap_or(value));
        }
        if tie == Tie::Dash && self.points_at_no_value(name, rest) {
            return;
        }
        // So vague a name needs a random value, which the pass has found unless the tie is new to it.
        if kind < SecretKind::Key && !matches!(tie, Tie::Dash | Tie::Below) {
            return;
        }
        // Any wrapped sentence may have the word at the end of a line.
        if tie == Tie::Below && !self.is_label(name) && !self.has_colon(name) {
            return;
        }
        // In `User/password: ann/…`, the second stroke ties the value as a dash would.
        let is_second = tie == Tie::Colon && self.margin(name).trim_end().ends_with('/');
        let (tie, rest) = match first_line(rest).split_once('/') {
            Some((user, second)) if is_second && !user.trim().contains([' ', '<']) => {
                (Tie::Dash, skip_spaces(self.from(second)))
            }
            _ => (tie, rest),
        };
        let link = if matches!(tie, Tie::Verb | Tie::Below) { Link::Loose } else { Link::Firm };
        let slot = Slot { name, kind, link, is_spaced: self.text[..self.offset(rest)].ends_with(' ') };
        match opening_quote(rest) {
            Some((content, quote)) => self.stated_in_quotes(content, quote, tie, slot),
            None => self.stated_bare(rest, tie, slot),
        }
    }

    /// Whether the arrow between `name` and `rest` is an operator, or leads to the next step of a diagram or a menu.
    fn points_at_no_value(&self, name: &str, rest: &str) -> bool {
        let (before, target) = (&self.text[..self.offset(rest)], first_line(rest).trim_end());
        if before.ends_with("->") || before.trim_end().ends_with("=>") {
            let is_statement = target.contains([';', ',', '(', ')', '{', '=']) || target.starts_with(QUOTES);
            return is_statement || !self.is_label(name);
        }
        // A label points at its value, but nothing points at a label.
        let near = tail(before, NEIGHBOURHOOD_BYTES).to_lowercase();
        let is_target = ["→", "->"].iter().any(|arrow| near.contains(&format!("{arrow} {}", name.to_lowercase())));
        let is_step = before.trim_end().ends_with("-->") || (is_target && before.trim_end().ends_with(['>', '→']));
        is_step && is_proper_noun(target)
    }

    /// `API key` says more than `key`.
    fn kind_with_word_before(&self, name: &str) -> Option<SecretKind> {
        let before = tail(&self.text[..self.offset(name)], 20).strip_suffix(' ')?;
        let is_vague = name.eq_ignore_ascii_case("key") || name.eq_ignore_ascii_case("token");
        is_vague.then(|| kind_in_words(&format!("{} {name}", last_run(before, "-"))))?
    }

    fn stated_in_quotes(&mut self, content: &'a str, quote: &str, tie: Tie, slot: Slot<'a>) {
        let line = first_line(content);
        // A quote that a letter or a digit follows closes nothing, and one that is doubled or escaped neither.
        let closes = |&(at, _): &(usize, &str)| {
            let (before, after) = (&line[..at], &line[at + quote.len()..]);
            let goes_on = after.starts_with(|c: char| c.is_ascii_alphanumeric()) || after.starts_with(quote);
            !(before.ends_with('\\') || (goes_on && at > 0))
        };
        let Some((end, _)) = line.match_indices(quote).find(closes) else { return };
        let value = &line[..end];
        // In `print("Password: " + name + "!")` the quote closes a string, and opens none.
        if !value.starts_with(char::is_alphanumeric) && (value.contains(' ') || self.is_in_string(slot.name)) {
            return;
        }
        let is_tied_anew =
            !matches!(tie, Tie::Colon | Tie::Equals) || value.contains(quote) || slot.kind == SecretKind::Key;
        let is_word = is_tied_anew && !value.contains(' ') && self.is_secret(value, slot, true);
        if is_word || (tie != Tie::Below && self.is_chosen(value, slot)) {
            self.hide(value);
        }
    }

    fn stated_bare(&mut self, rest: &'a str, tie: Tie, slot: Slot<'a>) {
        let line = first_line(rest);
        let value = line.split(CHINESE_STOPS).next().unwrap_or(line);
        let value = [" #", " //", " (", "\t", "  ", "</", "<br"]
            .iter()
            .fold(value, |value, end| value.split(end).next().unwrap_or(value));
        let value = value.trim_end();
        let word = value.split(' ').next().unwrap_or(value);
        let bare_word = word.trim_end_matches(['.', ',', ';']);
        let is_setting = word.ends_with(':') || word.trim_end_matches('=').contains('=');
        if bare_word.len() < 4 || is_expression(word, self.after(bare_word), slot) || (tie == Tie::Below && is_setting)
        {
            // A phrase may start with a short word.
            if word.len() > 3 || word == value {
                return;
            }
        } else if !is_setting && (tie != Tie::Below || word == value) {
            self.stated_word(bare_word, tie, slot);
        }

        let is_labelled = self.is_label(slot.name);
        let is_alone = self.after(value).len() != self.after(line).len() || ends_line(self.after(line));
        let is_whole = match tie {
            Tie::Colon => is_labelled,
            // In code, a word after `=` is a variable.
            Tie::Equals => is_labelled && (!slot.is_spaced || self.margin(slot.name).is_empty()),
            // Documents describe a parameter after a dash, and a heading has any text below it.
            Tie::Dash => is_labelled && !self.is_identifier_at(slot.name),
            Tie::Below => {
                // With no colon, a sentence may go on in the next line, and a form's next label has a capital too.
                let gap = &self.text[self.offset(slot.name)..self.offset(value)];
                let is_own_paragraph = gap.matches('\n').count() > 1;
                let is_small = value.bytes().all(|byte| byte.is_ascii_lowercase());
                let is_value = self.has_colon(slot.name) || (is_own_paragraph && is_small);
                is_labelled && !self.is_identifier_at(slot.name) && word == value && is_value
            }
            Tie::Verb => false,
        };
        let phrase = value.trim_end_matches('.');
        // A line of a wrapped sentence may look like a passphrase.
        let is_apart = match tie {
            Tie::Verb => phrase != value || self.after(value).is_empty(),
            Tie::Below => {
                !self.is_identifier_at(slot.name) && (self.has_colon(slot.name) || self.margin(slot.name).is_empty())
            }
            _ => true,
        };
        // One word is no sentence, even with a full stop.
        let is_one_word = word == value && tie == Tie::Dash;
        let value = value.strip_suffix('.').filter(|_| is_one_word).unwrap_or(value);
        if is_whole && is_alone && self.is_chosen(value, slot) {
            self.hide(value);
        } else if is_apart && is_passphrase(phrase) && !words(phrase).any(is_ordinary) && self.is_chosen(phrase, slot) {
            self.hide(phrase);
        }
    }

    /// One word that looks like a secret, where the pass stopped at a quote or saw no tie.
    fn stated_word(&mut self, word: &'a str, tie: Tie, slot: Slot<'a>) {
        let closes = |&(at, _): &(usize, &str)| !word[at + 1..].starts_with(|c: char| c.is_ascii_alphanumeric());
        let word = &word[..word.match_indices(QUOTES).find(closes).map_or(word.len(), |(at, _)| at)];
        let is_tied_anew =
            !matches!(tie, Tie::Colon | Tie::Equals) || word.contains(QUOTES) || slot.kind == SecretKind::Key;
        let is_plain = !word.contains(['<', '>', ',', ';', '&', '(', ')', '{', '}', '\\']);
        if is_tied_anew && is_plain && self.is_secret(word, slot, false) {
            self.hide(word);
        }
    }

    /// Whether a person may have chosen all of `value` as a password.
    fn is_chosen(&self, value: &str, slot: Slot) -> bool {
        slot.kind == SecretKind::Password
            && value.chars().count() >= 4
            && value.contains(char::is_alphanumeric)
            && words(value).count() <= MAX_WORDS
            && !is_code(value)
            && !(is_variable(value) && self.takes_variables(value, slot))
            && !is_description(value)
            && !is_placeholder(value)
            && !is_reference(value)
            && !is_standard(value)
            && !is_time(value)
            && !(self.is_identifier_at(slot.name) && is_wording(value) && self.is_among_messages(slot.name))
    }

    /// Whether a variable could stand where `value` does. None stands in quotes, after a label or in an environment.
    fn takes_variables(&self, value: &str, Slot { name, is_spaced, .. }: Slot) -> bool {
        let is_quoted = self.text[..self.offset(value)].ends_with(['"', '\'']);
        let is_environment = !is_spaced && !name.contains(char::is_lowercase);
        let is_assigned = tie_after(self.after(name)).is_none_or(|(tie, _)| tie == Tie::Equals);
        let is_labelled = !self.is_identifier_at(name) && !is_assigned;
        !(is_quoted || is_environment || is_labelled || self.follows_a_user(name))
    }

    /// What stands before `name` on its line, if that is short.
    fn margin(&self, name: &str) -> &'a str {
        let before = tail(&self.text[..self.offset(name)], 80);
        let line = before.rsplit('\n').next().unwrap_or(before);
        // A page's label starts after its tags.
        line.rsplit_once('>').filter(|(tags, _)| tags.contains('<')).map_or(line, |(_, label)| label)
    }

    /// Whether `name` ends a label: a few words that start a line, or follow an account's name.
    fn is_label(&self, name: &str) -> bool {
        let margin = self.margin(name);
        // A capital starts a new field, as in `Login: ann / Password: …`.
        let is_field = name.starts_with(char::is_uppercase) && !self.is_in_string(name);
        let margin = margin.rsplit_once([',', ';', '/', '|']).filter(|_| is_field).map_or(margin, |(_, field)| field);
        // Chinese has a space only between fields, as in `链接: … 提取码: …`.
        let is_chinese = name.starts_with(|c: char| c.len_utf8() == 3) && self.has_colon(name);
        let follows_field = is_chinese && margin.contains([':', '：']) && !self.is_in_string(name);
        let margin = margin.rsplit_once(' ').filter(|_| follows_field).map_or(margin, |(_, field)| field);
        let label = margin.trim_start_matches(|c: char| c.is_ascii_digit() || " \t-*•.)>#".contains(c));
        let is_short = label.chars().count() <= 24 && label.matches(' ').count() <= 2;
        let is_words = label.chars().all(|c| c.is_alphanumeric() || " -'’/".contains(c));
        (is_short && is_words) || (self.follows_a_user(name) && !self.is_in_string(name))
    }

    /// Whether `name` is a program's, and no part of a label that a person wrote, which starts with a capital.
    fn is_identifier_at(&self, name: &str) -> bool {
        let first = self.margin(name).chars().chain(name.chars()).find(|c| c.is_alphabetic());
        let is_quoted = self.after(name).starts_with(QUOTES) && name.starts_with(|c: char| c.is_ascii_lowercase());
        is_quoted || first.is_some_and(|c| c.is_ascii_lowercase()) || name.contains(['_', '.'])
    }

    fn has_colon(&self, name: &str) -> bool {
        first_line(self.after(name)).contains([':', '：'])
    }

    /// Whether `name` is part of a longer string.
    fn is_in_string(&self, name: &str) -> bool {
        let is_open = |quote: &char| self.margin(name).matches(*quote).count() % 2 == 1;
        QUOTES.iter().any(is_open) && !skip(self.after(name), &['\\']).starts_with(QUOTES)
    }

    /// Whether `name` is a key in a program's messages, where `password` has the word for one in some language.
    fn is_among_messages(&self, name: &str) -> bool {
        let before = tail(&self.text[..self.offset(name)], NEIGHBOURHOOD_BYTES);
        let after = head(self.after(name), NEIGHBOURHOOD_BYTES);
        let (mut messages, mut others) = (0, 0);
        for entry in [before, after].iter().flat_map(|text| text.lines()).flat_map(|line| line.split("\", ")) {
            let Some((_, value)) = entry.split_once([':', '=']) else { continue };
            let value = value.trim_matches(|c: char| c.is_ascii_punctuation() || c.is_whitespace());
            messages += usize::from(is_wording(value) || value.contains(' '));
            others += usize::from(!is_wording(value) && !value.contains(' ') && !value.is_empty());
        }
        messages > 3 && messages >= 2 * others
    }
}

/// What ties a value to the name that `after` follows, and the text from that value on.
fn tie_after(after: &str) -> Option<(Tie, &str)> {
    let closed = skip(after_emphasis(after), &['"', '\'', '`', '*', '”', '】', '」']);
    let rest = skip_spaces(closed);
    // Such as `Password (temporary):` and `Password for the VPN:`.
    let near = head(first_line(rest), 40);
    let remark = match near.strip_prefix("for ") {
        _ if rest.len() == closed.len() => None,
        Some(_) => {
            let dash = near.match_indices(' ').map(|(at, _)| at).find(|at| after_dash(&near[at + 1..]).is_some());
            // A colon with no space after it may be part of the value.
            near.find(": ").or(dash).or(near.find(':'))
        }
        None => near.find(')').filter(|_| near.starts_with('(')).map(|end| end + 1),
    };
    let rest = remark.map_or(rest, |end| skip_spaces(&rest[end..]));

    let (tie, value) = if let Some(value) = strip_any(rest, &[":", "：", "is:"]) {
        (Tie::Colon, value.strip_prefix("**").filter(|value| value.starts_with(char::is_whitespace)).unwrap_or(value))
    } else if let Some(value) = after_dash(rest) {
        (Tie::Dash, value)
    } else if let Some(value) = strip_any(rest, &["=", "＝"]) {
        (Tie::Equals, value)
    } else if let Some(value) = strip_any(rest, &["is ", "will be "]) {
        (Tie::Verb, value)
    } else if rest.starts_with(['\r', '\n']) {
        (Tie::Below, rest)
    } else {
        return None;
    };
    let value = skip_spaces(after_emphasis(value));
    if !value.starts_with(['\r', '\n']) {
        return (!value.starts_with([':', '=', '>'])).then_some((tie, value));
    }
    let below = skip(value, &[' ', '\t', '\r', '\n', '>']);
    let fenced =
        below.strip_prefix("```").map(|fence| skip(&fence[run(head(fence, 20), "").len()..], &[' ', '\r', '\n']));
    (tie != Tie::Equals).then_some((Tie::Below, fenced.unwrap_or(below)))
}

/// What follows the dash or the arrow that `text` starts with. A hyphen is one only before a space.
pub(super) fn after_dash(text: &str) -> Option<&str> {
    if let Some(rest) = strip_any(text, &["->", "-->", "=>", "→", "⇒"]) {
        return Some(rest);
    }
    let rest = skip(text, DASHES);
    (rest.len() < text.len() && (!text.starts_with('-') || rest.starts_with(' '))).then_some(rest)
}

fn after_emphasis(text: &str) -> &str {
    strip_any(text, &["</b>", "</strong>"]).unwrap_or(text)
}

fn first_line(text: &str) -> &str {
    let near = head(text, JUDGED_BYTES);
    near.split(['\r', '\n']).next().unwrap_or(near)
}

fn words(value: &str) -> impl Iterator<Item = &str> {
    value.split(' ').filter(|word| !word.is_empty())
}

pub(super) fn is_ordinary(word: &str) -> bool {
    ORDINARY.iter().any(|ordinary| ordinary.eq_ignore_ascii_case(word))
}

/// Such as `Mot de passe` or `ключ`, and not `Blue Horse 77`.
fn is_wording(value: &str) -> bool {
    (value.starts_with(char::is_uppercase) || !value.is_ascii() || value.contains(' '))
        && !value.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.len() > 1)
}

fn is_variable(value: &str) -> bool {
    let is_name = run(value, "_.$@?") == value && !value.starts_with(|c: char| c.is_ascii_uppercase());
    is_name || value.contains('_')
}

fn is_code(value: &str) -> bool {
    let is_operator = |word: &str| !word.contains(char::is_alphanumeric);
    // YAML's tags, anchors and aliases.
    let is_marked = value.starts_with(['!', '&', '*']);
    is_marked
        || value.contains(['(', ')', '[', ']', '{', '}', '<', '>', '=', '|', '\\', '/', '`', '"', ';', '%'])
        || words(value).any(is_operator)
}

/// Whether `value` is a sentence, or says what the password is for or must be like.
fn is_description(value: &str) -> bool {
    let lower = value.to_lowercase();
    let is_small = |word: &str| SMALL_WORDS.contains(&word);
    // A monkey and a compass are not.
    let is_about_secrets =
        |word: &str| names_a_secret(head(word, 3)) || word.starts_with("passw") || kind_named_by(word).is_some();
    let is_count = |(at, _): (usize, &str)| value[..at].ends_with(|c: char| c.is_ascii_digit());
    let is_stop = |(at, _): (usize, &str)| !value[at + 1..].starts_with(|c: char| c.is_ascii_digit());
    let is_sentence =
        value.contains([',', ':', '?', '…']) || value.contains(CHINESE_STOPS) || value.match_indices('.').any(is_stop);
    is_sentence
        || (!has_digit(value) && words_of(value, &value.to_ascii_lowercase()).into_iter().any(is_about_secrets))
        || PASSWORD_WORDS.split('|').chain(KEY_WORDS.split('|')).any(|word| lower.contains(word))
        || words(&lower).next().is_some_and(is_ordinary)
        || (!has_digit(value) && words(&lower).last().is_some_and(|word| is_ordinary(word) || is_small(word)))
        || (words(value).count() > 5 && words(&lower).any(is_small))
        || value.match_indices(['位', '个', '個']).any(is_count)
}
