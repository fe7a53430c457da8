//! Project memory through the commands and the MCP tools.

use std::fs;
use std::path::Path;

use delegate_backend_excerpt::Excerpt;
use delegate_core::{Delegate, Kind, Store, Task};
use delegate_memory::{Memory, Scope};
use delegate_tests::{Home, Ran};
use rusqlite::Connection;
use serde_json::{Value, json};

use crate::home;
use crate::http::HttpServer;

pub const MEMORY_ON: &str = "toolsets = ['memory']";

#[track_caller]
pub fn remember(home: &Home, text: &str) -> String {
    id_of(&home.json(0, &["remember", text]))
}

#[track_caller]
pub fn id_of(printed: &Value) -> String {
    printed["id"].as_str().unwrap().to_owned()
}

#[track_caller]
fn ids_in(recalled: &Value) -> Vec<String> {
    recalled["entries"].as_array().unwrap().iter().map(id_of).collect()
}

#[track_caller]
pub fn recall(home: &Home, query: &str) -> Vec<String> {
    ids_in(&home.json(0, &["recall", query]))
}

/// Delegates a question about `ops.md` to a worker with a prose answer of its own.
pub fn ask_about_backups(home: &Home) -> String {
    home.write("ops.md", "# Operations\n\nBackups are encrypted nightly.\n");
    let evidence = json!([{ "source": "ops.md", "quote": "are encrypted" }]);
    home.script(
        MEMORY_ON,
        json!([{ "when": "ops", "reply": { "answer": "Yes, says Wrenfield.", "evidence": evidence } }]),
    );
    id_of(&home.json(0, &["run", "Are the ops backups encrypted?", "ops.md"]))
}

/// The files in the state folder that hold these bytes.
pub fn files_holding(home: &Home, text: &str) -> Vec<String> {
    let (mut to_visit, mut holding) = (vec![home.store().with_file_name("")], Vec::new());
    while let Some(path) = to_visit.pop() {
        to_visit.extend(fs::read_dir(&path).into_iter().flatten().flatten().map(|entry| entry.path()));
        if fs::read(&path).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(text)) {
            holding.push(path.display().to_string());
        }
    }
    holding
}

fn library(home: &Home) -> Delegate {
    let store = Store::open(home.store().parent().unwrap()).unwrap();
    Delegate::builder(Excerpt::default()).allow(home.project()).store(store).build().unwrap()
}

#[test]
fn notes_are_found_in_both_languages_and_outlive_the_cache() {
    let home = home();
    let english = remember(&home, "Invoices are numbered separately for each tenant.");
    let chinese = remember(&home, "生产数据库每周日凌晨备份。");
    home.json(0, &["cache", "prune", "--older-than-days", "0"]);
    assert_eq!(recall(&home, "invoice numbering"), [&*english]);
    assert_eq!(recall(&home, "数据库什么时候备份？"), [&*chinese]);
    assert_eq!(recall(&home, &format!("[{}]", english.to_uppercase())), [&*english]);
    assert_eq!(recall(&home, ""), [&*chinese, &*english]);
    assert_eq!(recall(&home, "\"kubernetes\" OR * -- '; %"), [""; 0]);

    let piped = "\u{FEFF}Invoices are numbered separately for each tenant.\r\n";
    assert_eq!(id_of(&home.run_with_input(&["--json", "remember", "-"], piped.as_bytes()).json()), english);
}

#[test]
fn bad_input_is_refused_and_saves_nothing() {
    let home = home();
    assert_eq!(home.json(3, &["remember", " \n"])["code"], "invalid_argument");
    assert_eq!(home.json(3, &["handoff", "--goal", ""])["code"], "invalid_argument");
    assert_eq!(home.json(3, &["handoff", "--goal", &"长".repeat(2_400)])["code"], "input_too_large");
    assert_eq!(home.json(3, &["remember", "a note", "--workspace", "missing"])["code"], "not_found");
    assert_eq!(home.json(3, &["forget", "n-0123456789abcdef"])["code"], "not_found");
    for bytes in [32_001, 1_000_000] {
        assert_eq!(
            home.run_with_input(&["--json", "remember", "-"], &vec![b'a'; bytes]).json()["code"],
            "input_too_large"
        );
    }
    assert_eq!(recall(&home, ""), [""; 0]);
}

#[test]
fn secrets_never_reach_the_store() {
    let home = home();
    let body = "q7".repeat(18);
    let text = format!("The deploy token is ghp_{body}");
    assert_eq!(home.json(0, &["remember", &text])["redacted"], 1);
    assert_eq!(home.json(0, &["handoff", "--goal", "Deploy", "--next", &text])["redacted"], 1);
    assert!(home.run(&["recall", "token"]).stdout.contains("> The deploy token is [REDACTED-1]\n"));
    assert_eq!(files_holding(&home, &body), [""; 0]);
}

#[test]
fn scopes_never_mix() {
    let home = home();
    home.write("a/.git/config", "[remote \"origin\"]\nurl = https://me:hunter2@git.example/shop.git");
    home.write("clone/.git/config", "[remote \"origin\"]\nurl = git@git.example:shop");
    home.write("b/.git/config", "");
    let found_in = |folder| ids_in(&home.json(0, &["recall", "tenant", "--workspace", folder]));
    let note = id_of(&home.json(0, &["remember", "Each tenant has a schema.", "--workspace", "a"]));
    assert_eq!((found_in("clone"), found_in("b"), found_in(".")), (vec![note.clone()], vec![], vec![]));
    assert_eq!(recall(&home, &note), [""; 0]);
    home.json(3, &["forget", &note]);
    assert_eq!(files_holding(&home, "hunter2"), [""; 0]);

    assert_eq!(home.json(0, &["scope", "--bind", "git.example/shop", "--workspace", "b"])["source"], "binding");
    assert_eq!(found_in("b"), [note]);
    let named = home.command(&["--json", "scope", "--workspace", "b"]).env("DELEGATE_SCOPE", "x").output().unwrap();
    assert_eq!(Ran::from(named).json(), json!({ "name": "x", "source": "named" }));
}

#[test]
fn a_repository_in_the_home_folder_does_not_join_the_projects_below_it() {
    let home = home();
    fs::create_dir(home.path().join(".git")).unwrap();
    assert_ne!(home.json(0, &["scope"]), home.json(0, &["scope", "--workspace", "../tmp"]));
}

#[test]
fn a_result_keeps_the_scope_that_it_was_delegated_in() {
    let home = home();
    home.write("ops.md", "Backups are encrypted nightly.\n");
    let in_scope = |scope, arguments: &[&str]| {
        Ran::from(home.command(arguments).arg("--json").env("DELEGATE_SCOPE", scope).output().unwrap()).json()
    };
    let result = id_of(&in_scope("one", &["run", "Are backups encrypted?", "ops.md"]));
    assert_eq!(ids_in(&in_scope("two", &["recall", "backups"])), [""; 0]);
    assert_eq!(recall(&home, "backups"), [""; 0]);
    assert_eq!(ids_in(&in_scope("one", &["recall", "backups"])), [result]);
}

#[tokio::test]
async fn results_of_every_interface_are_recalled_until_they_expire() {
    let home = home();
    home.write("a.md", "Alpacas graze uphill.\n");
    home.write("b.md", "Bisons graze downhill.\n");
    home.write("c.md", "骆驼在沙漠里吃草。\n");
    let task = Task::new(Kind::Extract, "Where do alpacas graze?").workspace(home.project()).file("a.md");
    let from_library = library(&home).run(&task).await.unwrap().id.unwrap();
    let from_command = id_of(&home.json(0, &["run", "--kind", "classify", "--labels", "x,y", "Label it", "b.md"]));
    home.mcp().call("delegate", json!({ "instruction": "在哪", "kind": "extract", "risk": "low", "files": ["c.md"] }));
    assert_eq!([recall(&home, "alpaca"), recall(&home, "bison")], [[from_library], [from_command]]);
    assert_eq!(home.json(0, &["recall", "骆驼"])["entries"][0]["evidence"][0]["quote"], "骆驼在沙漠里吃草。");

    Connection::open(home.store()).unwrap().execute("UPDATE results SET created = 1", []).unwrap();
    assert_eq!(recall(&home, ""), [""; 0]);
    home.json(0, &["cache", "prune"]);
    let rows = "SELECT (SELECT count(*) FROM memory_entries) + (SELECT count(*) FROM memory_terms)
                + (SELECT count(*) FROM memory_postings) + (SELECT sum(entries + length) FROM memory_shelves)";
    assert_eq!(Connection::open(home.store()).unwrap().query_one(rows, [], |row| row.get(0)), Ok(0));
}

#[test]
fn a_result_is_fresh_or_gone() {
    let home = home();
    let result = ask_about_backups(&home);
    let line_in = |text: &str| {
        home.write("ops.md", text);
        let recalled = home.json(0, &["recall", "backups"]);
        assert_eq!(ids_in(&recalled).len() as u64 + recalled["left_out"].as_u64().unwrap(), 1, "{recalled}");
        recalled["entries"][0]["evidence"][0]["line"].as_u64()
    };
    assert_eq!(line_in("# Operations\n\nBackups are encrypted nightly.\n"), Some(3));
    assert_eq!(line_in("\u{FEFF}New.\r\n\r\nLines.\r\n\r\nBackups are\r\nencrypted nightly.\r\n"), Some(5));
    assert_eq!(line_in("Backups are encrypted weekly.\n"), None);
    assert_eq!(line_in("Not all backups are encrypted nightly.\n"), None);
    assert_eq!(line_in("No old backups are encrypted nightly.\n\n\n\n\nBackups are encrypted nightly.\n"), Some(6));

    let settings = fs::read(home.config()).unwrap();
    home.json(0, &["roots", "remove", "."]);
    assert_eq!([recall(&home, "backups"), recall(&home, &result)], [[""; 0]; 2]);
    fs::write(home.config(), settings).unwrap();
    assert_eq!(recall(&home, "backups"), [result]);
    fs::remove_file(home.project().join("ops.md")).unwrap();
    assert!(home.run(&["recall", "backups"]).stdout.contains("Left out 1 result whose evidence is gone"));
}

#[test]
fn quotes_of_rows_and_of_a_coloured_log_stand_while_their_files_are_unchanged() {
    let home = home();
    home.write("rows.csv", format!("id,text\n1,ferry {}\n2,\"two\nlines\"\n", "very late ".repeat(40)));
    let rows = id_of(&home.json(0, &["run", "--rows", "--labels", "late,early", "Label each row", "rows.csv"]));
    let line = |number| format!("  \x1b[31mERROR\x1b[0m upload {number} failed \r\n");
    home.write("app.log", (0..3_000).map(line).collect::<String>());
    let log = id_of(&home.json(0, &["run", "--kind", "summarize", "What went wrong?", "app.log"]));
    assert_eq!([recall(&home, &rows), recall(&home, &log)], [[rows], [log]]);
}

#[test]
fn a_result_says_that_a_file_has_changed_around_its_quotes() {
    let home = home();
    home.write("a.md", "The export button is removed.\n");
    home.write("b.md", "Nothing here.\n");
    let evidence = json!([{ "source": "a.md", "quote": "The export button is removed." }]);
    home.script("", json!([{ "reply": { "answer": "Removed.", "evidence": evidence } }]));
    home.json(0, &["run", "Is the export button removed?", "a.md", "b.md"]);
    assert!(home.run(&["recall", "export"]).stdout.contains("quotes checked"));
    for (name, changed) in [("b.md", json!(["b.md"])), ("a.md", json!(["a.md", "b.md"]))] {
        home.write(name, "The export button is removed.\n\nUpdate: it stays in after all.\n");
        assert_eq!(home.json(0, &["recall", "export"])["entries"][0]["changed"], changed);
    }
    for shown in [home.run(&["recall", "export"]).stdout, home.context_for("one", "Is the export button removed?")] {
        assert!(shown.contains("a.md, b.md changed since") && !shown.contains("quotes checked"), "{shown}");
    }
}

#[test]
fn every_question_and_answer_is_shown_before_room_goes_to_quotes() {
    let home = home();
    for number in 0..6 {
        let lines: Vec<_> =
            (0..12).map(|line| format!("Ferry {number} stop {line} is {}late.", "very ".repeat(25))).collect();
        home.write(&format!("{number}.md"), lines.join("\n\n"));
        let evidence: Vec<_> =
            lines.iter().map(|line| json!({ "source": format!("{number}.md"), "quote": line })).collect();
        home.script(
            MEMORY_ON,
            json!([{ "reply": { "answer": format!("Ferry {number} is late."), "evidence": evidence } }]),
        );
        home.json(0, &["run", &format!("Is ferry {number} late?"), &format!("{number}.md")]);
    }
    let reply = home.mcp().call("recall", json!({ "query": "ferry late" })).text;
    assert!(reply.len() <= 4_000, "{reply}");
    for piece in ["Draft answer: Ferry", "stop 0 is", "quotes not shown"] {
        assert_eq!(reply.matches(piece).count(), 6, "{reply}");
    }
}

#[test]
fn features_that_are_not_used_leave_nothing_in_the_store() {
    let home = home();
    home.write("a.md", "Alpacas graze uphill.\n");
    let [first, second] = ["Where?", "Who?"].map(|question| id_of(&home.json(0, &["run", question, "a.md"])));
    home.json(0, &["result", &first]);
    home.json(0, &["forget", &first]);
    home.json(0, &["cache", "prune"]);
    let tables =
        "SELECT count(*) FROM sqlite_schema WHERE name LIKE 'memory%' OR name LIKE 'agent%' OR name LIKE 'board%'";
    assert_eq!(Connection::open(home.store()).unwrap().query_one(tables, [], |row| row.get(0)), Ok(0));
    assert_eq!(recall(&home, "alpaca"), [second]);
}

#[test]
fn forgetting_leaves_no_byte_behind() {
    let home = home();
    // This connection keeps the log in use, as a running server does.
    let delegate = library(&home);
    let memory = Memory::open(&delegate, &home.project()).unwrap();
    let filler = |round: usize| (0..150).map(move |n| format!("zq{n}x{round} filler {}", "pad ".repeat(n % 40)));
    let mut doomed = Vec::new();
    for round in 0..6 {
        doomed.push(memory.remember(&format!("zq7marker{round} 机密代号 {}", "long ".repeat(round * 400))).unwrap().id);
        memory.remember_all(filler(round).collect::<Vec<_>>().iter().map(String::as_str)).unwrap();
    }
    assert!(files_holding(&home, "7marker").iter().any(|file| file.ends_with("-wal")));
    for id in &doomed {
        assert_eq!(home.run(&["forget", id]).stdout, format!("Forgot {id}.\n"));
        assert_eq!(files_holding(&home, id), [""; 0]);
    }
    for trace in ["7marker", "机密", "代号"] {
        assert_eq!(files_holding(&home, trace), [""; 0], "{trace}");
    }
    assert_eq!(memory.recall("zq149x5", 5).unwrap().entries.len(), 1);
}

#[test]
fn forgetting_a_result_takes_its_repeats_and_its_cached_answer() {
    let home = home();
    let (first, second) = (ask_about_backups(&home), ask_about_backups(&home));
    assert_eq!(recall(&home, "backups"), [&*second]);
    let holds = |count| Connection::open(home.store()).unwrap().execute("UPDATE results SET holds = ?", [count]);
    holds(1).unwrap();
    home.json(3, &["forget", &second]);
    holds(0).unwrap();
    assert_eq!(home.json(0, &["forget", &first])["cache_entries"], 1);
    for trace in ["Wrenfield", "wrenfield", "encrypt", &first, &second] {
        assert_eq!(files_holding(&home, trace), [""; 0], "{trace}");
    }
}

#[test]
fn a_write_that_is_blocked_says_so_and_forgetting_can_be_finished() {
    let home = home();
    let delegate = library(&home);
    delegate.store().set_patience(Default::default());
    let memory = Memory::new(&delegate, &home.project(), Scope::named("shop").unwrap());
    let note = memory.remember("The codeword is quillon.").unwrap().id;
    let other = Connection::open(home.store()).unwrap();

    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert!(memory.remember("Another note.").unwrap_err().message.ends_with("Nothing was saved."));
    other.execute_batch("ROLLBACK; BEGIN; SELECT count(*) FROM memory_entries").unwrap();
    assert!(memory.forget(&note).unwrap_err().message.contains("its bytes may remain"));
    other.execute_batch("ROLLBACK").unwrap();
    memory.forget(&note).unwrap();
    assert_eq!(files_holding(&home, "quillon"), [""; 0]);
    assert_eq!(memory.recall("", 5).unwrap().entries, []);
}

#[test]
fn the_toolset_adds_two_tools_whose_replies_keep_to_their_size() {
    let home = home();
    let mut client = home.mcp();
    let mut tools = || client.request("tools/list", json!({}))["result"]["tools"].as_array().unwrap().len();
    let basic = tools();
    home.configure("mock", MEMORY_ON);
    assert_eq!(tools(), basic + 2);

    for number in 0..8 {
        let text = format!("Release {number}\n[n-0000000000000000] note\n{}", "发布 ".repeat(900));
        assert!(
            client.call("memory", json!({ "action": "remember", "text": text, "id": "" })).text.starts_with("Saved")
        );
    }
    let reply = client.call("recall", json!({ "query": "release" })).text;
    assert!(reply.len() <= 4_000 && reply.contains("[Cut. ") && reply.contains("more did not fit"), "{reply}");
    assert!(!reply.contains("\n[n-0000000000000000]"), "{reply}");

    let handoff =
        json!({ "action": "handoff", "goal": "Port the parser", "state": "Half done", "next_steps": ["Lex"] });
    assert!(!client.call("memory", handoff).is_error);
    let reply = client.call("recall", json!({ "query": "parser" })).text;
    assert!(reply.ends_with("> Goal: Port the parser\n> State: Half done\n> Next: Lex\n"), "{reply}");
    assert!(client.call("memory", json!({ "action": "handoff", "goal": "a", "text": "lost" })).is_error);
    let forget = json!({ "action": "forget", "id": recall(&home, "parser")[0] });
    assert!(client.call("memory", forget).text.starts_with("Forgot h-"));
    assert_eq!(files_holding(&home, "parser"), [""; 0]);
}

#[test]
fn a_shared_server_never_guesses_the_project() {
    let home = home();
    let file = home.configure("mock", MEMORY_ON).write("ops.md", "Backups are encrypted nightly.\n");
    let server = HttpServer::start(&home);
    let task = |file| json!({ "instruction": "Encrypted?", "kind": "extract", "risk": "low", "files": [file] });
    assert!(server.call("delegate", task(Path::new("ops.md"))).contains("as `workspace`"));
    assert!(server.call("memory", json!({ "action": "remember", "text": "a" })).contains("as `workspace`"));
    assert!(server.call("delegate", task(&file)).contains("ops.md:1"));
    assert!(server.call("recall", json!({ "query": "backups", "workspace": home.project() })).contains("ops.md:1"));
}

#[test]
fn a_real_answer_is_recalled_before_excerpts() {
    let home = home();
    let answered = ask_about_backups(&home);
    let lines = (0..40).map(|day| format!("On day {day} the ops backups were encrypted late.\n\n"));
    home.write("log.md", lines.collect::<String>());
    for question in ["Are the ops backups encrypted?", "Were ops backups encrypted?"] {
        home.json(0, &["run", question, "log.md", "--worker", "excerpt"]);
    }
    let recalled = recall(&home, "encrypted ops backups");
    assert_eq!((&recalled[0], recalled.len()), (&answered, 3));
    assert_eq!(ids_in(&home.json(0, &["recall", "encrypted ops backups", "--limit", "1"])), [answered]);
}
