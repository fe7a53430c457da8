//! Takes the sentences out of a file, and puts changed ones back without touching its structure.
//!
//! A [`Skeleton`] lists a file's [`Segment`]s: its paragraphs, headings, cells, strings or cues.
//! In a segment's text, whatever must not change is a numbered [`Placeholder`].
//!
//! ```
//! use delegate_formats::{Format, Freedom, Skeleton};
//!
//! let source = "- Run `make` and read [the log](build.md).\n";
//! let skeleton = Skeleton::parse(source, Format::Markdown, Freedom::Words)?;
//! assert_eq!(skeleton.segments()[0].text(source), "Run {1:make} and read {2}the log{/2}.");
//!
//! let filled = skeleton.fill(source, &[Some("运行 {1} 并阅读{2}日志{/2}。")], &Default::default());
//! assert_eq!(filled.text, "- 运行 `make` 并阅读[日志](build.md)。\n");
//! # Ok::<(), delegate_formats::ParseError>(())
//! ```

mod anchors;
mod builder;
mod charset;
mod fill;
mod fit;
mod fixed;
mod inline;
mod placeholder;
mod quoting;
mod read;
mod segment;

use std::collections::HashSet;
use std::fmt;

pub use anchors::carry_anchors;
pub use fill::Filled;
pub use fit::Misfit;
pub use placeholder::{Placeholder, placeholders};
pub use read::gettext::catalogue_language;
pub use segment::Segment;

/// A file's syntax.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// CommonMark with GitHub's extensions and front matter.
    Markdown,
    /// A page or a fragment of one.
    Html,
    /// JSON, with or without comments.
    Json,
    /// YAML.
    Yaml,
    /// A gettext catalogue or template.
    Gettext,
    /// A gettext catalogue whose finished entries stay as they are.
    GettextGaps,
    /// Java properties.
    Properties,
    /// SubRip or WebVTT.
    Subtitles,
    /// Paragraphs with blank lines between them.
    Plain,
    /// A file that has no segments, and so stays as it is.
    Verbatim,
}

impl Format {
    /// The format that a file's name stands for.
    pub fn of(name: &str) -> Self {
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        match extension.to_ascii_lowercase().as_str() {
            "md" | "markdown" | "mdx" | "mdown" | "mkd" | "qmd" | "rmd" => Self::Markdown,
            "html" | "htm" | "xhtml" => Self::Html,
            "json" | "jsonc" | "json5" | "arb" => Self::Json,
            "yaml" | "yml" => Self::Yaml,
            "po" | "pot" => Self::Gettext,
            "properties" => Self::Properties,
            "srt" | "vtt" => Self::Subtitles,
            _ => Self::Plain,
        }
    }
}

/// How much of a file may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freedom {
    /// Only the words, as in a translation.
    Words,
    /// Also the paragraphs, lists and headings of Markdown and plain text, as in a rewrite.
    Prose,
}

/// Why a file is not what its name says.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ParseError {
    /// The line, counting from 1.
    pub line: usize,
    /// What is wrong there.
    pub message: String,
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)
    }
}

impl std::error::Error for ParseError {}

/// Where a file's sentences stand. It holds offsets, so each method takes the same source again.
#[derive(Clone, Debug)]
pub struct Skeleton {
    format: Format,
    /// In order of their starts. An attribute's text may lie within a placeholder of the segment before it.
    segments: Vec<Segment>,
    /// The labels of Markdown's link definitions, in lower case.
    labels: HashSet<String>,
    fragments: Vec<String>,
}

impl Skeleton {
    /// Finds the segments of `source`.
    pub fn parse(source: &str, format: Format, freedom: Freedom) -> Result<Self, ParseError> {
        // Carriage returns alone end the lines of old files. Line feeds in their place leave every offset as it is.
        if !source.contains('\n') && source.contains('\r') {
            let with_feeds = source.replace('\r', "\n");
            let mut skeleton = Self::parse(&with_feeds, format, freedom)?;
            skeleton.segments.iter_mut().for_each(|segment| segment.use_carriage_returns(&with_feeds));
            return Ok(skeleton);
        }
        let mut skeleton = Self { format, segments: Vec::new(), labels: HashSet::new(), fragments: Vec::new() };
        let body = source.len() - source.trim_start_matches('\u{FEFF}').len()..source.len();
        let segments = &mut skeleton.segments;
        match format {
            Format::Markdown => read::markdown::read(source, body.start, freedom, &mut skeleton),
            Format::Html => read::html::read(source, body, segments),
            Format::Json => read::json::read(source, body, segments)?,
            Format::Yaml => read::yaml::read(source, body, read::values::is_prose, segments)?,
            Format::Gettext | Format::GettextGaps => {
                read::gettext::read(source, body, format == Format::GettextGaps, freedom, segments)?
            }
            Format::Verbatim => {}
            Format::Properties => read::properties::read(source, body, segments),
            Format::Subtitles => read::subtitles::read(source, body, segments)?,
            Format::Plain => read::plain::read(source, body, freedom, segments),
        }
        skeleton.segments.sort_by_key(|segment| segment.range.start);
        skeleton.segments.shrink_to_fit();
        Ok(skeleton)
    }

    /// The segments, in the file's order.
    pub fn segments(&self) -> &[Segment] {
        &self.segments
    }

    /// What follows the `#` in the file's links. [`fill`](Self::fill) keeps such links working.
    pub fn linked_fragments(&self) -> &[String] {
        &self.fragments
    }
}
