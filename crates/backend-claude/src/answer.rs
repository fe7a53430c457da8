//! Follows Claude Code's events to the one reply. Nothing here does I/O.
//!
//! Left alone, it asks again after a cut, refused, broken or empty reply, and may then call the last
//! piece a success. Each costs money or loses text, so the first sign of one ends the task.

use delegate_core::chat::{MAX_REPLY_BYTES, Reply};
use delegate_core::display::shortened;
use delegate_core::{Code, Usage, WorkerError};
use serde_json::Value;

use crate::CLI;

/// The state of one answer. Start from the default.
#[derive(Debug, Default)]
pub struct Answer {
    model: Option<String>,
    has_text: bool,
    /// Whether the model has said that its reply is over.
    has_stopped: bool,
    usage: Usage,
    /// The kind of error that Claude Code's last notice named.
    notice: String,
}

impl Answer {
    /// Takes the next event. Returns the reply once it is whole, and an error once it cannot be.
    pub fn follow(&mut self, event: &Value) -> Result<Option<Reply>, WorkerError> {
        let followed = match event["type"].as_str().unwrap_or_default() {
            "stream_event" => self.note_stream(&event["event"]).map(|()| None),
            "assistant" => self.note_message(event).map(|()| None),
            // It speaks in the user's name only to make the model go on.
            "user" if !self.has_stopped => Err(CLI.failure(Code::Network).sent(true)),
            "user" => Err(CLI.failure(if self.has_text { Code::ReplyCut } else { Code::EmptyReply }).sent(true)),
            "control_request" => Err(CLI.tool_call()),
            "system" if event["status"] == "compacting" => Err(CLI.failure(Code::ContextTooSmall)),
            "result" => self.end(event).map(Some),
            _ => Ok(None),
        };
        followed.map_err(|error| error.usage(self.usage))
    }

    fn note_stream(&mut self, event: &Value) -> Result<(), WorkerError> {
        match event["type"].as_str().unwrap_or_default() {
            "message_start" => self.usage.input_tokens = input_tokens(&event["message"]["usage"]),
            "message_delta" => {
                self.usage.output_tokens = self.usage.input_tokens.and(event["usage"]["output_tokens"].as_u64());
                self.has_stopped = true;
                return check_stop_reason(&event["delta"]["stop_reason"]);
            }
            _ => {}
        }
        Ok(())
    }

    fn note_message(&mut self, event: &Value) -> Result<(), WorkerError> {
        let message = &event["message"];
        if message["model"] == "<synthetic>" {
            event["error"].as_str().unwrap_or_default().clone_into(&mut self.notice);
            return Ok(());
        }
        self.model = message["model"].as_str().map(|name| shortened(name, 200).into_owned());
        for block in message["content"].as_array().into_iter().flatten() {
            if block["type"] == "tool_use" {
                return Err(CLI.tool_call());
            }
            self.has_text |= block["text"].as_str().is_some_and(|text| !text.trim().is_empty());
        }
        Ok(())
    }

    fn end(&mut self, result: &Value) -> Result<Reply, WorkerError> {
        if let Some(tokens) = input_tokens(&result["usage"]) {
            self.usage.input_tokens = Some(tokens);
            self.usage.output_tokens = result["usage"]["output_tokens"].as_u64();
        }
        check_stop_reason(&result["stop_reason"])?;
        // An error has the subtype `success` too.
        if result["is_error"] == true || result["subtype"] != "success" {
            return Err(self.failure(result));
        }
        if result["num_turns"].as_u64().is_some_and(|turns| turns > 1) || !result["stop_reason"].is_string() {
            return Err(CLI.failure(Code::ReplyCut));
        }
        let text = result["result"].as_str().unwrap_or_default();
        if text.len() > MAX_REPLY_BYTES {
            return Err(CLI.failure(Code::ReplyTooLarge).sent(true));
        }
        Ok(Reply { text: text.to_owned(), model: self.model.take(), usage: self.usage })
    }

    fn failure(&self, result: &Value) -> WorkerError {
        let code = match (result["api_error"].as_str().unwrap_or_default(), self.notice.as_str()) {
            ("no_credential", _) => return CLI.signed_out(),
            ("connection_failed", _) => return CLI.failure(Code::Network),
            ("max_output_tokens", _) => return CLI.failure(Code::ReplyCut),
            ("usage_limit_reached", _) | (_, "billing_error") => Some(Code::QuotaExhausted),
            _ if result["terminal_reason"] == "prompt_too_long" => Some(Code::ContextTooSmall),
            (_, "authentication_failed") => Some(Code::LoginRequired),
            (_, "model_not_found") => Some(Code::ModelNotFound),
            (_, "rate_limit") => Some(Code::RateLimited),
            (_, "server_error") => Some(Code::ServiceError),
            _ => None,
        };
        match result["api_error_status"].as_u64() {
            Some(status) => CLI.refusal(status, code),
            None => CLI.failure(code.unwrap_or(Code::WorkerFailed)),
        }
    }
}

fn check_stop_reason(reason: &Value) -> Result<(), WorkerError> {
    match reason.as_str().unwrap_or_default() {
        "max_tokens" | "model_context_window_exceeded" | "pause_turn" => Err(CLI.failure(Code::ReplyCut)),
        "refusal" => Err(CLI.failure(Code::ReplyFiltered)),
        "tool_use" => Err(CLI.tool_call()),
        _ => Ok(()),
    }
}

/// No prompt is empty: a gateway that does not count writes zeros.
fn input_tokens(usage: &Value) -> Option<u64> {
    let counts = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
    Some(counts.iter().filter_map(|key| usage[key].as_u64()).fold(0, u64::saturating_add)).filter(|&sum| sum > 0)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn outcome(result: Value) -> Result<String, Code> {
        Answer::default().follow(&result).map(|reply| reply.unwrap().text).map_err(|error| error.code)
    }

    #[test]
    fn a_success_that_is_not_one_fails() {
        let result = |turns: u64, stop_reason: Value| json!({"type": "result", "subtype": "success", "result": "end", "num_turns": turns, "stop_reason": stop_reason});
        assert_eq!(outcome(result(1, json!("end_turn"))).unwrap(), "end");
        assert_eq!(outcome(result(2, json!("end_turn"))), Err(Code::ReplyCut));
        assert_eq!(outcome(result(1, json!("max_tokens"))), Err(Code::ReplyCut));
        assert_eq!(outcome(result(0, Value::Null)), Err(Code::ReplyCut));
    }

    #[test]
    fn a_plan_that_is_used_up_is_not_a_rate_limit() {
        let result =
            json!({"type": "result", "is_error": true, "api_error": "usage_limit_reached", "api_error_status": 429});
        assert_eq!(outcome(result), Err(Code::QuotaExhausted));
    }
}
