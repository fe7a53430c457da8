//! JSON, with comments and trailing commas.

use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::{Range, Ranged};
use jsonc_parser::tokens::{Token, TokenAndRange};
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions, ParseResult};
use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{PrettyFormatter, Serializer};

use super::{Problem, Syntax, after_line_end, line_end, line_start};

pub(super) struct Json;

impl Syntax for Json {
    fn parse(&self, text: &str) -> Result<Value, Problem> {
        match parse(text)?.value {
            Some(Node::NullKeyword(_)) => Err("its content is not a set of keys".to_owned()),
            root => Ok(root.map_or(Value::Null, Value::from)),
        }
    }

    fn insert(&self, text: &str, path: &[&str], value: &Value) -> Option<String> {
        let end = line_end(text);
        let Some((name, above)) = path.split_last() else {
            return Some(format!("{}{end}{text}", render(text, value, "")?));
        };
        let parsed = parse(text).ok()?;
        let container = find(parsed.value.as_ref()?, above)?;
        let last = members(container).pop();
        let outer = indentation(text, container.start());
        let inner = match last.filter(|last| line_start(text, last.start) > container.start()) {
            Some(last) => indentation(text, last.start).to_owned(),
            None => format!("{outer}{}", indent_step(text)),
        };
        let key = if container.as_object().is_some() { format!("{}: ", Value::from(*name)) } else { String::new() };
        let member = format!("{end}{inner}{key}{}", render(text, value, &inner)?);
        // After any comments, so that each stays beside what it describes.
        let (before, after) = text.split_at(text[..container.end() - 1].trim_end().len());
        Some(match last {
            None => format!("{before}{member}{end}{outer}{after}"),
            Some(last) if comma_after(&parsed, last).is_some() => format!("{before}{member},{after}"),
            Some(last) => format!("{},{}{member}{after}", &before[..last.end], &before[last.end..]),
        })
    }

    fn replace(&self, text: &str, path: &[&str], value: &Value) -> Option<String> {
        let old = find(parse(text).ok()?.value.as_ref()?, path)?.range();
        let new = render(text, value, indentation(text, old.start))?;
        Some(format!("{}{new}{}", &text[..old.start], &text[old.end..]))
    }

    fn remove(&self, text: &str, path: &[&str]) -> Option<String> {
        let parsed = parse(text).ok()?;
        let target = find(parsed.value.as_ref()?, path)?.range();
        let Some((_, above)) = path.split_last() else {
            let after = &text[target.end..];
            return Some(format!("{}{}", &text[..target.start], after_line_end(after).unwrap_or(after)));
        };
        let container = find(parsed.value.as_ref()?, above)?;
        let members = members(container);
        let at = members.iter().position(|member| member.end == target.end)?;
        let member = members[at];
        let own_comma = comma_after(&parsed, member);
        let mut after = match own_comma {
            Some(comma) => format!("{}{}", &text[member.end..comma], &text[comma + 1..]),
            None => text[member.end..].to_owned(),
        };
        if members.len() == 1
            && let Some(rest) = after_line_end(&after)
        {
            after = rest.strip_prefix(indentation(text, container.start())).unwrap_or(rest).to_owned();
        }
        let mut before = text[..member.start].to_owned();
        // A line comment must not swallow what comes next.
        let previous = tokens(&parsed).take_while(|token| token.range.end <= member.start).last()?;
        let ends_line = after.trim_start_matches([' ', '\t']).starts_with(['\r', '\n']);
        if ends_line || !matches!(previous.token, Token::CommentLine(_)) {
            before.truncate(before.trim_end().len());
        }
        if own_comma.is_none() && at > 0 {
            before.remove(comma_after(&parsed, members[at - 1])?);
        }
        Some(before + &after)
    }

    fn comments<'a>(&self, text: &'a str) -> Vec<&'a str> {
        let Ok(parsed) = parse(text) else { return Vec::new() };
        let comments =
            tokens(&parsed).filter(|token| matches!(token.token, Token::CommentLine(_) | Token::CommentBlock(_)));
        comments.map(|token| text[token.range.start..token.range.end].trim_end()).collect()
    }
}

fn parse(text: &str) -> Result<ParseResult<'_>, Problem> {
    let options = ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    let collect = CollectOptions { comments: CommentCollectionStrategy::AsTokens, tokens: true };
    jsonc_parser::parse_to_ast(text, &collect, &options)
        .map_err(|error| format!("line {} is not valid JSON ({})", error.line_display(), error.kind()))
}

fn find<'a, 'text>(root: &'a Node<'text>, path: &[&str]) -> Option<&'a Node<'text>> {
    path.iter().try_fold(root, |node, name| match node {
        // Of two members with one name, readers take the last.
        Node::Object(object) => Some(&object.properties.iter().rfind(|member| member.name.as_str() == *name)?.value),
        Node::Array(array) => array.elements.get(name.parse::<usize>().ok()?),
        _ => None,
    })
}

fn members(container: &Node) -> Vec<Range> {
    match container {
        Node::Object(object) => object.properties.iter().map(Ranged::range).collect(),
        Node::Array(array) => array.elements.iter().map(Ranged::range).collect(),
        _ => Vec::new(),
    }
}

fn tokens<'a, 'text>(parsed: &'a ParseResult<'text>) -> impl Iterator<Item = &'a TokenAndRange<'text>> {
    parsed.tokens.iter().flatten()
}

fn comma_after(parsed: &ParseResult, member: Range) -> Option<usize> {
    let mut following = tokens(parsed).skip_while(|token| token.range.start < member.end);
    let next = following.find(|token| !matches!(token.token, Token::CommentLine(_) | Token::CommentBlock(_)))?;
    (next.token == Token::Comma).then_some(next.range.start)
}

fn indentation(text: &str, at: usize) -> &str {
    margin(&text[line_start(text, at)..])
}

fn margin(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

fn indent_step(text: &str) -> &str {
    let keys = text.lines().filter(|line| line.trim_start().starts_with('"'));
    keys.map(margin).find(|margin| !margin.is_empty()).unwrap_or("  ")
}

/// A value in the style of `text`, for a line that starts with `margin`.
fn render(text: &str, value: &Value, margin: &str) -> Option<String> {
    let mut bytes = Vec::new();
    let formatter = PrettyFormatter::with_indent(indent_step(text).as_bytes());
    value.serialize(&mut Serializer::with_formatter(&mut bytes, formatter)).ok()?;
    Some(String::from_utf8(bytes).ok()?.replace('\n', &format!("{}{margin}", line_end(text))))
}
