//! Runs a program to its end, or to a time limit.

use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use delegate_core::{Code, Error, Result};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;
use tokio::time::{sleep, timeout};

use crate::tree::{Pipes, Tree};

/// The most that is kept of a stream. It is the end, where the answer and the usage are.
const KEPT_BYTES: usize = 32 << 20;

/// Something that left the process tree can hold a pipe open for ever.
const LINGER: Duration = Duration::from_secs(4);

/// A program that has been started. Dropping it ends the program and all that it started.
pub struct Running {
    tree: Tree,
    pipes: Pipes,
}

/// What a program did.
pub struct Ended {
    /// `None` at the time limit.
    pub status: Option<ExitStatus>,
    /// The end of its standard output.
    pub output: String,
    /// The end of its standard error.
    pub errors: String,
}

impl Running {
    /// Starts it with all three streams piped.
    pub fn start(mut command: Command) -> Result<Self> {
        let program = Path::new(command.as_std().get_program()).to_owned();
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (tree, pipes) = Tree::spawn(command, None, false).map_err(|error| {
            let message = format!("{} could not be started: {error}.", program.display());
            Error::failed(Code::Io, message, "Check that it runs in a terminal.").caused_by(error)
        })?;
        Ok(Self { tree, pipes })
    }

    /// Gives it `text` as its whole input, and waits for its end, or for `limit`.
    pub async fn finish(self, text: &str, limit: Duration) -> Ended {
        let Self { mut tree, pipes: Pipes { mut input, output, errors } } = self;
        let (mut status, mut printed, mut complained) = (None, Vec::new(), Vec::new());
        let feed = async move { drop(input.write_all(text.as_bytes()).await) };
        let talk = async { tokio::join!(feed, keep_end(output, &mut printed), keep_end(errors, &mut complained)) };
        let (ended, has_ended) = tokio::sync::oneshot::channel();
        let supervise = async {
            status = timeout(limit, tree.exit()).await.ok().and_then(Result::ok);
            drop(tree);
            let _ = ended.send(());
        };
        let listen = async {
            tokio::select! {
                _ = talk => {}
                () = async { drop(has_ended.await); sleep(LINGER).await } => {}
            }
        };
        tokio::join!(supervise, listen);
        let [output, errors] = [printed, complained].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Ended { status, output, errors }
    }
}

impl Ended {
    /// Why the program failed, if it did. `in_output` is what its output shows to be wrong.
    pub fn problem(&self, in_output: Option<String>) -> Option<String> {
        let Some(status) = self.status else { return Some("it reached the time limit".to_owned()) };
        if status.success() {
            return in_output;
        }
        let complaint = self.errors.lines().rfind(|line| !line.trim().is_empty()).map(str::to_owned);
        let cause = if self.output.trim().is_empty() { complaint.or(in_output) } else { in_output.or(complaint) };
        Some(format!("it ended with {status}{}", cause.map(|cause| format!(" ({cause})")).unwrap_or_default()))
    }
}

async fn keep_end(mut stream: impl AsyncRead + Unpin, kept: &mut Vec<u8>) {
    while let Ok(1..) = stream.read_buf(kept).await {
        if kept.len() > 2 * KEPT_BYTES {
            kept.drain(..kept.len() - KEPT_BYTES);
        }
    }
}
