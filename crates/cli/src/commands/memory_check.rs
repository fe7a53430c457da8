//! What `doctor` checks of project memory: a note that is saved comes back through the prompt hook.

use std::path::Path;
use std::time::Duration;

use delegate_core::{Code, Error, Result};
use delegate_memory::{Memory, Scope};
use delegate_process::Running;
use serde_json::json;
use tokio::process::Command;

use super::prompt_hook::NAME;
use crate::context::Context;

/// A hook gives up rather than be late, which one busy moment can cause.
const ATTEMPTS: usize = 3;

/// Saves a note in a scope of its own, and runs `program` as a host would.
pub async fn round_trip(program: &Path, context: &Context) -> Result<String> {
    let delegate = context.reader(&[])?;
    let scope = Scope::named(&format!("delegate doctor {}", std::process::id()))?;
    let memory = Memory::new(&delegate, Path::new("."), scope.clone());
    let note = memory.remember("The door is green.")?;
    let mut said = String::new();
    for _ in 0..ATTEMPTS {
        said = run_hook(program, context, &scope, &note.id).await.unwrap_or_else(|error| error.message);
        if said.contains(&note.id) {
            break;
        }
    }
    memory.clear()?;
    if said.contains(&note.id) {
        return Ok(format!("a saved note comes back through `{} hook {NAME}`", program.display()));
    }
    let message = format!("`{} hook {NAME}` did not return a saved note. {}", program.display(), said.trim());
    Err(Error::failed(Code::Io, message, context.paths.command("install --hooks")))
}

/// All that the hook printed.
async fn run_hook(program: &Path, context: &Context, scope: &Scope, conversation: &str) -> Result<String> {
    let mut command = Command::new(program);
    command.args(["hook", NAME]).env("DELEGATE_SCOPE", scope.name());
    command.arg("--config").arg(&context.paths.config).arg("--state-dir").arg(&context.paths.state_dir);
    let event = json!({ "session_id": conversation, "prompt": "Is the door green?" }).to_string();
    let ended = Running::start(command)?.finish(&event, Duration::from_secs(15)).await;
    Ok(ended.output + &ended.errors)
}
