//! Reads a response that holds no completion.
//!
//! Servers agree on little here. A service's own code for the error counts first, and then the status
//! and the wording. Their words are never passed on: they may repeat the key, the prompt or the model's output.

use std::time::Duration;

use delegate_core::{Code, WorkerError};
use serde_json::Value;

use crate::context::Context;
use crate::endpoint::Endpoint;
use crate::key::KeySource;
use crate::transport::Response;

const NO_CREDIT: &[&str] = &[
    "insufficient_quota",
    "insufficient balance",
    "balance is insufficient",
    "insufficient credit",
    "exceeded_current_quota",
    "credit balance",
    "billing_hard_limit",
    "arrearage",
    "accountoverdue",
    "overdue balance",
    "freetieronly",
    "used all available credits",
    "余额不足",
    "欠费",
];
/// DashScope words its limit of tokens in a minute as a lack of credit. Only the link differs.
const MINUTE_LIMIT: &[&str] = &["#token-limit"];
/// No wait that a task could sit out lifts these.
const DAILY_LIMIT: &[&str] = &["perday", "per-day", "per day", "daily limit", "today's quota"];
const BAD_KEY: &[&str] = &["invalid_api_key", "api key not valid", "valid api key", "incorrect api key"];
const TOO_LONG: &[&str] = &[
    "context length",
    "context_length",
    "context size",
    "context_size",
    "context window",
    "n_ctx",
    "maximum model length",
    "maximum prompt length",
    "prompt is too long",
    "input is too long",
    "range of input length",
    "token limit",
    "maximum number of tokens",
    "超长",
];
const FILTERED: &[&str] =
    &["content_filter", "content_policy", "data_inspection_failed", "content exists risk", "敏感"];
const ABSENT: &[&str] =
    &["not found", "not_found", "not exist", "unknown model", "invalid model", "no models", "不存在"];

/// What comes just before the size of the context, in the words of llama.cpp, OpenAI, vLLM and LM Studio.
const BEFORE_CONTEXT_SIZE: &[&str] =
    &["\"n_ctx\":", "n_ctx: ", "n_ctx (", "context length is ", "context length of only "];

/// What comes just before a wait in seconds, in the words of Gemini, OpenAI, Groq and Kimi.
const BEFORE_SECONDS: &[&str] =
    &["\"retrydelay\":\"", "retry in ", "try again in ", "try again after ", "retry after "];

pub(crate) struct Rejection<'a> {
    status: u16,
    retry_after: Option<Duration>,
    error: &'a Value,
    /// The whole error, in lower case.
    words: String,
}

impl<'a> Rejection<'a> {
    pub fn of(response: &'a Response) -> Option<Self> {
        // Gemini wraps its error in a list.
        let body = response.body.get(0).unwrap_or(&response.body);
        let errors = [&body["error"], &body["choices"][0]["error"]];
        let error = errors.into_iter().find(|error| error.is_object() || error.as_str().is_some_and(|e| !e.is_empty()));
        let (status, error) = match (response.status, error) {
            (200..300, None) => (minimax_status(body)?, &body["base_resp"]),
            // A gateway that has already sent its headers puts the true status in the body.
            (200..300, Some(error)) => {
                let code = error["code"].as_u64().and_then(|code| u16::try_from(code).ok());
                (code.filter(|code| (400..600).contains(code)).unwrap_or(response.status), error)
            }
            (status, error) => (status, error.unwrap_or(body)),
        };
        let words = error.to_string().to_lowercase();
        Some(Self { status, retry_after: response.retry_after.or_else(|| wait_named_in(&words)), error, words })
    }

    pub fn says(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.words.contains(phrase))
    }

    pub fn code(&self) -> Code {
        self.code_by_its_fields().unwrap_or_else(|| self.code_by_its_words())
    }

    /// These hold in whatever language the message is, and whatever it repeats of the prompt.
    fn code_by_its_fields(&self) -> Option<Code> {
        // OpenRouter's moderation has the status of a refused key, and is told apart by its reasons.
        if self.status == 403 && ["reasons", "flagged_input"].iter().any(|key| !self.error["metadata"][key].is_null()) {
            return Some(Code::ReplyFiltered);
        }
        // The numbers are Zhipu's, and the name is Azure's.
        match self.error["code"].to_string().trim_matches('"') {
            "1113" => Some(Code::QuotaExhausted),
            "1211" | "DeploymentNotFound" => Some(Code::ModelNotFound),
            "1261" => Some(Code::ContextTooSmall),
            "1301" => Some(Code::ReplyFiltered),
            _ => None,
        }
    }

    fn code_by_its_words(&self) -> Code {
        let says = |phrases: &[&str]| self.says(phrases);
        match self.status {
            300..400 => Code::InvalidSettings,
            401 => Code::LoginRequired,
            402 => Code::QuotaExhausted,
            _ if says(MINUTE_LIMIT) => Code::RateLimited,
            _ if says(NO_CREDIT) => Code::QuotaExhausted,
            // One request that is over the limit for a whole minute never gets through.
            429 if says(&["request too large"]) => Code::ContextTooSmall,
            429 if says(DAILY_LIMIT) => Code::QuotaExhausted,
            429 => Code::RateLimited,
            413 => Code::ContextTooSmall,
            _ if says(TOO_LONG) => Code::ContextTooSmall,
            _ if says(FILTERED) => Code::ReplyFiltered,
            ..500 if says(&["model", "模型"]) && says(ABSENT) => Code::ModelNotFound,
            403 if !says(&["country", "region"]) => Code::LoginRequired,
            400 if says(BAD_KEY) => Code::LoginRequired,
            404 | 405 => Code::InvalidSettings,
            _ => Code::ServiceError,
        }
    }

    /// Whether the server had no room for the request. Other faults may have been billed.
    fn is_busy(&self) -> bool {
        matches!((self.code(), self.status), (Code::RateLimited, _) | (Code::ServiceError, 503 | 529))
    }

    /// Whether the server found fault with the request's fields.
    pub fn is_about_the_request(&self) -> bool {
        matches!(self.status, 400 | 422)
    }

    pub fn model_is_unavailable(&self) -> bool {
        self.is_busy() || self.code() == Code::ModelNotFound
    }

    /// The error, with what the pipeline needs to know: whether it cost anything, and when to try again.
    pub fn explain(&self, endpoint: &Endpoint, model: &str, key: &KeySource, context: &Context) -> WorkerError {
        let error = self.describe(endpoint, model, key, context);
        match self.status {
            _ if self.is_busy() => error.busy(self.retry_after),
            // A filter may have stopped a reply that was written, and a gateway may have timed out on one.
            300..500 if self.status != 408 && error.code != Code::ReplyFiltered => error.unbilled(),
            _ => error.sent(true),
        }
    }

    fn describe(&self, endpoint: &Endpoint, model: &str, key: &KeySource, context: &Context) -> WorkerError {
        let (code, worker, status) = (self.code(), context.worker, self.status_and_label());
        let later = match self.retry_after {
            Some(wait) => format!("Try again in {} s", wait.as_secs_f64().ceil()),
            None => "Try again later".to_owned(),
        };
        let (what, action) = match code {
            Code::ContextTooSmall => return context.too_small(self.number_after(BEFORE_CONTEXT_SIZE)),
            Code::LoginRequired if matches!(key, KeySource::None) => ("wants a key".to_owned(), key.mend()),
            Code::LoginRequired => ("refused the key".to_owned(), key.mend()),
            Code::QuotaExhausted if self.says(DAILY_LIMIT) => {
                ("says that today's quota is used up".to_owned(), "Try tomorrow, or choose another worker.".to_owned())
            }
            Code::QuotaExhausted => {
                ("says that the account has no credit".to_owned(), "Add credit, or choose another worker.".to_owned())
            }
            Code::RateLimited => {
                ("asked for fewer requests".to_owned(), format!("{later}, or lower workers.{worker}.concurrency."))
            }
            Code::ReplyFiltered => ("filtered the request".to_owned(), "Do the work yourself.".to_owned()),
            Code::ModelNotFound => (
                format!("has no model {model:?}"),
                format!("Set workers.{worker}.model, and any fallback_model, to a model that it has."),
            ),
            Code::InvalidSettings => (
                if self.status < 400 { "sent a redirect, which is never followed" } else { "has no chat route" }.into(),
                format!("Set workers.{worker}.base_url to the API's own address, which usually ends in /v1."),
            ),
            _ if self.status >= 500 => ("failed".to_owned(), format!("{later}, or do the work yourself.")),
            _ if self.is_about_the_request() => (
                "did not take the request".to_owned(),
                format!("Check any fields in workers.{worker}.request, see the server's log, or do the work yourself."),
            ),
            _ => ("did not take the request".to_owned(), "See the server's log, or do the work yourself.".to_owned()),
        };
        WorkerError::new(code, format!("{endpoint} {what} ({status}).")).action(action)
    }

    /// The status, with the server's name for the error if that is a plain identifier.
    fn status_and_label(&self) -> String {
        let is_identifier = |label: &&str| {
            label.len() <= 40 && label.contains('_') && label.bytes().all(|b| b.is_ascii_lowercase() || b == b'_')
        };
        let label = ["code", "type"].into_iter().filter_map(|key| self.error[key].as_str()).find(is_identifier);
        format!("HTTP {}{}", self.status, label.map(|label| format!(", {label}")).unwrap_or_default())
    }

    /// The whole number that follows the first of these phrases to have one.
    pub fn number_after(&self, phrases: &[&str]) -> Option<u64> {
        phrases.iter().find_map(|before| {
            let (_, after) = self.words.split_once(before)?;
            after.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
        })
    }
}

/// MiniMax answers HTTP 200 whatever happens. This is the status that its own number stands for, if it failed.
fn minimax_status(body: &Value) -> Option<u16> {
    match body["base_resp"]["status_code"].as_u64().filter(|_| body["choices"][0].is_null())? {
        0 => None,
        1002 => Some(429),
        1004 => Some(401),
        1008 => Some(402),
        2013 => Some(400),
        _ => Some(200),
    }
}

/// The wait in words such as `retry in 30.6s`, `try again in 20ms` or `try again after 1 seconds`.
fn wait_named_in(words: &str) -> Option<Duration> {
    BEFORE_SECONDS.iter().find_map(|before| {
        let (_, after) = words.split_once(before)?;
        let (number, unit) = after.split_at(after.find(|c: char| !c.is_ascii_digit() && c != '.')?);
        let seconds_in_unit = match unit.trim_start().as_bytes() {
            [b'm', b's', ..] | [b'm', b'i', b'l', ..] => 0.001,
            [b's', ..] => 1.0,
            [b'm', ..] => 60.0,
            [b'h', ..] => 3_600.0,
            _ => return None,
        };
        Duration::try_from_secs_f64(number.parse::<f64>().ok()? * seconds_in_unit).ok()
    })
}
