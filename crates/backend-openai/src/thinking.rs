//! The fields that turn a model's thinking off.
//!
//! Each maker has a switch for its own API, and whoever else serves the model ignores it and has another.
//! An address does not say what software is behind it, so a server that we do not know is sent them all.

use serde_json::{Map, Value, json};

use crate::endpoint::Endpoint;

/// The switches of servers, as opposed to those of the models' makers.
pub(crate) const SERVER_SWITCHES: [&str; 3] = ["chat_template_kwargs", "reasoning_effort", "reasoning"];

/// A user who sets any of these, or of the servers' switches, decides about thinking.
const OTHER_SWITCHES: [&str; 3] = ["enable_thinking", "thinking", "think"];

/// The families whose makers' APIs turn thinking off with a `thinking` object.
const TAKE_THINKING_OBJECT: [&str; 4] = ["deepseek", "glm", "kimi", "doubao"];

const MAKERS: [&str; 7] =
    ["aliyuncs.com", "deepseek.com", "bigmodel.cn", "z.ai", "moonshot.cn", "moonshot.ai", "volces.com"];

pub(crate) fn is_set_in(own: &Map<String, Value>) -> bool {
    SERVER_SWITCHES.iter().chain(&OTHER_SWITCHES).any(|&field| own.contains_key(field))
}

/// The fields for this model, named in lower case. One that is not known to have a switch gets none.
pub(crate) fn switched_off(model: &str, endpoint: &Endpoint) -> Vec<(&'static str, Value)> {
    let (makers_own, in_template) = if model.contains("qwen") {
        (("enable_thinking", json!(false)), json!({"enable_thinking": false}))
    } else if TAKE_THINKING_OBJECT.iter().any(|family| model.contains(family)) {
        (("thinking", json!({"type": "disabled"})), json!({"enable_thinking": false, "thinking": false}))
    } else {
        return Vec::new();
    };
    let openrouter = ("reasoning", json!({"effort": "none"}));
    if MAKERS.iter().any(|domain| endpoint.is_at(domain)) {
        return vec![makers_own];
    }
    if endpoint.is_at("openrouter.ai") {
        return vec![openrouter];
    }
    let vllm_and_llama_cpp = ("chat_template_kwargs", in_template);
    let ollama = ("reasoning_effort", json!("none"));
    vec![makers_own, vllm_and_llama_cpp, ollama, openrouter]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_service_that_we_know_gets_only_its_own_switch() {
        let fields = |base_url, model| {
            let switches = switched_off(model, &Endpoint::parse(base_url).unwrap());
            switches.into_iter().map(|(field, _)| field).collect::<Vec<_>>()
        };
        assert_eq!(fields("https://openrouter.ai/api/v1", "qwen/qwen3-8b"), ["reasoning"]);
        assert_eq!(fields("https://dashscope.aliyuncs.com/compatible-mode/v1", "qwen-flash"), ["enable_thinking"]);
        assert_eq!(fields("https://api.z.ai/api/paas/v4", "glm-4.7"), ["thinking"]);
        assert_eq!(fields("https://notz.ai/v1", "glm-4.7").len(), 4);
        assert!(fields("https://openrouter.ai/api/v1", "small").is_empty());
    }
}
