//! Gives each of Codex's failures a code and a next step.

use delegate_core::{Code, WorkerError};
use serde_json::Value;

use crate::CLI;

/// JSON-RPC's codes for a method, or for arguments, that the server does not know.
const UNKNOWN_TO_IT: [i64; 2] = [-32601, -32602];

/// In the words of OpenAI, and of the providers that a user may have set in its place.
const NO_SUCH_MODEL: &[&str] = &[
    "model is not supported",
    "model_not_found",
    "model not found",
    "not exist",
    "unknown model",
    "invalid model",
    "模型不存在",
];

/// The error of a turn.
pub(crate) struct Failure<'a> {
    /// Codex's name for the kind of error.
    kind: &'a str,
    status: Option<u64>,
    /// All that it says, in lower case.
    words: String,
}

impl<'a> Failure<'a> {
    pub fn of(error: &'a Value) -> Self {
        let info = &error["codexErrorInfo"];
        let with_status = info.as_object().and_then(|info| info.iter().next());
        let text = |key: &str| error[key].as_str().unwrap_or_default().to_lowercase();
        Self {
            kind: with_status.map(|(kind, _)| kind.as_str()).or(info.as_str()).unwrap_or_default(),
            status: with_status.and_then(|(_, details)| details["httpStatusCode"].as_u64()),
            words: format!("{} {}", text("message"), text("additionalDetails")),
        }
    }

    fn says(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.words.contains(phrase))
    }

    pub fn may_be_a_blocked_websocket(&self) -> bool {
        match self.status {
            Some(status) => !matches!(status, 401 | 429) && self.says(&["url: ws"]),
            None => self.says(&["stream disconnected", "timed out"]) && !self.says(&["incomplete response"]),
        }
    }

    fn code(&self) -> Option<Code> {
        Some(match self.kind {
            "usageLimitExceeded" | "sessionBudgetExceeded" => Code::QuotaExhausted,
            "rateLimitExceeded" => Code::RateLimited,
            "contextWindowExceeded" => Code::ContextTooSmall,
            "modelNotFound" => Code::ModelNotFound,
            "unauthorized" => Code::LoginRequired,
            "internalServerError" | "serverOverloaded" => Code::ServiceError,
            _ if self.kind.ends_with("Policy") || self.says(&["content_filter", "usage policy"]) => Code::ReplyFiltered,
            _ if self.says(&["incomplete response"]) => Code::ReplyCut,
            _ if self.says(&["context length", "context window", "too long"]) => Code::ContextTooSmall,
            _ if self.says(&["refresh token", "access token", "sign in again"]) => Code::LoginRequired,
            _ if self.says(NO_SUCH_MODEL) => Code::ModelNotFound,
            _ if self.status.is_some() => return None,
            _ if self.says(&["high demand"]) => Code::ServiceError,
            _ if self.says(&["stream disconnected", "connection failed", "timed out"]) => Code::Network,
            "httpConnectionFailed" | "responseStreamConnectionFailed" | "responseStreamDisconnected" => Code::Network,
            _ => return None,
        })
    }

    /// `has_begun` says whether the model had produced anything, which is billed.
    pub fn explain(&self, has_begun: bool) -> WorkerError {
        if self.says(&["missing environment variable"]) {
            let action =
                "Do the work yourself, or ask the user to add the provider's env_key to the worker's pass_env.";
            let message = "Codex did not get the variable that holds its provider's key.";
            return WorkerError::new(Code::LoginRequired, message).action(action).sent(false);
        }
        let code = self.code();
        // Of HTTP 400, Codex gives only the body.
        let is_bad_request = self.kind == "badRequest" || (self.kind == "other" && self.words.starts_with('{'));
        let status = self.status.or(is_bad_request.then_some(400));
        match (status, code) {
            (_, Some(Code::RateLimited) | None) if has_begun => CLI.failure(Code::ServiceError).sent(true),
            (_, Some(code)) if has_begun => CLI.failure(code).sent(true),
            (Some(status), code) => CLI.refusal(status, code),
            (None, _) if self.kind == "serverOverloaded" => CLI.refusal(503, code),
            (None, Some(code)) if code.halts_work() || code == Code::ContextTooSmall => CLI.failure(code).unbilled(),
            (None, code) => CLI.failure(code.unwrap_or(Code::WorkerFailed)),
        }
    }
}

/// The error of a request that the app server did not take. The model has been asked nothing.
pub(crate) fn refused_call(method: &str, error: &Value) -> WorkerError {
    let words = error["message"].as_str().unwrap_or_default();
    if error["code"].as_i64().is_some_and(|code| UNKNOWN_TO_IT.contains(&code)) || words.contains("unknown variant") {
        return CLI.too_old();
    }
    let action = "Do the work yourself, and ask the user to check that `codex` starts in a terminal.";
    WorkerError::new(Code::WorkerFailed, format!("Codex did not accept {method}.")).action(action).sent(false)
}
