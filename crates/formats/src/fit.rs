//! Turns a segment's changed text into the file's own syntax, or says why it cannot be.

use std::borrow::Cow;
use std::fmt;

use crate::fixed::{self, Fixed};
use crate::segment::{Markup, Role, Segment, Syntax};
use crate::{Skeleton, inline, placeholders};

/// Why a changed text cannot take a segment's place.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Misfit {
    /// There is no text.
    Empty,
    /// The placeholder with this number is gone.
    Missing(usize),
    /// The placeholder with this number is repeated, out of order, or was never given.
    Misplaced(usize),
    /// The pair with this number has nothing between its two ends.
    Hollow(usize),
    /// It has a variable, an address, a tag or a character that the source lacks.
    Added(String),
    /// The file would be read differently round it.
    Structure,
}

impl fmt::Display for Misfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => write!(f, "the text is empty"),
            Self::Missing(number) => write!(f, "the placeholder {{{number}}} is missing"),
            Self::Misplaced(number) => write!(f, "the placeholder {{{number}}} is repeated, unknown or out of order"),
            Self::Hollow(number) => write!(f, "there are no words between {{{number}}} and {{/{number}}}"),
            Self::Added(what) => write!(f, "{what:?} is not in the source"),
            Self::Structure => write!(f, "the text adds or breaks markup"),
        }
    }
}

/// A stretch of a changed text.
#[derive(Clone, Copy)]
pub(crate) enum Token<'a> {
    Text(&'a str),
    Kept { markup: &'a Markup, role: Role, side: Side },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Whole,
    Opening,
    Closing,
}

/// Gives the text of a piece of markup, which may have segments of its own.
pub(crate) type Spell<'a> = &'a dyn Fn(&Markup) -> String;

impl Skeleton {
    /// Whether `text` can take the place of the segment at `index`.
    pub fn fits(&self, source: &str, index: usize, text: &str) -> Result<(), Misfit> {
        let segment = &self.segments[index];
        if text == segment.text(source) {
            return Ok(());
        }
        self.render(source, segment, text, &|markup| markup.text.to_string())?;
        let present: std::collections::HashSet<_> = placeholders(text).map(|found| found.number).collect();
        (1..=segment.kept.len()).find(|number| !present.contains(number)).map(Misfit::Missing).map_or(Ok(()), Err)
    }

    /// Only a free segment may lack a placeholder here.
    pub(crate) fn render(&self, source: &str, segment: &Segment, text: &str, spell: Spell) -> Result<String, Misfit> {
        let original = segment.text(source);
        let text = tidy(segment, text);
        if text.is_empty() {
            return Err(Misfit::Empty);
        }
        let mut tokens = tokens(segment, &text)?;
        check_nothing_added(segment, original, &tokens)?;
        if !matches!(segment.syntax, Syntax::Html | Syntax::Attribute { .. } | Syntax::Value(_)) {
            set_addresses_apart(&mut tokens);
        }
        let line_break = segment.line_break.as_deref().unwrap_or("\n");
        let written = |escape: &dyn Fn(&str) -> String| -> String {
            let spelled = tokens.iter().map(|token| match token {
                Token::Text(text) => escape(text).replace('\n', line_break),
                Token::Kept { markup, .. } => spell(markup),
            });
            spelled.collect()
        };
        Ok(match &segment.syntax {
            Syntax::Paragraph | Syntax::Heading | Syntax::Cell => {
                inline::render(self, segment, original, &tokens, spell)?
            }
            Syntax::FreeMarkdown => inline::render_free(segment, &source[segment.range()], &tokens)?,
            Syntax::Cue if text.contains("-->") => return Err(Misfit::Structure),
            Syntax::Lines | Syntax::Cue | Syntax::FreeText => written(&str::to_owned),
            Syntax::Html => written(&escape_html),
            Syntax::Attribute { needs_quotes } => {
                let value = written(&|text| escape_html(text).replace('"', "&quot;").replace('\'', "&#39;"));
                if *needs_quotes { format!("\"{value}\"") } else { value }
            }
            Syntax::Value(value) => {
                value.quoting.spell(&[&*value.before, &written(&str::to_owned), &value.after].concat())
            }
        })
    }
}

fn escape_html(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('\u{A0}', "&nbsp;")
}

/// One line stays one line, and a blank line never ends a paragraph or a cue early.
fn tidy<'a>(segment: &Segment, text: &'a str) -> Cow<'a, str> {
    let text = text.trim();
    if memchr::memchr2(b'\n', b'\r', text.as_bytes()).is_none() {
        return Cow::Borrowed(text);
    }
    let lines = text.lines().flat_map(|line| line.split('\r'));
    let filled = lines.clone().filter(|line| !line.trim().is_empty());
    Cow::Owned(match &segment.syntax {
        _ if segment.line_break.is_none() => filled.map(str::trim).collect::<Vec<_>>().join(" "),
        Syntax::Value(_) | Syntax::FreeMarkdown | Syntax::FreeText => lines.collect::<Vec<_>>().join("\n"),
        Syntax::Lines | Syntax::Cue => filled.collect::<Vec<_>>().join("\n"),
        _ => filled.map(str::trim).collect::<Vec<_>>().join("\n"),
    })
}

/// Each placeholder must be there once, pairs must nest, and ordered ones must keep their order.
pub(crate) fn tokens<'a>(segment: &'a Segment, text: &'a str) -> Result<Vec<Token<'a>>, Misfit> {
    let mut tokens = Vec::new();
    let (mut seen, mut open) = (vec![false; segment.kept.len()], Vec::new());
    let (mut copied, mut last_ordered) = (0, 0);
    for found in placeholders(text) {
        let (number, misplaced) = (found.number, Misfit::Misplaced(found.number));
        let Some(kept) = segment.kept.get(number.wrapping_sub(1)) else { return Err(misplaced) };
        let (markup, side) = match (&kept.closing, found.closes) {
            (Some(closing), true) if open.pop() == Some(number) => (closing, Side::Closing),
            (_, true) => return Err(misplaced),
            _ if std::mem::replace(&mut seen[number - 1], true) => return Err(misplaced),
            (Some(_), false) => {
                open.push(number);
                (&kept.opening, Side::Opening)
            }
            (None, false) => (&kept.opening, Side::Whole),
        };
        if kept.role == Role::Ordered && std::mem::replace(&mut last_ordered, number) > number {
            return Err(misplaced);
        }
        let follows_opening = matches!(tokens.last(), Some(Token::Kept { side: Side::Opening, .. }));
        if side == Side::Closing && follows_opening && text[copied..found.range.start].trim().is_empty() {
            return Err(Misfit::Hollow(number));
        }
        tokens.extend([Token::Text(&text[copied..found.range.start]), Token::Kept { markup, role: kept.role, side }]);
        copied = found.range.end;
    }
    tokens.push(Token::Text(&text[copied..]));
    let missing = seen.iter().position(|seen| !seen).filter(|_| !segment.is_free());
    match (open.pop(), missing) {
        (Some(number), _) => Err(Misfit::Misplaced(number)),
        (None, Some(index)) => Err(Misfit::Missing(index + 1)),
        (None, None) => Ok(tokens),
    }
}

/// A bare address runs on to the next space, and Chinese puts none after it.
fn set_addresses_apart(tokens: &mut Vec<Token>) {
    let joins = |c: char| c.is_alphanumeric() || !(c.is_ascii() || c.is_whitespace());
    for index in (1..tokens.len()).rev() {
        let Token::Kept { markup, role: Role::Word, .. } = tokens[index] else { continue };
        if !fixed::is_url(&markup.text) {
            continue;
        }
        if let Some(Token::Text(after)) = tokens.get(index + 1)
            && after.chars().take_while(|c| !c.is_whitespace()).any(joins)
        {
            tokens.insert(index + 1, Token::Text(" "));
        }
        if matches!(tokens[index - 1], Token::Text(before) if before.ends_with(joins)) {
            tokens.insert(index, Token::Text(" "));
        }
    }
}

fn check_nothing_added(segment: &Segment, original: &str, tokens: &[Token]) -> Result<(), Misfit> {
    let is_html = matches!(segment.syntax, Syntax::Html | Syntax::Attribute { .. });
    let mut braces = 0;
    for token in tokens {
        let Token::Text(text) = token else { continue };
        if let Some(c) = odd_characters(text).find(|c| !original.contains(*c)) {
            return Err(Misfit::Added(c.to_string()));
        }
        for (range, fixed) in fixed::find(text) {
            let is_harmless = match fixed {
                Fixed::Entity => true,
                Fixed::Tag => is_html,
                Fixed::Code => segment.is_free(),
                // French puts a space before a colon, and some writers none after it.
                _ => text[range.clone()].starts_with(':'),
            };
            if !is_harmless && !original.contains(&text[range.clone()]) {
                return Err(Misfit::Added(text[range].to_owned()));
            }
        }
        braces += memchr::memchr2_iter(b'{', b'}', text.as_bytes()).count();
    }
    // A stray brace breaks most message formats.
    let own_braces = || original.matches(['{', '}']).count() - 2 * placeholders(original).count();
    if matches!(segment.syntax, Syntax::Value(_)) && braces > own_braces() {
        return Err(Misfit::Structure);
    }
    Ok(())
}

/// Control characters, and others that some parser takes for a line end or refuses.
fn odd_characters(text: &str) -> impl Iterator<Item = char> {
    let may_start_one = |byte: u8| (byte < 0x20 && byte != b'\n') | matches!(byte, 0x7F | 0xC2 | 0xE2 | 0xEF);
    let starts = text.bytes().enumerate().filter(move |(_, byte)| may_start_one(*byte));
    starts.filter_map(|(at, _)| text[at..].chars().next()).filter(|c| {
        (c.is_control() && *c != '\t') || matches!(c, '\u{2028}' | '\u{2029}' | '\u{FEFF}' | '\u{FFFE}' | '\u{FFFF}')
    })
}
