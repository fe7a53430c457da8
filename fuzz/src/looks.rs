//! A worker's looks, and the spans that it asks to show.

use std::sync::{Arc, Mutex};

use delegate_backend_mock::Mock;
use delegate_core::{Draft, Kind, Settings, Task, chat};
use serde_json::{Value, json};

const SECRET: &str = "Marmot7Quill2024";

/// The first line is what a worker puts into some sort of look, and the rest is a source. No call outgrows its room,
/// the secret is never sent, and each shown span is the source's own text at its lines.
pub(crate) fn looks(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let Some((words, source)) = text.split_once('\n').filter(|(words, _)| !words.contains(SECRET)) else { return };
    let (words, source) = (words.to_owned(), format!("password: {SECRET}\n\n{source}"));
    let part_chars = 1_000 + bytes.len() % 7 * 1_000;
    let sort = bytes.len();
    let prompts = Arc::new(Mutex::new(Vec::new()));
    let record = prompts.clone();
    let worker = Mock::answering(move |assignment| {
        record.lock().unwrap().push(chat::write_prompt(assignment));
        let mut draft = Draft::answer("It is there.").cite("text", "password");
        draft.show = vec![words.clone(), format!("text:{words}"), "text".to_owned()];
        if assignment.rounds.len() == 1 {
            // Compiling a pattern is slow under a fuzzer, so each input tries one sort.
            draft.look = Vec::from_iter(all_sorts(&words).into_iter().cycle().nth(sort));
        }
        Ok(draft)
    });
    let task = Task::new(Kind::Extract, "Which password?").text(&source).search("password");
    let Ok(outcome) = crate::run(worker, Settings { part_chars, ..Settings::default() }, &task) else { return };

    let whole = delegate_core::Assignment::new(Kind::Extract, "", [("text", &*source)]).passages.remove(0);
    let lines: Vec<_> = whole.text().split('\n').collect();
    for span in outcome.shown {
        assert!(lines[span.line - 1..span.end_line].join("\n").contains(&span.text));
    }
    for prompt in prompts.lock().unwrap().iter() {
        assert!(prompt.chars().count() < 2 * part_chars + 16_000);
        assert!(source.matches(SECRET).count() > 1 || !prompt.contains(SECRET));
    }
}

fn all_sorts(words: &str) -> Vec<Value> {
    vec![
        serde_json::from_str(words).unwrap_or_default(),
        json!({ "grep": words }),
        json!({ "grep": words, "count_by": 1 }),
        json!({ "grep": ".", "in": words }),
        json!({ "search": words }),
        json!({ "read": format!("text:{words}") }),
        json!({ "name": words }),
        json!({ "outline": words }),
        json!({ "diff": ["text", format!("text:{words}")] }),
    ]
}
