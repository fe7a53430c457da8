//! Builds a segment from the text and the markup that a reader meets.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::Range;

use crate::fixed::{self, Fixed};
use crate::placeholder::hint;
use crate::read::html;
use crate::segment::{Kept, Markup, Role, Segment, Syntax};

/// Deeper markup is kept in order without being paired, which keeps the work linear.
const MAX_DEPTH: usize = 32;

#[derive(Clone, Debug)]
enum Piece {
    Text,
    LineBreak,
    Whole(Role),
    /// Becomes an ordered piece if it is never closed.
    Open {
        role: Role,
        is_closed: bool,
    },
    Close {
        respelled: Option<String>,
    },
}

/// Pieces are added in order. Whatever lies between two of them is text.
pub(crate) struct Builder<'a> {
    base: &'a str,
    syntax: Syntax,
    pieces: Vec<(Range<usize>, Piece)>,
    /// The name and the index of each piece that is still open.
    open: Vec<(&'a str, usize)>,
    end: usize,
}

impl<'a> Builder<'a> {
    pub fn new(base: &'a str, start: usize, syntax: Syntax) -> Self {
        Self { base, syntax, pieces: Vec::new(), open: Vec::new(), end: start }
    }

    /// A segment of text alone.
    pub fn of(base: &'a str, range: Range<usize>, syntax: Syntax) -> Option<Segment> {
        Self::new(base, range.start, syntax).finish(range.end)
    }

    pub fn keep(&mut self, range: Range<usize>, role: Role) {
        self.text_until(range.start);
        self.push(range, Piece::Whole(role));
    }

    /// A line end, with the margin of the next line.
    pub fn line_break(&mut self, range: Range<usize>) {
        self.text_until(range.start);
        self.push(range, Piece::LineBreak);
    }

    pub fn open(&mut self, range: Range<usize>, name: &'a str, role: Role) {
        self.text_until(range.start);
        if self.open.len() < MAX_DEPTH {
            self.open.push((name, self.pieces.len()));
        }
        self.push(range, Piece::Open { role, is_closed: false });
    }

    /// `respelled` is written in place of the source's own markup once the text within has changed.
    pub fn close(&mut self, range: Range<usize>, name: &str, respelled: Option<String>) {
        self.text_until(range.start);
        let Some(depth) = self.open.iter().rposition(|(open, _)| open.eq_ignore_ascii_case(name)) else {
            return self.push(range, Piece::Whole(Role::Ordered));
        };
        let first = self.open[depth].1;
        self.open.truncate(depth);
        if html::is_code(name) || !self.has_words(&self.pieces[first..]) {
            let whole = self.pieces[first].0.start..range.end;
            let is_ordered = self.pieces[first..].iter().any(|(_, piece)| matches!(piece, Piece::Whole(Role::Ordered)));
            let role = match &self.base[whole.clone()] {
                _ if is_ordered => Role::Ordered,
                markup if markup.contains("![") || markup.contains("<img") => Role::Markup,
                _ => Role::Word,
            };
            self.pieces.truncate(first);
            self.pieces.push((whole, Piece::Whole(role)));
            self.end = range.end;
        } else {
            if let Piece::Open { is_closed, .. } = &mut self.pieces[first].1 {
                *is_closed = true;
            }
            self.push(range, Piece::Close { respelled });
        }
    }

    /// A tag of HTML, or of something like it.
    pub fn tag(&mut self, range: Range<usize>) {
        let tag = &self.base[range.clone()];
        let name =
            tag.trim_start_matches(['<', '/']).split([' ', '\t', '\r', '\n', '/', '>', '.']).next().unwrap_or("");
        if tag.starts_with("</") {
            self.close(range, name, None);
        } else if tag.ends_with("/>") || tag.starts_with("<!") || html::is_void(name) {
            self.keep(range, Role::Markup);
        } else {
            self.open(range, name, Role::Markup);
        }
    }

    fn push(&mut self, range: Range<usize>, piece: Piece) {
        let range = range.start.max(self.end)..range.end.max(self.end);
        self.end = range.end;
        self.pieces.push((range, piece));
    }

    fn is_html(&self) -> bool {
        matches!(self.syntax, Syntax::Html | Syntax::Attribute { .. })
    }

    fn text_until(&mut self, end: usize) {
        let (base, start) = (self.base, self.end);
        if end <= start {
            return;
        }
        for (found, fixed) in fixed::find(&base[start..end]) {
            let found = start + found.start..start + found.end;
            // Once decoded, `&lt;1>` would read as one of the tags that number segments.
            let may_be_ours = || base[found.end..].trim_start_matches('/').starts_with(|c: char| c.is_ascii_digit());
            if fixed == Fixed::Entity && self.is_html() && !(&base[found.clone()] == "&lt;" && may_be_ours()) {
                continue;
            }
            self.lines_until(found.start);
            match fixed {
                Fixed::Tag => self.tag(found),
                Fixed::Ordered => self.push(found, Piece::Whole(Role::Ordered)),
                _ => self.push(found, Piece::Whole(Role::Word)),
            }
        }
        self.lines_until(end);
    }

    fn lines_until(&mut self, end: usize) {
        while let Some(length) = memchr::memchr(b'\n', &self.base.as_bytes()[self.end..end]) {
            let feed = self.end + length;
            let line_end = feed - usize::from(length > 0 && self.base[..feed].ends_with('\r'));
            let next = &self.base[feed + 1..end];
            let margin = if self.is_html() { next.len() - next.trim_ascii_start().len() } else { 0 };
            self.push(self.end..line_end, Piece::Text);
            self.push(line_end..feed + 1 + margin, Piece::LineBreak);
        }
        if self.end < end {
            self.push(self.end..end, Piece::Text);
        }
    }

    fn decoded(&self, range: Range<usize>) -> Cow<'a, str> {
        if self.is_html() { html::decode(&self.base[range]) } else { Cow::Borrowed(&self.base[range]) }
    }

    fn has_words(&self, pieces: &[(Range<usize>, Piece)]) -> bool {
        let mut texts = pieces.iter().filter(|(_, piece)| matches!(piece, Piece::Text));
        texts.any(|(range, _)| self.decoded(range.clone()).contains(char::is_alphabetic))
    }

    /// Leaves out white space and lone markup at both ends, which a translator has no use for.
    fn trim(&mut self) {
        let base = self.base;
        let matters = |(range, piece): &(Range<usize>, Piece)| match piece {
            Piece::Text => !base[range.clone()].trim().is_empty(),
            Piece::LineBreak | Piece::Whole(Role::Markup) => false,
            Piece::Whole(Role::Ordered) => !base[range.clone()].starts_with("</"),
            Piece::Open { is_closed, .. } => *is_closed || !matches!(self.syntax, Syntax::Html),
            Piece::Whole(_) | Piece::Close { .. } => true,
        };
        let first = self.pieces.iter().position(matters).unwrap_or(0);
        let end = self.pieces.iter().rposition(matters).map_or(0, |last| last + 1);
        self.pieces.truncate(end);
        self.pieces.drain(..first);
        if let Some((range, Piece::Text)) = self.pieces.first_mut() {
            range.start = range.end - base[range.clone()].trim_start().len();
        }
        if let Some((range, Piece::Text)) = self.pieces.last_mut() {
            range.end = range.start + base[range.clone()].trim_end().len();
        }
    }

    /// The segment that ends at `end`, unless it has no words.
    pub fn finish(mut self, end: usize) -> Option<Segment> {
        self.text_until(end);
        if !self.has_words(&self.pieces) {
            return None;
        }
        self.trim();
        let range = self.pieces.first()?.0.start..self.pieces.last()?.0.end;
        let is_verbatim = self.pieces.iter().all(|(range, piece)| match piece {
            Piece::Text => !self.is_html() || !self.base[range.clone()].contains('&'),
            Piece::LineBreak => &self.base[range.clone()] == "\n",
            _ => false,
        });
        let (text, kept) = if is_verbatim { (None, Vec::new()) } else { self.with_placeholders() };
        let mut breaks = self.pieces.iter().filter(|(_, piece)| matches!(piece, Piece::LineBreak));
        let line_break = breaks.next().map(|(range, _)| self.base[range.clone()].into());
        let (kept, syntax) = (kept.into(), self.syntax);
        Some(Segment { range, text, kept, syntax, line_break, key: None, sense: None, anchors: Box::default() })
    }

    fn with_placeholders(&self) -> (Option<Box<str>>, Vec<Kept>) {
        let (mut text, mut kept, mut open) = (String::new(), Vec::<Kept>::new(), Vec::new());
        for (range, piece) in &self.pieces {
            let markup = || Markup { text: self.base[range.clone()].into(), at: Some(range.start) };
            let role = match piece {
                Piece::Text => {
                    text.push_str(&self.decoded(range.clone()));
                    continue;
                }
                Piece::LineBreak => {
                    text.push('\n');
                    continue;
                }
                Piece::Close { respelled } => {
                    let index: usize = open.pop().unwrap_or_default();
                    let respelled = respelled.as_deref().map(|text| Markup { text: text.into(), at: None });
                    kept[index].closing = Some(respelled.unwrap_or_else(markup));
                    let _ = write!(text, "{{/{}}}", index + 1);
                    continue;
                }
                Piece::Open { role, is_closed: true } => {
                    open.push(kept.len());
                    *role
                }
                Piece::Open { .. } => Role::Ordered,
                Piece::Whole(role) => *role,
            };
            kept.push(Kept { role, opening: markup(), closing: None });
            let _ = match hint(&self.base[range.clone()]).filter(|_| role == Role::Word) {
                Some(hint) => write!(text, "{{{}:{hint}}}", kept.len()),
                None => write!(text, "{{{}}}", kept.len()),
            };
        }
        (Some(text.into()), kept)
    }
}
