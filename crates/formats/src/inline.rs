//! Writes changed text into Markdown, and parses it again to see that it means the same markup.

use pulldown_cmark::{BrokenLink, CowStr, Event, Parser, Tag};

use crate::Skeleton;
use crate::fit::{Misfit, Side, Spell, Token, tokens};
use crate::read::markdown::OPTIONS;
use crate::segment::{Markup, Role, Segment, Syntax};

/// Ways to make text parse as it is meant.
#[derive(Clone, Copy, Default)]
struct Aids {
    /// A backslash before each character that could be markup.
    escapes: bool,
    /// A space outside emphasis, without which `**注意：**请` is not bold.
    spaces: bool,
}

/// Whether text is one line in which Markdown gives no character a meaning.
pub(crate) fn is_inert(text: &str) -> bool {
    let is_special = |byte: u8| matches!(byte, b'\n' | b'#' | b'$' | b'*' | b'<' | b'['..=b'`' | b'{'..=b'~');
    text.starts_with(char::is_alphabetic) && !text.bytes().fold(false, |found, byte| found | is_special(byte))
}

pub(crate) fn render(
    skeleton: &Skeleton,
    segment: &Segment,
    original: &str,
    changed: &[Token],
    spell: Spell,
) -> Result<String, Misfit> {
    if let [Token::Text(text)] = changed
        && is_inert(text)
    {
        return Ok((*text).to_owned());
    }
    let on_one_line = |markup: &Markup| markup.text.replace(['\r', '\n'], " ");
    let markup_of = |tokens: &[Token], aids| {
        // In a list's item, `[x]` has a meaning too.
        let start = if segment.syntax == Syntax::Paragraph { "+ " } else { "# " };
        markup(skeleton, &(start.to_owned() + &write(segment, tokens, aids, "\n  ", &on_one_line)))
    };
    let escapes = Aids { escapes: true, spaces: false };
    let wanted = markup_of(&tokens(segment, original)?, escapes);
    // Escaped, a link or code of the writer's own would show as stray punctuation.
    let deliberate = |markup: &[String]| markup.iter().filter(|name| name.starts_with('!')).count();
    if deliberate(&markup_of(changed, Aids::default())) > deliberate(&wanted) {
        return Err(Misfit::Structure);
    }
    let choices =
        [Aids::default(), Aids { escapes: false, spaces: true }, escapes, Aids { escapes: true, spaces: true }];
    let aids = choices.into_iter().find(|aids| markup_of(changed, *aids) == wanted).ok_or(Misfit::Structure)?;
    Ok(write(segment, changed, aids, segment.line_break.as_deref().unwrap_or(" "), spell))
}

fn write(segment: &Segment, tokens: &[Token], aids: Aids, line_break: &str, spell: Spell) -> String {
    let side_of_emphasis = |index: usize| match tokens.get(index) {
        Some(Token::Kept { role: Role::Emphasis, side, .. }) => Some(*side),
        _ => None,
    };
    let mut written = String::new();
    for (index, token) in tokens.iter().enumerate() {
        let mut text = match token {
            Token::Text(text) => *text,
            Token::Kept { markup, .. } => {
                written.push_str(&spell(markup));
                continue;
            }
        };
        let (before, after) = (side_of_emphasis(index.wrapping_sub(1)), side_of_emphasis(index + 1));
        if before == Some(Side::Opening) {
            text = text.trim_start();
        }
        if after == Some(Side::Closing) {
            text = text.trim_end();
        }
        if aids.spaces && before == Some(Side::Closing) && text.starts_with(char::is_alphanumeric) {
            written.push(' ');
        }
        for (number, line) in text.split('\n').enumerate() {
            if number > 0 {
                written.push_str(line_break);
            }
            let starts_line = segment.syntax == Syntax::Paragraph && (number > 0 || written.is_empty());
            push_line(&mut written, line, aids.escapes, starts_line, segment.syntax == Syntax::Cell);
        }
        if aids.spaces && after == Some(Side::Opening) && text.ends_with(char::is_alphanumeric) {
            written.push(' ');
        }
    }
    written
}

fn push_line(written: &mut String, line: &str, escapes: bool, starts_line: bool, is_cell: bool) {
    let digits = line.bytes().take_while(u8::is_ascii_digit).count();
    let mut chars = line.char_indices().peekable();
    while let Some((at, c)) = chars.next() {
        if c == '\\'
            && let Some((_, escaped)) = chars.next_if(|(_, next)| next.is_ascii_punctuation())
        {
            written.extend([c, escaped]);
            continue;
        }
        let starts_block = starts_line && at == digits && (if digits > 0 { ".)" } else { ">+-=:" }).contains(c);
        if (c == '|' && is_cell) || (escapes && (starts_block || "\\`*_[]<#|~${".contains(c))) {
            written.push('\\');
        }
        written.push(c);
    }
}

/// The markup in a fragment, sorted. That which no one writes by accident starts with `!`.
fn markup(skeleton: &Skeleton, fragment: &str) -> Vec<String> {
    let defined = |link: BrokenLink<'_>| {
        let label = link.reference.to_lowercase();
        skeleton.labels.contains(&label).then(|| (CowStr::from(label), CowStr::Borrowed("")))
    };
    let events = Parser::new_with_broken_link_callback(fragment, OPTIONS, Some(defined));
    let mut markup: Vec<_> = events.filter_map(|event| describe(&event)).collect();
    markup.sort();
    markup
}

/// An event without its words. Two spellings of one link are described alike.
pub(crate) fn describe(event: &Event) -> Option<String> {
    Some(match event {
        Event::Text(_) | Event::SoftBreak | Event::End(_) | Event::Html(_) => return None,
        Event::Start(Tag::Link { dest_url, .. }) => format!("!link {dest_url}"),
        Event::Start(Tag::Image { dest_url, .. }) => format!("!image {dest_url}"),
        Event::Code(_) | Event::Start(Tag::Strong | Tag::CodeBlock(_)) => format!("!{event:?}"),
        Event::InlineHtml(tag) => tag.split_whitespace().next().unwrap_or_default().to_owned(),
        _ => format!("{event:?}"),
    })
}

/// Reshaped Markdown. Its code and links must still be code and links, and it must leave no block open.
pub(crate) fn render_free(segment: &Segment, original: &str, changed: &[Token]) -> Result<String, Misfit> {
    let line_end = segment.line_break.as_deref().unwrap_or("\n");
    let blank_line = line_end.repeat(2);
    let (mut written, mut kept, mut follows_block) = (String::new(), 0, false);
    for token in changed {
        match token {
            Token::Text(text) => {
                let goes_on = follows_block && !text.is_empty() && !text.trim_start_matches(' ').starts_with('\n');
                written.push_str(if goes_on { &blank_line } else { "" });
                written.push_str(&(if goes_on { text.trim_start() } else { text }).replace('\n', line_end));
            }
            Token::Kept { markup, role, side } => {
                follows_block = *role == Role::Block;
                if follows_block && written.rsplit('\n').next().is_some_and(|line| line.contains(char::is_alphabetic)) {
                    written.push_str(&blank_line);
                }
                written.push_str(&markup.text);
                kept += usize::from(*side != Side::Closing);
            }
        }
    }
    let after = code_and_links(&written);
    let is_lost = |item: &String| after.binary_search(item).is_err();
    let before = code_and_links(original);
    let must_stay = before.iter().filter(|item| kept == segment.kept.len() || *item == ENDS_CLOSED);
    if must_stay.into_iter().any(is_lost) { Err(Misfit::Structure) } else { Ok(written) }
}

const ENDS_CLOSED: &str = "ends closed";

fn code_and_links(fragment: &str) -> Vec<String> {
    let followed = format!("{fragment}\n\n***");
    let (mut found, mut in_code) = (Vec::new(), false);
    for (event, range) in Parser::new_ext(&followed, OPTIONS).into_offset_iter() {
        match &event {
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(_) => in_code = false,
            Event::Text(code) if in_code => found.extend(code.lines().map(|line| line.trim().to_owned())),
            Event::Code(_) | Event::Start(Tag::Link { .. } | Tag::Image { .. }) => found.extend(describe(&event)),
            Event::Rule if range.start > fragment.len() => found.push(ENDS_CLOSED.to_owned()),
            _ => {}
        }
    }
    found.sort();
    found
}
