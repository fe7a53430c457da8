//! Where each line of a unified diff stands in the file that it changes.

use std::ops::Range;

use super::code::{is_preamble, title_of_block};
use super::{Defined, Line, MAX_TITLE_BYTES, Role, Tree, definition, lines};
use crate::FileType;
use crate::display::shortened;

/// What to call a quote of removed lines, and one of some among others.
pub(super) const REMOVED: [&str; 2] = ["removed", "partly removed"];

/// The lines of all hunks, in order.
#[derive(Debug, Default)]
pub(super) struct Diff {
    lines: Vec<Changed>,
    /// The old and the new path of each file.
    files: Vec<[String; 2]>,
}

#[derive(Debug)]
struct Changed {
    /// With its line end.
    extent: Range<usize>,
    file: usize,
    /// In the old file if it was removed, and else in the new one.
    number: usize,
    is_removed: bool,
    function: Option<Range<usize>>,
}

impl Diff {
    /// The hunks of `text`, with its commits and files as sections. `None` if it has no hunk.
    pub fn read(text: &str) -> Option<(Self, Tree)> {
        memchr::memmem::find(text.as_bytes(), b"\n@@ -")?;
        let (mut diff, mut titles) = (Self::default(), Tree::default());
        let (mut lines, mut old_path, mut is_in_file) = (lines(text).peekable(), None, false);
        while let Some(line) = lines.next() {
            if let Some((old, new)) = old_path.zip(line.text.strip_prefix("+++ ")) {
                diff.files.push(paths(old, new));
                titles.open(Role::Heading, 2, line.start, line.trimmed());
                is_in_file = true;
            } else if let Some(hunk) = Hunk::starting(line).filter(|_| is_in_file) {
                diff.read_hunk(hunk, &mut lines);
            } else if !line.text.starts_with('\\') {
                is_in_file = false;
                titles.close(2, line.start);
                commit(line.text)
                    .into_iter()
                    .for_each(|title| titles.open(Role::Heading, 1, line.start, line.range_of(title)));
            }
            old_path = line.text.strip_prefix("--- ");
        }
        (!diff.lines.is_empty()).then_some((diff, titles))
    }

    /// Only a hunk's counts tell a removed `-- comment` from the header of the next file.
    fn read_hunk<'a>(&mut self, hunk: Hunk, lines: &mut std::iter::Peekable<impl Iterator<Item = Line<'a>>>) {
        let (Hunk { mut old, mut new, function }, file) = (hunk, self.files.len() - 1);
        let is_code = FileType::of(&self.files[file][1]).is_code();
        // A function may be renamed, so each side has its own.
        let mut open_in_old = Vec::from_iter(function.filter(|_| is_code).map(|title| (0, title)));
        let mut open_in_new = open_in_old.clone();
        // An editor may have trimmed the space of an empty line.
        while !(old.is_empty() && new.is_empty())
            && let Some(line) =
                lines.next_if(|line| line.text.is_empty() || line.text.starts_with([' ', '+', '-', '\\']))
        {
            let number = match line.text.bytes().next() {
                Some(b'\\') => None,
                Some(b'-') => old.next(),
                Some(b'+') => new.next(),
                _ => old.next().and(new.next()),
            };
            let Some(number) = number else { continue };
            for (open, other_side) in [(&mut open_in_old, '+'), (&mut open_in_new, '-')] {
                if is_code && !line.text.is_empty() && !line.text.starts_with(other_side) {
                    follow_definitions(Line { start: line.start + 1, text: &line.text[1..] }, open);
                }
            }
            let is_removed = line.text.starts_with('-');
            let open = if is_removed { &open_in_old } else { &open_in_new };
            let extent = line.start..lines.peek().map_or(usize::MAX, |next| next.start);
            let function = open.last().map(|(_, title)| title.clone());
            self.lines.push(Changed { extent, file, number, is_removed, function });
        }
    }

    fn position(&self, at: usize) -> Option<usize> {
        let position = self.lines.partition_point(|line| line.extent.end <= at);
        self.lines.get(position).filter(|line| line.extent.start <= at).map(|_| position)
    }

    pub fn has_line_at(&self, at: usize) -> bool {
        self.position(at).is_some()
    }

    /// The file and line at which `range` starts, its function, and whether it was removed.
    pub fn titles(&self, text: &str, range: &Range<usize>) -> Vec<String> {
        let Some(position) = self.position(range.start) else { return Vec::new() };
        let first = &self.lines[position];
        let path = &self.files[first.file][usize::from(!first.is_removed)];
        let mut titles = vec![format!("{}:{}", shortened(path, 3 * MAX_TITLE_BYTES), first.number)];
        titles.extend(first.function.clone().map(|title| shortened(&text[title], MAX_TITLE_BYTES).into_owned()));
        let mut later = self.lines[position + 1..].iter().take_while(|line| line.extent.start < range.end);
        if later.any(|line| line.is_removed != first.is_removed) {
            titles.push(REMOVED[1].to_owned());
        } else if first.is_removed {
            titles.push(REMOVED[0].to_owned());
        }
        titles
    }
}

/// What `@@ -40,7 +40,8 @@ def load(path):` says.
struct Hunk {
    old: Range<usize>,
    new: Range<usize>,
    function: Option<Range<usize>>,
}

impl Hunk {
    fn starting(line: Line) -> Option<Self> {
        let (sides, context) = line.text.strip_prefix("@@ -")?.split_once(" @@")?;
        let (old, new) = sides.split_once(" +")?;
        let numbers = |side: &str| {
            let (first, count) = side.split_once(',').unwrap_or((side, "1"));
            let first: usize = first.parse().ok()?;
            Some(first..first.checked_add(count.parse().ok()?)?)
        };
        // Git gives the last line that starts with a letter, which may be an import or a constant.
        let context = context.trim_start();
        let found = definition(context).filter(|found| found.defined != Defined::Assignment && !context.ends_with(';'));
        let function = found.map(|found| line.range_of(&context[found.start..found.name.end]));
        Some(Self { old: numbers(old)?, new: numbers(new)?, function })
    }
}

/// A hunk's header names the function in which it starts, and its lines may go on into the next.
/// `open` has the indentation and the title of each definition that holds the line before.
fn follow_definitions(line: Line, open: &mut Vec<(usize, Range<usize>)>) {
    let words = line.text.trim();
    if words.is_empty() || words.starts_with([')', '{', '}']) || words == "where" {
        return;
    }
    // C's directives start at the margin, even within a function.
    if !words.starts_with('#') {
        open.retain(|(indent, _)| *indent < line.indent());
    }
    if !is_preamble(words) {
        open.extend(title_of_block(line.text, None).map(|title| (line.indent(), line.range_of(title))));
    }
}

/// "commit 1a2b3c4" in a line of `git log`.
fn commit(line: &str) -> Option<&str> {
    let title = line.get(.."commit 1a2b3c4".len())?;
    title.strip_prefix("commit ")?.bytes().all(|byte| byte.is_ascii_hexdigit()).then_some(title)
}

/// The paths after `---` and `+++`, without their dates and Git's `a/` and `b/`.
fn paths(old: &str, new: &str) -> [String; 2] {
    let [old, new] = [old, new].map(|path| unquoted(path.split('\t').next().unwrap_or(path)));
    let bare = |path: &str, side| {
        if path == "/dev/null" { Some(String::new()) } else { path.strip_prefix(side).map(str::to_owned) }
    };
    let (old, new) = bare(&old, "a/").zip(bare(&new, "b/")).unwrap_or((old, new));
    let new = if new.is_empty() || new == "/dev/null" { old.clone() } else { new };
    [old, new]
}

/// Git puts a path that is not ASCII in quotes, with its bytes in octal.
fn unquoted(path: &str) -> String {
    let Some(quoted) = path.strip_prefix('"').and_then(|path| path.strip_suffix('"')) else { return path.to_owned() };
    let mut pieces = quoted.split('\\');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let byte = piece.get(..3).and_then(|digits| u8::from_str_radix(digits, 8).ok()).filter(|byte| !byte.is_ascii());
        bytes.extend(byte);
        bytes.extend(piece[if byte.is_some() { 3 } else { 0 }..].bytes());
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
