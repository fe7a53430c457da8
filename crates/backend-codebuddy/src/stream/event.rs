//! What one line of output means.

use delegate_core::display::shortened;
use delegate_core::{Code, Usage, WorkerError};
use serde_json::Value;

use crate::CLI;
use crate::failure::reported;

/// One line of CodeBuddy's output.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// It waits for [`Process::respond`](crate::Process::respond).
    Asked {
        /// The id to answer to.
        request_id: String,
        /// For a tool call: `subtype` is `can_use_tool`, beside `tool_name` and `input`.
        request: Value,
    },
    /// It begins the turn, or begins it again to retry, continue or change the model.
    Attempt,
    /// It is about to replace the conversation with a summary.
    Compacting,
    /// Output of the model, or a notice of CodeBuddy's own in the same form.
    Assistant(Message),
    /// The turn is over.
    Finished(Box<Ending>),
    /// Anything else, such as a tool's result.
    Other(Value),
}

/// An assistant message. One reply of the model can come as several.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Message {
    /// Its text, without reasoning.
    pub text: String,
    /// The tools that it calls.
    pub tool_calls: Vec<ToolCall>,
    /// The model that wrote it.
    pub model: Option<String>,
    /// Whether it comes with a count of tokens, which a notice never does.
    pub is_counted: bool,
}

/// A model's wish to use a tool.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ToolCall {
    /// The tool, such as `Read`.
    pub name: String,
    /// Its arguments.
    pub input: Value,
}

/// How a turn ended.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ending {
    /// The last text, or why there is no whole one. CodeBuddy calls a cut or filtered reply a success; this does not.
    pub text: Result<String, WorkerError>,
    /// What the whole turn used.
    pub usage: Usage,
    /// How many model requests were answered, where CodeBuddy says.
    pub model_requests: Option<usize>,
    /// The event's other fields, such as `errors`. They are untrusted, and must not be shown in an error.
    pub fields: Value,
}

impl Event {
    /// The meaning of one line, which may be any JSON.
    pub fn of(mut line: Value) -> Self {
        match (line["type"].as_str(), line["subtype"].as_str()) {
            (Some("control_request"), _) => {
                let request_id = line["request_id"].as_str().unwrap_or_default().to_owned();
                Self::Asked { request_id, request: take(&mut line, "request") }
            }
            (Some("system"), Some("init")) => Self::Attempt,
            (Some("system"), Some("status")) if line["status"] == "compacting" => Self::Compacting,
            (Some("assistant"), _) => Self::Assistant(Message::of(take(&mut line, "message"))),
            (Some("result"), _) => Self::Finished(Box::new(Ending::of(line))),
            _ => Self::Other(line),
        }
    }
}

impl Message {
    fn of(mut fields: Value) -> Self {
        let mut message = Self {
            model: fields["model"].as_str().filter(|name| !name.is_empty()).map(|name| shortened(name, 200).into()),
            is_counted: fields["usage"]["output_tokens"].as_u64().is_some_and(|tokens| tokens > 0),
            ..Self::default()
        };
        for block in take(&mut fields, "content").as_array_mut().into_iter().flatten() {
            match block["type"].as_str() {
                Some("text") => message.text += block["text"].as_str().unwrap_or_default(),
                Some("tool_use") => {
                    let name = block["name"].as_str().unwrap_or_default().to_owned();
                    message.tool_calls.push(ToolCall { name, input: take(block, "input") });
                }
                _ => {}
            }
        }
        message
    }
}

impl Ending {
    fn of(mut fields: Value) -> Self {
        let result = take(&mut fields, "result");
        let turn = &fields["_meta"]["codebuddy.ai/turnUsage"];
        let usage = usage_of(&fields["usage"], &turn["total"]);
        let model_requests =
            turn["stages"].as_array().map(|stages| stages.iter().filter(|stage| stage["source"] == "model").count());
        let was_interrupted = fields["terminal_reason"].as_str().is_some_and(|reason| reason.starts_with("aborted"));
        let text = if fields["is_error"] == true || fields["subtype"] != "success" {
            Err(reported(fields["errors"][0].as_str().unwrap_or_default(), &fields["errors_info"][0]))
        } else {
            match fields["_meta"]["codebuddy.ai/finishReason"].as_str() {
                Some("content_filter" | "sensitive" | "refusal") => Err(CLI.failure(Code::ReplyFiltered)),
                Some("length" | "max_tokens" | "error") => Err(CLI.failure(Code::ReplyCut)),
                _ if was_interrupted => Err(CLI.failure(Code::ReplyCut)),
                // The stream just ended. Older versions give no reason at all, so the count must be missing too.
                None if turn.is_object() && usage.output_tokens.is_none() => Err(CLI.failure(Code::ReplyCut)),
                _ => Ok(if let Value::String(text) = result { text } else { String::new() }),
            }
        };
        Self { text: text.map_err(|error| error.usage(usage)), usage, model_requests, fields }
    }
}

fn usage_of(tokens: &Value, total: &Value) -> Usage {
    // No prompt is empty: CodeBuddy writes zeros when the service did not count.
    let input_tokens = tokens["input_tokens"].as_u64().filter(|&count| count > 0);
    Usage {
        input_tokens,
        output_tokens: input_tokens.and(tokens["output_tokens"].as_u64()),
        credits: total["credits"].as_f64().filter(|&credits| credits >= 0.0 && total["creditStatus"] == "known"),
    }
}

fn take(object: &mut Value, key: &str) -> Value {
    object.get_mut(key).map(Value::take).unwrap_or_default()
}
