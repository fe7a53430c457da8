//! How often the prompt hook recalls the right note, and how often it rightly says nothing.
//!
//! XQuAD's paragraphs are the notes. Its articles, and the coding prompts, alternate between a
//! tuning half and a held-out half.

use std::path::Path;

use delegate_benches::memory::{cited, home_with_notes};
use serde_json::Value;

const USAGE: &str = "Usage: memory-quality DATA [--tuning]. DATA holds xquad/xquad.en.json and xquad/xquad.zh.json.";

const CODING_PROMPTS: &str = include_str!("../../data/coding-prompts.txt");

fn main() {
    let data = std::env::args_os().nth(1).expect(USAGE);
    let half = usize::from(std::env::args().all(|argument| argument != "--tuning"));
    println!(
        "| Language | Questions | Right note given | Right note first | Notes given | Coding prompts | Nothing given |"
    );
    println!("|---|---|---|---|---|---|---|");
    for language in ["en", "zh"] {
        let file = std::fs::File::open(Path::new(&data).join(format!("xquad/xquad.{language}.json"))).expect(USAGE);
        let xquad = serde_json::from_str(&delegate_core::files::read_text(file).unwrap()).unwrap();
        let prompts = CODING_PROMPTS.lines().filter(|line| !line.starts_with('#'));
        let prompts = prompts.filter(|line| line.is_ascii() == (language == "en")).skip(half).step_by(2);
        println!("| {language} | {} |", measure(&xquad, half, &prompts.collect::<Vec<_>>()));
    }
}

fn measure(xquad: &Value, half: usize, prompts: &[&str]) -> String {
    let (mut notes, mut questions) = (Vec::new(), Vec::new());
    for (position, article) in xquad["data"].as_array().unwrap().iter().enumerate() {
        for paragraph in article["paragraphs"].as_array().unwrap() {
            let asked = paragraph["qas"].as_array().unwrap().iter().filter(|_| position % 2 == half);
            questions.extend(asked.map(|asked| (asked["question"].as_str().unwrap(), notes.len())));
            notes.push(paragraph["context"].as_str().unwrap());
        }
    }
    let (home, ids) = home_with_notes(notes);
    let (mut given, mut first, mut all) = (0, 0, 0);
    for (number, (question, note)) in questions.iter().enumerate() {
        let cited = cited(&home, &number.to_string(), question);
        given += usize::from(cited.contains(&ids[*note]));
        first += usize::from(cited.first() == Some(&ids[*note]));
        all += cited.len();
    }
    let silent = prompts.iter().filter(|prompt| cited(&home, prompt, prompt).is_empty()).count();
    let (questions, prompts) = (questions.len(), prompts.len());
    let share = |part: usize, whole: usize| format!("{:.1}%", 100.0 * part as f64 / whole as f64);
    let (given, first, silent) = (share(given, questions), share(first, questions), share(silent, prompts));
    format!("{questions} | {given} | {first} | {:.1} | {prompts} | {silent}", all as f64 / questions as f64)
}
