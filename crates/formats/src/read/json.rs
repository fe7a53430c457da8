//! JSON: the string values that are prose.

use std::ops::Range;

use jsonc_parser::ast::Value;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};

use super::values;
use crate::quoting::Quoting;
use crate::{ParseError, Segment};

pub(crate) fn read(source: &str, range: Range<usize>, segments: &mut Vec<Segment>) -> Result<(), ParseError> {
    let options = ParseOptions { allow_missing_commas: false, ..ParseOptions::default() };
    let parsed = parse_to_ast(&source[range.clone()], &CollectOptions::default(), &options)
        .map_err(|error| ParseError { line: error.line_display(), message: error.kind().to_string() })?;
    if let Some(value) = &parsed.value {
        collect(value, range.start, &mut Vec::new(), segments);
    }
    Ok(())
}

/// The parser limits the depth.
fn collect(value: &Value, offset: usize, keys: &mut Vec<String>, segments: &mut Vec<Segment>) {
    match value {
        Value::StringLit(string) if values::is_prose(keys, &string.value) => {
            let range = offset + string.range.start..offset + string.range.end;
            segments.extend(values::segment(range, &string.value, Quoting::Double, &values::path(keys)));
        }
        Value::Array(array) => array.elements.iter().for_each(|element| collect(element, offset, keys, segments)),
        Value::Object(object) => {
            for property in &object.properties {
                keys.push(property.name.as_str().to_owned());
                collect(&property.value, offset, keys, segments);
                keys.pop();
            }
        }
        _ => {}
    }
}
