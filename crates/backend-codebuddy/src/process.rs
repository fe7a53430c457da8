//! One running CodeBuddy: lines in, events out.

use delegate_core::WorkerError;
use delegate_process::Child;
use serde_json::{Value, json};

use crate::Event;
use crate::failure::explained;
use crate::mentions::guarded;

/// A supervised CodeBuddy process. Give it only one task, because it would send that task again with the next.
///
/// Dropping it ends it and all that it started, as [`Child`] describes.
pub struct Process {
    pub(crate) child: Child,
    /// The ids of the models that it listed when it became ready.
    pub(crate) models: Vec<String>,
}

impl Process {
    /// Waits until the process answers. That makes no model request, and does not check the login.
    pub async fn ready(&mut self) -> Result<(), WorkerError> {
        let answer = self.child.handshake().await.map_err(|error| explained(&self.child, error))?;
        let models = answer["models"].as_array().into_iter().flatten();
        self.models = models.filter_map(|model| model["id"].as_str().map(str::to_owned)).collect();
        Ok(())
    }

    /// Sends the task, with `@path` and `/command` made inert. Pass what the model writes through
    /// [`without_guards`](crate::without_guards).
    pub async fn send_prompt(&mut self, text: &str) -> Result<(), WorkerError> {
        self.child.send_task(&json!({"type": "user", "message": {"role": "user", "content": guarded(text)}})).await
    }

    /// Answers an [`Event::Asked`], for example with `{"allowed": true}`.
    pub async fn respond(&mut self, request_id: &str, response: Value) -> Result<(), WorkerError> {
        let response = json!({"subtype": "success", "request_id": request_id, "response": response});
        self.child.send(&json!({"type": "control_response", "response": response})).await
    }

    /// Asks it to end the turn and any running tool. An [`Event::Finished`] follows.
    pub async fn interrupt(&mut self) -> Result<(), WorkerError> {
        self.child.send_control("interrupt").await
    }

    /// The next event. The end of the output is an error. Dropping this future loses nothing.
    pub async fn next_event(&mut self) -> Result<Event, WorkerError> {
        self.child.next_event().await.map(Event::of)
    }
}
