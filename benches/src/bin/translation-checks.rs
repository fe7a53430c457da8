//! How often the checks of a translation raise a false alarm, and how many planted faults they catch.
//!
//! XQuAD's professional translations are played back as the worker's replies. The arguments are the
//! folder with `xquad.LANGUAGE.json`, and then pairs such as `en-zh`. With `--show`, each mistake is printed.
//! With `--alarms`, no fault is planted, which is forty times quicker.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use delegate_backend_mock::Mock;
use delegate_benches::runtime;
use delegate_core::{Delegate, Draft, Kind, Settings, Task};
use serde_json::Value;

/// In each round one paragraph in this many has the fault, so each has it once.
const ROUNDS: usize = 4;

/// Gives the faulty form of a translation, if it can have this fault.
type Fault = fn(&str, &str) -> Option<String>;

const FAULTS: [(&str, Fault); 10] = [
    ("Left out", |_, _| Some(String::new())),
    ("Figure changed", |source, text| {
        change_figure(source, text, |figure| format!("{}", figure.parse::<u64>().unwrap_or(0) + 7))
    }),
    ("Digit lost", |source, text| change_figure(source, text, |figure| figure[..figure.len() - 1].to_owned())),
    ("Figure lost", |source, text| change_figure(source, text, |_| String::new())),
    ("Second half lost", |_, text| Some(text[..text.floor_char_boundary(text.len() / 2)].to_owned())),
    ("Last sentence lost", |_, text| without_last_sentence(text)),
    ("Echo", |source, _| Some(source.to_owned())),
    ("Loop", |_, text| Some(format!("{text}{}", text[text.floor_char_boundary(text.len() - 60)..].repeat(20)))),
    ("Apology", |_, _| Some("I'm sorry, but I can't help with that.".to_owned())),
    ("Chatter", |_, text| Some(format!("Sure! Here is the translation: {text}"))),
];

fn main() {
    let mut arguments: Vec<String> = std::env::args().skip(1).collect();
    let shows = arguments.extract_if(.., |argument| argument == "--show").count() > 0;
    let plants = arguments.extract_if(.., |argument| argument == "--alarms").count() == 0;
    let Some((folder, pairs)) = arguments.split_first() else {
        return eprintln!("Give XQuAD's folder, and pairs such as en-zh.");
    };
    println!("| Languages | False alarms | {} |", FAULTS.map(|(name, _)| name).join(" | "));
    println!("{}|", "|---".repeat(FAULTS.len() + 2));
    for pair in pairs {
        let (from, to) = pair.split_once('-').expect("a pair such as en-zh");
        let [sources, translations] = [from, to].map(|language| paragraphs(folder.as_ref(), language));
        let alarms = flagged(&sources, translations.clone());
        for (index, message) in alarms.iter().filter(|_| shows) {
            eprintln!("False alarm: {message}\n  {}\n  {}", sources[*index], translations[*index]);
        }
        let caught = FAULTS.map(|(name, fault)| {
            // A paragraph that is flagged anyway shows nothing.
            let faulty =
                |index: usize| fault(&sources[index], &translations[index]).filter(|_| !alarms.contains_key(&index));
            let (mut planted, mut caught) = (0, 0);
            for round in (0..ROUNDS).filter(|_| plants) {
                let faults: BTreeMap<_, _> =
                    (round..sources.len()).step_by(ROUNDS).filter_map(|at| Some((at, faulty(at)?))).collect();
                let replies = translations.iter().enumerate().map(|(at, text)| faults.get(&at).unwrap_or(text).clone());
                let found = flagged(&sources, replies.collect());
                for (at, text) in faults.iter().filter(|(at, _)| shows && !found.contains_key(at)) {
                    eprintln!("Missed: {name}\n  {}\n  {text}", sources[*at]);
                }
                planted += faults.len();
                caught += faults.keys().filter(|at| found.contains_key(at)).count();
            }
            format!("{caught}/{planted}")
        });
        println!("| {pair} | {}/{} | {} |", alarms.len(), sources.len(), caught.join(" | "));
    }
}

fn paragraphs(folder: &Path, language: &str) -> Vec<String> {
    let file: Value =
        serde_json::from_slice(&std::fs::read(folder.join(format!("xquad.{language}.json"))).unwrap()).unwrap();
    let paragraphs =
        file["data"].as_array().unwrap().iter().flat_map(|article| article["paragraphs"].as_array().unwrap());
    paragraphs
        .map(|paragraph| {
            paragraph["context"].as_str().unwrap().replace('\u{FEFF}', "").replace('\n', " ").trim().to_owned()
        })
        .collect()
}

/// The first problem of each paragraph, when the worker gives these replies, also when asked for a repair.
fn flagged(sources: &[String], replies: Vec<String>) -> BTreeMap<usize, String> {
    let replies: HashMap<_, _> = sources.iter().cloned().zip(replies).collect();
    let worker = Mock::answering(move |assignment| {
        let segments = assignment.passages[0].text().split("\n\n").map(|segment| {
            let text = &segment[segment.find('>').unwrap() + 1..segment.rfind('<').unwrap()];
            segment.replace(text, replies.get(text).map_or(text, String::as_str))
        });
        Ok(Draft::answer(segments.collect::<Vec<_>>().join("\n\n")))
    });
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("xquad.txt"), sources.join("\n\n")).unwrap();
    let delegate = Delegate::builder(worker).settings(Settings::default()).allow(folder.path()).build().unwrap();
    let task = Task::new(Kind::Translate, "Translate this.").workspace(folder.path()).file("xquad.txt");
    let outcome = runtime().block_on(delegate.run(&task)).unwrap();
    assert!(outcome.unread.is_empty());
    outcome.problems.into_iter().rev().map(|problem| (problem.span.line / 2, problem.message)).collect()
}

/// Changes the middle one of the figures of two or more digits that both texts spell alike.
fn change_figure(source: &str, text: &str, change: fn(&str) -> String) -> Option<String> {
    fn figures(text: &str) -> Vec<&str> {
        text.split(|c: char| !c.is_ascii_digit()).filter(|figure| figure.len() > 1).collect()
    }
    let mut shared = figures(text);
    shared.retain(|figure| figures(source).contains(figure));
    let figure = shared.get(shared.len() / 2)?;
    let at = figure.as_ptr().addr() - text.as_ptr().addr();
    Some([&text[..at], &change(figure), &text[at + figure.len()..]].concat())
}

fn without_last_sentence(text: &str) -> Option<String> {
    let body = &text[..text.floor_char_boundary(text.len() - 20)];
    let end = ["。", ". ", "। "].iter().filter_map(|mark| Some(body.rfind(mark)? + mark.len())).max()?;
    Some(text[..end].to_owned())
}
