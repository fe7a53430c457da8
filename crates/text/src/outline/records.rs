//! Records: the entries of a YAML or JSON list, and blocks of `key: value` lines.

use std::ops::Range;

/// A longer block is a group of records, or no record at all.
const MAX_RECORD_BYTES: usize = 2_000;
const MAX_KEYS: usize = 24;

/// How far `line` is indented, if it may start a record.
pub(crate) fn record_indent(line: &str) -> Option<usize> {
    let words = line.trim();
    let is_element = words.starts_with('<') && words.ends_with('>') && !words.contains("</") && !words.ends_with("/>");
    let starts_record =
        words.starts_with("- ") || words.starts_with('{') || words == "-" || words.ends_with(": {") || is_element;
    (starts_record || is_divider(words)).then(|| indent(line))
}

/// The record of several lines that holds `at`, without its outer white space.
pub fn record_around(text: &str, at: usize) -> Option<Range<usize>> {
    let reach =
        text.floor_char_boundary(at.saturating_sub(MAX_RECORD_BYTES))..text.floor_char_boundary(at + MAX_RECORD_BYTES);
    let near =
        Near { text: &text[reach.clone()], is_whole_start: reach.start == 0, is_whole_end: reach.end == text.len() };
    let own = near.line_at(at - reach.start);
    let record =
        near.list_entry(&own).or_else(|| near.block_of_keys(&own)).or_else(|| near.repeating_keys(&own, text))?;
    let words = &near.text[record.clone()];
    let start = reach.start + record.end - words.trim_start().len();
    (words.len() <= MAX_RECORD_BYTES).then(|| start..start + words.trim().len())
}

/// The object that holds `words`, where a list has several objects on one line.
pub fn object_around(text: &str, words: &Range<usize>) -> Option<Range<usize>> {
    // A quote may bring the brackets and commas on either side with it.
    let first = words.start + text[words.clone()].find(char::is_alphanumeric)?;
    let last = words.start + text[words.clone()].rfind(char::is_alphanumeric)?;
    let mut opening = unpaired(text, (first.saturating_sub(MAX_RECORD_BYTES)..first).rev(), b'}', b'{');
    let mut closing = unpaired(text, first..text.len().min(first + MAX_RECORD_BYTES), b'{', b'}');
    loop {
        let object = opening.next()?..closing.next()? + 1;
        let before = text[..object.start].trim_end_matches(' ').strip_suffix(',');
        let after = text[object.end..].trim_start_matches(' ').strip_prefix(',');
        let has_neighbour = before.is_some_and(|before| before.ends_with('}'))
            || after.is_some_and(|after| after.trim_start_matches(' ').starts_with('{'));
        if has_neighbour && last < object.end {
            return Some(object);
        }
    }
}

/// Those of `places`, up to a line's end, that hold a `wanted` brace which no `partner` came before.
fn unpaired(text: &str, places: impl Iterator<Item = usize>, partner: u8, wanted: u8) -> impl Iterator<Item = usize> {
    let (bytes, mut depth) = (text.as_bytes(), 0usize);
    places.take_while(move |at| bytes[*at] != b'\n').filter(move |at| {
        let is_unpaired = bytes[*at] == wanted && depth == 0;
        depth = (depth + usize::from(bytes[*at] == partner)).saturating_sub(usize::from(bytes[*at] == wanted));
        is_unpaired
    })
}

/// The text round a place. A record that reaches its edge is too long, unless the source ends there too.
struct Near<'a> {
    text: &'a str,
    is_whole_start: bool,
    is_whole_end: bool,
}

impl Near<'_> {
    fn line_at(&self, at: usize) -> Range<usize> {
        let start = self.text[..at].rfind('\n').map_or(0, |end| end + 1);
        start..self.text[at..].find('\n').map_or(self.text.len(), |end| at + end)
    }

    fn upwards(&self, from: &Range<usize>) -> impl Iterator<Item = Range<usize>> {
        std::iter::successors(Some(from.clone()), |line| Some(self.line_at(line.start.checked_sub(1)?)))
    }

    fn below(&self, from: &Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let next = |line: &Range<usize>| (line.end < self.text.len()).then(|| self.line_at(line.end + 1));
        std::iter::successors(next(from), next)
    }

    fn list_entry(&self, own: &Range<usize>) -> Option<Range<usize>> {
        let mut inner_indent = usize::MAX;
        for first in self.upwards(own).filter(|line| line.start > 0 || self.is_whole_start) {
            let line = &self.text[first.clone()];
            if line.trim().is_empty() || indent(line) >= inner_indent {
                continue;
            }
            inner_indent = indent(line);
            if record_indent(line).is_some() && !is_divider(line.trim()) {
                let end = self.entry_end(&first)?;
                // A lone `- tag` is a value in a record, but `- {id: 1}` is a record of one line.
                if self.text[first.start..end].trim().contains('\n') {
                    return Some(first.start..end);
                } else if line.contains([':', '{']) {
                    return None;
                }
            }
            if inner_indent == 0 {
                break;
            }
        }
        None
    }

    fn entry_end(&self, first: &Range<usize>) -> Option<usize> {
        let outer = indent(&self.text[first.clone()]);
        for line in self.below(first) {
            let words = self.text[line.clone()].trim();
            if !words.is_empty() && indent(&self.text[line.clone()]) <= outer {
                return Some(if words.starts_with('}') || words.starts_with("</") { line.end } else { line.start });
            }
        }
        self.is_whole_end.then_some(self.text.len())
    }

    /// Records with nothing between them each start with the key that comes first in the `source`.
    fn repeating_keys(&self, own: &Range<usize>, source: &str) -> Option<Range<usize>> {
        let key_of = |line: &Range<usize>| key(&self.text[line.clone()]);
        let above = || self.upwards(own).take_while(|line| key_of(line).is_some()).take(MAX_KEYS);
        let below = || self.below(own).take_while(|line| key_of(line).is_some()).take(MAX_KEYS);
        let near: Vec<_> = above().chain(below()).filter_map(|line| key_of(&line)).collect();
        let repeats = |key: &&str| near.iter().filter(|other| *other == key).count() > 1;
        let first_key = source[..source.floor_char_boundary(MAX_RECORD_BYTES)].lines().filter_map(key).find(repeats);
        let first = above().find(|line| key_of(line) == first_key)?;
        let last = below().take_while(|line| key_of(line) != first_key).last().unwrap_or(own.clone());
        (first != last).then_some(first.start..last.end)
    }

    fn block_of_keys(&self, own: &Range<usize>) -> Option<Range<usize>> {
        let is_border = |line: &Range<usize>| {
            let words = self.text[line.clone()].trim();
            words.is_empty() || is_divider(words)
        };
        let start = self.upwards(own).find(is_border).map(|line| line.end).or(self.is_whole_start.then_some(0))?;
        let end =
            self.below(own).find(is_border).map(|line| line.start).or(self.is_whole_end.then_some(self.text.len()))?;
        let block = self.text.get(start..end)?.trim();
        let mut keys: Vec<_> = block.lines().filter_map(key).collect();
        let count = keys.len();
        keys.sort_unstable();
        keys.dedup();
        // A key that comes again shows several records with nothing between them.
        (count >= 2 && keys.len() == count && 2 * count >= block.lines().count()).then_some(start..end)
    }
}

fn key(line: &str) -> Option<&str> {
    let (key, value) = line.split_once([':', '：', '='])?;
    let is_key = key.len() <= 40
        && key.split_whitespace().count() <= 3
        && !key.contains(|c: char| c.is_ascii_digit() || "{,".contains(c));
    (is_key && !value.starts_with('/')).then_some(key)
}

fn is_divider(words: &str) -> bool {
    words.starts_with("---") || words.starts_with("===") || words.starts_with("[[")
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}
