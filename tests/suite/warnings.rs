//! The one list of warnings.

use delegate_backend_mock::Mock;
use delegate_core::{Code, Delegate, Document, Gap, Kind, OutcomeStatus, Place, Reader, Result, Task, report};
use serde_json::json;

use crate::library::recorder;

#[test]
fn the_command_and_the_tool_warn_of_each_mark_in_an_answer() {
    let home = crate::home();
    let quotes = ["The fee is 700 euros", "The term is 30 days", "It renews by itself"];
    let evidence = quotes.map(|quote| json!({ "source": "a.md", "quote": quote }));
    let reply =
        json!({ "answer": "The fee is 700 euros [2]. The term is long [1]. It renews [3].", "evidence": evidence });
    home.script("", json!([{ "reply": reply }])).write("a.md", "The fee is 700 euros.\n\nThe term is 30 days.\n");
    let printed = home.run(&["run", "What are the terms?", "a.md"]).stdout;
    let arguments =
        json!({ "instruction": "What are the terms?", "risk": "low", "files": [home.project().join("a.md")] });
    for text in [printed, home.mcp().call("delegate", arguments).text] {
        assert!(text.contains("\nNo quote found: 1 claim, marked [unverified] in the answer.\n"), "{text}");
        assert!(text.contains("\nNumbers only in another quote: 700"), "{text}");
    }
}

#[test]
fn a_result_that_an_earlier_release_stored_has_the_same_warnings() {
    let stored = |kind: &str| {
        let answer = "It is 5 [1] [only in another quote: 5]. It renews [unverified].";
        let coverage = json!({ "parts": 1, "read": 1, "searched": { "files": 2, "chars": 90, "sent_chars": 9 } });
        serde_json::from_value(json!({ "kind": kind, "answer": answer, "coverage": coverage })).unwrap()
    };
    let labels: Vec<_> = report::warning_list(&stored("extract")).into_iter().map(|warning| warning.label).collect();
    assert_eq!(labels, ["No quote found", "Numbers only in another quote"]);
    assert_eq!(report::warnings(&stored("translate")).count(), 0);
}

/// Gives a line of text, a hidden sheet and a picture.
struct WithGaps;

impl Reader for WithGaps {
    fn reads(&self, name: &str) -> bool {
        name.ends_with(".book")
    }

    fn read(&self, _: &str, _: Vec<u8>) -> Result<Document> {
        let mut document = Document::new("Sales rose.\n\n\n");
        document.gaps.push(Gap { line: 2, place: Some(Place::Named("Salaries".into())), reason: Code::HiddenSheet });
        document.gaps.push(Gap { line: 3, place: Some(Place::Pages(4, 4)), reason: Code::Picture });
        Ok(document)
    }
}

#[tokio::test]
async fn finding_nothing_names_the_hidden_sheets_and_the_pictures() {
    let (home, (mock, _)): (_, (Mock, _)) = (crate::home(), recorder());
    home.write("a.book", "");
    let delegate = Delegate::builder(mock).allow(home.project()).reader(WithGaps).build().unwrap();
    let task = Task::new(Kind::Extract, "Who earns most?").workspace(home.project()).file("a.book");
    let list = task.clone().schema(json!({ "type": "string" }));
    for task in [task.clone(), list, task.clone().search("sales"), task.search("salary")] {
        let outcome = delegate.run(&task).await.unwrap();
        let answer = &outcome.answer;
        assert!(answer.starts_with("Nothing relevant was found") && outcome.status == OutcomeStatus::Partial);
        assert!(answer.contains("a hidden sheet at a.book:2 (Salaries), a picture at a.book:3 (p.4)"), "{answer}");
        let reply = report::outcome(&outcome, 4_000, None);
        assert!(reply.contains("Unread (picture): a.book:3 (p.4) has a picture, which was not read."), "{reply}");
    }
}
