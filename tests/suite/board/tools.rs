//! The `board` toolset.

use delegate_tests::{Home, ModelReply, Ran, ScriptedModel, real};
use serde_json::{Value, json};

use crate::home;

fn with_board() -> Home {
    let home = home();
    home.configure("mock", "toolsets = ['board']\nreply_bytes = 1000");
    home
}

#[test]
fn two_small_tools_and_the_app_are_offered_only_when_switched_on() {
    let home = home();
    let mut client = home.mcp();
    assert!(client.info["capabilities"].get("resources").is_none());
    assert!(client.request("resources/read", json!({ "uri": "ui://delegate/board" })).get("error").is_some());
    assert_eq!(client.request("tools/list", json!({}))["result"]["tools"].as_array().unwrap().len(), 5);

    let home = with_board();
    let mut client = home.mcp();
    let listed = client.request("tools/list", json!({}));
    let tools = &listed["result"]["tools"].as_array().unwrap()[5..];
    assert_eq!(tools.iter().map(|tool| &tool["name"]).collect::<Vec<_>>(), ["board", "board_update"]);
    let bytes = json!(tools).to_string().len();
    assert!(bytes <= 2_000, "{bytes} bytes");

    let uri = &tools[0]["_meta"]["ui"]["resourceUri"];
    assert_eq!(&client.request("resources/list", json!({}))["result"]["resources"][0]["uri"], uri);
    let app = &client.request("resources/read", json!({ "uri": uri }))["result"]["contents"][0];
    assert_eq!(app["mimeType"], "text/html;profile=mcp-app");
    assert!(app["text"].as_str().unwrap().starts_with("<!doctype html>"));
}

#[test]
fn a_lead_adds_runs_and_hears_of_a_request() {
    let home = with_board();
    home.write("a.md", "The launch is in March.");
    let mut client = home.mcp();
    let mut update = |arguments: Value| client.call("board_update", arguments).text;
    let delegation = json!({ "instruction": "When?", "kind": "extract", "risk": "low", "files": ["a.md"] });
    let added = update(json!({ "action": "add", "title": "Read", "delegation": delegation, "owner": null }));
    assert_eq!(added, "t-1 revision 1 ready delegated: Read\n");
    assert!(update(json!({ "action": "run", "id": "t-1" })).starts_with("refused (invalid_argument)"));
    assert!(
        update(json!({ "action": "run" })).starts_with("Ran 1 delegation: 1 done, 0 failed.\nt-1 \"Read\" is done: r-")
    );
    let stale = update(json!({ "action": "reopen", "id": "t-1", "revision": 1 }));
    assert!(stale.starts_with("refused (stale_revision)") && stale.contains("revision 3 done (observed)"), "{stale}");
    assert!(update(json!({ "action": "reopen", "id": "t-1" })).contains("missing field `revision`"));

    update(json!({ "action": "member", "member": "scout" }));
    home.json(0, &["board", "request", "open", "scout"]);
    let recorded = update(json!({ "action": "message", "member": "scout", "text": "Found it" }));
    assert!(recorded.ends_with("Pending request q-1 to open \"scout\"\n"), "{recorded}");
    assert!(client.call("board", json!({ "member": "scout" })).text.ends_with("message (reported):\n> Found it\n"));
}

#[test]
fn the_hosts_own_conversation_id_binds_the_board() {
    let home = with_board();
    let mut client = home.mcp();
    let mut from = |session: &str, arguments: Value| {
        let params = json!({ "name": "board_update", "arguments": arguments, "_meta": { "sessionId": session } });
        let id = client.begin("tools/call", params);
        client.reply(id).text
    };
    assert_eq!(from("s1", json!({ "action": "bind" })), "Board \"main\", bound to \"s1\"\n");
    assert!(from("s2", json!({ "action": "bind" })).starts_with("refused (confirmation_required)"));
    assert!(from("s2", json!({ "action": "member", "member": "a", "conversation": "s1" })).starts_with("refused"));
}

#[test]
fn a_long_board_is_paged_within_reply_bytes_and_nothing_is_lost() {
    let home = with_board();
    let mut client = home.mcp();
    for _ in 0..12 {
        client.call("board_update", json!({ "action": "add", "title": "长".repeat(300) }));
    }
    let (mut all, mut offset) = (String::new(), Some(0));
    while let Some(from) = offset {
        let page = client.call("board", json!({ "offset": from })).text;
        assert!(page.len() <= 1_000, "{page}");
        offset = page.split_once("Next: offset ").map(|(_, next)| next.trim_end_matches(".]").parse().unwrap());
        all += &page;
    }
    assert_eq!((all.matches('长').count(), all.matches("revision 1").count()), (3_600, 12));
}

#[test]
#[ignore = "needs the real clients"]
fn codex_binds_the_board_to_its_own_conversation_and_runs_it() {
    let home = with_board();
    home.write("a.md", "The launch is in March.");
    let lead = ScriptedModel::start(|request| {
        let update = |arguments| ModelReply::mcp_call("delegate", "board_update", arguments);
        let delegation = json!({ "instruction": "When?", "kind": "extract", "risk": "low", "files": ["a.md"] });
        match request.tool_results().len() {
            0 => update(json!({ "action": "bind" })),
            1 => update(json!({ "action": "add", "title": "Read", "delegation": delegation })),
            2 => update(json!({ "action": "run" })),
            3 => ModelReply::mcp_call("delegate", "board", json!({})),
            _ => ModelReply::text("Done."),
        }
    });
    let server = format!(
        "[mcp_servers.delegate]\ncommand = '{}'\nargs = ['mcp']\nrequired = true\n\
         omit_tools_from = ['deferred', 'code_mode']\n\
         [mcp_servers.delegate.tools.board_update]\napproval_mode = 'approve'",
        home.binary().display()
    );
    real::install_codex(&home, &lead, &server);
    let ran = Ran::from(real::codex_exec(&home, "Use the board.").output().unwrap());
    let shown = lead.requests().last().unwrap().tool_results();
    assert!(shown[3].contains("t-1 revision 3 done (observed)"), "{shown:?}");
    let boards = home.json(0, &["board", "boards"]);
    assert!(ran.stdout.lines().next().unwrap().contains(boards[0]["conversation"].as_str().unwrap()), "{ran:?}");
}
