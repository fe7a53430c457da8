//! Spells a string in a data file's syntax.

use std::fmt::Write;

use crate::read::yaml;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Quoting {
    /// JSON's, which YAML and TOML read too.
    Double,
    YamlSingle,
    YamlPlain {
        in_flow: bool,
    },
    Gettext {
        line_end: &'static str,
    },
    /// A message with arguments is read by Java's `MessageFormat`, which drops a single apostrophe.
    Properties {
        escapes_unicode: bool,
        doubles_apostrophes: bool,
    },
}

impl Quoting {
    pub fn spell(&self, value: &str) -> String {
        match self {
            Self::YamlPlain { in_flow } if yaml::can_be_plain(value, *in_flow) => value.to_owned(),
            Self::YamlPlain { .. } | Self::YamlSingle if !value.contains(char::is_control) => {
                format!("'{}'", value.replace('\'', "''"))
            }
            Self::Double | Self::YamlPlain { .. } | Self::YamlSingle => serde_json::Value::from(value).to_string(),
            Self::Gettext { line_end } => gettext(value, line_end),
            Self::Properties { escapes_unicode, doubles_apostrophes: true } => {
                properties(&value.replace("''", "'").replace('\'', "''"), *escapes_unicode)
            }
            Self::Properties { escapes_unicode, .. } => properties(value, *escapes_unicode),
        }
    }
}

/// The escapes of C, which gettext uses in full and properties files in part.
pub(crate) const ESCAPES: [(char, char); 8] =
    [('\\', '\\'), ('\n', 'n'), ('\r', 'r'), ('\t', 't'), ('\x0C', 'f'), ('\x07', 'a'), ('\x08', 'b'), ('\x0B', 'v')];

fn push_escaped(spelled: &mut String, c: char, escapes: &[(char, char)]) {
    match escapes.iter().find(|(meant, _)| *meant == c) {
        Some((_, letter)) => spelled.extend(['\\', *letter]),
        None => spelled.push(c),
    }
}

fn gettext(value: &str, line_end: &str) -> String {
    let mut lines = if value.trim_end_matches('\n').contains('\n') { vec!["\"\"".to_owned()] } else { Vec::new() };
    for line in value.split_inclusive('\n') {
        let mut spelled = String::new();
        line.chars().for_each(|c| push_escaped(&mut spelled, c, &ESCAPES));
        lines.push(format!("\"{}\"", spelled.replace('"', "\\\"")));
    }
    lines.join(line_end)
}

fn properties(value: &str, escapes_unicode: bool) -> String {
    let mut spelled = String::from(if value.starts_with([' ', '=', ':']) { "\\" } else { "" });
    for c in value.chars() {
        if escapes_unicode && !c.is_ascii() {
            for unit in c.encode_utf16(&mut [0; 2]) {
                let _ = write!(spelled, "\\u{unit:04x}");
            }
        } else {
            push_escaped(&mut spelled, c, &ESCAPES[..5]);
        }
    }
    spelled
}
