//! The excerpt worker through the whole pipeline.
#![cfg(test)]

use delegate_backend_excerpt::Excerpt;
use delegate_core::{Assignment, Code, Delegate, Kind, Outcome, Task, Usage, Worker, report, verify};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const NOTES: &str = "# Launch meeting

The office gets new chairs. We agreed to move the launch to 14 March.
Priya owns the release checklist. The budget is 9,000 euros.

## Risks

- The supplier may be late.
- Two testers are on leave.

## Other

Backups are kept for 400 days. Lunch was long.
";

async fn run_within<N: AsRef<str>>(bytes: usize, kind: Kind, instruction: &str, files: &[(N, String)]) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name.as_ref()), text).unwrap());
    let delegate = Delegate::builder(Excerpt::new(bytes)).allow(folder.path()).build().unwrap();
    let outcome = delegate.run(&Task::new(kind, instruction).workspace(folder.path()).file(".")).await.unwrap();
    assert!(outcome.rejected.is_empty() && outcome.unsupported.is_empty(), "{outcome:?}");
    let whole = report::outcome(&outcome, report::WHOLE, None);
    assert!(whole.len() <= bytes, "{} bytes: {whole}", whole.len());
    outcome
}

async fn quotes(instruction: &str, name: &str, text: &str) -> Vec<String> {
    let outcome = run_within(4_000, Kind::Extract, instruction, &[(name, text.to_owned())]).await;
    outcome.evidence.into_iter().map(|evidence| evidence.quote).collect()
}

fn filler(lines: usize, separator: &str) -> String {
    (0..lines).map(|line| format!("Point {line} was carried over to another week.{separator}")).collect()
}

#[tokio::test]
async fn a_clear_answer_is_not_padded() {
    assert_eq!(quotes("How long are backups kept?", "a.md", NOTES).await, ["Backups are kept for 400 days."]);
    for (name, separator) in [("a.md", "\n"), ("a.md", "\r\n\r\n"), ("one-line.txt", " "), ("a.xml", "\n")] {
        let text = format!("{0}The vault code is 7391.{separator}{0}", filler(300, separator));
        assert_eq!(quotes("What is the vault code?", name, &text).await, ["The vault code is 7391."]);
    }
}

#[tokio::test]
async fn the_answer_says_what_it_is_and_costs_nothing() {
    let outcome = run_within(4_000, Kind::Extract, "Who owns the checklist?", &[("a.md", NOTES.to_owned())]).await;
    assert!(outcome.answer.contains("excerpts") && outcome.answer.contains("No model"));
    assert_eq!((outcome.usage.calls, outcome.usage.total, outcome.evidence[0].line), (0, Usage::ZERO, 4));
}

#[tokio::test]
async fn both_halves_of_a_question_are_answered() {
    let found = quotes("Who owns the release checklist, and for how long are backups held?", "a.md", NOTES).await;
    assert_eq!(found, ["Priya owns the release checklist.", "Backups are kept for 400 days."]);
}

#[tokio::test]
async fn a_heading_brings_its_list() {
    let found = quotes("List the risks", "a.md", NOTES).await.join("\n");
    assert_eq!(found, "- The supplier may be late.\n- Two testers are on leave.");
    assert_eq!(quotes("List the risks", "a.md", "## Risks").await, ["## Risks"]);
}

#[tokio::test]
async fn a_release_brings_its_entries_and_no_others() {
    let log = "# Changelog\n\n## 1.45.1\n\n### Changed\n\n- Faster start.\n\n## 1.45.0\n\n### Added\n\n- Dark mode.\n\n\
               ### Fixed\n\n- A crash on exit.\n\n## 1.44.0\n\n### Changed\n\n- A new logo.\n";
    let repeating = log.replace("## 1.45.0\n", "## 1.45.0 (May)\n\nRelease 1.45.0 has all that 1.44.2 has.\n");
    for log in [log, repeating.as_str()] {
        let found = quotes("What changed in 1.45.0?", "CHANGELOG.md", log).await.join("\n");
        assert!(found.contains("Dark mode") && found.contains("A crash on exit") && !found.contains("logo"), "{found}");
    }
}

#[tokio::test]
async fn finding_little_suggests_other_words() {
    let outcome = run_within(4_000, Kind::Extract, "Who is the suplier?", &[("a.md", NOTES.to_owned())]).await;
    assert!(outcome.uncertainties[0].contains("suplier (try supplier)"), "{outcome:?}");
}

#[tokio::test]
async fn chinese_is_found_without_spaces() {
    let text = "今天天气很好，大家都来了。合同将于三月终止。\n下周安排新员工培训。\n小猫叫咪咪。\n";
    assert_eq!(quotes("合同什么时候终止？", "纪要.md", text).await, ["合同将于三月终止。"]);
    assert_eq!(quotes("猫的名字是什么？", "纪要.md", text).await, ["小猫叫咪咪。"]);
}

#[tokio::test]
async fn an_extract_with_no_match_abstains() {
    assert_eq!(quotes("What did the meeting say about unicorns?", "a.md", NOTES).await, [""; 0]);
    assert_eq!(quotes("预算有多少？", "a.md", "我们计算了预期的人数。").await, [""; 0]);
}

#[tokio::test]
async fn a_flood_of_one_error_does_not_hide_another() {
    let flood: String = (0..900).map(|n| format!("10:{n} INFO served\n10:{n} ERROR timeout id=a{n}\n")).collect();
    let log = [("events.xml", flood + "10:999 ERROR disk full\n")];
    let outcome = run_within(4_000, Kind::Extract, "Which errors occurred?", &log).await;
    assert_eq!(outcome.evidence[1].quote, "10:999 ERROR disk full");
    assert!(outcome.answer.contains("more match than fit"));
    assert!(outcome.evidence.iter().all(|evidence| !evidence.quote.contains("INFO")));
}

#[tokio::test]
async fn a_summary_without_a_subject_covers_every_source() {
    let files = [("a.md", NOTES.to_owned()), ("b.md", filler(900, "\n")), ("c.md", "合同将于三月终止。".to_owned())];
    for instruction in
        ["Summarize this", "总结", "请总结一下这些文件的主要内容", "Give me the key points of the meeting"]
    {
        let evidence = run_within(4_000, Kind::Summarize, instruction, &files).await.evidence;
        assert!(files.iter().all(|(name, _)| evidence.iter().any(|found| found.source == *name)), "{instruction}");
        assert!(evidence.iter().any(|found| found.line > 800));
    }
}

#[tokio::test]
async fn a_full_reply_fits_uncut_at_any_size() {
    let many: Vec<_> = (0..200).map(|n| (format!("meeting-notes-{n}.md"), filler(2, "\r\n"))).collect();
    let unpunctuated = [("a.txt".to_owned(), filler(900, " ").replace('.', "").to_lowercase())];
    for bytes in [1_600, 4_000, 20_000] {
        for files in [&many[..], &unpunctuated] {
            for (kind, instruction) in [(Kind::Extract, "What was carried over?"), (Kind::Summarize, "Summarize")] {
                assert!(!run_within(bytes, kind, instruction, files).await.evidence.is_empty());
            }
        }
    }
}

#[tokio::test]
async fn other_kinds_are_refused() {
    let error = Excerpt::default().work(&Assignment::new(Kind::Translate, "Into French", [("a.md", NOTES)])).await;
    assert_eq!(error.unwrap_err().code, Code::UnsupportedKind);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_excerpt_of_any_text_verifies(
        pieces in prop::collection::vec(
            ("(launch|合同|[a-c1é１Ж😀#:：.。！”,\u{301}\u{AD}\u{200B} \t\r\n]){1,6}", prop_oneof![9 => 1..2usize, 1 => 100..400usize]),
            1..40,
        ),
        name in "a\\.(md|log)",
        kind in prop::sample::select(vec![Kind::Extract, Kind::Summarize]),
    ) {
        let text: String = pieces.iter().map(|(piece, times)| piece.repeat(*times)).collect();
        let instruction = if kind == Kind::Extract { "launch 合同" } else { "Summarize" };
        let assignment = Assignment::new(kind, instruction, [(&*name, &*text)]);
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        let draft = runtime.block_on(Excerpt::default().work(&assignment)).unwrap();
        prop_assert_eq!(verify(&assignment.passages, &draft.evidence).1, []);
        prop_assert!(!draft.evidence.is_empty() || !text.contains("合同"));
    }
}
