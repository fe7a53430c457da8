//! One process of Claude Code. It takes only one task, because it would send that task again with the next.

use delegate_core::WorkerError;
use delegate_core::chat::{Reply, SYSTEM_PROMPT};
use delegate_process::{Child, Executable, Folder, Session};
use serde_json::{Map, Value, json};

use crate::CLI;
use crate::answer::Answer;
use crate::service::Service;

/// No hook, skill, memory file or MCP server of the user applies, and no transcript is kept.
/// `--bare` would switch the login off too. Partial messages show a cut reply before it is continued.
const ARGUMENTS: &str = "-p --effort low --safe-mode --strict-mcp-config --disable-slash-commands \
    --no-session-persistence --max-turns 1 --input-format stream-json --output-format stream-json --verbose \
    --include-partial-messages";

const SWITCHES: [(&str, &str); 9] = [
    ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
    // It would send the file behind an `@path`, even with no tools.
    ("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1"),
    ("CLAUDE_CODE_MAX_RETRIES", "0"),
    ("CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK", "1"),
    // Each task would pay for an hour in a cache that nothing reads.
    ("DISABLE_PROMPT_CACHING", "1"),
    // The user's own value of this variable would override `--effort`.
    ("CLAUDE_CODE_EFFORT_LEVEL", "low"),
    // The user's telemetry is for what they type, and would carry the sources off.
    ("CLAUDE_CODE_ENABLE_TELEMETRY", "0"),
    ("OTEL_LOG_USER_PROMPTS", "0"),
    ("OTEL_LOG_RAW_API_BODIES", "0"),
];

#[derive(Clone, PartialEq)]
pub(crate) struct Launch {
    pub executable: Executable,
    pub model: String,
    pub pass_env: Vec<String>,
}

pub(crate) struct OneTask {
    child: Child,
    model: String,
}

impl Session for OneTask {
    type Launch = Launch;

    fn spawn(launch: &Launch) -> Result<Self, WorkerError> {
        // The `env` of the user's settings beats the environment, and `--settings` beats both.
        let switches: Map<String, Value> = SWITCHES.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        let settings = json!({"env": switches, "crossSessionInbound": "refuse", "outputStyle": "default"});
        let mut command = launch.executable.command(&CLI, &launch.pass_env);
        let service = Service::current();
        for name in CLI.variables_needed(&[]) {
            if service.has_no_use_for(&name) && !launch.pass_env.contains(&name) {
                command.env_remove(name);
            }
        }
        command.envs(SWITCHES).args(ARGUMENTS.split_whitespace()).arg(format!("--model={}", launch.model));
        command.args(["--tools", "", "--system-prompt", SYSTEM_PROMPT, "--settings", &settings.to_string()]);
        let folder = Folder::private(&CLI)?;
        // Each process would leave a scrap in the temporary folder.
        command.env("CLAUDE_CODE_TMPDIR", folder.path());
        Ok(Self { child: Child::spawn(&CLI, command, folder, false)?, model: launch.model.clone() })
    }

    async fn ready(&mut self) -> Result<(), WorkerError> {
        if is_offered(&self.model, &self.child.handshake().await?["models"]) {
            return Ok(());
        }
        let model = &self.model;
        Err(CLI.no_model(format!("Claude Code's availableModels leaves out {model:?}, so it would ask another model.")))
    }

    async fn ask(&mut self, prompt: &str) -> Result<Reply, WorkerError> {
        // `client_composed` leaves `@path` and `/command` as text. The first word is for releases that ignore it.
        let message = json!({"role": "user", "content": format!("Task: {prompt}")});
        self.child.send_task(&json!({"type": "user", "client_composed": true, "message": message})).await?;
        let mut answer = Answer::default();
        loop {
            if let Some(reply) = answer.follow(&self.child.next_event().await?)? {
                return Ok(reply);
            }
        }
    }

    async fn finish(self) {
        self.child.finish().await;
    }
}

/// Whether the handshake lists the model. Given one that its settings forbid, Claude Code asks its default instead.
fn is_offered(model: &str, listed: &Value) -> bool {
    let listed = listed.as_array().map_or(&[][..], Vec::as_slice);
    // Neither `best` nor a suffix such as `[1m]` is ever listed.
    let name = model.split('[').next().unwrap_or(model).to_lowercase();
    // A release that does not resolve its aliases cannot be held to its list.
    if name == "best" || !listed.iter().any(|entry| entry["resolvedModel"].is_string()) {
        return true;
    }
    let mut names = listed.iter().flat_map(|entry| ["value", "resolvedModel"].map(|key| entry[key].as_str())).flatten();
    names.any(|listed| listed.to_lowercase().contains(&name))
}
