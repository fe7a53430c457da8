//! Reads what a Codex run said and used.
//!
//! Its events leave out sub-agents, and have no usage at all after a failure. The session files
//! have a record for every response, so they come first.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use crate::disk;
use crate::records::RunResult;
use crate::tables::Tokens;

#[derive(Deserialize)]
struct Response {
    thread_id: String,
    model: Option<String>,
    usage: Tokens,
}

pub(super) fn read(events: &str, codex_home: &Path) -> RunResult {
    let files = disk::files_under(&codex_home.join("sessions")).unwrap_or_default();
    let sessions = files.iter().filter_map(|(_, path)| fs::read(path).ok());
    let responses: Vec<_> = sessions.flat_map(|bytes| responses_in(&String::from_utf8_lossy(&bytes))).collect();
    combine(events, &responses)
}

fn responses_in(session: &str) -> Vec<Response> {
    let lines = session.lines().filter(|line| line.contains("token_usage_record"));
    let records = lines.filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let records = records.filter(|record| record["type"] == "token_usage_record");
    records.filter_map(|record| Response::deserialize(&record["payload"]).ok()).collect()
}

fn combine(events: &str, responses: &[Response]) -> RunResult {
    let (mut thread, mut answer, mut turn) = (String::new(), String::new(), None);
    let (mut failure, mut has_subagent) = (None, false);
    for event in events.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()) {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        match (event["type"].as_str().unwrap_or_default(), event["item"]["type"].as_str()) {
            ("thread.started", _) => thread = text(&event["thread_id"]),
            ("item.completed", Some("agent_message")) => answer = text(&event["item"]["text"]),
            ("item.completed", Some("collab_tool_call")) => has_subagent = true,
            ("turn.completed", _) => turn = Some(Tokens::deserialize(&event["usage"]).unwrap_or_default()),
            ("turn.failed", _) => failure = Some(text(&event["error"]["message"])),
            _ => {}
        }
    }
    let (own, others): (Vec<_>, Vec<_>) = responses.iter().partition(|response| response.thread_id == thread);
    let sum = |responses: &[&Response]| responses.iter().map(|response| response.usage).reduce(Tokens::plus);
    let lead = [turn, sum(&own)].into_iter().flatten().max_by_key(|tokens| tokens.total());
    let models: BTreeSet<_> = own.iter().filter_map(|response| response.model.clone()).collect();
    RunResult {
        problem: failure.or_else(|| (turn.is_none() || answer.trim().is_empty()).then(|| "it gave no answer".into())),
        answer,
        // Codex writes zeros where the service reported nothing.
        lead: lead.filter(|tokens| tokens.total() != Some(0)).unwrap_or_default(),
        lead_models: models.into_iter().collect(),
        subagent: sum(&others).unwrap_or(if has_subagent { Tokens::default() } else { Tokens::ZERO }),
        ..RunResult::default()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const START: &str = r#"{"type":"thread.started","thread_id":"root"}
        {"type":"item.completed","item":{"type":"collab_tool_call"}}
        {"type":"item.completed","item":{"type":"agent_message","text":"done"}}"#;
    const END: &str = r#"{"type":"turn.completed","usage":{"input_tokens":200,"output_tokens":14}}"#;

    fn session() -> Vec<Response> {
        let record = |(thread, model)| {
            let usage = json!({"input_tokens": 100, "cached_input_tokens": 10, "output_tokens": 7});
            json!({"type": "token_usage_record", "payload": {"thread_id": thread, "model": model, "usage": usage}})
        };
        responses_in(
            &[("root", "big"), ("child", "small"), ("root", "big")].map(|of| record(of).to_string()).join("\n"),
        )
    }

    #[test]
    fn usage_that_the_events_leave_out_is_found_or_unknown() {
        let whole = combine(&format!("{START}\n{END}"), &session());
        assert_eq!((whole.lead.total(), whole.subagent.total(), whole.problem), (Some(214), Some(107), None));
        assert_eq!(whole.lead_models, ["big"]);

        let failed =
            combine(&format!("{START}\n{}", r#"{"type":"turn.failed","error":{"message":"429"}}"#), &session());
        assert_eq!((failed.lead.total(), failed.problem.as_deref()), (Some(214), Some("429")));

        let unlogged = combine(&format!("{START}\n{END}"), &[]);
        assert_eq!((unlogged.lead.total(), unlogged.subagent.total()), (Some(214), None));
    }
}
