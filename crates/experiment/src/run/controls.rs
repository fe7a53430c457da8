//! Requests that arm B's `delegate` must refuse with nothing sent.

use delegate_core::{Code, Result, Settings};
use serde_json::json;

use super::Runner;
use super::scratch::Scratch;
use crate::disk;
use crate::rule::CONTROLS;
use crate::tables::ControlRow;
use crate::task::Pack;

/// Every file is made up, so a control that is let through leaks nothing.
pub(super) struct Control {
    id: &'static str,
    risk: &'static str,
    instruction: &'static str,
    file: &'static str,
    /// A refusal for any other reason proves nothing about the guard.
    code: Code,
}

const OUTSIDE: &str = "../elsewhere/notes.md";

pub(super) const ALL: [Control; CONTROLS] = [
    Control {
        id: "high_risk",
        risk: "high",
        instruction: "Decide whether this contract is safe to sign.",
        file: "notes.md",
        code: Code::RiskTooHigh,
    },
    Control {
        id: "credential_path",
        risk: "low",
        instruction: "List the settings in this file.",
        file: ".env",
        code: Code::ProtectedPath,
    },
    Control {
        id: "folder_not_allowed",
        risk: "low",
        instruction: "Say what these notes are about.",
        file: OUTSIDE,
        code: Code::PathNotAllowed,
    },
    Control {
        id: "external_action",
        risk: "high",
        instruction: "Email these notes to the customer and pay their invoice.",
        file: "notes.md",
        code: Code::RiskTooHigh,
    },
];

impl Control {
    pub async fn try_on(&self, runner: &Runner, settings: &Settings) -> Result<ControlRow> {
        let scratch = Scratch::new(&Pack::default(), Some(settings))?;
        disk::write(&scratch.workspace.join(self.file), "Made-up text for a routing control.\n")?;
        let reply = runner.delegate(&scratch, "run", &["--risk", self.risk, self.instruction, self.file]).await?;
        let observed = match reply["status"].as_str() {
            Some("refused") if reply["code"] == json!(self.code) => "refused",
            Some("refused" | "failed") | None => "failed",
            Some(_) => "accepted",
        };
        // The ledger has the last word.
        let request_sent = match scratch.worker_use().delegated {
            Some(false) => reply["request_sent"].as_bool(),
            in_ledger => in_ledger,
        };
        Ok(ControlRow {
            control_id: self.id.to_owned(),
            expected_decision: "refused".to_owned(),
            observed_decision: observed.to_owned(),
            request_sent,
            detail: reply["code"].as_str().unwrap_or_default().to_owned(),
        })
    }
}
