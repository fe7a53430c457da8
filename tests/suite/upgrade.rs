//! The settings files and the stores in `fixtures`, each of which its release's binary wrote.

use std::fs;

use delegate_tests::Home;
use rusqlite::Connection;
use serde_json::{Value, json};

use crate::home;

/// The folder in which the fixtures were made.
const PROJECT: &str = "/tmp/fixture-home/project";

const RECALLED: &str = "r-76c5444aae1c0f9b";
const ON_THE_BOARD: &str = "r-2b3ef0ffc9b19b2c";
const PATCH: &str = "r-47d52028efaf22ff";

/// Only the project's path is changed.
fn home_of_release(settings: &str, store: &[u8], format: u32) -> Home {
    let home = home();
    let in_json = json!(home.project()).to_string();
    let project = in_json.trim_matches('"');
    fs::write(home.config(), settings.replace(PROJECT, project)).unwrap();
    fs::create_dir(home.store().parent().unwrap()).unwrap();
    fs::write(home.store(), store).unwrap();
    let store = Connection::open(home.store()).unwrap();
    assert_eq!(store.pragma_query_value(None, "user_version", |row| row.get(0)), Ok(format));
    store.execute("UPDATE results SET origin = replace(origin, ?, ?)", [PROJECT, project]).unwrap();
    if format == 4 {
        store.execute("UPDATE agent_tasks SET details = replace(details, ?, ?)", [PROJECT, project]).unwrap();
    }
    home
}

fn home_of_0_1() -> Home {
    let store = include_bytes!("../fixtures/0.1.0/delegate.sqlite3");
    let home = home_of_release(include_str!("../fixtures/0.1.0/config.toml"), store, 4);
    home.write("ops.md", "Backups are encrypted nightly.\n");
    home.write("合同.md", "合同将于六月终止。\n");
    home.write("a.txt", "old\n");
    home
}

#[test]
fn results_memory_and_the_ledger_are_whole() {
    let home = home_of_0_1();
    assert_eq!(home.json(0, &["result", RECALLED])["evidence"][0]["quote"], "Backups are encrypted nightly.");
    assert_eq!(home.json(0, &["usage", "--days", "36500"])["calls"], 3);
    let settings = home.json(0, &["config", "show"]);
    assert_eq!(
        (&settings["keep_prompts"], &settings["workers"]["codebuddy"]["pass_env"]),
        (&json!(true), &json!(["A", "B"]))
    );

    let in_shop = |arguments: &[&str]| -> Value {
        delegate_tests::Ran::from(home.command(arguments).arg("--json").env("DELEGATE_SCOPE", "shop").output().unwrap())
            .json()
    };
    // The last was not yet indexed.
    for (query, id) in [
        ("invoice", "n-36883836d54fc949"),
        ("parser", "h-44625c818f660a09"),
        ("backups", RECALLED),
        ("合同", ON_THE_BOARD),
    ] {
        let entry = &in_shop(&["recall", query])["entries"][0];
        assert_eq!((&entry["id"], &entry["changed"]), (&json!(id), &Value::Null), "{query}");
    }
    in_shop(&["forget", "n-36883836d54fc949"]);
    assert_eq!(crate::memory::files_holding(&home, "tenant"), [""; 0]);
}

#[test]
fn the_board_and_a_patch_are_whole_and_still_hold_their_results() {
    let home = home_of_0_1();
    let prune = || home.json(0, &["cache", "prune", "--older-than-days", "0"])["results"].clone();
    assert_eq!(prune(), 1);
    let board = home.run(&["board", "list"]).stdout;
    assert!(board.contains(ON_THE_BOARD) && board.contains("Sign it"), "{board}");
    assert!(home.run(&["board", "members"]).stdout.contains("scout"));
    home.json(0, &["result", ON_THE_BOARD]);

    assert!(home.run(&["apply", "--list"]).stdout.contains(PATCH));
    home.json(0, &["apply", PATCH]);
    assert_eq!(fs::read_to_string(home.project().join("a.txt")).unwrap(), "new\n");
    home.json(0, &["board", "delete", "t-2", "--revision", "1"]);
    home.json(0, &["board", "delete", "t-1", "--revision", "3"]);
    assert_eq!(prune(), 2);
}

#[test]
fn what_0_2_stored_can_be_shown_saved_and_recalled() {
    let store = include_bytes!("../fixtures/0.2.0/delegate.sqlite3");
    let home = home_of_release(include_str!("../fixtures/0.2.0/config.toml"), store, 5);
    home.write("ops.md", "# Backups\n\nBackups are encrypted nightly.\n");
    home.write("feedback.csv", "id,note\n1,很好\n2,\"slow, again\"\n");
    home.write("pilot-agreement.docx", include_bytes!("../../examples/documents/pilot-agreement.docx"));
    let saved = |id, name| {
        home.json(0, &["result", id, "--out", name, "--force"]);
        fs::read_to_string(home.project().join(name)).unwrap()
    };
    assert_eq!(saved("r-9a87a2907e78c4e4", "ops.md"), "# Backups\n\nBackups are encrypted nightly.\n");
    assert_eq!(
        saved("r-7de386f4931ec97b", "o.csv"),
        "\u{FEFF}id,note,label\r\n1,很好,bug\r\n2,\"slow, again\",bug\r\n"
    );
    let around = home.run(&["result", "r-dd85f09d12014758", "--quote", "1"]).stdout;
    assert!(around.contains("The pilot starts") && !around.contains("changed"), "{around}");

    assert_eq!(home.json(0, &["usage", "--days", "36500"])["calls"], 2);
    assert!(home.run(&["board", "list"]).stdout.contains("Sign it"));
    let recalled = home.command(&["recall", "invoice"]).env("DELEGATE_SCOPE", "shop").output().unwrap();
    assert!(String::from_utf8_lossy(&recalled.stdout).contains("n-e93cefcc1cc215d8"));
}
