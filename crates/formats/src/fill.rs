//! Puts changed segments back into the file.

use std::collections::HashSet;
use std::ops::Range;

use crate::segment::{Markup, Syntax};
use crate::{Format, Misfit, Skeleton, anchors, inline, read};

/// How often a file is parsed again to find the segments that change its structure.
const MAX_TRIALS: usize = 64;

/// A file with its segments changed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Filled {
    /// The whole file.
    pub text: String,
    /// The index of each segment that kept the source's text because the new one did not fit.
    pub misfits: Vec<(usize, Misfit)>,
}

impl Skeleton {
    /// The source with a new text for each segment that has one.
    ///
    /// A changed heading keeps its old anchor if that is among `linked`.
    pub fn fill(&self, source: &str, texts: &[Option<impl AsRef<str>>], linked: &HashSet<String>) -> Filled {
        let mut written: Vec<Option<String>> = vec![None; self.segments.len()];
        let mut misfits = Vec::new();
        // Backwards, so that an attribute's text is ready before the tag that holds it.
        for (index, (segment, text)) in self.segments.iter().zip(texts).enumerate().rev() {
            let Some(text) = text.as_ref().map(AsRef::as_ref) else { continue };
            // An empty translation of gettext is filled even with the same words.
            if text == segment.text(source) && &source[segment.range()] != "\"\"" {
                continue;
            }
            let spell = |markup: &Markup| match markup.at {
                Some(at) => self.splice(source, at..at + markup.text.len(), index + 1, &written),
                None => markup.text.to_string(),
            };
            match self.render(source, segment, text, &spell) {
                Ok(text) => written[index] = Some(text),
                Err(misfit) => misfits.push((index, misfit)),
            }
        }
        if self.may_change_structure(&written) {
            misfits.extend(self.undo_structural(source, &mut written).into_iter().map(|at| (at, Misfit::Structure)));
        }
        for (segment, text) in self.segments.iter().zip(&mut written) {
            if let Some(text) = text {
                anchors::keep(segment, text, linked);
            }
        }
        misfits.sort_by_key(|(index, _)| *index);
        Filled { text: self.splice(source, 0..source.len(), 0, &written), misfits }
    }

    /// `range` of the source, with the segments from `first` on that lie in it replaced.
    fn splice(&self, source: &str, range: Range<usize>, first: usize, written: &[Option<String>]) -> String {
        let first = first + self.segments[first..].partition_point(|segment| segment.range.start < range.start);
        let within =
            self.segments.iter().zip(written).skip(first).take_while(|(segment, _)| segment.range.start < range.end);
        let (mut stretches, mut copied) = (Vec::new(), range.start);
        for (segment, text) in within {
            if let Some(text) =
                text.as_ref().filter(|_| segment.range.start >= copied && segment.range.end <= range.end)
            {
                stretches.extend([&source[copied..segment.range.start], text]);
                copied = segment.range.end;
            }
        }
        stretches.push(&source[copied..range.end]);
        stretches.concat()
    }

    /// In the other formats, escaping alone keeps text from being read as structure.
    fn may_change_structure(&self, written: &[Option<String>]) -> bool {
        let mut changed =
            self.segments.iter().zip(written).filter_map(|(segment, text)| Some((segment, text.as_ref()?)));
        match self.format {
            Format::Yaml => changed.next().is_some(),
            Format::Markdown if self.segments.iter().any(|segment| segment.is_free()) => false,
            Format::Markdown => {
                changed.any(|(segment, text)| segment.syntax != Syntax::Paragraph || !inline::is_inert(text))
            }
            _ => false,
        }
    }

    /// Parses the new file, and takes back the segments that change its structure, which it finds by halving.
    fn undo_structural(&self, source: &str, written: &mut Vec<Option<String>>) -> Vec<usize> {
        let structure = |text: &str| match self.format {
            Format::Yaml => read::yaml::structure(text),
            _ => read::markdown::structure(text),
        };
        let wanted = structure(source);
        let mut accepted = vec![None; written.len()];
        let (mut undone, mut trials, mut groups) = (Vec::new(), 0, Vec::new());
        groups.push(0..written.len());
        while let Some(group) = groups.pop() {
            trials += 1;
            accepted[group.clone()].swap_with_slice(&mut written[group.clone()]);
            if trials <= MAX_TRIALS && structure(&self.splice(source, 0..source.len(), 0, &accepted)) == wanted {
                continue;
            }
            accepted[group.clone()].swap_with_slice(&mut written[group.clone()]);
            if group.len() == 1 || trials > MAX_TRIALS {
                undone.extend(group.filter(|index| written[*index].is_some()));
            } else {
                let middle = group.start.midpoint(group.end);
                groups.extend([middle..group.end, group.start..middle]);
            }
        }
        *written = accepted;
        undone
    }
}
