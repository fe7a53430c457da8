//! Writes a reply as a stream of Anthropic's Messages API.

use serde_json::json;

use super::http::Response;
use super::wire::typed_events;
use super::{Content, ModelReply, ModelRequest};

pub(super) fn response(request: &ModelRequest, reply: &ModelReply, (input, output): (u64, u64)) -> Response {
    let (block, delta, usual_reason) = match &reply.content {
        Content::Text(text) => {
            (json!({"type": "text", "text": ""}), json!({"type": "text_delta", "text": text}), "end_turn")
        }
        Content::Call { name, arguments, .. } => (
            json!({"type": "tool_use", "id": format!("toolu_{}", request.number), "name": name, "input": {}}),
            json!({"type": "input_json_delta", "partial_json": arguments.to_string()}),
            "tool_use",
        ),
        other => panic!("a message cannot carry {other:?}"),
    };
    let reason = match reply.finish_reason.as_deref() {
        Some("length") => "max_tokens",
        Some("content_filter") => "refusal",
        other => other.unwrap_or(usual_reason),
    };
    let message = json!({
        "id": format!("msg_{}", request.number), "type": "message", "role": "assistant", "content": [],
        "model": request.body["model"], "usage": {"input_tokens": input, "output_tokens": 0},
    });
    typed_events(&[
        json!({"type": "message_start", "message": message}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": output}}),
        json!({"type": "message_stop"}),
    ])
}
