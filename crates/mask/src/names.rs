//! What a name says of the value that it is given.

use super::looks::tail;
use super::rules::VENDORS;

/// How likely a name's value is a secret. The likelier, the less random the value needs to look.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum SecretKind {
    /// `key`, `password_for_ann`: only a long random value is one.
    Maybe,
    /// `token`, `auth`: words that programs use for other things too.
    Token,
    /// `api_key`, `access_token`: a machine made it, or a person in a hurry.
    Key,
    /// A person chose it, so it can look like anything.
    Password,
}

const PASSWORDS: &[&str] =
    &["password", "passwd", "passphrase", "passcode", "passwort", "pwd", "pswd", "secret", "mnemonic"];
const SHORT_PASSWORDS: &[&str] = &["psk", "psw", "bindpw", "rootpw", "masterauth", "authcode"];

/// Before `pass`, `pw` or `pin`, these make it a password.
#[rustfmt::skip]
const ACCOUNTS: &[&str] = &[
    "db", "database", "mysql", "pg", "postgres", "mongo", "redis", "smtp", "mail", "email", "ftp", "ssh", "admin",
    "user", "root", "auth", "proxy", "default", "store", "key", "require", "login", "wifi", "become", "sudo", "ldap",
    "mqtt", "rabbitmq", "card", "sim",
];

/// A name with one of these is a program's setting, and hardly the label of a form's field.
#[rustfmt::skip]
const SERVICES: &[&str] = &[
    "db", "datasource", "jdbc", "mysql", "mariadb", "pg", "postgres", "postgresql", "mssql", "oracle", "mongo",
    "mongodb", "redis", "es", "elastic", "smtp", "ftp", "sftp", "ssh", "ldap", "mqtt", "rabbitmq", "kafka", "nacos",
    "minio", "grafana", "neo", "keystore", "wifi", "root", "pgpassword", "requirepass", "masterauth",
];

/// Before `key` or `token`, these make it a credential.
#[rustfmt::skip]
const PURPOSES: &[&str] = &[
    "api", "access", "secret", "private", "account", "app", "master", "sign", "signing", "encryption", "encrypt", "aes",
    "license", "licence", "auth", "client", "subscription", "shared", "preshared", "hmac", "jwt", "refresh", "bearer",
    "bot", "admin", "security", "mch", "deploy", "oauth",
];

/// At the end of a name, these only say which one is meant or how it is written.
#[rustfmt::skip]
const QUALIFIERS: &[&str] = &[
    "prod", "production", "dev", "test", "staging", "live", "local", "old", "new", "value", "val", "str", "string",
    "base", "b", "v", "hex", "plain", "plaintext", "raw", "data", "confirm", "confirmation", "again",
];

/// With one of these, a name is about a secret or about something public.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "public", "pub", "publishable", "cache", "id", "ids", "name", "url", "uri", "path", "file", "address", "addr",
    "hash", "sha", "fingerprint", "digest", "checksum", "partition", "idempotency", "dedup", "sort", "row", "object",
    "routing", "gpg", "arn", "etag", "uuid", "guid", "version", "commit", "rev", "ref", "foreign", "type", "mint",
    "host", "image", "format", "pattern", "regex", "chars", "alphabet", "page", "request", "trace", "socket",
];

const SUSPECT: &[&str] = &["key", "keys", "token", "tokens", "secrets", "passwords", "credentials", "creds", "auth"];

pub(super) fn kind_named_by(name: &str) -> Option<SecretKind> {
    let lower = name.to_ascii_lowercase();
    let mut words = words_of(name, &lower);
    while words.len() > 1 && words.last().is_some_and(|word| QUALIFIERS.contains(word)) {
        words.pop();
    }
    let (&last, earlier) = words.split_last()?;
    let previous = earlier.last().copied().unwrap_or_default();
    // `api_key`, `apiKey` and `apikey` are one name.
    let follows = |firsts: &[&str], word: &str| {
        last.strip_suffix(word).is_some_and(|first| firsts.contains(&if first.is_empty() { previous } else { first }))
    };
    let is_password = PASSWORDS.iter().any(|word| last.ends_with(word))
        || SHORT_PASSWORDS.contains(&last)
        || ["pass", "pw", "pin"].iter().any(|word| follows(ACCOUNTS, word))
        || (matches!(last, "pass" | "pw") && SERVICES.contains(&previous))
        || matches!((previous, last), ("auth", "code") | ("pass", "word" | "phrase"));
    if is_password {
        // A chart's `existingSecret` is the name of one.
        return Some(if earlier.contains(&"existing") { SecretKind::Maybe } else { SecretKind::Password });
    }
    let is_key = follows(PURPOSES, "key") || follows(PURPOSES, "token") || last.ends_with("accesskey");
    if is_key
        || matches!(last, "pass" | "pw" | "credential" | "credentials" | "creds")
        || matches!((previous, last), ("redis" | "basic", "auth"))
    {
        return Some(SecretKind::Key);
    }
    if matches!(last, "auth" | "authorization" | "authentication" | "bearer" | "cookie" | "cookies" | "jwt")
        || (last.ends_with("token") && previous != "page")
        || (previous, last) == ("secret", "id")
    {
        return Some(SecretKind::Token);
    }
    let is_session =
        last.ends_with("sessionid") && last.len() > 9 || matches!(name, "sessionid" | "sid" | "ak" | "code");
    let is_suspect =
        |word: &&str| SUSPECT.contains(word) || PASSWORDS.contains(word) || word.ends_with("apikey") || is_vendor(word);
    let ends_suspect = matches!(last, "sig" | "signature" | "salt" | "pepper" | "api" | "access" | "sk" | "pat");
    (is_session || ((ends_suspect || words.iter().any(is_suspect)) && !is_harmless(name))).then_some(SecretKind::Maybe)
}

/// The same for a label or a heading that a person wrote. The key of a wireless network is its password.
pub(super) fn kind_in_words(label: &str) -> Option<SecretKind> {
    let network = label.rsplit_once(' ').filter(|(_, last)| last.eq_ignore_ascii_case("key"));
    let network = network.and_then(|(before, _)| before.rsplit(' ').next());
    let is_wireless = |word: &str| ["wifi", "wi-fi", "wlan"].iter().any(|known| known.eq_ignore_ascii_case(word));
    if network.is_some_and(is_wireless) { Some(SecretKind::Password) } else { kind_named_by(label) }
}

/// Such as `public_key` or `token_file`.
pub(super) fn is_harmless(name: &str) -> bool {
    words_of(name, &name.to_ascii_lowercase()).iter().any(|word| HARMLESS.contains(word))
}

/// Such as `POSTGRES_PASSWORD`.
pub(super) fn names_a_service(name: &str) -> bool {
    words_of(name, &name.to_ascii_lowercase()).iter().any(|word| SERVICES.contains(word))
}

/// Whether the value may be a user and a password in one.
pub(super) fn names_a_login(name: &str) -> bool {
    ["auth", "credentials", "creds"].iter().any(|word| tail(name, word.len()).eq_ignore_ascii_case(word))
}

/// For a name such as `passwords`, under which each member has its own name: what kind of secret a member is.
pub(super) fn kind_of_members(name: &str) -> Option<SecretKind> {
    match *words_of(name, &name.to_ascii_lowercase()).last()? {
        "passwords" => Some(SecretKind::Password),
        "keys" | "apikeys" | "tokens" | "secrets" | "credentials" => Some(SecretKind::Maybe),
        _ => None,
    }
}

/// Whether a value is made of the words that name secrets, as a variable or a label is.
pub(super) fn names_a_secret(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    ["pass", "pwd", "secret", "token", "key", "credential"].iter().any(|word| lower.contains(word))
}

fn is_vendor(word: &str) -> bool {
    word.len() > 3 && VENDORS.contains(word) && VENDORS.split('|').any(|vendor| vendor == word)
}

/// The words of `name`, as slices of its lower-case form. `DBPassword2` has `db` and `password`.
pub(super) fn words_of<'a>(name: &str, lower: &'a str) -> Vec<&'a str> {
    let bytes = name.as_bytes();
    let mut words = Vec::with_capacity(8);
    let mut start = 0;
    for at in 0..=bytes.len() {
        let is_letter = bytes.get(at).is_some_and(u8::is_ascii_alphabetic);
        let starts_word = is_letter
            && at > start
            && bytes[at].is_ascii_uppercase()
            && (bytes[at - 1].is_ascii_lowercase() || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase));
        if !is_letter || starts_word {
            words.extend((at > start).then(|| &lower[start..at]));
            start = if is_letter { at } else { at + 1 };
        }
    }
    words
}
