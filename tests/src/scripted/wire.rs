//! Writes a reply in the form that its request asks for.

use serde_json::{Value, json};

use super::http::Response;
use super::{Content, ModelReply, ModelRequest};

pub(super) fn response(request: &ModelRequest, reply: &ModelReply) -> Response {
    let written = match &reply.content {
        Content::Error { status, message } => return error(*status, message),
        Content::Text(text) | Content::Script(text) => text.len(),
        Content::Call { arguments, .. } => arguments.to_string().len(),
        Content::Exactly { status, body } => {
            return Response { status: *status, content_type: "application/json", body: body.clone() };
        }
        Content::Hang | Content::HangUp | Content::Endless => 0,
    };
    let tokens = reply.usage.unwrap_or((request.bytes as u64 / 4, written.div_ceil(4) as u64));
    if request.is_messages_api() {
        return super::messages::response(request, reply, tokens);
    }
    if request.is_responses_api() { responses(request, reply, tokens) } else { chat(request, reply, tokens) }
}

/// The answer to anything but a model request. Some clients list the models first.
pub(super) fn other(path: &str) -> Response {
    if path.ends_with("/models") {
        return json_body(200, &json!({"object": "list", "data": [{"id": "scripted", "object": "model"}]}));
    }
    error(404, "not_found")
}

fn chat(request: &ModelRequest, reply: &ModelReply, (input, output): (u64, u64)) -> Response {
    let (message, usual_reason) = match &reply.content {
        Content::Text(text) => (json!({"role": "assistant", "content": text}), "stop"),
        Content::Call { name, arguments, .. } => {
            let function = json!({"name": name, "arguments": arguments.to_string()});
            let call = json!({"index": 0, "id": call_id(request), "type": "function", "function": function});
            (json!({"role": "assistant", "content": null, "tool_calls": [call]}), "tool_calls")
        }
        other => panic!("a chat completion cannot carry {other:?}"),
    };
    let reason = reply.finish_reason.as_deref().unwrap_or(usual_reason);
    let usage = json!({"prompt_tokens": input, "completion_tokens": output, "total_tokens": input + output});
    let envelope = |object: &str, choice: Value, usage: &Value| {
        let (id, model) = (format!("chat_{}", request.number), &request.body["model"]);
        json!({"id": id, "object": object, "created": 1, "model": model, "choices": [choice], "usage": usage})
    };
    if request.body["stream"] != true {
        let choice = json!({"index": 0, "message": message, "finish_reason": reason});
        return json_body(200, &envelope("chat.completion", choice, &usage));
    }
    let first = envelope("chat.completion.chunk", json!({"index": 0, "delta": message}), &Value::Null);
    let last = envelope("chat.completion.chunk", json!({"index": 0, "delta": {}, "finish_reason": reason}), &usage);
    event_stream(format!("data: {first}\n\ndata: {last}\n\ndata: [DONE]\n\n"))
}

fn responses(request: &ModelRequest, reply: &ModelReply, (input, output): (u64, u64)) -> Response {
    let (id, call_id) = (format!("resp_{}", request.number), call_id(request));
    let item = match &reply.content {
        Content::Text(text) => {
            let content = json!([{"type": "output_text", "text": text}]);
            json!({"type": "message", "role": "assistant", "id": format!("msg_{}", request.number), "content": content})
        }
        Content::Call { namespace, name, arguments } => json!({
            "type": "function_call", "call_id": call_id, "namespace": namespace, "name": name,
            "arguments": arguments.to_string(),
        }),
        Content::Script(code) => json!({"type": "custom_tool_call", "call_id": call_id, "name": "exec", "input": code}),
        other => panic!("a response cannot carry {other:?}"),
    };
    let usage = json!({"input_tokens": input, "output_tokens": output, "total_tokens": input + output});
    let end = match reply.finish_reason.as_deref() {
        None => json!({"type": "response.completed", "response": {"id": id, "usage": usage}}),
        Some(reason) => {
            let details = json!({"reason": if reason == "length" { "max_output_tokens" } else { reason }});
            json!({"type": "response.incomplete", "response": {"id": id, "usage": usage, "incomplete_details": details}})
        }
    };
    let events = [
        json!({"type": "response.created", "response": {"id": id}}),
        json!({"type": "response.output_item.done", "output_index": 0, "item": item}),
        end,
    ];
    typed_events(&events)
}

/// A stream in which each event is named by its `type`.
pub(super) fn typed_events(events: &[Value]) -> Response {
    event_stream(
        events.iter().map(|event| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap())).collect(),
    )
}

fn call_id(request: &ModelRequest) -> String {
    format!("call_{}", request.number)
}

fn error(status: u16, message: &str) -> Response {
    json_body(status, &json!({"error": {"message": message, "type": message, "code": message}}))
}

fn json_body(status: u16, body: &Value) -> Response {
    Response { status, content_type: "application/json", body: body.to_string() }
}

fn event_stream(body: String) -> Response {
    Response { status: 200, content_type: "text/event-stream", body }
}
