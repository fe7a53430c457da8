//! YAML: the scalar values that are prose.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use granit_parser::{Event, Parser, ScalarStyle, StructureStyle};

use super::{lines, plain, values};
use crate::builder::Builder;
use crate::quoting::Quoting;
use crate::segment::Syntax;
use crate::{ParseError, Segment};

/// Where the parser stands among mappings and sequences.
#[derive(Default)]
struct Position {
    /// For each open mapping, whether a key comes next. `None` is a sequence.
    levels: Vec<Option<bool>>,
    keys: Vec<String>,
    flow_depth: usize,
}

impl Position {
    /// Follows an event, and tells whether it is a scalar that is no key and no part of one.
    fn is_value(&mut self, event: &Event) -> bool {
        let is_value = matches!(event, Event::Scalar { .. }) && !self.levels.contains(&Some(true));
        if let Event::MappingStart { style, .. } | Event::SequenceStart { style, .. } = event {
            self.flow_depth += usize::from(self.flow_depth > 0 || matches!(style, StructureStyle::Flow));
        }
        match event {
            Event::MappingStart { .. } => {
                self.levels.push(Some(true));
                self.keys.push(String::new());
            }
            Event::SequenceStart { .. } => self.levels.push(None),
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => {
                if self.levels.pop().flatten().is_some() {
                    self.keys.pop();
                }
                self.flow_depth = self.flow_depth.saturating_sub(1);
                self.end_node("");
            }
            Event::Scalar { value, .. } => self.end_node(value),
            Event::Alias { .. } => self.end_node(""),
            _ => {}
        }
        is_value
    }

    fn end_node(&mut self, text: &str) {
        if let (Some(Some(is_key)), Some(key)) = (self.levels.last_mut(), self.keys.last_mut()) {
            if *is_key {
                text.clone_into(key);
            }
            *is_key = !*is_key;
        }
    }
}

pub(crate) fn read(
    source: &str,
    range: Range<usize>,
    is_prose: fn(&[String], &str) -> bool,
    segments: &mut Vec<Segment>,
) -> Result<(), ParseError> {
    let text = values::disguise_masks(&source[range.clone()]);
    let mut position = Position::default();
    for parsed in Parser::new_from_str(&text) {
        let (event, span) =
            parsed.map_err(|error| ParseError { line: error.marker().line(), message: error.info() })?;
        let (true, Event::Scalar { value, style, tag: None, .. }, Some(at)) =
            (position.is_value(&event), &event, span.byte_range())
        else {
            continue;
        };
        let (value, at) = (values::reveal_masks(value), range.start + at.start..range.start + at.end);
        if !is_prose(&position.keys, &value) {
            continue;
        }
        let key = values::path(&position.keys);
        let quoting = match style {
            ScalarStyle::Plain { .. } if is_typed(&value) => continue,
            ScalarStyle::Plain { .. } => Quoting::YamlPlain { in_flow: position.flow_depth > 0 },
            ScalarStyle::SingleQuoted { .. } => Quoting::YamlSingle,
            ScalarStyle::DoubleQuoted { .. } => Quoting::Double,
            _ => {
                read_block(source, at, &key, segments);
                continue;
            }
        };
        segments.extend(values::segment(at, &value, quoting, &key));
    }
    Ok(())
}

/// The paragraphs of a block scalar are changed where they stand, so its header and margin stay.
fn read_block(source: &str, mut range: Range<usize>, key: &str, segments: &mut Vec<Segment>) {
    let line_start = source[..range.start].rfind('\n').map_or(0, |at| at + 1);
    let starts_at_header = !source[line_start..range.start].trim().is_empty();
    range.start = match source[range.clone()].find('\n') {
        Some(header) if starts_at_header => range.start + header + 1,
        _ if starts_at_header => return,
        _ => line_start,
    };
    let filled = lines(source, range.clone()).filter(|(_, line)| !line.trim().is_empty());
    let margin = filled.map(|(_, line)| line.len() - line.trim_start_matches(' ').len()).min().unwrap_or(0);
    for paragraph in plain::paragraphs(source, range, 0) {
        let mut builder = Builder::new(source, paragraph.start, Syntax::Lines);
        let mut last_end = None;
        for (start, line) in lines(source, paragraph.clone()) {
            if let Some(end) = last_end.replace(start + line.len()) {
                builder.line_break(end..start + margin);
            }
        }
        segments.extend(builder.finish(paragraph.end).map(|segment| Segment { key: Some(key.into()), ..segment }));
    }
}

/// Whether some version of YAML reads these words, unquoted, as other than a string.
fn is_typed(value: &str) -> bool {
    const WORDS: [&str; 13] = ["true", "false", "yes", "no", "on", "off", "y", "n", "null", "~", ".inf", ".nan", "<<"];
    let is_numeric = value.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c))
        && value.chars().all(|c| c.is_ascii_hexdigit() || "+-._:xoTZ ".contains(c));
    is_numeric || WORDS.iter().any(|word| word.eq_ignore_ascii_case(value))
}

/// Whether a string needs no quotes. `in_flow` is whether it stands within `[…]` or `{…}`.
pub(crate) fn can_be_plain(value: &str, in_flow: bool) -> bool {
    let starts_well = value.starts_with(|c: char| !c.is_ascii() || c.is_alphanumeric() || "(/$".contains(c));
    let has_syntax = value.contains(": ") || value.contains(" #") || value.ends_with([':', ' ']);
    let breaks_flow = in_flow && value.contains([',', '[', ']', '{', '}', '?', ':']);
    starts_well && !has_syntax && !breaks_flow && !value.contains(char::is_control) && !is_typed(value)
}

/// A digest of everything but the string values. `None` if the text is not YAML.
pub(crate) fn structure(text: &str) -> Option<u64> {
    let (mut hasher, mut position) = (DefaultHasher::new(), Position::default());
    for parsed in Parser::new_from_str(&values::disguise_masks(text.trim_start_matches('\u{FEFF}'))) {
        let (event, _) = parsed.ok()?;
        std::mem::discriminant(&event).hash(&mut hasher);
        if let (false, Event::Scalar { value, .. }) = (position.is_value(&event), &event) {
            value.hash(&mut hasher);
        }
    }
    Some(hasher.finish())
}
