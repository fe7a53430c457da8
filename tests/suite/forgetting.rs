//! `forget` finds a result's repeats, however each was asked.

use delegate_tests::Home;
use serde_json::json;

use crate::home;
use crate::memory::{MEMORY_ON, files_holding, id_of, recall};

const QUESTION: &str = "What is bent?";

/// Asks by the command, by MCP, and by both with other names for the file. Gives the ids.
fn ask_every_way(home: &Home) -> Vec<String> {
    let file = home.write("notes/a.md", "The quillon is bent.\n");
    let mut ids = vec![id_of(&home.json(0, &["run", QUESTION, "notes/a.md"]))];
    let mut server = home.mcp();
    for name in ["notes/a.md", file.to_str().unwrap()] {
        let task = json!({"instruction": QUESTION, "kind": "extract", "risk": "low", "files": [name]});
        let reply = server.call("delegate", task).text;
        let (_, id) = reply.split_once("(r-").unwrap();
        ids.push(format!("r-{}", &id[..16]));
    }
    ids.push(id_of(&home.json(0, &["run", "--workspace", "notes", QUESTION, "a.md"])));
    ids
}

#[test]
fn a_result_goes_with_its_repeats_from_the_other_front_end() {
    for settings in ["", MEMORY_ON] {
        for forgotten in 0..4 {
            let home = home();
            home.configure("mock", settings).write("b.md", "The pommel is bent.\n");
            let other = id_of(&home.json(0, &["run", QUESTION, "b.md"]));
            let ids = ask_every_way(&home);
            if settings == MEMORY_ON {
                assert!(!recall(&home, "quillon").is_empty());
            }
            home.json(0, &["forget", &ids[forgotten]]);
            assert_eq!(files_holding(&home, "quillon"), [""; 0], "{forgotten} {settings}");
            assert!(ids.iter().all(|id| home.json(3, &["result", id])["code"] == "not_found"));
            home.json(0, &["result", &other]);
        }
    }
}

#[test]
fn another_question_or_another_part_of_the_file_is_no_repeat() {
    let home = home();
    home.write("a.md", "The quillon is bent.\n\nThe pommel is bent.\n");
    let ask = |question, file| id_of(&home.json(0, &["run", question, file]));
    let kept = [ask(QUESTION, "a.md:3-3"), ask("What is wrong?", "a.md:1-1")];
    home.json(0, &["forget", &ask(QUESTION, "a.md:1-1")]);
    kept.iter().for_each(|id| drop(home.json(0, &["result", id])));
}
