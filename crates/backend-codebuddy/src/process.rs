//! One running CodeBuddy: lines in, events out.

use std::process::ExitStatus;
use std::time::Duration;

use delegate_core::WorkerError;
use delegate_process::{Pipes, Tree};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::time::timeout;

use crate::failure::stopped_early;
use crate::mentions::guarded;
use crate::{Event, StreamReader};

const CHUNK_BYTES: usize = 64 << 10;

/// How much of standard error is kept, to tell why a process would not start.
const COMPLAINT_BYTES: usize = 8 << 10;

/// How long an exit and the end of the output may lie apart. Something that left the tree can hold a pipe for ever.
const LINGER: Duration = Duration::from_secs(1);

const HANDSHAKE: &str = "ready";

/// A supervised CodeBuddy process, for one task: it would show a second task's model the first.
///
/// Dropping it ends it and all that it started, and so does our own death. Without tools it is
/// killed at once. With tools on Unix it gets SIGTERM and three seconds first, because only
/// CodeBuddy can stop the shell commands that it runs.
pub struct Process {
    supervised: Supervised,
    pipes: Pipes,
    stream: StreamReader,
    chunk: Vec<u8>,
    complaint: Vec<u8>,
    errors_are_open: bool,
    status: Option<ExitStatus>,
    was_prompted: bool,
}

struct Supervised {
    /// It is only taken to be ended.
    tree: Option<Tree>,
    has_tools: bool,
}

impl Supervised {
    async fn exit(&mut self) -> Option<ExitStatus> {
        self.tree.as_mut()?.exit().await.ok()
    }
}

impl Drop for Supervised {
    fn drop(&mut self) {
        match self.tree.take() {
            Some(tree) if self.has_tools => tree.release(),
            Some(mut tree) => tree.kill(),
            None => {}
        }
    }
}

impl Process {
    pub(crate) fn new(tree: Tree, pipes: Pipes, stream: StreamReader, has_tools: bool) -> Self {
        Self {
            supervised: Supervised { tree: Some(tree), has_tools },
            pipes,
            stream,
            chunk: Vec::new(),
            complaint: Vec::new(),
            errors_are_open: true,
            status: None,
            was_prompted: false,
        }
    }

    /// Waits until the process answers. That makes no model request, and does not check the login.
    pub async fn ready(&mut self) -> Result<(), WorkerError> {
        self.request(HANDSHAKE, "initialize").await?;
        while !matches!(self.next_event().await?, Event::Acknowledged { request_id } if request_id == HANDSHAKE) {}
        Ok(())
    }

    /// Sends the task, with `@path` and `/command` made inert. Pass what the model writes through
    /// [`without_guards`](crate::without_guards).
    pub async fn send_prompt(&mut self, text: &str) -> Result<(), WorkerError> {
        self.send(&json!({"type": "user", "message": {"role": "user", "content": guarded(text)}})).await?;
        self.was_prompted = true;
        Ok(())
    }

    /// Answers an [`Event::Asked`], for example with `{"allowed": true}`.
    pub async fn respond(&mut self, request_id: &str, response: Value) -> Result<(), WorkerError> {
        let response = json!({"subtype": "success", "request_id": request_id, "response": response});
        self.send(&json!({"type": "control_response", "response": response})).await
    }

    /// Asks it to end the turn and any running tool. An [`Event::Finished`] follows.
    pub async fn interrupt(&mut self) -> Result<(), WorkerError> {
        self.request("interrupt", "interrupt").await
    }

    async fn request(&mut self, id: &str, subtype: &str) -> Result<(), WorkerError> {
        self.send(&json!({"type": "control_request", "request_id": id, "request": {"subtype": subtype}})).await
    }

    /// Sends any message as one line.
    pub async fn send(&mut self, message: &Value) -> Result<(), WorkerError> {
        let line = format!("{message}\n");
        let input = &mut self.pipes.input;
        let write = async { input.write_all(line.as_bytes()).await.and(input.flush().await) };
        // On Windows a quick process can answer and exit before the end of our write is reported.
        let gone = async {
            self.supervised.exit().await;
            tokio::time::sleep(LINGER).await;
        };
        tokio::select! {
            biased;
            written = write => if written.is_ok() { return Ok(()) },
            () = gone => {}
        }
        Err(self.why_it_stopped().await)
    }

    /// The next event. The end of the output is an error. Dropping this future loses nothing.
    pub async fn next_event(&mut self) -> Result<Event, WorkerError> {
        loop {
            if let Some(event) = self.stream.next_event().map_err(|error| self.with_what_is_known(error))? {
                return Ok(event);
            }
            if !self.read_more().await {
                return Err(self.why_it_stopped().await);
            }
        }
    }

    /// Lets a process that has answered exit by itself, which is when Node.js saves its compile cache.
    /// It is killed if it takes more than three seconds. Only Windows has to wait for that here.
    pub async fn finish(self) {
        let Self { mut supervised, pipes, .. } = self;
        drop(pipes.input);
        if let Some(tree) = supervised.tree.take() {
            tree.wind_down().await;
        }
    }

    /// Whether Node.js stopped at one of its own flags.
    pub(crate) fn node_refused_a_flag(&self) -> bool {
        String::from_utf8_lossy(&self.complaint).contains("bad option")
    }

    /// Waits for whatever comes first. Returns whether more output can come.
    async fn read_more(&mut self) -> bool {
        self.chunk.resize(CHUNK_BYTES, 0);
        let mut errors = [0; 1_024];
        let has_exited = self.status.is_some();
        tokio::select! {
            biased;
            read = self.pipes.output.read(&mut self.chunk) => match read {
                Ok(count @ 1..) => self.stream.feed(&self.chunk[..count]),
                _ => return false,
            },
            status = self.supervised.exit(), if !has_exited => match status {
                Some(status) => self.status = Some(status),
                None => return false,
            },
            () = tokio::time::sleep(LINGER), if has_exited => return false,
            read = self.pipes.errors.read(&mut errors), if self.errors_are_open && !has_exited => match read {
                Ok(count @ 1..) if self.complaint.len() < COMPLAINT_BYTES => self.complaint.extend(&errors[..count]),
                Ok(1..) => {}
                _ => self.errors_are_open = false,
            },
        }
        true
    }

    async fn why_it_stopped(&mut self) -> WorkerError {
        let status = timeout(LINGER, self.supervised.exit()).await.ok().flatten();
        if !self.was_prompted {
            let mut rest = (&mut self.pipes.errors).take(COMPLAINT_BYTES as u64);
            let _ = timeout(LINGER, rest.read_to_end(&mut self.complaint)).await;
        }
        // Once it has had the task, what it prints may be the model's or the user's text.
        let complaint = (!self.was_prompted).then(|| String::from_utf8_lossy(&self.complaint));
        self.with_what_is_known(stopped_early(status, complaint.as_deref()))
    }

    fn with_what_is_known(&self, error: WorkerError) -> WorkerError {
        if self.was_prompted { error } else { error.sent(false) }
    }
}
