//! What happens to a draft that fails: a cheap repair, the next worker, or a smaller part.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use delegate_backend_mock::{Mock, Step};
use delegate_core::chat::{read_reply, write_prompt};
use delegate_core::{
    Assignment, Code, Delegate, Draft, Kind, Outcome, OutcomeStatus, Profile, Result, RunOptions, Settings, Store,
    Task, Worker, WorkerError,
};
use serde_json::{Value, json};

use crate::library::filler;

const FACTS: &str = "The harbour opens at dawn. The deposit is 500 euros for each berth. Dogs are welcome.\n";

/// Runs a question over a long text with a model that gives these replies, and returns its prompts too.
async fn with_replies(replies: [Value; 2]) -> (Result<Outcome>, Vec<String>) {
    let prompts = Arc::new(Mutex::new(Vec::new()));
    let seen = prompts.clone();
    let model = Mock::answering(move |assignment| {
        let mut seen = seen.lock().unwrap();
        seen.push(write_prompt(assignment));
        let reply = &replies[seen.len() - 1];
        read_reply(assignment, &reply.as_str().map_or_else(|| reply.to_string(), str::to_owned))
    });
    let task = Task::new(Kind::Extract, "How much must be paid?").text(filler(0..200) + FACTS + &filler(200..400));
    let outcome = Delegate::builder(model).build().unwrap().run(&task).await;
    (outcome, prompts.lock().unwrap().clone())
}

fn paraphrased() -> Value {
    json!({ "answer": "500 euros", "evidence": [{ "source": "text", "quote": "a harbour berth costs a 500 euro deposit" }] })
}

#[tokio::test]
async fn a_repair_shows_only_the_nearest_sentences_and_takes_a_number() {
    for pick in [json!([2]), json!(["[2]"]), json!([{ "sentence": 2 }]), json!(2), json!(["deposit is 500 euros"])] {
        let (outcome, prompts) =
            with_replies([paraphrased(), json!({ "answer": "500 euros", "evidence": pick })]).await;
        assert!(prompts[1].contains("\n[2] The deposit is 500 euros for each berth.\n"), "{}", prompts[1]);
        assert!(prompts[1].len() * 20 < prompts[0].len());
        let outcome = outcome.unwrap();
        assert_eq!((outcome.status, outcome.evidence[0].line), (OutcomeStatus::Complete, 201), "{pick}");
        assert_eq!(outcome.evidence[0].quote, "The deposit is 500 euros for each berth.");
    }
}

#[tokio::test]
async fn a_picked_sentence_must_bear_on_the_answer() {
    for repaired in [json!({ "answer": "500 euros", "evidence": [1] }), json!({ "answer": "900", "evidence": [2] })] {
        let (outcome, _) = with_replies([paraphrased(), repaired]).await;
        assert_eq!(outcome.unwrap_err().code, Code::NoVerifiedEvidence);
    }
}

#[tokio::test]
async fn a_pick_cannot_rescue_a_refuted_or_invented_answer() {
    for (source, question, quote, answer) in [
        (
            "Pets are not allowed in the flat.",
            "May I keep pets?",
            "Pets are allowed in the flat.",
            "Yes, pets are allowed.",
        ),
        ("押金不可以退还。", "押金怎么处理？", "押金可以退还。", "可以退还。"),
        ("The building is managed by Bob Smith.", "Who manages it?", "managed by Carol Smith", "Carol Smith"),
    ] {
        let worker = Mock::answering(move |asked: &Assignment| {
            let passage = &asked.passages[0];
            Ok(Draft::answer(answer).cite(passage.name(), if asked.repair.is_some() { passage.text() } else { quote }))
        });
        let task = Task::new(Kind::Extract, question).text(source);
        let failure = Delegate::builder(worker).build().unwrap().run(&task).await.unwrap_err();
        assert_eq!(failure.code, Code::NoVerifiedEvidence, "{answer}");
    }
}

#[tokio::test]
async fn a_pick_with_no_answer_keeps_its_sentence() {
    let outcome = with_replies([paraphrased(), json!({ "answer": null, "evidence": [2] })]).await.0.unwrap();
    assert_eq!((&*outcome.answer, outcome.evidence.len()), ("The deposit is 500 euros for each berth.", 1));
}

#[tokio::test]
async fn a_withdrawn_answer_is_said_to_be_one() {
    let outcome = with_replies([paraphrased(), json!({ "answer": null, "evidence": [] })]).await.0.unwrap();
    assert!(outcome.evidence.is_empty() && outcome.uncertainties[0].contains("withdrew"), "{outcome:?}");
}

#[tokio::test]
async fn a_malformed_reply_gets_a_repair() {
    let good = json!({ "answer": "500 euros", "evidence": ["deposit is 500 euros"] });
    for malformed in [
        json!("It is 500 euros."),
        json!({ "answer": null, "items:": [{ "value": 500 }] }),
        json!({ "answer": null, "response": "500 euros" }),
        json!({ "items": [{ "value": 500, "quote": "deposit is 500 euros" }] }),
        json!({ "rows": { "1": "500 euros" } }),
        json!({ "search": ["deposit"] }),
        json!(good.to_string().strip_suffix('}')),
    ] {
        let (outcome, prompts) = with_replies([malformed, good.clone()]).await;
        assert_eq!(outcome.unwrap().evidence[0].line, 201);
        assert!(prompts[1].contains("An earlier reply was discarded"));
    }
}

#[tokio::test]
async fn a_reason_for_finding_nothing_needs_no_repair() {
    let nothing = json!({ "answer": null, "reason": "It is not stated.", "found": false, "items": [] });
    let (outcome, prompts) = with_replies([nothing, Value::Null]).await;
    assert_eq!((outcome.unwrap().status, prompts.len()), (OutcomeStatus::Complete, 1));
}

/// Quotes the first words of its part, unless the part holds `beyond`.
fn worker(name: &str, beyond: &'static str) -> Arc<Mock> {
    let answer = move |assignment: &Assignment| {
        let passage = &assignment.passages[0];
        let is_lost = assignment.repair.is_some() || passage.text().contains(beyond);
        Ok(Draft::answer("Found.").cite(passage.name(), if is_lost { "nowhere" } else { "Routine entry" }))
    };
    Arc::new(Mock::answering(answer).with_profile(Profile::new(name)))
}

#[tokio::test]
async fn only_the_part_that_fails_goes_to_the_next_worker_and_is_then_cached() {
    let (cheap, strong) = (worker("cheap", "entry 30 records that"), worker("strong", "\0"));
    let home = crate::home();
    (0..3).for_each(|file| drop(home.write(&format!("{file}.md"), filler(file * 20..file * 20 + 20))));
    let settings = Settings { part_chars: 2_000, ..Settings::default() };
    let builder = Delegate::builder(cheap.clone()).escalate_to(strong.clone());
    let delegate = builder.settings(settings).allow(home.project()).build().unwrap();
    let task = Task::new(Kind::Extract, "What?").workspace(home.project()).file(".");

    let outcome = delegate.run(&task).await.unwrap();
    assert_eq!((outcome.status, outcome.coverage.read), (OutcomeStatus::Complete, 3));
    assert_eq!(strong.calls(), 1);
    assert_eq!(json!(outcome.usage.workers), json!({ "cheap": cheap.calls(), "strong": 1 }));
    let ledger = delegate.store().usage(1).unwrap().by_day;
    let by_worker: Vec<_> = ledger.iter().map(|day| (day.worker.as_str(), day.total.calls)).collect();
    assert_eq!(by_worker, [("cheap", cheap.calls() as u64), ("strong", 1)]);

    assert!(delegate.run(&task).await.unwrap().cached);
}

#[tokio::test]
async fn a_withdrawn_answer_and_a_part_too_small_to_halve_go_to_the_next_worker() {
    let withdraws = Mock::answering(|assignment| match assignment.repair {
        None => Ok(Draft::answer("Routine.").cite("text", "a routine entry that is not there")),
        Some(_) => Ok(Draft::default()),
    });
    let tiny = Mock::answering(|_| Err(WorkerError::new(Code::ContextTooSmall, "Too long.")));
    for cheap in [withdraws, tiny] {
        let strong = worker("strong", "\0");
        let delegate = Delegate::builder(cheap).escalate_to(strong.clone()).build().unwrap();
        for is_rerun in [false, true] {
            let outcome = delegate.run(&Task::new(Kind::Extract, "What?").text(filler(0..3))).await.unwrap();
            assert_eq!((outcome.evidence.len(), outcome.cached, strong.calls()), (1, is_rerun, 1));
        }
    }
}

#[tokio::test]
async fn excerpts_are_not_credited_to_the_model_that_failed() {
    let lost = Mock::answering(|_| Ok(Draft::answer("Found.").cite("text", "nowhere")));
    let lost = lost.with_profile(Profile { model: Some("small".into()), ..Profile::new("cheap") });
    let delegate = Delegate::builder(lost).escalate_to(delegate_backend_excerpt::Excerpt::default()).build().unwrap();
    for _ in 0..2 {
        let outcome = delegate.run(&Task::new(Kind::Extract, "The deposit?").text(FACTS)).await.unwrap();
        assert_eq!((outcome.worker.as_str(), outcome.model), ("excerpt", None));
    }
}

#[tokio::test]
async fn a_next_worker_that_cannot_work_does_not_stop_the_first() {
    let logged_out = Mock::default().then(Step::fault(Code::LoginRequired).when("Routine"));
    let settings = Settings { part_chars: 2_000, concurrency: 1, ..Settings::default() };
    let builder = Delegate::builder(worker("cheap", "entry 0 records")).escalate_to(logged_out).settings(settings);
    let outcome = builder.build().unwrap().run(&Task::new(Kind::Extract, "What?").text(filler(0..60))).await.unwrap();
    assert_eq!(outcome.coverage.read, outcome.coverage.parts - 1);
    assert_eq!(outcome.cause.unwrap().code, Code::LoginRequired);
}

#[test]
fn the_settings_name_the_next_worker_and_refuse_a_cycle() {
    let home = crate::home();
    let script = home.write("bad.json", r#"[{"when": "deposit", "reply": {"answer": "9", "evidence": ["nowhere"]}}]"#);
    let workers = format!(
        "worker = 'cheap'\n[workers.cheap]\ntype = 'mock'\nscript = '{}'\nescalate_to = 'mock'\n",
        script.display()
    );
    let run = |settings: &str| {
        let config = home.write("settings.toml", settings);
        let mut command = home.command(&[]);
        let output = command.args(["run", "--json", "--text", FACTS, "How much?", "--config"]).arg(config).output();
        serde_json::from_slice::<Value>(&output.unwrap().stdout).unwrap()
    };
    assert_eq!(run(&workers)["usage"]["workers"], json!({ "cheap": 2, "mock": 1 }));
    let refused = run(&format!("{workers}[workers.mock]\nescalate_to = 'cheap'\n"));
    assert_eq!(refused["code"], "invalid_settings");
    assert!(refused["message"].as_str().unwrap().contains("in a circle"), "{refused}");
    assert_eq!(
        run(&workers.replace("= 'mock'\n", "= 'mokc'\n").replacen("mokc", "mock", 1))["code"],
        "invalid_settings"
    );
}

#[tokio::test]
async fn a_part_that_does_not_fit_the_model_is_split_until_it_does() {
    let small = Mock::answering(|assignment| {
        let passage = &assignment.passages[0];
        if assignment.passages.iter().map(|passage| passage.text().len()).sum::<usize>() > 5_000 {
            return Err(WorkerError::new(Code::ContextTooSmall, "Too long.").sent(true));
        }
        let found = Draft::answer("500 euros").cite(passage.name(), "deposit is 500 euros");
        Ok(if passage.text().contains("deposit") { found } else { Draft::default() })
    });
    let task = Task::new(Kind::Extract, "How much?").text(filler(0..400) + FACTS);
    let outcome = Delegate::builder(small).build().unwrap().run(&task).await.unwrap();
    assert_eq!((outcome.status, outcome.evidence[0].line), (OutcomeStatus::Complete, 401));
    assert!(outcome.coverage.parts >= 7 && outcome.coverage.read == outcome.coverage.parts);
}

/// Fails with `code` above 5,000 bytes. It finds nothing in less, and notes every size.
fn limited(code: Code, sizes: Arc<Mutex<Vec<usize>>>) -> Mock {
    Mock::answering(move |assignment| {
        let size = assignment.passages.iter().map(|passage| passage.text().len()).sum();
        sizes.lock().unwrap().push(size);
        if size > 5_000 { Err(WorkerError::new(code, "Too long.").sent(true)) } else { Ok(Draft::default()) }
    })
}

#[tokio::test]
async fn halves_are_cached_and_what_was_too_much_is_not_sent_again() {
    let question = Task::new(Kind::Extract, "What?").text(&filler(0..400)[..10_000]);
    let mut list = question.clone();
    list.schema = Some(json!({ "type": "object" }));
    for (code, task) in [(Code::ContextTooSmall, question), (Code::ReplyCut, list)] {
        let sizes = Arc::new(Mutex::new(Vec::new()));
        let strong = worker("strong", "\0");
        let delegate = Delegate::builder(limited(code, sizes.clone())).escalate_to(strong.clone()).build().unwrap();
        let first = delegate.run(&task).await.unwrap();
        assert!(first.status == OutcomeStatus::Complete && first.coverage.read > 2, "{code}: {first:?}");
        sizes.lock().unwrap().clear();
        let again = delegate.run(&task).await.unwrap();
        assert!(again.cached && again.coverage == first.coverage && strong.calls() == 0, "{code}: {sizes:?}");
    }
}

#[tokio::test]
async fn a_list_that_is_cut_at_any_size_is_halved_only_three_times() {
    let rambler = Arc::new(Mock::answering(|_| Err(WorkerError::new(Code::ReplyCut, "Cut.").sent(true))));
    let mut task = Task::new(Kind::Extract, "What?").text(filler(0..400));
    task.schema = Some(json!({ "type": "object" }));
    let error = Delegate::builder(rambler.clone()).build().unwrap().run(&task).await.unwrap_err();
    assert!(error.code == Code::ReplyCut && (8..=15).contains(&rambler.calls()), "{}", rambler.calls());
}

#[tokio::test]
async fn a_deadline_keeps_the_halves_that_were_answered() {
    /// It never ends the part that holds the facts.
    struct Slow(Mock);
    #[delegate_core::async_trait]
    impl Worker for Slow {
        fn profile(&self) -> &Profile {
            self.0.profile()
        }
        async fn work(&self, assignment: &Assignment) -> Result<Draft, WorkerError> {
            let draft = self.0.work(assignment).await?;
            if assignment.passages[0].text().contains("deposit") { std::future::pending().await } else { Ok(draft) }
        }
    }
    let delegate = Delegate::builder(Slow(limited(Code::ContextTooSmall, Arc::default()))).build().unwrap();
    let task = Task::new(Kind::Extract, "What?").text(filler(0..200) + FACTS);
    let outcome = delegate.run_with(&task, &RunOptions::default().time_limit(Duration::from_secs(3))).await.unwrap();
    assert_eq!(outcome.cause.unwrap().code, Code::DeadlineExceeded);
    assert!(outcome.coverage.read > 0 && outcome.coverage.read == outcome.coverage.parts - 1);
}

/// Gives each row this label, but for the row that it `skips`.
fn labeller(label: &'static str, skips: usize) -> Arc<Mock> {
    let answer = move |assignment: &Assignment| {
        let numbers = assignment.numbered_rows().map(|(number, _)| number).filter(|number| *number != skips);
        Ok(Draft { rows: numbers.map(|number| (number.to_string(), json!(label))).collect(), ..Draft::default() })
    };
    Arc::new(Mock::answering(answer).with_profile(Profile::new(label)))
}

fn three_rows() -> Task {
    let mut task = Task::new(Kind::Classify, "Which?").labels(["cheap", "strong"]).text("id,text\n1,a\n2,b\n3,c\n");
    task.rows = true;
    task
}

#[tokio::test]
async fn the_cache_does_not_pass_the_first_workers_rows_off_as_the_next_ones() {
    let (cheap, strong, store) = (labeller("cheap", 2), labeller("strong", 0), Store::in_memory().unwrap());
    let both = Delegate::builder(cheap).escalate_to(strong.clone()).store(store.clone()).build().unwrap();
    assert_eq!(json!(both.run(&three_rows()).await.unwrap().totals), json!({ "cheap": 2, "strong": 1 }));
    assert!(both.run(&three_rows()).await.unwrap().cached);

    let alone = Delegate::builder(strong).store(store).build().unwrap();
    assert_eq!(json!(alone.run(&three_rows()).await.unwrap().totals), json!({ "strong": 3 }));
}

#[tokio::test]
async fn a_failure_of_the_next_worker_is_said_to_be_its_own() {
    let broken = || {
        let fail = |_: &Assignment| Err(WorkerError::new(Code::ServiceError, "It is down."));
        Mock::answering(fail).with_profile(Profile::new("strong"))
    };
    let said = "Escalating to strong failed. It is down.".to_owned();
    let delegate = Delegate::builder(labeller("cheap", 2)).escalate_to(broken()).build().unwrap();
    let outcome = delegate.run(&three_rows()).await.unwrap();
    assert!(outcome.status == OutcomeStatus::Partial && outcome.notes.contains(&said), "{outcome:?}");

    let delegate = Delegate::builder(worker("cheap", "entry")).escalate_to(broken()).build().unwrap();
    assert_eq!(delegate.run(&Task::new(Kind::Extract, "What?").text(filler(0..3))).await.unwrap_err().message, said);
}

#[tokio::test]
async fn a_next_worker_that_does_not_serve_the_kind_is_passed_over() {
    let profile = Profile { kinds: vec![Kind::Translate], ..Profile::new("translator") };
    let translator = Arc::new(Mock::default().with_profile(profile));
    let builder = Delegate::builder(labeller("cheap", 2)).escalate_to(translator.clone());
    let delegate = builder.escalate_to(labeller("strong", 0)).build().unwrap();
    assert_eq!(delegate.run(&three_rows()).await.unwrap().status, OutcomeStatus::Complete);
    assert_eq!(translator.calls(), 0);
}

#[test]
fn a_dry_run_names_the_next_worker_and_doctor_checks_it() {
    let home = crate::home();
    let config = home.write("settings.toml", "worker = 'mock'\n[workers.mock]\nescalate_to = 'openai'\n");
    let output = |arguments: &[&str]| {
        let output = home.command(&[]).args(arguments).arg("--config").arg(&config).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    let dry_run = output(&["run", "--dry-run", "--text", FACTS, "How much?"]);
    assert!(dry_run.contains("may also be sent to openai"), "{dry_run}");
    let doctor = output(&["doctor"]);
    assert!(doctor.contains("escalation: openai is not ready"), "{doctor}");
}

#[tokio::test]
async fn the_time_limit_holds_while_a_worker_is_checked() {
    struct Stuck(Profile);
    #[delegate_core::async_trait]
    impl Worker for Stuck {
        fn profile(&self) -> &Profile {
            &self.0
        }
        async fn check(&self) -> Result<(), WorkerError> {
            std::future::pending().await
        }
        async fn work(&self, _: &Assignment) -> Result<Draft, WorkerError> {
            Ok(Draft::default())
        }
    }
    let delegate = Delegate::builder(Stuck(Profile::new("stuck"))).build().unwrap();
    let options = RunOptions::default().time_limit(Duration::from_millis(20));
    assert_eq!(delegate.run_with(&three_rows(), &options).await.unwrap_err().code, Code::DeadlineExceeded);
}

#[tokio::test]
async fn a_real_quote_that_does_not_state_the_answer_is_repaired_by_a_pick() {
    for (pick, status, quote) in [
        (Some("1991"), OutcomeStatus::Complete, "The exchange reopened in 1991."),
        (None, OutcomeStatus::Partial, "Today the exchange is the largest."),
    ] {
        let worker = Mock::answering(move |asked: &Assignment| {
            let wanted = if asked.repair.is_some() { pick } else { Some("largest") };
            let sentence = wanted.and_then(|word| asked.passages.iter().find(|passage| passage.text().contains(word)));
            Ok(match sentence {
                Some(sentence) if asked.repair.is_some() => Draft::answer("In 1991").cite("text", sentence.text()),
                Some(_) => Draft::answer("In 1991").cite("text", "the largest"),
                None => Draft::default(),
            })
        });
        let task = Task::new(Kind::Extract, "When did the exchange open again?")
            .text("The exchange reopened in 1991. Today the exchange is the largest.");
        let outcome = Delegate::builder(worker).build().unwrap().run(&task).await.unwrap();
        assert_eq!((outcome.status, &*outcome.evidence[0].quote), (status, quote));
    }
}
