//! Real libraries, in Rust and in C, loaded by the loader and by the binary.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};

use delegate_backend_plugin::Plugin;
use delegate_core::settings::WorkerSettings;
use delegate_core::{Assignment, Code, Draft, Kind, Worker, WorkerError};
use delegate_tests::Home;
use serde_json::{Value, json};

use crate::home;

/// Cargo builds this dependency into the folder of the test program.
pub fn rust_plugin() -> PathBuf {
    std::env::current_exe().unwrap().with_file_name(format!("{DLL_PREFIX}glossary_plugin{DLL_SUFFIX}"))
}

/// One of the libraries that `build.rs` compiles.
pub fn c_plugin(name: &str) -> PathBuf {
    std::path::absolute(env!("OUT_DIR")).unwrap().join(name).with_extension("plugin")
}

pub fn load(path: impl Into<PathBuf>, options: Value) -> Result<Plugin, WorkerError> {
    let options = serde_json::from_value(options).unwrap();
    Plugin::load("mine", &WorkerSettings { path: Some(path.into()), options, ..WorkerSettings::default() })
}

fn configure(home: &Home, general: &str, path: &Path, options: &str) {
    let table = format!("[workers.mine]\ntype = 'plugin'\npath = '{}'\noptions = {{ {options} }}", path.display());
    home.configure("mine", &format!("{general}\n{table}"));
}

/// Words that make the faulty plugin reply with these bytes.
fn told_to_reply(reply: &[u8]) -> String {
    reply.iter().fold("hex:".to_owned(), |hex, byte| hex + &format!("{byte:02x}"))
}

async fn ask_faulty(instruction: String) -> Result<Draft, WorkerError> {
    let mut assignment = Assignment::new(Kind::Extract, "", [("a.md", "Text.")]);
    assignment.instruction = instruction;
    load(c_plugin("faulty"), json!({})).unwrap().work(&assignment).await
}

#[test]
fn the_binary_rewrites_with_the_rust_plugin_and_new_options_miss_the_cache() {
    let home = home();
    home.write("a.md", "The launch needs a 合同.\n");
    let rewrite = |terms: &str| {
        configure(&home, "", &rust_plugin(), &format!("delay_ms = 1, terms = {{ {terms} }}"));
        let result = home.json(0, &["run", "--kind", "rewrite", "Use our terms.", "a.md"]);
        assert_eq!((&result["worker"], &result["usage"]["calls"]), (&json!("mine"), &json!(0)));
        (result["answer"].as_str().unwrap().trim().to_owned(), result["cached"] == true)
    };
    assert_eq!(rewrite("launch = 'release', '合同' = '协议'"), ("The release needs a 协议.".into(), false));
    assert_eq!(rewrite("launch = 'release', '合同' = '协议'"), ("The release needs a 协议.".into(), true));
    assert_eq!(rewrite("launch = 'debut'"), ("The debut needs a 合同.".into(), false));
    assert_eq!(home.json(3, &["run", "When?", "a.md"])["code"], "unsupported_kind");

    configure(&home, "", &rust_plugin(), "");
    let refusal = home.json(3, &["run", "--kind", "rewrite", "Use our terms.", "a.md"]);
    assert_eq!((&refusal["message"], &refusal["request_sent"]), (&json!("The glossary is empty."), &json!(false)));
}

#[test]
fn the_binary_summarizes_with_the_c_plugin_from_a_path_beside_the_settings() {
    let home = home();
    let folder = home.config().with_file_name("我的 插件");
    fs::create_dir(&folder).unwrap();
    fs::copy(c_plugin("first_lines"), folder.join("first.plugin")).unwrap();
    configure(&home, "", Path::new("我的 插件/first.plugin"), "nested = { delay_ms = 999999, list = [1, '}'] }");
    home.write("a.md", "---\r\n\r\n  Say \"yes\" to C:\\new, {now}.\r\nSecond line.\r\n");
    home.write("会议.md", "合同将于三月终止。\n第二行。");

    let result = home.json(0, &["--config", "../.delegate/config.toml", "run", "--kind", "summarize", "Sum up.", "."]);
    let evidence = result["evidence"].as_array().unwrap().iter();
    let found: Vec<_> =
        evidence.map(|evidence| json!([evidence["source"], evidence["line"], evidence["quote"]])).collect();
    assert_eq!(
        found,
        [json!(["a.md", 3, "Say \"yes\" to C:\\new, {now}."]), json!(["会议.md", 1, "合同将于三月终止。"])]
    );
    assert_eq!(result["usage"]["input_tokens"], Value::Null);
}

#[test]
fn a_plugin_that_never_returns_times_out_and_does_not_hold_the_binary() {
    let home = home();
    configure(&home, "timeout_seconds = 1", &c_plugin("faulty"), "");
    let failure = home.json(1, &["run", "--text", "Some text.", "When?"]);
    assert_eq!((&failure["code"], &failure["request_sent"]), (&json!("timeout"), &Value::Null));
}

#[test]
fn a_server_swaps_plugins_when_the_settings_change_during_a_call() {
    let home = home();
    configure(&home, "", &rust_plugin(), "delay_ms = 600000, terms = { old = 'slow' }");
    let mut server = home.mcp();
    let task = json!({"instruction": "Reword.", "kind": "rewrite", "risk": "low", "text": "The old way."});
    let slow =
        server.begin("tools/call", json!({"name": "delegate", "arguments": task, "_meta": {"progressToken": 1}}));
    server.receive(|message| message["method"] == "notifications/progress");

    configure(&home, "", &rust_plugin(), "terms = { old = 'new' }");
    assert!(server.call("delegate", task.clone()).text.contains("The new way."));
    server.cancel(slow);
    assert!(server.call("delegate", task).text.contains("The new way."));
    server.hang_up();
    assert!(server.child.wait().unwrap().success());
}

#[test]
fn a_plugin_that_cannot_load_is_a_refusal_and_is_listed_as_not_ready() {
    let home = home();
    configure(&home, "", &c_plugin("wrong_version"), "");
    let refusal = home.json(3, &["run", "--text", "Some text.", "When?"]);
    assert!(refusal["message"].as_str().unwrap().contains("interface 99, and this program has 1"), "{refusal}");

    let status = home.run(&["--json", "status"]).json();
    let mine =
        status["workers"].as_array().and_then(|workers| workers.iter().find(|worker| worker["worker"] == "mine"));
    assert_eq!(mine.map(|mine| &mine["ready"]), Some(&json!(false)), "{status}");
}

#[test]
fn each_reason_not_to_load_is_named_with_a_next_step() {
    let folder = tempfile::tempdir().unwrap();
    let text = folder.path().join("notes.so");
    fs::write(&text, "These are notes, not code.\n".repeat(10)).unwrap();
    for (path, code, cause) in [
        (PathBuf::from("libc.so.6"), Code::InvalidSettings, "is not absolute"),
        (folder.path().join("missing.so"), Code::WorkerNotFound, "There is no plugin at"),
        (folder.path().to_owned(), Code::WorkerNotFound, "it is not a file"),
        (text, Code::WorkerNotFound, "is not a library that this system can load"),
        (c_plugin("no_entry"), Code::WorkerNotFound, "exports no `delegate_plugin`"),
        (c_plugin("wrong_version"), Code::WorkerFailed, "was built for plugin interface 99"),
        (c_plugin("no_work"), Code::WorkerFailed, "lacks its `open` or its `work`"),
    ] {
        let error = load(&path, json!({})).unwrap_err();
        assert_eq!((error.code, error.request_sent), (code, Some(false)), "{error}");
        assert!(error.message.contains(cause) && error.message.contains(path.to_str().unwrap()), "{error}");
        assert!(error.action.is_some());
    }
    let no_path = Plugin::load("mine", &WorkerSettings::default()).unwrap_err();
    assert!(no_path.action.unwrap().contains("workers.mine.path"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_library_that_is_cut_short_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("cut.so");
    fs::write(&path, &fs::read(c_plugin("faulty")).unwrap()[..5_000]).unwrap();
    assert!(load(path, json!({})).unwrap_err().message.contains("cut short"));
}

#[test]
fn a_plugin_gets_the_name_in_the_settings_and_must_open_properly() {
    let open = |word: &str| load(c_plugin("faulty"), json!({ "do": word }));
    assert_eq!(open("nothing odd").unwrap().profile().name, "mine");
    assert!(open("returns-null").unwrap_err().message.contains("returned NULL"));
    let error = open(&told_to_reply(br#"{"ok": {"kinds": ["poetry"]}}"#)).unwrap_err();
    assert_eq!((error.code, error.request_sent), (Code::MalformedReply, Some(false)));
}

#[tokio::test]
async fn a_malformed_reply_is_named_and_not_repeated() {
    let nested = format!(r#"{{"ok": {{"items": [{{"value": {}"#, "[".repeat(10_000));
    let cases: [(&[u8], _, _); 9] = [
        (b"", Code::EmptyReply, "without writing"),
        (b"PRIVATE words", Code::MalformedReply, "not UTF-8 JSON"),
        (b"{\"ok\": {\"answer\": \"PRIVATE \xff\"}}", Code::MalformedReply, "not UTF-8 JSON"),
        (br#"{"ok": {}} {"ok": {}}"#, Code::MalformedReply, "column 12"),
        (br#"{"ok": {"answer": "PRIVATE"#, Code::MalformedReply, "stops in the middle"),
        (br#"{"ok": {"evidence": "PRIVATE"}}"#, Code::MalformedReply, "wrong name or type"),
        (br#"{"PRIVATE": "no envelope"}"#, Code::MalformedReply, "wrong name or type"),
        (br#"{"error": {"code": "PRIVATE"}}"#, Code::MalformedReply, "no message"),
        (nested.as_bytes(), Code::MalformedReply, "line 1"),
    ];
    for (reply, code, cause) in cases {
        let error = ask_faulty(told_to_reply(reply)).await.unwrap_err();
        assert_eq!((error.code, error.request_sent), (code, None), "{error}");
        assert!(error.message.contains(cause) && !error.message.contains("PRIVATE"), "{error}");
    }
    assert_eq!(
        ask_faulty(told_to_reply(br#"{"ok": {"Answer": "May"}}"#)).await.unwrap_err().code,
        Code::MalformedReply
    );
    assert_eq!(ask_faulty("endless".into()).await.unwrap_err().code, Code::ReplyTooLarge);
}

#[tokio::test]
async fn a_newer_plugins_reply_is_read_and_its_error_text_is_tamed() {
    let draft = ask_faulty(told_to_reply(br#"{"ok": {"answer": "Yes.", "added_later": 1}}"#)).await;
    assert_eq!(draft, Ok(Draft::answer("Yes.")));

    let key = "sk-abcdefghijklmnopqrstuvwxyz012345";
    let message = format!("Bad key {key}\n\x1b[2J{}", "长".repeat(1_000));
    let reply = json!({"error": {"code": "added_later", "message": message}}).to_string();
    let error = ask_faulty(told_to_reply(reply.as_bytes())).await.unwrap_err();
    assert_eq!(error.code, Code::WorkerFailed);
    assert!(error.message.starts_with("Bad key ") && error.message.len() <= 600, "{error}");
    assert!(!error.message.contains(key) && !error.message.contains(['\n', '\x1b']), "{error}");
}
