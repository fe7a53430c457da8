//! `delegate hook`. A hook never fails: whatever goes wrong, it prints no reply and the host goes on.

use std::io::{self, Read};

use delegate_core::Result;
use delegate_core::files::read_text;
use serde_json::Value;

use crate::context::Context;
use crate::output::Exit;

/// A longer event is let through unread.
const MAX_EVENT_BYTES: u64 = 4 << 20;

/// The names are those of `delegate_hosts::HOOKS`.
#[derive(clap::Subcommand)]
pub enum Args {
    /// Turn the first whole read of a large file into a pointer to delegate
    PreToolUse,
    /// Add what project memory knows to the user's prompt
    UserPromptSubmit,
}

/// Whether this process was started as a hook, even with a command line that is otherwise wrong.
pub fn is_running() -> bool {
    delegate_hosts::HOOKS.iter().any(|hook| std::env::args_os().skip(1).take(2).eq(["hook", hook.name]))
}

pub fn run(args: Args, context: &Context) -> Result<Exit> {
    match args {
        Args::PreToolUse => {
            if let Some(reply) = event().and_then(|event| delegate_hosts::guard_read(&event, &context.paths)) {
                let _ = context.printer.data(&format!("{reply}\n"));
            }
        }
        Args::UserPromptSubmit => super::prompt_hook::run(context),
    }
    Ok(Exit::Done)
}

pub(super) fn event() -> Option<Value> {
    serde_json::from_str(&read_text(io::stdin().take(MAX_EVENT_BYTES)).ok()?).ok()
}
