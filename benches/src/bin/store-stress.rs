//! The slowest ping of a server, and the slowest write of another process, while the store is under strain.
//!
//! The argument is the number of stored results, 100,000 by default. The worker is the mock.

use std::time::{Duration, Instant};

use delegate_benches::{delegate_binary, megabytes, shown, time};
use delegate_tests::{Home, McpClient};
use rusqlite::Connection;
use serde_json::{Value, json};

fn main() {
    let results: u32 = std::env::args().nth(1).map_or(100_000, |count| count.parse().unwrap());
    let home = Home::new(delegate_binary());
    home.configure("mock", "toolsets = ['memory']\ndeadline_seconds = 2")
        .write("a.md", "Backups are encrypted nightly.\n");
    home.json(0, &["run", "Are backups encrypted?", "a.md"]);
    let store = Connection::open(home.store()).unwrap();
    let mut server = home.mcp();
    let task = |instruction| json!({ "instruction": instruction, "kind": "extract", "risk": "low", "files": ["a.md"] });
    println!(
        "| Strain | Reply | Work ends | Slowest ping | Slowest other write | Store after |\n|---|---|---|---|---|---|"
    );

    store.execute_batch("BEGIN IMMEDIATE").unwrap();
    measure("Another process holds the lock", &home, &mut server, ("delegate", task("Locked?")), None);
    store.execute_batch("ROLLBACK").unwrap();

    let copies = "WITH RECURSIVE numbers (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM numbers WHERE n < ?)
        INSERT INTO results (id, created, origin, outcome, serial)
        SELECT 'r-' || lower(hex(randomblob(8))), created, json_set(origin, '$.instruction', 'Are backups encrypted on host' || n),
               json_set(outcome, '$.answer', printf('%.600c', '.')), n + 10
        FROM numbers, results";
    store.execute(copies, [results]).unwrap();
    store.execute("UPDATE counters SET serial = ? + 10", [results]).unwrap();
    let is_indexing = "SELECT 1 FROM memory_progress WHERE serial < (SELECT max(serial) FROM results)
                       UNION ALL SELECT 1 FROM memory_results WHERE entry IS NULL";
    measure("The first `recall`", &home, &mut server, ("recall", json!({ "query": "backups" })), Some(is_indexing));

    store.execute("UPDATE results SET created = 1", []).unwrap();
    let is_expiring = "SELECT 1 FROM results WHERE holds = 0 AND created = 1 UNION ALL SELECT 1 FROM erasures";
    measure("All of them expire", &home, &mut server, ("delegate", task("Expired?")), Some(is_expiring));
}

/// Pings until the call has its reply and `is_working`, a query, finds nothing.
fn measure(strain: &str, home: &Home, server: &mut McpClient, call: (&str, Value), is_working: Option<&str>) {
    let mut other = Connection::open(home.store()).unwrap();
    // It waits for the lock as `delegate` does.
    other
        .busy_handler(Some(|_| {
            std::thread::sleep(Duration::from_millis(2));
            true
        }))
        .unwrap();
    let (started, id) = (Instant::now(), server.begin_call(call.0, call.1));
    let (mut reply, mut slowest_ping, mut slowest_write) = (None, Duration::ZERO, Duration::ZERO);
    while reply.is_none() || is_working.is_some_and(|query| other.prepare(query).unwrap().exists([]).unwrap()) {
        slowest_ping = slowest_ping.max(time(|| server.request("ping", json!({}))));
        if is_working.is_some() {
            slowest_write = slowest_write.max(time(|| other.execute_batch("BEGIN IMMEDIATE; COMMIT").unwrap()));
        }
        reply = reply.or(server.inbox.iter().any(|message| message["id"] == id).then(|| started.elapsed()));
        std::thread::sleep(Duration::from_millis(20));
    }
    let files = std::fs::read_dir(home.store().with_file_name("")).unwrap();
    let size = megabytes(files.filter_map(|file| Some(file.ok()?.metadata().ok()?.len())).sum());
    let times = [reply.unwrap(), started.elapsed(), slowest_ping, slowest_write].map(shown).join(" | ");
    println!("| {strain} | {times} | {size} |");
}
