//! A part of a file, named as results cite it: `a.md:160-170` or `report.pdf:p.12-14`.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use delegate_text::FileType;
use delegate_text::markdown::Fences;
use globset::GlobBuilder;

use super::Source;
use crate::display::{counted, shortened, source_name};
use crate::sandbox::{AllowedPath, Sandbox};
use crate::{Code, Error, Gap, Kind, Passage, Place, Result};

const FORMS: &str =
    "Write a range as 10-20 for lines, or as p.2-3, slide 4, cell 5, Sheet or Sheet!A1:C9 in a document.";

#[derive(Clone, Debug, PartialEq, Eq)]
enum FileRange {
    Lines(usize, usize),
    At(Place),
}

/// The ranges that a task names, by file.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ranges(HashMap<AllowedPath, Vec<FileRange>>);

impl Ranges {
    /// The patterns without their ranges, and the ranges. A file that is also wanted whole has none.
    pub fn split_off(sandbox: &Sandbox, workspace: &Path, patterns: &[String]) -> Result<(Vec<String>, Self)> {
        let (mut paths, mut wholes, mut ranges) = (Vec::new(), Vec::new(), Self::default());
        for pattern in patterns {
            let Some((path, range)) = ranged(sandbox, workspace, pattern) else {
                paths.push(pattern.clone());
                wholes.push(pattern);
                continue;
            };
            let file = sandbox.resolve(workspace, Path::new(path))?;
            if file.as_path().is_dir() {
                let message = format!("{} is a folder, and only a file has a range.", source_name(path));
                return Err(Error::refused(Code::InvalidArgument, message, "Name a file, or leave the range out."));
            }
            ranges.0.entry(file).or_default().push(range);
            paths.push(path.to_owned());
        }
        if !ranges.0.is_empty() {
            wholes.into_iter().for_each(|whole| ranges.forget_within(sandbox, workspace, whole));
        }
        Ok((paths, ranges))
    }

    /// Drops the ranges of the files that a file, folder or glob asks for whole.
    fn forget_within(&mut self, sandbox: &Sandbox, workspace: &Path, pattern: &str) {
        if let Ok(whole) = sandbox.resolve(workspace, Path::new(pattern)) {
            return self.0.retain(|file, _| !file.as_path().starts_with(whole.as_path()));
        }
        let Ok(glob) = GlobBuilder::new(pattern).literal_separator(true).build() else { return };
        let (glob, base) = (glob.compile_matcher(), workspace.canonicalize().unwrap_or_default());
        let is_matched = |file: &Path| {
            let file = dunce::simplified(file);
            glob.is_match(file) || file.strip_prefix(dunce::simplified(&base)).is_ok_and(|below| glob.is_match(below))
        };
        self.0.retain(|file, _| !is_matched(file.as_path()));
    }

    pub fn has(&self, file: &AllowedPath) -> bool {
        self.0.contains_key(file)
    }

    /// The sheet, if one whole sheet is all that was named of the file.
    pub fn sheet(&self, file: &AllowedPath) -> Option<&str> {
        match &self.0.get(file)?[..] {
            [FileRange::At(Place::Named(sheet))] => Some(sheet),
            _ => None,
        }
    }

    /// A source for each range of the file, in order. Ranges that touch are joined.
    pub fn cut(&self, file: &AllowedPath, whole: Source, kind: Kind) -> Result<Vec<Arc<Source>>> {
        let whole = Arc::new(whole);
        let Some(ranges) = self.0.get(file) else { return Ok(vec![whole]) };
        let mut lines = ranges.iter().map(|range| range.lines_in(&whole)).collect::<Result<Vec<_>>>()?;
        if kind.is_transforming() {
            lines.iter_mut().for_each(|lines| *lines = out_of_fence(whole.text(), *lines.start())..=*lines.end());
        }
        lines.sort_by_key(|lines| *lines.start());
        lines.dedup_by(|next, kept| {
            let touches = *next.start() <= kept.end() + 1;
            if touches {
                *kept = *kept.start()..=*kept.end().max(next.end());
            }
            touches
        });
        Ok(lines.into_iter().map(|lines| Arc::new(Source::part_of(&whole, lines))).collect())
    }
}

impl Passage {
    /// The lines or the places of its file that a range such as `10-20` or `p.3` names, as far as the passage has them.
    pub fn part(&self, range: &str) -> Result<Self> {
        let unclear =
            || Error::refused(Code::InvalidArgument, format!("{:?} is no range.", shortened(range, 60)), FORMS);
        let whole = self.source.whole();
        let lines = FileRange::parse(self.name(), range).ok_or_else(unclear)?.lines_in(whole)?;
        let start_of = |line| whole.line_start(line).unwrap_or(whole.text().len());
        Ok(self.within_file(start_of(*lines.start())..start_of(lines.end() + 1)))
    }
}

/// `line`, or the fence that opens the code in which it stands. Without that, the code would pass for prose.
fn out_of_fence(text: &str, line: usize) -> usize {
    let (mut fences, mut start) = (Fences::new(true), line);
    for (words, number) in text.lines().zip(1..line) {
        if !fences.is_open() {
            start = number;
        }
        fences.is_code(words);
    }
    if fences.is_open() { start } else { line }
}

/// The path and the range of a pattern that has one. A file that really has the name wins.
fn ranged<'a>(sandbox: &Sandbox, workspace: &Path, pattern: &'a str) -> Option<(&'a str, FileRange)> {
    let exists = |path: &str| sandbox.resolve(workspace, Path::new(path)).is_ok();
    let colons = pattern.match_indices(':').filter(|(at, _)| *at > 0);
    let mut readings: Vec<_> = colons
        .filter_map(|(at, _)| Some((&pattern[..at], FileRange::parse(&pattern[..at], &pattern[at + 1..])?)))
        .collect();
    if readings.is_empty() || exists(pattern) {
        return None;
    }
    let best = readings.iter().rposition(|(path, _)| exists(path)).unwrap_or(readings.len() - 1);
    Some(readings.swap_remove(best))
}

impl FileRange {
    fn parse(path: &str, text: &str) -> Option<Self> {
        let as_typed = text.trim();
        let text = text.trim().replace('–', "-");
        let number = |digits: &str| digits.trim_start_matches('L').parse().ok();
        let (first, last) = text.split_once('-').unwrap_or((&text, &text));
        if let Some(first) = number(first) {
            return Some(Self::Lines(first, if last.is_empty() { usize::MAX } else { number(last)? }));
        }
        match Place::from(text) {
            Place::Named(_) => (FileType::of(path) == FileType::Workbook && !as_typed.is_empty())
                .then(|| Self::At(Place::Named(as_typed.trim_end_matches('!').trim_matches('\'').to_owned()))),
            place => Some(Self::At(place)),
        }
    }

    fn lines_in(&self, source: &Source) -> Result<RangeInclusive<usize>> {
        let total = source.line_count();
        let name = source_name(source.name());
        let refused = |message: String| Err(Error::refused(Code::InvalidArgument, message, FORMS));
        let places = &source.document().places;
        match self {
            Self::Lines(first, last) if *first == 0 || last < first => {
                refused(format!("The range of {name} must start at line 1 or later, and must not run backwards."))
            }
            Self::Lines(first, _) if *first > total => refused(format!("{name} has only {}.", counted(total, "line"))),
            Self::Lines(first, last) => Ok(*first..=total.min(*last)),
            Self::At(wanted) => {
                let is_hidden = |gap: &&Gap| matches!(gap.reason, Code::HiddenSheet | Code::HiddenSlide);
                let mut hidden = source.document().gaps.iter().filter(is_hidden).filter_map(|gap| gap.place.as_ref());
                if hidden.any(|place| place.to_string().to_lowercase() == wanted.to_string().to_lowercase()) {
                    let message = format!("{wanted} of {name} is hidden, and what is hidden is never sent.");
                    return Err(Error::refused(Code::InvalidArgument, message, "Unhide it, and save the file."));
                }
                let is_wanted = |(_, place): &(usize, Place)| overlap(place, wanted);
                let (Some(first), Some(last)) = (places.iter().position(is_wanted), places.iter().rposition(is_wanted))
                else {
                    let end = places.last().map_or(String::new(), |(_, last)| format!(" It ends at {last}."));
                    return refused(format!("{name} has no {}.{end}", shortened(&wanted.to_string(), 80)));
                };
                let end = places.get(last + 1).map_or(total, |(next, _)| next.saturating_sub(1));
                if end < places[first].0 {
                    return refused(format!("{name} has no text at {wanted}."));
                }
                Ok(places[first].0..=end)
            }
        }
    }
}

fn overlap(one: &Place, other: &Place) -> bool {
    let meet = |one: (u32, u32), other: (u32, u32)| one.0 <= other.1 && other.0 <= one.1;
    match (one, other) {
        (Place::Pages(a, b), Place::Pages(c, d))
        | (Place::Slides(a, b), Place::Slides(c, d))
        | (Place::NotebookCells(a, b), Place::NotebookCells(c, d)) => meet((*a, *b), (*c, *d)),
        (Place::Cells { sheet, rows, .. }, Place::Cells { sheet: named, rows: wanted, .. }) => {
            sheet.to_lowercase() == named.trim_matches('\'').to_lowercase() && meet(*rows, *wanted)
        }
        (Place::Cells { sheet, .. }, Place::Named(named)) => sheet.to_lowercase() == named.to_lowercase(),
        _ => false,
    }
}
