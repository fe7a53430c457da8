//! What a search says of the matches and the files that it left out.

use delegate_backend_mock::Mock;
use delegate_core::{
    Assignment, Code, Delegate, Draft, DraftItem, Kind, Matches, Outcome, OutcomeStatus, Query, Selected, Selector,
    Settings, Sources, Task, WorkerError, report,
};
use serde_json::json;

use crate::library::{Rig, filler, recorder};

const IGNORES: &str = "_ = io.StartPager()";

/// One call site in each file, amid other code. The last ignores the error.
fn callers(count: usize) -> impl Iterator<Item = (String, String)> {
    (0..count).map(move |number| {
        let steps: String = (0..40).map(|step| format!("\tstep{step}(options, {number})\n")).collect();
        let call = if number + 1 == count { IGNORES } else { "if err := io.StartPager(); err != nil { return err }" };
        (format!("cmd/{number:04}.go"), format!("func run{number}() error {{\n{steps}\t{call}\n{steps}}}\n"))
    })
}

fn write_callers(rig: &Rig, count: usize) {
    callers(count).for_each(|(name, text)| drop(rig.write(&name, text)));
}

fn question(rig: &Rig) -> Task {
    Task::new(Kind::Extract, "Which callers ignore the error?").workspace(rig.home.project()).file(".")
}

/// Quotes the call that ignores the error if it sees it, and otherwise says that none does.
fn review(assignment: &Assignment) -> Result<Draft, WorkerError> {
    if assignment.rounds.len() == 1 && assignment.search.is_empty() {
        return Ok(Draft { search: vec!["StartPager".to_owned()], ..Draft::default() });
    }
    let holder = |words| assignment.passages.iter().find(|passage| passage.text().contains(words));
    Ok(match (holder(IGNORES), holder("io.StartPager()")) {
        (Some(passage), _) => Draft::answer("One of them does.").cite(passage.name(), IGNORES),
        (None, Some(passage)) => Draft::answer("None of them does.").cite(passage.name(), "io.StartPager()"),
        (None, None) => Draft::default(),
    })
}

fn counts(outcome: &Outcome) -> Vec<(usize, usize)> {
    outcome.coverage.matches.iter().map(|matches| (matches.found, matches.read)).collect()
}

#[tokio::test]
async fn all_call_sites_are_read_in_one_call_or_in_two_and_a_merge() {
    for (sites, calls) in [(36, 1), (150, 3)] {
        let rig = Rig::new(Mock::answering(review));
        write_callers(&rig, sites);
        let outcome = rig.delegate.run(&question(&rig).search("StartPager")).await.unwrap();
        let [matches] = &outcome.coverage.matches[..] else { panic!("{outcome:?}") };
        assert_eq!((&*matches.pattern, matches.found, matches.read), ("StartPager", sites, sites));
        assert_eq!((matches.unread_in.len(), matches.lines.len()), (0, if sites == 36 { 36 } else { 0 }));
        assert_eq!((&*outcome.answer, outcome.usage.calls), ("One of them does.", calls));
        assert!(report::outcome(&outcome, 4_000, None).contains(&format!("with all {sites} exact matches")));
    }
}

#[tokio::test]
async fn matches_that_do_not_fit_are_counted_and_placed_above_the_answer() {
    let seen = std::sync::Arc::new(std::sync::Mutex::new(Vec::new()));
    let record = seen.clone();
    let mock = Mock::answering(move |assignment: &Assignment| {
        let holders = assignment.passages.iter().filter(|passage| passage.text().contains("StartPager"));
        record.lock().unwrap().extend(holders.map(|passage| passage.name().to_owned()));
        review(assignment)
    });
    let rig = Rig::with(mock, |settings| settings.part_chars = 6_000);
    write_callers(&rig, 36);
    let mut outcome = rig.delegate.run(&question(&rig).search("StartPager")).await.unwrap();
    let seen = seen.lock().unwrap();
    let unseen: Vec<_> = callers(36).map(|(name, _)| name).filter(|name| !seen.contains(name)).collect();
    let Matches { found, read, unread_in, .. } = &outcome.coverage.matches[0];
    assert_eq!((*found, *read, unread_in), (36, seen.len(), &unseen));
    assert!(unseen.len() > 20 && outcome.status == OutcomeStatus::Complete);

    let told = format!("Not read: {0} of 36 exact matches of \"StartPager\", in {0} files", unseen.len());
    let reply = report::outcome(&outcome, 4_000, None);
    assert!(reply.lines().nth(2).unwrap() == format!("{told}: {}", unseen.join(", ")), "{reply}");
    outcome.answer = "A long answer. ".repeat(400);
    for limit in (500..4_000).step_by(37) {
        let reply = report::outcome(&outcome, limit, None);
        assert!(reply.len() <= limit && reply.contains(&told) && reply.ends_with("read_result.\n"), "{reply}");
    }
}

#[tokio::test]
async fn the_workers_own_phrases_are_counted_in_a_search_that_nobody_asked_for() {
    let rig = Rig::with(Mock::answering(review), |settings| settings.max_input_chars = 40_000);
    write_callers(&rig, 36);
    let outcome = rig.delegate.run(&question(&rig)).await.unwrap();
    assert_eq!((counts(&outcome), &*outcome.answer), (vec![(36, 36)], "One of them does."));
}

#[tokio::test]
async fn the_matches_in_a_failed_call_are_not_read() {
    let rig = Rig::new(Mock::answering(|assignment: &Assignment| {
        match assignment.passages.iter().any(|passage| passage.text().contains(IGNORES)) {
            true => Err(WorkerError::new(Code::ServiceError, "It broke.")),
            false => review(assignment),
        }
    }));
    write_callers(&rig, 150);
    let outcome = rig.delegate.run(&question(&rig).search("StartPager")).await.unwrap();
    let Matches { found, read, unread_in, .. } = &outcome.coverage.matches[0];
    assert_eq!((*found, read + unread_in.len(), outcome.status), (150, 150, OutcomeStatus::Partial));
    assert!(*read > 0 && unread_in.contains(&"cmd/0149.go".to_owned()), "{unread_in:?}");
}

fn suppliers(change: impl FnOnce(&mut Settings)) -> Rig {
    let mock = Mock::answering(|assignment: &Assignment| {
        let mut items = Vec::new();
        for passage in &assignment.passages {
            for line in passage.text().lines().filter(|line| line.starts_with("Supplier:")) {
                let value = assignment.labels.first().map_or(&line["Supplier: ".len()..], String::as_str).into();
                items.push(DraftItem { value, source: passage.name().to_owned(), quote: line.to_owned() });
            }
        }
        Ok(Draft { items, ..Draft::default() })
    });
    let rig = Rig::with(mock, change);
    for number in 0..60 {
        rig.write(&format!("{number:02}.md"), format!("{}Supplier: Firm {number}\n{}", filler(0..18), filler(18..36)));
    }
    rig
}

#[tokio::test]
async fn a_list_has_every_match_or_is_partial() {
    for (part_chars, status) in [(24_000, OutcomeStatus::Complete), (3_000, OutcomeStatus::Partial)] {
        let rig = suppliers(|settings| settings.part_chars = part_chars);
        let schema = rig.task(Kind::Extract, ".").schema(json!({ "type": "string" }));
        for task in [schema, rig.task(Kind::Classify, ".").labels(["local", "foreign"])] {
            let outcome = rig.delegate.run(&task.search("supplier")).await.unwrap();
            assert_eq!((counts(&outcome), outcome.status), (vec![(60, outcome.items.len())], status));
            assert_eq!(outcome.items.len() == 60, status == OutcomeStatus::Complete);
            assert_eq!(outcome.coverage.matches[0].unread_in.len(), 60 - outcome.items.len());
        }
    }
}

#[tokio::test]
async fn a_list_whose_phrase_matches_only_loosely_is_partial_if_passages_are_left() {
    let rig = suppliers(|settings| settings.part_chars = 12_000);
    let task = rig.task(Kind::Extract, ".").schema(json!({ "type": "string" })).search("names of suppliers");
    let outcome = rig.delegate.run(&task).await.unwrap();
    assert!(outcome.items.len() < 60);
    assert_eq!((counts(&outcome), outcome.status), (vec![(0, 0)], OutcomeStatus::Partial));
}

#[tokio::test]
async fn the_reports_from_which_nothing_was_sent_are_named() {
    let rig = Rig::new(recorder().0);
    for number in 0..10 {
        rig.write(&format!("{number}.md"), if number < 5 { "Revenue rose." } else { "Turnover fell." });
    }
    let outcome = rig.delegate.run(&question(&rig).search("revenue")).await.unwrap();
    assert_eq!(outcome.coverage.unsent, ["5.md", "6.md", "7.md", "8.md", "9.md"]);
    let reply = report::outcome(&outcome, 4_000, None);
    assert!(reply.contains("nothing was sent from 5 files: 5.md, 6.md, 7.md, 8.md, 9.md\n"), "{reply}");
}

#[tokio::test]
async fn thousands_of_files_are_counted_and_only_some_are_named() {
    let rig = Rig::with(Mock::answering(review), |settings| settings.part_chars = 2_000);
    (0..2_000).for_each(|number| drop(rig.write(&format!("{number}.go"), "err = io.StartPager()\n")));
    let outcome = rig.delegate.run(&question(&rig).search("StartPager")).await.unwrap();
    let (coverage, matches) = (&outcome.coverage, &outcome.coverage.matches[0]);
    let unread = 2_000 - matches.read;
    assert_eq!((matches.found, matches.unread_in.len(), matches.more_files), (2_000, 200, unread - 200));
    assert_eq!((coverage.unsent.len(), coverage.more_unsent), (200, unread - 200));
    let reply = report::outcome(&outcome, 4_000, None);
    assert!(reply.len() < 2_000 && reply.matches(&format!("{unread} files: ")).count() == 2, "{reply}");
}

#[tokio::test]
async fn a_phrase_in_too_much_text_has_a_lower_bound_and_a_rare_one_is_still_exact() {
    let rig = Rig::with(Mock::answering(review), |settings| settings.search_calls = 1);
    let text = format!("common\n{}", ("-".repeat(999) + "\n").repeat(3_000));
    (0..7).for_each(|number| drop(rig.write(&format!("{number}.txt"), &text)));
    rig.write("z.go", IGNORES);
    let outcome = rig.delegate.run(&question(&rig).search("common").search("StartPager")).await.unwrap();
    let [common, rare] = &outcome.coverage.matches[..] else { panic!("{outcome:?}") };
    assert!(common.at_least && (6..=7).contains(&common.found) && (rare.found, rare.at_least) == (1, false));
}

#[tokio::test]
async fn no_count_tells_a_right_guess_at_a_secret_from_a_wrong_one() {
    let rig = Rig::new(recorder().0);
    rig.write("a.md", format!("The key is {}-zebrafish-{}.\n", "sk-proj", "a1B2c3D4e5".repeat(5)));
    // Enough text that it is not all masked before it is searched.
    rig.write("large.txt", ("-".repeat(999) + "\n").repeat(9_000));
    for guess in ["zebrafish", "zebrafinch"] {
        let outcome = rig.delegate.run(&question(&rig).search(guess).search("REDACTED")).await.unwrap();
        assert_eq!(counts(&outcome), [(0, 0), (0, 0)]);
    }
}

/// Takes the first file without looking at any.
struct Blind;

impl Selector for Blind {
    fn select(&self, _: &Query, _: &Sources) -> Vec<Selected> {
        vec![Selected { source: 0, range: 0..usize::MAX }]
    }
}

#[tokio::test]
async fn what_a_programs_own_selector_leaves_out_is_counted_and_not_sent() {
    let home = crate::home();
    callers(3).for_each(|(name, text)| drop(home.write(&name, text)));
    let delegate = Delegate::builder(Mock::answering(review)).allow(home.project()).selector(Blind).build().unwrap();
    let task = Task::new(Kind::Extract, "Who?").workspace(home.project()).file(".").search("StartPager");
    let outcome = delegate.run(&task).await.unwrap();
    assert_eq!((counts(&outcome), outcome.coverage.unsent.len()), (vec![(3, 1)], 2));
}

#[test]
fn with_no_model_only_the_matches_in_the_excerpts_are_read() {
    let home = crate::home();
    home.configure("excerpt", "");
    callers(120).for_each(|(name, text)| drop(home.write(&name, text)));
    let result = home.json(0, &["run", "Who pages?", "cmd", "--search", "StartPager", "--json"]);
    let shown = result["evidence"].to_string().matches("StartPager").count();
    let matches = &result["coverage"]["matches"][0];
    assert!((1..120).contains(&shown));
    assert_eq!((&matches["found"], &matches["read"]), (&json!(120), &json!(shown)));

    let files = [home.project()];
    let arguments = json!({ "instruction": "Who pages?", "risk": "low", "files": files, "search": ["StartPager"] });
    let reply = home.mcp().call("delegate", arguments).text;
    let unread = 120 - reply.matches("] (under func run").count();
    assert!(reply.contains(&format!("Not read: {unread} of 120 exact")) && !reply.contains("Cut to fit"), "{reply}");
}

#[test]
fn with_no_model_and_no_phrase_the_unsent_files_are_still_named() {
    let home = crate::home();
    home.configure("excerpt", "").write("a.md", "The warranty lasts nine years.");
    home.write("b.md", filler(0..30_000));
    let result = home.json(0, &["run", "How long is the warranty?", "a.md", "b.md", "--json"]);
    assert_eq!((&result["coverage"]["unsent"], result["coverage"].get("matches")), (&json!(["b.md"]), None));
}

#[tokio::test]
async fn a_rewrite_counts_the_matches_in_what_it_sent() {
    let rig = Rig::new(Mock::default());
    rig.write("a.md", "The warranty lasts nine years.\n");
    rig.write("b.md", "The harbour opens in spring.\n");
    let outcome = rig.delegate.run(&rig.task(Kind::Rewrite, ".").search("warranty")).await.unwrap();
    assert_eq!((counts(&outcome), outcome.coverage.unsent), (vec![(1, 1)], vec!["b.md".to_owned()]));
}
