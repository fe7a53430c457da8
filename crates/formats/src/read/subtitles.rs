//! SubRip and WebVTT: the lines between a cue's timing and the next blank line.

use std::ops::Range;

use super::lines;
use crate::builder::Builder;
use crate::segment::Syntax;
use crate::{ParseError, Segment};

pub(crate) fn read(source: &str, range: Range<usize>, segments: &mut Vec<Segment>) -> Result<(), ParseError> {
    let is_timing = |line: &str| line.contains("-->") && line.trim_start().starts_with(|c: char| c.is_ascii_digit());
    let text = source[range.clone()].trim();
    if !text.is_empty() && !text.starts_with("WEBVTT") && !text.lines().any(is_timing) {
        return Err(ParseError { line: 1, message: "no cue has a timing line".to_owned() });
    }
    let mut lines = lines(source, range).peekable();
    while lines.any(|(_, line)| is_timing(line)) {
        let mut cue = Vec::new();
        while let Some(line) = lines.next_if(|(_, line)| !line.trim().is_empty() && !is_timing(line)) {
            cue.push(line);
        }
        // Where the blank line was left out, the last line is the next cue's number.
        if lines.peek().is_some_and(|(_, line)| is_timing(line)) {
            cue.pop_if(|(_, line)| line.trim().parse::<u64>().is_ok());
        }
        if let (Some((start, _)), Some((last, line))) = (cue.first(), cue.last()) {
            segments.extend(Builder::of(source, *start..last + line.len(), Syntax::Cue));
        }
    }
    Ok(())
}
