//! One stretch of sentences, and what is needed to put it back.

use std::ops::Range;

use crate::quoting::Quoting;

/// A paragraph, heading, cell, string or cue.
#[derive(Clone, Debug)]
pub struct Segment {
    pub(crate) range: Range<usize>,
    /// `None` where it is the source's own bytes, as it is for most prose.
    pub(crate) text: Option<Box<str>>,
    pub(crate) kept: Box<[Kept]>,
    pub(crate) syntax: Syntax,
    /// What stands between two of its lines, with any margin. `None` if it must stay on one line.
    pub(crate) line_break: Option<Box<str>>,
    pub(crate) key: Option<Box<str>>,
    pub(crate) sense: Option<Box<str>>,
    /// The anchors of the headings in it.
    pub(crate) anchors: Box<[String]>,
}

impl Segment {
    /// The bytes of the source that it replaces.
    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    /// Its sentences, with placeholders, and with line feeds for line ends.
    pub fn text<'a>(&'a self, source: &'a str) -> &'a str {
        self.text.as_deref().unwrap_or_else(|| &source[self.range()])
    }

    /// The key, attribute or comment that tells what a string is for.
    pub fn key(&self) -> Option<&str> {
        self.key.as_deref()
    }

    /// What sets it apart from other segments of the same text: gettext's context or plural form.
    pub fn sense(&self) -> Option<&str> {
        self.sense.as_deref()
    }

    /// Whether it is a heading, or starts with one.
    pub fn is_heading(&self) -> bool {
        !self.anchors.is_empty()
    }

    /// Whether its paragraphs may be reshaped.
    pub fn is_free(&self) -> bool {
        matches!(self.syntax, Syntax::FreeMarkdown | Syntax::FreeText)
    }

    /// Makes a segment that was found in a copy with line feeds fit the source, which has carriage returns.
    pub(crate) fn use_carriage_returns(&mut self, copy: &str) {
        self.text = Some(self.text(copy).into());
        if let Syntax::Value(value) = &mut self.syntax {
            if let Quoting::Gettext { line_end } = &mut value.quoting {
                *line_end = "\r";
            }
            return;
        }
        let markup = self.kept.iter_mut().flat_map(|kept| std::iter::once(&mut kept.opening).chain(&mut kept.closing));
        for text in markup.map(|markup| &mut markup.text).chain(&mut self.line_break) {
            *text = text.replace('\n', "\r").into();
        }
    }

    /// The source's text behind the placeholder with this number.
    pub fn behind(&self, number: usize) -> Option<String> {
        let kept = self.kept.get(number.checked_sub(1)?)?;
        Some(match &kept.closing {
            Some(closing) => format!("{}…{}", kept.opening.text, closing.text),
            None => kept.opening.text.to_string(),
        })
    }
}

/// What surrounds a segment, which decides how its text is escaped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Syntax {
    Paragraph,
    Heading,
    Cell,
    FreeMarkdown,
    FreeText,
    Html,
    Attribute { needs_quotes: bool },
    Lines,
    Cue,
    Value(Box<Value>),
}

/// A string of a data file. `before` and `after` are the ends of it that are not sent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Value {
    pub quoting: Quoting,
    pub before: String,
    pub after: String,
}

/// What stands behind one placeholder, or one pair of them.
#[derive(Clone, Debug)]
pub(crate) struct Kept {
    pub role: Role,
    pub opening: Markup,
    pub closing: Option<Markup>,
}

#[derive(Clone, Debug)]
pub(crate) struct Markup {
    pub text: Box<str>,
    /// Where the source has this very text, if it does.
    pub at: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Reads as a word of the sentence, such as code or a variable.
    Word,
    /// Must keep its order among its like, such as `%s`.
    Ordered,
    /// A tag, a link or a break.
    Markup,
    /// Markdown's emphasis, which only works beside certain characters.
    Emphasis,
    /// Needs lines of its own.
    Block,
}
