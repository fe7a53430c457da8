//! Reads a successful response: its text, whether that is whole, and what it used.

use delegate_core::display::shortened;
use delegate_core::{Code, Usage, WorkerError};
use serde_json::Value;

use crate::window::Count;

pub(crate) struct Completion<'a> {
    body: &'a Value,
    choice: &'a Value,
}

impl<'a> Completion<'a> {
    pub fn of(body: &'a Value) -> Result<Self, WorkerError> {
        if body["choices"].is_array() {
            return Ok(Self { body, choice: &body["choices"][0] });
        }
        if body.as_str().is_some_and(|text| text.trim().is_empty()) {
            return Err(WorkerError::new(Code::EmptyReply, "The server's reply had no body."));
        }
        Err(WorkerError::new(Code::ServiceError, "The server's reply was not a chat completion.")
            .action("Check that the worker's base_url is the API's own address, which usually ends in /v1."))
    }

    /// The model's reply. Fields such as `reasoning_content` are no part of it.
    pub fn text(&self, worker: &str) -> Result<String, WorkerError> {
        let message = &self.choice["message"];
        let finish_reason = self.choice["finish_reason"].as_str().unwrap_or_default().to_ascii_lowercase();
        // Gemini adds the cause, as in `content_filter: RECITATION`.
        match finish_reason.split([':', ' ']).next().unwrap_or_default() {
            "length" | "max_tokens" | "model_length" | "model_context_window_exceeded" => {
                Err(WorkerError::new(Code::ReplyCut, "The reply was cut off at the model's output or context limit.")
                    .action(format!(
                        "Lower workers.{worker}.part_chars, raise max_tokens in workers.{worker}.request, \
                         or give the model a larger context."
                    )))
            }
            "content_filter" | "sensitive" | "safety" | "recitation" | "refusal" | "prohibited_content"
            | "blocklist" | "spii" => {
                Err(WorkerError::new(Code::ReplyFiltered, "The service's content filter stopped the reply."))
            }
            "error" | "network_error" | "abort" | "insufficient_system_resource" => {
                Err(WorkerError::new(Code::ReplyCut, "The service broke off the reply."))
            }
            _ if message["refusal"].as_str().is_some_and(|refusal| !refusal.is_empty()) => {
                Err(WorkerError::new(Code::ReplyFiltered, "The model declined the task."))
            }
            _ => Ok(match &message["content"] {
                Value::Array(parts) => parts
                    .iter()
                    .filter(|part| part["type"] == "text")
                    .filter_map(|part| part["text"].as_str())
                    .collect(),
                content => content.as_str().unwrap_or_default().to_owned(),
            }),
        }
    }

    /// The model that the server says answered.
    pub fn model(&self) -> Option<String> {
        let model = self.body["model"].as_str().filter(|model| !model.trim().is_empty())?;
        Some(shortened(model, 200).into_owned())
    }

    pub fn usage(&self) -> Usage {
        let usage = &self.body["usage"];
        // No prompt is empty: a server that does not count writes zeros.
        let input_tokens = usage["prompt_tokens"].as_u64().filter(|&tokens| tokens > 0);
        // xAI and Gemini leave reasoning out of `completion_tokens`, and bill it all the same.
        let all_but_the_prompt =
            usage["total_tokens"].as_u64().zip(input_tokens).and_then(|(all, prompt)| all.checked_sub(prompt));
        let output_tokens = usage["completion_tokens"]
            .as_u64()
            .max(all_but_the_prompt)
            .filter(|&tokens| tokens > 0 || input_tokens.is_some());
        Usage { input_tokens, output_tokens, credits: usage["cost"].as_f64().filter(|&cost| cost >= 0.0) }
    }

    /// How much of the prompt reached the model.
    pub fn count(&self) -> Option<Count> {
        let (usage, counted) = (&self.body["usage"], self.usage().input_tokens?);
        let tokens = |field: &Value| field.as_u64().unwrap_or(0);
        let as_anthropic_has_it =
            tokens(&usage["cache_read_input_tokens"]).saturating_add(tokens(&usage["cache_creation_input_tokens"]));
        let cached = as_anthropic_has_it.max(tokens(&usage["prompt_tokens_details"]["cached_tokens"]));
        let most = counted.saturating_add(cached);
        // Cached tokens should be part of the count. If they exceed it, they are certainly not.
        let least = if cached > counted { most } else { counted };
        Some(Count { least, most, is_from_ollama: self.body["system_fingerprint"] == "fp_ollama" })
    }
}
