//! A worker that looks for itself.

mod computing;
mod method;
mod property;
mod queries;
mod results;
mod shown;

use std::sync::{Arc, Mutex};

use delegate_backend_mock::Mock;
use delegate_core::chat::{marked_texts, read_reply, write_prompt};
use delegate_core::{Kind, Outcome, Settings, Task};
use serde_json::{Value, json};

use crate::library::{Rig, filler};

const STORE: &str = "\
import json

LIMIT = 3


class Store:
    def load_all(self, path):
        with open(path) as file:
            rows = json.load(file)

        return rows[:LIMIT]

    def save(self, rows):
        self.rows = rows
";

/// A small repository, and a chat model that gives these replies in turn and then finds nothing.
struct Scene {
    rig: Rig,
    prompts: Arc<Mutex<Vec<String>>>,
}

impl Scene {
    fn new(replies: impl Into<Vec<Value>>) -> Self {
        Self::with(replies, |_| ())
    }

    fn with(replies: impl Into<Vec<Value>>, change: impl FnOnce(&mut Settings)) -> Self {
        let (replies, prompts) = (replies.into(), Arc::new(Mutex::new(Vec::new())));
        let record = prompts.clone();
        let mock = Mock::answering(move |assignment| {
            let mut prompts = record.lock().unwrap();
            let reply = replies.get(prompts.len()).cloned().unwrap_or_else(|| json!({ "answer": null }));
            prompts.push(write_prompt(assignment));
            read_reply(assignment, &reply.to_string())
        });
        let rig = Rig::with(mock, change);
        rig.write("src/store.py", STORE);
        rig.write("src/main.py", "from store import Store\nfrom sys import argv\n\nprint(Store().load_all(argv[1]))\n");
        rig.write(
            "docs/guide.md",
            format!("# Guide\n\n## Backups\n\nCopy the file.\n\n## Log\n\n{}", filler(0..1_000)),
        );
        Self { rig, prompts }
    }

    fn task(&self) -> Task {
        Task::new(Kind::Extract, "Why are entries missing?").workspace(self.rig.home.project()).file(".")
    }

    async fn ask(&self) -> Outcome {
        self.rig.delegate.run(&self.task()).await.unwrap()
    }

    fn prompts(&self) -> Vec<String> {
        self.prompts.lock().unwrap().clone()
    }

    /// All that the second call has and the first had not, with no markers.
    fn found(&self) -> String {
        let prompts = self.prompts();
        let (before, after) = (marked_texts(&prompts[0]).0, marked_texts(&prompts[1]).0);
        after[before.len()..].iter().map(|marked| format!("[{}]\n{}\n", marked.name, marked.text)).collect()
    }
}

fn look(looks: Value) -> Value {
    json!({ "look": looks })
}

fn answer(show: Value) -> Value {
    let evidence = [json!({ "source": "src/store.py", "quote": "return rows[:LIMIT]" })];
    json!({ "answer": "They are cut off [1].", "evidence": evidence, "show": show })
}
