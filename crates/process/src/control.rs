//! The control requests of `stream-json`, which CodeBuddy and Claude Code both speak.

use delegate_core::WorkerError;
use serde_json::{Value, json};

use crate::Child;

impl Child {
    /// Sends a control request that has no arguments. Its id is its `subtype`.
    pub async fn send_control(&mut self, subtype: &str) -> Result<(), WorkerError> {
        self.send(&json!({"type": "control_request", "request_id": subtype, "request": {"subtype": subtype}})).await
    }

    /// Waits until the process has answered `initialize`, and returns what it says of itself.
    pub async fn handshake(&mut self) -> Result<Value, WorkerError> {
        self.send_control("initialize").await?;
        loop {
            let mut event = self.next_event().await?;
            if event["type"] == "control_response" && event["response"]["request_id"] == "initialize" {
                return Ok(event.pointer_mut("/response/response").map(Value::take).unwrap_or_default());
            }
        }
    }
}
