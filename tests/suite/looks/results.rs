//! What each look gives.

use delegate_core::report;
use serde_json::{Value, json};

use super::{Scene, answer, look};

async fn found_by(one: Value) -> String {
    let scene = Scene::new([look(json!([one, { "read": "src/store.py:1" }]))]);
    scene.ask().await;
    scene.found().split("[read src/store.py:1]").next().unwrap().to_owned()
}

#[tokio::test]
async fn a_grep_gives_its_count_and_each_line_under_its_definition() {
    let found = found_by(json!({ "grep": "LIMIT", "in": "*.py" })).await;
    let lines = "3| LIMIT = 3\n6| class Store …\n7| def load_all …\n11|         return rows[:LIMIT]\n";
    assert_eq!(
        found,
        format!("[grep \"LIMIT\" in *.py]\n2 matching lines in 1 file, all shown.\n[src/store.py]\n{lines}")
    );
}

#[tokio::test]
async fn a_long_result_is_cut_and_keeps_its_exact_count() {
    let found = found_by(json!({ "grep": "depot" })).await;
    let shown = found.matches("Routine entry").count();
    let told = format!(
        "1000 matching lines in 1 file, of which {shown} are shown.\nNot shown: docs/guide.md ({})",
        1_000 - shown
    );
    assert!((20..200).contains(&shown) && found.contains(&told), "{found}");
}

#[tokio::test]
async fn the_values_of_a_group_are_counted() {
    let found = found_by(json!({ "grep": r"^(from|import) ", "count_by": 1 })).await;
    assert!(found.contains("2 values in 3 matches. Their exact counts:\n2 from\n1 import\n"), "{found}");
}

#[tokio::test]
async fn a_name_gives_its_whole_definition_or_section() {
    for asked in [json!({ "name": "load_all" }), json!({ "read": "store.py", "name": "Store.load_all()" })] {
        let found = found_by(asked).await;
        assert!(
            found.contains("src/store.py:7-11\n") && found.ends_with("11|         return rows[:LIMIT]\n"),
            "{found}"
        );
        assert!(!found.contains("main.py"), "{found}");
    }
    let found = found_by(json!({ "name": "backups" })).await;
    assert!(found.contains("Copy the file.") && !found.contains("Routine"), "{found}");
}

#[tokio::test]
async fn a_range_an_outline_and_a_search_give_what_they_name() {
    for (asked, expected) in [
        (json!({ "read": r".\src\main.py:2-2" }), "[src/main.py]\n2| from sys import argv\n"),
        (json!({ "outline": "src" }), "2 files.\nsrc/: main.py, store.py\n"),
        (json!({ "outline": "src/store.py" }), " 6-14 class Store\n  7-11 def load_all\n  13-14 def save\n"),
        (json!({ "search": "copy a backup" }), "Copy the file."),
    ] {
        let found = found_by(asked).await;
        assert!(found.contains(expected), "{found}");
    }
}

#[tokio::test]
async fn a_look_that_is_refused_or_finds_nothing_says_why() {
    for (asked, why) in [
        (json!({ "grep": "load_all(" }), "unclosed group"),
        (json!({ "grep": "limit" }), "Letter case counts"),
        (json!({ "grep": "a", "count_by": 2 }), "0 groups"),
        (json!({ "grep": "a", "in": "lib" }), "\"lib\" is not among the sources"),
        (json!({ "read": "../config.toml" }), "is not among the sources"),
        (json!({ "read": "src/main.py:90-99" }), "4 lines"),
        (json!({ "name": "load_some" }), "No definition or heading"),
        (json!({ "run": "ls" }), "A look is one of"),
        (json!({ "read": 7 }), "takes one text"),
    ] {
        let found = found_by(asked).await;
        assert!(found.contains(why), "{found}");
    }
}

#[tokio::test]
async fn only_eight_looks_are_carried_out_at_once() {
    let looks: Vec<_> = (1..=11).map(|line| json!({ "read": format!("src/store.py:{line}") })).collect();
    let scene = Scene::new([look(json!(looks))]);
    assert_eq!(scene.ask().await.looks.len(), 8);
    assert!(scene.found().contains("[3 further looks]\nOnly the first 8"));
}

#[tokio::test]
async fn the_reply_states_how_many_matches_each_grep_had() {
    let scene = Scene::new([look(json!([{ "grep": "LIMIT" }, { "grep": "depot" }])), answer(json!([]))]);
    let outcome = scene.ask().await;
    let [all_read, cut] = &outcome.coverage.matches[..] else { panic!("{outcome:?}") };
    let lines = json!({ "src/store.py": [3, 11] });
    let expected = json!({ "pattern": "LIMIT", "grep": true, "found": 2, "read": 2, "lines": lines, "unread_in": [] });
    assert_eq!((json!(all_read), cut.found, &*cut.unread_in[0]), (expected, 1_000, "docs/guide.md"));
    let reply = report::outcome(&outcome, 12_000, None);
    assert!(reply.contains("counted by us and all read: 2 of /LIMIT/.\n"), "{reply}");
    assert!(reply.contains(&format!("Not read: {} of 1000 ", 1_000 - cut.read)), "{reply}");
}

#[test]
fn progress_names_each_look() {
    let home = crate::home();
    let looks = look(json!([{ "grep": "LIMIT" }, { "name": "save" }, { "outline": "." }]));
    home.script("", json!([{ "reply": looks }, { "delay_ms": 600_000 }])).write("store.py", super::STORE);
    let mut client = home.mcp();
    let arguments = json!({ "instruction": "Why?", "risk": "low", "files": [home.project()], "search": ["rows"] });
    client.begin("tools/call", json!({ "name": "delegate", "arguments": arguments, "_meta": { "progressToken": 1 } }));
    let numbers = ["grep \"LIMIT\"", "name save", "outline ."].map(|title| {
        client.receive(|message| message["params"]["message"] == title)["params"]["progress"].as_f64().unwrap()
    });
    assert!(numbers.is_sorted_by(|earlier, later| earlier < later));
}

#[tokio::test]
async fn a_password_that_is_a_file_s_name_is_masked_in_the_map_and_in_what_is_found() {
    let scene = Scene::new([look(json!([{ "grep": "needle" }, { "outline": "src" }]))]);
    scene.rig.write("src/login.py", "password = \"Zq8vTr4kLm2xWp\"\n");
    scene.rig.write("src/Zq8vTr4kLm2xWp.txt", "needle\n");
    scene.ask().await;
    assert!(scene.found().contains("1| needle") && !scene.prompts().concat().contains("Zq8vTr4"), "{}", scene.found());
}

#[tokio::test]
async fn only_an_unreadable_file_that_could_hold_a_match_makes_the_result_partial() {
    for (pattern, is_partial) in [("LIMIT", false), ("LIMIT|发布", true)] {
        let scene = Scene::new([look(json!([{ "grep": pattern }])), super::answer(json!([]))]);
        scene.rig.write("src/old.py", b"# \xb7\xa2\xb2\xbc\nx = 1\n");
        scene.rig.write("fixtures/missing-entries.zip", b"PK\x03\x04\0\0");
        let outcome = scene.ask().await;
        assert_eq!(outcome.status == delegate_core::OutcomeStatus::Partial, is_partial, "{outcome:?}");
    }
}

#[test]
fn a_match_in_the_script_of_a_page_is_pointed_out() {
    let home = crate::home();
    home.write("a.py", "track(1)\n");
    home.write("b.html", "<html><body><p>Hello</p><script>\ntrack(2)\n</script></body></html>\n");
    let answer = json!({ "answer": "Once.", "evidence": [{ "source": "a.py", "quote": "track(1)" }] });
    let steps = json!([
        { "when": "Is it kept?", "reply": { "rows": { "1": "yes" } } },
        { "when": "1 matching line", "reply": answer },
        { "reply": look(json!([{ "grep": "track" }])) },
    ]);
    home.script("", steps);
    let each = home.json(4, &["run", "Is it kept?", "a.py", "b.html", "--each-match", "track"]);
    assert_eq!((&each["coverage"]["each"]["total"], &each["problems"][0]["source"]), (&json!(1), &json!("b.html")));
    let asked = home.json(0, &["run", "Who tracks?", "a.py", "b.html", "--search", "track"]);
    assert!(asked["notes"].to_string().contains("set `raw`"), "{asked}");
}
