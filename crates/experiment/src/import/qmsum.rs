//! QMSum: meetings with queries whose answers are summaries of some turns.

use serde::Deserialize;
use serde_json::Value;

use super::position;
use crate::task::{Fact, Pack, Question, Task};

#[derive(Deserialize)]
pub(super) struct Turn {
    speaker: String,
    content: String,
}

#[derive(Deserialize)]
pub(super) struct Query {
    query: String,
    answer: String,
    /// The first and the last turn, counting from 0, as numbers or as strings.
    #[serde(default)]
    relevant_text_span: Vec<[Value; 2]>,
}

/// One meeting as a pack of one file, with a turn on each line.
pub(super) fn pack(turns: &[Turn], queries: Vec<Query>) -> (Pack, Task) {
    let line = |turn: &Turn| format!("{}: {}\n", turn.speaker, turn.content.trim().replace(['\r', '\n'], " "));
    let lines: Vec<_> = turns.iter().map(line).collect();
    let questions = queries.into_iter().map(|query| {
        // A span outside the meeting gives empty support, which fails the check.
        let support = query.relevant_text_span.iter().map(|span| spoken(&lines, span).unwrap_or_default()).collect();
        let fact = Fact { reference: Some(query.answer), support, ..Fact::default() };
        Question { ask: query.query, unanswerable: false, facts: vec![fact] }
    });
    let task = Task {
        kind: "summary".to_owned(),
        instruction: "Answer each question about the meeting in two to four sentences.".to_owned(),
        questions: questions.filter(|_| !lines.is_empty()).collect(),
        ..Task::default()
    };
    (Pack { files: vec![("meeting.md".to_owned(), lines.concat())], ..Pack::default() }, task)
}

fn spoken(lines: &[String], [first, last]: &[Value; 2]) -> Option<String> {
    let (first, last) = (position(first)?, position(last)?);
    Some(lines.get(first..=last.min(lines.len().checked_sub(1)?))?.concat())
}
