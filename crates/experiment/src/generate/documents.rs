//! Writes routine text around a story's sentences.

use fastrand::Rng;

use super::phrasebook::fill;
use super::pick;
use super::story::Story;
use crate::task::Pack;

/// Three to five files with about `size` characters in all.
pub(super) fn write(story: &Story, size: usize, rng: &mut Rng) -> Pack {
    let file_count = rng.usize(3..=5);
    let mut due = story.sentences.iter().peekable();
    let (mut pack, mut written) = (Pack::default(), 0);
    for number in 1..=file_count {
        let mut text = fill(story.genre.heading, &[("number", &number.to_string())]);
        written += text.chars().count();
        let mut left_in_paragraph = 0;
        while written < size * number / file_count || (number == file_count && due.peek().is_some()) {
            let next = due.next_if(|(place, _)| place * size as f64 <= written as f64);
            let sentence = next.map_or_else(|| routine(story, rng), |(_, sentence)| sentence.clone());
            let gap = if left_in_paragraph == 0 { "\n\n" } else { story.book.gap };
            left_in_paragraph = if left_in_paragraph == 0 { rng.usize(2..6) } else { left_in_paragraph - 1 };
            written += gap.len() + sentence.chars().count();
            text.extend([gap, &sentence]);
        }
        pack.files.push((format!("{}-{number}.md", story.genre.file_stem), text + "\n"));
    }
    pack
}

fn routine(story: &Story, rng: &mut Rng) -> String {
    let number = rng.u32(2..100).to_string();
    let slots = [
        ("subject", pick(&story.subjects, rng).as_str()),
        ("attribute", pick(&story.book.attributes, rng).0),
        ("person", *pick(story.book.people, rng)),
        ("thing", *pick(story.genre.things, rng)),
        ("number", &number),
    ];
    fill(pick::<&str>(story.genre.routine, rng), &slots)
}
