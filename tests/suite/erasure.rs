//! Deleted means deleted: no byte stays in the state folder.

use std::fs;
use std::sync::atomic::{AtomicBool, Ordering};

use delegate_tests::{Home, McpClient, wait_until};
use rusqlite::Connection;
use serde_json::json;

use crate::home;
use crate::memory::{files_holding, id_of, remember};

const NOWHERE: [&str; 0] = [];

fn ask(server: &mut McpClient, text: &str) {
    let reply =
        server.call("delegate", json!({ "instruction": "What?", "kind": "extract", "risk": "low", "text": text }));
    assert!(reply.text.contains(text), "{reply:?}");
}

/// A running server, whose log holds the word `quillon` many times, and a cached file that holds it too.
fn server_with_history(home: &Home) -> McpClient {
    let mut server = home.mcp();
    (0..40).for_each(|number| ask(&mut server, &format!("The quillon {number} is bent.")));
    let folder = home.store().with_file_name("cache").join("texts");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("a"), "quillon").unwrap();
    assert!(files_holding(home, "quillon").iter().any(|file| file.ends_with("-wal")));
    server
}

fn shift_times(home: &Home, days: i64) {
    let shift = |table| format!("UPDATE {table} SET created = created + {days} * 86400000;");
    Connection::open(home.store()).unwrap().execute_batch(&(shift("results") + &shift("cache"))).unwrap();
}

#[test]
fn pruning_erases_all_beside_a_server_and_with_the_clock_set_back() {
    let home = home();
    let mut server = server_with_history(&home);
    let note = remember(&home, "Notes stay.");
    shift_times(&home, 400);
    assert_eq!(home.json(0, &["cache", "prune", "--older-than-days", "0"])["results"], 40);
    assert_eq!(files_holding(&home, "quillon"), NOWHERE);
    assert_eq!(crate::memory::recall(&home, ""), [note]);
    ask(&mut server, "The server goes on.");
}

#[test]
fn expiry_erases_in_a_server_and_in_a_command() {
    for is_in_server in [true, false] {
        let home = home();
        let mut server = server_with_history(&home);
        shift_times(&home, -31);
        let file = fs::File::options().write(true).open(home.store().with_file_name("cache").join("texts").join("a"));
        file.unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
        if is_in_server {
            ask(&mut server, "A new task.");
            wait_until("the server has erased them", || files_holding(&home, "quillon").is_empty());
        } else {
            home.json(0, &["run", "--text", "A new task.", "What?"]);
            assert_eq!(files_holding(&home, "quillon"), NOWHERE);
        }
        assert_ne!(files_holding(&home, "A new task."), NOWHERE);
    }
}

#[test]
fn any_result_can_be_forgotten_with_its_repeats_and_drafts() {
    let home = home();
    let run = |kind, text| id_of(&home.json(0, &["run", "--kind", kind, "--text", text, "Do it"]));
    for kind in ["translate", "extract"] {
        let other = run(kind, "Another text.");
        run(kind, "The quillon is bent.");
        // The repeat is made from the cache, after the clock was set back.
        shift_times(&home, 2);
        home.json(0, &["forget", &run(kind, "The quillon is bent.")]);
        assert_eq!(files_holding(&home, "quillon"), NOWHERE, "{kind}");
        home.json(0, &["result", &other]);
    }
    assert_eq!(home.json(3, &["forget", "r-0123456789abcdef"])["code"], "not_found");
}

#[test]
fn forgetting_waits_for_two_busy_servers() {
    let home = home();
    home.configure("mock", "daily_call_limit = 1000000");
    let notes: Vec<_> = (0..10).map(|number| remember(&home, &format!("Codeword quillon{number}"))).collect();
    let is_done = AtomicBool::new(false);
    let runs = std::thread::scope(|scope| {
        for name in ["One", "Two"] {
            let (mut server, is_done) = (home.mcp(), &is_done);
            scope.spawn(move || {
                let numbers = (0..).take_while(|_| !is_done.load(Ordering::Relaxed));
                numbers.for_each(|number| ask(&mut server, &format!("{name} is at {number}.")));
            });
        }
        let runs: Vec<_> = notes.iter().map(|id| home.run(&["forget", id])).collect();
        is_done.store(true, Ordering::Relaxed);
        runs
    });
    assert!(runs.iter().all(|ran| ran.code == 0), "{runs:?}");
    assert_eq!(files_holding(&home, "quillon"), NOWHERE);
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "mounts a small file system, which needs root"]
fn a_full_disk_does_not_stop_erasing() {
    const SCRIPT: &str = r#"set -e
        export DELEGATE_STATE_DIR=$PWD/disk/state
        mount -t tmpfs -o size=24m none disk
        "$0" status > /dev/null
        if [ "$1" = server ]; then { cat greeting; sleep 60; } | "$0" mcp > greeted & until grep -q '"id":2' greeted; do sleep 0.1; done; fi
        for n in 1 2 3 4 5 6; do id=$("$0" run --json --kind translate "Round $n" a.md | sed -n 's/.*"id": "\(.*\)".*/\1/p'); done
        grep -rq quillon disk
        fill() { cat /dev/zero >> disk/ballast 2> /dev/null || true; }
        fill; "$0" forget "$id"
        fill; "$0" cache prune --older-than-days 0
        ! grep -rl quillon disk"#;
    for beside in ["nothing", "server"] {
        let home = home();
        fs::create_dir(home.project().join("disk")).unwrap();
        home.write("a.md", (0..3_000).map(|line| format!("The quillon {line} is bent.\n\n")).collect::<String>());
        let client = json!({ "name": "tests", "version": "1" });
        let params = json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client });
        let initialize = json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params });
        let usage = json!({ "jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": { "name": "usage" } });
        home.write("greeting", format!("{initialize}\n{usage}\n"));
        let mut command = home.program("unshare");
        // The server ends with the namespace's first process.
        command.env("PATH", "/usr/bin:/bin").args(["--mount", "--pid", "--fork", "sh", "-c", SCRIPT]);
        let ran = delegate_tests::Ran::from(command.arg(home.binary()).arg(beside).output().unwrap());
        assert!(ran.code == 0 && ran.stdout.contains("Deleted 5 results"), "beside {beside}: {ran:?}");
    }
}
