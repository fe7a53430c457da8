//! The fields of a request beside the model and the messages.
//!
//! We ask for JSON, a low temperature, a bounded reply and no thinking. Some server refuses each of
//! these, so a refusal is read for the field that it names, and the request is sent again without it.

use std::collections::BTreeSet;

use delegate_core::{Assignment, Code};
use serde_json::{Map, Value, json};

use crate::endpoint::Endpoint;
use crate::rejection::Rejection;
use crate::{thinking, tokens};

/// Room for an answer, and for a model that thinks whatever it is told. With no limit at all,
/// OpenRouter wants credit for the longest reply that the model could write.
const ANSWER_TOKENS: f64 = 8_192.0;
const MOST_TOKENS: f64 = 65_536.0;

/// A reply in fewer tokens than this is not worth paying for.
const LEAST_TOKENS: u64 = 1_000;

/// Each default, with the words by which a refusal names it. A name that is part of another comes after it.
const NAMED_BY: [(&str, &[&str]); 10] = [
    ("response_format", &["response_format", "response format", "json_object", "json mode", "json_validate"]),
    ("temperature", &["temperature"]),
    ("max_tokens", &["max_tokens", "max_new_tokens", "max_output_tokens", "maxoutputtokens", "max tokens"]),
    ("max_completion_tokens", &["max_completion_tokens"]),
    ("chat_template_kwargs", &["chat_template_kwargs"]),
    ("enable_thinking", &["enable_thinking"]),
    ("reasoning_effort", &["reasoning_effort", "reasoning effort"]),
    ("thinking", &["thinking"]),
    ("reasoning", &["reasoning"]),
    // A server may turn this field into a setting of its own, and name that.
    ("reasoning_effort", &["reasoning", "think"]),
];

/// Enough for a server that refuses every default, one at a time.
pub(crate) const MAX_REWRITES: usize = NAMED_BY.len();

/// What a server's refusals have shown about one model.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Quirks {
    refused: BTreeSet<&'static str>,
    /// What this request goes without, after a refusal that named no field.
    suspects: BTreeSet<&'static str>,
    /// Whether the last request was answered only without its suspects.
    had_suspects: bool,
    wants_completion_tokens: bool,
    wants_thinking_off: bool,
    /// The longest reply that the account's credit covers.
    affordable_tokens: Option<u64>,
}

impl Quirks {
    /// Our fields for this request, but for those that the user has set in `own`.
    pub fn defaults(
        &self,
        endpoint: &Endpoint,
        model: &str,
        assignment: &Assignment,
        own: &Map<String, Value>,
    ) -> Map<String, Value> {
        let model = model.to_lowercase();
        let is_set = |fields: &[&str]| fields.iter().any(|&field| own.contains_key(field));
        let mut fields = Map::new();
        if !loops_at_a_low_temperature(&model) {
            fields.insert("temperature".into(), json!(0));
        }
        if assignment.wants_json() {
            fields.insert("response_format".into(), json!({"type": "json_object"}));
        }
        if !is_set(&["max_tokens", "max_completion_tokens"]) {
            let name = if self.wants_completion_tokens { "max_completion_tokens" } else { "max_tokens" };
            fields.insert(name.into(), reply_tokens(assignment).min(self.affordable_tokens.unwrap_or(u64::MAX)).into());
        }
        if !thinking::is_set_in(own) {
            fields.extend(thinking::switched_off(&model, endpoint).into_iter().map(|(field, off)| (field.into(), off)));
        }
        if self.wants_thinking_off {
            fields.insert("enable_thinking".into(), false.into());
        }
        let is_dropped = |field: &str| self.refused.contains(field) || self.suspects.contains(field);
        fields.retain(|field, _| !is_dropped(field) && !own.contains_key(field));
        fields
    }

    /// Changes what this refusal of a request with the `sent` defaults may be about. Returns whether anything changed.
    pub fn learn(&mut self, rejection: &Rejection, sent: &Map<String, Value>) -> bool {
        let before = self.clone();
        let sent_limit = sent.get("max_tokens").or(sent.get("max_completion_tokens")).and_then(Value::as_u64);
        match rejection.code() {
            Code::QuotaExhausted => {
                let affordable = rejection.number_after(&["can only afford "]);
                self.affordable_tokens = affordable
                    .filter(|&tokens| tokens >= LEAST_TOKENS && Some(tokens) < sent_limit)
                    .or(self.affordable_tokens);
            }
            // vLLM and Groq add the limit to the prompt, which may fit by itself.
            Code::ContextTooSmall
                if sent_limit.is_some() && rejection.says(&["completion", "output", "max_tokens", "per minute"]) =>
            {
                self.refused.extend(["max_tokens", "max_completion_tokens"]);
            }
            Code::ServiceError | Code::ModelNotFound if rejection.is_about_the_request() => {
                self.learn_field(rejection, sent)
            }
            _ => {}
        }
        *self != before
    }

    fn learn_field(&mut self, rejection: &Rejection, sent: &Map<String, Value>) {
        if !sent.contains_key("enable_thinking") && rejection.says(&["enable_thinking must be set to false"]) {
            self.wants_thinking_off = true;
            return;
        }
        if sent.contains_key("max_tokens")
            && rejection.says(&["use 'max_completion_tokens'", "use max_completion_tokens"])
        {
            self.wants_completion_tokens = true;
            return;
        }
        let defaults = NAMED_BY.iter().filter(|(field, _)| sent.contains_key(*field));
        match defaults.clone().find(|(_, names)| rejection.says(names)) {
            Some((field, _)) => self.refused.extend([*field]),
            // Some servers say only that a parameter is wrong. Other servers' switches are the likeliest.
            None if rejection.code() == Code::ServiceError => {
                let (switches, others): (Vec<_>, _) =
                    defaults.map(|(field, _)| *field).partition(|field| thinking::SERVER_SWITCHES.contains(field));
                self.suspects.extend(if switches.is_empty() { others } else { switches });
            }
            None => {}
        }
    }

    /// What holds for later requests too. Credit comes and goes, and a refusal that names nothing
    /// may be a passing fault until it comes twice in a row.
    pub fn lasting(mut self) -> Self {
        let suspects = std::mem::take(&mut self.suspects);
        let had_suspects = !suspects.is_empty();
        if self.had_suspects {
            self.refused.extend(suspects);
        }
        Self { affordable_tokens: None, had_suspects, ..self }
    }
}

/// Google says so of Gemini 3 and later, which aliases such as `gemini-flash-latest` stand for too.
fn loops_at_a_low_temperature(model: &str) -> bool {
    model.split_once("gemini-").is_some_and(|(_, version)| !version.starts_with("1.") && !version.starts_with("2."))
}

/// Written text, items and rows grow with their sources. An answer does not.
fn reply_tokens(assignment: &Assignment) -> u64 {
    let grows = !assignment.wants_json() || assignment.schema.is_some() || !assignment.labels.is_empty();
    let passages = assignment.passages.iter().filter(|_| grows);
    let source_tokens: f64 = passages.map(|passage| tokens::most(passage.text())).sum();
    (ANSWER_TOKENS + 2.0 * source_tokens).min(MOST_TOKENS) as u64
}
