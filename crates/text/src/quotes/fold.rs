//! Folds typography away, so that matching a quote is one exact search.
//!
//! In folded text every run of Latin letters and digits has one space on each side, and there are
//! next to no other spaces. A folded quote therefore cannot match from the middle of a word or a
//! number, and the search stays linear however repetitive the source is.

use std::ops::Range;

use memchr::memmem::Finder;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Offsets are mapped by folding again from the nearest mark. Marks are about this many bytes apart.
const MARK_SPACING: usize = 256;

/// A quote without its typography: the form in which it is compared.
pub fn folded(quote: &str) -> Vec<u8> {
    Folded::new(quote).bytes
}

/// How far apart two matches of a folded quote are at least. Neighbours share the space between them.
pub(super) fn stride(needle: &[u8]) -> usize {
    needle.len() - usize::from(needle.ends_with(b" "))
}

/// Folded text, with the way back to the original.
pub(super) struct Folded {
    bytes: Vec<u8>,
    marks: Vec<Mark>,
}

#[derive(Clone, Copy, Default)]
struct Mark {
    original: usize,
    folded: usize,
    folder: Folder,
}

impl Folded {
    pub fn new(text: &str) -> Self {
        let mut bytes = Vec::with_capacity(text.len() + text.len() / 8 + 2);
        let mut marks = Vec::with_capacity(text.len() / MARK_SPACING + 1);
        let mut folder = Folder::default();
        let mut at = 0;
        while at < text.len() {
            marks.push(Mark { original: at, folded: bytes.len(), folder });
            let next_mark = text.len().min(at + MARK_SPACING);
            while at < next_mark {
                at = folder.step(text, at, &mut bytes);
            }
        }
        if folder.last.is_word() {
            bytes.push(b' ');
        }
        Self { bytes, marks }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The folded bytes that stand for `range` of `text`, the original.
    pub fn window(&self, text: &str, range: Range<usize>) -> Range<usize> {
        // The space before a word belongs to that word, and the one after it to what follows.
        let folded = |at| self.replay(text, |mark| mark.original <= at, |step, _| step.end > at).1.start;
        folded(range.start)..self.bytes.len().min(folded(range.end) + 1)
    }

    /// Folded bytes that hold all of [`window`](Self::window), and are much quicker to find.
    pub fn rough_window(&self, range: &Range<usize>) -> &[u8] {
        let first = self.marks.partition_point(|mark| mark.original <= range.start).saturating_sub(1);
        let last = self.marks.partition_point(|mark| mark.original <= range.end);
        let end = self.marks.get(last).map_or(usize::MAX, |mark| mark.folded + 1).min(self.bytes.len());
        &self.bytes[self.marks.get(first).map_or(0, |mark| mark.folded)..end]
    }

    /// What the match of `needle` at `start` was in `text`, the original.
    pub fn original(&self, text: &str, start: usize, needle: &[u8]) -> Range<usize> {
        let (first, last) = (start + usize::from(needle.starts_with(b" ")), start + stride(needle) - 1);
        let original = |at| self.replay(text, |mark| mark.folded <= at, |_, folded| folded.end > at).0;
        original(first).start..original(last).end
    }

    /// How often the needle occurs, without overlap.
    pub fn count(&self, needle: &[u8]) -> usize {
        let finder = Finder::new(needle);
        let next = |from: usize| Some(from + finder.find(&self.bytes[from..])? + stride(needle));
        std::iter::successors(next(0), |&from| next(from)).count()
    }

    /// Folds on from the last mark that `is_before`, up to the first step that `is_it`. Returns what
    /// that step read and what it wrote, or empty ranges at the end if there is no such step.
    fn replay(
        &self,
        text: &str,
        is_before: impl Fn(&Mark) -> bool,
        is_it: impl Fn(&Range<usize>, &Range<usize>) -> bool,
    ) -> (Range<usize>, Range<usize>) {
        let nearest = self.marks.partition_point(is_before).saturating_sub(1);
        let Mark { original: mut at, folded, mut folder } = self.marks.get(nearest).copied().unwrap_or_default();
        let mut written = Vec::with_capacity(2 * MARK_SPACING);
        while at < text.len() {
            let before = folded + written.len();
            let read = at..folder.step(text, at, &mut written);
            let wrote = before..folded + written.len();
            if is_it(&read, &wrote) {
                return (read, wrote);
            }
            at = read.end;
        }
        (at..at, folded + written.len()..folded + written.len())
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Class {
    #[default]
    Other,
    Digit,
    Latin,
    /// A letter of another script that puts spaces between words.
    Letter,
    /// Punctuation straight after a digit.
    NumberMark,
}

impl Class {
    fn is_word(self) -> bool {
        matches!(self, Self::Digit | Self::Latin)
    }
}

#[derive(Clone, Copy, Default)]
struct Folder {
    last: Class,
    /// Whether white space came after `last`.
    gap: bool,
}

impl Folder {
    /// Folds the character at `at`, with any marks that combine with it, and returns where it ends.
    #[inline(always)]
    fn step(&mut self, text: &str, at: usize, out: &mut Vec<u8>) -> usize {
        // No combining mark starts with a lower byte.
        const FIRST_MARK_BYTE: u8 = 0xCC;
        let bytes = text.as_bytes();
        if bytes[at].is_ascii() && bytes.get(at + 1).is_none_or(|next| *next < FIRST_MARK_BYTE) {
            self.push_ascii(bytes[at], out);
            return at + 1;
        }
        self.step_unicode(text, at, out)
    }

    fn step_unicode(&mut self, text: &str, at: usize, out: &mut Vec<u8>) -> usize {
        let is_ideograph = |c: char| matches!(c, '\u{4E00}'..='\u{9FFF}');
        let mut chars = text[at..].chars();
        let first = chars.next().unwrap_or_default();
        let base_end = at + first.len_utf8();
        if is_ideograph(first) {
            self.separate(Class::Other, out);
            out.extend_from_slice(&text.as_bytes()[at..at + 3]);
            return base_end;
        }
        // Korean vowels and finals compose without being marks.
        let combines = |c: &char| !is_ideograph(*c) && (is_combining_mark(*c) || matches!(c, '\u{1160}'..='\u{11FF}'));
        let end = base_end + chars.take(30).take_while(combines).map(char::len_utf8).sum::<usize>();
        if end == base_end && plain_form(first).is_ascii() {
            self.push_ascii(plain_form(first) as u8, out);
        } else {
            // Going through upper case makes ß equal SS, and ς equal σ.
            let caseless = text[at..end].nfd().flat_map(char::to_lowercase).flat_map(char::to_uppercase);
            caseless.flat_map(char::to_lowercase).nfc().for_each(|c| self.push(plain_form(c), out));
        }
        end
    }

    #[inline(always)]
    fn push_ascii(&mut self, byte: u8, out: &mut Vec<u8>) {
        let class = match byte {
            b'a'..=b'z' | b'A'..=b'Z' => Class::Latin,
            b'0'..=b'9' => Class::Digit,
            b' ' | b'\t'..=b'\r' => return self.gap = true,
            b'.' | b',' if self.last == Class::Digit => Class::NumberMark,
            _ => Class::Other,
        };
        self.separate(class, out);
        out.push(byte.to_ascii_lowercase());
    }

    fn push(&mut self, c: char, out: &mut Vec<u8>) {
        let class = match c {
            _ if c.is_ascii() => return self.push_ascii(c as u8, out),
            '…' => return (0..3).for_each(|_| self.push_ascii(b'.', out)),
            '\u{AD}' | '\u{200B}' | '\u{2060}' | '\u{FEFF}' => return,
            '\u{C0}'..='\u{24F}' | '\u{1E00}'..='\u{1EFF}' if c.is_alphabetic() => Class::Latin,
            '\u{300}'..='\u{36F}' => self.last,
            _ if c < '\u{2000}' && c.is_numeric() => Class::Digit,
            '\u{2E80}'..='\u{9FFF}' | '\u{20000}'.. => Class::Other,
            _ if c.is_alphanumeric() => Class::Letter,
            _ => Class::Other,
        };
        self.separate(class, out);
        out.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
    }

    #[inline(always)]
    fn separate(&mut self, class: Class, out: &mut Vec<u8>) {
        let parts_words = self.gap && (class.is_word() || (class == Class::Letter && self.last == Class::Letter));
        if class.is_word() != self.last.is_word() || parts_words {
            out.push(b' ');
            // "1, 200" is two numbers and "1,200" is one.
            if self.gap && self.last == Class::NumberMark && class == Class::Digit {
                out.push(b' ');
            }
        }
        *self = Self { last: class, gap: false };
    }
}

/// The ASCII form of a space, a quotation mark, a dash or a full-width character.
fn plain_form(c: char) -> char {
    match c {
        '\u{FF01}'..='\u{FF5E}' => char::from((c as u32 - 0xFEE0) as u8),
        '‘' | '’' | '‚' | '‛' | '′' | '『' | '』' => '\'',
        '“' | '”' | '„' | '‟' | '″' | '«' | '»' | '「' | '」' => '"',
        '\u{2010}'..='\u{2015}' | '−' => '-',
        '。' | '｡' => '.',
        '、' | '､' => ',',
        '【' => '[',
        '】' => ']',
        _ if c.is_whitespace() => ' ',
        _ => c,
    }
}
