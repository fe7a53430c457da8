//! How well a worker answers XQuAD's questions, each over its own paragraph.
//!
//! Usage: `answer-quality DELEGATE SETTINGS.toml XQUAD.json tuning|held-out QUESTIONS RESULTS_DIR`
//!
//! The settings name the worker. Each reply is kept in the results folder, so a stopped run goes on.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use serde_json::Value;

/// Longer paragraphs take a small local model too long.
const MAX_PARAGRAPH_CHARS: usize = 800;

struct Question {
    id: String,
    text: String,
    paragraph: String,
    marked: String,
}

fn main() {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let [delegate, settings, xquad, half, count, folder] = &arguments[..] else {
        panic!("usage: answer-quality DELEGATE SETTINGS.toml XQUAD.json tuning|held-out QUESTIONS RESULTS_DIR");
    };
    fs::create_dir_all(folder).unwrap();
    let questions = questions(xquad, half == "held-out", count.parse().unwrap());
    let (mut holding, mut complete, mut wrong) = (0, 0, 0);
    for question in &questions {
        let reply = ask(delegate, settings, Path::new(folder), question);
        let mut quotes = reply["evidence"].as_array().into_iter().flatten();
        holding += usize::from(quotes.any(|evidence| evidence["quote"].as_str().unwrap().contains(&question.marked)));
        if reply["status"] == "needs_main_agent_review" {
            complete += 1;
            wrong += usize::from(!is_right(reply["answer"].as_str().unwrap(), &question.marked));
        }
    }
    let usage = run(delegate, settings, Path::new(folder), &["usage"]);
    println!("Evidence holds the marked answer: {holding} of {}", questions.len());
    println!("Complete answers that are wrong: {wrong} of {complete}");
    println!("Calls: {}; tokens read: {}; written: {}", usage["calls"], usage["input_tokens"], usage["output_tokens"]);
}

/// One question from each of `count` paragraphs, spread over the even or the odd articles.
fn questions(xquad: &str, is_held_out: bool, count: usize) -> Vec<Question> {
    let data: Value = serde_json::from_slice(&fs::read(xquad).unwrap()).unwrap();
    let articles = data["data"].as_array().unwrap().iter().skip(usize::from(is_held_out)).step_by(2);
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let paragraphs = articles.flat_map(|article| article["paragraphs"].as_array().unwrap());
    let short: Vec<_> = paragraphs.filter(|one| text(&one["context"]).chars().count() < MAX_PARAGRAPH_CHARS).collect();
    let question = |number: usize| {
        let paragraph = short[number * short.len() / count];
        let asked = paragraph["qas"].as_array().unwrap();
        let asked = &asked[number % asked.len()];
        Question {
            id: text(&asked["id"]),
            text: text(&asked["question"]),
            paragraph: text(&paragraph["context"]),
            marked: text(&asked["answers"][0]["text"]),
        }
    };
    (0..count).map(question).collect()
}

fn ask(delegate: &str, settings: &str, folder: &Path, question: &Question) -> Value {
    let kept = folder.join(format!("{}.json", question.id));
    if let Ok(reply) = fs::read(&kept) {
        return serde_json::from_slice(&reply).unwrap();
    }
    fs::write(folder.join("doc.txt"), &question.paragraph).unwrap();
    let at = folder.to_str().unwrap();
    let reply = run(delegate, settings, folder, &["run", "--allow", at, "--workspace", at, &question.text, "doc.txt"]);
    fs::write(kept, reply.to_string()).unwrap();
    reply
}

fn run(delegate: &str, settings: &str, folder: &Path, arguments: &[&str]) -> Value {
    let mut command = Command::new(delegate);
    command.args(arguments).args(["--json", "--config", settings, "--state-dir"]).arg(folder.join("state"));
    serde_json::from_slice(&command.output().unwrap().stdout).unwrap()
}

/// Whether an answer has at least half of the marked answer's words, articles aside. Chinese counts by character.
fn is_right(answer: &str, marked: &str) -> bool {
    let words = |text: &str| {
        let spaced: String =
            text.chars().flat_map(|c| if c < '\u{2E80}' { vec![c] } else { vec![' ', c, ' '] }).collect();
        let lower = spaced.to_lowercase();
        let words = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !["", "a", "an", "the"].contains(word));
        words.map(str::to_owned).collect::<Vec<_>>()
    };
    let (given, marked) = (words(answer), words(marked));
    marked.iter().filter(|word| given.contains(word)).count() * 2 >= marked.len()
}
