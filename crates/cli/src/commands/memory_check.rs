//! What `doctor` checks of project memory: a note that is saved comes back through the prompt hook.

use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Output, Stdio};

use delegate_core::{Code, Error, Result};
use delegate_memory::{Memory, Scope};
use serde_json::json;

use super::prompt_hook::NAME;
use crate::context::Context;

/// A hook gives up rather than be late, which one busy moment can cause.
const ATTEMPTS: usize = 3;

/// Saves a note in a scope of its own, and runs `program` as a host would.
pub fn round_trip(program: &Path, context: &Context) -> Result<String> {
    let delegate = context.reader(&[])?;
    let scope = Scope::named(&format!("delegate doctor {}", std::process::id()))?;
    let memory = Memory::new(&delegate, Path::new("."), scope.clone());
    let note = memory.remember("The door is green.")?;
    let mut said = String::new();
    let is_recalled = (0..ATTEMPTS).any(|_| {
        said = match run_hook(program, context, &scope, &note.id) {
            Ok(output) => String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned(),
            Err(error) => error.to_string(),
        };
        said.contains(&note.id)
    });
    memory.clear()?;
    if is_recalled {
        return Ok(format!("a saved note comes back through `{} hook {NAME}`", program.display()));
    }
    let message = format!("`{} hook {NAME}` did not return a saved note. {}", program.display(), said.trim());
    Err(Error::failed(Code::Io, message, context.paths.command("install --hooks")))
}

fn run_hook(program: &Path, context: &Context, scope: &Scope, conversation: &str) -> io::Result<Output> {
    let mut command = Command::new(program);
    command.args(["hook", NAME]).env("DELEGATE_SCOPE", scope.name());
    command.arg("--config").arg(&context.paths.config).arg("--state-dir").arg(&context.paths.state_dir);
    let mut hook = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let event = json!({ "session_id": conversation, "prompt": "Is the door green?" }).to_string();
    // A hook that has already failed says why in its output.
    let _ = hook.stdin.take().map(|mut input| input.write_all(event.as_bytes()));
    hook.wait_with_output()
}
