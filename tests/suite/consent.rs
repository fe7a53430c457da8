//! Asking the person about a folder that is not yet allowed.

use std::fs;

use delegate_tests::{Home, McpClient};
use serde_json::{Value, json};

use crate::home;

fn yes() -> Value {
    json!({ "action": "accept", "content": { "allow": true } })
}

/// A task over a new file, whose path starts at the home folder.
fn task(home: &Home, name: &str) -> Value {
    home.write(&format!("../{name}"), "The launch is in March.");
    json!({ "instruction": "When?", "kind": "extract", "risk": "low", "files": [home.path().join(name)] })
}

fn roots(home: &Home) -> Value {
    home.json(0, &["roots", "list"])["roots"].take()
}

fn host_with_forms(home: &Home) -> McpClient {
    let mut client = McpClient::start(home.command(&["mcp"]));
    client.initialize(json!({ "elicitation": {} }));
    client
}

/// Calls the tool, answers its question, and gives the question and the reply.
fn call_answering(client: &mut McpClient, task: Value, answer: Value) -> (String, String) {
    let id = client.begin_call("delegate", task);
    let question = client.receive(|message| message["method"] == "elicitation/create");
    client.send(json!({ "id": question["id"], "result": answer }));
    (question["params"]["message"].as_str().unwrap().to_owned(), client.reply(id).text)
}

#[test]
fn a_yes_adds_the_root_and_the_same_call_goes_on() {
    let home = home();
    let (question, reply) = call_answering(&mut host_with_forms(&home), task(&home, "notes/a.md"), yes());
    let notes = home.path().join("notes");
    assert!(question.contains(notes.to_str().unwrap()) && question.contains("mock"), "{question}");
    assert!(reply.contains("The launch is in March."), "{reply}");
    assert_eq!(roots(&home), json!([home.project(), notes]));
}

#[test]
fn anything_but_a_yes_refuses_and_is_not_asked_again() {
    let home = home();
    let mut client = host_with_forms(&home);
    let answers = [
        json!({ "action": "decline" }),
        json!({ "action": "cancel", "content": { "allow": true } }),
        json!({ "action": "accept", "content": { "allow": false } }),
        json!({ "action": "accept", "content": {} }),
    ];
    for (number, answer) in answers.into_iter().enumerate() {
        let (_, reply) = call_answering(&mut client, task(&home, &format!("notes{number}/a.md")), answer);
        assert!(reply.starts_with("refused (path_not_allowed)") && reply.contains("roots add"), "{reply}");
    }
    // Asked already, below one that was, the home folder, and a private folder.
    for name in ["notes0/b.md", "notes0/below/c.md", "a.md", ".ssh/a.md"] {
        assert!(client.call("delegate", task(&home, name)).text.starts_with("refused"), "{name}");
    }
    assert_eq!((&client.inbox[..], roots(&home)), (&[][..], json!([home.project()])));
}

#[test]
fn a_host_without_forms_is_not_asked() {
    let home = home();
    let mut client = home.mcp();
    assert!(client.call("delegate", task(&home, "notes/a.md")).is_error && client.inbox.is_empty());
}

#[test]
fn on_the_stateless_revision_the_answer_comes_with_the_repeated_call() {
    let home = home();
    let mut client = McpClient::start(home.command(&["mcp"]));
    let mut call = |name: &str, state: &Value, answer: Value| {
        let meta = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientInfo": { "name": "tests", "version": "1" },
            "io.modelcontextprotocol/clientCapabilities": { "elicitation": { "form": {} } },
        });
        let mut params = json!({ "name": "delegate", "arguments": task(&home, name), "_meta": meta });
        if !state.is_null() {
            params["requestState"] = state.clone();
            params["inputResponses"] = json!({ "allow": answer });
        }
        client.request("tools/call", params)["result"].take()
    };
    let settings = fs::read(home.config()).unwrap();

    // A yes to a question that was never put only brings the question.
    let asked = call("private/a.md", &json!("0"), yes());
    assert_eq!(asked["inputRequests"]["allow"]["method"], "elicitation/create", "{asked}");
    assert_eq!(call("private/a.md", &asked["requestState"], json!({ "action": "decline" }))["isError"], true);
    assert_eq!(call("private/a.md", &asked["requestState"], yes())["isError"], true);
    assert_eq!(fs::read(home.config()).unwrap(), settings);

    let asked = call("notes/a.md", &Value::Null, Value::Null);
    assert!(call("notes/a.md", &asked["requestState"], yes()).to_string().contains("The launch is in March."));
    assert_eq!(roots(&home), json!([home.project(), home.path().join("notes")]));
}
