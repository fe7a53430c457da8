//! What a script tells the server to do.

use std::time::Duration;

use delegate_core::chat::marked_texts;
use serde_json::{Value, json};

/// The reply to one request. Unless set, its usage is one token for every four bytes.
#[derive(Clone, Debug)]
#[must_use]
pub struct ModelReply {
    pub(super) content: Content,
    pub(super) finish_reason: Option<String>,
    pub(super) usage: Option<(u64, u64)>,
    pub(super) delay: Duration,
    pub(super) is_whole: bool,
    pub(super) headers: String,
}

#[derive(Clone, Debug)]
pub(super) enum Content {
    Text(String),
    Call { namespace: Option<String>, name: String, arguments: Value },
    Script(String),
    Error { status: u16, message: String },
    Exactly { status: u16, body: String },
    Hang,
    HangUp,
    Endless,
}

impl ModelReply {
    fn of(content: Content) -> Self {
        Self {
            content,
            finish_reason: None,
            usage: None,
            delay: Duration::ZERO,
            is_whole: true,
            headers: String::new(),
        }
    }

    /// This text.
    pub fn text(text: impl ToString) -> Self {
        Self::of(Content::Text(text.to_string()))
    }

    /// What a good worker would say to one of our prompts. See [`Self::obliging_text`].
    pub fn obliging(prompt: &str) -> Self {
        Self::text(Self::obliging_text(prompt))
    }

    /// For a kind that reads, the first words of the first source as both answer and quote, or one
    /// such item for each source. For a kind that writes, the source itself, or else the instruction.
    /// Shown only a map, it asks to read everything.
    pub fn obliging_text(prompt: &str) -> String {
        let (mut sources, rest) = marked_texts(prompt);
        let has_a_map = sources.iter().any(|text| text.role == "look");
        sources.retain(|text| text.role != "look");
        if has_a_map && sources.is_empty() {
            return json!({"look": [{"all": true}]}).to_string();
        }
        let Some(source) = sources.first() else { return rest.rsplit("Instruction: ").next().unwrap().to_owned() };
        if !["summarize", "extract", "classify"].iter().any(|kind| rest.contains(&format!("Kind: {kind}."))) {
            return source.text.to_owned();
        }
        let opening = |text: &str| {
            let line = text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
            line.split_inclusive(' ').take(12).collect::<String>()
        };
        let quote = opening(source.text);
        if !rest.contains(r#"Add "items""#) {
            return json!({"answer": quote, "evidence": [{"source": source.name, "quote": quote}]}).to_string();
        }
        let label = rest.split_once(r#"labels: [""#).and_then(|(_, labels)| labels.split('"').next());
        let items = sources.iter().map(|source| {
            let quote = opening(source.text);
            json!({"value": label.unwrap_or(&quote), "source": source.name, "quote": quote})
        });
        json!({"answer": null, "items": items.collect::<Vec<_>>()}).to_string()
    }

    /// A call of one of the client's own tools.
    pub fn tool_call(name: &str, arguments: Value) -> Self {
        Self::of(Content::Call { namespace: None, name: name.to_owned(), arguments })
    }

    /// For Codex: a call of an MCP server's tool.
    pub fn mcp_call(server: &str, tool: &str, arguments: Value) -> Self {
        Self::namespaced_call(&format!("mcp__{server}"), tool, arguments)
    }

    /// For Codex: a call of a tool in a namespace, such as `collaboration`.
    pub fn namespaced_call(namespace: &str, tool: &str, arguments: Value) -> Self {
        Self::of(Content::Call { namespace: Some(namespace.to_owned()), name: tool.to_owned(), arguments })
    }

    /// For Codex in code mode: JavaScript for its `exec` tool.
    pub fn exec(script: impl Into<String>) -> Self {
        Self::of(Content::Script(script.into()))
    }

    /// An HTTP error in OpenAI's form. The message is its code too.
    pub fn error(status: u16, message: &str) -> Self {
        Self::of(Content::Error { status, message: message.to_owned() })
    }

    /// This status and this body, as they are.
    pub fn status(status: u16, body: impl ToString) -> Self {
        Self::of(Content::Exactly { status, body: body.to_string() })
    }

    /// A chat completion that holds nothing but this message and this finish reason.
    pub fn choice(message: Value, finish_reason: &str) -> Self {
        Self::status(200, json!({"choices": [{"message": message, "finish_reason": finish_reason}]}))
    }

    /// A chat completion of this text that reports no usage.
    pub fn uncounted(text: &str) -> Self {
        Self::choice(json!({"content": text}), "stop")
    }

    /// A chat completion of this text, from the model `small-0314`, with this `usage` object.
    pub fn counted(text: &str, usage: Value) -> Self {
        Self::status(200, json!({"model": "small-0314", "choices": [{"message": {"content": text}}], "usage": usage}))
    }

    /// A body that never ends.
    pub fn endless() -> Self {
        Self::of(Content::Endless)
    }

    /// Closes the connection without a word.
    pub fn hang_up() -> Self {
        Self::of(Content::HangUp)
    }

    /// Adds a header, such as `Retry-After: 1`.
    pub fn header(self, line: &str) -> Self {
        Self { headers: format!("{}{line}\r\n", self.headers), ..self }
    }

    /// Nothing, until the client closes the connection.
    pub fn hang() -> Self {
        Self::of(Content::Hang)
    }

    /// Replaces the finish reason, in the words of chat completions: `length` or `content_filter`.
    pub fn finish_reason(self, reason: &str) -> Self {
        Self { finish_reason: Some(reason.to_owned()), ..self }
    }

    /// Reports these counts of tokens.
    pub fn usage(self, input_tokens: u64, output_tokens: u64) -> Self {
        Self { usage: Some((input_tokens, output_tokens)), ..self }
    }

    /// Waits before replying.
    pub fn after(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    /// Closes the connection part of the way through.
    pub fn broken_off(self) -> Self {
        Self { is_whole: false, ..self }
    }
}
