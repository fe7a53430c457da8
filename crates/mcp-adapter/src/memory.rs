//! The `memory` toolset. Searching is a tool of its own, so that a host can run it without asking.

use std::path::PathBuf;

use delegate_core::{Code, Error, Result};
use delegate_kit::tool::parameters_of;
use delegate_memory::{DEFAULT_LIMIT, Handoff, Memory, report};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::call::Call;
use crate::tool::{Effect, Tool};

pub(crate) const TOOLS: &[Tool] = &[
    Tool {
        name: "recall",
        description: "Search this project's notes, handoffs and earlier delegated results. Quotes are checked against \
                      today's files.",
        effect: Effect::Reads,
        parameters: parameters_of::<RecallArguments>,
        call: |call| Box::pin(recall(call)),
    },
    Tool {
        name: "memory",
        description: "Save a note or a handoff for this project, or forget an entry. Only when the user asks.",
        effect: Effect::Records,
        parameters: parameters_of::<MemoryArguments>,
        call: |call| Box::pin(change(call)),
    },
];

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RecallArguments {
    /// Words to look for, or an id. Leave out for the newest.
    query: Option<String>,
    /// The project's folder. Default: your folder.
    workspace: Option<PathBuf>,
}

async fn recall(mut call: Call) -> Result<String> {
    let RecallArguments { query, workspace } = call.arguments()?;
    let memory = open(&call, workspace).await?;
    Ok(report::recalled(&memory.recall(&query.unwrap_or_default(), DEFAULT_LIMIT)?, call.reply_bytes()))
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Action {
    Remember,
    Handoff,
    Forget,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct MemoryArguments {
    /// A handoff goes to the next conversation, once.
    #[schemars(with = "String", extend("enum" = ["remember", "handoff", "forget"]))]
    action: Action,
    /// remember: the note.
    text: Option<String>,
    /// handoff: what the work is for.
    goal: Option<String>,
    /// handoff: where it stands.
    state: Option<String>,
    /// handoff: what to do next.
    next_steps: Option<Vec<String>>,
    /// forget: the entry's id.
    id: Option<String>,
    /// The project's folder. Default: your folder.
    workspace: Option<PathBuf>,
}

async fn change(mut call: Call) -> Result<String> {
    let MemoryArguments { action, text, goal, state, next_steps, id, workspace } = call.arguments()?;
    // Models fill the arguments that they do not need with empty values.
    let [text, goal, state, id] = [text, goal, state, id].map(Option::unwrap_or_default);
    let handoff = Handoff { goal, state, next_steps: next_steps.unwrap_or_default() };
    let has_handoff = handoff != Handoff::default();
    let memory = open(&call, workspace).await?;
    match action {
        Action::Remember if id.is_empty() && !has_handoff => Ok(report::saved(&memory.remember(&text)?)),
        Action::Handoff if id.is_empty() && text.is_empty() => Ok(report::saved(&memory.hand_off(&handoff)?)),
        Action::Forget if text.is_empty() && !has_handoff => Ok(report::forgotten(&memory.forget(&id)?)),
        _ => {
            let action = "Give remember only `text`, handoff `goal`, `state` and `next_steps`, and forget `id`.";
            Err(Error::refused(Code::InvalidArgument, "An argument belongs to another action.", action))
        }
    }
}

async fn open(call: &Call, workspace: Option<PathBuf>) -> Result<Memory<'_>> {
    workspace.iter().try_for_each(|given| call.delegate.sandbox().check_spelling(given))?;
    let folder = call.workspace(workspace).await?;
    Memory::open(&call.delegate, &folder)
}
