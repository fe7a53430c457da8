//! What a worker says only because it saw one part.

use crate::Outcome;

const ABOUT_A_PART: &[&str] = &[
    "one part",
    "this part",
    "only part",
    "only a part",
    "other part",
    "part of the material",
    " portion",
    "excerpt",
    "this fragment",
    "is visible",
    "are visible",
    "partial view",
    "truncated",
    "cut off",
    "rest of the log",
    "rest of the file",
    "rest of the document",
    "rest of the material",
    "这部分",
    "此部分",
    "本部分",
    "该部分",
    "一部分",
    "其他部分",
    "其余部分",
    "仅部分",
    "片段",
    "节选",
    "截断",
];

/// Whether the sources were divided and every part was read, so that no part's narrow view still matters.
pub(super) fn are_all_parts_read(outcome: &Outcome) -> bool {
    let coverage = outcome.coverage;
    coverage.parts > 1 && coverage.read == coverage.parts && coverage.searched.is_none()
}

/// Drops uncertainties such as "only part of the log is visible" after a complete read.
pub(super) fn drop_about_parts(outcome: &mut Outcome) {
    if are_all_parts_read(outcome) {
        outcome.uncertainties.retain(|uncertainty| {
            let uncertainty = uncertainty.to_lowercase();
            !ABOUT_A_PART.iter().any(|words| uncertainty.contains(words))
        });
    }
}
