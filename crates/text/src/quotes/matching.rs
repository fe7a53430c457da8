//! Exact search in a source, as it is written and as it reads.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use memchr::memmem::Finder;

use super::fold::{self, Folded};
use crate::markup::{Dialect, Plain};

/// How many hyphens of a quote are tried as ones that the source has at a line's end.
const MAX_HYPHENS: usize = 6;

/// How many matches are passed over for a dropped sign, which bounds the work on repetitive text.
const MAX_PASSED_OVER: usize = 256;

/// From this many quotes on, one search for all is quicker than one for each.
pub const MANY_NEEDLES: usize = 200;

/// What a source keeps for finding quotes. Each form is made when it is first needed.
#[derive(Default)]
pub struct Forms {
    written: OnceLock<Folded>,
    read: OnceLock<Option<(Plain, Folded)>>,
}

/// A source in which quotes are looked for.
#[derive(Clone, Copy)]
pub struct Haystack<'a> {
    /// Its name, which says how its marks are meant.
    pub name: &'a str,
    /// Its text.
    pub text: &'a str,
    /// What is kept for this text between searches.
    pub forms: &'a Forms,
}

/// The two forms in which a source is searched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// As it is written.
    Written,
    /// As it reads, without its markup.
    Read,
}

/// One spelling of a quote, and the form of the source to find it in.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Needle {
    /// The form of the source.
    pub form: Form,
    /// The quote, [folded](super::folded).
    pub folded: Vec<u8>,
    /// How many of the quote's hyphens were left out. The source must have as many at line ends.
    joined: usize,
}

impl Needle {
    /// `None` for a quote with no letter or digit, which would match anywhere and prove nothing.
    pub fn new(quote: &str, form: Form) -> Option<Self> {
        quote.chars().any(char::is_alphanumeric).then(|| Self { form, folded: fold::folded(quote), joined: 0 })
    }

    /// The quote without its own marks, for a worker that copied some of the source's and dropped others.
    pub fn unmarked(quote: &str) -> Option<Self> {
        Self::new(&Plain::new(quote, Dialect::Prose)?.text, Form::Read)
    }

    /// Every spelling to try, the strictest first.
    pub fn spellings<'a>(quote: &'a str, source: Haystack<'a>) -> impl Iterator<Item = Self> + 'a {
        let later = std::iter::once_with(move || {
            let plain = View::of(source, Form::Read).plain;
            let mut spellings = Vec::from_iter(plain.and_then(|_| Self::new(quote, Form::Read)));
            spellings.extend(Self::unmarked(quote));
            if plain.is_some_and(|plain| plain.has_divided_words) {
                spellings.extend(Self::with_joined_words(quote));
            }
            spellings
        });
        Self::new(quote, Form::Written).into_iter().chain(later.flatten())
    }

    /// The source's "well-⏎known" reads as one word, though the quote rightly keeps its hyphen.
    fn with_joined_words(quote: &str) -> Vec<Self> {
        let is_in_word = |at: &usize| {
            quote[..*at].ends_with(char::is_alphabetic) && quote[at + 1..].starts_with(char::is_alphabetic)
        };
        let hyphens: Vec<_> = quote.match_indices('-').map(|(at, _)| at).filter(is_in_word).take(MAX_HYPHENS).collect();
        let mut needles = Vec::new();
        for (position, &first) in hyphens.iter().enumerate() {
            for &second in &hyphens[position..] {
                let kept: String =
                    quote.char_indices().filter(|(at, _)| ![first, second].contains(at)).map(|(_, c)| c).collect();
                let joined = if first == second { 1 } else { 2 };
                needles.extend(Self::new(&kept, Form::Read).map(|needle| Self { joined, ..needle }));
            }
        }
        needles
    }
}

/// One form of one source.
#[derive(Clone, Copy)]
pub struct View<'a> {
    original: &'a str,
    plain: Option<&'a Plain>,
    folded: &'a Folded,
}

impl<'a> View<'a> {
    /// Folds the source, unless that has been done for this form.
    pub fn of(source: Haystack<'a>, form: Form) -> Self {
        let (original, forms) = (source.text, source.forms);
        let read = || {
            let plain = Plain::new(original, Dialect::of(source.name))?;
            let folded = Folded::new(&plain.text);
            Some((plain, folded))
        };
        if form == Form::Read
            && let Some((plain, folded)) = forms.read.get_or_init(read)
        {
            return Self { original, plain: Some(plain), folded };
        }
        Self { original, plain: None, folded: forms.written.get_or_init(|| Folded::new(original)) }
    }

    fn text(&self) -> &str {
        self.plain.map_or(self.original, |plain| &plain.text)
    }

    /// The folded bytes that stand for `range` of the source.
    fn window(&self, range: &Range<usize>) -> Range<usize> {
        self.folded.window(self.text(), self.plain.map_or(range.clone(), |plain| plain.range_of(range)))
    }

    /// False if [`find`](Self::find) would surely find nothing. `needle` looks for a folded quote.
    pub fn may_hold(&self, range: &Range<usize>, needle: &Finder) -> bool {
        let range = self.plain.map_or(range.clone(), |plain| plain.range_of(range));
        needle.find(self.folded.rough_window(&range)).is_some()
    }

    /// The first match within `range` of the source. `starts` are all the needle's places there, if they are known.
    pub fn find(&self, range: Range<usize>, needle: &Needle, starts: Option<&[Start]>) -> Option<Range<usize>> {
        let mut window = self.window(&range);
        for _ in 0..MAX_PASSED_OVER {
            let start = match starts {
                Some(starts) => starts.get(starts.partition_point(|(_, start)| *start < window.start))?.1,
                None => window.start + memchr::memmem::find(self.folded.bytes().get(window.clone())?, &needle.folded)?,
            };
            let found = self.folded.original(self.text(), start, &needle.folded);
            let drops_sign = drops_sign(self.text(), found.start);
            let found = self.plain.map_or(found.clone(), |plain| plain.original_of(&found));
            if found.end > range.end {
                return None;
            }
            if !drops_sign && (needle.joined == 0 || line_end_hyphens(&self.original[found.clone()]) >= needle.joined) {
                return Some(found);
            }
            window.start = start + 1;
        }
        None
    }

    /// How often each needle occurs, without overlap.
    pub fn count(&self, needles: &[&[u8]]) -> Vec<usize> {
        let Some(set) = NeedleSet::new(needles.iter().copied()) else {
            return needles.iter().map(|needle| self.folded.count(needle)).collect();
        };
        let starts = set.starts(std::iter::once((0, *self, &(0..self.original.len()))));
        let offsets = |needle| set.of(&starts, needle).unwrap_or_default().iter().map(|(_, start)| *start);
        needles.iter().map(|needle| without_overlap(offsets(needle), needle)).collect()
    }
}

/// Whether a match starts with a number and leaves out the minus sign before it.
fn drops_sign(text: &str, start: usize) -> bool {
    let before_sign = text[..start].strip_suffix(['-', '−']).filter(|_| text[start..].starts_with(char::is_numeric));
    before_sign.is_some_and(|before| {
        before.is_empty() || before.ends_with(|c: char| c.is_whitespace() || "(=:,：，*>".contains(c))
    })
}

fn line_end_hyphens(text: &str) -> usize {
    text.lines().filter(|line| line.trim_end().ends_with('-')).count()
}

fn without_overlap(starts: impl Iterator<Item = usize>, needle: &[u8]) -> usize {
    let (mut count, mut free) = (0, 0);
    for start in starts {
        if start >= free {
            (count, free) = (count + 1, start + fold::stride(needle));
        }
    }
    count
}

/// Where a needle stands: the number of a stretch, and a folded offset.
pub type Start = (usize, usize);

/// In order, the places of each needle of a [`NeedleSet`] that occurs.
pub type Starts = HashMap<usize, Vec<Start>>;

/// Finds many needles in one pass.
pub struct NeedleSet {
    numbers: HashMap<Vec<u8>, usize>,
    automaton: AhoCorasick,
}

impl NeedleSet {
    /// `None` for so few needles that it would not pay.
    pub fn new<'n>(needles: impl ExactSizeIterator<Item = &'n [u8]>) -> Option<Self> {
        if needles.len() < MANY_NEEDLES {
            return None;
        }
        let (mut numbers, mut distinct) = (HashMap::new(), Vec::new());
        for needle in needles {
            numbers.entry(needle.to_vec()).or_insert_with(|| {
                distinct.push(needle);
                distinct.len() - 1
            });
        }
        // It is used once, so building it costs more than searching.
        let automaton = AhoCorasick::builder().kind(Some(AhoCorasickKind::NoncontiguousNFA)).build(distinct).ok()?;
        Some(Self { numbers, automaton })
    }

    /// Where each needle stands within some stretches. Each has a number, a view, and a range of that view's source.
    pub fn starts<'a>(&self, stretches: impl Iterator<Item = (usize, View<'a>, &'a Range<usize>)>) -> Starts {
        let mut starts = Starts::new();
        for (number, view, range) in stretches {
            let window = view.window(range);
            for found in self.automaton.find_overlapping_iter(&view.folded.bytes()[window.clone()]) {
                starts.entry(found.pattern().as_usize()).or_default().push((number, window.start + found.start()));
            }
        }
        starts
    }

    /// `None` if the needle is not one of this set.
    pub fn of<'s>(&self, starts: &'s Starts, needle: &[u8]) -> Option<&'s [Start]> {
        Some(starts.get(self.numbers.get(needle)?).map_or(&[], Vec::as_slice))
    }
}
