//! Rejections, waiting and the fallback model.

use std::net::TcpListener;
use std::time::Duration;

use delegate_backend_openai::OpenAi;
use delegate_core::{Code, Worker};
use delegate_tests::ModelReply;
use serde_json::json;

use super::server::Server;
use super::{GOOD, ask};

fn error(status: u16, message: &str) -> ModelReply {
    ModelReply::status(status, json!({"error": {"message": message}}))
}

fn minimax(code: u16, message: &str) -> ModelReply {
    ModelReply::status(200, json!({"choices": null, "base_resp": {"status_code": code, "status_msg": message}}))
}

#[tokio::test]
async fn each_rejection_has_its_code_and_is_not_repeated() {
    for (reply, code) in [
        (error(401, "No"), Code::LoginRequired),
        (ModelReply::status(400, json!([{"error": {"message": "API key not valid."}}])), Code::LoginRequired),
        (error(402, "Insufficient Balance"), Code::QuotaExhausted),
        (
            ModelReply::status(429, json!({"error": {"code": "insufficient_quota"}})).header("Retry-After: 0"),
            Code::QuotaExhausted,
        ),
        (error(429, "Slow down"), Code::RateLimited),
        (
            error(429, "insufficient_quota, see https://help.aliyun.com/zh/model-studio/error-code#token-limit"),
            Code::RateLimited,
        ),
        (error(429, "quotaId GenerateRequestsPerDayPerProjectPerModel-FreeTier"), Code::QuotaExhausted),
        (
            ModelReply::status(403, json!({"code": 30001, "message": "Sorry, your account balance is insufficient"})),
            Code::QuotaExhausted,
        ),
        (error(403, "The request failed because your account has an overdue balance."), Code::QuotaExhausted),
        (ModelReply::status(403, json!({"error": {"code": "AllocationQuota.FreeTierOnly"}})), Code::QuotaExhausted),
        (
            ModelReply::status(403, json!({"error": "Your team has either used all available credits or"})),
            Code::QuotaExhausted,
        ),
        (
            ModelReply::status(429, json!({"errors": {"message": "You have exceeded today's quota for model"}})),
            Code::QuotaExhausted,
        ),
        (minimax(1008, "insufficient balance"), Code::QuotaExhausted),
        (minimax(1002, "rate limit exceeded(RPM)"), Code::RateLimited),
        (minimax(1004, "not authorized"), Code::LoginRequired),
        (error(404, "model \"small\" not found, try pulling it first"), Code::ModelNotFound),
        (error(400, "Model Not Exist"), Code::ModelNotFound),
        (ModelReply::status(404, "404 page not found"), Code::InvalidSettings),
        (ModelReply::status(413, "<html>Too large</html>"), Code::ContextTooSmall),
        (ModelReply::status(400, json!({"error": {"code": "content_filter"}})), Code::ReplyFiltered),
        (error(500, "Oops").header("Retry-After: 0"), Code::ServiceError),
        (ModelReply::status(200, json!({"error": {"code": 402, "message": "Pay"}})), Code::QuotaExhausted),
        (ModelReply::status(200, json!({"choices": [{"error": {"code": 502}}]})), Code::ServiceError),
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
        ModelReply::status(400, json!({"object": "error", "message": "The maximum context length is 4096 tokens."})),
        ModelReply::status(200, json!({"error": "Greater than the context length (n_keep: 9000>= n_ctx: 4096)."})),
    ] {
        let error = ask(&Server::new([reply]).worker()).await.unwrap_err();
        assert_eq!(error.code, Code::ContextTooSmall);
        assert!(error.message.contains("4096 tokens") && error.action.unwrap().contains("workers.openai.part_chars"));
    }
}

#[tokio::test]
async fn the_wait_is_read_from_the_header_or_the_body() {
    let gemini = json!([{"error": {"message": "You exceeded your current quota", "details": [{"retryDelay": "31s"}]}}]);
    for (reply, milliseconds) in [
        (error(429, "Busy").header("Retry-After: 30"), 30_000),
        (error(429, "Busy").header("retry-after-ms: 50"), 50),
        (error(503, "Busy").header("Retry-After: Wed, 21 Oct 2015 07:28:00 GMT"), 0),
        (error(429, "Slow down"), 0),
        (ModelReply::status(429, gemini), 31_000),
        (error(429, "Max RPM: 3, please try again after 1 seconds"), 1_000),
        (error(429, "Please try again in 250ms."), 250),
    ] {
        let error = ask(&Server::new([reply]).worker()).await.unwrap_err();
        assert_eq!(
            (error.retry_after, error.is_unbilled),
            (Some(Duration::from_millis(milliseconds)), true),
            "{error}"
        );
    }
}

#[tokio::test]
async fn the_fallback_answers_only_for_a_request_that_was_not_billed() {
    for (first, falls_back) in [
        (error(404, "The model does not exist"), true),
        (error(429, "Slow down"), true),
        (error(503, "Overloaded"), true),
        (error(401, "No"), false),
        (error(504, "Timed out"), false),
        (ModelReply::choice(json!({}), "length"), false),
        (ModelReply::hang_up(), false),
    ] {
        let server = Server::new([first, ModelReply::uncounted(GOOD)]);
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
    let broken = ask(&Server::new([ModelReply::hang_up()]).worker()).await.unwrap_err();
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
