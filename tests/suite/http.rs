//! `delegate mcp --http`, spoken to in raw HTTP so that any header can be sent.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use delegate_tests::{Home, PATIENCE, Ran};
use serde_json::{Value, json};

use crate::home;

pub const TOKEN: &str = "a-token-for-tests-0123456789";

/// A running server. Dropping this kills it.
pub struct HttpServer {
    child: Child,
    pub url: String,
}

impl HttpServer {
    pub fn start(home: &Home) -> Self {
        let mut command = home.command(&["--json", "mcp", "--http", "0"]);
        let mut child = command.env("DELEGATE_TOKEN", TOKEN).stdout(Stdio::piped()).spawn().unwrap();
        let mut printed = serde_json::Deserializer::from_reader(child.stdout.take().unwrap()).into_iter::<Value>();
        Self { url: printed.next().unwrap().unwrap()["url"].as_str().unwrap().to_owned(), child }
    }

    fn address(&self) -> &str {
        self.url.trim_start_matches("http://").trim_end_matches("/mcp")
    }

    /// The whole response. HTTP/1.0 keeps it free of chunk marks.
    fn post(&self, headers: &str, mut message: Value) -> String {
        message["jsonrpc"] = "2.0".into();
        let body = message.to_string();
        let request = format!(
            "POST /mcp HTTP/1.0\r\n{headers}Accept: application/json, text/event-stream\r\n\
             Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        let mut stream = TcpStream::connect(self.address()).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        response
    }

    /// The response to one tool call, in a session of its own.
    pub fn call(&self, tool: &str, arguments: Value) -> String {
        let headers = format!("Host: {}\r\nAuthorization: Bearer {TOKEN}\r\n", self.address());
        let greeting = self.post(&headers, initialize());
        let session = greeting.lines().find(|line| line.starts_with("mcp-session-id")).unwrap();
        let headers = format!("{headers}{session}\r\n");
        self.post(&headers, json!({ "method": "notifications/initialized" }));
        let params = json!({ "name": tool, "arguments": arguments });
        self.post(&headers, json!({ "id": 2, "method": "tools/call", "params": params }))
    }
}

impl Drop for HttpServer {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn initialize() -> Value {
    let client = json!({ "name": "tests", "version": "1" });
    let params = json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client });
    json!({ "id": 1, "method": "initialize", "params": params })
}

#[test]
fn only_a_local_request_with_the_token_is_served() {
    let home = home();
    let server = HttpServer::start(&home);
    let address = server.address();
    let port = address.strip_prefix("127.0.0.1:").unwrap();
    let (host, bearer) = (format!("Host: {address}\r\n"), format!("Authorization: Bearer {TOKEN}\r\n"));
    let cases = [
        (200, format!("{host}{bearer}")),
        (200, format!("Host: localhost:{port}\r\nOrigin: http://{address}\r\nAuthorization: bearer {TOKEN}\r\n")),
        (401, host.clone()),
        (401, format!("{host}Authorization: Bearer \r\n")),
        (401, format!("{host}Authorization: Bearer {}\r\n", &TOKEN[..TOKEN.len() - 1])),
        (401, format!("{host}Authorization: Basic {TOKEN}\r\n")),
        (403, bearer.clone()),
        (403, format!("Host: other.example:{port}\r\n{bearer}")),
        (403, format!("{host}{bearer}Origin: https://other.example\r\n")),
        (403, format!("{host}{bearer}Origin: http://localhost.other.example:{port}\r\n")),
        (403, format!("{host}{bearer}Origin: http://localhost:1\r\n")),
        (403, format!("{host}{bearer}Origin: null\r\n")),
    ];
    for (status, headers) in cases {
        let response = server.post(&headers, initialize());
        assert!(response.starts_with(&format!("HTTP/1.0 {status} ")), "{headers}{response}");
    }
}

#[test]
fn hosts_share_one_server_and_its_cache() {
    let home = home();
    home.write("notes.md", "The launch is on 14 March.\n");
    let server = HttpServer::start(&home);
    let task = json!({
        "instruction": "When is the launch?", "kind": "extract", "risk": "low",
        "files": ["notes.md"], "workspace": home.project(),
    });
    for _ in 0..2 {
        let reply = server.call("delegate", task.clone());
        assert!(reply.contains("notes.md:1") && reply.contains("14 March"), "{reply}");
    }
    assert_eq!(home.json(0, &["status"])["budget"]["used"], 1);
}

#[test]
fn it_does_not_start_without_a_token_or_on_a_taken_port() {
    let home = home();
    assert!(home.json(3, &["mcp", "--http", "0"])["message"].as_str().unwrap().contains("DELEGATE_TOKEN"));
    let start =
        |port, token| Ran::from(home.command(&["mcp", "--http", port]).env("DELEGATE_TOKEN", token).output().unwrap());
    assert_eq!(start("0", " ").code, 3);
    let server = HttpServer::start(&home);
    let second = start(server.address().strip_prefix("127.0.0.1:").unwrap(), TOKEN);
    assert!(second.code == 1 && second.stderr.contains("Choose another port"), "{second:?}");
}

#[test]
#[ignore = "needs the Python in DELEGATE_TEST_PYTHON, with tests/python/requirements.txt installed"]
fn the_official_python_client_works_over_http_and_stdio() {
    let home = home();
    home.configure("mock", crate::memory::MEMORY_ON).write("notes.md", "The launch is on 14 March.\n");
    let server = HttpServer::start(&home);
    let mut python = home.program(std::env::var_os("DELEGATE_TEST_PYTHON").unwrap());
    python.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/python/mcp_client.py")).arg(home.binary());
    let ran = Ran::from(python.args([&server.url, TOKEN]).output().unwrap());
    assert_eq!((ran.code, ran.stdout.lines().collect()), (0, vec!["2025-11-25", "2026-07-28"]), "{}", ran.stderr);
}

#[test]
#[cfg(unix)]
#[ignore = "needs the real clients"]
fn codex_recalls_its_own_project_from_a_shared_server() {
    use delegate_tests::{ModelReply, ScriptedModel, real};

    let home = home();
    let elsewhere = home.write("other/README.md", "").with_file_name("");
    home.configure("mock", crate::memory::MEMORY_ON).json(0, &["remember", "The door is red."]);
    home.json(0, &["remember", "The door is green.", "--workspace", "other"]);
    let server = HttpServer::start(&home);
    let model = ScriptedModel::start(|request| match request.number {
        0 => ModelReply::mcp_call("delegate", "recall", json!({ "query": "door" })),
        _ => ModelReply::text("Done."),
    });
    let entry = format!(
        "[mcp_servers.delegate]\nurl = '{}'\nbearer_token_env_var = 'DELEGATE_TOKEN'\nrequired = true\n\
         omit_tools_from = ['deferred', 'code_mode']",
        server.url
    );
    real::install_codex(&home, &model, &entry);
    let mut codex = real::codex_exec(&home, "What colour is the door?");
    let ran = Ran::from(codex.current_dir(elsewhere).env("DELEGATE_TOKEN", TOKEN).output().unwrap());
    assert_eq!(ran.code, 0, "{ran:?}");
    let shown = model.requests()[1].tool_results().concat();
    assert!(shown.contains("The door is green.") && !shown.contains("is red"), "{shown}");
}
