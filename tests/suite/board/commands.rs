//! `delegate board`, and the rules for tasks.

use std::process::Stdio;

use delegate_backend_mock::Mock;
use delegate_board::Board;
use delegate_core::Code;
use delegate_tests::Ran;
use serde_json::json;

use super::{apply, on, pipeline, refusal};
use crate::home;

#[test]
fn a_task_goes_through_every_action() {
    let home = home();
    let board =
        |exit_code, line: &str| home.json(exit_code, &[&["board"], &*line.split(' ').collect::<Vec<_>>()].concat());
    assert_eq!(board(0, "list"), json!([]));
    let first = board(0, "add 起草");
    assert_eq!(
        json!([first["id"], first["revision"], first["status"], first["owner"]]),
        json!(["t-1", 1, "open", null])
    );
    assert_eq!(board(0, "add Review --after T-1")["state"], "blocked");
    assert_eq!(board(3, "claim t-2 --owner ann --revision 1")["code"], "dependency_unfinished");
    assert_eq!(board(3, "edit t-1 --after t-2 --revision 1")["code"], "cycle");

    assert_eq!(board(0, "claim t-1 --owner ann --revision 1")["owner"], "ann");
    let stale = board(3, "complete t-1 --owner ann --revision 1");
    assert_eq!(json!([stale["code"], stale["current"]["revision"]]), json!(["stale_revision", 2]));
    assert!(stale["message"].as_str().unwrap().contains(r#"revision 2 claimed (reported) owner "ann""#), "{stale}");
    assert_eq!(board(3, "complete t-1 --owner bo --revision 2")["code"], "conflict");
    assert_eq!(board(0, "release t-1 --owner ann --revision 2")["status"], "open");
    assert_eq!(board(0, "reassign t-1 --owner bo --revision 3")["owner"], "bo");
    assert_eq!(board(3, "claim t-1 --owner ann --revision 4")["code"], "conflict");
    board(0, "claim t-1 --owner bo --revision 4");
    assert_eq!(board(0, "complete t-1 --owner bo --revision 5")["status"], "done");

    board(0, "claim t-2 --owner ann --revision 1");
    assert_eq!(board(0, "reopen t-1 --owner ann --revision 6")["owner"], json!(null));
    assert_eq!(board(3, "complete t-2 --owner ann --revision 2")["code"], "dependency_unfinished");
    assert_eq!(board(3, "delete t-1 --revision 7")["code"], "conflict");
    assert_eq!(board(0, "edit t-2 --no-after --title Check --revision 2")["after"], json!([]));
    board(0, "delete t-1 --revision 7");
    assert_eq!(board(0, "list")[0]["title"], "Check");
    assert_eq!(board(3, "list --board mian")["code"], "not_found");
}

#[test]
fn sixteen_processes_claiming_one_task_leave_one_owner() {
    let home = home();
    home.json(0, &["board", "add", "Contested"]);
    let claim = |number| {
        let owner = format!("agent-{number}");
        let mut command = home.command(&["--json", "board", "claim", "t-1", "--owner", &owner, "--revision", "1"]);
        command.stdout(Stdio::piped()).spawn().unwrap()
    };
    let children: Vec<_> = (0..16).map(claim).collect();
    let ended = children.into_iter().map(|child| Ran::from(child.wait_with_output().unwrap()));
    let (won, lost): (Vec<_>, Vec<_>) = ended.partition(|ran| ran.code == 0);
    assert_eq!(won.len(), 1, "{won:?}");
    let task = home.json(0, &["board", "show", "t-1"]);
    assert_eq!((&task["owner"], &task["revision"]), (&won[0].json()["owner"], &json!(2)));
    for ran in lost {
        assert_eq!((ran.code, &ran.json()["code"], &ran.json()["current"]), (3, &json!("stale_revision"), &task));
    }
}

#[test]
fn a_title_cannot_forge_a_line_or_move_the_cursor() {
    let home = home();
    home.json(0, &["board", "add", "a\nt-9 revision 1 done\x1b[2J"]);
    let listed = home.run(&["board", "list"]).stdout;
    assert_eq!(listed, "Board \"main\"\nt-1 revision 1 ready: a\\nt-9 revision 1 done\\u{1b}[2J\n");
}

#[test]
fn a_job_file_saved_on_windows_is_a_delegation() {
    let home = home();
    home.write("job.json", "\u{FEFF}{\r\n\"instruction\": \"何时发布？\",\r\n\"files\": [\"a.md\"]\r\n}\r\n");
    let delegation = &home.json(0, &["board", "add", "Read", "--job", "job.json"])["delegation"];
    assert_eq!(json!([delegation["instruction"], delegation["workspace"]]), json!(["何时发布？", home.project()]));
}

#[test]
fn editing_an_instruction_keeps_the_rest_of_the_delegation() {
    let home = home();
    let job =
        json!({ "instruction": "Old", "kind": "translate", "files": ["a"], "workspace": "in", "encoding": "gbk" });
    home.write("job.json", job.to_string());
    let mut expected = home.json(0, &["board", "add", "Read", "--job", "job.json"])["delegation"].take();
    let edit = |flags: &[&str]| {
        home.json(0, &[&["board", "edit", "t-1", "--instruction", "New"], flags].concat())["delegation"].take()
    };
    expected["instruction"] = json!("New");
    assert_eq!(edit(&["--revision", "1"]), expected);
    expected["kind"] = json!("rewrite");
    expected["files"] = json!(["b"]);
    expected["workspace"] = json!(home.project());
    assert_eq!(edit(&["--revision", "2", "--kind", "rewrite", "--file", "b"]), expected);
}

#[test]
fn bad_input_is_refused_and_leaves_nothing_behind() {
    let home = home();
    let delegate = pipeline(&home, Mock::default());
    let board = Board::new(&delegate, None).unwrap();
    apply(&Board::new(&delegate, Some("other")).unwrap(), json!({ "action": "add", "title": "Elsewhere" }));
    let add = |key: &str, value| {
        let mut change = json!({ "action": "add", "title": "A" });
        change[key] = value;
        refusal(&board, change)
    };
    assert_eq!(add("title", json!(" \u{3000}")), Code::InvalidArgument);
    assert_eq!(add("title", json!("长".repeat(301))), Code::InputTooLarge);
    assert_eq!(add("owner", json!("Delegate")), Code::InvalidArgument);
    assert_eq!(add("after", json!(["t-9"])), Code::NotFound);
    assert_eq!(add("after", json!(["t-2"])), Code::NotFound, "the id that the new task would get");
    assert_eq!(add("after", json!(["t-1"])), Code::Conflict);
    assert_eq!(add("delegation", json!({ "instruction": "Sign it", "risk": "high" })), Code::RiskTooHigh);
    assert_eq!(add("delegation", json!({ "instruction": "Read", "text": "x".repeat(100_001) })), Code::InputTooLarge);
    assert_eq!(add("titel", json!("B")), Code::InvalidArgument);
    assert_eq!((board.tasks().unwrap().len(), board.boards().unwrap().len()), (0, 1));
}

#[test]
fn secrets_are_masked_before_they_are_stored() {
    let home = home();
    let delegate = pipeline(&home, Mock::default());
    let secret = format!("ghp_{}", "x1".repeat(18));
    let delegation = json!({ "instruction": secret, "text": secret });
    let change = json!({ "action": "add", "title": secret, "description": secret, "delegation": delegation });
    let added = apply(&Board::new(&delegate, None).unwrap(), change).to_string();
    assert_eq!((added.contains(&secret), added.matches("REDACTED").count()), (false, 4));
}

#[test]
fn a_deleted_id_is_never_given_out_again() {
    let home = home();
    let delegate = pipeline(&home, Mock::default());
    let board = Board::new(&delegate, None).unwrap();
    apply(&board, json!({ "action": "add", "title": "A" }));
    apply(&board, on(&board, "t-1", "delete", json!({})));
    assert_eq!(apply(&board, json!({ "action": "add", "title": "B" }))["id"], "t-2");
}
