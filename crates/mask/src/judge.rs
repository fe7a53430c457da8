//! Tells a named secret from an expression, a reference or a label.

use super::find::{Edition, Finder};
use super::looks::{
    PASSWORD_SYMBOLS, ends_line, has_digit, is_plain_name, looks_random, oddness, run, skip, skip_spaces, strip_any,
    tail,
};
use super::names::{SecretKind, names_a_secret, names_a_service};
use super::tokens::{is_file_name, is_guid};
use super::values::{Link, Slot};

/// Words that follow `password:` in code, schemas and forms.
#[rustfmt::skip]
pub(super) const ORDINARY: &[&str] = &[
    "true", "false", "null", "none", "undefined", "empty", "string", "text", "bytes", "bool", "boolean", "number",
    "integer", "object", "unknown", "required", "optional", "hidden", "value", "input", "default", "enabled", "disabled",
    "prompt", "never", "always", "auto", "plain", "hashed", "encrypted", "masked", "missing", "invalid", "incorrect",
    "wrong", "expired", "unset", "same", "blank", "error", "failed", "varchar", "char", "self", "this", "data", "name",
    "user", "username", "email", "login", "lock", "field", "file", "type", "current", "await", "function", "return",
    "password", "passwd", "pass", "passphrase", "secret", "token", "sensitive", "filtered", "inherit", "generate",
    "random", "bcrypt", "scrypt", "scram", "write", "read", "passwort", "senha", "wachtwoord", "parola", "contrasenya",
    "kennwort", "salasana", "heslo", "geslo", "lozinka", "adgangskode", "passord", "parool", "parole", "clave", "sandi",
    "mandatory", "changed", "unchanged", "forgotten", "accepted", "rejected", "denied", "updated", "provided", "omitted",
    "compat", "files", "str", "lykilord", "nenosiri", "pasahitza", "contrasinal", "wagwoord", "cyfrinair", "jelszo",
    "zaporka", "pasvorto", "credential",
];

/// Dense code has no spaces to end a value at.
const CODE_MARKS: &[&str] =
    &["this.", "=>{", "()", "})", "){", "??null", ":void", "=await", ".test(", ".replace(", "!r}"];

/// With a number after it, each of these is a standard's name or a type's.
const STANDARDS: &[&str] = &[
    "sha", "md", "aes", "rsa", "des", "sm", "utf", "base", "pbkdf", "argon", "rfc", "pkcs", "socks", "latin", "tls",
    "wpa", "int", "uint", "varchar", "nvarchar",
];

/// A sentence has one of these, and a passphrase seldom.
#[rustfmt::skip]
pub(super) const SMALL_WORDS: &[&str] = &[
    "a", "an", "the", "is", "are", "be", "to", "of", "or", "and", "for", "not", "no", "in", "on", "at", "must", "too",
    "de", "la", "le", "du", "di", "da", "ist", "mot", "can", "with", "has",
];

impl Finder<'_> {
    /// `is_literal` says that the value is no variable's name.
    pub fn is_secret(&self, value: &str, slot: Slot, is_literal: bool) -> bool {
        if value.len() < 4 {
            return false;
        }
        let is_random = looks_random(value);
        let fits = match slot.kind {
            SecretKind::Maybe => is_random && value.len() >= 16 && !self.is_identifier(value, slot),
            SecretKind::Token => is_random && (slot.link > Link::Faint || value.len() >= 16),
            SecretKind::Key if is_number(value) => slot.link == Link::Firm && value.len() >= 12,
            SecretKind::Key if slot.link == Link::Firm => {
                is_random || is_scrambled(value) || (value.len() >= 6 && is_mixed(value))
            }
            SecretKind::Key => is_random,
            SecretKind::Password => is_random || self.is_chosen_password(value, slot, is_literal),
        };
        fits && !is_standard(value) && !is_time(value) && !self.is_stand_in(value) && !is_reference(value)
    }

    /// Under a name as vague as `key`, a GUID or a file's name says which record is meant.
    fn is_identifier(&self, value: &str, slot: Slot) -> bool {
        let is_parameter = self.text[..self.offset(slot.name)].ends_with(['?', '&']);
        let is_token = run(value, "+/=_-.%~") == value;
        // Such as a server's number for a connection.
        let is_handle = value.starts_with("0x") && value.len() <= 18;
        !is_token
            || is_handle
            || is_file_name(value)
            || value.contains("ABCDEFGHIJKLMNOP")
            || (is_guid(value) && slot.name.eq_ignore_ascii_case("key") && !is_parameter)
    }

    /// Whether an account's name is given just before `name`. A form's label or a type would not be in small letters.
    pub fn follows_a_user(&self, name: &str) -> bool {
        let before = tail(&self.text[..self.offset(name)], 80);
        let lower = before.to_ascii_lowercase();
        let ends = ["user", "账号", "用户名"].into_iter().filter_map(|word| Some(lower.rfind(word)? + word.len()));
        let Some(rest) = ends.max().map(|end| &before[end..]) else { return false };
        let rest = skip(strip_any(rest, &["name"]).unwrap_or(rest), &['"', '\'', ' ']);
        let Some(rest) = rest.strip_prefix([':', '=', '：', '>']) else { return false };
        let user = run(skip(rest, &['"', '\'', ' ']), "_-.@");
        user.len() > 1
            && user.starts_with(|c: char| c.is_ascii_lowercase())
            && !ORDINARY.contains(&user)
            && (user.contains('@') || !user.contains(['.', '_']))
            && !self.after(user).starts_with(['(', '[', '<'])
    }

    /// Whether a line of a settings file gives `value` to the bare name `password`.
    fn is_set_bare(&self, value: &str, slot: Slot) -> bool {
        let last = slot.name.rsplit('.').next().unwrap_or(slot.name);
        ["password", "passwd", "pwd", "PASSWORD"].contains(&last) && ends_line(skip(self.after(value), &['"', '\'']))
    }

    fn is_chosen_password(&self, value: &str, slot: Slot, is_literal: bool) -> bool {
        let link = slot.link;
        if is_number(value) {
            let is_amount = skip_spaces(self.after(value)).starts_with(|c: char| c.is_ascii_lowercase());
            return link > Link::Faint && value.len() >= if link == Link::Firm && !is_amount { 4 } else { 6 };
        }
        match link {
            Link::Loose | Link::Firm if is_scrambled(value) => true,
            Link::Firm if is_literal && is_word_and_number(value) => true,
            Link::Firm
                if self.after(value).starts_with(['"', '\'']) && is_own_words(value) && is_joined_words(value) =>
            {
                true
            }
            // A translated label under this very name is one of the ordinary words.
            Link::Firm
                if is_literal && is_own_words(value) && is_proper_noun(value) && self.is_set_bare(value, slot) =>
            {
                true
            }
            // 密码是…。
            Link::Loose if !slot.name.is_ascii() && value.len() >= 6 && is_single_word(value) => {
                // In `Contraseña actual`, the next word belongs to the label.
                let is_label = self.edition == Edition::Current && slot.name.starts_with(|c: char| c.len_utf8() < 3);
                !is_label && (ends_line(self.after(value)) || self.after(value).starts_with(['。', '，']))
            }
            // Where a login is surely meant, a password may look like a label.
            Link::Firm
                if is_literal
                    && is_own_words(value)
                    && (names_a_service(slot.name) || self.follows_a_user(slot.name)) =>
            {
                true
            }
            Link::Loose if is_literal && value.len() >= 6 && is_single_word(value) && names_a_service(slot.name) => {
                !names_a_secret(value) && !names_a_service(value)
            }
            Link::Faint => value.len() >= 8 && is_mixed(value) && value.matches(char::is_numeric).count() >= 2,
            Link::Loose => value.len() >= 6 && is_mixed(value) && !(names_a_secret(value) && is_field_name(value)),
            Link::Firm => is_mixed(value) || (is_literal && (is_single_word(value) || is_passphrase(value))),
        }
    }
}

/// Such as `utf8`, `PKCS#8` or `PBKDF2-SHA256`.
pub(super) fn is_standard(value: &str) -> bool {
    let is_version = |rest: &str| {
        let mut parts = skip(rest, &['-', '_', '#', 'v']).split(['-', '_', '.']);
        let is_part = |part: &str| part.len() < 9 && (is_number(part) || oddness(part) < 20);
        parts.next().is_some_and(|number| (1..=4).contains(&number.len()) && is_number(number)) && parts.all(is_part)
    };
    strip_any(value, STANDARDS).is_some_and(is_version)
}

/// Such as `2024-03-01T10:00:00Z`.
pub(super) fn is_time(value: &str) -> bool {
    value.split(['-', 'T']).take(3).map(str::len).eq([4, 2, 2])
        && value.bytes().all(|byte| byte.is_ascii_digit() || b"-:.+TZ".contains(&byte))
}

/// Such as `Abc(2024)` or `li.wei.1988`. The numbers in a rule such as `max:255` are shorter.
fn is_word_and_number(value: &str) -> bool {
    value.starts_with(|c: char| c.is_ascii_alphabetic())
        && value.bytes().all(|byte| byte.is_ascii_graphic())
        && has_long_number(value)
}

/// Such as `Marigold`.
pub(super) fn is_proper_noun(value: &str) -> bool {
    value.starts_with(|c: char| c.is_ascii_uppercase()) && is_single_word(&value[1..])
}

/// Such as `MyDogRex`.
fn is_joined_words(value: &str) -> bool {
    value.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()).count() >= 2
}

fn has_long_number(value: &str) -> bool {
    value.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.len() >= 4)
}

/// Such as `Marigold`, `MyDogRex` or `Blue Horse 77`, and not a word that forms and schemas use.
pub(super) fn is_own_words(value: &str) -> bool {
    let is_phrase = has_digit(value) && value.matches(' ').count() <= 2;
    value.len() >= 6
        && run(value, if is_phrase { " " } else { "" }) == value
        && !names_a_secret(value)
        && !value.to_ascii_lowercase().split(' ').any(|word| ORDINARY.contains(&word) || SMALL_WORDS.contains(&word))
}

fn is_number(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_digit())
}

/// Such as a form's `password2`.
fn is_field_name(value: &str) -> bool {
    is_plain_name(value) && value.matches(char::is_numeric).count() < 2
}

/// Whether letters are mixed with digits or symbols, as in `Summer2024` and `p@ssword`, and not in `Password?`.
fn is_mixed(value: &str) -> bool {
    let has_symbol = |text: &str| text.bytes().any(|byte| PASSWORD_SYMBOLS.contains(&byte));
    let inner = value.trim_matches(|c: char| !c.is_ascii_alphanumeric());
    let letters = value.trim_end_matches(|c: char| !c.is_ascii_alphabetic());
    let is_structured = value.contains(['|', '/', '\\', '[', '(']) || value.matches(['.', ':']).count() > 1;
    let is_mix =
        if letters.is_empty() { has_digit(value) && has_symbol(value) } else { has_digit(value) || has_symbol(inner) };
    is_mix && value.bytes().all(|byte| byte.is_ascii_graphic()) && !is_structured
}

/// A label starts with a capital, and a variable has `_` or a capital inside.
fn is_single_word(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_lowercase()) && !ORDINARY.contains(&value)
}

/// A short generated password may have no digit, and by chance few odd pairs. Its capitals give it away.
fn is_scrambled(value: &str) -> bool {
    let inner_capitals = value.bytes().skip(1).filter(u8::is_ascii_uppercase).count();
    // Mail services give out codes of sixteen small letters.
    if value.len() == 16 && value.bytes().all(|byte| byte.is_ascii_lowercase()) && oddness(value) >= 20 {
        return true;
    }
    let is_odd = inner_capitals >= 2 && oddness(value) >= if value.contains(char::is_lowercase) { 18 } else { 36 };
    value.len() >= 8 && is_odd && run(value, "_-!@#$%^&*+=?~") == value && !names_a_secret(value)
}

pub(super) fn is_passphrase(value: &str) -> bool {
    let words: Vec<_> = value.split([' ', '-']).collect();
    let is_plain = |word: &&str| word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_lowercase());
    let is_sentence = names_a_secret(value) || words.iter().any(|word| SMALL_WORDS.contains(word));
    words.len() >= if value.contains(' ') { 4 } else { 3 } && words.iter().all(is_plain) && !is_sentence
}

/// Whether the value says where a secret is, or what one must match.
pub(super) fn is_reference(value: &str) -> bool {
    let folder = value.strip_prefix('/').map(|path| run(path, "_-."));
    let is_path = folder.is_some_and(|name| {
        name.len() > 2 && oddness(name) < 20 && !has_digit(name) && value[1 + name.len()..].starts_with('/')
    });
    let is_pattern =
        value.starts_with(['^', '/']) && (value.contains("]{") || value.contains("]+") || value.contains("(?"));
    // Such as `db-creds-v2`, the name under which a cluster keeps one.
    let parts = || value.split('-');
    let is_kept_name = value.contains('-')
        && parts().any(|part| ["creds", "credentials", "tls", "cert", "certs"].contains(&part))
        && parts().all(|part| part.len() < 3 || part.bytes().all(|byte| byte.is_ascii_lowercase()));
    is_path
        || is_kept_name
        || is_pattern
        || value.contains("://")
        || value.get(1..3) == Some(":\\")
        || strip_any(value, &["./", "../", "~/", "arn:", "-----", "sha256:", "sha256-", "sha512-", "ssh-"]).is_some()
}

/// Whether a bare word is code, or the next setting of a line on which this one is empty.
pub(super) fn is_expression(word: &str, after: &str, slot: Slot) -> bool {
    let code = word.trim_start_matches(['&', '*', '!', '(', '[', '{', '@', ':', '$', '-', '+', '<']);
    let path = run(code, "_.:$?->");
    let names = || path.split(['.', ':', '?', '-', '>', '$']).filter(|name| !name.is_empty());
    let is_name =
        |name: &str| !name.starts_with(|c: char| c.is_ascii_digit()) && (name.len() < 4 || oddness(name) < 50);
    let is_path = names().all(is_name);
    let rest = code[path.len()..].trim_start_matches('!');
    if CODE_MARKS.iter().any(|mark| word.contains(mark)) || word.starts_with("*(") || word.starts_with("==") {
        return true;
    }
    if rest.starts_with(['(', '[', '<', '{']) {
        return is_path
            && (!looks_random(word) || word.ends_with(['(', '[', ')', ']', '>', ',', ';']) || path.len() > 5);
    }
    if let Some(next_value) = rest.strip_prefix('=') {
        return slot.is_spaced && path.len() > 2 && oddness(path) < 20 && !next_value.trim_matches('=').is_empty();
    }
    // A type, a constant, or a number of an enumeration.
    let is_one_case = !path.contains(char::is_lowercase) || !path.contains(char::is_uppercase);
    let is_constant = is_one_case && path.contains('_') && path.split('_').all(|word| word.len() < 15);
    let is_ordinal = (path.starts_with("0x") && path.len() <= 10) || (is_number(path) && path.len() < 6);
    if slot.is_spaced && (after.starts_with(" = ") || (after.starts_with([',', ';']) && (is_constant || is_ordinal))) {
        return true;
    }
    if !is_path || rest.contains(|c: char| c.is_ascii_alphanumeric()) || looks_random(path) {
        return false;
    }
    let is_member = names().count() > 1 && (path.contains(['.', '>']) || path.contains("::")) && !has_long_number(path);
    let ends_statement = after.starts_with([',', ';', ')', ':']) || after.starts_with(" + ");
    let is_variable = names_a_secret(path) && (path.contains('_') || ends_statement) && is_field_name(path);
    is_member || is_variable || (slot.is_spaced && ends_statement && path.matches(char::is_numeric).count() < 3)
}
