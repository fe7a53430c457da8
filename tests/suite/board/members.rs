//! Members, records, requests, binding and the archive.

use delegate_backend_mock::Mock;
use delegate_board::{Board, MemberState, Overview, Selection};
use delegate_core::Code;
use serde_json::json;

use super::{apply, on, pipeline, refusal, sql};
use crate::home;

fn overview(board: &Board) -> Overview {
    board.overview(&Selection::default()).unwrap()
}

#[test]
fn members_form_a_tree_and_a_request_waits_for_the_lead() {
    let home = home();
    let board = |line: &str| home.run(&[&["board"], &*line.split(' ').collect::<Vec<_>>()].concat());
    board("member lead --state running");
    board("member 审阅 --parent lead --group release --state done --text Checked");
    assert!(board("member lead --parent 审阅").stderr.starts_with("refused (cycle)"));
    board("request continue 审阅 --text Again");
    assert!(board("request continue 审阅").stderr.contains("q-1 already asks"));
    let tree = "Board \"main\"\nMember \"lead\" running (reported)\n  \
                Member \"审阅\" done (reported) group \"release\": Checked\n";
    assert_eq!(board("members").stdout, format!("{tree}Pending request q-1 to continue \"审阅\": Again\n"));
    board("resolve q-1 declined --text Enough");
    assert_eq!(board("members").stdout, format!("{tree}Request q-1 to continue \"审阅\", declined: Enough\n"));
    assert_eq!(board("resolve q-1 done").code, 3);
}

#[test]
fn running_goes_stale_after_two_minutes_without_news() {
    let home = home();
    let delegate = pipeline(&home, Mock::default());
    let board = Board::new(&delegate, None).unwrap();
    apply(&board, json!({ "action": "member", "member": "a", "state": "running" }));
    apply(&board, json!({ "action": "member", "member": "b", "state": "done" }));
    let stale = || overview(&board).members.iter().map(|member| member.stale).collect::<Vec<_>>();
    sql(&home, "UPDATE board_members SET news = news - 90000");
    assert_eq!(stale(), [false, false]);
    sql(&home, "UPDATE board_members SET news = news - 30000");
    apply(&board, json!({ "action": "request", "member": "a", "kind": "open" }));
    assert_eq!(stale(), [true, false], "a person's request is no news of the member");
    apply(&board, json!({ "action": "record", "member": "A", "text": "Still at it" }));
    assert_eq!((stale()[0], overview(&board).members[0].state), (false, MemberState::Running));
}

#[test]
fn records_are_bounded_and_say_how_many_were_dropped() {
    let home = home();
    let delegate = pipeline(&home, Mock::default());
    let board = Board::new(&delegate, None).unwrap();
    apply(&board, json!({ "action": "member", "member": "a" }));
    apply(&board, json!({ "action": "message", "member": "a", "text": "Said" }));
    for number in 1..=53 {
        apply(&board, json!({ "action": "record", "member": "a", "text": number.to_string() }));
    }
    let Overview { members, records, .. } = overview(&board);
    assert_eq!((members[0].dropped, records.len()), (3, 51));
    assert_eq!([&*records[0].text, &records[49].text, &records[50].text], ["53", "4", "Said"]);
    let long = json!({ "action": "message", "member": "a", "text": "话".repeat(4_001) });
    assert_eq!(refusal(&board, long), Code::InputTooLarge);
    assert_eq!(refusal(&board, json!({ "action": "member", "member": "delegate" })), Code::InvalidArgument);
}

#[test]
fn rebinding_needs_confirmation_and_keeps_the_old_history_apart() {
    let home = home();
    let delegate = pipeline(&home, Mock::default());
    let [old, new] = ["old", "new"].map(|name| Board::new(&delegate, None).unwrap().within(Some(name)).unwrap());
    apply(&old, json!({ "action": "bind" }));
    apply(&old, json!({ "action": "add", "title": "Stays" }));
    apply(&old, json!({ "action": "member", "member": "a" }));
    apply(&old, json!({ "action": "record", "member": "a", "text": "Old work" }));
    apply(&old, json!({ "action": "request", "member": "a", "kind": "open" }));
    let before = overview(&old);

    assert_eq!(refusal(&new, json!({ "action": "bind" })), Code::ConfirmationRequired);
    assert_eq!(refusal(&new, json!({ "action": "member", "member": "b" })), Code::Conflict);
    apply(&new, json!({ "action": "bind", "confirm": true }));
    apply(&new, json!({ "action": "member", "member": "a" }));
    assert_eq!(refusal(&old, json!({ "action": "record", "member": "a", "text": "Late" })), Code::Conflict);
    assert_eq!(refusal(&new, json!({ "action": "resolve", "id": "q-1", "outcome": "done" })), Code::Conflict);

    let now = overview(&new);
    assert_eq!((&now.tasks, now.records.len(), now.requests.len()), (&before.tasks, 0, 0));
    let then = new.overview(&Selection { conversation: Some(1), ..Selection::default() }).unwrap();
    assert_eq!((then.members, then.records, then.requests), (before.members, before.records, before.requests));
}

#[test]
fn archive_and_restore_lose_nothing_and_touch_no_project_file() {
    let home = home();
    let file = home.write("notes.md", "Untouched");
    let project = || (home.project().read_dir().unwrap().count(), file.metadata().unwrap().modified().unwrap());
    let delegate = pipeline(&home, Mock::default());
    let board = Board::new(&delegate, None).unwrap();
    apply(&board, json!({ "action": "add", "title": "A" }));
    apply(&board, json!({ "action": "member", "member": "a" }));
    apply(&board, json!({ "action": "request", "member": "a", "kind": "open" }));
    let before = (overview(&board), project());

    assert_eq!(home.json(0, &["board", "archive"])["archived"], true);
    assert_eq!(overview(&board).tasks, before.0.tasks);
    for change in [
        json!({ "action": "add", "title": "B" }),
        json!({ "action": "member", "member": "b" }),
        json!({ "action": "resolve", "id": "q-1", "outcome": "done" }),
        on(&board, "t-1", "delete", json!({})),
    ] {
        assert_eq!(refusal(&board, change), Code::Conflict);
    }
    assert_eq!(home.json(3, &["board", "run"])["code"], "conflict");
    home.json(0, &["board", "restore"]);
    assert_eq!((overview(&board), project()), before);
}
