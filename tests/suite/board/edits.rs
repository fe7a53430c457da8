//! Edits that must lose nothing and do nothing twice.

use delegate_backend_mock::Mock;
use delegate_board::{Board, Status, report};
use serde_json::{Value, json};

use super::{apply, on, pipeline};
use crate::home;

#[test]
fn a_stale_edit_shows_the_text_that_it_would_erase() {
    let home = home();
    home.json(0, &["board", "add", "Draft", "--instruction", "When?"]);
    home.json(0, &["board", "edit", "t-1", "--revision", "1", "--description", "Theirs", "--instruction", "Why?"]);
    let refusal = |words: &[&str]| {
        home.json(3, &[&["board"], words, &["t-1", "--revision", "1"]].concat())["message"].to_string()
    };
    let shown = |message: String| (message.contains("Theirs"), message.contains("Why?"));
    assert_eq!(shown(refusal(&["edit", "--description", "Mine"])), (true, false));
    assert_eq!(shown(refusal(&["edit", "--instruction", "Who?"])), (false, true));
    assert_eq!(shown(refusal(&["delete"])), (true, true));
    assert_eq!(shown(refusal(&["claim", "--owner", "ann"])), (false, false));
}

#[tokio::test]
async fn a_done_delegation_reopens_when_it_asks_for_something_else() {
    let home = home();
    let delegate = pipeline(&home, Mock::default());
    let board = Board::new(&delegate, None).unwrap();
    let asking = |instruction: &str| json!({ "instruction": instruction, "text": "The launch is in March." });
    apply(&board, json!({ "action": "add", "title": "Ask", "delegation": asking("When?") }));
    assert_eq!(board.run(None, |_| ()).await.unwrap().tasks[0].status, Status::Done);
    let edit = |more: Value| apply(&board, on(&board, "t-1", "edit", more));
    assert_eq!(edit(json!({ "title": "New", "delegation": asking("When?") }))["status"], "done");
    let changed = edit(json!({ "delegation": asking("Why?") }));
    assert_eq!(json!([changed["status"], changed["owner"], changed["result"]]), json!(["open", null, null]));
}

#[tokio::test]
async fn a_run_says_why_it_left_a_delegation() {
    let home = home();
    let delegate = pipeline(&home, Mock::default());
    let board = Board::new(&delegate, None).unwrap();
    let delegation = json!({ "instruction": "When?", "text": "In March." });
    apply(&board, json!({ "action": "add", "title": "Kept", "owner": "ann", "delegation": delegation }));
    apply(&board, json!({ "action": "add", "title": "Later", "after": ["t-1"], "delegation": delegation }));
    let summary = report::run_summary(&board.run(None, |_| ()).await.unwrap());
    assert!(summary.ends_with("Not run: t-1, t-2. t-1 has an owner, \"ann\". t-2 waits for t-1.\n"), "{summary}");
}
