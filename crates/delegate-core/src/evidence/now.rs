//! Says where a stored quote stands in its source now.

use std::ops::Range;

use delegate_text::is_unspaced;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::located::{Located, count_all};
use crate::Passage;
use delegate_text::markup::after_comment_leader;
use delegate_text::quotes::{Form, Needle, View};

/// How many letters and digits on each side tell a sentence from an equal one.
const NEIGHBOUR_CHARS: usize = 32;

/// How far back the start of a sentence's paragraph is looked for.
const PARAGRAPH_BYTES: usize = 2_000;

/// How many equal sentences are compared.
const MAX_COMPARED: usize = 1_000;

/// What tells a stored quote from equal words elsewhere. It holds none of the source's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Anchor {
    /// How many bytes of its first line come before it.
    column: usize,
    /// How often its text stood in the source.
    copies: usize,
    /// Hashes of its sentence, and of the words before and after it.
    hashes: [u32; 3],
}

/// Whether a quote still stands in its source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum QuoteState {
    /// It starts at the same line.
    Same,
    /// It starts at another line.
    Moved,
    /// Its sentence was edited or deleted.
    Changed,
}

/// Where one quote of a stored result stands now.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct QuoteNow {
    /// Its number in the result, from 1. The evidence comes first, and then the items.
    pub number: usize,
    /// What has become of it.
    pub state: QuoteState,
    /// Its first line. For a quote that has changed, the line at which it stood.
    pub line: usize,
    /// Its last line.
    pub end_line: usize,
    /// How many characters of `line` come before it.
    pub column: usize,
    /// How many characters of `end_line` come before its end. Both are 0 for a quote that has changed.
    pub end_column: usize,
}

impl Anchor {
    /// The anchor of each quote. `is_unique` spares counting a quote, by its position, that is known to stand once.
    pub fn of_all(quotes: &[&Located], is_unique: impl Fn(usize) -> bool) -> Vec<Self> {
        let sentences: Vec<_> = quotes.iter().map(|quote| quote.sentence.in_whole()).collect();
        let mut anchors: Vec<_> = sentences.iter().map(Self::of).collect();
        let needle = |position: usize| Some((position, Needle::new(sentences[position].text(), Form::Written)?));
        let needles: Vec<_> = (0..quotes.len()).filter(|position| !is_unique(*position)).filter_map(needle).collect();
        let counts = count_all(needles.iter().map(|(position, needle)| (&sentences[*position], needle)));
        for ((position, _), copies) in needles.iter().zip(counts) {
            anchors[*position].copies = copies;
        }
        anchors
    }

    fn of(quote: &Passage) -> Self {
        let (text, range) = (quote.source.text(), &quote.range);
        let neighbours = |chars: &mut dyn Iterator<Item = char>| {
            let words: String =
                chars.take(16 * NEIGHBOUR_CHARS).filter(|c| c.is_alphanumeric()).take(NEIGHBOUR_CHARS).collect();
            xxh3_64(words.as_bytes()) as u32
        };
        let (before, after) =
            (neighbours(&mut text[..range.start].chars().rev()), neighbours(&mut text[range.end..].chars()));
        let sentence = quote.sentences();
        let hashes = [sentence_hash(quote, &text[..sentence.range.start], sentence.text()), before, after];
        // The index finds the line's start without a search, which in a file of one line would be quadratic.
        let line_start = quote.source.line_start(quote.source.line_at(range.start)).unwrap_or(0);
        Self { column: range.start.saturating_sub(line_start), copies: 1, hashes }
    }
}

/// A model's quote is matched leniently, but here a capital, a mark or a link's target is an edit.
///
/// So are two things in the text `before` the sentence: the column that it starts in, and a `~~` that strikes it out.
fn sentence_hash(source: &Passage, before: &str, sentence: &str) -> u32 {
    let near = &before[before.floor_char_boundary(before.len().saturating_sub(PARAGRAPH_BYTES))..];
    let setting = if source.name().to_ascii_lowercase().ends_with(".tsv") {
        near[line_start(near, near.len())..].matches('\t').count()
    } else if source.is_line_based() {
        0
    } else {
        near.rsplit("\n\n").next().unwrap_or_default().matches("~~").count() % 2
    };
    xxh3_64_with_seed(unwrapped(sentence, source.is_line_based()).as_bytes(), setting as u64) as u32
}

/// `sentence` with single spaces, and with the lines of prose or of a comment joined.
fn unwrapped(sentence: &str, is_line_based: bool) -> String {
    // Chinese wraps between any two characters, its punctuation included.
    let needs_no_space = |c: char| is_unspaced(c) || matches!(c, '\u{3000}'..='\u{303F}' | '\u{FF01}'..='\u{FF65}');
    let mut text = String::with_capacity(sentence.len());
    for line in sentence.trim().lines() {
        let continuation = match is_line_based {
            _ if text.is_empty() => Some(line),
            true => after_comment_leader(line),
            false => Some(line.trim_start_matches(['>', ' '])),
        };
        if continuation.is_none() {
            text.push('\n');
        }
        for word in continuation.unwrap_or(line).split(' ').filter(|word| !word.is_empty()) {
            if !text.is_empty() && !text.ends_with(needs_no_space) && !word.starts_with(needs_no_space) {
                text.push(' ');
            }
            text.push_str(word);
        }
    }
    text
}

fn line_start(text: &str, at: usize) -> usize {
    memchr::memrchr(b'\n', &text.as_bytes()[..at]).map_or(0, |end| end + 1)
}

/// A quote as a result holds it.
pub(crate) struct Stored<'a> {
    pub number: usize,
    pub line: usize,
    pub quote: &'a str,
    /// Results of release 0.1.0 have none.
    pub anchor: Option<Anchor>,
}

impl Stored<'_> {
    /// Where the quote stands in `source`, the whole of its source as it is now.
    pub fn find_in(&self, source: &Passage, is_unchanged: bool) -> Option<Passage> {
        let in_place = self.in_place(source);
        if in_place.is_some() && is_unchanged {
            return in_place;
        }
        let Anchor { copies, hashes, column } =
            self.anchor.unwrap_or_else(|| Anchor { column: 0, copies: 1, hashes: [self.own_hash(source), 0, 0] });
        if let Some(found) = in_place.filter(|found| Anchor::of(found).hashes == hashes) {
            return Some(found);
        }
        let matches = self.matches(source);
        // If a copy has gone, another must not pass for it.
        let may_be_any = matches.len() >= copies.min(MAX_COMPARED);
        let judged = matches.into_iter().filter_map(|range| {
            let found = source.with_range(range);
            let now = Anchor::of(&found);
            let other_neighbours = (1..3).filter(|side| now.hashes[*side] != hashes[*side]).count();
            let distance = (found.lines().0.abs_diff(self.line), now.column.abs_diff(column));
            let is_it = may_be_any || other_neighbours == 0 || (other_neighbours == 1 && distance == (0, 0));
            (now.hashes[0] == hashes[0] && is_it).then_some(((other_neighbours, distance), found))
        });
        judged.min_by_key(|(rank, _)| *rank).map(|(_, found)| found)
    }

    /// The quote, if it stands `shift` lines away and between the same neighbours, where those are known.
    pub fn shifted_in(&self, source: &Passage, shift: isize) -> Option<Passage> {
        let line = self.line.checked_add_signed(shift).filter(|line| *line > 0)?;
        let found = Self { line, ..*self }.in_place(source)?;
        let now = Anchor::of(&found).hashes;
        let is_it = self.anchor.map_or_else(|| now[0] == self.own_hash(source), |anchor| now == anchor.hashes);
        is_it.then_some(found)
    }

    pub fn now(&self, found: Option<&Passage>) -> QuoteNow {
        let Self { number, line: old_line, .. } = *self;
        let Some(found) = found else {
            let end_line = old_line + self.quote.matches('\n').count();
            return QuoteNow { number, state: QuoteState::Changed, line: old_line, end_line, column: 0, end_column: 0 };
        };
        let (text, (line, end_line)) = (found.source.text(), found.lines());
        let column = |at: usize| text[line_start(text, at)..at].chars().count();
        let state = if line == old_line { QuoteState::Same } else { QuoteState::Moved };
        QuoteNow {
            number,
            state,
            line,
            end_line,
            column: column(found.range.start),
            end_column: column(found.range.end),
        }
    }

    /// Without an anchor, the stored words are all that is known of the sentence.
    fn own_hash(&self, source: &Passage) -> u32 {
        let (before, sentence) = self.quote.split_at(self.quote.len() - self.quote.trim_start().len());
        sentence_hash(source, before, sentence)
    }

    fn in_place(&self, source: &Passage) -> Option<Passage> {
        let (text, line_start) = (source.text(), source.source.line_start(self.line)?);
        let first_line = || text[line_start..].lines().next()?.find(self.quote.lines().next()?);
        let start = line_start + self.anchor.map(|anchor| anchor.column).or_else(first_line)?;
        text.get(start..)?.starts_with(self.quote).then(|| source.with_range(start..start + self.quote.len()))
    }

    fn matches(&self, source: &Passage) -> Vec<Range<usize>> {
        for needle in Needle::spellings(self.quote, source.source.haystack()) {
            let view = View::of(source.source.haystack(), needle.form);
            let from = |start: usize| view.find(start..source.range.end, &needle, None);
            let matches: Vec<_> = std::iter::successors(from(0), |last| from(last.end)).take(MAX_COMPARED).collect();
            if !matches.is_empty() {
                return matches;
            }
        }
        Vec::new()
    }
}
