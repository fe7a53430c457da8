//! Tasks whose sources are searched before they are read.

use std::sync::{Arc, Mutex};

use delegate_backend_mock::{Mock, Step};
use delegate_core::{
    Assignment, Code, Delegate, Draft, Kind, OutcomeStatus, Passage, Policy, Query, Refusal, Selected, Selector,
    Settings, Sources, Stage, Task, report,
};
use serde_json::json;

use crate::library::{Rig, filler, model, recorder};

const FACT: &str = "The warranty lasts nine years.";

fn small(settings: &mut Settings) {
    (settings.part_chars, settings.max_input_chars) = (5_000, 30_000);
}

/// About 100,000 characters in ten files, with the fact in one.
fn write_shelf(rig: &Rig) {
    for number in 0..10 {
        let fact = if number == 6 { FACT } else { "" };
        rig.write(&format!("{number}.md"), format!("{}{fact}\n{}", filler(0..60), filler(60..130)));
    }
}

fn question(rig: &Rig, instruction: &str) -> Task {
    Task::new(Kind::Extract, instruction).workspace(rig.home.project()).file(".")
}

/// A chat model that writes `phrases` if it is shown no text, and quotes the fact if it sees it.
fn reader(phrases: &'static [&'static str]) -> Mock {
    model(move |sources, _| match sources.iter().find(|(_, text)| text.contains(FACT)) {
        _ if sources.is_empty() => json!({ "search": phrases }).to_string(),
        Some((name, _)) => {
            json!({ "answer": "Nine years.", "evidence": [{ "source": name, "quote": FACT }] }).to_string()
        }
        None => json!({ "answer": null }).to_string(),
    })
}

#[tokio::test]
async fn the_callers_phrases_take_one_call_and_the_reply_says_what_was_read() {
    let rig = Rig::with(reader(&[]), small);
    write_shelf(&rig);
    let outcome = rig.delegate.run(&question(&rig, "How long is it covered?").search("warranty")).await.unwrap();
    let searched = outcome.coverage.searched.unwrap();
    assert_eq!((outcome.usage.calls, &*outcome.evidence[0].source, outcome.evidence[0].line), (1, "6.md", 61));
    assert!(searched.files == 10 && searched.chars > 90_000 && (1..=5_000).contains(&searched.sent_chars));
    assert!(report::outcome(&outcome, 4_000, None).contains("Searched 10 files"));
}

#[tokio::test]
async fn the_worker_writes_phrases_for_a_question_in_another_language_and_both_calls_are_cached() {
    let rig = Rig::with(reader(&["warranty years"]), small);
    write_shelf(&rig);
    let outcome = rig.delegate.run(&question(&rig, "保修期多长？")).await.unwrap();
    assert_eq!((outcome.usage.calls, &*outcome.evidence[0].quote), (2, FACT));
    assert!(outcome.notes.concat().contains("warranty years"));
    assert!(rig.delegate.run(&question(&rig, "保修期多长？")).await.unwrap().cached);
}

#[tokio::test]
async fn what_fits_is_still_read_whole_and_too_many_files_are_searched() {
    let rig = Rig::new(reader(&["warranty"]));
    write_shelf(&rig);
    assert_eq!(rig.delegate.run(&question(&rig, "Warranty?")).await.unwrap().coverage.searched, None);
    let rig = Rig::with(reader(&["warranty"]), |settings| settings.max_files = 3);
    write_shelf(&rig);
    assert_eq!(rig.delegate.run(&question(&rig, "Warranty?")).await.unwrap().evidence[0].quote, FACT);
}

#[tokio::test]
async fn finding_nothing_reads_on_to_the_limit_and_is_called_no_proof() {
    let (mock, seen) = recorder();
    let rig = Rig::with(mock, small);
    rig.write("a.md", filler(0..1_000));
    let outcome = rig.delegate.run(&question(&rig, "Who broke in?").search("depot gate")).await.unwrap();
    let sent = seen.lock().unwrap().concat();
    let mut lines: Vec<_> = sent.lines().collect();
    lines.sort_unstable();
    assert!(lines.len() > 200 && lines.windows(2).all(|pair| pair[0] != pair[1]));
    assert_eq!((outcome.usage.calls, outcome.coverage.searched.unwrap().sent_chars), (5, sent.len()));
    assert!(outcome.answer.contains("no proof") && outcome.answer.contains("15 calls"), "{}", outcome.answer);
}

#[tokio::test]
async fn a_worker_that_asks_for_more_gets_it_beside_what_it_has_found() {
    let mock = Mock::answering(|assignment: &Assignment| {
        let has = |words| assignment.passages.iter().any(|passage| passage.text().contains(words));
        Ok(match (has(FACT), has("costs 40 euros")) {
            (true, true) => Draft::answer("Both.").cite("6.md", FACT).cite("price.md", "costs 40 euros"),
            (true, false) => {
                Draft { search: vec!["costs euros".to_owned()], ..Draft::answer("Nine.").cite("6.md", FACT) }
            }
            _ => Draft::answer("Forty.").cite("price.md", "costs 40 euros"),
        })
    });
    let rig = Rig::with(mock, small);
    write_shelf(&rig);
    rig.write("price.md", "It costs 40 euros.");
    let outcome = rig.delegate.run(&question(&rig, "Terms?").search("warranty")).await.unwrap();
    assert_eq!((&*outcome.answer, outcome.evidence.len(), outcome.usage.calls), ("Both.", 2, 2));
}

#[tokio::test]
async fn a_worker_that_always_asks_for_more_stays_within_search_calls() {
    let mock = Mock::answering(|assignment: &Assignment| {
        let first = &assignment.passages[0];
        let draft = Draft::answer("Some.").cite(first.name(), first.text().lines().next().unwrap());
        Ok(Draft { search: vec!["depot".to_owned()], ..draft })
    });
    let rig = Rig::with(mock, small);
    write_shelf(&rig);
    let outcome = rig.delegate.run(&question(&rig, "What was swept?")).await.unwrap();
    assert!(outcome.usage.calls <= 5 && outcome.notes.concat().contains("wanted more"), "{outcome:?}");
}

#[tokio::test]
async fn a_bad_reply_to_the_map_leaves_everything_to_be_read() {
    let rig = Rig::new(reader(&[]).then(Step::reply("No.")).then(Step::reply("No.")));
    write_shelf(&rig);
    let outcome = rig.delegate.run(&question(&rig, "How long is the warranty?")).await.unwrap();
    assert_eq!((outcome.status, outcome.coverage.searched), (OutcomeStatus::Complete, None));
    assert_eq!(outcome.evidence[0].quote, FACT);
}

#[tokio::test]
async fn only_questions_are_searched_unasked_and_a_refusal_says_how_to() {
    let rig = Rig::with(Mock::default(), small);
    write_shelf(&rig);
    let summary = rig.task(Kind::Summarize, ".");
    let error = rig.delegate.run(&summary).await.unwrap_err();
    assert!(error.code == Code::InputTooLarge && error.action.contains("`search`"), "{error}");
    assert_eq!(rig.delegate.run(&summary.search("warranty")).await.unwrap().usage.calls, 1);

    let rig = Rig::with(Mock::default(), |settings| settings.daily_call_limit = 1);
    write_shelf(&rig);
    let error = rig.ask(".").await.unwrap_err();
    assert!(error.code == Code::BudgetExhausted && error.action.contains("`search`"), "{error}");

    let rig = Rig::with(Mock::default(), |settings| settings.max_search_chars = 50_000);
    write_shelf(&rig);
    let error = rig.delegate.run(&question(&rig, "Terms?").search("warranty")).await.unwrap_err();
    assert!(error.message.contains("max_search_chars") && rig.mock.calls() == 0, "{error}");
}

#[tokio::test]
async fn a_draft_of_code_is_written_from_what_bears_on_it() {
    let rig = Rig::new(Mock::answering(|assignment: &Assignment| {
        let sent: String = assignment.passages.iter().map(Passage::text).collect();
        assert!(assignment.stage == Stage::Phrases || (sent.contains("fn parse_port") && sent.contains("Use tabs.")));
        Ok(Draft::answer("fn test() {}"))
    }));
    let others: String = (0..2_000).map(|number| format!("fn step_{number}() {{ run_the_step(); }}\n\n")).collect();
    rig.write("a.rs", format!("{others}fn parse_port(text: &str) -> u16 {{ 0 }}\n"));
    let task =
        Task::new(Kind::CodeDraft, "Test parse_port").workspace(rig.home.project()).file("a.rs").text("Use tabs.");
    let outcome = rig.delegate.run(&task).await.unwrap();
    assert!(outcome.answer.contains("fn test()") && outcome.coverage.searched.is_some(), "{outcome:?}");
}

#[tokio::test]
async fn a_phrase_cannot_tell_whether_it_is_part_of_a_secret() {
    let (mock, seen) = recorder();
    let rig = Rig::new(mock);
    rig.write("a.md", format!("The key is {}-zebrafish-{}.\n", "sk-proj", "a1B2c3D4e5".repeat(5)));
    // Enough text that it is not all masked before it is searched.
    rig.write("large.txt", ("-".repeat(999) + "\n").repeat(9_000));
    for guess in ["zebrafish", "zebrafinch"] {
        let outcome = rig.delegate.run(&question(&rig, "Is it there?").search(guess)).await.unwrap();
        assert_eq!((outcome.coverage.searched.unwrap().sent_chars, outcome.redacted), (0, 0));
    }
    assert!(!seen.lock().unwrap().concat().contains("zebrafish"));
}

struct Watch(Arc<Mutex<String>>);

impl Policy for Watch {
    fn before_sending(&self, _: &Task, sources: &[Passage]) -> Result<(), Refusal> {
        self.0.lock().unwrap().extend(sources.iter().flat_map(|passage| [passage.text(), "\n"]));
        Ok(())
    }
}

/// Selects everything twice over, and things that do not exist.
struct Careless;

impl Selector for Careless {
    fn select(&self, _: &Query, sources: &Sources) -> Vec<Selected> {
        let all = sources.scan(|source, _, _| Selected { source, range: 1..usize::MAX });
        [vec![Selected { source: 99, range: 0..9 }], all.clone(), all].concat()
    }
}

#[tokio::test]
async fn a_policy_sees_all_that_is_sent_and_no_selector_can_pass_the_limits() {
    let ((mock, seen), watched, home) = (recorder(), Arc::default(), crate::home());
    home.write("a.md", "中".to_owned() + &filler(0..1_000));
    let settings = Settings { part_chars: 5_000, max_input_chars: 12_000, ..Settings::default() };
    let builder = Delegate::builder(mock).settings(settings).allow(home.project());
    let delegate = builder.selector(Careless).policy(Watch(Arc::clone(&watched))).build().unwrap();
    let outcome = delegate.run(&Task::new(Kind::Extract, "Who?").workspace(home.project()).file("a.md")).await.unwrap();
    let (seen, watched) = (seen.lock().unwrap(), watched.lock().unwrap());
    assert!((11_000..=12_000).contains(&outcome.coverage.searched.unwrap().sent_chars));
    assert!(seen.iter().all(|call| call.chars().count() <= 5_000 && call.lines().all(|line| watched.contains(line))));
}

#[test]
fn the_command_and_the_tool_search_with_no_model() {
    let home = crate::home();
    home.configure("excerpt", "").write("a.md", format!("{}{FACT}\n", filler(0..300)));
    let result = home.json(0, &["run", "保修期多长？", "a.md", "--search", "warranty", "--json"]);
    assert_eq!((&result["evidence"][0]["quote"], &result["coverage"]["searched"]["files"]), (&json!(FACT), &json!(1)));
    let arguments =
        json!({ "instruction": "保修期", "risk": "low", "files": [home.project()], "search": ["warranty"] });
    let reply = home.mcp().call("delegate", arguments).text;
    assert!(reply.contains(FACT) && reply.contains("only words were matched"), "{reply}");
}

#[test]
fn the_tool_promises_a_model_only_if_there_is_one() {
    let home = crate::home();
    for (worker, has_model) in [("mock", true), ("excerpt", false), ("auto", false)] {
        let mut client = home.configure(worker, "").mcp();
        let tools = client.request("tools/list", json!({}))["result"]["tools"].take();
        let texts = [&tools[0]["description"], &client.info["instructions"]].map(|text| text.as_str().unwrap());
        assert_eq!(texts.map(|text| text.contains("cheap model")), [has_model; 2], "{worker}");
        assert!(texts[1].starts_with("If one grep"), "a lookup costs less without us: {}", texts[1]);
        let bytes = tools.to_string().len() + texts[1].len();
        assert!(bytes <= 4_200 && texts[1].lines().next().unwrap().len() <= 250, "{bytes}");
    }
}

#[tokio::test]
async fn a_search_stays_within_a_range() {
    let (mock, seen) = recorder();
    let rig = Rig::new(mock);
    rig.write("a.md", format!("The warranty is void.\n{FACT}\nThe warranty is over.\n"));
    rig.delegate.run(&rig.task(Kind::Extract, "a.md:2-2").search("warranty")).await.unwrap();
    assert_eq!(seen.lock().unwrap().concat().trim(), FACT);
}
