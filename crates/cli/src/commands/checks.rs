//! The list that `doctor` and `self-test` print.

use delegate_core::Result;
use delegate_core::display::one_line;
use serde::Serialize;
use serde_json::json;

use crate::output::{Exit, Printer};

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Ok,
    /// Worth knowing, and no reason to fail.
    Warning,
    Problem,
}

#[derive(Serialize)]
pub struct Check {
    pub name: String,
    pub verdict: Verdict,
    pub detail: String,
    pub fix: Option<String>,
}

impl Check {
    /// A pass with its detail, or a problem with its fix.
    pub fn of(name: impl Into<String>, result: Result<String>) -> Self {
        let name = name.into();
        match result {
            Ok(detail) => Self { name, verdict: Verdict::Ok, detail, fix: None },
            Err(error) => Self {
                name,
                verdict: Verdict::Problem,
                detail: format!("{} ({})", error.message, error.code),
                fix: Some(error.action),
            },
        }
    }

    pub fn warning(name: impl Into<String>, detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { name: name.into(), verdict: Verdict::Warning, detail: detail.into(), fix: Some(fix.into()) }
    }

    fn lines(&self) -> String {
        let mark = match self.verdict {
            Verdict::Ok => "ok     ",
            Verdict::Warning => "warning",
            Verdict::Problem => "PROBLEM",
        };
        let fix = self.fix.as_ref().map(|fix| format!("        Fix: {}\n", one_line(fix)));
        format!("{mark} {}: {}\n{}", self.name, one_line(&self.detail), fix.unwrap_or_default())
    }
}

pub fn print(checks: &[Check], printer: Printer) -> Result<Exit> {
    let ok = checks.iter().all(|check| check.verdict != Verdict::Problem);
    printer.show(&json!({ "ok": ok, "checks": checks }), || checks.iter().map(Check::lines).collect())?;
    Ok(if ok { Exit::Done } else { Exit::Failed })
}
