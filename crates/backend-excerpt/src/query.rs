//! The terms of an instruction, and where they occur in a text.

use std::collections::HashMap;
use std::sync::LazyLock;

use delegate_core::Kind;

use crate::terms::{Run, WordList, is_unspaced, lower_into, runs, stem, terms, terms_without};

/// Words that say what to do with the sources, and not what to look for.
static REQUEST_WORDS: LazyLock<WordList> = LazyLock::new(|| {
    WordList::new(
        "according brief briefly bullet bullets cite concise content contents describe discuss discussed discusses \
         discussing discussion doc docs document documents everything explain extract file files find gist give \
         highlights important list main mention mentioned mentions overview please point points quote recap \
         regarding said say says sentence sentences short show summaries summarise summarize summary takeaways talk \
         talked talking tell text think thought tldr whole \
         请 请问 帮我 给我 告诉我 总结 概括 概述 摘要 归纳 简要 简述 简单 主要 内容 要点 重点 大意 文件 文档 文章 文本 \
         材料 资料 全文 列出 找出 提取 提到 讨论 所有 全部 讲了 说了",
    )
});

/// The most characters of one word that are compared before it is stemmed.
const PREFIX_BYTES: usize = 2;

/// What an instruction asks about. Terms are known by their number.
#[derive(Default)]
pub(crate) struct Query {
    stems: HashMap<String, usize>,
    /// How the stems start, sorted. Stemming is slow, and most words need none.
    prefixes: Vec<[u8; PREFIX_BYTES]>,
    /// Pairs of unspaced characters, and single ones, sorted.
    pairs: Vec<((char, Option<char>), usize)>,
}

impl Query {
    pub fn new(kind: Kind, instruction: &str) -> Self {
        let mut wanted = terms_without(instruction, &REQUEST_WORDS);
        if wanted.is_empty() && kind == Kind::Extract {
            wanted = terms(instruction);
        }
        wanted.sort_unstable();
        wanted.dedup();
        let mut query = Self::default();
        for (number, term) in wanted.into_iter().enumerate() {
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

    pub fn term_count(&self) -> usize {
        self.stems.len() + self.pairs.len()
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
