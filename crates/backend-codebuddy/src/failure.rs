//! Gives each of CodeBuddy's failures a code and a next step.
//!
//! Its own words are matched but never repeated: a server's message can hold a key or a piece of the prompt.

use std::process::ExitStatus;

use delegate_core::{Code, WorkerError};
use serde_json::Value;

use crate::TESTED_VERSION;
use crate::discovery::INSTALL;

/// The service's codes for an account with no credit left, or none activated.
const NO_CREDIT: [u64; 11] = [14001, 14002, 14012, 14013, 14014, 14016, 14017, 14018, 14022, 14023, 14024];

/// CodeBuddy's code for a connection that could not be made.
const NO_CONNECTION: u64 = 3002;

const DOCTOR: &str = "Do the work yourself, and ask the user to run `delegate doctor --live`.";

/// The error behind a result with `is_error`. `text` and `info` are the first of `errors` and of `errors_info`.
pub(crate) fn reported(text: &str, info: &Value) -> WorkerError {
    let text = text.to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
    let category = info["category"].as_str().unwrap_or_default();
    let status = info["status"].as_u64().or_else(|| leading_status(&text));
    let number = info["code"].as_u64().or_else(|| info["code"].as_str()?.parse().ok()).filter(|&number| number > 0);
    let is_limit = status == Some(429) || category == "quota";

    if status.is_none() && text.starts_with("authentication required") {
        // An unknown model id gets the same words.
        let message = "CodeBuddy is not signed in, and the model is not one of its custom models.";
        return login_required(message).sent(false);
    }
    let mut error = if number == Some(NO_CONNECTION) || (status.is_none() && category == "network") {
        network()
    } else if status == Some(402)
        || number.is_some_and(|number| NO_CREDIT.contains(&number))
        || (is_limit && says(&["insufficient", "current quota", "exhausted", "credits", "balance", "额度", "余额"]))
    {
        WorkerError::new(Code::QuotaExhausted, "The account has no credit left for this model.")
            .action("Do the work yourself, or ask the user to add credit or choose another model.")
    } else if is_limit {
        WorkerError::new(Code::RateLimited, "The service asked for fewer requests.")
            .action("Do the work yourself, or try again in a minute.")
    } else if matches!(status, Some(401 | 403)) || matches!(category, "auth" | "custom_model_auth") {
        login_required("The service did not accept CodeBuddy's login or the custom model's key.")
    } else if status == Some(404) || matches!(category, "model_unavailable" | "custom_model_config") {
        WorkerError::new(Code::ModelNotFound, "The service does not offer this model.")
            .action("Do the work yourself, or ask the user to set the worker's model to one in `codebuddy --help`.")
    } else if status == Some(413) || says(&["context length", "context window", "too long", "input length"]) {
        context_too_small()
    } else if says(&["content_filter", "content-filter"]) {
        filtered()
    } else if category == "empty_model_response" || says(&["no response received"]) {
        WorkerError::new(Code::EmptyReply, "The model's reply was empty.")
    } else if text.starts_with("stream timeout") {
        WorkerError::new(Code::Timeout, "The service stopped sending.")
    } else if text.starts_with("tool ") {
        tool_call()
    } else if status.is_some() || category == "model_service" {
        WorkerError::new(Code::ServiceError, "The service could not do the request.")
    } else {
        WorkerError::new(Code::WorkerFailed, "CodeBuddy reported an error of its own.").action(DOCTOR)
    };
    // A failed connection has a status too, which CodeBuddy made up.
    if let Some(status) = status.filter(|_| error.code != Code::Network) {
        let number = number.map(|number| format!(", code {number}")).unwrap_or_default();
        error.message += &format!(" (HTTP {status}{number})");
        error = error.sent(true);
    }
    error
}

/// The HTTP status of a notice such as `429 Too many requests`.
pub(crate) fn leading_status(text: &str) -> Option<u64> {
    text.split_once(' ')?.0.parse().ok().filter(|status| (400..600).contains(status))
}

/// The output ended with no result. `complaint` is its standard error, if it never got the task.
pub(crate) fn stopped_early(status: Option<ExitStatus>, complaint: Option<&str>) -> WorkerError {
    let failed = |message: String| WorkerError::new(Code::WorkerFailed, message);
    let how = status.map(|status| format!(" ({status})")).unwrap_or_default();
    match complaint {
        Some(text) if text.contains("unknown option") => {
            failed(format!("This CodeBuddy lacks an option that is needed. Version {TESTED_VERSION} has them all."))
                .action(format!("Do the work yourself, or ask the user to run `{INSTALL}`."))
        }
        Some(text) if text.contains("requires Node.js") => {
            failed("CodeBuddy cannot run on this version of Node.js.".to_owned())
                .action("Do the work yourself, or ask the user to set the worker's node to Node.js 20 or newer.")
        }
        Some(text) if text.contains("EADDRINUSE") => failed("The port that CodeBuddy was given is in use.".to_owned())
            .action("Do the work yourself, or ask the user to take SERVER__PORT out of pass_env."),
        Some(_) => failed(format!("CodeBuddy stopped while starting{how}."))
            .action("Do the work yourself, and ask the user to check that `codebuddy` starts in a terminal."),
        None => failed(format!("CodeBuddy stopped without a result{how}.")).action(DOCTOR),
    }
}

fn login_required(message: &str) -> WorkerError {
    WorkerError::new(Code::LoginRequired, message).action(format!(
        "Do the work yourself, or ask the user to run `codebuddy` and enter /login. \
         With only the WorkBuddy app, `{INSTALL}` comes first."
    ))
}

pub(crate) fn network() -> WorkerError {
    WorkerError::new(Code::Network, "CodeBuddy could not reach the model, or the connection broke.")
        .action("Do the work yourself, or try again. If it lasts, ask the user to check the network and the proxy.")
}

pub(crate) fn context_too_small() -> WorkerError {
    WorkerError::new(Code::ContextTooSmall, "The part is larger than the model's context.")
        .action("Do the work yourself, or ask the user to lower part_chars.")
}

pub(crate) fn cut() -> WorkerError {
    WorkerError::new(Code::ReplyCut, "The reply stopped before its end.")
        .action("Ask for less at once, or ask the user to lower part_chars.")
        .sent(true)
}

pub(crate) fn filtered() -> WorkerError {
    WorkerError::new(Code::ReplyFiltered, "The service's content filter stopped the reply.").sent(true)
}

pub(crate) fn tool_call() -> WorkerError {
    WorkerError::new(Code::MalformedReply, "The model called a tool, though it has none.").sent(true)
}

pub(crate) fn too_large() -> WorkerError {
    WorkerError::new(Code::ReplyTooLarge, "CodeBuddy printed more than any answer can be.")
}
