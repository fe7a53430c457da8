//! A worker that knows a job's answer, and gives it only when `delegate` has sent it the facts.

use delegate_core::chat::{MarkedText, marked_texts, unchanged};
use delegate_tests::{ModelReply, ScriptedModel};
use serde_json::{Map, Value, json};

use crate::job::Job;

pub fn start(job: &Job) -> ScriptedModel {
    let job = job.clone();
    ScriptedModel::start(move |request| ModelReply::text(reply(&job, &request.prompt())))
}

fn reply(job: &Job, prompt: &str) -> String {
    let (texts, task) = marked_texts(prompt);
    if task.contains("Kind: translate.") {
        // Only the length matters, and the other leads also write a text as long as the source.
        texts.iter().map(|source| unchanged(source.text)).collect::<Vec<_>>().join("\n\n")
    } else if task.contains("Kind: classify.") {
        label_rows(&texts).to_string()
    } else {
        answer(job, &texts).to_string()
    }
}

fn label_rows(texts: &[MarkedText]) -> Value {
    let mut rows = Map::new();
    for line in texts.iter().flat_map(|source| source.text.lines()) {
        let Some((number, row)) = line.strip_prefix('[').and_then(|rest| rest.split_once("] ")) else { continue };
        let is_fault = ["error", "fail"].into_iter().any(|sign| row.to_lowercase().contains(sign));
        rows.insert(number.to_owned(), json!(if is_fault { "fault" } else { "routine" }));
    }
    json!({ "rows": rows })
}

fn answer(job: &Job, texts: &[MarkedText]) -> Value {
    let evidence: Vec<Value> = job.quotes.iter().filter_map(|words| citation(words, texts)).collect();
    let is_shown = |fact: &String| texts.iter().any(|marked| marked.text.contains(fact.as_str()));
    let answer = if job.facts.iter().all(is_shown) {
        Some(job.answer.as_str())
    } else {
        (!evidence.is_empty()).then_some("These sources hold only part of the answer.")
    };
    json!({"answer": answer, "evidence": evidence, "uncertainties": []})
}

fn citation(words: &str, texts: &[MarkedText]) -> Option<Value> {
    texts.iter().filter(|marked| marked.role == "source").find_map(|source| {
        // A line that starts with "# " is delegate's own count of a log's lines.
        let line = source.text.lines().find(|line| line.contains(words) && !line.starts_with("# "))?;
        Some(json!({"source": source.name, "quote": line.trim()}))
    })
}
