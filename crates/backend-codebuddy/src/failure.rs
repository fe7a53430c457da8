//! Gives each of CodeBuddy's failures a code and a next step.

use delegate_core::{Code, WorkerError};
use delegate_process::Child;
use serde_json::Value;

use crate::CLI;

/// The service's codes for an account with no credit left, or none activated.
const NO_CREDIT: [u64; 11] = [14001, 14002, 14012, 14013, 14014, 14016, 14017, 14018, 14022, 14023, 14024];

/// CodeBuddy's code for a connection that could not be made.
const NO_CONNECTION: u64 = 3002;

/// The error behind a result with `is_error`. `text` and `info` are the first of `errors` and of `errors_info`.
pub(crate) fn reported(text: &str, info: &Value) -> WorkerError {
    let text = text.to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
    let category = info["category"].as_str().unwrap_or_default();
    let status = info["status"].as_u64().or_else(|| leading_status(&text));
    let number = info["code"].as_u64().or_else(|| info["code"].as_str()?.parse().ok()).filter(|&number| number > 0);
    let is_limit = status == Some(429) || category == "quota";

    if status.is_none() && text.starts_with("authentication required") {
        let mut error = CLI.signed_out();
        // An unknown model id gets the same words.
        error.message = "CodeBuddy is not signed in, and the model is not one of its custom models.".to_owned();
        return error;
    }
    // A failed connection has a status too, which CodeBuddy made up.
    if number == Some(NO_CONNECTION) || (status.is_none() && category == "network") {
        return CLI.failure(Code::Network);
    }
    let code = if status == Some(402)
        || number.is_some_and(|number| NO_CREDIT.contains(&number))
        || (is_limit && says(&["insufficient", "current quota", "exhausted", "credits", "balance", "额度", "余额"]))
    {
        Code::QuotaExhausted
    } else if is_limit {
        Code::RateLimited
    } else if matches!(status, Some(401 | 403)) || matches!(category, "auth" | "custom_model_auth") {
        Code::LoginRequired
    } else if status == Some(404) || matches!(category, "model_unavailable" | "custom_model_config") {
        Code::ModelNotFound
    } else if status == Some(413) || says(&["context length", "context window", "too long", "input length"]) {
        Code::ContextTooSmall
    } else if says(&["content_filter", "content-filter"]) {
        Code::ReplyFiltered
    } else if category == "empty_model_response" || says(&["no response received"]) {
        Code::EmptyReply
    } else if text.starts_with("stream timeout") {
        Code::Timeout
    } else if text.starts_with("tool ") {
        return CLI.tool_call();
    } else if status.is_some() || category == "model_service" {
        Code::ServiceError
    } else {
        Code::WorkerFailed
    };
    let Some(status) = status else { return CLI.failure(code) };
    let mut error = CLI.refusal(status, Some(code));
    error.message.extend(number.map(|number| format!(" (code {number})")));
    error
}

/// The HTTP status of a notice such as `429 Too many requests`.
pub(crate) fn leading_status(text: &str) -> Option<u64> {
    text.split_once(' ')?.0.parse().ok().filter(|status| (400..600).contains(status))
}

/// Names the cause of a failed start, where it is one that only CodeBuddy has.
pub(crate) fn explained(child: &Child, error: WorkerError) -> WorkerError {
    let (message, remedy) = if child.complained_of("requires Node.js") {
        ("CodeBuddy cannot run on this version of Node.js.", "set the worker's node to Node.js 20 or newer")
    } else if child.complained_of("EADDRINUSE") {
        ("The port that CodeBuddy was given is in use.", "take SERVER__PORT out of pass_env")
    } else {
        return error;
    };
    CLI.cannot_start(message.to_owned()).action(format!("Do the work yourself, or ask the user to {remedy}."))
}
