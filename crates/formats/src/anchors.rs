//! Keeps links to a heading working once its words have changed.

use std::collections::{HashMap, HashSet};

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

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
    for anchor in segment.anchors.iter().filter(|anchor| !anchor.is_empty() && linked.contains(*anchor)) {
        let is_free = segment.syntax == Syntax::FreeMarkdown;
        let markdown = if is_free { written.clone() } else { format!("# {written}") };
        let mut headings = Headings::default();
        if Parser::new_ext(&markdown, OPTIONS).any(|event| headings.follow(&event).as_ref() == Some(anchor)) {
            continue;
        }
        let tag = format!("<a id=\"{anchor}\"></a>");
        if is_free {
            written.insert_str(0, &(tag + &segment.line_break.as_deref().unwrap_or("\n").repeat(2)));
        } else {
            written.push_str(&tag);
        }
    }
}
