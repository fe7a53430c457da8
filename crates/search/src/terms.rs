//! Turns text into search terms: stems of words, and pairs of Chinese characters.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};

use crate::pieces::is_unspaced;

/// Longer runs of letters are identifiers or data.
const MAX_STEMMED_BYTES: usize = 32;

static STOP_WORDS: LazyLock<WordList> = LazyLock::new(|| {
    WordList::new(
        "a about after all also am an and any are as at be because been before being between both but by can could \
         d did didn do does doesn doing don during each for from had has have having he her here him his how i if in \
         into is isn it its just ll m many me might more most much my no nor not of on or other our re s shall she \
         should so some such t than that the their them then there these they this those through to too us ve very \
         was wasn we were what when where whether which while who whom whose why will with would you your \
         的 了 是 吗 呢 吧 啊 谁 哪 这 那 什么 什么时候 为什么 怎么 怎么样 怎样 如何 多少 多久 哪些 哪个 哪里 哪种 哪一 \
         何时 为何 是否 这个 这些 这份 这篇 这段 那个 那些 我们 你们 他们 它们 以及 关于 有关 一个 一些 一下",
    )
});

/// The search terms of `text`, in order and with repeats.
///
/// Words are put in lower case and reduced to their English stem. Scripts such as Chinese and Thai
/// become overlapping pairs of characters. Words such as "the" and "什么" are left out.
///
/// ```
/// use delegate_search::terms;
///
/// assert_eq!(terms("The backups failed"), ["backup", "fail"]);
/// assert_eq!(terms("数据库的备份"), ["数据", "据库", "备份"]);
/// ```
pub fn terms(text: &str) -> Vec<String> {
    terms_without(text, &WordList::default())
}

/// [`terms`], with further words left out.
pub(crate) fn terms_without(text: &str, further: &WordList) -> Vec<String> {
    let is_dropped = |word: &str| STOP_WORDS.holds(word) || further.holds(word);
    let mut terms = Vec::new();
    let mut lower = String::new();
    for run in runs(text) {
        match run {
            Run::Word(word) => {
                lower_into(&mut lower, word);
                if !is_dropped(&lower) {
                    terms.push(stem(&lower).into_owned());
                }
            }
            Run::Unspaced(run) => {
                for piece in split_at_words(run, is_dropped) {
                    terms.extend(pairs(piece).map(str::to_owned));
                }
            }
        }
    }
    terms
}

pub(crate) fn is_stop_word(lower: &str) -> bool {
    STOP_WORDS.holds(lower)
}

/// A set of lower-case words.
#[derive(Default)]
pub(crate) struct WordList(HashSet<&'static str>);

impl WordList {
    /// The words of `spaced`, which white space separates.
    pub fn new(spaced: &'static str) -> Self {
        Self(spaced.split_whitespace().collect())
    }

    pub(crate) fn holds(&self, word: &str) -> bool {
        self.0.contains(word)
    }
}

/// Neighbouring letters and digits of one sort of script.
pub(crate) enum Run<'a> {
    /// From a script that has spaces.
    Word(&'a str),
    /// From a script in which spaces do not set words apart.
    Unspaced(&'a str),
}

/// The runs of `text`, in order.
pub(crate) fn runs(mut text: &str) -> impl Iterator<Item = Run<'_>> {
    std::iter::from_fn(move || {
        let rest = text.trim_start_matches(|c: char| !is_unspaced(c) && !c.is_alphanumeric());
        let unspaced = is_unspaced(rest.chars().next()?);
        let end = rest.find(|c: char| if unspaced { !is_unspaced(c) } else { is_unspaced(c) || !c.is_alphanumeric() });
        let run;
        (run, text) = rest.split_at(end.unwrap_or(rest.len()));
        Some(if unspaced { Run::Unspaced(run) } else { Run::Word(run) })
    })
}

/// Puts `word` into `lower`, in lower case and without full-width forms.
pub(crate) fn lower_into(lower: &mut String, word: &str) {
    lower.clear();
    if word.is_ascii() {
        lower.push_str(word);
        lower.make_ascii_lowercase();
    } else {
        let narrow = |c: char| if matches!(c, '０'..='ｚ') { char::from((c as u32 - 0xFEE0) as u8) } else { c };
        lower.extend(word.chars().map(narrow).flat_map(char::to_lowercase));
    }
}

/// The English stem of a word in lower case.
pub(crate) fn stem(lower: &str) -> Cow<'_, str> {
    if lower.len() <= MAX_STEMMED_BYTES && lower.bytes().all(|byte| byte.is_ascii_lowercase()) {
        Stemmer::create(Algorithm::English).stem(lower)
    } else {
        Cow::Borrowed(lower)
    }
}

/// What is left of an unspaced run between its dropped words. The longest of those wins.
fn split_at_words(run: &str, is_dropped: impl Fn(&str) -> bool) -> Vec<&str> {
    const LONGEST_WORD: usize = 4;
    let mut pieces = Vec::new();
    let mut start = 0;
    for (at, _) in run.char_indices() {
        let ends = run[at..].char_indices().take(LONGEST_WORD).map(|(offset, c)| at + offset + c.len_utf8());
        if at >= start
            && let Some(end) = ends.filter(|&end| is_dropped(&run[at..end])).last()
        {
            pieces.push(&run[start..at]);
            start = end;
        }
    }
    pieces.push(&run[start..]);
    pieces
}

/// Each two neighbouring characters, or the only character.
fn pairs(piece: &str) -> impl Iterator<Item = &str> {
    let ends = piece.char_indices().skip(1).map(|(at, c)| at + c.len_utf8());
    let lone = (piece.chars().count() == 1).then_some(piece);
    piece.char_indices().zip(ends).map(|((start, _), end)| &piece[start..end]).chain(lone)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forms_of_a_word_share_a_term() {
        assert_eq!(terms("Retries, RETRYING; ｒｅｔｒｙ"), ["retri"; 3]);
        assert_eq!(terms("What's max_conns on db-02?"), ["max", "conn", "db", "02"]);
    }

    #[test]
    fn chinese_is_paired_between_its_stop_words() {
        assert_eq!(terms("猫的API密钥什么时候过期了吗？"), ["猫", "api", "密钥", "过期"]);
        assert_eq!(terms("这是什么？ … 😀"), [""; 0]);
    }
}
