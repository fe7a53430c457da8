//! An answer that repeats a marked span must pass, and one with a figure changed must not.

use std::ops::Range;

use delegate_backend_mock::Mock;
use delegate_benches::inputs::seeded;
use delegate_benches::runtime;
use delegate_core::{Delegate, Draft, Kind, Task};
use serde_json::Value;

use crate::{Result, share, shows_misses};

const WORDS: [&str; 9] = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
const NUMERALS: [&str; 8] = ["两", "三", "四", "五", "六", "七", "八", "九"];
const SCALES: [(&str, &str); 4] = [(" million", " billion"), (" billion", " million"), ("万", "亿"), ("亿", "万")];

/// Asks each question of a scripted worker, which quotes the span and answers with what it is told to.
pub fn measure(file: &str) -> Result<()> {
    let data: Value = serde_json::from_str(&std::fs::read_to_string(file)?)?;
    let (runtime, mut below) = (runtime(), seeded(1));
    let (mut answers, mut with_figures, mut false_alarms, mut changed, mut caught, mut coincide) = (0, 0, 0, 0, 0, 0);
    for paragraph in list(&data["data"]).flat_map(|article| list(&article["paragraphs"])) {
        let context = paragraph["context"].as_str().ok_or("no context")?;
        for asked in list(&paragraph["qas"]) {
            let (question, answer) = (asked["question"].as_str().ok_or("no question")?, &asked["answers"][0]);
            let span = answer["text"].as_str().ok_or("no answer")?;
            let start = context
                .chars()
                .take(answer["answer_start"].as_u64().ok_or("no start")? as usize)
                .map(char::len_utf8)
                .sum();
            let quote = clause_around(context, start..start + span.len());
            let check = |answer: &str| {
                let draft = Draft::answer(format!("{answer} [1]")).cite("text", quote);
                let delegate = Delegate::builder(Mock::answering(move |_| Ok(draft.clone()))).build()?;
                runtime.block_on(delegate.run(&Task::new(Kind::Extract, question).text(context)))
            };
            let (outcome, changes) = (check(span)?, changes(span, &mut below));
            answers += 1;
            with_figures += usize::from(!changes.is_empty());
            false_alarms += usize::from(!outcome.unsupported.is_empty());
            if !outcome.unsupported.is_empty() && shows_misses() {
                println!("false alarm: {span} | {quote}");
            }
            for (wrong, figure) in changes {
                let is_caught = !check(&wrong)?.unsupported.is_empty();
                let is_elsewhere = format!("{question} {}", outcome.evidence[0].quote).to_lowercase().contains(&figure);
                (changed, caught) = (changed + 1, caught + usize::from(is_caught));
                coincide += usize::from(!is_caught && is_elsewhere);
                if !is_caught && shows_misses() {
                    println!("missed ({is_elsewhere}): {wrong} | {span}");
                }
            }
        }
    }
    println!(
        "{file}: {answers} answers, {with_figures} with a figure; false alarms {}",
        share(false_alarms, with_figures)
    );
    println!(
        "  changed figures caught {}; {coincide} of the rest stand elsewhere in the quote or the question",
        share(caught, changed)
    );
    Ok(())
}

pub fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// The span with the words on each side up to a stop, so that a short span is quoted at its own place.
fn clause_around(context: &str, span: Range<usize>) -> &str {
    let is_stop = |c: char| ";()。；，".contains(c);
    let start = context[..span.start].trim_end_matches(|c| !is_stop(c) && c != '.').len();
    let start = if context[..start].ends_with('.') {
        start - context[..start].split(' ').next_back().map_or(0, str::len)
    } else {
        start
    };
    let start = context[start..span.start].find(". ").map_or(start, |stop| start + stop + 2);
    let rest = &context[span.end..];
    &context[start..span.end + rest.find(is_stop).into_iter().chain(rest.find(". ")).min().unwrap_or(rest.len())]
}

/// The span with one figure changed in each way that applies, and the new figure.
fn changes(span: &str, below: &mut impl FnMut(usize) -> usize) -> Vec<(String, String)> {
    let mut changes = Vec::new();
    let digits: Vec<_> = span.match_indices(|c: char| c.is_ascii_digit()).map(|(at, _)| at).collect();
    if !digits.is_empty() {
        let (at, mut wrong) = (digits[below(digits.len())], span.to_owned());
        wrong.replace_range(at..=at, &((usize::from(span.as_bytes()[at] - b'0') + 1 + below(9)) % 10).to_string());
        let start = wrong[..at].trim_end_matches(|c: char| c.is_ascii_digit()).len();
        changes.push((wrong.clone(), wrong[start..].chars().take_while(char::is_ascii_digit).collect()));
        changes
            .extend((digits[0] == 0 && span.ends_with(['%', '％'])).then(|| (format!("-{span}"), format!("-{span}"))));
        let scale = SCALES
            .iter()
            .find(|(scale, _)| span.split_once(scale).is_some_and(|(before, _)| before.ends_with(char::is_numeric)));
        changes.extend(scale.map(|(scale, other)| (span.replacen(scale, other, 1), (*other).to_owned())));
    }
    let lower = span.to_lowercase();
    let word = WORDS.iter().position(|word| lower.split([' ', '-', '.', ',']).any(|own| own == *word));
    // A numeral inside a longer span is mostly part of a name or a word.
    let numeral = NUMERALS.iter().position(|numeral| span.starts_with(numeral) && span.chars().count() <= 3);
    for (position, words) in [(word, &WORDS[..]), (numeral, &NUMERALS[..])] {
        let Some(position) = position else { continue };
        let other = words[(position + 1 + below(words.len() - 1)) % words.len()];
        changes.push((lower.replacen(words[position], other, 1), other.to_owned()));
    }
    changes
}
