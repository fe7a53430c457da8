//! Markdown: the inline text of each paragraph, heading and cell.

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use super::front_matter::FrontMatter;
use super::{directives, html, sections, yaml};
use crate::anchors::{self, Headings};
use crate::builder::Builder;
use crate::inline::describe;
use crate::segment::{Role, Syntax};
use crate::{Freedom, Segment, Skeleton};

pub(crate) const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_HEADING_ATTRIBUTES)
    .union(Options::ENABLE_MATH)
    .union(Options::ENABLE_GFM);

pub(crate) fn read(source: &str, mut start: usize, freedom: Freedom, skeleton: &mut Skeleton) {
    if let Some(front_matter) = FrontMatter::find(source, start) {
        front_matter.read(source, &mut skeleton.segments);
        start = front_matter.end;
    }
    let body = &source[start..];
    let body = if freedom == Freedom::Prose { Cow::Borrowed(body) } else { directives::with_bodies_as_items(body) };
    let parser = Parser::new_ext(&body, OPTIONS);
    let shifted = |range: Range<usize>| start + range.start..start + range.end;
    let mut definitions = Vec::new();
    for (label, definition) in parser.reference_definitions().iter() {
        skeleton.labels.insert(label.to_lowercase());
        definitions.push(shifted(definition.span.clone()));
    }
    let events =
        parser.into_offset_iter().map(|(event, range)| (event, shifted(range))).inspect(|(event, _)| match event {
            Event::Start(Tag::Link { dest_url, .. }) => skeleton.fragments.extend(anchors::fragment(dest_url)),
            Event::Html(html) | Event::InlineHtml(html) => {
                let targets = html.split("href=").skip(1).filter_map(|rest| rest.split(['"', '\'']).nth(1));
                skeleton.fragments.extend(targets.filter_map(anchors::fragment));
            }
            _ => {}
        });
    if freedom == Freedom::Prose {
        return sections::read(source, start, events, definitions, &mut skeleton.segments);
    }
    let segments = &mut skeleton.segments;
    let mut reader = Reader { source, segments, run: None, syntax: Syntax::Paragraph, quotes: 0, skip_until: 0 };
    let mut headings = Headings::default();
    for (event, range) in events {
        let anchor = headings.follow(&event);
        if is_inline(&event) {
            reader.inline(&event, range);
        } else {
            reader.end_run(anchor);
            reader.block(&event, range);
        }
    }
}

fn is_inline(event: &Event) -> bool {
    let tag = match event {
        Event::Start(tag) => tag.to_end(),
        Event::End(tag) => *tag,
        _ => return !matches!(event, Event::Html(_) | Event::Rule | Event::TaskListMarker(_)),
    };
    matches!(tag, TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link | TagEnd::Image)
}

/// A run of inline events.
pub(super) struct Run<'a> {
    pub builder: Builder<'a>,
    /// The end of the last inline event, where any closing markup starts.
    end: usize,
    /// For each open link, the label that it needs once its text is no longer that label.
    labels: Vec<Option<String>>,
}

impl<'a> Run<'a> {
    pub fn new(source: &'a str, start: usize, syntax: Syntax) -> Self {
        Self { builder: Builder::new(source, start, syntax), end: start, labels: Vec::new() }
    }

    /// Keeps code, links and tags. Gives the offset before which further events are part of this one.
    pub fn follow(&mut self, source: &str, event: &Event, range: Range<usize>) -> usize {
        let mut end = range.end;
        match event {
            Event::Start(Tag::Link { link_type: LinkType::Autolink | LinkType::Email, .. })
            | Event::Code(_)
            | Event::InlineMath(_)
            | Event::DisplayMath(_)
            | Event::FootnoteReference(_) => {
                self.builder.keep(range.clone(), Role::Word);
                self.end = range.end;
                return range.end;
            }
            Event::Start(Tag::Link { link_type, id, .. } | Tag::Image { link_type, id, .. }) => {
                end = range.start + 1 + usize::from(source[range.start..].starts_with('!'));
                self.builder.open(range.start..end, "[", Role::Markup);
                self.labels
                    .push(matches!(link_type, LinkType::Shortcut | LinkType::Collapsed).then(|| format!("][{id}]")));
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                let label = self.labels.pop().flatten();
                end += if label.is_some() && source[end..].starts_with("[]") { 2 } else { 0 };
                let start = source[self.end.min(end)..end].find(']').map_or(self.end, |at| self.end + at);
                self.builder.close(start..end, "[", label);
            }
            Event::InlineHtml(_) => self.builder.tag(range),
            Event::Start(_) => end = range.start,
            _ => {}
        }
        self.end = end;
        0
    }
}

struct Reader<'a, 's> {
    source: &'a str,
    segments: &'s mut Vec<Segment>,
    run: Option<Run<'a>>,
    syntax: Syntax,
    /// How many block quotes are open.
    quotes: usize,
    skip_until: usize,
}

impl Reader<'_, '_> {
    fn block(&mut self, event: &Event, range: Range<usize>) {
        match event {
            Event::Start(Tag::Heading { .. }) => self.syntax = Syntax::Heading,
            Event::Start(Tag::TableCell) => self.syntax = Syntax::Cell,
            Event::End(TagEnd::Heading(_) | TagEnd::TableCell) => self.syntax = Syntax::Paragraph,
            Event::Start(Tag::BlockQuote(_)) => self.quotes += 1,
            Event::End(TagEnd::BlockQuote(_)) => self.quotes -= 1,
            Event::Rule => {
                // It may stand for a directive with a body.
                let line = memchr::memrchr(b'\n', &self.source.as_bytes()[..range.start]).map_or(0, |feed| feed + 1);
                self.title(margin_end(self.source, line, 0));
            }
            Event::Start(Tag::CodeBlock(_)) => self.skip_until = range.end,
            Event::Start(Tag::Paragraph) if is_module_code(&self.source[range.clone()]) => self.skip_until = range.end,
            // Within a quote, the lines of HTML have `>` between them.
            Event::Start(Tag::HtmlBlock) if self.quotes == 0 => html::read(self.source, range, self.segments),
            Event::Html(_) if self.quotes > 0 => html::read(self.source, range, self.segments),
            _ => {}
        }
    }

    fn inline(&mut self, event: &Event, range: Range<usize>) {
        let source = self.source;
        if range.end <= self.skip_until {
            return;
        }
        if matches!(event, Event::Text(_)) && directives::starts_at(source, range.start) {
            self.end_run(None);
            self.title(range.start);
            self.skip_until = directives::end(source, range.start);
            return;
        }
        // The parser leaves the backslash of an escape out of the text's range.
        let start = range.start - usize::from(source[..range.start].ends_with('\\'));
        let run = self.run.get_or_insert_with(|| Run::new(source, start, self.syntax.clone()));
        match event {
            Event::SoftBreak | Event::HardBreak => {
                let end = margin_end(source, range.end, self.quotes);
                if *event == Event::SoftBreak {
                    run.builder.line_break(range.start..end);
                } else {
                    run.builder.keep(range.start..end, Role::Markup);
                }
                run.end = end;
            }
            Event::Start(tag @ (Tag::Emphasis | Tag::Strong | Tag::Strikethrough)) => {
                run.end = range.start + emphasis_width(tag.to_end(), &source[range.clone()]);
                run.builder.open(range.start..run.end, "*", Role::Emphasis);
            }
            Event::End(tag @ (TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough)) => {
                run.builder.close(range.end - emphasis_width(*tag, &source[range.clone()])..range.end, "*", None);
                run.end = range.end;
            }
            _ => {
                if let Event::InlineHtml(_) = event {
                    html::read(source, range.clone(), self.segments);
                }
                self.skip_until = run.follow(source, event, range);
            }
        }
    }

    fn title(&mut self, directive: usize) {
        let title = directives::title(self.source, directive);
        self.segments.extend(title.and_then(|title| Builder::of(self.source, title, Syntax::Heading)));
    }

    fn end_run(&mut self, anchor: Option<String>) {
        let segment = self.run.take().and_then(|run| run.builder.finish(run.end));
        self.segments.extend(segment.map(|segment| Segment { anchors: anchor.into_iter().collect(), ..segment }));
    }
}

fn emphasis_width(tag: TagEnd, element: &str) -> usize {
    1 + usize::from(tag == TagEnd::Strong || (tag == TagEnd::Strikethrough && element.starts_with("~~")))
}

/// Where a line's text starts, after its indentation and the marks of its quotes.
fn margin_end(source: &str, line_start: usize, quotes: usize) -> usize {
    let mut rest = source[line_start..].trim_start_matches([' ', '\t']);
    for _ in 0..quotes {
        rest = rest.strip_prefix('>').unwrap_or(rest).trim_start_matches([' ', '\t']);
    }
    source.len() - rest.len()
}

/// An `import` or `export` of MDX.
fn is_module_code(paragraph: &str) -> bool {
    (paragraph.starts_with("import ") && paragraph.trim_end().ends_with([';', '\'', '"']))
        || paragraph.starts_with("export const ")
}

/// A digest of the blocks in order, and of the inline markup of each in any order.
pub(crate) fn structure(text: &str) -> Option<u64> {
    let (mut hasher, mut inline) = (DefaultHasher::new(), Vec::new());
    let text = &if text.contains('\n') { Cow::Borrowed(text) } else { Cow::Owned(text.replace('\r', "\n")) };
    let text = text.trim_start_matches('\u{FEFF}');
    let front_matter = FrontMatter::find(text, 0);
    front_matter.as_ref().map(|found| yaml::structure(&text[found.fields.clone()])).hash(&mut hasher);
    let body = directives::with_bodies_as_items(&text[front_matter.map_or(0, |found| found.end)..]);
    for event in Parser::new_ext(&body, OPTIONS) {
        if is_inline(&event) {
            inline.extend(describe(&event));
        } else if !matches!(event, Event::Html(_)) {
            inline.sort();
            (std::mem::take(&mut inline), describe(&event)).hash(&mut hasher);
        }
    }
    Some(hasher.finish())
}
