//! Follows the notifications of one turn to its one reply. Nothing here does I/O.
//!
//! Left alone, Codex repeats a failed request up to thirty times, and answers an invented tool call
//! with another request, without end. So the first sign of either ends the task.

use delegate_core::chat::{MAX_REPLY_BYTES, Reply};
use delegate_core::{Code, Usage, WorkerError};
use serde_json::Value;

use crate::CLI;
use crate::failure::{Failure, refused_call};

/// The state of one turn.
#[derive(Debug, Default)]
pub struct Turn {
    thread: Value,
    model: Option<String>,
    text: String,
    /// Whether the model is known to have produced anything, if only reasoning.
    has_begun: bool,
    has_left_websockets: bool,
    responses: usize,
    usage: Usage,
}

impl Turn {
    /// A turn of the thread with this id, which asks this model.
    pub fn new(thread: Value, model: Option<String>) -> Self {
        Self { thread, model, ..Self::default() }
    }

    /// Takes the next message. Returns the reply once it is whole, and an error once it cannot be.
    pub fn follow(&mut self, message: &Value) -> Result<Option<Reply>, WorkerError> {
        let params = &message["params"];
        let followed = match message["method"].as_str() {
            None if message["error"].is_object() => Err(refused_call("turn/start", &message["error"])),
            None => Ok(None),
            // Codex asks us something only on behalf of a tool.
            Some(_) if !message["id"].is_null() => Err(CLI.tool_call()),
            Some(_) if params["threadId"] != self.thread => Ok(None),
            Some("turn/completed") => self.end(&params["turn"]).map(Some),
            Some(method) => self.note(method, params).map(|()| None),
        };
        followed.map_err(|error| error.usage(self.usage))
    }

    fn note(&mut self, method: &str, params: &Value) -> Result<(), WorkerError> {
        match method {
            "item/started" | "item/completed" => self.note_item(&params["item"], method == "item/completed"),
            "thread/tokenUsage/updated" => self.note_response(&params["tokenUsage"]["total"]),
            "warning" => {
                self.has_left_websockets |= params["message"].as_str().is_some_and(|text| text.contains("WebSockets"));
                Ok(())
            }
            "error" => {
                let failure = Failure::of(&params["error"]);
                // Where a proxy blocks WebSockets, Codex changes to HTTPS only after it has tried a few times.
                let is_connecting =
                    !self.has_begun && !self.has_left_websockets && failure.may_be_a_blocked_websocket();
                if params["willRetry"] == true && is_connecting { Ok(()) } else { Err(failure.explain(self.has_begun)) }
            }
            _ => Ok(()),
        }
    }

    fn note_item(&mut self, item: &Value, is_whole: bool) -> Result<(), WorkerError> {
        match item["type"].as_str().unwrap_or_default() {
            "userMessage" => return Ok(()),
            "contextCompaction" => return Err(CLI.failure(Code::ContextTooSmall)),
            "commandExecution"
            | "fileChange"
            | "mcpToolCall"
            | "dynamicToolCall"
            | "collabAgentToolCall"
            | "webSearch"
            | "imageView"
            | "imageGeneration" => return Err(CLI.tool_call()),
            // Commentary is what a model says before it sets to work.
            "agentMessage" if is_whole && item["phase"] != "commentary" => {
                self.text += item["text"].as_str().unwrap_or_default();
            }
            _ => {}
        }
        self.has_begun = true;
        if self.text.len() > MAX_REPLY_BYTES { Err(CLI.failure(Code::ReplyTooLarge).sent(true)) } else { Ok(()) }
    }

    fn note_response(&mut self, total: &Value) -> Result<(), WorkerError> {
        // No prompt is empty: zeros mean that nothing was counted.
        let input_tokens = total["inputTokens"].as_u64().filter(|&tokens| tokens > 0);
        let usage =
            Usage { input_tokens, output_tokens: input_tokens.and(total["outputTokens"].as_u64()), credits: None };
        // The same total comes again when only the account's limits have changed.
        self.responses += usize::from(usage != self.usage || input_tokens.is_none());
        self.usage = usage;
        // An invented tool call leaves no other trace.
        if self.responses > 1 { Err(CLI.tool_call()) } else { Ok(()) }
    }

    fn end(&mut self, turn: &Value) -> Result<Reply, WorkerError> {
        match turn["status"].as_str() {
            Some("completed") => {
                Ok(Reply { text: std::mem::take(&mut self.text), model: self.model.take(), usage: self.usage })
            }
            Some("failed") => Err(Failure::of(&turn["error"]).explain(self.has_begun)),
            _ => Err(CLI.failure(Code::ReplyCut)),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn outcome(notifications: &[(&str, Value)]) -> Result<String, Code> {
        let mut turn = Turn::new(json!("t"), None);
        for (method, params) in notifications {
            let mut params = params.clone();
            params.as_object_mut().unwrap().entry("threadId").or_insert(json!("t"));
            if let Some(reply) =
                turn.follow(&json!({"method": method, "params": params})).map_err(|error| error.code)?
            {
                return Ok(reply.text);
            }
        }
        panic!("the turn did not end");
    }

    fn said(text: &str, phase: &str) -> (&'static str, Value) {
        ("item/completed", json!({"item": {"type": "agentMessage", "text": text, "phase": phase}}))
    }

    fn ended(status: &str) -> (&'static str, Value) {
        ("turn/completed", json!({"turn": {"status": status}}))
    }

    #[test]
    fn only_the_final_answer_of_our_own_whole_turn_counts() {
        let mut stray = said("earlier", "final_answer");
        stray.1["threadId"] = json!("other");
        let answer = said("March", "final_answer");
        assert_eq!(
            outcome(&[stray, said("Let me see.", "commentary"), answer.clone(), ended("completed")]).unwrap(),
            "March"
        );
        assert_eq!(outcome(&[answer, ended("interrupted")]), Err(Code::ReplyCut));
    }

    #[test]
    fn a_connection_is_tried_again_only_while_nothing_can_have_been_billed() {
        let details = "stream disconnected before completion: Connection refused";
        let broke = ("error", json!({"error": {"additionalDetails": details}, "willRetry": true}));
        let fell_back = ("warning", json!({"message": "Falling back from WebSockets to HTTPS transport."}));
        let answer = said("March", "final_answer");
        assert!(outcome(&[broke.clone(), fell_back.clone(), answer.clone(), ended("completed")]).is_ok());
        assert_eq!(outcome(&[fell_back, broke.clone()]), Err(Code::Network));
        assert_eq!(outcome(&[answer, broke]), Err(Code::Network));
    }
}
