//! Servers go on answering while the store is locked. The `store-stress` benchmark times that.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Stdio;
use std::time::{Duration, Instant};

use delegate_tests::{FakeCodeBuddy, Home};
use rusqlite::Connection;
use serde_json::{Value, json};

use crate::home;

/// A blocked server would wait ten seconds for the lock.
const AT_ONCE: Duration = Duration::from_secs(3);

fn hold_the_lock(home: &Home) -> Connection {
    let other = Connection::open(home.store()).unwrap();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    other
}

fn keeps_answering(mut ping: impl FnMut()) {
    for _ in 0..20 {
        let started = Instant::now();
        ping();
        assert!(started.elapsed() < AT_ONCE);
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn task(instruction: &str) -> Value {
    json!({ "instruction": instruction, "kind": "extract", "risk": "low", "files": ["a.md"] })
}

#[test]
fn no_tool_that_waits_for_the_lock_holds_up_a_ping_or_a_read() {
    let home = home();
    let grant = format!("[agent_grants]\n'{}' = 'read'", home.project().display());
    home.configure("mock", &format!("toolsets = ['agent', 'memory', 'board']\n{grant}")).write("a.md", "Text.\n");
    FakeCodeBuddy::install(&home, env!("CARGO_BIN_EXE_fake-codebuddy"), "codebuddy");
    let id = crate::memory::id_of(&home.json(0, &["run", "First?", "a.md"]));
    home.json(0, &["board", "add", "Read", "--instruction", "What?", "--file", "a.md"]);
    let mut server = home.mcp();
    let lock = hold_the_lock(&home);
    let mut dry_run = task("Dry?");
    dry_run["dry_run"] = true.into();
    let calls = [
        ("delegate", task("What?")),
        ("delegate", dry_run),
        ("recall", json!({})),
        ("memory", json!({ "action": "remember", "text": "A note." })),
        ("board_update", json!({ "action": "add", "title": "More" })),
        ("board_update", json!({ "action": "run" })),
        ("run_agent", json!({ "prompt": "Look round." })),
    ];
    let waiting = calls.map(|(tool, arguments)| server.begin_call(tool, arguments));
    let reads = [
        ("status", json!({})),
        ("usage", json!({})),
        ("plan", json!({ "instruction": "x", "kind": "extract", "risk": "low" })),
        ("read_result", json!({ "artifact": id })),
        ("board", json!({})),
    ];
    keeps_answering(|| {
        server.request("ping", json!({}));
        reads.iter().for_each(|(tool, arguments)| assert!(!server.call(tool, arguments.clone()).is_error, "{tool}"));
    });
    drop(lock);
    for reply in waiting.map(|id| server.reply(id)) {
        assert!(!reply.text.contains("store_unavailable"), "{reply:?}");
    }
}

#[test]
fn the_deadline_holds_and_calls_can_be_cancelled_under_the_lock() {
    let home = home();
    home.configure("mock", "deadline_seconds = 1\ntoolsets = ['board']\n[workers.mock]\ndelay_ms = 60000");
    home.write("a.md", "Text.\n");
    home.json(0, &["board", "add", "Read", "--instruction", "On the board?", "--file", "a.md"]);
    let mut server = home.mcp();
    let running = [
        server.begin_call("delegate", task("Running?")),
        server.begin_call("board_update", json!({ "action": "run" })),
    ];
    delegate_tests::wait_until("both calls are out", || home.json(0, &["status"])["budget"]["used"] == 2);
    let _lock = hold_the_lock(&home);
    running.into_iter().for_each(|id| server.cancel(id));
    keeps_answering(|| drop(server.request("ping", json!({}))));
    let started = Instant::now();
    assert!(server.call("delegate", task("Late?")).text.contains("deadline_exceeded"));
    assert!(started.elapsed() < AT_ONCE);
}

#[test]
fn the_page_is_served_while_a_change_waits_for_the_lock() {
    let home = home();
    home.json(0, &["board", "add", "First"]);
    let mut server = home.command(&["ui"]).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let link = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let (address, entrance) = link.trim_start_matches("http://").split_once('/').unwrap();
    let send = |request: &str, cookie: &str, body: &str| {
        let mut stream = TcpStream::connect(address).unwrap();
        let headers = format!(
            "Host: {address}\r\nOrigin: http://{address}\r\nCookie: {cookie}\r\nContent-Length: {}",
            body.len()
        );
        write!(stream, "{request} HTTP/1.0\r\n{headers}\r\n\r\n{body}").unwrap();
        stream
    };
    let response = |mut stream: TcpStream| {
        let mut text = String::new();
        stream.read_to_string(&mut text).map(|_| text).unwrap()
    };
    let checks = std::panic::catch_unwind(|| {
        let entered = response(send(&format!("GET /{entrance}"), "", ""));
        let header =
            |name| entered.lines().find_map(|line| line.strip_prefix(name)).unwrap().split(';').next().unwrap();
        let (path, cookie) = (header("location: "), header("set-cookie: "));
        let lock = hold_the_lock(&home);
        let change = send(&format!("POST {path}api/board"), cookie, r#"{"action": "add", "title": "Second"}"#);
        keeps_answering(|| assert!(response(send(&format!("GET {path}api/board"), cookie, "")).contains("First")));
        drop(lock);
        assert!(response(change).contains("t-2"));
    });
    server.kill().and_then(|()| server.wait()).unwrap();
    checks.unwrap();
}
