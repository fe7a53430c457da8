//! Starts a server as a host would, and greets it.

use std::time::Duration;

use delegate_process::Running;
use serde_json::{Value, json};
use tokio::process::Command;

use crate::Launch;

const PATIENCE: Duration = Duration::from_secs(15);

/// The version of the server that `launch` starts, or what went wrong as the end of a sentence.
pub async fn handshake(launch: &Launch) -> Result<String, String> {
    let client = json!({ "name": "delegate doctor", "version": env!("CARGO_PKG_VERSION") });
    let params = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
    let request = json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params });
    let mut command = Command::new(&launch.program);
    command.args(&launch.arguments);
    let server = Running::start(command).map_err(|error| {
        format!("does not start: {}", std::error::Error::source(&error).map(ToString::to_string).unwrap_or_default())
    })?;
    let output = server.finish(&format!("{request}\n"), PATIENCE).await.output;
    let reply = output.lines().next().and_then(|line| serde_json::from_str::<Value>(line).ok());
    let server = &reply.ok_or("does not answer an MCP handshake")?["result"]["serverInfo"];
    let version = server["version"].as_str().filter(|_| server["name"] == "delegate");
    Ok(version.ok_or("answers, but not as delegate")?.to_owned())
}
