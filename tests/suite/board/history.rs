//! What the page reads of stored results: their search, their parts and their sources.

use delegate_backend_mock::{Mock, Step};
use delegate_core::{Code, Delegate, Kind, Settings, Task};
use serde_json::json;

use super::{pipeline, revoked, sql};
use crate::home;

#[tokio::test]
async fn the_search_needs_every_word_in_any_case_and_matches_only_content() {
    let home = home();
    let delegate = pipeline(&home, Mock::default());
    for (question, text) in
        [("When?", r#"Ärger in C:\tmp, "100%" sure"#), ("何时终止？", "合同将于三月终止。"), ("When again?", "Soon")]
    {
        delegate.run(&Task::new(Kind::Extract, question).text(text)).await.unwrap();
    }
    let found = |query, from, limit| {
        let history = delegate.history(query, from, limit).unwrap();
        (history.results.into_iter().map(|stored| stored.origin.instruction).collect::<Vec<_>>(), history.older)
    };
    for query in ["äRGER", r"c:\tmp", r#""100%""#, "when sure"] {
        assert_eq!(found(query, None, 9).0, ["When?"], "{query}");
    }
    assert_eq!(found("三月\u{3000}何时", None, 9).0, ["何时终止？"]);
    for query in ["coverage", ".*", "when 三月"] {
        assert!(found(query, None, 9).0.is_empty(), "{query}");
    }
    let (newest, older) = found("when", None, 1);
    assert_eq!((newest, found("when", older, 1)), (vec!["When again?".to_owned()], (vec!["When?".to_owned()], None)));
    sql(&home, "UPDATE results SET created = 0");
    assert!(found("", None, 9).0.is_empty());
    assert_eq!(delegate.history(&"x".repeat(201), None, 9).unwrap_err().code, Code::InvalidArgument);
}

#[tokio::test]
async fn a_result_keeps_the_lines_and_the_fate_of_each_part() {
    let settings = Settings { part_chars: 1_000, ..Settings::default() };
    let worker = Mock::default().then(Step::fault(Code::WorkerFailed).when("Second"));
    let delegate = Delegate::builder(worker).settings(settings).build().unwrap();
    let text = ["First", "Second"].map(|word| format!("{word} {}\n", "word ".repeat(160))).concat();
    let id = delegate.run(&Task::new(Kind::Extract, "What?").text(text)).await.unwrap().id.unwrap();
    // Parts overlap, so the second begins in the first line.
    let span = |end_line| json!([{ "source": "text", "line": 1, "end_line": end_line }]);
    assert_eq!(
        json!(delegate.result(&id).unwrap().origin.parts),
        json!([{ "spans": span(1), "quotes": 1 }, { "spans": span(2), "quotes": 0, "unread": "worker_failed" }])
    );
}

#[tokio::test]
async fn an_earlier_results_file_does_not_take_the_name_of_a_tasks_own() {
    let home = home();
    let delegate = pipeline(&home, Mock::default());
    let mut ids = Vec::new();
    for folder in ["one", "two"] {
        home.write(&format!("{folder}/a.md"), folder);
        let mut task = Task::new(Kind::Extract, "What?").workspace(home.project().join(folder)).file("a.md");
        task.builds_on.clone_from(&ids);
        ids.extend(delegate.run(&task).await.unwrap().id);
    }
    let stored = delegate.result(&ids[1]).unwrap();
    let texts = stored.origin.files.iter().map(|file| delegate.source(&stored, &file.name).unwrap().text);
    assert_eq!(texts.collect::<Vec<_>>(), ["two", "one"]);
}

#[tokio::test]
async fn a_source_is_read_again_masked_and_says_whether_it_changed() {
    let home = home();
    let delegate = pipeline(&home, Mock::default());
    home.write("other.md", "Not part of the result");
    for kind in [Kind::Extract, Kind::Rewrite] {
        home.write("a.md", format!("\u{FEFF}One\r\nghp_{}\r\n", "x1".repeat(18)));
        let task = Task::new(kind, "Go").workspace(home.project()).file("a.md");
        let stored = delegate.result(&delegate.run(&task).await.unwrap().id.unwrap()).unwrap();
        let now =
            || delegate.source(&stored, "a.md").map(|now| json!({ "text": now.text, "changed": now.changed })).unwrap();
        let masked = delegate.source(&stored, "a.md").unwrap().text;
        assert!(masked.starts_with("One\n[REDACTED-") && masked.ends_with("]\n"));
        assert_eq!(now(), json!({ "text": masked, "changed": false }));
        home.write("a.md", "Two\n");
        assert_eq!(now(), json!({ "text": "Two\n", "changed": true }));
        assert_eq!(delegate.source(&stored, "other.md").unwrap_err().code, Code::NotFound);
        assert_eq!(revoked(&home).source(&stored, "a.md").unwrap_err().code, Code::PathNotAllowed);
    }
}
