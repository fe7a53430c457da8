//! Each speed target beside its baseline, in one run, with the default settings and a scripted model
//! that answers at once. `benches/run` installs the peers and starts this with no network.
//!
//! Arguments keep only those groups: `codebuddy`, `servers`, `verify`, `quotes`, `store`.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use delegate_backend_mock::Mock;
use delegate_benches::inputs::Shape;
use delegate_benches::{delegate_binary, median, megabytes, memory, quotes_from, runtime, shown, time};
use delegate_core::{
    Assignment, Delegate, Draft, Kind, Profile, Settings, Store, Task, Worker, WorkerError, async_trait, verify,
};
use delegate_tests::{Home, McpClient, ModelReply, Ran, ScriptedModel, real};
use serde_json::{Value, json};

const FACT: &str = "The launch moved to 14 March.";

/// The default limit of 200 calls a day would end the timed calls early.
const NO_LIMIT: &str = "daily_call_limit = 1000000";

fn main() {
    real::require_loopback_only();
    let wanted: Vec<_> = std::env::args().skip(1).collect();
    let reply = json!({ "answer": FACT, "evidence": [FACT] }).to_string();
    let model = ScriptedModel::start(move |_| ModelReply::text(&reply));
    println!("| Measure | Ours | Baseline | Ratio | Target | Met |\n|---|---|---|---|---|---|");
    let groups: [(&str, &dyn Fn()); 5] = [
        ("servers", &|| servers(&model)),
        ("verify", &verifying),
        ("quotes", &many_quotes),
        ("store", &full_store),
        ("codebuddy", &|| codebuddy(&model)),
    ];
    groups
        .iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|it| it == name))
        .for_each(|(_, run)| run());
}

fn row(measure: &str, ours: &str, baseline: &str, ratio: &str, target: &str, is_met: bool) {
    println!("| {measure} | {ours} | {baseline} | {ratio} | {target} | {} |", if is_met { "yes" } else { "**no**" });
}

fn faster(measure: &str, ours: Duration, (name, baseline): (&str, Duration), target: f64) {
    let ratio = baseline.div_duration_f64(ours);
    row(
        measure,
        &shown(ours),
        &format!("{} ({name})", shown(baseline)),
        &format!("{ratio:.1}×"),
        &format!("{target}×"),
        ratio >= target,
    );
}

fn home_with_file() -> Home {
    let home = Home::new(delegate_binary());
    home.write("a.md", format!("{}\n{FACT}\n", Shape::Prose.text(24_000, 1)));
    home
}

/// Each number makes another question, so that nothing is cached.
fn question(number: usize) -> Value {
    question_about("a.md", number)
}

fn question_about(file: &str, number: usize) -> Value {
    json!({ "instruction": format!("When is launch {number}?"), "kind": "extract", "risk": "low", "files": [file] })
}

/// About 24 KB of this project's own code, with the fact inside one of its longer functions.
fn code() -> String {
    let ask = include_str!("../../../crates/delegate-core/src/pipeline/ask.rs");
    let send = include_str!("../../../crates/delegate-core/src/pipeline/send.rs");
    format!("{send}{}", ask.replacen("self.failure = None;", &format!("self.failure = None; // {FACT}"), 1))
}

/// Numbered sentences, one to a line, with no blank line between them.
fn lines(bytes: usize) -> String {
    let sentences = Shape::OneLine.text(bytes, 1);
    sentences
        .split_inclusive(". ")
        .zip(1..)
        .map(|(line, number)| format!("In {number} {}\n", line.trim_end()))
        .collect()
}

fn answered(client: &mut McpClient, id: u64) {
    let response = client.response(id);
    assert!(response["result"]["content"][0]["text"].as_str().is_some_and(|text| text.contains(FACT)), "{response}");
}

fn timed_call(client: &mut McpClient, tool: &str, arguments: Value) -> Duration {
    time(|| {
        let id = client.begin_call(tool, arguments);
        answered(client, id);
    })
}

fn codebuddy(model: &ScriptedModel) {
    let home = home_with_file();
    real::use_codebuddy(&home, model, "");
    let prompt = format!("{}\nWhen is the launch?", std::fs::read_to_string(home.project().join("a.md")).unwrap());
    let fresh_process = || {
        let mut command = home.program(real::link_client(&home, "codebuddy"));
        command.args([
            "-p",
            "--output-format",
            "json",
            "--model",
            real::MODEL,
            "--tools",
            "",
            "--system-prompt",
            "Answer.",
        ]);
        command.args(["--strict-mcp-config", "--setting-sources", "none", "--no-session-persistence"]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(prompt.as_bytes()).unwrap();
        assert!(Ran::from(child.wait_with_output().unwrap()).stdout.contains(FACT));
    };
    let run =
        |number: usize| assert!(home.run(&["run", &format!("When is run {number}?"), "a.md"]).stdout.contains(FACT));
    // Long enough for a spare, or a background job, to finish starting.
    let settle = || sleep(Duration::from_secs(4));

    // Both sides get one untimed run, which fills their caches on disk.
    let first_ever = [time(fresh_process), time(|| run(0))];
    settle();
    let one_by_one: Vec<_> = (0..16).map(|_| time(fresh_process)).collect();
    let baseline = ("fresh process", median(one_by_one.iter().copied()));
    faster("A single `delegate run`", median((1..=5).map(|number| time(|| run(number)))), baseline, 2.0);
    faster(
        "A server's first task",
        median((0..5).map(|number| timed_call(&mut home.mcp(), "delegate", question(number)))),
        baseline,
        2.0,
    );
    faster("The first task ever, with no cache on disk", first_ever[1], ("its own first", first_ever[0]), 2.0);

    let mut client = home.mcp();
    timed_call(&mut client, "delegate", question(10));
    let with_spare = median((11..16).map(|number| {
        settle();
        timed_call(&mut client, "delegate", question(number))
    }));
    faster("A task with a spare ready", with_spare, baseline, 8.0);
    drop(client);

    let mut client = home.mcp();
    let at_once = time(|| {
        let ids: Vec<_> = (20..36).map(|number| client.begin_call("delegate", question(number))).collect();
        ids.into_iter().for_each(|id| answered(&mut client, id));
    });
    faster("Sixteen tasks sent at once to a new server", at_once, ("one by one", one_by_one.iter().sum()), 2.0);
}

/// A tool's arguments for a file, and the number of a question.
type Arguments<'a> = dyn Fn(&str, usize) -> Value + 'a;

struct Contender<'a> {
    name: &'static str,
    command: Box<dyn Fn() -> Command + 'a>,
    tool: &'static str,
    arguments: Box<Arguments<'a>>,
}

fn contenders<'a>(home: &'a Home, url: &'a str) -> [Contender<'a>; 3] {
    let peers = PathBuf::from(std::env::var_os("DELEGATE_PEERS").expect("DELEGATE_PEERS, as benches/run sets it"));
    let (python, script) = (peers.join("venv/bin/token-save-mcp-server"), peers.join("node_modules/.bin/houtini-lm"));
    [
        Contender {
            name: "delegate",
            command: Box::new(|| home.command(&["mcp"])),
            tool: "delegate",
            arguments: Box::new(question_about),
        },
        Contender {
            name: "token-save-mcp",
            command: Box::new(move || {
                let mut command = home.program(&python);
                command.envs([
                    ("TOKENSAVE_BASE_URL", url),
                    ("TOKENSAVE_API_KEY", "made-up"),
                    ("TOKENSAVE_MODEL", real::MODEL),
                ]);
                command
            }),
            tool: "bulk_read",
            arguments: Box::new(
                |file, number| json!({ "question": question(number)["instruction"], "paths": [home.project().join(file)] }),
            ),
        },
        Contender {
            name: "houtini-lm",
            command: Box::new(move || {
                let mut command = home.program(&script);
                command.env("PATH", std::env::var_os("PATH").unwrap());
                command.envs([
                    ("HOUTINI_LM_ENDPOINT_URL", url.trim_end_matches("/v1")),
                    ("HOUTINI_LM_MODEL", real::MODEL),
                ]);
                command
            }),
            tool: "code_task_files",
            arguments: Box::new(
                |file, number| json!({ "task": question(number)["instruction"], "paths": [home.project().join(file)] }),
            ),
        },
    ]
}

fn servers(model: &ScriptedModel) {
    let (home, url) = (home_with_file(), model.base_url());
    home.configure("openai", &format!("{NO_LIMIT}\n[workers.openai]\nbase_url = '{url}'\nmodel = '{}'", real::MODEL));
    let contenders = contenders(&home, &url);
    let start = |contender: &Contender| {
        let mut command = (contender.command)();
        command.stderr(Stdio::null());
        let mut client = McpClient::connect(command);
        let tools = client.request("tools/list", json!({}))["result"]["tools"].to_string();
        let bytes = tools.len() + client.info["instructions"].as_str().unwrap_or_default().len();
        (client, bytes)
    };
    /// Ours, and the better peer with its name.
    fn against_best<T: Ord + Copy>(contenders: &[Contender; 3], values: [T; 3]) -> (T, (&'static str, T)) {
        let best = if values[1] <= values[2] { 1 } else { 2 };
        (values[0], (contenders[best].name, values[best]))
    }

    let starts = contenders.each_ref().map(|contender| {
        let mut running = Vec::new();
        median((0..9).map(|_| {
            running.clear();
            time(|| running.push(start(contender)))
        }))
    });
    let (ours, best) = against_best(&contenders, starts);
    faster("Server start to `tools/list`", ours, best, 20.0);

    let mut running = contenders.each_ref().map(start);
    let (ours, (name, best)) = against_best(&contenders, running.each_ref().map(|(_, bytes)| *bytes));
    row(
        "Tool definitions plus instructions",
        &format!("{ours} B"),
        &format!("{best} B ({name})"),
        "",
        "at most 4,200 B",
        ours <= 4_200,
    );
    let memory_row = |measure: &str, running: &[(McpClient, usize); 3]| {
        let (ours, (name, best)) =
            against_best(&contenders, running.each_ref().map(|(client, _)| memory(client.child.id(), "VmRSS")));
        let ratio = best as f64 / ours as f64;
        row(
            measure,
            &megabytes(ours),
            &format!("{} ({name})", megabytes(best)),
            &format!("{ratio:.1}×"),
            "5×",
            ratio >= 5.0,
        );
    };
    memory_row("Resident memory after `tools/list`", &running);

    home.write("a.rs", code());
    home.write("a.txt", format!("{}{FACT}\n", lines(22_000)));
    for (file, shape) in [("a.md", "prose"), ("a.rs", "code"), ("a.txt", "lines")] {
        // Taking turns in blocks spreads any drift of the machine over all three.
        let mut calls = [const { Vec::new() }; 3];
        for block in 0..10 {
            for ((contender, (client, _)), calls) in contenders.iter().zip(&mut running).zip(&mut calls) {
                let arguments = |call: usize| (contender.arguments)(file, block * 30 + call);
                calls.extend((0..30).map(|call| timed_call(client, contender.tool, arguments(call))));
                assert_eq!(model.take_requests().len(), 30, "{} must ask the model every time", contender.name);
            }
        }
        let (ours, best) = against_best(&contenders, calls.map(median));
        faster(&format!("One MCP call over 24 KB of {shape} through `openai`"), ours, best, 2.0);
        if file == "a.md" {
            memory_row("Resident memory after 300 calls", &running);
        }
    }
}

/// Quotes one line in so many. When it merges, it quotes them all.
struct Quoter(Profile, usize);

#[async_trait]
impl Worker for Quoter {
    fn profile(&self) -> &Profile {
        &self.0
    }

    async fn work(&self, assignment: &Assignment) -> Result<Draft, WorkerError> {
        let lines = assignment.passages.iter().flat_map(|passage| passage.text().lines());
        let quoted = lines.step_by(if assignment.findings.is_empty() { self.1 } else { 1 });
        Ok(quoted.fold(Draft::answer("Many things."), |draft, line| draft.cite("text", line)))
    }
}

fn many_quotes() {
    let task = Task::new(Kind::Extract, "What happened?").text(lines(1_500_000));
    let [(few, few_took), (many, many_took)] = [25, 2].map(|every| {
        let settings = Settings { cache_hours: 0, concurrency: 1, daily_call_limit: 1_000_000, ..Settings::default() };
        let delegate = Delegate::builder(Quoter(Profile::new("quoter"), every)).settings(settings).build().unwrap();
        let (runtime, mut quotes) = (runtime(), 0);
        let mut run = || quotes = runtime.block_on(delegate.run(&task)).unwrap().evidence.len();
        let took = median((0..3).map(|_| time(&mut run)));
        (quotes, took)
    });
    let (ratio, allowed) = (many_took.div_duration_f64(few_took), 1.2 * many as f64 / few as f64);
    let measure = format!("A question with {many} quotes in 1.7 MB of lines, against {few}");
    let target = format!("at most {allowed:.1}×");
    row(&measure, &shown(many_took), &shown(few_took), &format!("{ratio:.1}×"), &target, ratio <= allowed);
}

fn verifying() {
    let took = [Shape::Prose, Shape::Chinese, Shape::Log].map(|shape| {
        let text = shape.text(100_000, 1);
        let quotes = quotes_from(&text, 20);
        median((0..101).map(|_| {
            let fresh = Assignment::new(Kind::Extract, "What?", [("a.md", &*text)]);
            time(|| assert!(verify(&fresh.passages, &quotes).1.is_empty()))
        }))
    });
    let is_met = took.iter().all(|took| *took < Duration::from_millis(2));
    row(
        "Verifying 20 quotes in 100 KB: prose, Chinese, log",
        &took.map(shown).join(", "),
        "",
        "",
        "under 2 ms",
        is_met,
    );
}

fn full_store() {
    let homes = [0, 100_000].map(|runs| {
        let home = Home::new(delegate_binary());
        home.configure("mock", NO_LIMIT).write("a.md", format!("{FACT}\n{}", Shape::Prose.text(24_000, 1)));
        let settings = Settings { daily_call_limit: 1_000_000, ..Settings::default() };
        let store = Store::open(home.store().parent().unwrap()).unwrap();
        let delegate = Delegate::builder(Mock::default()).settings(settings).store(store).build().unwrap();
        runtime().block_on(async {
            for run in 0..runs {
                delegate.run(&Task::new(Kind::Extract, format!("Question {run}?")).text(FACT)).await.unwrap();
            }
        });
        home
    });
    let compare = |measure: String, once: &mut dyn FnMut(usize) -> Duration| {
        let pairs: Vec<_> = (0..101).map(|_| [once(0), once(1)]).collect();
        let [empty, full] = [0, 1].map(|side| median(pairs.iter().map(|pair| pair[side])));
        let ratio = full.div_duration_f64(empty);
        row(
            &measure,
            &shown(full),
            &format!("{} (empty store)", shown(empty)),
            &format!("{ratio:.2} of it"),
            "within 2",
            ratio <= 2.0,
        );
    };
    let cases = [
        ("A cache hit", "delegate", question(0), &["run", "When is launch 0?", "a.md"][..]),
        ("`status`", "status", json!({}), &["status"]),
        ("`usage`", "usage", json!({}), &["usage"]),
    ];
    for (name, tool, arguments, command) in cases {
        compare(format!("{name} with 100,000 runs, command"), &mut |side| {
            time(|| assert_eq!(homes[side].run(command).code, 0))
        });
        let mut clients = homes.each_ref().map(Home::mcp);
        compare(format!("{name} with 100,000 runs, MCP"), &mut |side| {
            time(|| assert!(!clients[side].call(tool, arguments.clone()).is_error))
        });
    }
}
