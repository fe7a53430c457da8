//! The gate, repairs, the cache and the budget, on tasks of one part.

use std::sync::Arc;
use std::time::Duration;

use delegate_backend_excerpt::Excerpt;
use delegate_backend_mock::{Mock, Step};
use delegate_core::{
    Code, Delegate, ErrorStatus, Kind, OutcomeStatus, Passage, Policy, Profile, Refusal, Risk, Store, Task, WorkerError,
};
use serde_json::json;

use crate::library::Rig;

const NOTES: &str = "# Notes\nInvoices are kept for 400 days. Backups are not encrypted.\n";

fn task() -> Task {
    Task::new(Kind::Extract, "How long are invoices kept?").text(NOTES)
}

fn answers(answer: &str, quotes: &[&str]) -> Step {
    let evidence: Vec<_> = quotes.iter().map(|quote| json!({ "source": "text", "quote": quote })).collect();
    Step::reply(json!({ "answer": answer, "evidence": evidence }))
}

#[tokio::test]
async fn the_gate_refuses_before_any_file_is_read() {
    let delegate = Delegate::builder(Excerpt::default()).build().unwrap();
    let absent = |kind, instruction: &str| Task::new(kind, instruction).file("absent.md");
    for (task, code) in [
        (absent(Kind::Extract, "What?").risk(Risk::Medium), Code::RiskTooHigh),
        (absent(Kind::Extract, "What?").risk(Risk::High), Code::RiskTooHigh),
        (absent(Kind::Extract, " \n"), Code::InvalidInstruction),
        (absent(Kind::Extract, &"问".repeat(6_001)), Code::InvalidInstruction),
        (absent(Kind::Translate, "Into French"), Code::UnsupportedKind),
        (absent(Kind::Extract, "List").schema(json!({})), Code::UnsupportedKind),
    ] {
        let error = delegate.run(&task).await.unwrap_err();
        assert_eq!((error.status, error.code), (ErrorStatus::Refused, code));
        assert!(error.action.to_lowercase().contains("do the work yourself"), "{error}");
        assert_eq!(delegate.plan(&task).await.unwrap_err(), error);
    }
    assert!(delegate.plan(&absent(Kind::Extract, &"问".repeat(6_000))).await.is_ok());
}

#[tokio::test]
async fn every_kind_runs() {
    let rig = Rig::new(Mock::default());
    for kind in Kind::ALL {
        let outcome = rig.delegate.run(&Task::new(kind, "Do it").text(NOTES)).await.unwrap();
        assert_eq!(
            (outcome.status, outcome.evidence.len(), outcome.usage.calls),
            (OutcomeStatus::Complete, kind.is_reading().into(), 1)
        );
        assert_eq!(outcome.usage.total.input_tokens, None);
    }
    assert_eq!(rig.delegate.run(&Task::new(Kind::Extract, "What?")).await.unwrap_err().code, Code::NoSources);
}

#[tokio::test]
async fn a_bad_quote_is_listed_beside_the_good_ones_and_so_is_a_made_up_number() {
    let rig = Rig::new(
        Mock::default()
            .then(answers("For 10 years, that is 400 days.", &["kept for 10 years", "400 days", "encrypted"])),
    );
    let outcome = rig.delegate.run(&task()).await.unwrap();
    let quotes: Vec<_> = outcome.evidence.iter().map(|evidence| (evidence.line, &*evidence.quote)).collect();
    assert_eq!(quotes, [(2, "Invoices are kept for 400 days."), (2, "Backups are not encrypted.")]);
    assert_eq!((&*outcome.rejected[0].quote, &outcome.unsupported[..]), ("kept for 10 years", &["10".to_owned()][..]));
    assert_eq!(rig.mock.calls(), 1);
}

#[tokio::test]
async fn an_answer_without_a_verified_quote_gets_one_repair() {
    let rig = Rig::new(Mock::default().then(answers("Long.", &["for ever"])).then(answers("400 days.", &["400 days"])));
    for cached in [false, true] {
        let outcome = rig.delegate.run(&task()).await.unwrap();
        assert_eq!((&*outcome.answer, &*outcome.rejected[0].quote, outcome.cached), ("400 days.", "for ever", cached));
        assert_eq!(rig.calls_left(), 198);
    }

    let rig = Rig::new(Mock::default().then(answers("Raw words.", &["for ever"]).when("invoices")));
    let error = rig.delegate.run(&task()).await.unwrap_err();
    assert_eq!((error.code, error.request_sent, rig.calls_left()), (Code::NoVerifiedEvidence, Some(true), 198));
    assert!(!error.to_string().contains("Raw words") && !error.to_string().contains("for ever"));
}

#[tokio::test]
async fn a_repair_that_the_budget_denies_leaves_a_partial_result_without_the_claim() {
    let rig = Rig::with(Mock::default().then(answers("Unproven.", &[])), |settings| settings.daily_call_limit = 1);
    let outcome = rig.delegate.run(&task()).await.unwrap();
    assert_eq!(
        (outcome.status, outcome.cause.unwrap().code, outcome.coverage.read),
        (OutcomeStatus::Partial, Code::BudgetExhausted, 0)
    );
    assert!(!outcome.answer.contains("Unproven"));
}

#[tokio::test(start_paused = true)]
async fn a_failure_is_charged_and_neither_retried_nor_cached() {
    for (step, code) in [
        (Step::fault(Code::ServiceError), Code::ServiceError),
        (Step::reply(r#"{"answer": "40"#), Code::ReplyCut),
        (Step::default().after(Duration::from_secs(121)), Code::Timeout),
    ] {
        let rig = Rig::new(Mock::default().then(step));
        let error = rig.delegate.run(&task()).await.unwrap_err();
        assert_eq!((error.status, error.code, rig.mock.calls(), rig.calls_left()), (ErrorStatus::Failed, code, 1, 199));
        assert!(!rig.delegate.run(&task()).await.unwrap().cached);
    }
}

#[tokio::test]
async fn a_call_that_never_went_out_is_handed_back_and_a_panic_costs_one_task() {
    let rig = Rig::new(Mock::answering(|_| Err(WorkerError::new(Code::LoginRequired, "Log in.").sent(false))));
    assert_eq!((rig.delegate.run(&task()).await.unwrap_err().request_sent, rig.calls_left()), (Some(false), 200));
    let rig = Rig::new(Mock::answering(|_| panic!("scripted")));
    assert_eq!(rig.delegate.run(&task()).await.unwrap_err().code, Code::WorkerFailed);
}

#[tokio::test]
async fn the_cache_key_covers_content_instruction_kind_worker_and_model() {
    let store = Store::in_memory().unwrap();
    let is_hit = async |profile: Profile, task: Task| {
        let delegate = Delegate::builder(Mock::default().with_profile(profile)).store(store.clone()).build().unwrap();
        delegate.run(&task).await.unwrap().cached
    };
    let mock = || Profile::new("mock");
    assert!(!is_hit(mock(), task()).await);
    assert!(is_hit(mock(), task()).await);
    assert!(!is_hit(mock(), task().text("Other text.")).await);
    assert!(!is_hit(mock(), Task::new(Kind::Extract, "Another question?").text(NOTES)).await);
    assert!(!is_hit(mock(), Task::new(Kind::Summarize, task().instruction).text(NOTES)).await);
    assert!(!is_hit(Profile::new("other"), task()).await);
    assert!(!is_hit(Profile { model: Some("larger".into()), ..mock() }, task()).await);
    assert!(!is_hit(Profile { identity: "another endpoint".into(), ..mock() }, task()).await);
    let mut fresh = task();
    fresh.no_cache = true;
    assert!(!is_hit(mock(), fresh).await);
}

#[tokio::test]
async fn a_hit_is_free_when_the_budget_is_spent() {
    let rig = Rig::with(Mock::default(), |settings| settings.daily_call_limit = 1);
    rig.delegate.run(&task()).await.unwrap();
    assert_eq!(rig.delegate.run(&task().text("Other.")).await.unwrap_err().code, Code::BudgetExhausted);
    assert_eq!(rig.delegate.plan(&task()).await.unwrap_err().code, Code::BudgetExhausted);
    assert!(rig.delegate.run(&task()).await.unwrap().cached);
    let usage = rig.delegate.store().usage(1).unwrap().total;
    assert_eq!((usage.tasks, usage.calls, usage.cache_hits, usage.reported.input_tokens), (2, 1, 1, None));
}

#[tokio::test(start_paused = true)]
async fn identical_tasks_in_flight_share_one_call() {
    let rig = Rig::new(Mock::default().delay(Duration::from_secs(1)));
    let task = task();
    let (first, second) = tokio::join!(rig.delegate.run(&task), rig.delegate.run(&task));
    assert_eq!((first.unwrap().evidence, rig.mock.calls()), (second.unwrap().evidence, 1));
}

#[tokio::test]
async fn old_results_go_by_themselves() {
    let rig = Rig::new(Mock::default());
    let store = rig.delegate.store();
    let id = rig.delegate.run(&task()).await.unwrap().id.unwrap();
    let age = |days: i64| {
        let sql = format!(
            "UPDATE results SET created = created - {0}; UPDATE cache SET created = created - {0}",
            days * 86_400_000
        );
        store.write(|transaction| Ok(transaction.execute_batch(&sql)?)).unwrap();
    };
    age(29);
    assert!(rig.delegate.result(&id).is_ok());
    assert_eq!(rig.delegate.dry_run(&task()).await.unwrap().cache_hits, 0);
    age(2);
    assert_eq!(rig.delegate.result(&id).unwrap_err().code, Code::NotFound);
    rig.delegate.run(&task().text("Other.")).await.unwrap();
    let rows = "SELECT (SELECT count(*) FROM results) + (SELECT count(*) FROM cache)";
    let count = || store.read(|connection| Ok(connection.query_row(rows, [], |row| row.get::<_, i64>(0))?)).unwrap();
    delegate_tests::wait_until("the old rows are gone", || count() == 2);
    let left = store.prune(0).unwrap();
    assert_eq!((left.results, left.cache_entries), (1, 1));
}

struct NoBackups;

impl Policy for NoBackups {
    fn before_sending(&self, _: &Task, sources: &[Passage]) -> Result<(), Refusal> {
        if sources.iter().any(|source| source.text().contains("Backups")) {
            Err(Refusal("Backups are private.".into()))
        } else {
            Ok(())
        }
    }
}

#[tokio::test]
async fn a_policy_adds_refusals_and_lifts_none() {
    let mock = Arc::new(Mock::default());
    let delegate = Delegate::builder(mock.clone()).policy(NoBackups).build().unwrap();
    assert_eq!(delegate.run(&task()).await.unwrap_err().code, Code::PolicyRefused);
    assert_eq!(delegate.run(&task().text("Fine.").risk(Risk::High)).await.unwrap_err().code, Code::RiskTooHigh);
    assert_eq!(mock.calls(), 0);
    assert!(delegate.run(&task().text("Fine.")).await.is_ok());
}

#[tokio::test]
async fn an_excerpt_is_not_moved_to_a_sentence_that_holds_its_words_and_denies_them() {
    let delegate = Delegate::builder(Excerpt::default()).build().unwrap();
    let text = "不支持七天无理由退货。\n\n今天天气很好，大家都去了公园。\n\n支持七天无理由退货。\n";
    let outcome = delegate.run(&Task::new(Kind::Extract, "退货").text(text)).await.unwrap();
    assert!(outcome.evidence.iter().any(|evidence| evidence.end_line == 5), "{:?}", outcome.evidence);
}
