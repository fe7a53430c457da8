//! Our defaults, the user's fields, and what is done when a server refuses one.

use delegate_backend_openai::{OpenAi, OpenAiSettings};
use delegate_core::{Assignment, Code, Kind, Worker};
use delegate_tests::ModelReply;
use serde_json::{Value, json};

use super::server::Server;
use super::{GOOD, SOURCE, ask};

fn refusal(status: u16, message: &str) -> ModelReply {
    ModelReply::status(status, json!({"error": {"message": message}}))
}

/// What each request held beside the model and the messages.
fn fields(server: &Server) -> Vec<Value> {
    let mut bodies: Vec<_> = server.requests().into_iter().map(|request| request.body.clone()).collect();
    for body in &mut bodies {
        body.as_object_mut().unwrap().retain(|field, _| !["model", "messages", "stream"].contains(&field.as_str()));
    }
    bodies
}

#[tokio::test]
async fn a_refused_field_is_changed_and_that_is_remembered() {
    let as_json = json!({"type": "json_object"});
    let without_limit = json!({"temperature": 0, "response_format": as_json});
    for (message, expected) in [
        (
            "invalid temperature: only 1 is allowed for this model",
            json!({"response_format": as_json, "max_tokens": 8192}),
        ),
        ("'response_format.type' must be 'json_schema' or 'text'", json!({"temperature": 0, "max_tokens": 8192})),
        ("Range of max_tokens should be [1, 2000]", without_limit.clone()),
        (
            "The maximum context length is 4096 tokens. You requested 8600 (408 in the messages, 8192 in the completion).",
            without_limit,
        ),
        (
            "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
            json!({"temperature": 0, "response_format": as_json, "max_completion_tokens": 8192}),
        ),
        (
            "parameter.enable_thinking must be set to false for non-streaming calls",
            json!({"temperature": 0, "response_format": as_json, "max_tokens": 8192, "enable_thinking": false}),
        ),
    ] {
        let server = Server::new([refusal(400, message), ModelReply::uncounted(GOOD)]);
        let worker = server.worker();
        for _ in 0..2 {
            ask(&worker).await.unwrap();
        }
        assert_eq!(fields(&server)[1..], [expected.clone(), expected], "{message}");
    }
}

#[tokio::test]
async fn a_refusal_that_names_nothing_is_remembered_only_twice_in_a_row() {
    let (no, good) = (|| refusal(400, "API 调用参数有误，请检查文档。"), || ModelReply::uncounted(GOOD));
    let server = Server::new([no(), good(), good(), no(), good(), no(), good()]);
    let worker = server.worker();
    for _ in 0..5 {
        ask(&worker).await.unwrap();
    }
    let has_defaults: Vec<_> = fields(&server).iter().map(|fields| *fields != json!({})).collect();
    assert_eq!(has_defaults, [true, false, true, true, false, true, false, false]);
}

#[tokio::test]
async fn a_refusal_that_no_field_mends_teaches_nothing() {
    let server = Server::new([refusal(400, "No"), refusal(400, "No"), ModelReply::uncounted(GOOD)]);
    let worker = server.worker();
    assert_eq!(ask(&worker).await.unwrap_err().code, Code::ServiceError);
    ask(&worker).await.unwrap();
    assert_eq!(fields(&server)[0], fields(&server)[2]);
}

#[tokio::test]
async fn thinking_is_turned_off_in_the_words_of_the_models_maker() {
    for (model, field, value) in [
        ("Qwen/Qwen3-8B", "enable_thinking", json!(false)),
        ("deepseek-flash", "thinking", json!({"type": "disabled"})),
    ] {
        let server = Server::new([ModelReply::uncounted(GOOD)]);
        ask(&OpenAi::at(&server.url, model)).await.unwrap();
        assert_eq!(fields(&server)[0][field], value);
    }
}

#[tokio::test]
async fn the_limit_is_lowered_to_what_the_credit_covers() {
    let short_of_credit =
        |tokens| refusal(402, &format!("You requested up to 8192 tokens, but can only afford {tokens}."));
    let server = Server::new([short_of_credit(3_919), ModelReply::uncounted(GOOD), short_of_credit(12)]);
    let worker = server.worker();
    ask(&worker).await.unwrap();
    assert_eq!(ask(&worker).await.unwrap_err().code, Code::QuotaExhausted);
    assert_eq!(fields(&server).iter().map(|fields| &fields["max_tokens"]).collect::<Vec<_>>(), [8192, 3919, 8192]);
}

#[tokio::test]
async fn written_text_is_not_asked_for_as_json_and_has_room_for_its_source() {
    let (server, source) = (Server::new([ModelReply::uncounted("译文")]), SOURCE.repeat(1_000));
    server.worker().work(&Assignment::new(Kind::Translate, "Into Chinese", [("a.md", &*source)])).await.unwrap();
    let sent = &fields(&server)[0];
    assert!(sent.get("response_format").is_none() && sent["max_tokens"].as_u64().unwrap() > 20_000, "{sent}");
}

#[tokio::test]
async fn the_users_fields_win_stay_and_set_the_cache_apart() {
    let server = Server::new([refusal(400, "temperature is out of range")]);
    let own = json!({"temperature": 3, "max_completion_tokens": 100, "reasoning_effort": "high"});
    let mut settings =
        OpenAiSettings { base_url: Some(server.url.clone()), model: Some("deepseek".into()), ..Default::default() };
    let plain = OpenAi::new("openai", &settings);
    settings.request = own.as_object().unwrap().clone();
    let worker = OpenAi::new("openai", &settings);
    assert!(ask(&worker).await.unwrap_err().action.unwrap().contains("workers.openai.request"));
    assert_eq!(fields(&server).pop().unwrap(), own);
    assert_ne!(worker.profile().identity, plain.profile().identity);
}
