//! Puts what logs hold in the order in which a question needs it.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::{Block, Digest, Line, Pattern, Severity};
use crate::terms;

/// Of each severity, this many of the commonest patterns come first, and then the rarest.
const COMMONEST_FIRST: usize = 5;

/// Words that any question about a log may have, and that say nothing of which lines it wants.
const GENERAL_WORDS: &str = "log logs line lines output went wrong often many count happen happened cause problem issue \
    summarize summarise summary error fail failure test run build 日志 错误 失败 原因 问题 多少 总结 测试";

/// A pattern or a block.
#[derive(Clone, Copy, Debug)]
pub enum Finding<'a> {
    /// Lines that repeat, or one that stands alone.
    Pattern(&'a Pattern),
    /// Lines that belong together.
    Block(&'a Block),
}

impl<'a> Finding<'a> {
    /// Its first line.
    pub fn first(self) -> Option<&'a Line> {
        match self {
            Self::Pattern(pattern) => Some(&pattern.first),
            Self::Block(block) => block.first(),
        }
    }

    /// How bad it is.
    pub fn severity(self) -> Severity {
        match self {
            Self::Pattern(pattern) => pattern.severity,
            Self::Block(block) => block.severity,
        }
    }

    fn terms(self) -> Vec<String> {
        match self {
            Self::Pattern(pattern) => {
                let values = pattern.fields.iter().flat_map(|field| &field.values).map(|counted| &counted.value);
                values.chain([&pattern.first.text]).flat_map(|text| terms(text)).collect()
            }
            Self::Block(block) => block.excerpt(1_000).into_iter().flat_map(|line| terms(&line.text)).collect(),
        }
    }
}

impl Digest {
    /// All that it holds, best first for `question`.
    ///
    /// What has the question's own words comes first, then the more severe. Within one severity,
    /// blocks and the commonest patterns take turns, and the other patterns follow, rarest first.
    pub fn ranked(&self, question: &str) -> Vec<Finding<'_>> {
        let is_worth_showing = |pattern: &&Pattern| !pattern.is_inside_blocks || pattern.severity >= Severity::Error;
        let mut patterns: Vec<_> = self.patterns.iter().filter(is_worth_showing).collect();
        patterns.sort_by_key(|pattern| Reverse(pattern.count));

        // A fatal line ranks with the errors, ahead of the rare ones.
        let tier = |severity: Severity| severity.min(Severity::Error);
        let mut placed = Vec::new();
        let mut seen = [0_usize; 5];
        for block in &self.blocks {
            let turn = &mut seen[tier(block.severity) as usize];
            *turn += 1;
            placed.push(((turn.saturating_sub(2), 0), Finding::Block(block)));
        }
        let mut seen = [0_usize; 5];
        for pattern in patterns {
            let turn = &mut seen[tier(pattern.severity) as usize];
            *turn += 1;
            let place = match pattern.severity {
                _ if *turn <= COMMONEST_FIRST && pattern.count > 1 => (*turn, 1),
                Severity::Fatal => (COMMONEST_FIRST, 1 + pattern.count),
                _ => (COMMONEST_FIRST + 1, pattern.count),
            };
            placed.push((place, Finding::Pattern(pattern)));
        }

        let relevance = relevance(question, placed.iter().map(|&(_, finding)| finding));
        let mut order: Vec<_> = relevance.into_iter().zip(placed).collect();
        order.sort_by_key(|&(relevance, (place, finding))| (Reverse((relevance, tier(finding.severity()))), place));
        order.into_iter().map(|(_, (_, finding))| finding).collect()
    }
}

/// For each finding, whether it is among those that best match the question's own words.
fn relevance<'a>(question: &str, findings: impl ExactSizeIterator<Item = Finding<'a>>) -> Vec<bool> {
    let wanted = own_terms(question);
    let total = findings.len();
    if wanted.is_empty() {
        return vec![false; total];
    }
    let mut holders: HashMap<&str, usize> = HashMap::new();
    let mut matches = Vec::with_capacity(total);
    for finding in findings {
        let own = finding.terms();
        // A test that passed says nothing of why another failed, whatever its name.
        let is_routine = finding.severity() == Severity::Routine;
        let found: Vec<&str> =
            wanted.iter().filter(|term| !is_routine && own.contains(term)).map(String::as_str).collect();
        found.iter().for_each(|term| *holders.entry(term).or_default() += 1);
        matches.push(found);
    }
    let rarity = |term: &&str| (1.0 + total as f64 / holders[term] as f64).ln();
    let scores: Vec<f64> = matches.iter().map(|found| found.iter().map(rarity).sum()).collect();
    // A word that many lines happen to have must not push the failures out, so only a few go ahead of them.
    let mut best: Vec<usize> = (0..total).filter(|&at| scores[at] > 0.0).collect();
    best.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    let mut is_relevant = vec![false; total];
    for &at in best.iter().take(COMMONEST_FIRST).filter(|&&at| scores[at] >= scores[best[0]] / 2.0) {
        is_relevant[at] = true;
    }
    is_relevant
}

/// The terms of `question` that say what it is about, each once.
pub(super) fn own_terms(question: &str) -> Vec<String> {
    let mut passed: HashSet<String> = terms(GENERAL_WORDS).into_iter().collect();
    terms(question).into_iter().filter(|term| passed.insert(term.clone())).collect()
}

/// The addresses, ids and quoted phrases that `question` names. The lines that hold them are worth counting.
pub(super) fn named_values(question: &str) -> Vec<&str> {
    let quoted = question.split(['"', '`', '“', '”']).skip(1).step_by(2);
    let words = question.split(|c: char| !c.is_ascii_alphanumeric() && !"._-:/@".contains(c));
    let ids = words
        .map(|word| word.trim_matches(['.', ':', '-']))
        .filter(|word| word.len() >= 5 && word.contains(|c: char| c.is_ascii_digit()));
    let mut named: Vec<&str> = Vec::new();
    for value in quoted.map(str::trim).chain(ids) {
        if value.len() >= 3 && !named.iter().any(|known| known.contains(value)) {
            named.push(value);
        }
    }
    named
}
