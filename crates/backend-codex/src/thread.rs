//! The settings of a thread that can do nothing but answer.
//!
//! Codex has no one switch for that, so this lists what to turn off. Check it against each new release.
//! Codex ignores a key here that it does not know.

use delegate_core::chat::SYSTEM_PROMPT;
use serde_json::{Map, Value, json};

const SWITCHES_OFF: &str = "agents.enabled skills.include_instructions skills.bundled.enabled \
    tools.update_plan.enabled tools.experimental_request_user_input.enabled include_permissions_instructions \
    include_environment_context include_collaboration_mode_instructions include_apps_instructions";

const FEATURES_OFF: &str = "apps plugins hooks memories goals shell_tool shell_snapshot view_image image_generation \
    sleep_tool tool_suggest fast_mode unbounded_connection_retries multi_agent_v2 code_mode code_mode_only \
    code_mode_host request_permissions_tool token_budget current_time_reminder context_management \
    deferred_executor standalone_web_search";

/// The arguments of `thread/start`. `users_config` is Codex's own view of the user's settings.
pub(crate) fn start_arguments(model: &str, users_config: &Value) -> Value {
    // An empty table would change nothing, so each server is named.
    let servers = users_config["mcp_servers"].as_object().into_iter().flat_map(Map::keys);
    let servers: Map<_, _> = servers.map(|name| (name.clone(), json!({"enabled": false}))).collect();
    let mut config = json!({
        "mcp_servers": servers,
        "approval_policy": "never",
        "sandbox_mode": "read-only",
        "web_search": "disabled",
        "notify": [],
        "developer_instructions": "",
        "project_doc_max_bytes": 0,
        "model_reasoning_effort": "low",
    });
    // Only a provider of the user's own, which has a name and an address, takes these.
    let provider = users_config["model_provider"].as_str().unwrap_or_default();
    if users_config["model_providers"][provider]["base_url"].is_string() {
        config["model_providers"] = json!({provider: {"request_max_retries": 0, "stream_max_retries": 0}});
    }
    for switch in SWITCHES_OFF.split_whitespace() {
        config[switch] = false.into();
    }
    for feature in FEATURES_OFF.split_whitespace() {
        config[format!("features.{feature}")] = false.into();
    }
    json!({"model": model, "ephemeral": true, "baseInstructions": SYSTEM_PROMPT, "environments": [], "config": config})
}
