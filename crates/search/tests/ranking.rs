//! What comes first, for sources that differ in one way each.
#![cfg(test)]

use delegate_search::excerpts::{self, Order};
use delegate_search::{Query, Ranked, Tally, Text, missing_words, rank};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const NO_PHRASES: &[&str] = &[];

fn ranked(question: &str, phrases: &[&str], sources: &[Text]) -> Vec<Ranked> {
    let query = Query::new(question, phrases);
    let tallies: Vec<_> = sources.iter().map(|source| Tally::new(&query, *source)).collect();
    rank(&query, &tallies, 50)
}

/// Whether the second source wins. A tie goes to the first.
fn second_wins(question: &str, first: (&str, &str), second: (&str, &str)) -> bool {
    ranked(question, NO_PHRASES, &[Text::new(first.0, first.1), Text::new(second.0, second.1)])[0].source == 1
}

fn filler(lines: usize) -> String {
    (0..lines).map(|line| format!("Entry {line} of the ledger was carried over to another week.\n")).collect()
}

#[test]
fn a_name_counts_in_any_spelling() {
    let text = "// The authentication context of a router group.";
    for name in ["authentication.go", "auth.go", "ctx.go", "routergroup.go", "RouterGroup/index.js"] {
        assert!(
            second_wins("the authentication context of router groups", ("other/a.go", text), (name, text)),
            "{name}"
        );
    }
    assert!(second_wins("Sales of Best Buy in FY2019", ("BESTBUY_2017.txt", "Sales."), ("BESTBUY_2019.txt", "Sales.")));
    assert!(second_wins("合同何时终止", ("纪要.md", "三月终止。"), ("合同.md", "三月终止。")));
}

#[test]
fn a_definition_beats_many_uses() {
    let uses = "    let pool = WorkerPool::new(WorkerPool::SIZE);\n".repeat(20);
    assert!(second_wins("WorkerPool", ("a.rs", &uses), ("b.rs", "pub struct WorkerPool {\n}\n")));
    assert!(second_wins("Notify", ("a.rs", "fn notify() {}"), ("b.rs", "struct Notify;")));
}

#[test]
fn a_file_about_the_subject_beats_a_stray_line() {
    let line = "The refund is paid by transfer.\n";
    let (stray, about) = (line.to_owned() + &filler(400), (line.to_owned() + &filler(40)).repeat(10));
    assert!(second_wins("How is a refund paid?", ("a.md", &stray), ("b.md", &about)));
}

#[test]
fn source_beats_tests_and_copies_unless_they_are_asked_for() {
    let code = "func parseHeader() {}";
    for name in ["a_test.go", "tests/a.go", "vendor/a.go", "a.pb.go", "ATest.java"] {
        assert!(second_wins("parse header", (name, code), ("src/b.go", code)), "{name}");
    }
    assert!(second_wins(
        "parse header",
        ("a.go", &format!("// DO NOT EDIT\n{code}")),
        ("b.go", &format!("// Notes by hand\n{code}"))
    ));
    assert!(second_wins("tests of parse header", ("b.go", code), ("a_test.go", code)));
}

#[test]
fn a_heading_brings_all_of_a_long_section() {
    let text = format!("## 1.46.0\n{0}## 1.45.0\n{0}### Fixed\n{0}## 1.44.0\n{0}", filler(90));
    let section = text.find("## 1.45.0").unwrap()..text.find("## 1.44.0").unwrap();
    let best = ranked("What changed in 1.45.0?", NO_PHRASES, &[Text::new("CHANGELOG.md", &text)]);
    let within = best.iter().take_while(|passage| section.contains(&passage.range.start));
    assert_eq!(within.map(|passage| passage.range.len()).sum::<usize>(), section.len());
}

#[test]
fn each_phrase_gets_its_share_and_a_page_stays_whole() {
    let mut pages = vec![format!("Balance sheet\nTotal assets 5\n{}", filler(60)); 6];
    pages.push(format!("The dividends were paid.\n{}", filler(60)));
    let page_starts: Vec<_> = (0..7).map(|page| page * pages[0].len()).collect();
    let text = pages.concat();
    let best = ranked(
        "Ratio?",
        &["balance sheet total assets", "dividends"],
        &[Text { name: "a.pdf", text: &text, page_starts: &page_starts }],
    );
    assert_eq!((best[0].range.len(), &text[best[1].range.clone()]), (pages[0].len(), &*pages[6]));
}

#[test]
fn code_is_shown_by_its_definition_and_comment() {
    let code =
        "use a::Backoff;\n\nfn other() {}\n\n/// Waits longer each time.\npub struct Backoff {\n    step: u8,\n}\n";
    let best = excerpts::best(&Query::new("Backoff", NO_PHRASES), &[Text::new("a.rs", code)], Order::Any, 4_000);
    assert!(code[best[0].range.clone()].starts_with("/// Waits longer each time.\npub struct Backoff {"));
}

#[test]
fn a_missing_word_comes_with_the_nearest_that_is_there() {
    let sources = [Text::new("a.md", "The config is read at start.")];
    let missing = missing_words(&Query::new("Where is the configuration?", NO_PHRASES), &sources);
    assert_eq!((&*missing[0].word, missing[0].similar.as_deref()), ("configuration", Some("config")));
    assert_eq!(missing_words(&Query::new("When is the config read, roughly?", NO_PHRASES), &sources), []);
}

const ANY_TEXT: &str =
    "(fn |class |# |```|===|v1.2|Retry|retries|合同|[a-cA-C1_éßİǅ１Ж😀#:(<>.。\u{301} \t\r\n]){0,12}";

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_query_gives_ranges_of_any_text(
        pieces in prop::collection::vec((ANY_TEXT, prop_oneof![9 => 1..2usize, 1 => 100..300usize]), 1..12),
        question in ANY_TEXT,
        name in (ANY_TEXT, "\\.(md|rs|log)"),
    ) {
        let text: String = pieces.iter().map(|(piece, times)| piece.repeat(*times)).collect();
        let name = name.0 + &name.1;
        let (query, sources) = (Query::new(&question, &[&pieces[0].0]), [Text::new(&name, &text)]);
        let passages = rank(&query, &[Tally::new(&query, sources[0])], 50).into_iter().map(|passage| passage.range);
        let excerpts = excerpts::best(&query, &sources, Order::Any, 4_000).into_iter().map(|excerpt| excerpt.range);
        for range in passages.chain(excerpts) {
            prop_assert!(text.get(range).is_some_and(|found| !found.is_empty()));
        }
        prop_assert!(missing_words(&query, &sources).iter().all(|missing| !missing.word.is_empty()));
    }
}

#[test]
fn a_name_that_picks_the_document_does_not_pick_its_sentences() {
    let consents = "Netflix, Inc. files Form S-8 for the Netflix, Inc. Employee Stock Plan of Netflix.\n\n";
    let filler = "Revenue grew in every region during the year.\n\n".repeat(100);
    let text =
        format!("EMPLOYEES\n\nWe had 5,500 total employees. Most employees are full-time.\n\n{filler}{consents}");
    let query = Query::new("How many employees does Netflix have?", NO_PHRASES);
    let best = excerpts::best(&query, &[Text::new("NETFLIX_2017.pdf", &text)], Order::Any, 4_000);
    assert_eq!(&text[best[0].range.clone()], "We had 5,500 total employees.");
}

#[test]
fn every_place_with_a_phrase_comes_before_the_words_of_the_question() {
    let gap = "let unrelated = other();\n\n".repeat(200);
    let client = format!("const DEFAULT_MAX_REDIRECTS: u8 = 20;\n\n{gap}if count > self.max_redirects {{ fail() }}\n");
    let sources = [Text::new("limits.rs", "struct Limits { size: u8 }\n"), Text::new("client.rs", &client)];
    let best =
        excerpts::best(&Query::new("How are redirects limited?", &["max_redirects"]), &sources, Order::Any, 4_000);
    assert_eq!([best[0].source, best[1].source], [1, 1]);
}
