//! The lead of the demonstration. It plays out a conversation, and charges for each request all that came before.

use std::env;
use std::path::Path;

use delegate_backend_mock::Mock;
use delegate_core::settings::SettingsFile;
use delegate_core::{Assignment, Delegate, Draft, Kind, Paths, Result, Task, Usage, WorkerError, chat, report};
use serde_json::{Value, json};

use super::reader::{answer, questions, search, worker_reply};
use super::tokens;
use crate::generate::PHRASEBOOKS;
use crate::tables::Tokens;
use crate::task::Pack;

/// About what Codex sends before the prompt, and what the tools of `delegate` and of sub-agents add to it.
const HOST_TOKENS: u64 = 9_500;
const DELEGATE_TOOL_TOKENS: u64 = 750;
const SUBAGENT_TOOL_TOKENS: u64 = 2_500;

/// About the most that Codex shows its model of one command's output.
const PIECE_BYTES: usize = 36_000;

/// How the leads of a demonstration behave. Arm A reads everything, unless the scenario says otherwise.
/// The comment on each scenario is also its help and the title of its report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Scenario {
    /// A lead that delegates, against one that reads everything
    Delegates,
    /// A lead that ignores the tool
    Ignores,
    /// A lead that delegates and then reads everything
    Rereads,
    /// A worker that misses reversed decisions
    DegradedWorker,
    /// A lead that delegates, against one that searches first
    Searches,
}

struct Conversation {
    context: u64,
    /// The length of the request before, which a service would have cached.
    cached: u64,
    used: Tokens,
    seen: String,
}

impl Conversation {
    fn new(prompt: &str, tool_tokens: u64) -> Self {
        Self { context: HOST_TOKENS + tool_tokens + tokens(prompt), cached: 0, used: Tokens::ZERO, seen: String::new() }
    }

    /// One request, in which the model says something and is then shown a result.
    fn turn(&mut self, said: &str, shown: &str) {
        let [input_tokens, cached_input_tokens, output_tokens] = [self.context, self.cached, tokens(said)].map(Some);
        self.used = self.used.plus(Tokens { input_tokens, cached_input_tokens, output_tokens, ..Tokens::ZERO });
        self.cached = self.context;
        self.context += tokens(said) + tokens(shown);
        self.seen.push_str(shown);
    }

    fn read(&mut self, pack: &Pack) {
        let all: String = pack.files.iter().map(|(name, text)| format!("\n{name}\n{text}")).collect();
        self.page_through("Show the next piece of the files.", &all);
    }

    fn page_through(&mut self, said: &str, mut rest: &str) {
        while !rest.is_empty() {
            let piece;
            (piece, rest) = rest.split_at(rest.floor_char_boundary(PIECE_BYTES));
            self.turn(said, piece);
        }
    }

    fn finish(mut self, prompt: &str) -> (String, Tokens) {
        let reply = answer(prompt, &self.seen);
        self.turn(&reply, "");
        (reply, self.used)
    }
}

/// Does one run in the current folder as a command lead, and returns its output. `paths` is used in arm B alone.
pub async fn lead(scenario: Scenario, prompt: &str, paths: &Paths) -> Result<Value> {
    let pack = Pack::read(Path::new("."))?;
    let asked: String = questions(prompt).map(|(id, question)| format!("{id}: {question}\n")).collect();
    let (mut conversation, mut subagent) = (Conversation::new(prompt, 0), None);
    match (env::var("BENCH_ARM").as_deref(), scenario) {
        (Ok("B"), Scenario::Delegates | Scenario::Rereads | Scenario::DegradedWorker | Scenario::Searches) => {
            conversation.context += DELEGATE_TOOL_TOKENS;
            conversation.turn(&asked, &delegate(&asked, scenario, paths).await?);
            if scenario == Scenario::Rereads {
                conversation.read(&pack);
            }
        }
        (Ok("C"), _) => {
            let mut reader = Conversation::new(&asked, SUBAGENT_TOOL_TOKENS);
            reader.read(&pack);
            let (draft, used) = reader.finish(&asked);
            conversation.context += SUBAGENT_TOOL_TOKENS;
            conversation.turn(&asked, "Started.");
            conversation.turn("Wait for it.", &draft.replace('"', " "));
            subagent = Some(used);
        }
        (_, Scenario::Searches) => conversation.page_through(&asked, &search(prompt, &pack)),
        _ => conversation.read(&pack),
    }
    let (reply, used) = conversation.finish(prompt);
    let mut output = json!(used);
    (output["answer"], output["subagent"]) = (reply.into(), json!(subagent));
    (output["model"], output["scripted"]) = ("scripted-lead".into(), true.into());
    Ok(output)
}

/// The real pipeline on the run's own settings and ledger, with a script as its worker.
async fn delegate(instruction: &str, scenario: Scenario, paths: &Paths) -> Result<String> {
    let settings = SettingsFile::read(&paths.config)?.settings()?;
    let worker = Mock::answering(move |assignment| work(assignment, scenario));
    let delegate = Delegate::builder(worker)
        .reader(delegate_documents::Documents)
        .settings(settings)
        .paths(paths.clone())
        .build()?;
    let outcome = delegate.run(&Task::new(Kind::Extract, instruction).file(".")).await?;
    Ok(report::outcome(&outcome, delegate.settings().reply_bytes, None))
}

fn work(assignment: &Assignment, scenario: Scenario) -> Result<Draft, WorkerError> {
    let prompt = chat::write_prompt(assignment);
    let mut noticed = prompt.clone();
    if scenario == Scenario::DegradedWorker {
        for genre in PHRASEBOOKS.iter().flat_map(|book| [&book.meetings, &book.tickets]) {
            noticed = noticed.replace(genre.changed.split('{').next().unwrap_or_default(), "");
        }
    }
    let reply = worker_reply(&noticed);
    let usage = Usage { input_tokens: Some(tokens(&prompt)), output_tokens: Some(tokens(&reply)), credits: None };
    Ok(Draft { usage, model: Some("scripted-worker".to_owned()), ..chat::read_reply(assignment, &reply)? })
}
