//! The `board` toolset, and the board as an MCP App. The doc comments on arguments are what a lead reads.

use std::sync::atomic::{AtomicUsize, Ordering};

use delegate_board::{Board, Change, Selection, TaskId, Update, report};
use delegate_core::display::{counted, shortened};
use delegate_core::report::take_fitting;
use delegate_core::{Delegate, Kind, Result, Risk, parse_arguments};
use delegate_kit::tool::parameters_of;
use rmcp::model::{MetaObject, Resource, ResourceContents};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::call::Call;
use crate::tool::{Effect, Tool};

/// The tool that hosts may show as the app.
pub(crate) const READ: &str = "board";

pub(crate) const TOOLS: &[Tool] = &[
    Tool {
        name: READ,
        description: "Read the shared task board, one task, or a member's records.",
        effect: Effect::Reads,
        parameters: parameters_of::<ReadArguments>,
        call: |call| Box::pin(read(call)),
    },
    Tool {
        name: "board_update",
        description: "Change the board. Task actions need id and the revision you saw; after lists dependencies. run \
                      sends ready delegations. member, record, message report a sub-agent. resolve answers a request. \
                      Confirm a rebind only if the user agrees.",
        // It touches no file of the user's, but it can delete a task and send text to the worker.
        effect: Effect::Changes,
        parameters: parameters_of::<UpdateArguments>,
        call: |call| Box::pin(update(call)),
    },
];

const APP: &str = "ui://delegate/board";
const APP_TYPE: &str = "text/html;profile=mcp-app";

/// The app reads its data as a resource, so that none of it passes through a model's context.
const APP_DATA: &str = "delegate://board/view?";

/// Room for the line that ends a cut reply.
const FOOTER_BYTES: usize = 80;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ReadArguments {
    board: Option<String>,
    #[schemars(with = "Option<String>")]
    id: Option<TaskId>,
    member: Option<String>,
    offset: Option<usize>,
}

async fn read(mut call: Call) -> Result<String> {
    let ReadArguments { board, id, member, offset } = call.arguments()?;
    let board = Board::new(&call.delegate, board.as_deref())?;
    let text = if let Some(id) = id {
        report::task(&board.task(id)?)
    } else {
        let overview = board.overview(&Selection { member: member.clone(), ..Selection::default() })?;
        match member {
            Some(name) => report::records(overview.member(&name)?, &overview.records),
            None => report::overview(&overview),
        }
    };
    Ok(page(&text, offset.unwrap_or(0), call.reply_bytes()))
}

pub(crate) fn app() -> Resource {
    Resource::new(APP, "board").with_title("Task board").with_mime_type(APP_TYPE)
}

/// The metadata by which a tool's definition points at the app.
pub(crate) fn link_to_app() -> MetaObject {
    ui(json!({ "resourceUri": APP }))
}

/// The app or its data. `delegate` is an error while the settings cannot be used.
pub(crate) fn read_resource(uri: &str, delegate: Result<&Delegate>) -> Option<ResourceContents> {
    if uri == APP {
        let html = ResourceContents::text(delegate_workbench::app_html(), uri);
        return Some(html.with_mime_type(APP_TYPE).with_meta(ui(json!({ "prefersBorder": true }))));
    }
    let query = uri.strip_prefix(APP_DATA)?;
    let view = delegate.and_then(|delegate| delegate_workbench::board_view(delegate, query));
    let json = view.unwrap_or_else(|error| json!(error).to_string());
    Some(ResourceContents::text(json, uri).with_mime_type("application/json"))
}

fn ui(settings: Value) -> MetaObject {
    MetaObject(Map::from_iter([("ui".to_owned(), settings)]))
}

/// The lines of `text` from `offset` that fit in `limit` bytes. A line longer than that goes on in the next.
fn page(text: &str, offset: usize, limit: usize) -> String {
    let room = limit.saturating_sub(FOOTER_BYTES).max(FOOTER_BYTES);
    let mut lines = Vec::new();
    for mut line in text.lines() {
        let mut lead_in = "";
        while !line.is_empty() {
            let (piece, rest) = line.split_at(line.floor_char_boundary(room - "…\n".len()));
            lines.push(format!("{lead_in}{piece}\n"));
            (lead_in, line) = ("…", rest);
        }
    }
    let total = lines.len();
    match take_fitting(lines.into_iter().skip(offset), room) {
        (_, 0) => format!("[Nothing at offset {offset}: there are {}.]", counted(total, "line")),
        (shown, taken) if offset + taken == total => shown,
        (shown, taken) => format!("{shown}[{} more. Next: offset {}.]", total - offset - taken, offset + taken),
    }
}

/// Only for the definition: [`Change`] reads the arguments. Hosts reject a schema with one shape for each action.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct UpdateArguments {
    #[schemars(extend("enum" = [
        "add", "claim", "release", "complete", "reopen", "edit", "reassign", "delete", "run", "member", "record",
        "message", "resolve", "bind", "archive", "restore",
    ]))]
    action: String,
    board: Option<String>,
    id: Option<String>,
    revision: Option<i64>,
    owner: Option<String>,
    title: Option<String>,
    description: Option<String>,
    after: Option<Vec<String>>,
    delegation: Option<DelegationArguments>,
    result: Option<String>,
    member: Option<String>,
    parent: Option<String>,
    group: Option<String>,
    #[schemars(extend("enum" = ["running", "idle", "done", "failed"]))]
    state: Option<String>,
    text: Option<String>,
    #[schemars(extend("enum" = ["done", "declined", "failed"]))]
    outcome: Option<String>,
    conversation: Option<String>,
    confirm: Option<bool>,
}

#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct DelegationArguments {
    instruction: String,
    #[schemars(extend("enum" = Kind::ALL))]
    kind: String,
    #[schemars(extend("enum" = Risk::ALL))]
    risk: String,
    files: Option<Vec<String>>,
}

async fn update(mut call: Call) -> Result<String> {
    let mut arguments = call.arguments()?;
    let update = Update::take(&mut arguments)?;
    let conversation = call.conversation().or(update.conversation.as_deref());
    let board = Board::new(&call.delegate, update.board.as_deref())?.within(conversation)?;
    let reply = if update.is_run {
        run(&board, &call).await?
    } else {
        let mut change = parse_arguments(arguments)?;
        if let Change::Add { delegation: Some(task), .. } | Change::Edit { delegation: Some(task), .. } = &mut change {
            task.workspace = Some(call.workspace(task.workspace.take()).await?);
        }
        report::applied(&board.update(change, &update)?)
    };
    // A lead that only writes must still hear of what a person asked.
    let pending = board.pending_requests().unwrap_or_default();
    let requests: String = pending.iter().map(report::request).collect();
    // A long reply leaves the requests a quarter of the room.
    let limit = call.reply_bytes();
    let reply = shortened(&reply, limit - requests.len().min(limit / 4) - 1);
    let line_end = if reply.ends_with('\n') || requests.is_empty() { "" } else { "\n" };
    Ok(shortened(&format!("{reply}{line_end}{requests}"), limit).into_owned())
}

async fn run(board: &Board<'_>, call: &Call) -> Result<String> {
    let (progress, ended) = (call.progress(), AtomicUsize::new(0));
    let on_settled = |task: &delegate_board::Task| {
        progress(ended.fetch_add(1, Ordering::Relaxed) + 1, None, format!("{} {}", task.id, task.status));
    };
    let run = board.run(Some(call.time_limit()), on_settled).await?;
    let lines: String = run.tasks.iter().map(|task| report::settled(task) + "\n").collect();
    Ok(report::run_summary(&run) + &lines)
}
