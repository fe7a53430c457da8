//! The seeded suite. The facts are drawn first and the documents written around them, so the gold
//! is right by construction.

mod chinese;
mod documents;
mod english;
pub(crate) mod phrasebook;
mod story;

use std::ops::RangeInclusive;

use fastrand::Rng;

use self::phrasebook::Phrasebook;
use self::story::Story;
use crate::task::{Pack, Task};

/// The sizes that a pack can be made at, in characters.
const SIZES: RangeInclusive<usize> = 10_000..=300_000;

const PACKS_OF_A_TYPE: usize = 4;

pub(crate) const PHRASEBOOKS: [&Phrasebook; 2] = [&english::PHRASEBOOK, &chinese::PHRASEBOOK];

/// What to generate: four packs each for extraction, summary and classification.
#[derive(Clone, Debug, clap::Args)]
pub struct Suite {
    /// Characters in a pack, from 10k to 300k. Several are taken in turn
    #[arg(long = "size", visible_alias = "sizes", value_name = "CHARS", value_delimiter = ',')]
    #[arg(value_parser = parse_size, default_value = "10k,30k,100k,200k")]
    sizes: Vec<usize>,
    /// Write every pack in one language [default: half in each]
    #[arg(long, value_parser = PHRASEBOOKS.map(|book| book.code))]
    language: Option<String>,
}

pub(crate) fn parse_size(typed: &str) -> Result<usize, String> {
    let digits = typed.trim().replace('_', "");
    let digits = digits.strip_suffix(['k', 'K']).map_or(digits.clone(), |thousands| format!("{thousands}000"));
    let size = digits.parse().ok().filter(|size| SIZES.contains(size));
    size.ok_or_else(|| format!("a size is from {} to {}, written like 100000 or 100k", SIZES.start(), SIZES.end()))
}

impl Suite {
    pub(crate) fn generate(&self, seed: u32) -> Vec<(Pack, Task)> {
        let mut rng = Rng::with_seed(seed.into());
        let chosen_book = PHRASEBOOKS.into_iter().find(|book| self.language.as_deref() == Some(book.code));
        let mut made = Vec::new();
        for (type_number, tell) in [Story::extraction, Story::summary, Story::classification].into_iter().enumerate() {
            for number in 0..PACKS_OF_A_TYPE {
                // Without the shift, a size would always meet the same language.
                let shift = if PACKS_OF_A_TYPE.is_multiple_of(self.sizes.len()) { type_number } else { 0 };
                let size = self.sizes[(made.len() + shift) % self.sizes.len()];
                let book = chosen_book.unwrap_or(PHRASEBOOKS[number % PHRASEBOOKS.len()]);
                let mut rng = rng.fork();
                let mut story = tell(book, &mut rng);
                story.task.pack = format!("{}-{}-{}", story.task.kind, number + 1, book.code);
                made.push((documents::write(&story, size, &mut rng), story.task));
            }
        }
        made
    }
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
        Suite { sizes: vec![10_000], language: None }
    }

    #[test]
    fn the_seed_decides_the_suite() {
        assert_eq!(small().generate(1), small().generate(1));
        assert_ne!(small().generate(1), small().generate(2));
    }

    #[test]
    fn packs_have_the_sizes_asked_for_in_both_languages() {
        let made = Suite { sizes: vec![10_000, 300_000], language: None }.generate(3);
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
