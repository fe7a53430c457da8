//! One running program that speaks JSON, a message to a line.

use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use delegate_core::WorkerError;
use serde_json::Value;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;
use tokio::time::timeout;

use crate::discovery::shown;
use crate::tree::{Pipes, Tree};
use crate::{Cli, Folder, JsonLines};

const CHUNK_BYTES: usize = 64 << 10;

/// How much of standard error is kept, to tell why a process would not start.
const COMPLAINT_BYTES: usize = 8 << 10;

/// How long an exit and the end of the output may lie apart. Something that left the tree can hold a pipe for ever.
const LINGER: Duration = Duration::from_secs(1);

/// All that a process may print for text answers, and for a task with tools.
const MAX_OUTPUT_BYTES: u64 = 32 << 20;
const MAX_OUTPUT_BYTES_WITH_TOOLS: u64 = 1 << 30;

/// A supervised process. Dropping it ends it and all that it started, and so does our own death.
///
/// One that is at work on a text task is killed at once, before it can repeat a request. On Unix any
/// other gets SIGTERM and three seconds first, to save its login and to stop what its tools run.
pub struct Child {
    cli: &'static Cli,
    supervised: Supervised,
    pipes: Pipes,
    lines: JsonLines,
    chunk: Vec<u8>,
    complaint: Vec<u8>,
    errors_are_open: bool,
    status: Option<ExitStatus>,
}

struct Supervised {
    /// This is `None` only while the process is being ended.
    tree: Option<Tree>,
    has_tools: bool,
    has_task: bool,
}

impl Supervised {
    async fn exit(&mut self) -> Option<ExitStatus> {
        self.tree.as_mut()?.exit().await.ok()
    }
}

impl Drop for Supervised {
    fn drop(&mut self) {
        match self.tree.take() {
            Some(mut tree) if self.has_task && !self.has_tools => tree.kill(),
            Some(tree) => tree.release(),
            None => {}
        }
    }
}

impl Child {
    /// Starts `command` in `folder`, and does not wait for it.
    pub fn spawn(
        cli: &'static Cli,
        mut command: Command,
        folder: Folder,
        has_tools: bool,
    ) -> Result<Self, WorkerError> {
        command.current_dir(folder.path()).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let program = shown(command.as_std().get_program().as_ref());
        let (tree, pipes) = Tree::spawn(command, Some(folder), has_tools)
            .map_err(|error| cli.cannot_start(format!("{program} could not be started: {error}.")))?;
        Ok(Self {
            cli,
            supervised: Supervised { tree: Some(tree), has_tools, has_task: false },
            pipes,
            lines: JsonLines::new(cli, if has_tools { MAX_OUTPUT_BYTES_WITH_TOOLS } else { MAX_OUTPUT_BYTES }),
            chunk: Vec::new(),
            complaint: Vec::new(),
            errors_are_open: true,
            status: None,
        })
    }

    /// Sends the message that sets the model to work. From here on, a request may have gone out.
    pub async fn send_task(&mut self, message: &Value) -> Result<(), WorkerError> {
        self.send(message).await?;
        self.supervised.has_task = true;
        Ok(())
    }

    /// Says that a process without tools has ended its task, and waits for another.
    pub fn end_task(&mut self) {
        self.supervised.has_task = false;
        self.complaint.clear();
        self.lines.renew_limit(MAX_OUTPUT_BYTES);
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
    pub async fn next_event(&mut self) -> Result<Value, WorkerError> {
        loop {
            if let Some(event) = self.lines.next_event().map_err(|error| self.with_what_is_known(error))? {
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

    /// Whether it wrote these words to standard error before it had a task.
    pub fn complained_of(&self, words: &str) -> bool {
        !self.supervised.has_task && String::from_utf8_lossy(&self.complaint).contains(words)
    }

    /// Waits for whatever comes first. Returns whether more output can come.
    async fn read_more(&mut self) -> bool {
        self.chunk.resize(CHUNK_BYTES, 0);
        let mut errors = [0; 1_024];
        let has_exited = self.status.is_some();
        tokio::select! {
            biased;
            read = self.pipes.output.read(&mut self.chunk) => match read {
                Ok(count @ 1..) => self.lines.feed(&self.chunk[..count]),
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
        if !self.supervised.has_task {
            let mut rest = (&mut self.pipes.errors).take(COMPLAINT_BYTES as u64);
            let _ = timeout(LINGER, rest.read_to_end(&mut self.complaint)).await;
        }
        // Once it has had the task, what it prints may be the model's or the user's text.
        let complaint = (!self.supervised.has_task).then(|| String::from_utf8_lossy(&self.complaint));
        self.with_what_is_known(self.cli.stopped_early(status, complaint.as_deref()))
    }

    fn with_what_is_known(&self, error: WorkerError) -> WorkerError {
        if self.supervised.has_task { error } else { error.sent(false) }
    }
}
