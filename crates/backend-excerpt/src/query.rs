//! The terms of an instruction, and where they occur in a text.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use delegate_core::Kind;

use delegate_search::terms::{Run, WordList, is_unspaced, lower_into, runs, stem, terms, terms_without};

/// Words that frame a request more often than they name its subject.
static FRAMING_WORDS: LazyLock<WordList> = LazyLock::new(|| {
    WordList::new(
        "according agree agreed brief briefly bullet bullets cite concise conclusion conclusions content contents \
         describe disagree discuss discussed discusses discussing discussion doc docs document documents everything \
         explain extract few file files find gist give group happen happened highlights idea ideas important list long \
         made main make occur occurred often meeting meetings mention mentioned mentions notes opinion opinions overview please point points present \
         presentation presentations presenting propose proposed provide quote recap recommend recommended regarding \
         said say says sentence sentences short show suggest suggested summaries summarise summarize summary \
         takeaways talk talked talking team tell text think thought thoughts tldr topics view views whole write \
         请 请问 帮我 给我 告诉我 总结 概括 概述 摘要 归纳 简要 简述 简单 主要 内容 要点 重点 大意 文件 文档 文章 文本 \
         材料 资料 全文 会议 纪要 列出 找出 提取 提到 讨论 所有 全部 讲了 说了 认为 看法",
    )
});

const KEY_POINTS: [&str; 4] = ["key point", "Key point", "key takeaway", "Key takeaway"];

/// The weight of a framing word, or of one character of a Chinese word.
const HINT: f32 = 0.2;

/// How much of a word is compared before it is stemmed.
const PREFIX_BYTES: usize = 2;

/// What an instruction asks about. Terms are known by their number.
#[derive(Default)]
pub(crate) struct Query {
    /// 1 for a term of the subject, and less for a hint, which cannot make a match alone.
    pub weights: Vec<f32>,
    stems: HashMap<String, usize>,
    /// How the stems start, sorted. Stemming is slow, and most words need none.
    prefixes: Vec<[u8; PREFIX_BYTES]>,
    /// Pairs of unspaced characters, and single ones, sorted.
    pairs: Vec<((char, Option<char>), usize)>,
}

impl Query {
    /// The query has no terms for a summary that names no subject.
    pub fn new(kind: Kind, instruction: &str) -> Self {
        // "Key" alone is a subject.
        let mut subject = terms_without(
            &KEY_POINTS.iter().fold(instruction.to_owned(), |text, phrase| text.replace(phrase, "")),
            &FRAMING_WORDS,
        );
        let mut query = Self::default();
        match kind {
            _ if !subject.is_empty() => {}
            Kind::Summarize => return query,
            _ => subject = terms(instruction),
        }
        let characters = subject.iter().flat_map(|term| term.chars()).filter(|c| is_unspaced(*c)).map(String::from);
        let mut weighted: BTreeMap<_, _> = characters.chain(terms(instruction)).map(|hint| (hint, HINT)).collect();
        weighted.extend(subject.into_iter().map(|term| (term, 1.0)));
        for (number, (term, weight)) in weighted.into_iter().enumerate() {
            query.weights.push(weight);
            let mut chars = term.chars();
            if let Some(first) = chars.next().filter(|first| is_unspaced(*first)) {
                query.pairs.push(((first, chars.next()), number));
            } else {
                query.prefixes.push(prefix_of(&term));
                query.stems.insert(term, number);
            }
        }
        query
    }

    /// Whether `text` has no term but those of the subject.
    pub fn covers(&self, text: &str) -> bool {
        terms(text).iter().all(|term| {
            let mut is_subject = false;
            self.find_in(term, |number| is_subject |= self.weights[number] > HINT);
            is_subject
        })
    }

    /// Calls `found` with the number of each term that occurs in `text`, once for each occurrence.
    pub fn find_in(&self, text: &str, mut found: impl FnMut(usize)) {
        let mut lower = String::new();
        for run in runs(text) {
            match run {
                Run::Word(word) => {
                    lower_into(&mut lower, word);
                    if self.prefixes.binary_search(&prefix_of(&lower)).is_ok() {
                        self.stems.get(&*stem(&lower)).into_iter().for_each(|&number| found(number));
                    }
                }
                Run::Unspaced(run) => {
                    let pairs = run.chars().zip(run.chars().skip(1).map(Some));
                    for key in pairs.chain(run.chars().map(|single| (single, None))) {
                        if let Ok(at) = self.pairs.binary_search_by_key(&key, |(pair, _)| *pair) {
                            found(self.pairs[at].1);
                        }
                    }
                }
            }
        }
    }
}

fn prefix_of(word: &str) -> [u8; PREFIX_BYTES] {
    std::array::from_fn(|at| word.as_bytes().get(at).copied().unwrap_or_default())
}
