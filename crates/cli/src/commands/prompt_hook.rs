//! `delegate hook user-prompt-submit`. Whatever goes wrong, the user's prompt goes on within a second.

use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use delegate_core::{Code, Error, Result, report};
use delegate_memory::{Memory, Prompt};
use serde::Deserialize;
use serde_json::json;

use crate::context::Context;

/// The word after `delegate hook`.
pub const NAME: &str = "user-prompt-submit";

/// When the process ends, which leaves the rest of the second for starting and exiting.
const DEADLINE: Duration = Duration::from_millis(750);

/// When recall gives up. What it has marked as given by then is printed before the deadline.
const RECALL_LIMIT: Duration = Duration::from_millis(550);

/// How long the message about a missed deadline may take.
const TIME_TO_REPORT: Duration = Duration::from_millis(50);

#[derive(Deserialize)]
struct Input {
    prompt: String,
    session_id: Option<String>,
    cwd: Option<PathBuf>,
}

pub fn run(context: &Context) {
    let started = Instant::now();
    let printer = context.printer;
    let context = context.clone();
    let (done, wait) = mpsc::channel::<()>();
    // Any step can block: the input, a lock, a slow disk. So all of them run on a thread that can be left behind.
    let _ = thread::Builder::new().spawn(move || {
        if let Err(error) = answer(&context, started) {
            context.printer.aside(&report::error(&error, report::WHOLE));
        }
        drop(done);
    });
    if wait.recv_timeout(DEADLINE) == Err(RecvTimeoutError::Timeout) {
        // Standard error can block too.
        let _ = thread::Builder::new().spawn(move || {
            let message = "The hook ran out of time: its input did not end, or the store is locked or slow.";
            let error = Error::failed(Code::DeadlineExceeded, message, "Run `delegate doctor`.");
            printer.aside(&report::error(&error, report::WHOLE));
        });
        thread::sleep(TIME_TO_REPORT);
    }
}

fn answer(context: &Context, started: Instant) -> Result<()> {
    let input: Input = super::hook::event().and_then(|event| serde_json::from_value(event).ok()).ok_or_else(|| {
        let action = "Give it a JSON object of at most 4 MB, with `prompt`, `session_id` and `cwd`.";
        Error::refused(Code::InvalidArgument, "The hook's input is not a prompt.", action)
    })?;
    let delegate = context.reader(&[])?;
    delegate.store().close_lazily()?;
    let folder = input.cwd.filter(|cwd| !cwd.as_os_str().is_empty()).unwrap_or_else(|| ".".into());
    let memory = Memory::open(&delegate, &folder)?;
    let prompt = Prompt { text: &input.prompt, conversation: input.session_id.as_deref().filter(|id| !id.is_empty()) };
    if let Some(history) = memory.context_for(prompt, RECALL_LIMIT.saturating_sub(started.elapsed()))? {
        let output =
            json!({ "hookSpecificOutput": { "hookEventName": "UserPromptSubmit", "additionalContext": history } });
        context.printer.data(&format!("{output}\n"))?;
    }
    memory.keep_prompt(&input.prompt)
}
