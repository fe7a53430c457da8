//! Rejections, waiting and the fallback model.

use std::net::TcpListener;
use std::time::{Duration, Instant};

use delegate_backend_openai::OpenAi;
use delegate_core::{Code, Worker};
use serde_json::json;

use crate::server::{Reply, Server};
use crate::{GOOD, ask, question};

fn error(status: u16, message: &str) -> Reply {
    Reply::status(status, json!({"error": {"message": message}}))
}

#[tokio::test]
async fn each_rejection_has_its_code_and_is_not_repeated() {
    for (reply, code) in [
        (error(401, "No"), Code::LoginRequired),
        (Reply::status(400, json!([{"error": {"message": "API key not valid."}}])), Code::LoginRequired),
        (error(402, "Insufficient Balance"), Code::QuotaExhausted),
        (
            Reply::status(429, json!({"error": {"code": "insufficient_quota"}})).header("Retry-After: 0"),
            Code::QuotaExhausted,
        ),
        (error(429, "Slow down"), Code::RateLimited),
        (error(404, "model \"small\" not found, try pulling it first"), Code::ModelNotFound),
        (error(400, "Model Not Exist"), Code::ModelNotFound),
        (Reply::status(404, "404 page not found"), Code::InvalidSettings),
        (Reply::status(413, "<html>Too large</html>"), Code::ContextTooSmall),
        (Reply::status(400, json!({"error": {"code": "content_filter"}})), Code::ReplyFiltered),
        (error(500, "Oops").header("Retry-After: 0"), Code::ServiceError),
        (Reply::status(200, json!({"error": {"code": 402, "message": "Pay"}})), Code::QuotaExhausted),
        (Reply::status(200, json!({"choices": [{"error": {"code": 502}}]})), Code::ServiceError),
    ] {
        let server = Server::new([reply]);
        let error = ask(&server.worker()).await.unwrap_err();
        assert_eq!((error.code, error.request_sent, server.requests().len()), (code, Some(true), 1), "{error}");
    }
}

#[tokio::test]
async fn a_small_context_is_named_with_the_setting_that_mends_it() {
    for reply in [
        error(400, "This model's maximum context length is 4096 tokens. However, you requested 9000 tokens."),
        Reply::status(400, json!({"object": "error", "message": "The maximum context length is 4096 tokens."})),
        Reply::status(200, json!({"error": "Greater than the context length (n_keep: 9000>= n_ctx: 4096)."})),
    ] {
        let error = ask(&Server::new([reply]).worker()).await.unwrap_err();
        assert_eq!(error.code, Code::ContextTooSmall);
        assert!(error.message.contains("4096 tokens") && error.action.unwrap().contains("workers.openai.part_chars"));
    }
}

#[tokio::test]
async fn retry_after_is_waited_out() {
    let busy = |status, header| error(status, "Busy").header(header);
    let past = "Retry-After: Wed, 21 Oct 2015 07:28:00 GMT";
    let server = Server::new([
        busy(429, "Retry-After: 0.1"),
        busy(503, past),
        busy(429, "retry-after-ms: 50"),
        Reply::text(GOOD),
    ]);
    let start = Instant::now();
    ask(&server.worker()).await.unwrap();
    assert!(start.elapsed() >= Duration::from_millis(150));

    let never_free = Server::new([busy(429, "Retry-After: 0")]);
    assert_eq!(ask(&never_free.worker()).await.unwrap_err().code, Code::RateLimited);
    assert_eq!(never_free.requests().len(), 4);
}

#[tokio::test]
async fn a_wait_past_the_deadline_is_left_to_the_caller() {
    let server = Server::new([error(429, "Busy").header("Retry-After: 30"), Reply::text(GOOD)]);
    let mut assignment = question();
    assignment.deadline = Some(Instant::now() + Duration::from_secs(20));
    let error = server.worker().work(&assignment).await.unwrap_err();
    assert_eq!(error.code, Code::RateLimited);
    assert!(error.action.unwrap().contains("in 30 s"));
}

#[tokio::test]
async fn the_fallback_answers_only_for_a_request_that_was_not_billed() {
    for (first, falls_back) in [
        (error(404, "The model does not exist"), true),
        (error(429, "Slow down"), true),
        (error(503, "Overloaded"), true),
        (error(401, "No"), false),
        (error(504, "Timed out"), false),
        (Reply::choice(json!({}), "length"), false),
        (Reply::HangUp, false),
    ] {
        let server = Server::new([first, Reply::text(GOOD)]);
        let answered_by = ask(&server.worker().fallback_model("spare")).await.ok().and_then(|draft| draft.model);
        assert_eq!(answered_by.as_deref(), falls_back.then_some("spare"));
        let asked: Vec<_> = server.requests().iter().map(|request| request.body["model"].clone()).collect();
        assert_eq!(asked, ["small", "spare"][..1 + usize::from(falls_back)]);
    }
}

#[tokio::test]
async fn only_a_failure_to_connect_counts_as_unsent() {
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let refused = ask(&OpenAi::at(format!("http://{closed}/v1"), "small")).await.unwrap_err();
    assert_eq!((refused.code, refused.request_sent), (Code::Network, Some(false)));
    let broken = ask(&Server::new([Reply::HangUp]).worker()).await.unwrap_err();
    assert_eq!((broken.code, broken.request_sent), (Code::Network, None));
}

#[tokio::test]
async fn a_missing_setting_is_named() {
    for (worker, setting) in [
        (OpenAi::new("local", &Default::default()), "workers.local.base_url"),
        (OpenAi::at("localhost:11434", "small"), "workers.openai.base_url"),
        (OpenAi::at("http://localhost:11434", " "), "workers.openai.model"),
    ] {
        let error = worker.check().await.unwrap_err();
        assert!(error.code == Code::InvalidSettings && error.message.starts_with(setting), "{error}");
    }
}
