//! Keeps links to a heading working once its words have changed.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use crate::read::line_end;
use crate::read::markdown::OPTIONS;
use crate::segment::{Segment, Syntax};

/// Names the headings of one file as GitHub does.
#[derive(Default)]
pub(crate) struct Headings {
    times_seen: HashMap<String, usize>,
    words: Option<String>,
}

impl Headings {
    /// Follows a file's events, and gives a heading's anchor at its end.
    pub fn follow(&mut self, event: &Event) -> Option<String> {
        match event {
            Event::Start(Tag::Heading { id: None, .. }) => self.words = Some(String::new()),
            Event::Text(text) | Event::Code(text) => self.words.as_mut()?.push_str(text),
            Event::End(TagEnd::Heading(_)) => {
                let words = self.words.take()?.trim().to_lowercase().replace(' ', "-");
                let anchor: String = words.chars().filter(|c| c.is_alphanumeric() || matches!(c, '-' | '_')).collect();
                let times = self.times_seen.entry(anchor.clone()).or_default();
                *times += 1;
                return Some(if *times == 1 { anchor } else { format!("{anchor}-{}", *times - 1) });
            }
            _ => {}
        }
        None
    }
}

/// What follows the `#` of a link within the site.
pub(crate) fn fragment(target: &str) -> Option<String> {
    let (_, fragment) = target.split_once('#').filter(|(page, _)| !page.contains("://"))?;
    Some(percent_encoding::percent_decode_str(fragment).decode_utf8_lossy().to_lowercase())
}

/// Gives `written` each linked anchor that the segment had and has lost.
pub(crate) fn keep(segment: &Segment, written: &mut String, linked: &HashSet<String>) {
    for (index, anchor) in segment.anchors.iter().enumerate() {
        if anchor.is_empty() || !linked.contains(anchor) {
            continue;
        }
        if segment.syntax == Syntax::FreeMarkdown {
            restore(written, &segment.anchors, index, segment.line_break.as_deref().unwrap_or("\n"));
        } else if !headings(&format!("# {written}")).iter().any(|(new, _)| new == anchor) {
            written.push_str(&tag(anchor));
        }
    }
}

/// Gives `new` the anchors that `earlier` kept for the headings of `source`, from which both were made.
///
/// The pages that link to them may not have been part of the task this time.
pub fn carry_anchors(source: &str, earlier: &str, new: &mut String) {
    let anchors: Vec<_> = headings(source).into_iter().map(|(anchor, _)| anchor).collect();
    for (index, anchor) in anchors.iter().enumerate() {
        if earlier.contains(&tag(anchor)) && !new.contains(&tag(anchor)) {
            restore(new, &anchors, index, line_end(source));
        }
    }
}

fn tag(anchor: &str) -> String {
    format!("<a id=\"{anchor}\"></a>")
}

/// The anchor of each heading, and where its words end.
fn headings(markdown: &str) -> Vec<(String, usize)> {
    let body = markdown.trim_start_matches('\u{FEFF}');
    let (mut headings, mut found, mut end) = (Headings::default(), Vec::new(), 0);
    for (event, range) in Parser::new_ext(body, OPTIONS).into_offset_iter() {
        found.extend(headings.follow(&event).map(|anchor| (anchor, end)));
        end = markdown.len() - body.len() + range.end;
    }
    found
}

/// Puts the anchor `old[index]` on the heading of `markdown` that has taken its heading's place.
fn restore(markdown: &mut String, old: &[String], index: usize, line_end: &str) {
    let (anchor, new) = (&old[index], headings(markdown));
    if new.iter().any(|(new, _)| new == anchor) {
        return;
    }
    // Where headings were added or dropped, the likest of the changed ones, and then the nearest.
    let likeness = |position: &usize| {
        let name = &new[*position].0;
        let shared = name.split('-').filter(|word| anchor.split('-').any(|old| old == *word)).count();
        (!old.contains(name), shared, Reverse(position.abs_diff(index)))
    };
    match if new.len() == old.len() { Some(index) } else { (0..new.len()).max_by_key(likeness) } {
        Some(position) => markdown.insert_str(new[position].1, &tag(anchor)),
        None => markdown.insert_str(0, &(tag(anchor) + &line_end.repeat(2))),
    }
}
