//! XQuAD: short questions, each answered by a span of one paragraph.

use std::ops::Range;

use serde::Deserialize;

use crate::reader::Reader;
use crate::{Half, Result, ratio};

#[derive(Deserialize)]
struct File {
    data: Vec<Article>,
}

#[derive(Deserialize)]
struct Article {
    paragraphs: Vec<Paragraph>,
}

#[derive(Deserialize)]
struct Paragraph {
    context: String,
    qas: Vec<Question>,
}

#[derive(Deserialize)]
struct Question {
    question: String,
    answers: [Answer; 1],
}

#[derive(Deserialize)]
struct Answer {
    /// In characters.
    answer_start: usize,
    text: String,
}

/// Joins all articles into one file, and asks the questions of one half.
pub async fn measure(json: &str, half: Half) -> Result<String> {
    let File { data: articles } = serde_json::from_str(json)?;
    let mut text = String::new();
    let mut cases = Vec::new();
    for (position, article) in articles.iter().enumerate() {
        for Paragraph { context, qas } in &article.paragraphs {
            for Question { question, answers: [answer] } in qas.iter().filter(|_| half.holds(position)) {
                let before: usize = context.chars().take(answer.answer_start).map(char::len_utf8).sum();
                cases.push((question, trimmed(text.len(), context), trimmed(text.len() + before, &answer.text)));
            }
            text += context;
            text += "\n\n";
        }
    }
    let reader = Reader::new(text)?;
    let (mut overlaps, mut answers, mut wholes, mut bytes) = (0, 0, 0, 0);
    for (question, paragraph, answer) in &cases {
        let shown = reader.ask(question).await?;
        overlaps += usize::from(shown.bytes_within(paragraph) > 0);
        answers += usize::from(shown.holds(answer));
        wholes += usize::from(shown.holds(paragraph));
        bytes += shown.bytes();
    }
    let [overlaps, answers, wholes, bytes] = [overlaps, answers, wholes, bytes].map(|sum| ratio(sum, cases.len()));
    Ok(format!(
        "{} questions, overlaps the gold paragraph {overlaps:.3}, contains the answer span {answers:.3}, \
         contains the whole paragraph {wholes:.3}, mean bytes {bytes:.0}",
        cases.len()
    ))
}

/// Where `text` lies without its outer white space and byte-order mark, if it starts at `start`.
fn trimmed(start: usize, text: &str) -> Range<usize> {
    let is_blank = |c: char| c.is_whitespace() || c == '\u{FEFF}';
    start + text.len() - text.trim_start_matches(is_blank).len()..start + text.trim_end_matches(is_blank).len()
}
