//! QMSum: questions about long meetings, each answered by stretches of turns.

use std::collections::BTreeSet;

use serde::Deserialize;

use crate::reader::Reader;
use crate::{Half, Result, ratio};

#[derive(Deserialize)]
struct Meeting {
    meeting_transcripts: Vec<Turn>,
    specific_query_list: Vec<Query>,
}

#[derive(Deserialize)]
struct Turn {
    speaker: String,
    content: String,
}

#[derive(Deserialize)]
struct Query {
    query: String,
    /// The first and the last turn, counting from 0.
    relevant_text_span: Vec<[String; 2]>,
}

/// Writes each meeting of one half as a file with a turn on each line, and asks its questions.
pub async fn measure(json_lines: &str, half: Half) -> Result<String> {
    let (mut questions, mut with_gold, mut gold_bytes, mut bytes, mut shares) = (0, 0, 0, 0, 0.0);
    for (position, meeting) in serde_json::Deserializer::from_str(json_lines).into_iter::<Meeting>().enumerate() {
        let meeting = meeting?;
        if !half.holds(position) {
            continue;
        }
        let mut text = String::new();
        let mut turns = Vec::new();
        for Turn { speaker, content } in &meeting.meeting_transcripts {
            let start = text.len();
            text += &format!("{speaker}: {content}\n");
            turns.push(start..text.len());
        }
        let reader = Reader::new(text)?;
        for Query { query, relevant_text_span } in &meeting.specific_query_list {
            let mut gold_turns = BTreeSet::new();
            for [first, last] in relevant_text_span {
                gold_turns.extend(first.parse::<usize>()?..turns.len().min(last.parse::<usize>()? + 1));
            }
            let shown = reader.ask(query).await?;
            let gold: usize = gold_turns.into_iter().map(|turn| shown.bytes_within(&turns[turn])).sum();
            questions += 1;
            with_gold += usize::from(gold > 0);
            gold_bytes += gold;
            bytes += shown.bytes();
            shares += ratio(gold, shown.bytes());
        }
    }
    Ok(format!(
        "{questions} questions, gold share {:.3} (pooled {:.3}), questions with some gold {:.3}, mean bytes {:.0}",
        shares / questions.max(1) as f64,
        ratio(gold_bytes, bytes),
        ratio(with_gold, questions),
        ratio(bytes, questions)
    ))
}
