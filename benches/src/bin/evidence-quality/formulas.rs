//! TAT-QA's own derivations, played back as formulas. A right answer must pass, and a changed one must not.

use std::ops::Range;

use delegate_backend_mock::Mock;
use delegate_benches::inputs::seeded;
use delegate_benches::runtime;
use delegate_core::{Delegate, Draft, Formula, Kind, Task};
use delegate_text::arithmetic::work_out;
use serde_json::Value;

use crate::figures::list;
use crate::{Result, share, shows_misses};

pub fn measure(file: &str) -> Result<()> {
    let data: Value = serde_json::from_str(&std::fs::read_to_string(file)?)?;
    let (runtime, mut below) = (runtime(), seeded(1));
    let (mut asked, mut passed, mut changed, mut caught) = (0, 0, [0; 2], [0; 2]);
    for report in list(&data) {
        let text = text_of(report);
        for question in list(&report["questions"]).filter(|question| question["answer_type"] == "arithmetic") {
            let field = |name: &str| question[name].as_str().map_or_else(|| question[name].to_string(), str::to_owned);
            let (formula, value) = (formula_of(&field("derivation"), &field("answer")), field("answer"));
            let unit = match &*field("scale") {
                "percent" => "%".to_owned(),
                scale => format!(" {scale}"),
            };
            let quotes = quotes_for(&formula, &text);
            let is_marked = |formula: &str, value: &str| -> Result<bool> {
                let citations: String = (1..=quotes.len()).map(|number| format!("[{number}]")).collect();
                let mut draft = Draft::answer(format!("It is {value}{unit} {citations}."));
                draft.compute.push(Formula { formula: formula.to_owned(), value: format!("{value}{unit}") });
                let draft = quotes.iter().fold(draft, |draft, quote| draft.cite("text", *quote));
                let delegate = Delegate::builder(Mock::answering(move |_| Ok(draft.clone()))).build()?;
                let outcome = runtime.block_on(delegate.run(&Task::new(Kind::Extract, field("question")).text(&text)));
                Ok(outcome.map_or(true, |outcome| {
                    !outcome.problems.is_empty()
                        || outcome.answer.matches('[').count()
                            > outcome.citations().iter().map(|(_, cited)| cited.len()).sum()
                }))
            };
            asked += 1;
            if is_marked(&formula, &value)? {
                if shows_misses() {
                    println!("false alarm: {formula} = {value}{unit} | {quotes:?}");
                }
                continue;
            }
            passed += 1;

            // With a changed operand the arithmetic is right, so that only the quotes can tell.
            let longest = numbers_in(&formula).into_iter().rev().max_by_key(Range::len).ok_or("no operand")?;
            let other = with_a_digit_changed(&formula, longest, &mut below);
            let is_ratio =
                |own: f64| value.parse().is_ok_and(|stated: f64| (own * 100.0 - stated).abs() < (own - stated).abs());
            let factor = if work_out(&formula).is_ok_and(|own| is_ratio(own.value)) { 100.0 } else { 1.0 };
            let its_value = format!("{:.2}", work_out(&other).map_or(0.0, |own| own.value) * factor);
            let wrong =
                [(formula.clone(), with_a_digit_changed(&value, 0..value.len(), &mut below)), (other, its_value)];
            for (sort, (formula, value)) in wrong.iter().enumerate() {
                let is_caught = is_marked(formula, value)?;
                (changed[sort], caught[sort]) = (changed[sort] + 1, caught[sort] + usize::from(is_caught));
                if !is_caught && shows_misses() {
                    println!("missed: {formula} = {value}{unit} | {quotes:?}");
                }
            }
        }
    }
    println!("{file}: right answers that pass unmarked {}", share(passed, asked));
    println!(
        "  marked: a changed result {}, a changed operand {}",
        share(caught[0], changed[0]),
        share(caught[1], changed[1])
    );
    Ok(())
}

/// The paragraphs, and then the table as Markdown.
fn text_of(report: &Value) -> String {
    let words = |value: &Value| Vec::from_iter(value.as_str().unwrap_or_default().split_whitespace()).join(" ");
    let mut text: String = list(&report["paragraphs"]).map(|paragraph| words(&paragraph["text"]) + "\n\n").collect();
    for (position, row) in list(&report["table"]["table"]).enumerate() {
        text += &format!("| {} |\n", Vec::from_iter(list(row).map(words)).join(" | "));
        if position == 0 {
            text += &format!("|{}\n", "---|".repeat(list(row).count()));
        }
    }
    text
}

/// A derivation without its words. It may write a negative amount as accounts do, which only its answer tells.
fn formula_of(derivation: &str, answer: &str) -> String {
    let plain: String = derivation.chars().filter(|c| !c.is_alphabetic()).collect();
    let mut signed = plain.clone();
    for number in numbers_in(&plain).into_iter().rev() {
        if plain[..number.start].trim_end_matches(['$', ' ']).ends_with('(')
            && plain[number.end..].trim_start_matches(['%', ' ']).starts_with(')')
        {
            signed.insert(number.start, '-');
        }
    }
    let answer: f64 = answer.parse().unwrap_or_default();
    let error = |formula: &str| {
        work_out(formula).map_or(f64::MAX, |own| (own.value - answer).abs().min((own.value * 100.0 - answer).abs()))
    };
    if error(&signed) < error(&plain) { signed } else { plain }
}

/// For each operand, the last line or sentence that has it.
fn quotes_for<'a>(formula: &str, text: &'a str) -> Vec<&'a str> {
    let value_at = |text: &str, number: Range<usize>| text[number].replace(',', "").parse::<f64>().ok();
    let mut quotes = Vec::new();
    for operand in numbers_in(formula).into_iter().map(|number| value_at(formula, number)) {
        let has_it = |piece: &&str| numbers_in(piece).into_iter().any(|number| value_at(piece, number) == operand);
        let quote = text
            .lines()
            .rev()
            .flat_map(|line| line.split_inclusive(if line.starts_with('|') { "\n" } else { ". " }))
            .find(has_it);
        quotes.extend(quote.filter(|quote| !quotes.contains(quote)));
    }
    quotes
}

fn numbers_in(text: &str) -> Vec<Range<usize>> {
    let (mut numbers, mut at) = (Vec::new(), 0);
    while let Some(start) = text[at..].find(|c: char| c.is_ascii_digit()).map(|start| at + start) {
        let run = text[start..].split(|c: char| !c.is_ascii_digit() && c != '.' && c != ',').next().unwrap_or_default();
        at = start + run.trim_end_matches(['.', ',']).len();
        numbers.push(start..at);
    }
    numbers
}

fn with_a_digit_changed(text: &str, within: Range<usize>, below: &mut impl FnMut(usize) -> usize) -> String {
    let digits: Vec<_> = within.filter(|at| text.as_bytes()[*at].is_ascii_digit()).collect();
    let (at, mut changed) = (digits[below(digits.len())], text.to_owned());
    changed.replace_range(at..=at, &((usize::from(text.as_bytes()[at] - b'0') + 1 + below(9)) % 10).to_string());
    changed
}
