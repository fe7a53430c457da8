//! The prompt and the reply for new text.

use std::fmt::Write;

use serde_json::json;

use super::marked_texts;
use super::segments::{INTENDED, is_tagged};
use crate::{Assignment, Kind, Passage};

/// Neither form has an example: a small model returns the example as its text.
const WHOLE_FORM: &str = r#"Follow the instruction at the end. Reply with the resulting text itself: no JSON, no preface, no remarks and no marker lines. Copy placeholders that start with [REDACTED- unchanged.

"#;

const SEGMENTS_FORM: &str = r#"The source is a series of segments, each between numbered tags. Follow the instruction at the end for every segment. Reply with all the segments in order, each between its own tags, and nothing else.

"#;

pub(super) fn form(assignment: &Assignment) -> &'static str {
    if is_tagged(assignment) { SEGMENTS_FORM } else { WHOLE_FORM }
}

/// What to do with numbered segments, if that is what the assignment has.
pub(super) fn guidance(assignment: &Assignment) -> Option<String> {
    let passage = assignment.passages.first().filter(|_| is_tagged(assignment))?;
    let mut guidance = String::from(match assignment.kind {
        Kind::Translate => "Translate each segment in full, and move no words from one into another.",
        _ => "Rewrite each segment. Within one you may reshape paragraphs, lists and headings.",
    });
    guidance.push_str(" Keep every figure.");
    if delegate_formats::placeholders(passage.text()).next().is_some() {
        guidance.push_str(
            " A number in braces stands for code, a link or markup: copy each one exactly once, at the right place \
             in your sentence. Where a second one has a slash, keep the pair round the matching words.",
        );
    }
    if !assignment.context.is_empty() {
        let _ = write!(guidance, "\nWhere segments stand, which is not text to work on: {}", json!(assignment.context));
    }
    if !assignment.terms.is_empty() {
        let _ = write!(guidance, "\nUse the same terms as the other parts: {}", json!(assignment.terms));
    }
    if assignment.repair.is_some() {
        let _ = write!(
            guidance,
            "\nOnly if a segment needs no change, or the instruction itself asks for other figures or another \
             length, put {INTENDED} after its closing tag."
        );
    }
    Some(guidance)
}

/// The text without wrapping that the model added. `None` if it has lines of our prompt.
pub(super) fn unwrapped<'a>(assignment: &Assignment, body: &'a str) -> Option<&'a str> {
    let source = assignment.passages.first().map_or("", Passage::text);
    let trimmed = body.trim();
    // Whatever stands outside the tags is dropped later.
    if is_tagged(assignment) && !super::segments::read(body).is_empty() {
        return Some(trimmed);
    }
    let text = if !source.contains("<<<source ")
        && trimmed.starts_with("<<<source ")
        && let (texts, "") = marked_texts(trimmed)
        && let [only] = texts[..]
    {
        only.text
    } else if let Some(inner) = without_fence(assignment, trimmed) {
        inner
    } else {
        body.trim_start_matches(['\r', '\n']).trim_end()
    };
    (!repeats_the_prompt(assignment, text)).then_some(text)
}

/// The inside of a fence that is the whole reply, or that a line such as "Here it is:" introduces.
fn without_fence<'a>(assignment: &Assignment, reply: &'a str) -> Option<&'a str> {
    let (preface, rest) = reply.split_at(reply.find("```")?);
    let (opening, rest) = rest.split_once('\n')?;
    let language = opening.trim_start_matches('`');
    let closing = format!("\n{}", &opening[..opening.len() - language.len()]);
    let (inner, after) = rest.rsplit_once(&closing)?;
    let introduces =
        preface.trim().lines().count() == 1 && preface.trim_end().ends_with([':', '：']) && preface.ends_with('\n');
    let stands_alone = preface.is_empty() && after.is_empty();
    let sources = || assignment.passages.iter().map(Passage::text);
    // A page may have code blocks of its own.
    let is_one_block = !inner.contains(&closing)
        || matches!(language.trim(), "markdown" | "md")
        || inner.matches("```").count() <= sources().map(|source| source.matches("```").count()).sum();
    // What would be cut off may be the source's own text, which has a fence in it.
    let is_a_sources = |line: &str| !line.trim().is_empty() && sources().any(|source| source.contains(line));
    let cuts_a_source = has_fence(assignment)
        && (assignment.kind != Kind::CodeDraft
            || preface.lines().chain(after.lines()).any(is_a_sources)
            || sources().any(|source| source.trim_start().starts_with(opening)));
    ((stands_alone || introduces) && is_one_block && !cuts_a_source).then_some(inner)
}

fn has_fence(assignment: &Assignment) -> bool {
    assignment.passages.iter().any(|source| source.text().contains("```"))
}

/// Whether a draft opens a fence and stops inside it.
pub(super) fn stops_in_a_fence(assignment: &Assignment, reply: &str) -> bool {
    let fences = reply.lines().filter(|line| line.starts_with("```")).count();
    assignment.kind == Kind::CodeDraft
        && fences == 1
        && reply.trim_start().starts_with("```")
        && !has_fence(assignment)
        && !reply.trim_end().ends_with("```")
}

fn repeats_the_prompt(assignment: &Assignment, text: &str) -> bool {
    let given = || assignment.passages.iter().map(Passage::text).chain([assignment.instruction.as_str()]);
    let kind_line = format!("Kind: {}. ", assignment.kind);
    let mut ours = ["<<<source ", "<<<end ", &kind_line].into_iter();
    ours.any(|start| text.lines().any(|line| line.starts_with(start)) && !given().any(|text| text.contains(start)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_draft_loses_its_preface_and_its_outer_fence() {
        let draft = |reply| unwrapped(&Assignment::new(Kind::CodeDraft, "Write it", []), reply).unwrap();
        assert_eq!(draft("Sure! Here is the code:\n\n```py\nx = 1\n```\nIt sets x."), "x = 1");
        assert_eq!(draft("```markdown\n# Use\n```sh\nmake\n```\n```"), "# Use\n```sh\nmake\n```");
        let two_files = "```py\nx = 1\n```\nand\n```py\ny = 2\n```";
        assert_eq!(draft(two_files), two_files);
    }

    #[test]
    fn a_source_with_a_fence_of_its_own_comes_back_whole() {
        let with_example = "\"\"\"Usage:\n\n```\nrun()\n```\n\"\"\"\ndef run(): pass";
        for source in [with_example, "Install it:\n\n```sh\nmake\n```\n\nThen run it.", "```sh\nmake\n```"] {
            let assignment = Assignment::new(Kind::CodeDraft, "Fix it", [("a", source)]);
            assert_eq!(unwrapped(&assignment, source), Some(source));
            assert_eq!(unwrapped(&assignment, &format!("Sure:\n```python\n{source}\n```\nDone.")), Some(source));
            assert_eq!(unwrapped(&assignment, &format!("```python\n{source}\n```")), Some(source));
        }
    }
}
