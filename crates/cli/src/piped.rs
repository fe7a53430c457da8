//! `COMMAND | delegate run`: standard input, and a host's sandbox that has no network.

use std::io::{self, BufRead, Cursor, IsTerminal, Read};
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use delegate_core::load::{PlainText, is_gzip, is_log, max_bytes};
use delegate_core::{Code, Error, Kind, Result, Settings, Task};
use same_file::Handle;

use crate::context::WorkerChoice;
use crate::output::Printer;

const NAME: &str = "Standard input";

/// Codex sets this for a command that it runs with no network.
const NO_NETWORK: &str = "CODEX_SANDBOX_NETWORK_DISABLED";

pub const NO_MODEL_NOTE: &str = "No model was asked, because this command runs in a sandbox with no network. \
    For a model's answer, send the output to a file and give that to the `delegate` tool, which runs outside.";

/// Whether standard input is the source of a task that names none.
pub fn is_implied(task: &Task, printer: Printer) -> bool {
    if !task.files.is_empty() || task.text.is_some() || task.after.is_some() || io::stdin().is_terminal() {
        return false;
    }
    // Some hosts leave standard input open and never write to it. A draft needs no source, so it waits least.
    // A question waits for as long as it takes, since it may be about a build that prints nothing for minutes.
    let seconds = match task.kind {
        Kind::CodeDraft => 3,
        Kind::Translate | Kind::Rewrite => 30,
        _ => return true,
    };
    let (sender, first_bytes) = mpsc::channel();
    std::thread::spawn(move || sender.send(io::stdin().lock().fill_buf().is_ok_and(|bytes| !bytes.is_empty())));
    first_bytes.recv_timeout(Duration::from_secs(seconds)).unwrap_or_else(|_| {
        printer
            .aside(&format!("{NAME} was silent for {seconds} seconds, so it is not read. To wait, add `--text -`.\n"));
        false
    })
}

/// Whether standard input is redirected from this regular file.
pub fn comes_from(file: &Path) -> bool {
    Handle::stdin().is_ok_and(|input| Handle::from_path(file).is_ok_and(|file| file == input))
}

/// Makes standard input the task's text. For a question, what is too large to hold is folded as a log.
pub fn attach(mut task: Task, max_chars: usize) -> Result<Task> {
    let limit = max_bytes(max_chars);
    let mut bytes = Vec::new();
    io::stdin().take(limit + 1).read_to_end(&mut bytes).map_err(|error| {
        Error::refused(Code::Unreadable, format!("{NAME} could not be read: {error}."), "Check it and try again.")
    })?;
    let is_too_large = bytes.len() as u64 > limit;
    let is_damaged_log = || (bytes.contains(&0) || str::from_utf8(&bytes).is_err()) && is_log(&bytes);
    if (is_too_large || is_gzip(&bytes) || is_damaged_log()) && task.is_question() {
        return Ok(task.piped(Cursor::new(bytes).chain(io::stdin())));
    }
    if is_too_large {
        return Err(Error::refused(
            Code::InputTooLarge,
            format!("{NAME} is over max_input_chars."),
            "Send less at a time.",
        ));
    }
    task.text = Some(PlainText::new(task.encoding.as_deref())?.decode(NAME, bytes)?.0);
    Ok(task)
}

/// The worker that needs no model, if the chosen one could not be reached from here and that one can stand in.
pub fn stand_in(task: &Task, choice: &WorkerChoice, settings: &Settings) -> Option<WorkerChoice> {
    let name = choice.worker.as_deref().unwrap_or(&settings.worker);
    let may_work_offline = matches!(settings.worker_settings(name).backend_of(name), "excerpt" | "mock" | "plugin");
    let is_offline = std::env::var_os(NO_NETWORK).is_some_and(|value| value == "1");
    let can_stand_in = task.is_question() && task.kind != Kind::Classify;
    (is_offline && can_stand_in && !may_work_offline)
        .then(|| WorkerChoice { worker: Some("excerpt".to_owned()), model: None })
}
