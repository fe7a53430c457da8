//! Programs as the docs of release 0.1.0 had them written. They must compile and run as they stand.

use std::sync::Arc;
use std::time::Duration;

use delegate_backend_codebuddy::CodeBuddy;
use delegate_backend_excerpt::Excerpt;
use delegate_backend_mock::Mock;
use delegate_backend_openai::OpenAi;
use delegate_backend_plugin::Plugin;
use delegate_core::settings::{SettingsFile, WorkerSettings};
use delegate_core::{
    Assignment, Citation, Code, Delegate, Draft, DraftItem, Error, ErrorStatus, Kind, OutcomeStatus, Passage, Paths,
    Policy, Profile, Refusal, Result, RunOptions, Settings, Store, Task, Usage, Worker, WorkerError, async_trait, chat,
    report,
};

const NOTE: &str = "We agreed to move the launch to 14 March.";

struct MyModel {
    profile: Profile,
}

#[async_trait]
impl Worker for MyModel {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    async fn work(&self, assignment: &Assignment) -> Result<Draft, WorkerError> {
        assert!(!chat::SYSTEM_PROMPT.is_empty() && chat::write_prompt(assignment).contains(NOTE));
        let source = assignment.passages[0].name().to_owned();
        if assignment.schema.is_some() || !assignment.labels.is_empty() {
            let items = vec![DraftItem { value: "idea".into(), source, quote: "move the launch".to_owned() }];
            let usage = Usage { input_tokens: Some(310), output_tokens: Some(24), credits: None };
            return Ok(Draft { items, usage, ..Draft::default() });
        }
        let evidence = vec![Citation { source, quote: "launch to 14 March".to_owned(), offset: None }];
        Ok(Draft { evidence, ..chat::read_reply(assignment, r#"{"answer": "On 14 March."}"#)? })
    }
}

struct NoDrafts;

impl Policy for NoDrafts {
    fn before_sending(&self, _task: &Task, sources: &[Passage]) -> Result<(), Refusal> {
        match sources.iter().find(|source| source.text().contains("DRAFT")) {
            Some(source) => Err(Refusal(format!("{} is a draft.", source.name()))),
            None => Ok(()),
        }
    }
}

#[tokio::test]
async fn a_worker_a_policy_and_a_store_of_ones_own() -> Result<()> {
    let (home, state) = (crate::home(), tempfile::tempdir().unwrap());
    home.write("jan.md", NOTE);
    let profile = Profile { part_chars: Some(9_000), spends_budget: true, ..Profile::new("my-model") };
    let delegate = Delegate::builder(MyModel { profile })
        .allow(home.project())
        .settings(Settings { daily_call_limit: 50, ..Settings::default() })
        .store(Store::open(state.path())?)
        .policy(NoDrafts)
        .build()?;
    let task = |kind| Task::new(kind, "When is the launch?").workspace(home.project()).file("jan.md");
    assert_eq!(delegate.plan(&task(Kind::Extract)).await?.budget.limit, 50);
    assert_eq!(delegate.dry_run(&task(Kind::Extract)).await?.calls, 1);

    let options = RunOptions::default()
        .time_limit(Duration::from_secs(60))
        .on_progress(|progress| assert!(progress.done <= progress.parts));
    let outcome = delegate.run_with(&task(Kind::Extract), &options).await?;
    let lines: Vec<_> = outcome.evidence.iter().map(|e| format!("{}:{} {}", e.source, e.line, e.quote)).collect();
    assert_eq!(lines, [format!("jan.md:1 {NOTE}")]);
    assert!(outcome.status != OutcomeStatus::Partial && outcome.unread.is_empty() && outcome.cause.is_none());
    assert!(report::outcome(&outcome, 4_000, None).contains(NOTE));
    assert_eq!(delegate.result(outcome.id.as_deref().unwrap())?.outcome.answer, outcome.answer);

    let labelled = delegate.run(&task(Kind::Classify).labels(["bug", "idea"])).await?;
    assert!(labelled.items[0].value == "idea" && labelled.unlabelled.is_empty() && labelled.outputs.is_empty());

    let Error { status, code, request_sent, .. } = delegate.run(&task(Kind::Extract).text("DRAFT")).await.unwrap_err();
    assert_eq!((status, code, request_sent), (ErrorStatus::Refused, Code::PolicyRefused, Some(false)));
    Ok(())
}

#[test]
fn each_built_in_worker_with_the_settings_of_the_command() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let paths = Paths::resolve(Some(folder.path().join("config.toml")), Some(folder.path().join("state")))?;
    let workers: [Arc<dyn Worker>; 4] = [
        Arc::new(Excerpt::default()),
        Arc::new(OpenAi::at("http://localhost:11434/v1", "small")),
        Arc::new(CodeBuddy::default().one_shot()),
        Arc::new(Mock::default()),
    ];
    for worker in workers {
        let settings = SettingsFile::read(&paths.config)?.settings()?;
        let delegate = Delegate::builder(worker).paths(paths.clone()).settings(settings).build()?;
        assert_eq!(delegate.settings().daily_call_limit, 200);
    }
    let settings = WorkerSettings { path: Some(folder.path().join("absent.so")), ..WorkerSettings::default() };
    assert!(Plugin::load("mine", &settings).is_err());
    Ok(())
}
