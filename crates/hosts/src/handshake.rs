//! Starts a server as a host would, and greets it.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::Launch;

const PATIENCE: Duration = Duration::from_secs(15);
const MAX_REPLY_BYTES: u64 = 1 << 20;

/// The version of the server that `launch` starts, or what went wrong as the end of a sentence.
pub fn handshake(launch: &Launch) -> Result<String, String> {
    let mut command = Command::new(&launch.program);
    command.args(&launch.arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().map_err(|error| format!("does not start: {error}"))?;
    let reply = greet(&mut child);
    let _ = child.kill();
    let _ = child.wait();
    let server = &reply.ok_or("does not answer an MCP handshake")?["result"]["serverInfo"];
    let version = server["version"].as_str().filter(|_| server["name"] == "delegate");
    Ok(version.ok_or("answers, but not as delegate")?.to_owned())
}

fn greet(child: &mut Child) -> Option<Value> {
    let client = json!({ "name": "delegate doctor", "version": env!("CARGO_PKG_VERSION") });
    let params = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
    let request = json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params });
    child.stdin.as_mut()?.write_all(format!("{request}\n").as_bytes()).ok()?;
    let output = BufReader::new(child.stdout.take()?.take(MAX_REPLY_BYTES));
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(output.lines().next()));
    serde_json::from_str(&receiver.recv_timeout(PATIENCE).ok()??.ok()?).ok()
}
