//! SQuAD 1.1 and 2.0: paragraphs with questions whose answers are spans.

use serde::Deserialize;
use serde_json::Value;
use unicode_segmentation::UnicodeSegmentation;

use super::position;
use crate::task::{Fact, Pack, Question, Task};

const FILES: usize = 4;

#[derive(Deserialize)]
pub(super) struct Article {
    paragraphs: Vec<Paragraph>,
}

#[derive(Deserialize)]
struct Paragraph {
    context: String,
    qas: Vec<Asked>,
}

#[derive(Deserialize)]
struct Asked {
    question: String,
    #[serde(default)]
    answers: Vec<Span>,
    #[serde(default)]
    is_impossible: bool,
}

#[derive(Deserialize)]
struct Span {
    text: String,
    /// In characters.
    #[serde(default)]
    answer_start: Value,
}

/// Neighbouring paragraphs, joined into packs of about `size` characters.
pub(super) fn packs(articles: impl Iterator<Item = Article>, size: usize) -> impl Iterator<Item = (Pack, Task)> {
    let mut paragraphs = articles.flat_map(|article| article.paragraphs).peekable();
    std::iter::from_fn(move || {
        paragraphs.peek()?;
        let instruction = "Answer each question with a short phrase from the articles.".to_owned();
        let (mut pack, mut task) =
            (Pack::default(), Task { kind: "extraction".into(), instruction, ..Task::default() });
        let mut written = 0;
        for number in 1..=FILES {
            let mut text = String::new();
            while let Some(Paragraph { context, qas }) = paragraphs.next_if(|_| written < size * number / FILES) {
                written += context.chars().count() + 2;
                text.extend([context.as_str(), "\n\n"]);
                task.questions.extend(qas.into_iter().map(|asked| question(asked, &context)));
            }
            if !text.is_empty() {
                pack.files.push((format!("articles-{number}.md"), text));
            }
        }
        Some((pack, task))
    })
}

fn question(asked: Asked, context: &str) -> Question {
    let mut fact = Fact::default();
    for span in &asked.answers {
        fact.accept.push(span.text.clone());
        // A span that is not in its paragraph stands as its own support, which then fails the check.
        fact.support.push(sentences_around(span, context).unwrap_or(&span.text).to_owned());
    }
    for list in [&mut fact.accept, &mut fact.support] {
        list.sort();
        list.dedup();
    }
    let facts = if asked.is_impossible { Vec::new() } else { vec![fact] };
    Question { ask: asked.question, unanswerable: asked.is_impossible, facts }
}

fn sentences_around<'a>(span: &Span, context: &'a str) -> Option<&'a str> {
    let stated = position(&span.answer_start).and_then(|chars| context.char_indices().nth(chars)).map(|(byte, _)| byte);
    let start = stated.filter(|&byte| context[byte..].starts_with(&span.text)).or_else(|| context.find(&span.text))?;
    let bounds = || context.split_sentence_bound_indices().map(|(at, _)| at);
    let from = bounds().take_while(|&at| at <= start).last()?;
    let to = bounds().find(|&at| at >= start + span.text.len()).unwrap_or(context.len());
    Some(context[from..to].trim())
}
