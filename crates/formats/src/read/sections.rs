//! Markdown for a rewrite: whole sections, in which only code, links and HTML are fixed.

use std::ops::Range;

use pulldown_cmark::{Event, Tag};

use super::line_end;
use super::markdown::Run;
use crate::Segment;
use crate::anchors::Headings;
use crate::segment::{Role, Syntax};

/// A section this long ends at the next heading, and one twice as long at the next block.
pub(super) const SECTION_BYTES: usize = 1_500;

pub(super) fn read<'a>(
    source: &'a str,
    mut start: usize,
    events: impl Iterator<Item = (Event<'a>, Range<usize>)>,
    mut definitions: Vec<Range<usize>>,
    segments: &mut Vec<Segment>,
) {
    definitions.sort_by_key(|definition| std::cmp::Reverse(definition.start));
    let mut finish = |run: Run, end, anchors: Vec<String>| {
        let (line_break, anchors) = (Some(line_end(source).into()), anchors.into());
        segments.extend(run.builder.finish(end).map(|segment| Segment { line_break, anchors, ..segment }));
    };
    let mut run = Run::new(source, start, Syntax::FreeMarkdown);
    let (mut headings, mut anchors) = (Headings::default(), Vec::new());
    let (mut block_end, mut skip_until) = (start, 0);
    for (event, range) in events {
        anchors.extend(headings.follow(&event));
        while let Some(definition) = definitions.pop_if(|definition| definition.start < range.start) {
            run.builder.keep(definition, Role::Block);
        }
        if range.end <= skip_until {
            continue;
        }
        if let Event::Start(tag) = &event
            && range.start >= block_end
        {
            block_end = range.end;
            let limit = if matches!(tag, Tag::Heading { .. }) { SECTION_BYTES } else { 2 * SECTION_BYTES };
            if range.start - start >= limit && !matches!(tag, Tag::CodeBlock(_)) {
                start = range.start;
                let ended = std::mem::replace(&mut run, Run::new(source, start, Syntax::FreeMarkdown));
                finish(ended, start, std::mem::take(&mut anchors));
            }
        }
        if let Event::Start(Tag::CodeBlock(_) | Tag::HtmlBlock) = event {
            // The margin of indented code is part of it.
            let margin = source[..range.start].trim_end_matches([' ', '\t']);
            let first = if margin.is_empty() || margin.ends_with('\n') { margin.len() } else { range.start };
            run.builder.keep(first..range.start + source[range.clone()].trim_end().len(), Role::Block);
            skip_until = range.end;
        } else {
            skip_until = run.follow(source, &event, range);
        }
    }
    while let Some(definition) = definitions.pop() {
        run.builder.keep(definition, Role::Block);
    }
    finish(run, source.len(), anchors);
}
