//! Renders files with parsers that the product's matching does not use.

use html5gum::{DefaultEmitter, Token, Tokenizer};
use pulldown_cmark::{BrokenLink, Event, Options, Parser, Tag, TagEnd};

/// Rendered text, with a line end between blocks, and the source's line for each of its bytes.
#[derive(Default)]
pub struct Rendered {
    pub text: String,
    pub lines: Vec<usize>,
}

impl Rendered {
    fn push(&mut self, text: &str, first_line: usize) {
        for (piece, line) in text.split_inclusive('\n').zip(first_line..) {
            self.text.push_str(&piece.replace('\n', " "));
            self.lines.resize(self.text.len(), line);
        }
    }

    fn end_block(&mut self) {
        self.text.push('\n');
        self.lines.push(0);
    }
}

fn line_finder(source: &str) -> impl Fn(usize) -> usize {
    let ends: Vec<_> = source.match_indices('\n').map(|(at, _)| at).collect();
    move |at| ends.partition_point(|end| *end < at) + 1
}

/// The prose of a Markdown file. Code blocks, pictures and blocks of HTML are left out.
pub fn markdown(source: &str) -> Rendered {
    rendered_markdown(source, false)
}

/// The prose of a Rust file's doc comments. As in rustdoc, a path in brackets is a link.
pub fn doc_comments(source: &str) -> Rendered {
    let comment = |line: &str| {
        let text = line.trim_start().strip_prefix("///").or(line.trim_start().strip_prefix("//!")).unwrap_or_default();
        format!("{}\n", text.strip_prefix(' ').unwrap_or(text))
    };
    rendered_markdown(&source.lines().map(comment).collect::<String>(), true)
}

fn rendered_markdown(source: &str, links_paths: bool) -> Rendered {
    let (line_of, mut rendered, mut hidden) = (line_finder(source), Rendered::default(), 0);
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_FOOTNOTES | Options::ENABLE_TASKLISTS;
    let resolve = |link: BrokenLink| {
        (links_paths
            && link.reference.starts_with(|c: char| c == '`' || c.is_alphabetic())
            && !link.reference.contains(' '))
        .then(|| ("".into(), "".into()))
    };
    for (event, range) in Parser::new_with_broken_link_callback(source, options, Some(resolve)).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(_) | Tag::Image { .. }) => {
                hidden += 1;
                rendered.end_block();
            }
            Event::End(TagEnd::CodeBlock | TagEnd::Image) => hidden -= 1,
            Event::Text(text) | Event::Code(text) if hidden == 0 => rendered.push(&text, line_of(range.start)),
            Event::SoftBreak | Event::HardBreak => rendered.push(" ", line_of(range.start)),
            Event::InlineHtml(tag) if tag.starts_with("<br") => rendered.end_block(),
            Event::Start(Tag::Emphasis | Tag::Strong | Tag::Strikethrough | Tag::Link { .. }) => {}
            Event::Start(_) => rendered.end_block(),
            _ => {}
        }
    }
    rendered
}

pub fn html(source: &str) -> Rendered {
    const INLINE: [&str; 16] = [
        "a", "abbr", "b", "cite", "code", "dfn", "em", "i", "kbd", "small", "span", "strong", "sub", "sup", "tt", "var",
    ];
    let (line_of, mut rendered, mut is_hidden) = (line_finder(source), Rendered::default(), false);
    let mut emitter = DefaultEmitter::<usize>::new_with_span();
    emitter.naively_switch_states(true);
    for token in Tokenizer::new_with_emitter(source, emitter).flatten() {
        let (name, opens) = match &token {
            Token::StartTag(tag) => (String::from_utf8_lossy(&tag.name), true),
            Token::EndTag(tag) => (String::from_utf8_lossy(&tag.name), false),
            Token::String(text) if !is_hidden => {
                rendered.push(&String::from_utf8_lossy(&text.value), line_of(text.span.start));
                continue;
            }
            _ => continue,
        };
        if matches!(&*name, "script" | "style" | "pre") {
            is_hidden = opens;
        }
        if !INLINE.contains(&&*name) {
            rendered.end_block();
        }
    }
    rendered
}
