//! What a prompt asks about: its terms, and how much each says of its subject.

use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;

use delegate_core::display::prefix;
use delegate_search::terms;
use delegate_text::sentences::split;

const NAME_WEIGHT: f32 = 1.5;
const ORDINARY_WEIGHT: f32 = 0.3;

/// Only this much of each end of a prompt is read. The request is there, and pasted material between.
const END_BYTES: usize = 1_000;

/// How many sentences at each end of a prompt are also searched for alone.
const END_SENTENCES: usize = 2;

/// Words that fit any request. A small memory has too few entries to show that they are common.
static ORDINARY: LazyLock<HashSet<String>> = LazyLock::new(|| {
    let words = "add again against already always another anything back bad best better big call change check code \
        come continue create delete different done down else end even every explain file find first fix function get \
        give go good got help here implement instead issue keep kind know last less let like little long look lot \
        make name need new next now number off often ok okay old once one only open out over own part per place \
        please problem project put really remove right run same say see set several show small something start \
        still stop sure take tell thank thing three time try turn two type under until up update use want way well \
        without work write wrong yes yet \
        请 帮 把 给 我 你 它 写 加 改 用 在 和 有 不 再 还 都 就 让 里 上 下 中 个 为 与 对 会 能 要 好 帮我 给我 看看 继续 \
        谢谢 可以 现在 需要 应该 代码 文件 函数 项目 问题 修复 修改 添加 增加 删除 更新 创建 实现 运行 检查 解释 使用 处理 \
        开始 然后 没有 之后 之前 以后 以前 时候 一种 两个 几个 其他 还有 已经 因为 所以 但是 如果 或者 根据 通过 进行 可能 \
        能够 一次 一点 每个";
    terms(words).into_iter().collect()
});

/// Distinct terms, each with its weight before rarity is counted.
#[derive(Debug, PartialEq)]
pub(crate) struct Query(pub BTreeMap<String, f32>);

impl Query {
    pub fn new(text: &str) -> Self {
        let text = ends_of(text);
        let names: HashSet<_> = sentences(&text).flat_map(names_in).flat_map(terms).collect();
        let weighted = terms(&text).into_iter().map(|term| {
            let weight = match (ORDINARY.contains(&term), names.contains(&term)) {
                (true, _) => ORDINARY_WEIGHT,
                (_, true) => NAME_WEIGHT,
                _ => 1.0,
            };
            (term, weight)
        });
        Self(weighted.collect())
    }

    /// The first and last sentences of a text that has several, where a short request may stand among other matter.
    pub fn for_end_sentences(text: &str) -> Vec<Self> {
        let text = ends_of(text);
        let mut sentences: Vec<_> = sentences(&text).collect();
        if sentences.len() > 2 * END_SENTENCES {
            sentences.drain(END_SENTENCES..sentences.len() - END_SENTENCES);
        }
        if sentences.len() > 1 { sentences.into_iter().map(Self::new).collect() } else { Vec::new() }
    }

    /// The weight of this query's terms that occur in `text`.
    pub fn overlap(&self, text: &str) -> f32 {
        let held: HashSet<_> = terms(text).into_iter().collect();
        self.0.iter().filter(|(term, _)| held.contains(*term)).map(|(_, weight)| weight).sum()
    }
}

fn ends_of(text: &str) -> String {
    if text.len() <= 2 * END_BYTES {
        return text.to_owned();
    }
    format!("{}\n{}", prefix(text, END_BYTES), &text[text.ceil_char_boundary(text.len() - END_BYTES)..])
}

fn sentences(text: &str) -> impl Iterator<Item = &str> {
    // Nobody wraps the lines of a prompt, so each stands alone.
    text.lines().flat_map(|line| split(line, false).map(|sentence| &line[sentence.range]))
}

/// Words with a capital that does not merely start the sentence, such as "Redis" and "setState".
fn names_in(sentence: &str) -> impl Iterator<Item = &str> {
    let words = sentence.split(|c: char| !c.is_ascii_alphanumeric()).enumerate();
    words
        .filter(|(position, word)| word.bytes().skip(usize::from(*position == 0)).any(|byte| byte.is_ascii_uppercase()))
        .map(|(_, word)| word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_count_more_and_ordinary_words_less() {
        let weights = [("cach", 1.0), ("fix", ORDINARY_WEIGHT), ("redi", NAME_WEIGHT), ("warm", 1.0)];
        let expected = Query(weights.map(|(term, weight)| (term.to_owned(), weight)).into());
        assert_eq!(Query::new("Fix the Redis cache. Warm it."), expected);
    }

    #[test]
    fn a_long_prompt_is_read_at_its_ends() {
        let prompt = format!("alpha\n{0}middle\n{0}omega", "填充\n".repeat(END_BYTES));
        assert_eq!(Query::new(&prompt).0.keys().collect::<Vec<_>>(), ["alpha", "omega", "填充"]);
        assert_eq!(Query::for_end_sentences(&prompt).last(), Some(&Query::new("omega")));
    }
}
