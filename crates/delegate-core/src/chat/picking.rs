//! The repair request in which a model picks sentences by number, and so has nothing to copy.

use std::fmt::Write;

use serde_json::{Value, json};

use super::markers::{code_for, push_marked};
use super::prompt::with_instruction;
use crate::{Assignment, Citation, Draft};

const FORM: &str = "An earlier reply to the instruction at the end did not quote the sources exactly. \
These are the nearest sentences that the sources really have.\n\n";

pub(super) fn write_prompt(assignment: &Assignment, earlier_answer: &str) -> String {
    let code = code_for(assignment.passages.iter().flat_map(|passage| [passage.name(), passage.text()]));
    let mut prompt = FORM.to_owned();
    let mut numbers = 1..;
    for of_source in assignment.passages.chunk_by(|one, other| one.name() == other.name()) {
        let lines: Vec<_> = of_source
            .iter()
            .zip(&mut numbers)
            .map(|(sentence, number)| format!("[{number}] {}", sentence.text()))
            .collect();
        push_marked(&mut prompt, "source", &code, of_source[0].name(), &lines.join("\n"));
    }
    let _ = write!(
        prompt,
        "\nThe earlier answer was: {}\n\
         Reply with one JSON object and nothing else.\n\
         - \"answer\": that answer, corrected if the sentences say otherwise. null if none of them answers.\n\
         - \"evidence\": a list with the number of each sentence that states the answer.\n",
        json!(earlier_answer),
    );
    with_instruction(prompt, &assignment.instruction)
}

/// Replaces each number in the reply's evidence with its sentence. Quotes stay as they are.
pub(super) fn read_picks(assignment: &Assignment, evidence: &[Value], draft: &mut Draft) {
    for (given, citation) in evidence.iter().zip(&mut draft.evidence) {
        let named = ["number", "sentence", "quote", "source"].iter().find_map(|key| number_in(given.get(key)?));
        let Some(number) = number_in(given).or(named) else { continue };
        let Some(sentence) = assignment.passages.get(number.wrapping_sub(1)) else { continue };
        *citation = Citation { offset: Some(0), ..Citation::new(sentence.name(), sentence.text()) };
        // In an answer, a number in brackets would be taken for that of a quote.
        draft.answer = draft.answer.take().map(|answer| answer.replace(&format!(" [{number}]"), ""));
    }
}

/// 2, for `2`, `"2"`, `[2]` and `"[2] The sentence"`.
fn number_in(value: &Value) -> Option<usize> {
    match value {
        Value::Number(number) => number.as_u64()?.try_into().ok(),
        Value::Array(values) => number_in(values.first()?),
        Value::String(text) => {
            let in_brackets = text.trim().strip_prefix('[').and_then(|rest| rest.split_once(']'));
            in_brackets.map_or(text.trim(), |(number, _)| number).parse().ok()
        }
        _ => None,
    }
}
