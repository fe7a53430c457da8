//! The steps of a script.

use std::fs::File;
use std::path::Path;
use std::time::Duration;

use delegate_core::{Assignment, Code, Draft, Error, Result, WorkerError, chat, files};
use serde::Deserialize;
use serde_json::Value;

/// What a mock does on one call. A script file is a JSON array of these, with the keys `reply`,
/// `fault`, `delay_ms` and `when`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    reply: Option<Value>,
    fault: Option<Code>,
    pub(crate) delay_ms: Option<u64>,
    when: Option<String>,
}

impl Step {
    /// Answers as a model that wrote this text, or this JSON.
    pub fn reply(reply: impl Into<Value>) -> Self {
        Self { reply: Some(reply.into()), ..Self::default() }
    }

    /// Fails with this code.
    pub fn fault(code: Code) -> Self {
        Self { fault: Some(code), ..Self::default() }
    }

    /// Waits first.
    #[must_use]
    pub fn after(mut self, delay: Duration) -> Self {
        self.delay_ms = Some(delay.as_millis().try_into().unwrap_or(u64::MAX));
        self
    }

    /// Applies to every call whose instruction or sources hold this text, in place of one call in turn.
    #[must_use]
    pub fn when(mut self, text: impl Into<String>) -> Self {
        self.when = Some(text.into());
        self
    }

    /// `None` for a step that only waits.
    pub(crate) fn play(self, assignment: &Assignment) -> Option<Result<Draft, WorkerError>> {
        if let Some(code) = self.fault {
            return Some(Err(WorkerError::new(code, "The mock worker's script has a fault here.").sent(true)));
        }
        self.reply.map(|reply| match reply {
            Value::String(text) => chat::read_reply(assignment, &text),
            json => chat::read_reply(assignment, &json.to_string()),
        })
    }
}

/// The first step that applies, or one that does nothing.
pub(crate) fn take(steps: &mut Vec<Step>, assignment: &Assignment) -> Step {
    let holds = |text: &String| {
        assignment.instruction.contains(text) || assignment.passages.iter().any(|passage| passage.text().contains(text))
    };
    match steps.iter().position(|step| step.when.as_ref().is_none_or(holds)) {
        Some(position) if steps[position].when.is_none() => steps.remove(position),
        Some(position) => steps[position].clone(),
        None => Step::default(),
    }
}

/// The steps in a file, and its text, which keeps one script's answers out of another's cache.
pub(crate) fn read(path: &Path) -> Result<(Vec<Step>, String)> {
    let read = || -> std::io::Result<_> {
        let text = files::read_text(File::open(path)?)?;
        let steps: Vec<Step> = serde_json::from_str(&text)?;
        match steps.iter().filter_map(|step| step.fault).find(|code| matches!(code, Code::Other(_))) {
            Some(unknown) => Err(std::io::Error::other(format!("`{unknown}` is not a worker's error code"))),
            None => Ok((steps, text)),
        }
    };
    read().map_err(|error| {
        let message = format!("The mock's script {} cannot be used: {error}.", path.display());
        Error::failed(
            Code::InvalidSettings,
            message,
            "Write a JSON array of steps with reply, fault, delay_ms or when.",
        )
    })
}
