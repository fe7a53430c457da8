//! The five tools over stdio.

use delegate_tests::{FakeCodeBuddy, McpClient, wait_until};
use serde_json::{Value, json};

use crate::home;
use crate::library::filler;

fn question(files: &[&str]) -> Value {
    json!({ "instruction": "When is the launch?", "kind": "extract", "risk": "low", "files": files })
}

#[test]
fn the_definitions_are_small_flat_described_and_truthful() {
    let home = home();
    let mut client = home.mcp();
    let tools = client.request("tools/list", json!({}))["result"]["tools"].take();
    let instructions = client.info["instructions"].as_str().unwrap();
    assert!(tools.to_string().len() + instructions.len() <= 4_200, "{}", tools.to_string().len() + instructions.len());
    assert!(instructions.lines().next().unwrap().len() <= 250);
    assert!(!home.store().exists());

    let tools = tools.as_array().unwrap();
    assert!(tools.iter().map(|tool| &tool["name"]).eq(["delegate", "plan", "read_result", "status", "usage"]));
    assert_eq!(tools[0]["inputSchema"]["required"], json!(["instruction", "risk"]));
    for tool in tools {
        assert_eq!(tool["annotations"], json!({ "readOnlyHint": true, "openWorldHint": tool["name"] == "delegate" }));
        for argument in tool["inputSchema"]["properties"].as_object().unwrap().values() {
            assert!(
                argument["description"].is_string() && argument["type"].is_string() && argument["type"] != "object",
                "{argument}"
            );
            assert!(
                argument
                    .as_object()
                    .unwrap()
                    .keys()
                    .all(|key| ["description", "type", "enum", "items"].contains(&&**key))
            );
        }
    }
}

#[test]
fn one_call_gives_the_answer_its_evidence_and_its_warnings() {
    let home = home();
    let quotes = [
        json!({ "source": "notes/jan.md", "quote": "to 14 March" }),
        json!({ "source": "notes/jan.md", "quote": "is cancelled" }),
    ];
    home.script("", json!([{ "reply": { "answer": "14 March 2031.", "evidence": quotes } }]));
    home.write("notes/jan.md", "# January\nWe moved the launch to 14 March. Lunch followed.\n");
    let text = home.mcp().call("delegate", question(&["notes"])).text;
    let (heading, body) = text.split_once('\n').unwrap();
    assert!(heading.starts_with("Draft to judge (r-") && heading.ends_with(", mock, 1/1 parts read):"), "{heading}");
    let expected = "> 14 March 2031 [not in the quotes: 14 March 2031].\n\
        Evidence, verified and copied from the sources:\n\
        notes/jan.md:2 [1] (under January) We moved the launch to 14 March.\n\
        Numbers not in the evidence: 14 March 2031\n\
        Rejected (not_in_source): 1 quote given for \"notes/jan.md\"\n\
        Note: These sources are under 10 KB: reading them directly costs less than delegating.\n";
    assert_eq!(body, expected);
}

#[test]
fn refusals_start_with_that_word_and_nothing_else_spends() {
    let home = home();
    home.write("a.md", "The launch is in May.");
    let mut client = home.mcp();
    let with = |key: &str, value: Value| {
        let mut arguments = question(&["a.md"]);
        arguments[key] = value;
        arguments
    };
    for (arguments, expected) in [
        (with("risk", "high".into()), "(risk_too_high)"),
        (with("risk", Value::Null), "missing field `risk`"),
        (with("kind", "sing".into()), "use one of: summarize, extract"),
        (with("files", "a.md".into()), "files: invalid type"),
        (with("file", json!(["a.md"])), "did you mean `files`?"),
        (with("files", json!(["../tmp"])), "(path_not_allowed)"),
    ] {
        let reply = client.call("delegate", arguments);
        assert!(reply.is_error && reply.text.starts_with("refused (") && reply.text.contains(expected), "{reply:?}");
    }
    assert!(client.call("delegate", with("dry_run", true.into())).text.contains("login is unchecked"));
    assert!(
        client.call("plan", json!({ "instruction": "x", "kind": "extract", "risk": "low" })).text.starts_with("ready")
    );
    assert!(client.call("status", json!({})).text.contains("200 of 200 calls left"));
    assert!(client.call("usage", json!({ "days": 1 })).text.contains("0 calls"));
    assert!(client.request("tools/call", json!({ "name": "absent" }))["error"].is_object());
}

#[test]
fn a_long_answer_is_cut_and_can_be_paged() {
    let home = home();
    let answer = "长".repeat(100_000);
    home.script("", json!([{ "reply": { "answer": answer, "evidence": ["launch"] } }]))
        .write("a.md", "The launch is in May.");
    let mut client = home.mcp();
    let text = client.call("delegate", question(&["a.md"])).text;
    assert!(
        text.len() <= 4_000 && text.contains("a.md:1 [1] The launch is in May.") && text.contains("read_result"),
        "{text}"
    );
    let id = &text[text.find("r-").unwrap()..][..18];
    assert!(text.contains(&format!("delegate result {id} --out PATH")));

    let (mut offset, mut read) = (Some(0), 0);
    while let Some(from) = offset {
        let page = client.call("read_result", json!({ "artifact": id, "offset": from, "max_chars": 50_000 })).text;
        assert!(page.len() <= 36_000);
        read += page.matches('长').count();
        offset = page.strip_suffix(".]").map(|page| page.rsplit(' ').next().unwrap().parse::<usize>().unwrap());
    }
    assert_eq!(read, 100_000);
}

#[test]
fn a_running_server_sees_changed_settings_and_a_revoked_root_hides_its_results() {
    let home = home();
    home.write("a.md", "The launch is in May.");
    let mut client = home.mcp();
    let text = client.call("delegate", question(&["a.md"])).text;
    home.json(0, &["roots", "remove", "."]);
    for reply in
        [client.call("delegate", question(&["a.md"])), client.call("read_result", json!({ "artifact": &text[16..34] }))]
    {
        assert!(reply.text.starts_with("refused (path_not_allowed)"), "{reply:?}");
    }
    home.configure("mock", "concurency = 2");
    assert!(client.call("status", json!({})).text.contains("did you mean `concurrency`?"));
    home.configure("mock", "");
    assert!(client.call("delegate", question(&["a.md"])).text.contains("cached"));
}

#[test]
fn a_running_server_finds_a_new_worker_and_drops_its_spare_when_the_settings_change() {
    let home = home();
    home.configure("auto", "").write("a.md", "The launch is in May.");
    let mut client = home.mcp();
    assert!(client.call("status", json!({})).text.starts_with("Worker: excerpt"));
    let fake = FakeCodeBuddy::install(&home, env!("CARGO_BIN_EXE_fake-codebuddy"), "codebuddy");
    assert!(client.call("delegate", question(&["a.md"])).text.contains(", codebuddy"));
    wait_until("a spare is ready", || fake.idle().len() == 1);
    home.configure("excerpt", "");
    fake.wait_until_gone();
}

#[test]
fn the_workspace_comes_from_the_host() {
    let home = home();
    let folder = home.write("我的 notes/a.md", "The launch is in May.").parent().unwrap().to_owned();
    let uri =
        format!("file:///{}", folder.to_str().unwrap().trim_start_matches('/').replace('\\', "/").replace(' ', "%20"));

    let mut codex = home.mcp();
    let meta = json!({ "codex/sandbox-state-meta": { "sandboxCwd": uri } });
    let id = codex.begin("tools/call", json!({ "name": "delegate", "arguments": question(&["a.md"]), "_meta": meta }));
    assert!(codex.reply(id).text.contains("\na.md:1 "));

    let mut other = McpClient::start(home.command(&["mcp"]));
    other.initialize(json!({ "roots": {} }));
    let id = other.begin_call("delegate", question(&["a.md"]));
    let asked = other.receive(|message| message["method"] == "roots/list");
    other.send(json!({ "id": asked["id"], "result": { "roots": [{ "uri": uri }] } }));
    assert!(other.reply(id).text.contains("\na.md:1 "));
}

#[test]
fn progress_is_reported_and_cancelling_hands_the_unsent_calls_back() {
    let home = home();
    home.script("part_chars = 1000\nconcurrency = 1\nsearch_calls = 1", json!([{}, { "delay_ms": 600_000 }]))
        .write("a.md", filler(0..100));
    let mut client = home.mcp();
    let id = client.begin(
        "tools/call",
        json!({ "name": "delegate", "arguments": question(&["a.md"]), "_meta": { "progressToken": 7 } }),
    );
    let progress = client.receive(|message| message["params"]["progress"] == 1.0)["params"].take();
    assert!(progress["progressToken"] == 7 && progress["total"].as_f64().unwrap() > 7.0, "{progress}");
    wait_until("the second call is sent", || home.json(0, &["usage"])["calls"] == 2);
    client.cancel(id);
    wait_until("the calls are handed back", || client.call("status", json!({})).text.contains("198 of 200"));
}

#[test]
fn the_server_outlives_bad_messages_and_exits_with_its_host() {
    let home = home();
    home.script("", json!([{ "delay_ms": 600_000 }])).write("a.md", "The launch is in May.");
    let mut client = McpClient::start(home.command(&["mcp"]));
    let junk: [&[u8]; 6] = [
        b"not json\n",
        b"\xff\xfe\n",
        b"{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{}}\n",
        b"[]\n",
        b"{\"id\":\n",
        b"\n",
    ];
    assert!(client.request("ping", json!({}))["result"].is_object());
    junk.iter().for_each(|line| client.send_bytes(line));
    client.initialize(json!({}));
    junk.iter().for_each(|line| client.send_bytes(line));
    let oversized = client.begin_call("delegate", json!({ "text": "a".repeat(17 << 20) }));
    assert!(client.response(oversized)["error"].is_object());
    assert!(client.request("tools/call", json!({ "name": "status", "arguments": 3 }))["error"].is_object());

    client.begin_call("delegate", question(&["a.md"]));
    wait_until("the call has started", || client.call("status", json!({})).text.contains("199 of 200"));
    client.hang_up();
    wait_until("the server exits", || client.child.try_wait().unwrap().is_some());
    assert!(client.child.wait().unwrap().success());
}
