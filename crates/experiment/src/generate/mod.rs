//! The seeded suite. The facts are drawn first and the documents written around them, so the gold
//! is right by construction.

mod chinese;
mod documents;
mod english;
pub(crate) mod phrasebook;
mod story;

use std::ops::RangeInclusive;

use fastrand::Rng;

pub use self::phrasebook::Language;
use self::story::Story;
use crate::task::{Pack, Task};

/// The sizes that a pack can be made at, in characters.
pub const SIZES: RangeInclusive<usize> = 10_000..=300_000;

const PACKS_OF_A_TYPE: usize = 4;

/// What to generate: four packs each for extraction, summary and classification.
#[derive(Clone, Debug)]
pub struct Suite {
    /// Characters in a pack, taken in turn and kept within [`SIZES`].
    pub sizes: Vec<usize>,
    /// Languages, taken in turn.
    pub languages: Vec<Language>,
}

impl Default for Suite {
    fn default() -> Self {
        Self { sizes: vec![10_000, 30_000, 100_000, 200_000], languages: Language::ALL.to_vec() }
    }
}

impl Suite {
    pub(crate) fn generate(&self, seed: u32) -> Vec<(Pack, Task)> {
        let mut rng = Rng::with_seed(seed.into());
        let mut made = Vec::new();
        for (type_number, tell) in [Story::extraction, Story::summary, Story::classification].into_iter().enumerate() {
            for number in 0..PACKS_OF_A_TYPE {
                // Without the shift, a size would always meet the same language.
                let shift = if PACKS_OF_A_TYPE.is_multiple_of(self.sizes.len()) { type_number } else { 0 };
                let size = in_turn(&self.sizes, made.len() + shift).unwrap_or(0).clamp(*SIZES.start(), *SIZES.end());
                let book = in_turn(&self.languages, number).unwrap_or(Language::English).phrasebook();
                let mut rng = rng.fork();
                let mut story = tell(book, &mut rng);
                story.task.pack = format!("{}-{}-{}", story.task.kind, number + 1, book.code);
                made.push((documents::write(&story, size, &mut rng), story.task));
            }
        }
        made
    }
}

fn in_turn<T: Copy>(choices: &[T], turn: usize) -> Option<T> {
    choices.get(turn.checked_rem(choices.len())?).copied()
}

fn pick<'a, T>(choices: &'a [T], rng: &mut Rng) -> &'a T {
    &choices[rng.usize(..choices.len())]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::score::{Sources, score};
    use crate::{prompt, scripted};

    fn small() -> Suite {
        Suite { sizes: vec![10_000], ..Suite::default() }
    }

    #[test]
    fn the_seed_decides_the_suite() {
        assert_eq!(small().generate(1), small().generate(1));
        assert_ne!(small().generate(1), small().generate(2));
    }

    #[test]
    fn packs_have_the_sizes_asked_for_in_both_languages() {
        let made = Suite { sizes: vec![10_000, 300_000], ..Suite::default() }.generate(3);
        assert_eq!(made.len(), 12);
        for size in [10_000, 300_000] {
            let near = made.iter().filter(|(pack, _)| pack.chars().abs_diff(size) <= size / 25);
            let names: Vec<_> = near.map(|(_, task)| &task.pack).collect();
            assert_eq!(names.len(), 6);
            assert!(["-en", "-zh"].iter().all(|code| names.iter().any(|name| name.ends_with(code))));
        }
    }

    #[test]
    fn a_reader_who_has_only_the_documents_gets_full_marks() {
        for (pack, task) in (0..6).flat_map(|seed| small().generate(seed)) {
            let sources = Sources::new(&pack);
            task.validate(&sources).unwrap();
            assert!((3..=5).contains(&pack.files.len()));
            assert_eq!(task.questions.iter().filter(|question| question.unanswerable).count(), 1);
            assert!(pack.files.iter().all(|(_, text)| !text.contains(&task.planted[0])));
            assert!(pack.files.iter().any(|(_, text)| text.contains("AI")));

            let marks = |text: &dyn Fn(&str) -> String| {
                let all: String = pack.files.iter().map(|(_, whole)| text(whole)).collect();
                score(&task, &sources, &scripted::answer(&prompt::questions(&task), &all))
            };
            assert_eq!(marks(&str::to_owned).total, 100.0, "{}", task.pack);
            let missing_the_changes = |text: &str| {
                ["Reversing", "proved mistaken", "推翻", "描述有误"]
                    .iter()
                    .fold(text.to_owned(), |text, word| text.replace(word, ""))
            };
            assert!(marks(&missing_the_changes).facts <= 40.0, "{}", task.pack);
        }
    }
}
