//! Finds what must not be translated in running text: variables, addresses, code, tags and masks.

use std::ops::Range;

use crate::placeholder::placeholder_at;

/// How far to look for the end of something, which keeps the search linear.
const REACH: usize = 400;

const WWW: &str = "www";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fixed {
    Variable,
    /// A variable that is filled by position, or a template's statement.
    Ordered,
    Address,
    Code,
    Tag,
    Entity,
}

const TRIGGERS: [bool; 256] = {
    let (mut table, bytes, mut index) = ([false; 256], b"{%$<[`&:@.", 0);
    while index < bytes.len() {
        table[bytes[index] as usize] = true;
        index += 1;
    }
    table
};

/// Each fixed stretch of `text`, in order.
pub(crate) fn find(text: &str) -> impl Iterator<Item = (Range<usize>, Fixed)> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let mut at = done;
        loop {
            at += text.as_bytes()[at..].iter().position(|byte| TRIGGERS[usize::from(*byte)])?;
            if let Some((range, fixed)) = fixed_at(text, done, at) {
                done = range.end;
                return Some((range, fixed));
            }
            at += 1;
        }
    })
}

/// Whether all of `text` is a web address, with no markup round it.
pub(crate) fn is_url(text: &str) -> bool {
    (text.starts_with(WWW) || text.contains("://")) && find(text).next() == Some((0..text.len(), Fixed::Address))
}

fn fixed_at(text: &str, done: usize, at: usize) -> Option<(Range<usize>, Fixed)> {
    let (before, rest) = (&text[done..at], &text[at..text.floor_char_boundary(at + REACH)]);
    let (length, fixed) = match rest.as_bytes()[0] {
        b'{' => braces(rest)?,
        b'%' => percent(before, rest)?,
        b'$' => (dollar(before, rest)?, Fixed::Variable),
        b'<' => (tag(rest)?, Fixed::Tag),
        b'[' => (brackets(rest)?, Fixed::Variable),
        b'`' => (code(before, rest)?, Fixed::Code),
        b'&' => (entity(rest)?, Fixed::Entity),
        b':' if rest.starts_with("://") => return url(text, done, at).map(|range| (range, Fixed::Address)),
        b':' => (colon_name(before, rest)?, Fixed::Variable),
        b'.' => return bare_url(before, rest).map(|length| (at - WWW.len()..at + length, Fixed::Address)),
        b'@' if rest.starts_with("@:") => (linked_message(rest)?, Fixed::Variable),
        _ => return email(before, rest).map(|(back, on)| (at - back..at + on, Fixed::Address)),
    };
    // An escaping backslash belongs to what it escapes.
    Some(if before.ends_with('\\') { (at - 1..at + length, Fixed::Variable) } else { (at..at + length, fixed) })
}

fn run(text: &str, belongs: impl Fn(u8) -> bool) -> usize {
    text.bytes().take_while(|byte| belongs(*byte)).count()
}

fn run_back(text: &str, belongs: impl Fn(u8) -> bool) -> usize {
    text.bytes().rev().take(64).take_while(|byte| belongs(*byte)).count()
}

fn is_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn through(rest: &str, end: &str) -> Option<usize> {
    rest.find(end).map(|at| at + end.len())
}

/// `{name}`, `{0,number}`, `{{count}}`, `{% if %}`, `{\an8}`, and whatever looks like a placeholder of ours.
fn braces(rest: &str) -> Option<(usize, Fixed)> {
    if let Some(inner) = rest.strip_prefix("{{") {
        let length = through(rest, if rest.starts_with("{{{") { "}}}" } else { "}}" })?;
        let is_statement = inner.starts_with(['#', '/', '^', '<', '%']);
        return Some((length, if is_statement { Fixed::Ordered } else { Fixed::Variable }));
    }
    if rest.starts_with("{%") {
        return Some((through(rest, "%}")?, Fixed::Ordered));
    }
    if let Some(ours) = placeholder_at(rest, 0) {
        return Some((ours.range.end, Fixed::Variable));
    }
    let length = 1 + run(&rest[1..], |byte| is_name(byte) || byte > 127 || b" $.,:#!?<>^-+=/\\[]()%&".contains(&byte));
    let name = rest[1..length].split([',', ':']).next().unwrap_or_default().trim();
    let fixed = if name.is_empty() { Fixed::Ordered } else { Fixed::Variable };
    let is_a_set = rest[..length].contains(',') && !rest[..length].contains(char::is_alphabetic);
    (rest[length..].starts_with('}') && !name.contains(' ') && !is_a_set).then_some((length + 1, fixed))
}

/// `%s`, `%1$.2f`, `%(name)s`, `%{name}`, `%NAME%` and `%Y`, but not `5%ige` or `20% off`.
fn percent(before: &str, rest: &str) -> Option<(usize, Fixed)> {
    if rest.starts_with("%%") {
        return Some((2, Fixed::Variable));
    }
    if rest.starts_with("%{") {
        return Some((through(rest, "}")?, Fixed::Variable));
    }
    if before.ends_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let name = run(&rest[1..], is_name);
    if name > 2 && rest[1 + name..].starts_with('%') && !rest.as_bytes()[1].is_ascii_digit() {
        return Some((name + 2, Fixed::Variable));
    }
    // The parts of a date may change their order.
    let letter = 1 + usize::from(rest.starts_with("%-"));
    if rest[letter..].starts_with(|c| "YymBbAaHIMjZ".contains(c))
        && !rest[letter + 1..].starts_with(|c: char| c.is_ascii_alphabetic())
    {
        return Some((letter + 1, Fixed::Variable));
    }
    let mut length =
        if rest.starts_with("%(") { through(rest, ")").filter(|end| !rest[..*end].contains(' '))? } else { 1 };
    length += run(&rest[length..], |byte| byte.is_ascii_digit() || b"$.-+#*".contains(&byte));
    length += run(&rest[length..], |byte| b"lhz".contains(&byte));
    let converts = rest[length..].starts_with(|c| "sdifuxXeEgGcpoqrvS@".contains(c));
    let is_word = converts && run(&rest[length + 1..], |byte| byte.is_ascii_lowercase()) > 1;
    let fixed = if rest[..length].contains(['$', '(']) { Fixed::Variable } else { Fixed::Ordered };
    (converts && !is_word).then_some((length + 1, fixed))
}

/// `${name}`, `$t(key)`, `$HOME` and `$USER$`, but not a price.
fn dollar(before: &str, rest: &str) -> Option<usize> {
    if rest.starts_with("${") {
        return through(rest, if rest.starts_with("${{") { "}}" } else { "}" });
    }
    if rest.starts_with("$t(") {
        return through(rest, ")");
    }
    let name = run(&rest[1..], is_name);
    let is_currency = matches!(&rest[1..=name], "US" | "USD" | "CA" | "CAD" | "AU" | "AUD");
    let is_variable =
        name > 1 && !rest.as_bytes()[1].is_ascii_digit() && !before.ends_with(|c: char| c.is_ascii_digit());
    (is_variable && !is_currency).then(|| 1 + name + usize::from(rest[1 + name..].starts_with('$')))
}

/// `<b>`, `</a>`, `<a href="…">`, `<0>` and `<00:01.000>`, but not `a <b and c> d`.
fn tag(rest: &str) -> Option<usize> {
    let start = 1 + usize::from(rest[1..].starts_with('/'));
    let name = run(&rest[start..], |byte| is_name(byte) || b"-.:".contains(&byte));
    if name == 0 {
        return None;
    }
    let length = through(rest, ">")?;
    let attributes = &rest[start + name..length - 1];
    let is_voice = matches!(&rest[start..start + name], "v" | "lang");
    let is_tag = matches!(attributes.trim(), "" | "/") || attributes.contains('=') || is_voice;
    (is_tag && !attributes.contains('<')).then_some(length)
}

/// A masked secret, `[[a wiki link]]`, `[!NOTE]` or `[^1]`.
fn brackets(rest: &str) -> Option<usize> {
    if rest.starts_with("[[") {
        return through(rest, "]]").filter(|length| !rest[2..*length].contains(['\n', '[']));
    }
    let start = ["[REDACTED-", "[!", "[^"].into_iter().find(|start| rest.starts_with(start))?.len();
    let length = start + run(&rest[start..], |byte| is_name(byte) || byte == b'-');
    (length > start && rest[length..].starts_with(']')).then_some(length + 1)
}

fn code(before: &str, rest: &str) -> Option<usize> {
    let ticks = run(rest, |byte| byte == b'`');
    let length = ticks + through(&rest[ticks..], &rest[..ticks])?;
    // Older texts quote `like this'.
    let is_quote = rest[..length].contains("' ") && !rest[..length].contains(" '");
    (!before.ends_with(['`', '\\']) && !is_quote && !rest[..length].contains('\n')).then_some(length)
}

fn entity(rest: &str) -> Option<usize> {
    let length = 1 + run(&rest[1..], |byte| byte.is_ascii_alphanumeric() || byte == b'#');
    (length > 2 && rest[length..].starts_with(';') && !rest.starts_with("&amp;")).then_some(length + 1)
}

/// `:attribute`, `:smile:` and `:ref:`.
fn colon_name(before: &str, rest: &str) -> Option<usize> {
    if !before.is_empty() && !before.ends_with([' ', '\n']) {
        return None;
    }
    let name = run(&rest[1..], |byte| byte.is_ascii_lowercase() || byte == b'_');
    (name > 1).then(|| 1 + name + usize::from(rest[1 + name..].starts_with(':')))
}

fn url(text: &str, done: usize, colon: usize) -> Option<Range<usize>> {
    let scheme = run_back(&text[done..colon], |byte| byte.is_ascii_alphabetic());
    let length = run(&text[colon..], |byte| byte.is_ascii_graphic() && !b"<>\"`|".contains(&byte)) * scheme.min(1);
    let mut address = text[colon..colon + length].trim_end_matches(['.', ',', ';', '!', '?', '\'', '*', ':']);
    for (open, close) in [('(', ')'), ('[', ']')] {
        if !address.contains(open) {
            address = address.split(close).next().unwrap_or(address);
        }
    }
    (address.len() > 3).then(|| colon - scheme..colon + address.len())
}

/// How far `www.example.org/page`, which Markdown makes a link, reaches from its first dot.
fn bare_url(before: &str, rest: &str) -> Option<usize> {
    if before.strip_suffix(WWW)?.ends_with(|c: char| c.is_ascii_alphanumeric()) {
        return None;
    }
    let length = run(rest, |byte| is_name(byte) || b".-/?=&#%~+".contains(&byte));
    let address = rest[..length].trim_end_matches(['.', '?', '_', '~']);
    (address.matches('.').count() > 1).then_some(address.len())
}

/// `@:common.save`, with which Vue I18n puts one message into another.
fn linked_message(rest: &str) -> Option<usize> {
    let key = rest[2..2 + run(&rest[2..], |byte| is_name(byte) || b".-".contains(&byte))].trim_end_matches('.');
    (!key.is_empty()).then_some(2 + key.len())
}

/// How far an address reaches before and after its `@`.
fn email(before: &str, rest: &str) -> Option<(usize, usize)> {
    let belongs = |byte| is_name(byte) || b".-+".contains(&byte);
    let (user, host) = (run_back(before, belongs), rest[1..=run(&rest[1..], belongs)].trim_end_matches('.'));
    (user > 0 && host.contains('.')).then_some((user, 1 + host.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(text: &str) -> Vec<&str> {
        find(text).map(|(range, _)| &text[range]).collect()
    }

    #[test]
    fn finds_variables_of_the_usual_libraries() {
        let variables =
            ["{{count}}", "{name}", "{0,number}", "%s", "%1$.2f", "%(n)d", "%{n}", "${a}", "$HOME", ":field"];
        assert_eq!(found(&variables.join(" and ")), variables);
        assert_eq!(
            found("见https://a.example/x_(y)。(http://b.example), me@c.example."),
            ["https://a.example/x_(y)", "http://b.example", "me@c.example"]
        );
    }

    #[test]
    fn leaves_ordinary_sentences_whole() {
        for text in [
            "20% off, 5%ige, $5 or US$7",
            "if a <b and c> d",
            "at 10:30 {see the note} {0,1} [sic]",
            "R&D; AT&T @ home",
        ] {
            assert_eq!(found(text), [""; 0], "{text}");
        }
    }
}
