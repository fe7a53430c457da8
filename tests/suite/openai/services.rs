//! What particular services want, and how they word a refusal.

use delegate_backend_openai::{OpenAi, OpenAiSettings};
use delegate_core::{Code, Delegate, Kind, OutcomeStatus, Task};
use delegate_tests::{ModelReply, ScriptedModel};
use serde_json::{Value, json};

use super::server::Server;
use super::{GOOD, ask};

async fn body_for(model: &str) -> Value {
    let server = Server::new([ModelReply::uncounted(GOOD)]);
    ask(&OpenAi::at(&server.url, model)).await.unwrap();
    server.requests()[0].body.clone()
}

fn coded(status: u16, code: &str, message: &str) -> ModelReply {
    ModelReply::status(status, json!({"error": {"code": code, "message": message}}))
}

fn flagged(input: &str) -> ModelReply {
    let metadata = json!({"reasons": ["violence"], "flagged_input": input, "provider_name": "A", "model_slug": "a/b"});
    ModelReply::status(403, json!({"error": {"code": 403, "message": "Your input was flagged", "metadata": metadata}}))
}

fn cannot_truncate() -> ModelReply {
    ModelReply::status(400, json!({"error": "Cannot truncate prompt with n_keep (12378) >= n_ctx (4096)"}))
}

#[tokio::test]
async fn qwen_is_told_not_to_think_in_the_words_of_every_server() {
    let body = body_for("qwen3:8b").await;
    assert_eq!(body["reasoning_effort"], "none", "Ollama");
    assert_eq!(body["chat_template_kwargs"], json!({"enable_thinking": false}), "vLLM and llama.cpp");
    assert_eq!(body["reasoning"], json!({"effort": "none"}), "OpenRouter");
    assert_eq!(body_for("deepseek-v4").await["chat_template_kwargs"]["thinking"], false);
}

#[tokio::test]
async fn a_server_that_refuses_some_switches_keeps_the_others() {
    let one_of_two = r#"Only one of "reasoning" and "reasoning_effort" may be provided"#;
    let all = ["chat_template_kwargs", "enable_thinking", "reasoning_effort", "reasoning"];
    for (refused, message) in [
        (&["reasoning_effort"][..], Some(one_of_two)),
        (&["reasoning_effort"], Some("reasoning_effort: Input should be 'low', 'medium' or 'high'")),
        (&["reasoning_effort", "reasoning"], Some("Reasoning is mandatory for this endpoint and cannot be disabled.")),
        (&["chat_template_kwargs", "reasoning_effort", "reasoning"], Some("A parameter is wrong")),
        (&all, None),
    ] {
        let refusing = refused.to_vec();
        let model = ScriptedModel::start(move |request| match refusing.iter().find(|it| !request.body[it].is_null()) {
            Some(field) => coded(400, "bad", message.unwrap_or(&format!("property '{field}' is unsupported"))),
            None => ModelReply::uncounted(GOOD),
        });
        ask(&OpenAi::at(model.base_url(), "qwen3")).await.unwrap();
        let last = model.requests().pop().unwrap();
        let dropped: Vec<_> = all.into_iter().filter(|field| last.body[field].is_null()).collect();
        assert_eq!((&dropped[..], &last.body["temperature"]), (refused, &json!(0)), "{message:?}");
    }
}

#[tokio::test]
async fn a_user_who_sets_one_switch_gets_none_of_ours() {
    let server = Server::new([ModelReply::uncounted(GOOD)]);
    let request = json!({"chat_template_kwargs": {"enable_thinking": true}}).as_object().unwrap().clone();
    let (base_url, model) = (Some(server.url.clone()), Some("qwen3".into()));
    ask(&OpenAi::new("openai", &OpenAiSettings { base_url, model, request, ..Default::default() })).await.unwrap();
    let body = &server.requests()[0].body;
    assert!(["enable_thinking", "reasoning", "reasoning_effort"].iter().all(|field| body[field].is_null()), "{body}");
}

#[tokio::test]
async fn gemini_3_keeps_its_own_temperature() {
    for model in ["gemini-3-flash-preview", "google/gemini-3.5-flash-lite", "gemini-flash-lite-latest"] {
        assert_eq!(body_for(model).await.get("temperature"), None, "{model}");
    }
    assert_eq!(body_for("gemini-2.5-flash").await["temperature"], 0);
}

#[tokio::test]
async fn a_services_own_code_decides_and_the_request_is_sent_once() {
    let no_deployment = "The API deployment for this resource does not exist.";
    for (reply, code) in [
        (cannot_truncate(), Code::ContextTooSmall),
        (coded(400, "1261", "Prompt exceeds max length"), Code::ContextTooSmall),
        (coded(400, "1301", "System detected potentially unsafe or sensitive content"), Code::ReplyFiltered),
        (flagged("some words"), Code::ReplyFiltered),
        (flagged("an insufficient balance, and the context length"), Code::ReplyFiltered),
        (coded(403, "403", "This key is disabled"), Code::LoginRequired),
        (coded(404, "DeploymentNotFound", no_deployment), Code::ModelNotFound),
    ] {
        let server = Server::new([reply]);
        let error = ask(&server.worker()).await.unwrap_err();
        assert_eq!((error.code, server.requests().len()), (code, 1), "{error}");
    }
    assert!(ask(&Server::new([cannot_truncate()]).worker()).await.unwrap_err().message.contains("4096 tokens"));
}

fn minutes(lines: usize) -> Task {
    let text: String = (0..lines).map(|n| format!("Point {n} was read out and agreed by the committee.\n\n")).collect();
    Task::new(Kind::Extract, "What was agreed?").text(text)
}

#[tokio::test]
async fn a_part_that_is_refused_as_too_long_is_halved() {
    for refusal in [cannot_truncate(), coded(400, "1261", "Prompt exceeds max length")] {
        let model = ScriptedModel::start(move |request| match request.prompt() {
            prompt if prompt.len() > 16_000 => refusal.clone(),
            prompt => ModelReply::uncounted(&ModelReply::obliging_text(&prompt)),
        });
        let delegate = Delegate::builder(OpenAi::at(model.base_url(), "small")).build().unwrap();
        let outcome = delegate.run(&minutes(400)).await.unwrap();
        assert_eq!((outcome.status, outcome.coverage.read), (OutcomeStatus::Complete, 2));
    }
}

#[tokio::test]
async fn a_filter_loses_only_its_own_part() {
    for refusal in [flagged("Point 7"), coded(400, "1301", "Unsafe")] {
        let model = ScriptedModel::start(move |request| match request.prompt() {
            prompt if prompt.contains("Point 7 ") => refusal.clone(),
            prompt => ModelReply::uncounted(&ModelReply::obliging_text(&prompt)),
        });
        let delegate = Delegate::builder(OpenAi::at(model.base_url(), "small")).build().unwrap();
        let outcome = delegate.run(&minutes(2_000)).await.unwrap();
        assert_eq!((outcome.status, outcome.coverage.read), (OutcomeStatus::Partial, outcome.coverage.parts - 1));
        assert_eq!(outcome.unread[0].reason, Code::ReplyFiltered);
        assert_eq!(model.requests().iter().filter(|request| request.prompt().contains("Point 7 ")).count(), 1);
    }
}
