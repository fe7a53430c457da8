//! Everything that the command's settings file may hold.

use std::path::Path;

use delegate_agent::AgentSettings;
use delegate_core::Result;
use delegate_core::settings::{Keys, Known, SettingsFile};
use delegate_hosts::GuardSettings;
use delegate_memory::MemorySettings;

pub const KNOWN: Known = Known {
    backends: delegate_kit::BACKENDS,
    features: &[Keys::of::<GuardSettings>(), Keys::of::<MemorySettings>(), Keys::of::<AgentSettings>()],
    toolsets: &["agent", "memory", "board"],
};

/// The defaults, with a comment on each.
pub const TEMPLATE: &str = r#"worker = "auto"            # codebuddy if it is installed, else excerpt; or codex, claude, openai or your own
allowed_roots = []         # add to these with `delegate roots add DIR`
daily_call_limit = 200     # worker calls, by the local calendar day
max_input_chars = 2000000  # for one task
max_files = 5000           # for one task
part_chars = 48000         # for one worker call
concurrency = 4
timeout_seconds = 120      # for one worker call
deadline_seconds = 270     # for one MCP call; Codex gives up at 300
reply_bytes = 12000        # what the lead is shown; 8000 of it only for code and tables
read_guard_bytes = 32000   # the smallest file that the read guard stops
cache_hours = 24           # 0 turns the cache off
retention_days = 30
toolsets = []              # further MCP tools
keep_prompts = false       # let the prompt hook store what you type
agent_max_turns = 40       # model requests in one agent task
"#;

pub fn read(path: &Path) -> Result<SettingsFile> {
    Ok(SettingsFile::read(path)?.knowing(KNOWN))
}

#[cfg(test)]
mod tests {
    use delegate_core::Settings;

    use super::*;

    fn file(text: &str) -> SettingsFile {
        SettingsFile::from_text(Path::new("config.toml"), text).unwrap().knowing(KNOWN)
    }

    fn problem(text: &str) -> String {
        file(text).settings().unwrap_err().message
    }

    #[test]
    fn the_template_states_the_defaults() {
        let mut stated = file(TEMPLATE).settings().unwrap();
        let defaults: serde_json::Map<_, _> = KNOWN.features.iter().flat_map(Keys::defaults).collect();
        assert!(std::mem::take(&mut stated.features).iter().all(|(key, value)| defaults[key] == *value));
        assert_eq!(stated, Settings::default());
        // A program that knows no feature reads the same file.
        SettingsFile::from_text(Path::new("config.toml"), TEMPLATE).unwrap().settings().unwrap();
    }

    #[test]
    fn mistakes_are_named() {
        for (text, expected) in [
            ("daily_limit = 3", "unknown key `daily_limit`; did you mean `daily_call_limit`?"),
            ("keep_prompt = true", "unknown key `keep_prompt`; did you mean `keep_prompts`?"),
            ("keep_prompts = 3", "keep_prompts: invalid type"),
            ("agent_max_turns = 0", "agent_max_turns is 0, but must be from 1"),
            ("toolsets = ['memroy']", "unknown toolset `memroy`; did you mean `memory`?"),
            ("[workers.openai]\nbaseurl = 'x'", "unknown key `baseurl`; did you mean `base_url`?"),
            ("[workers.mine]\nmodel = 'x'", "needs a type"),
            ("[workers.mine]\ntype = 'opena'", "\"openai\""),
            ("[workers.excerpt]\ntype = 'openai'", "built-in worker name"),
            ("[workers.codebuddy]\nbase_url = 'x'", "does not apply"),
            ("[workers.excerpt]\nmodel = 'x'", "does not apply"),
        ] {
            assert!(problem(text).contains(expected), "{text}: {}", problem(text));
        }
        assert!(!problem("[workers.openai]\napi_key_env = 'gsk_pastedpastedpasted1234'").contains("pasted"));
        assert!(!problem("[workers.openai]\napi_key_env = 'sk-pasted'").contains("pasted"));
    }

    #[test]
    fn a_worker_keeps_its_name_when_a_backend_takes_it() {
        let settings = file("[workers.claude]\ntype = 'openai'\nbase_url = 'https://x/v1'").settings().unwrap();
        assert_eq!(settings.worker_settings("claude").backend_of("claude"), "openai");
    }

    #[test]
    fn a_typed_value_takes_the_type_that_its_owner_wants() {
        let mut file = file("");
        file.set("workers.codebuddy.pass_env", "A, B").unwrap();
        file.set("workers.codebuddy.fallback_model", "4.1").unwrap();
        let own = file.settings().unwrap().worker_settings("codebuddy").own;
        assert_eq!(
            serde_json::Value::from(own),
            serde_json::json!({ "pass_env": ["A", "B"], "fallback_model": "4.1" })
        );
        assert!(file.set("toolsets", "memroy").unwrap_err().message.contains("did you mean `memory`?"));
    }
}
