//! A lead that takes a job's steps, one a request, and then answers.

use delegate_tests::{Home, ModelReply, ScriptedModel};
use serde_json::{Value, json};

use crate::job::{Job, Step};
use crate::{output_of, shell};

/// Codex shows its model about 40,000 bytes of one command's output. The rest is room to finish a line.
const PIECE_BYTES: usize = 38_000;

const RESULT_ID: &str = "RESULT_ID";

pub struct Lead {
    pub model: ScriptedModel,
    /// The bytes of all its replies.
    pub written: usize,
}

enum Reply {
    Script(String),
    Call(Value),
}

impl Lead {
    pub fn start(home: &Home, job: &Job, steps: &[Step]) -> Self {
        let replies: Vec<Reply> = steps.iter().flat_map(|step| replies_for(step, home, job)).collect();
        let written = replies.iter().map(Reply::bytes).sum::<usize>() + job.answer.len();
        let answer = job.answer.clone();
        let model = ScriptedModel::start(move |request| {
            let results = request.tool_results();
            match replies.get(results.len()) {
                Some(Reply::Script(script)) => ModelReply::exec(script.replace(RESULT_ID, result_id(&results))),
                Some(Reply::Call(arguments)) => ModelReply::mcp_call("delegate", "delegate", arguments.clone()),
                None => ModelReply::text(&answer),
            }
        });
        Self { model, written }
    }
}

impl Reply {
    fn running(command: &str) -> Self {
        // A slow command must not cost a request to wait for it.
        let arguments = json!({"cmd": command, "yield_time_ms": 30_000});
        Self::Script(format!("text((await tools.exec_command({arguments})).output)"))
    }

    fn bytes(&self) -> usize {
        match self {
            Self::Script(script) => script.len(),
            Self::Call(arguments) => arguments.to_string().len(),
        }
    }
}

fn replies_for(step: &Step, home: &Home, job: &Job) -> Vec<Reply> {
    match step {
        Step::Run(command) => vec![Reply::running(command)],
        Step::Read(command) => {
            let pieces = output_of(&mut shell(home, command)).len().div_ceil(PIECE_BYTES);
            (0..pieces).map(|number| Reply::running(&piece_of(command, number))).collect()
        }
        Step::Write { text, into } => {
            let text = output_of(&mut shell(home, text));
            vec![Reply::running(&format!("{into} <<'END_OF_TEXT'\n{}\nEND_OF_TEXT", text.trim_end()))]
        }
        Step::Delegate(given) => {
            let mut arguments = json!({"instruction": job.prompt, "risk": "low"});
            for (name, value) in given.as_object().unwrap() {
                arguments[name.as_str()] = value.clone();
            }
            vec![Reply::Call(arguments)]
        }
    }
}

/// A command that prints one piece of another's output, in whole lines. The first saves that output.
fn piece_of(command: &str, number: usize) -> String {
    let (from, to) = (number * PIECE_BYTES, (number + 1) * PIECE_BYTES);
    let print = format!("LC_ALL=C awk '{{n += length + 1}} n > {from} && n <= {to}' .all");
    if number == 0 { format!("({command}) > .all; {print}") } else { print }
}

/// The id in the last result, or nothing.
fn result_id(results: &[String]) -> &str {
    let text = results.last().map_or("", String::as_str);
    let mut words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    words.find(|word| word.starts_with("r-")).unwrap_or_default()
}
