//! Tasks of many parts: splitting, running in parallel, merging, and partial results.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use delegate_backend_mock::{Mock, Step};
use delegate_core::{Code, Kind, OutcomeStatus, RunOptions, report};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;
use tokio::time::Instant;

use crate::library::{Rig, block_on, filler, model, recorder, seeded};

/// Quotes every line that starts with "Decision", and abstains if there is none.
fn decision_finder() -> Mock {
    model(|sources, _| {
        let lines = sources.iter().flat_map(|(name, text)| text.lines().map(move |line| (name, line)));
        let found: Vec<_> = lines.filter(|(_, line)| line.starts_with("Decision")).collect();
        let evidence: Vec<_> = found.iter().map(|(name, line)| json!({ "source": name, "quote": line })).collect();
        json!({ "answer": found.last().map(|(_, line)| line), "evidence": evidence }).to_string()
    })
}

/// Files that each fill one part of 1,000 characters. They are read at once, with no call to choose how.
fn rig_of_parts(mock: Mock, parts: usize, concurrency: usize) -> Rig {
    let rig = Rig::with(mock, |settings| {
        (settings.part_chars, settings.concurrency, settings.search_calls) = (1_000, concurrency, 1);
    });
    (0..parts)
        .for_each(|part| drop(rig.write(&format!("{part:02}.md"), format!("Part{part} opens.\n{}", filler(0..10)))));
    rig
}

#[tokio::test]
async fn a_decision_and_its_reversal_meet_in_the_merge() {
    let rig = rig_of_parts(decision_finder(), 6, 4);
    rig.write("01.md", format!("{}Decision: launch in March.\n", filler(0..10)));
    rig.write("04.md", format!("Decision: launch in May instead.\n{}", filler(0..10)));
    let outcome = rig.ask(".").await.unwrap();
    assert_eq!(outcome.answer, "Decision: launch in May instead.");
    let places: Vec<_> = outcome.evidence.iter().map(|evidence| (&*evidence.source, evidence.line)).collect();
    assert_eq!((&places[..], outcome.usage.calls), (&[("01.md", 11), ("04.md", 1)][..], 7));

    let again = rig.delegate.dry_run(&rig.task(Kind::Extract, ".")).await.unwrap();
    assert_eq!((again.parts, again.cache_hits, again.calls), (6, 6, 0));
    assert!(rig.ask(".").await.unwrap().cached);
}

#[tokio::test]
async fn when_every_part_abstains_nothing_is_merged_and_the_merge_call_is_handed_back() {
    let rig = rig_of_parts(decision_finder(), 3, 4);
    let outcome = rig.ask(".").await.unwrap();
    assert_eq!((&*outcome.answer, rig.calls_left()), ("Nothing relevant was found (3 of 3 parts read).", 197));
}

#[tokio::test]
async fn long_findings_are_merged_in_rounds() {
    let rig = rig_of_parts(decision_finder(), 0, 4);
    for part in 0..30 {
        rig.write(&format!("{part:02}.md"), format!("Decision {part} stands.\n{}", filler(0..10)));
    }
    let outcome = rig.ask(".").await.unwrap();
    assert_eq!(
        (&*outcome.answer, outcome.evidence.len(), outcome.status),
        ("Decision 29 stands.", 30, OutcomeStatus::Complete)
    );
    assert!(outcome.usage.calls > 32, "{}", outcome.usage.calls);
}

#[tokio::test]
async fn a_merge_that_invents_its_quotes_is_dropped_and_the_parts_stand() {
    let mock = model(|sources, rest| {
        let quote = if rest.contains("Combine the findings") { "invented words" } else { &sources[0].1[..11] };
        json!({ "answer": quote, "evidence": [{ "source": sources[0].0, "quote": quote }] }).to_string()
    });
    let outcome = rig_of_parts(mock, 2, 4).ask(".").await.unwrap();
    assert_eq!((&*outcome.answer, outcome.evidence.len()), ("Part0 opens\n\nPart1 opens", 2));
    assert_eq!((outcome.status, outcome.cause.unwrap().code), (OutcomeStatus::Partial, Code::NoVerifiedEvidence));
}

#[tokio::test]
async fn a_finding_that_the_merge_leaves_out_is_still_reported() {
    let outcome = rig_of_parts(Mock::default(), 4, 4).ask(".").await.unwrap();
    assert_eq!((outcome.evidence.len(), outcome.uncited.len()), (3, 1));
    assert!(report::outcome(&outcome, 4_000, None).contains("Found but not cited: 03.md:1 Part3 opens.\n"));
}

#[tokio::test]
async fn a_line_inserted_near_the_top_of_a_megabyte_resends_at_most_three_parts() {
    let rig = Rig::new(decision_finder());
    let mut text = format!("{}Decision: move the depot.\n{}", filler(0..12_000), filler(12_000..14_000));
    assert!(text.len() > 1_000_000);
    rig.write("big.md", &text);
    let before = rig.ask("big.md").await.unwrap();
    assert_eq!(before.evidence[0].line, 12_001);
    for (inserted, after_line) in [(1, 3), (2, 400)] {
        text.insert_str(filler(0..after_line).len() + 16 * (inserted - 1), "One line is new\n");
        rig.write("big.md", &text);
        let after = rig.ask("big.md").await.unwrap();
        assert!((1..=3).contains(&after.usage.calls), "{} of {} parts", after.usage.calls, after.coverage.parts);
        assert_eq!(after.evidence[0].line, 12_001 + inserted);
    }
}

#[tokio::test]
async fn small_files_share_parts_and_a_new_one_moves_few() {
    let rig = Rig::with(recorder().0, |settings| settings.part_chars = 4_000);
    (0..300).for_each(|file| drop(rig.write(&format!("{file:03}.md"), filler(file..file + 2))));
    assert!((15..=30).contains(&rig.ask(".").await.unwrap().coverage.parts));
    rig.write("003a.md", "A new note.");
    assert!(rig.ask(".").await.unwrap().usage.calls <= 3);
}

#[tokio::test(start_paused = true)]
async fn sixteen_parts_of_one_second_take_five_on_a_simulated_clock() {
    let rig = Rig::with(Mock::default().delay(Duration::from_secs(1)), |settings| settings.search_calls = 1);
    (0..16).for_each(|file| drop(rig.write(&format!("{file:02}.md"), filler(file..file + 400))));
    let seen = Arc::new(Mutex::new(Vec::new()));
    let record = seen.clone();
    let options =
        RunOptions::default().on_progress(move |now| record.lock().unwrap().push((now.done, now.parts, now.merging)));
    let started = Instant::now();
    let outcome = rig.delegate.run_with(&rig.task(Kind::Extract, "."), &options).await.unwrap();
    assert_eq!((outcome.coverage.parts, outcome.usage.calls, started.elapsed().as_secs()), (16, 17, 5));
    let expected: Vec<_> = (0..=16).map(|done| (done, 16, false)).chain([(16, 16, true)]).collect();
    assert_eq!(*seen.lock().unwrap(), expected);
}

#[tokio::test(start_paused = true)]
async fn the_deadline_gives_a_partial_result_and_the_same_call_does_only_the_rest() {
    let rig = rig_of_parts(Mock::default().delay(Duration::from_secs(2)), 3, 1);
    let (task, options) = (rig.task(Kind::Extract, "."), RunOptions::default().time_limit(Duration::from_secs(5)));
    let started = Instant::now();
    let first = rig.delegate.run_with(&task, &options).await.unwrap();
    assert!(started.elapsed() < Duration::from_secs(5));
    assert_eq!(
        (first.status, (first.coverage.read, first.coverage.parts), first.evidence.len()),
        (OutcomeStatus::Partial, (2, 3), 2)
    );
    assert!(report::outcome(&first, 4_000, None).contains("Unread (deadline_exceeded): 02.md:1-11\n"));

    let second = rig.delegate.run_with(&task, &options).await.unwrap();
    assert_eq!((second.status, second.usage.calls), (OutcomeStatus::Complete, 2));
}

#[tokio::test]
async fn one_failed_part_does_not_lose_the_others() {
    let rig = rig_of_parts(Mock::default().then(Step::default()).then(Step::fault(Code::ServiceError)), 4, 1);
    let first = rig.ask(".").await.unwrap();
    assert_eq!((first.status, first.coverage.read, &*first.unread[0].source), (OutcomeStatus::Partial, 3, "01.md"));
    assert_eq!(rig.ask(".").await.unwrap().usage.calls, 2);
}

#[tokio::test]
async fn a_fault_that_every_part_would_meet_does_not_spend_the_budget() {
    for (code, calls) in [(Code::InvalidSettings, 1), (Code::ContextTooSmall, 8)] {
        let rig = rig_of_parts(Mock::default().then(Step::fault(code).when("Part")), 30, 1);
        assert_eq!((rig.ask(".").await.unwrap_err().code, rig.calls_left()), (code, 200 - calls));
    }
}

#[tokio::test(start_paused = true)]
async fn a_login_or_quota_failure_stops_the_rest_at_once() {
    for code in [Code::LoginRequired, Code::QuotaExhausted] {
        let fault = Step::fault(code).after(Duration::from_secs(1)).when("Part2 ");
        let rig = rig_of_parts(Mock::default().delay(Duration::from_secs(60)).then(fault), 12, 4);
        let started = Instant::now();
        assert_eq!(rig.ask(".").await.unwrap_err().code, code);
        assert_eq!((started.elapsed().as_secs(), rig.mock.calls(), rig.calls_left()), (1, 4, 196));
    }
}

#[tokio::test(start_paused = true)]
async fn a_task_that_does_not_fit_is_refused_whole_and_a_dropped_one_hands_its_calls_back() {
    let rig = rig_of_parts(Mock::default().delay(Duration::from_secs(60)), 200, 4);
    let error = rig.ask(".").await.unwrap_err();
    assert!(error.code == Code::BudgetExhausted && error.message.contains("201 worker calls"), "{error}");
    assert!(tokio::time::timeout(Duration::from_secs(1), rig.ask("0*.md")).await.is_err());
    assert_eq!((rig.mock.calls(), rig.calls_left()), (4, 196));
}

/// Text in which no 100 characters repeat, so that a part shows where it came from.
pub fn awkward_text() -> impl Strategy<Value = String> {
    let bits = [
        "word",
        " ",
        "\n",
        "\n\n",
        "\r\n",
        "。",
        ". ",
        "中文",
        "😀",
        "e\u{301}",
        "\n```\n",
        "\n~~~rust\n",
        "\t",
        "<<<end 0>>>",
        "<think>",
    ];
    let run = (select(bits.to_vec()), select(vec![1, 1, 1, 2, 5]));
    prop::collection::vec(run, 1..500).prop_map(|runs| {
        runs.iter()
            .zip(0x4E00..)
            .map(|((bit, times), mark)| {
                format!(
                    "{}{}",
                    bit.repeat(*times),
                    if mark % 3 == 0 { char::from_u32(mark).unwrap().to_string() } else { String::new() }
                )
            })
            .collect()
    })
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn every_character_is_in_some_part(text in awkward_text(), part_chars in 100..1_500usize) {
        let (mock, seen) = recorder();
        let rig = Rig::with(mock, |settings| (settings.part_chars, settings.concurrency) = (part_chars, 1));
        rig.write("a.md", &text);
        block_on(rig.ask("a.md")).unwrap();
        let text = text.replace("\r\n", "\n");
        let mut covered = 0;
        for part in seen.lock().unwrap().iter() {
            prop_assert!(part.chars().count() <= part_chars);
            let start = (0..=covered).rev().find(|&start| text.get(start..start + part.len()) == Some(part));
            prop_assert!(start.is_some(), "a gap before {:?}", part);
            covered = start.unwrap_or_default() + part.len();
        }
        prop_assert_eq!(covered, text.len());
    }
}
