//! One app server. It takes one task at a time, so that killing it stops that task and no other.

use std::fs;
use std::sync::Arc;

use delegate_core::WorkerError;
use delegate_core::chat::Reply;
use delegate_process::{Child, Executable, Folder, Session};
use serde_json::{Value, json};

use crate::catalogue::Model;
use crate::failure::refused_call;
use crate::turn::Turn;
use crate::{CLI, thread};

/// These act on the whole process. An unknown key here would stop it, so all others go with the thread.
const OVERRIDES: [&str; 3] = ["features.plugins=false", "analytics.enabled=false", "features.code_mode_host=false"];

/// Codex keeps ended threads in memory, so a server is replaced after this many.
const MAX_TASKS: usize = 40;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Launch {
    pub executable: Executable,
    pub model: Arc<Model>,
    pub pass_env: Vec<String>,
}

pub(crate) struct Server {
    child: Child,
    folder: String,
    model: Arc<Model>,
    /// The id of our last request.
    request_id: u64,
    tasks: usize,
    /// The id of the thread that is ready for the next task, and the model that Codex gave it.
    thread: Value,
    thread_model: Option<String>,
}

impl Server {
    fn request(&mut self, method: &str, params: Value) -> Value {
        self.request_id += 1;
        json!({"id": self.request_id, "method": method, "params": params})
    }

    /// Sends a request and waits for its result. Between turns, no notification matters.
    async fn call(&mut self, method: &str, params: Value) -> Result<Value, WorkerError> {
        let request = self.request(method, params);
        self.child.send(&request).await?;
        loop {
            let mut event = self.child.next_event().await?;
            if event["id"] == request["id"] && event["method"].is_null() {
                let result = event.get_mut("result").map(Value::take);
                return result.ok_or_else(|| refused_call(method, &event["error"]));
            }
        }
    }

    async fn introduce(&mut self) -> Result<(), WorkerError> {
        let client = json!({"name": "delegate", "version": env!("CARGO_PKG_VERSION")});
        self.call("initialize", json!({"clientInfo": client, "capabilities": {"experimentalApi": true}})).await?;
        self.child.send(&json!({"method": "initialized"})).await?;
        // Signed out, Codex would still send the task. With a login this asks the service, and the
        // turn will say better why that failed.
        let login = self.call("account/read", json!({})).await.unwrap_or_default();
        if login["account"].is_null() && login["requiresOpenaiAuth"] == true { Err(CLI.signed_out()) } else { Ok(()) }
    }
}

impl Session for Server {
    type Launch = Launch;

    fn spawn(launch: &Launch) -> Result<Self, WorkerError> {
        let folder = Folder::private(&CLI)?;
        let mut command = launch.executable.command(&CLI, &launch.pass_env);
        command.arg("app-server").args(OVERRIDES.iter().flat_map(|setting| ["-c", setting]));
        if let Some(catalogue) = &launch.model.edited_catalogue {
            let file = folder.path().join("models.json");
            fs::write(&file, catalogue).map_err(|error| {
                CLI.cannot_start(format!(
                    "No file for Codex could be written in the temporary folder: {}.",
                    error.kind()
                ))
            })?;
            // A JSON string is a TOML string too.
            command.arg("-c").arg(format!("model_catalog_json={}", json!(file.to_string_lossy())));
        }
        let path = folder.path().to_string_lossy().into_owned();
        let child = Child::spawn(&CLI, command, folder, false)?;
        let model = Arc::clone(&launch.model);
        Ok(Self { child, folder: path, model, request_id: 0, tasks: 0, thread: Value::Null, thread_model: None })
    }

    async fn ready(&mut self) -> Result<(), WorkerError> {
        if self.request_id == 0 {
            self.introduce().await?;
        }
        // Each thread reads the user's settings anew, and would start an MCP server that was added since.
        let settings = self.call("config/read", json!({"cwd": self.folder})).await?;
        let started = self.call("thread/start", thread::start_arguments(&self.model.name, &settings["config"])).await?;
        self.thread = started["thread"]["id"].clone();
        self.thread_model = started["model"].as_str().map(str::to_owned);
        Ok(())
    }

    async fn ask(&mut self, prompt: &str) -> Result<Reply, WorkerError> {
        self.tasks += 1;
        // In a turn's own input, `$name` would send that skill's file. Injected items are not scanned.
        let task = json!({"type": "message", "role": "user", "content": [{"type": "input_text", "text": prompt}]});
        self.call("thread/inject_items", json!({"threadId": self.thread, "items": [task]})).await?;
        let input = json!([{"type": "text", "text": "Do the task."}]);
        let start = self.request("turn/start", json!({"threadId": self.thread, "input": input}));
        self.child.send_task(&start).await?;

        let mut turn = Turn::new(self.thread.clone(), self.thread_model.take());
        let reply = loop {
            if let Some(reply) = turn.follow(&self.child.next_event().await?)? {
                break reply;
            }
        };
        self.child.end_task();
        let leave = self.request("thread/unsubscribe", json!({"threadId": self.thread}));
        // The reply is whole. A server that has gone since is replaced before the next task.
        let _ = self.child.send(&leave).await;
        Ok(reply)
    }

    fn is_reusable(&self) -> bool {
        self.tasks + 1 < MAX_TASKS
    }

    async fn finish(self) {
        self.child.finish().await;
    }
}
