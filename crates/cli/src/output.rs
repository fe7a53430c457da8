//! Printing, and exit codes.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use delegate_core::{Code, Error, ErrorStatus, Outcome, OutcomeStatus, Result, display, report};
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    Failed = 1,
    WrongUsage = 2,
    Refused = 3,
    Partial = 4,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

impl From<&Outcome> for Exit {
    fn from(outcome: &Outcome) -> Self {
        match outcome.status {
            OutcomeStatus::Complete => Self::Done,
            OutcomeStatus::Partial => Self::Partial,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Printer {
    pub json: bool,
}

impl Printer {
    /// Prints `value` for a program, or `text` for a person.
    pub fn show(self, value: &impl Serialize, text: impl FnOnce() -> String) -> Result<Exit> {
        if self.json {
            self.data(&(serde_json::to_string_pretty(value).map_err(|error| not_written(&error.into()))? + "\n"))
        } else {
            self.data(&display::inert(&text()))
        }
    }

    /// Prints text that may be on its way to a file. Only a terminal gets control characters escaped.
    pub fn data(self, text: &str) -> Result<Exit> {
        let mut stdout = io::stdout().lock();
        let inert = stdout.is_terminal().then(|| display::inert(text));
        match stdout.write_all(inert.as_deref().unwrap_or(text).as_bytes()).and_then(|()| stdout.flush()) {
            // A reader such as `head` may stop early.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(not_written(&error)),
            _ => Ok(Exit::Done),
        }
    }

    /// Tells a person something beside the output.
    pub fn aside(self, text: &str) {
        let _ = io::stderr().write_all(display::inert(text).as_bytes());
    }

    /// Asks a person at the terminal. Anything but a yes is a no.
    pub fn confirm(self, question: &str) -> bool {
        self.aside(&format!("{question} [y/N] "));
        let mut answer = String::new();
        io::stdin().read_line(&mut answer).is_ok() && matches!(&*answer.trim().to_lowercase(), "y" | "yes")
    }

    pub fn error(self, error: &Error) -> Exit {
        self.error_with(error, error)
    }

    /// Prints an error, for which a program is shown `value`.
    pub fn error_with(self, error: &Error, value: &impl Serialize) -> Exit {
        if !self.json || self.show(value, String::new).is_err() {
            self.aside(&report::error(error, report::WHOLE));
        }
        match error.status {
            ErrorStatus::Refused => Exit::Refused,
            ErrorStatus::Failed => Exit::Failed,
        }
    }

    /// Prints help, the version, or what is wrong with the command line.
    pub fn wrong_usage(error: &clap::Error) -> Exit {
        if error.use_stderr() && std::env::args_os().any(|argument| argument == "--json") {
            let text = error.to_string();
            let message = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
            Self { json: true }.error(&Error::failed(Code::InvalidArgument, message, "See `delegate --help`."));
        } else {
            let _ = error.print();
        }
        if error.use_stderr() { Exit::WrongUsage } else { Exit::Done }
    }
}

fn not_written(error: &io::Error) -> Error {
    Error::failed(Code::Io, format!("The output could not be written: {error}."), "Check where it is going.").sent(None)
}
