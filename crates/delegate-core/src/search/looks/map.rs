//! What the sources are, without their text: folders, files, definitions and headings.

use std::collections::BTreeMap;
use std::fmt::Write;

use delegate_text::FileType;

use super::Eyes;
use crate::display::{counted, one_line, prefix, shortened};
use crate::report::take_fitting;
use crate::{Passage, place};

const MAX_EXTENSIONS: usize = 8;
const MAX_TITLE_BYTES: usize = 100;

/// The sources from which some words are shown, for their language and style.
const SAMPLES: usize = 3;
const SAMPLE_BYTES: usize = 200;

/// A map outlines its files if there are no more than this.
const FEW_FILES: usize = 8;

impl Eyes<'_> {
    /// How many sources there are of each type, their names and, if they are few, their outlines.
    pub fn map(&self, room: usize, has_samples: bool) -> String {
        let numbers = self.shelf.within(None).unwrap_or_default();
        let mut map = format!("{}: {}.\n", counted(numbers.len(), "source"), self.extensions(&numbers));
        // The names of its files say enough of what is mostly code.
        let code_files = numbers.iter().filter(|number| FileType::of(self.shelf.name(**number)).is_code()).count();
        let has_samples = has_samples && code_files * 3 < numbers.len();
        let sampled = numbers.iter().copied().step_by(numbers.len().div_ceil(SAMPLES).max(1)).filter(|_| has_samples);
        for (number, whole) in self.found_in(&Vec::from_iter(sampled), Some) {
            // The top of a file is often a licence or a cover, in another language than the rest.
            let text = whole.text();
            let middle = text.floor_char_boundary(text.len().saturating_sub(SAMPLE_BYTES) / 2);
            let words = prefix(&text[middle..], SAMPLE_BYTES.min(room / (2 * SAMPLES)));
            let _ = writeln!(map, "From {}: {}", one_line(self.shelf.name(number)), one_line(words));
        }
        let room = room.saturating_sub(map.len());
        if numbers.len() > FEW_FILES {
            return map + &self.listing(&numbers, room);
        }
        for (number, whole) in self.found_in(&numbers, Some) {
            map += &self.outline(number, &whole, room / numbers.len());
        }
        map
    }

    /// The files, folder by folder. If they do not fit, the deepest folders give only their number of files.
    pub(super) fn listing(&self, numbers: &[usize], room: usize) -> String {
        let names: Vec<_> = numbers.iter().map(|number| self.shelf.name(*number)).collect();
        let depth_of = |name: &&str| name.matches('/').count();
        let depths = names.iter().map(depth_of).min().unwrap_or(0)..=names.iter().map(depth_of).max().unwrap_or(0);
        let fits = |lines: &[String]| lines.iter().map(String::len).sum::<usize>() <= room;
        let (mut lines, mut deepest_fitting) = (Vec::new(), None);
        for depth in depths {
            let with_counts = folder_lines(&names, depth, false);
            if lines.is_empty() {
                lines.clone_from(&with_counts);
            }
            let with_names = Some(folder_lines(&names, depth, true)).filter(|own| fits(own));
            // A deeper listing only grows.
            if with_names.is_none() && !fits(&with_counts) {
                break;
            }
            deepest_fitting = with_names.or(Some(with_counts).filter(|own| own.len() > 1)).or(deepest_fitting);
        }
        if let Some(fitting) = deepest_fitting {
            return fitting.concat();
        }
        // One large folder says more by some of its names than by their number.
        if lines.len() == 1 {
            lines = names.iter().map(|name| format!("{}\n", one_line(name))).collect();
        }
        fitting(lines, room)
    }

    /// A file's size, and its definitions or headings with their lines. The innermost are given up first.
    pub(super) fn outline(&self, number: usize, whole: &Passage, room: usize) -> String {
        let (file, span) = (whole.source.whole(), whole.span());
        let places = span.place.map(|place| format!(" ({place})")).unwrap_or_default();
        let heading = format!("{}{places}\n", place(self.shelf.name(number), span.line, span.end_line));
        let mut lines = Vec::new();
        for entry in file.outline().entries(file.text()) {
            let title = whole.within_file(entry.title);
            if !title.text().is_empty() {
                let extent = whole.within_file(entry.extent).span();
                let page = title.span().place.filter(|_| !places.is_empty()).map(|place| format!(" ({place})"));
                let words =
                    shortened(&one_line(title.text()), MAX_TITLE_BYTES).into_owned() + &page.unwrap_or_default();
                lines.push((
                    entry.depth,
                    format!("{}{}-{} {words}\n", " ".repeat(entry.depth + 1), extent.line, extent.end_line),
                ));
            }
        }
        let (all, room) = (lines.len(), room.saturating_sub(heading.len()));
        while lines.iter().map(|(_, line)| line.len()).sum::<usize>() > room {
            let deepest = lines.iter().map(|(depth, _)| *depth).max().unwrap_or(0);
            // One class or one title alone says nothing of what it holds.
            if lines.iter().filter(|(depth, _)| *depth < deepest).count() < FEW_FILES {
                break;
            }
            lines.retain(|(depth, _)| *depth < deepest);
        }
        let inner = if lines.len() < all {
            format!("{} inner ones are not listed.\n", all - lines.len())
        } else {
            String::new()
        };
        heading + &fitting(lines.into_iter().map(|(_, line)| line).collect(), room) + &inner
    }

    /// The commonest extensions, such as "310 .rs, 4 .md".
    fn extensions(&self, numbers: &[usize]) -> String {
        let mut counts = BTreeMap::<&str, usize>::new();
        for name in numbers.iter().map(|number| self.shelf.name(*number)) {
            let extension = name.rfind(['.', '/']).map(|at| &name[at..]).filter(|end| end.starts_with('.'));
            *counts.entry(extension.unwrap_or("other")).or_default() += 1;
        }
        let mut counts: Vec<_> = counts.into_iter().collect();
        counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        let commonest =
            counts.iter().take(MAX_EXTENSIONS).map(|(extension, count)| format!("{count} {}", one_line(extension)));
        commonest.collect::<Vec<_>>().join(", ")
    }
}

/// A line for each folder down to `depth`, with its subfolders' sizes there, and its files' names or their number.
fn folder_lines(names: &[&str], depth: usize, names_files: bool) -> Vec<String> {
    let mut folders = BTreeMap::<&str, (Vec<&str>, BTreeMap<&str, usize>)>::new();
    for name in names {
        let (folder, rest) = name.split_at(name.match_indices('/').take(depth).last().map_or(0, |(at, _)| at + 1));
        let (files, subfolders) = folders.entry(folder).or_default();
        match rest.split_once('/') {
            Some((subfolder, _)) => *subfolders.entry(subfolder).or_default() += 1,
            None => files.push(rest),
        }
    }
    let mut lines = Vec::new();
    for (folder, (files, subfolders)) in folders {
        let mut entries: Vec<_> = subfolders.iter().map(|(name, count)| format!("{name}/ ({count})")).collect();
        if names_files {
            entries.extend(files.iter().map(|file| (*file).to_owned()));
        } else if !files.is_empty() {
            entries.push(counted(files.len(), "file"));
        }
        let folder = if folder.is_empty() { "./" } else { folder };
        lines.push(format!("{}\n", one_line(&format!("{folder}: {}", entries.join(", ")))));
    }
    lines
}

fn fitting(lines: Vec<String>, room: usize) -> String {
    let all = lines.len();
    match take_fitting(lines, room) {
        (text, taken) if taken < all => format!("{text}{} more are not listed.\n", all - taken),
        (text, _) => text,
    }
}
