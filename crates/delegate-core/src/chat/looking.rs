//! The prompt of a question that looks around. Each call's prompt is the one before it and some more, so that a
//! provider's cache of prefixes hits.

use std::fmt::Write;

use super::markers::{code_beginning_with, push_marked};
use super::prompt::{push_repair, with_instruction};
use crate::display::counted;
use crate::{Assignment, Draft, Round};

const FORM: &str = r#"Another agent gave the instruction below, and will act on your reply without opening the sources. You see a map of them, and what has been looked up so far. Reply with one JSON object and nothing else: either looks, or the answer.

To see more, reply {"look": [LOOK, ...]} with up to 8 looks. They run together, so ask at once for all that you may need.
{"grep": "REGEX"} gives the matching lines and their exact count. With "count_by": 1 it counts each value of group 1.
{"name": "load_all"} gives that whole definition or section. Add "read": "src/a.py" to say where.
{"read": "src/a.py:10-80"} or {"read": "report.pdf:p.12"} gives that range.
{"search": "words"} gives the passages that match best. Use the sources' own words and language.
{"outline": "src"} gives a folder's files, or a file's definitions or headings.
{"diff": ["old.md", "new.md"]} gives every difference between two sources. Never compare long texts by eye.
"grep" and "search" also take "in": "a folder or a glob".

To answer, reply with these keys.
- "answer": a few sentences in the language of the instruction, resting on the sources. After each claim put the number of its quote, such as [1]. A change that you propose needs no quote.
- "evidence": the few quotes that the answer turns on. Each has the source's name and 3 to 12 consecutive words, or up to one line of code, copied exactly, without line numbers. Never paraphrase, translate or use an ellipsis in a quote.
- "show": if the agent will have to change or study code, the lines that it needs, the most needed first. We copy them, but only lines that you have seen, so read them before you answer. Opening a file costs the agent far more than spare lines do. So use the room, in this order: the whole definitions to change, or a wide part of a very long one; those that your quotes stand in; then the rest of each short file that must change. Of a long one, add its imports and declarations at the top, and the code round the change. Quote or show another file only if the change cannot be written without it, and tests or docs only if the instruction is about them.
- "compute": only if the answer has a figure that you worked out, [{"formula": "(610 - 500) / 500 * 100", "value": "22"}]. Quote every figure in a formula. We check the arithmetic.
- "uncertainties": what the sources leave open or contradict.
If the sources hold nothing relevant, reply {"answer": null, "evidence": []}.

Example of an answer:
{"answer": "The limit is never reset [1].", "evidence": [{"source": "example/retry.py", "quote": "self.left -= 1"}], "show": ["example/retry.py:10-42"], "uncertainties": []}

"#;

const TABLES: &str = r#" Never count, add up or rank the rows of a table yourself. Reply {"look": [{"sql": "SELECT \"a column\", SUM(\"another\") FROM \"a table\" GROUP BY 1"}]}, and we run it in SQLite over all the rows. Text is compared in any letter case, rowid is a row's position, and titles and totals are left out. Let the query give the very figures of your answer."#;

const COMPUTED: &str = " What a query or a diff gave needs no quote, and the agent sees it too.";

pub(super) fn write_prompt(assignment: &Assignment) -> String {
    let fenced =
        |round: &'_ Round| Vec::from_iter(round.blocks.iter().flat_map(|block| [&*block.name, &*block.text])).concat();
    let mut texts: Vec<String> = assignment.rounds.iter().map(fenced).collect();
    texts.extend(assignment.earlier.clone());
    let code = code_beginning_with(texts.iter().map(String::as_str), 1);
    let mut prompt = FORM.to_owned();
    if let Some(earlier) = &assignment.earlier {
        push_marked(&mut prompt, "earlier", &code, "the result that this follows up", earlier);
    }
    for (position, round) in assignment.rounds.iter().enumerate() {
        if position > 0 {
            prompt.push_str("\n\nYou replied, and this has been looked up since.\n");
        }
        for block in &round.blocks {
            push_marked(&mut prompt, if block.is_source { "source" } else { "look" }, &code, &block.name, &block.text);
        }
        let _ = write!(prompt, "\nKind: {}. {}\n", assignment.kind, guidance(round));
        if position + 1 == assignment.rounds.len() {
            push_repair(&mut prompt, assignment);
        }
        prompt = with_instruction(prompt, &assignment.instruction);
    }
    prompt
}

fn guidance(round: &Round) -> String {
    let all = round.calls_to_read_all.map(|calls| {
        format!(
            " If the instruction needs every part, as a summary or a full list does, or if you cannot tell which words to \
             look for, reply {{\"look\": [{{\"all\": true}}]}}. That takes {calls} calls."
        )
    });
    let next = match round.calls_left {
        0 => "This is the last call, so answer now, from what you have seen.".to_owned(),
        calls
            if !round.has_computed
                && round.blocks.iter().all(|block| !block.is_source)
                && round.calls_to_read_all.is_some() =>
        {
            format!("Choose what to look at. You may look {}.", counted(calls, "time"))
        }
        calls => format!(
            "Answer if you have seen all that is needed. In notes and documents, a later one may reverse an earlier. \
             You may look {}.",
            counted(calls, "more time")
        ),
    };
    let tables = if round.has_tables && round.calls_left > 0 { TABLES } else { "" };
    let computed = if round.has_computed { COMPUTED } else { "" };
    format!(
        "{next}{computed}{tables}{} There is room to show about {} lines.",
        all.unwrap_or_default(),
        round.show_lines
    )
}

/// Takes the numbers that we put before lines, as in `12| `, out of the quotes that a model copied with them.
pub(super) fn drop_line_numbers(draft: &mut Draft) {
    fn unnumbered(line: &str) -> &str {
        let rest = line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
        rest.strip_prefix('|').filter(|_| rest.len() < line.trim_start().len()).unwrap_or(line)
    }
    for citation in &mut draft.evidence {
        let lines: Vec<_> = citation.quote.lines().map(unnumbered).collect();
        citation.quote = lines.join("\n").trim().trim_matches('…').trim().to_owned();
    }
}
