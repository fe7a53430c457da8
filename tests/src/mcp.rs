//! A bare MCP client over stdio, which shares no code with the server and can send it anything.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};

use serde_json::{Value, json};

use crate::PATIENCE;

/// A running server. Dropping this kills it.
pub struct McpClient {
    /// The server's process.
    pub child: Child,
    /// The result of `initialize`, if the handshake was made.
    pub info: Value,
    /// Messages that came while a response was awaited: notifications, and other responses.
    pub inbox: Vec<Value>,
    input: Option<ChildStdin>,
    output: Receiver<String>,
    last_id: u64,
}

/// The text of a tool's reply.
#[derive(Debug)]
pub struct ToolReply {
    /// Its one block.
    pub text: String,
    /// Its error flag.
    pub is_error: bool,
}

impl McpClient {
    /// Starts a server, and says nothing to it yet.
    pub fn start(mut command: Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let (sender, output) = channel();
        std::thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self { input: child.stdin.take(), child, info: Value::Null, inbox: Vec::new(), output, last_id: 0 }
    }

    /// Starts a server and completes the handshake, declaring no capability.
    pub fn connect(command: Command) -> Self {
        let mut client = Self::start(command);
        client.initialize(json!({}));
        client
    }

    /// Makes the handshake with these client capabilities.
    pub fn initialize(&mut self, capabilities: Value) {
        let client = json!({ "name": "tests", "version": "1" });
        let params = json!({ "protocolVersion": "2025-11-25", "capabilities": capabilities, "clientInfo": client });
        self.info = self.request("initialize", params)["result"].take();
        self.send(json!({ "method": "notifications/initialized" }));
    }

    /// Writes bytes as they are.
    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.input.as_mut().unwrap().write_all(bytes).unwrap();
    }

    /// Sends a message, adding the `jsonrpc` field.
    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.send_bytes(format!("{message}\n").as_bytes());
    }

    /// Sends a request without waiting, and returns its id.
    pub fn begin(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send(json!({ "id": self.last_id, "method": method, "params": params }));
        self.last_id
    }

    /// Starts a tool call without waiting, and returns its id.
    pub fn begin_call(&mut self, tool: &str, arguments: Value) -> u64 {
        self.begin("tools/call", json!({ "name": tool, "arguments": arguments }))
    }

    /// The first message that is wanted, from the inbox or else from the server.
    pub fn receive(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        if let Some(position) = self.inbox.iter().position(&is_wanted) {
            return self.inbox.remove(position);
        }
        loop {
            let line = self.output.recv_timeout(PATIENCE).expect("a message from the server");
            let message = serde_json::from_str(&line).unwrap_or_else(|error| panic!("{error}: {line}"));
            if is_wanted(&message) {
                return message;
            }
            self.inbox.push(message);
        }
    }

    /// The whole response to a request.
    pub fn response(&mut self, id: u64) -> Value {
        self.receive(|message| message["id"] == id && message.get("method").is_none())
    }

    /// The reply to a tool call, which must be one block of text and nothing else.
    pub fn reply(&mut self, id: u64) -> ToolReply {
        let response = self.response(id);
        let result = &response["result"];
        assert!(result["content"].as_array().is_some_and(|blocks| blocks.len() == 1), "{response}");
        assert!(result.get("structuredContent").is_none(), "{response}");
        ToolReply {
            text: result["content"][0]["text"].as_str().unwrap().to_owned(),
            is_error: result["isError"] == true,
        }
    }

    /// Sends a request and waits for its whole response.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params);
        self.response(id)
    }

    /// Calls a tool and waits for its reply.
    pub fn call(&mut self, tool: &str, arguments: Value) -> ToolReply {
        let id = self.begin_call(tool, arguments);
        self.reply(id)
    }

    /// Cancels a request.
    pub fn cancel(&mut self, id: u64) {
        self.send(json!({ "method": "notifications/cancelled", "params": { "requestId": id } }));
    }

    /// Closes the server's standard input, as a host that goes away does.
    pub fn hang_up(&mut self) {
        self.input = None;
    }
}

impl Drop for McpClient {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
