//! What a client asked.

use std::collections::BTreeMap;

use serde_json::Value;

/// One request to a [`ScriptedModel`](super::ScriptedModel).
#[derive(Debug)]
pub struct ModelRequest {
    /// How many came before it.
    pub number: usize,
    /// How many connections were made before the one that it came on.
    pub connection: usize,
    /// Such as `/v1/chat/completions`.
    pub path: String,
    /// The headers, by their names in lower case.
    pub headers: BTreeMap<String, String>,
    /// The size of the body.
    pub bytes: usize,
    /// The body.
    pub body: Value,
}

impl ModelRequest {
    /// Whether it came through the Responses API, as Codex's do.
    pub fn is_responses_api(&self) -> bool {
        self.path.ends_with("/responses")
    }

    /// Whether it came through the Messages API, as Claude Code's do. Vertex and Bedrock have their own paths for it.
    pub fn is_messages_api(&self) -> bool {
        let path = self.path.split('?').next().unwrap_or_default();
        ["/messages", ":streamRawPredict", "/invoke-with-response-stream"].iter().any(|end| path.ends_with(end))
    }

    /// A request for a WebSocket has a model's path too, and no body.
    pub(super) fn is_for_a_model(&self) -> bool {
        self.bytes > 0
            && (self.is_responses_api() || self.is_messages_api() || self.path.ends_with("/chat/completions"))
    }

    /// The last user message, without the tags that CodeBuddy puts around it.
    pub fn prompt(&self) -> String {
        let messages = self.conversation().filter(|message| message["role"] == "user");
        // Our Codex worker follows the task with these fixed words.
        let text = messages.map(|message| text_of(&message["content"])).rfind(|text| text != "Do the task.");
        let text = text.unwrap_or_default();
        let query = text.strip_prefix("<user_query>").and_then(|text| text.strip_suffix("</user_query>"));
        query.unwrap_or(&text).to_owned()
    }

    /// What the conversation's tool calls returned, in order.
    pub fn tool_results(&self) -> Vec<String> {
        let result = |item: &Value| match item["type"].as_str() {
            Some("function_call_output" | "custom_tool_call_output") => Some(text_of(&item["output"])),
            _ => (item["role"] == "tool").then(|| text_of(&item["content"])),
        };
        self.conversation().filter_map(result).collect()
    }

    fn conversation(&self) -> impl DoubleEndedIterator<Item = &Value> {
        self.body[if self.is_responses_api() { "input" } else { "messages" }].as_array().into_iter().flatten()
    }
}

fn text_of(content: &Value) -> String {
    match content {
        Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect::<Vec<_>>().join("\n"),
        text => text.as_str().unwrap_or_default().to_owned(),
    }
}
