//! Whatever the task and however the worker fails, `--out` onto the source loses nothing.
//!
//! The worker puts one word in capitals, or all of a translation. So afterwards the source differs in nothing else.

use std::fs::{self, File};
use std::sync::atomic::{AtomicUsize, Ordering};

use delegate_core::chat::marked_texts;
use delegate_tests::{ModelReply, Ran, ScriptedModel};
use fastrand::Rng;
use serde_json::{Map, json};

const CASES: u64 = 160;
const KINDS: [&str; 9] =
    ["translate", "rewrite", "code_draft", "rows", "translate", "code_draft", "extract", "summarize", "classify"];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    None,
    Error,
    Cut,
    Empty,
    Apology,
    AltersMasks,
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// A worker that fails on every call from this one on.
fn worker(kind: &'static str, fault: Fault, from_call: usize) -> ScriptedModel {
    let calls = AtomicUsize::new(0);
    ScriptedModel::start(move |request| {
        let prompt = request.prompt();
        let source = marked_texts(&prompt).0.first().map_or("", |marked| marked.text);
        let reply = match kind {
            "translate" => source.to_uppercase(),
            "rewrite" | "code_draft" => source.replace("zebra", "ZEBRA"),
            "rows" => {
                let numbers = source.lines().filter_map(|line| line.strip_prefix('[')?.split_once(']'));
                json!({ "rows": numbers.map(|(number, _)| (number.to_owned(), json!("wild"))).collect::<Map<_, _>>() })
                    .to_string()
            }
            _ => ModelReply::obliging_text(&prompt),
        };
        match if calls.fetch_add(1, Ordering::Relaxed) >= from_call { fault } else { Fault::None } {
            Fault::None => ModelReply::text(reply),
            Fault::Error => ModelReply::error(400, "No."),
            Fault::Cut => {
                ModelReply::text(&reply[..reply.floor_char_boundary(reply.len() / 2)]).finish_reason("length")
            }
            Fault::Empty => ModelReply::text(""),
            Fault::Apology => ModelReply::text("I am sorry, but I cannot help with that."),
            Fault::AltersMasks => ModelReply::text(reply.replace("[REDACTED-", "[HIDDEN-")),
        }
    })
}

fn source_text(rng: &mut Rng, is_table: bool) -> String {
    let line_end = pick(rng, &["\n", "\r\n"]);
    let mut lines = Vec::from_iter(is_table.then(|| "id,text".to_owned()));
    for number in 1..=pick(rng, &[3, 8, 60]) {
        let animal = if number == 1 { "zebra" } else { pick(rng, &["zebra", "lion", "café cat"]) };
        let token = if rng.u8(..6) == 0 {
            format!(" with ghp_{}", format!("{}1", rng.lowercase()).repeat(18))
        } else {
            String::new()
        };
        let sentence = format!("The {animal} in pen {number} was fed{token} today.");
        lines.push(if is_table { format!("{number},{sentence}") } else { sentence });
    }
    let gap = line_end.repeat(if is_table { 1 } else { 2 });
    [pick(rng, &["", "", "\u{FEFF}"]), &lines.join(&gap), line_end].concat()
}

/// Runs one case, and gives its kind if the source was replaced.
fn check(seed: u64) -> Option<&'static str> {
    let (rng, home) = (&mut Rng::with_seed(seed), crate::home());
    let kind = pick(rng, &KINDS);
    let faults = [Fault::Error, Fault::Cut, Fault::Empty, Fault::Apology, Fault::AltersMasks];
    let fault = if rng.bool() { Fault::None } else { pick(rng, &faults) };
    let model = worker(kind, fault, rng.usize(..2));
    let settings = format!("part_chars = 1000\n[workers.openai]\nbase_url = '{}'\nmodel = 'm'", model.base_url());
    home.configure("openai", &settings);
    let name = if kind == "rows" { "docs/a.csv" } else { "docs/a.md" };
    let before = source_text(rng, kind == "rows");
    let path = home.write(name, &before);

    let mut task = vec!["--json", "run", "Write the striped animal in capitals"];
    task.extend(match kind {
        "rows" => vec!["--labels", "wild,tame", "--rows"],
        "classify" => vec!["--labels", "wild,tame"],
        _ => vec!["--kind", kind],
    });
    let range = format!("{name}:1-3");
    let named = pick(rng, &[name, "docs", "docs/a.*", &range, "<", "|"]);
    task.extend(Some(named).filter(|named| !["<", "|"].contains(named)));
    if rng.u8(..4) == 0 {
        task.extend(["--search", "zebra"]);
    }
    let is_tree = matches!(kind, "translate" | "rewrite") && ["docs", "docs/a.*"].contains(&named);
    let out = ["--out", if is_tree { "docs" } else { name }, "--force"];
    let is_saved_later = rng.u8(..3) == 0;
    task.extend(out.iter().filter(|_| !is_saved_later));
    let mut ran: Ran = match named {
        "<" => home.command(&task).stdin(File::open(&path).unwrap()).output().unwrap().into(),
        "|" => home.run_with_input(&task, before.as_bytes()),
        _ => home.run(&task),
    };
    if let Some(id) = ran.json()["id"].as_str().filter(|_| is_saved_later) {
        ran = home.run(&[&["--json", "result", id], &out[..]].concat());
    }

    let after = fs::read_to_string(&path).unwrap();
    let case = format!("seed {seed}, {fault:?}: {task:?} {named} {ran:?}");
    assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1, "{case}");
    if after == before {
        return None;
    }
    assert!(matches!(ran.code, 0 | 4), "{case}");
    if kind == "rows" {
        let [old, new] = [&before, &after].map(|table| table.trim_start_matches('\u{FEFF}').lines());
        let without_new_column = new.map(|line| line.rsplit_once(',').unwrap().0);
        assert_eq!(without_new_column.collect::<Vec<_>>(), old.collect::<Vec<_>>(), "{case}");
    } else if kind == "translate" {
        assert_eq!(after.to_uppercase(), before.to_uppercase(), "{case}");
    } else {
        assert_eq!(after.replace("ZEBRA", "zebra"), before, "{case}");
    }
    Some(kind)
}

#[test]
fn saving_onto_the_source_loses_nothing_that_the_worker_was_not_asked_to_change() {
    let replaced: Vec<_> = (0..CASES).filter_map(check).collect();
    for kind in ["translate", "rewrite", "code_draft", "rows"] {
        assert!(replaced.contains(&kind), "refusing everything would pass too, and no {kind} was saved");
    }
}
