//! What is looked for: the terms of a question, and of each search phrase.

use std::sync::LazyLock;

use crate::fold::Folded;
use crate::matcher::{Hit, Matcher};
use crate::paths;
use crate::pieces::{is_in_identifier, pieces};
use crate::spellings::{is_acronym_like_a_stop_word, ungrouped};
use crate::terms::{Run, WordList, is_stop_word, lower_into, runs, stem, terms, terms_without};

/// Words that frame a request more often than they name its subject.
static FRAMING_WORDS: LazyLock<WordList> = LazyLock::new(|| {
    WordList::new(
        "according agree agreed brief briefly bullet bullets changed cite concise conclusion conclusions content contents \
         defined definition definitions describe disagree discuss discussed discusses discussing discussion doc docs \
         document documents everything explain extract few file files find gist give group handled handling happen \
         happened highlights idea ideas implementation implemented important list long made main make occur occurred \
         often meeting meetings mention mentioned mentions notes opinion opinions overview please point points \
         present presentation presentations presenting propose proposed provide quote recap recommend recommended \
         regarding said say says sentence sentences short show suggest suggested summaries summarise summarize \
         summary takeaways talk talked talking team tell text think thought thoughts tldr topics view views whole \
         write \
         请 请问 帮我 给我 告诉我 总结 概括 概述 摘要 归纳 简要 简述 简单 主要 内容 要点 重点 大意 文件 文档 文章 文本 \
         材料 资料 全文 会议 纪要 列出 找出 提取 提到 讨论 所有 全部 讲了 说了 认为 看法",
    )
});

/// "Key" alone is a subject.
const KEY_POINTS: [&str; 4] = ["key point", "Key point", "key takeaway", "Key takeaway"];

/// The most terms that the question or one phrase adds, which bounds the work for a long one.
const MAX_NEW_TERMS: usize = 200;

// Between these numbers of terms, a question grows from a few keywords into a report.
const FEW_TERMS: f32 = 10.0;
const MANY_TERMS: f32 = 45.0;

/// A term that a report repeats counts by this power of its occurrences.
const REPEAT_POWER: f32 = 0.75;

/// Further phrases are ignored.
pub const MAX_PHRASES: usize = 32;

/// One thing to look for.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Term {
    /// Any word with this stem. `spelled` is the form that was asked for, in lower case.
    Word { stem: String, spelled: String },
    /// One or two characters of an unspaced script.
    Unspaced(char, Option<char>),
    /// Two words, by their numbers, with next to nothing between them.
    Pair(usize, usize),
    /// A whole identifier, name or version number.
    Exact(String),
}

/// What a term is to the question or phrase that has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    /// One character of a longer Chinese word.
    Character,
    /// A word such as "explain".
    Framing,
    Pair,
    /// A word with a capital, which may be the name of a type.
    Name,
    Subject,
    /// Written as only an identifier is, or asked for alone.
    Identifier,
}

impl Role {
    /// Whether the term can make a match alone.
    pub fn is_subject(self) -> bool {
        self >= Self::Subject
    }
}

/// The terms of the question or of one phrase, by number.
pub(crate) type Wanted = Vec<(usize, Role)>;

/// A question and its search phrases, ready to be looked for.
pub struct Query {
    pub(crate) terms: Vec<Term>,
    pub(crate) question: Wanted,
    pub(crate) phrases: Vec<Wanted>,
    /// The words that the question writes with a capital, its first aside.
    pub(crate) names: Vec<String>,
    /// The paths that the question or a phrase writes out.
    pub(crate) paths: Vec<String>,
    /// The terms of the question's first line, which is a report's title.
    headline: Wanted,
    /// A factor for the weight of each term.
    pub(crate) emphasis: Vec<f32>,
    pub(crate) asks_for_a_count: bool,
    names_a_subject: bool,
    matcher: Matcher,
}

impl Query {
    /// `phrases` are words that the sources are likely to use near the answer. There may be none.
    pub fn new(question: &str, phrases: &[impl AsRef<str>]) -> Self {
        let mut terms = Vec::new();
        let phrases: Vec<_> = phrases.iter().take(MAX_PHRASES).map(AsRef::as_ref).collect();
        let paths = paths::written_in(phrases.iter().copied().chain([question]));
        let phrases = phrases.iter().map(|phrase| read(phrase, &NO_WORDS, terms.len(), &mut terms));
        let phrases: Vec<_> = phrases.filter(|wanted| !wanted.is_empty()).collect();
        let plain = KEY_POINTS.iter().fold(question.to_owned(), |text, phrase| text.replace(phrase, "point"));
        let names_a_subject = !phrases.is_empty()
            || !terms_without(&plain, &FRAMING_WORDS).is_empty()
            || acronyms_like_stop_words(&plain).next().is_some();
        let framing = if names_a_subject { &FRAMING_WORDS } else { &NO_WORDS };
        // The headline is read first, so that a long trace cannot take all the room.
        let first_new = terms.len();
        let headline = read(headline_of(&plain), framing, first_new, &mut terms);
        let question = read(&plain, framing, first_new, &mut terms);
        let names = tokens(&plain).skip(1).filter(|word| word.starts_with(char::is_uppercase));
        let names = names.take(MAX_PHRASES).map(str::to_owned).collect();
        let asks_for_a_count = plain.to_lowercase().contains("how many");
        let (matcher, emphasis) = (Matcher::new(&terms), vec![1.0; terms.len()]);
        let mut query = Self {
            terms,
            question,
            phrases,
            names,
            paths,
            headline,
            emphasis,
            asks_for_a_count,
            names_a_subject,
            matcher,
        };
        if (1..query.question.len()).contains(&query.headline.len()) {
            query.emphasize_the_subject(&plain);
        }
        query
    }

    /// Most words of a long report come from its template, its example or a list of versions.
    /// Its subject is what the headline names, and what the rest keeps coming back to.
    fn emphasize_the_subject(&mut self, report: &str) {
        let mut times = vec![0.0f32; self.terms.len()];
        self.find_in(report, |hit| times[hit.term] += 1.0);
        let below_the_headline = (self.headline.len() as f32 / self.question.len() as f32).sqrt();
        for (term, times) in times.into_iter().enumerate() {
            let for_its_place = if self.is_in_headline(term) { 1.0 } else { below_the_headline };
            self.emphasis[term] = for_its_place * times.max(1.0).powf(REPEAT_POWER);
        }
    }

    /// From 0 for a few keywords to 1 for a few sentences or more.
    pub(crate) fn likeness_to_a_report(&self) -> f32 {
        (self.question.len() as f32 / FEW_TERMS).log(MANY_TERMS / FEW_TERMS).clamp(0.0, 1.0)
    }

    /// Whether the question's first line or a phrase has the term.
    pub(crate) fn is_in_headline(&self, term: usize) -> bool {
        self.phrases.iter().flatten().chain(&self.headline).any(|&(known, _)| known == term)
    }

    /// False for a request such as "Summarize the main points".
    pub fn names_a_subject(&self) -> bool {
        self.names_a_subject
    }

    /// The terms of the phrases and the question. One that several have comes several times.
    pub(crate) fn all_wanted(&self) -> impl Iterator<Item = (usize, Role)> {
        self.phrases.iter().flatten().chain(&self.question).copied()
    }

    /// Calls `found` for each occurrence of a term in `text`, from first to last.
    pub(crate) fn find_in(&self, text: &str, found: impl FnMut(Hit)) {
        self.matcher.find_in(text, found);
    }

    /// Whether `text` has no term but those of the subject.
    pub(crate) fn covers(&self, text: &str) -> bool {
        let is_subject = |term| self.all_wanted().any(|(number, role)| number == term && role.is_subject());
        let mut known = 0;
        self.find_in(text, |hit| {
            known += usize::from(is_subject(hit.term) && !matches!(self.terms[hit.term], Term::Exact(_)))
        });
        known >= terms(text).len()
    }
}

static NO_WORDS: LazyLock<WordList> = LazyLock::new(WordList::default);

/// The first line that does not just introduce the next, as "Find the cause of this:" does.
fn headline_of(question: &str) -> &str {
    question.lines().map(str::trim).find(|line| !line.is_empty() && !line.ends_with([':', '：'])).unwrap_or(question)
}

/// The terms of `text`. Those that are new are added to `terms`, whose room is counted from `first_new`.
fn read(text: &str, framing: &WordList, first_new: usize, terms: &mut Vec<Term>) -> Wanted {
    let mut reader = Reader { room: first_new + MAX_NEW_TERMS, terms, wanted: Vec::new() };
    let text = &ungrouped(&Folded::new(text).text);
    reader.add_exact(text);
    // The figures of a version mean nothing apart: 1.45.1 is no answer for 1.45.0.
    let text = tokens(text)
        .filter(|token| is_version(token))
        .fold(text.to_owned(), |text, version| text.replace(version, " "));
    let mut previous = None;
    for run in runs(&text) {
        match run {
            Run::Word(word) => {
                for piece in pieces(word) {
                    let Some(number) = reader.add_word(piece, framing) else { continue };
                    if let Some(previous) = previous.replace(number) {
                        reader.add(Term::Pair(previous, number), Role::Pair);
                    }
                }
            }
            Run::Unspaced(run) => reader.add_unspaced(run, framing),
        }
    }
    reader.wanted
}

/// Identifiers, with the dots between them.
fn tokens(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !is_in_identifier(c) && c != '.').map(|token| token.trim_matches('.'))
}

/// In a text that is all capitals, they tell nothing.
fn acronyms_like_stop_words(text: &str) -> impl Iterator<Item = &str> {
    let has_lower_case = text.contains(char::is_lowercase);
    tokens(text).filter(move |word| has_lower_case && is_acronym_like_a_stop_word(word))
}

pub(crate) fn has_version(text: &str) -> bool {
    tokens(text).any(is_version)
}

fn is_version(token: &str) -> bool {
    token.contains('.') && token.strip_prefix('v').unwrap_or(token).chars().all(|c| c.is_ascii_digit() || c == '.')
}

struct Reader<'a> {
    terms: &'a mut Vec<Term>,
    room: usize,
    wanted: Wanted,
}

impl Reader<'_> {
    fn add(&mut self, term: Term, role: Role) -> Option<usize> {
        let is_same = |known: &Term| match (known, &term) {
            (Term::Word { stem: known, .. }, Term::Word { stem, .. }) => known == stem,
            _ => *known == term,
        };
        let number = self.terms.iter().position(is_same).unwrap_or(self.terms.len());
        if number == self.terms.len() {
            if number == self.room {
                return None;
            }
            self.terms.push(term);
        }
        match self.wanted.iter_mut().find(|(known, _)| *known == number) {
            Some((_, known)) => *known = role.max(*known),
            None => self.wanted.push((number, role)),
        }
        Some(number)
    }

    fn add_word(&mut self, piece: &str, framing: &WordList) -> Option<usize> {
        let mut spelled = String::new();
        lower_into(&mut spelled, piece);
        if is_stop_word(&spelled) {
            return None;
        }
        let role = if framing.holds(&spelled) { Role::Framing } else { Role::Subject };
        self.add(Term::Word { stem: stem(&spelled).into_owned(), spelled }, role)
    }

    fn add_unspaced(&mut self, run: &str, framing: &WordList) {
        let subject = terms_without(run, framing);
        for (term, role) in subject
            .iter()
            .map(|term| (term, Role::Subject))
            .chain(terms(run).iter().map(|term| (term, Role::Character)))
        {
            let mut chars = term.chars();
            chars.next().and_then(|first| self.add(Term::Unspaced(first, chars.next()), role));
        }
        for character in subject.iter().flat_map(|term| term.chars()) {
            self.add(Term::Unspaced(character, None), Role::Character);
        }
    }

    fn add_exact(&mut self, text: &str) {
        let words = tokens(text).flat_map(|token| match is_version(token) {
            true => vec![token.trim_start_matches('v')],
            false => token.split('.').collect(),
        });
        let is_alone = text.trim().chars().all(|c| c.is_ascii_graphic());
        for (position, word) in words.filter(|word| word.contains(char::is_alphanumeric)).enumerate() {
            if is_alone || word.contains('_') || pieces(word).nth(1).is_some() {
                self.add(Term::Exact(word.to_owned()), Role::Identifier);
            } else if position > 0 && word.starts_with(char::is_uppercase) && !is_stop_word(&word.to_lowercase()) {
                self.add(Term::Exact(word.to_owned()), Role::Name);
            }
        }
        for acronym in acronyms_like_stop_words(text) {
            self.add(Term::Exact(acronym.to_owned()), Role::Subject);
        }
    }
}
