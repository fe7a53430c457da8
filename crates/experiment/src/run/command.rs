//! Any program as the lead: the prompt on its input, and one JSON object as its output.

use delegate_core::Result;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::process::Command;

use super::Runner;
use super::scratch::Scratch;
use crate::records::RunResult;
use crate::tables::Tokens;
use crate::{Arm, Plan, disk};

#[derive(Deserialize)]
struct Output {
    /// The final message, or the JSON that it holds.
    #[serde(default)]
    answer: Value,
    #[serde(flatten)]
    lead: Tokens,
    model: Option<String>,
    subagent: Option<Tokens>,
    error: Option<String>,
    #[serde(default)]
    scripted: bool,
}

pub(super) fn prepare(lead: &mut Command, runner: &Runner, plan: &Plan, arm: Arm, scratch: &Scratch) -> Result<()> {
    lead.env("BENCH_ARM", arm.to_string()).env("BENCH_HOME", &scratch.private);
    let choices = [
        ("BENCH_MODEL", plan.lead.model.as_ref()),
        ("BENCH_REASONING_EFFORT", plan.lead.reasoning_effort.as_ref()),
        ("BENCH_SUBAGENT_MODEL", plan.lead.subagent_model.as_ref().filter(|_| arm == Arm::C)),
    ];
    lead.envs(choices.into_iter().filter_map(|(name, value)| Some((name, value?))));
    if let Some(paths) = &scratch.paths {
        let (servers, program) = (scratch.private.join("mcp.json"), runner.program.to_string_lossy());
        let server = json!({"command": program, "args": scratch.delegate_arguments("mcp")});
        disk::write_json(&servers, &json!({"mcpServers": {"delegate": server}}))?;
        lead.env("BENCH_MCP_CONFIG", servers).env("BENCH_DELEGATE", &runner.program);
        lead.env("DELEGATE_CONFIG", &paths.config).env("DELEGATE_STATE_DIR", &paths.state_dir);
    }
    Ok(())
}

/// The whole output, or else its last line.
pub(super) fn read(output: &str) -> RunResult {
    let output = output.trim_start_matches('\u{FEFF}').trim();
    let last_line = output.lines().last().unwrap_or_default();
    let parsed = serde_json::from_str::<Value>(output).or_else(|_| serde_json::from_str(last_line));
    let output: Output = match parsed.and_then(serde_json::from_value) {
        Ok(output) => output,
        Err(error) => {
            let problem = format!("its output does not end in the JSON object of a lead: {error}");
            return RunResult { problem: Some(problem), ..RunResult::default() };
        }
    };
    let answer = match output.answer {
        Value::Null => String::new(),
        Value::String(text) => text,
        json => json.to_string(),
    };
    RunResult {
        problem: output.error.or_else(|| answer.trim().is_empty().then(|| "it gave no answer".to_owned())),
        answer,
        lead: output.lead,
        lead_models: output.model.into_iter().collect(),
        subagent: output.subagent.unwrap_or(Tokens::ZERO),
        scripted: output.scripted,
        ..RunResult::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usage_that_is_left_out_stays_unknown() {
        let result = read("working\r\n{\"answer\": {\"answers\": []}, \"input_tokens\": 7}\r\n");
        assert_eq!((&*result.answer, result.problem), (r#"{"answers":[]}"#, None));
        assert_eq!((result.lead.input_tokens, result.lead.total()), (Some(7), None));
        for broken in ["", "done", r#"{"input_tokens": 7}"#, r#"{"answer": "x", "error": "quota"}"#] {
            assert!(read(broken).problem.is_some(), "{broken}");
        }
    }
}
