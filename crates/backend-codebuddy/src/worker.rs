//! The worker: one process and one model request for each call.

use std::sync::Arc;
use std::time::Duration;
use std::{env, fmt, pin};

use delegate_core::chat::{SYSTEM_PROMPT, read_reply, write_prompt};
use delegate_core::{Assignment, Code, Draft, Profile, Worker, WorkerError, async_trait, mask};
use tokio::time::timeout;

use crate::CodeBuddySettings;
use crate::launch::model_name;
use crate::spares::Spares;
use crate::{Answer, Installation, Launch, Process, Reply, without_guards};

/// How long a process has the processor to itself, to get its request out, before spares are started.
const HEAD_START: Duration = Duration::from_millis(500);

/// Asks a model through the CodeBuddy CLI.
///
/// Making one starts nothing and cannot fail: [`Worker::check`] says whether CodeBuddy is installed.
/// From its first call on it keeps a spare process of about 200 MB, until ten minutes pass with no
/// call or it is dropped.
pub struct CodeBuddy {
    profile: Profile,
    settings: CodeBuddySettings,
    spares: Arc<Spares>,
    is_one_shot: bool,
}

impl CodeBuddy {
    /// The worker that `[workers.NAME]` describes.
    pub fn new(name: &str, settings: &CodeBuddySettings) -> Self {
        let service = ["CODEBUDDY_BASE_URL", "CODEBUDDY_INTERNET_ENVIRONMENT"].map(env::var).into_iter().flatten();
        let identity: Vec<_> = service.chain(model_name(&settings.fallback_model).map(str::to_owned)).collect();
        let profile = Profile {
            model: model_name(&settings.model).map(str::to_owned),
            identity: mask(identity.join(" ")).text,
            part_chars: settings.part_chars,
            concurrency: settings.concurrency,
            ..Profile::new(name)
        };
        let spares = Spares::new(Launch::new(settings).args(["--system-prompt", SYSTEM_PROMPT]));
        Self { profile, settings: settings.clone(), spares, is_one_shot: false }
    }

    /// For a program that exits after one task: spares are started only for calls that are known to follow.
    #[must_use]
    pub fn one_shot(mut self) -> Self {
        self.is_one_shot = true;
        self.spares.keep_none_when_idle();
        self
    }

    /// The copy of CodeBuddy that a call would run now.
    pub fn installation(&self) -> Result<Installation, WorkerError> {
        Installation::find(&self.profile.name, &self.settings)
    }

    async fn ask(&self, assignment: &Assignment) -> Result<Reply, WorkerError> {
        let installation = self.installation()?;
        let _running = self.spares.begin_call();
        let mut process = self.spares.take(&installation).await?;
        process.send_prompt(&write_prompt(assignment)).await?;

        let merge_follows = will_be_merged(assignment);
        let reply = {
            let mut reply = pin::pin!(reply_of(&mut process));
            match timeout(HEAD_START, &mut reply).await {
                Ok(reply) => reply?,
                Err(_) => {
                    self.spares.top_up(&installation, merge_follows);
                    reply.await?
                }
            }
        };
        let spares = Arc::downgrade(&self.spares);
        let afterwards = async move {
            spares.upgrade().inspect(|spares| spares.top_up(&installation, merge_follows));
            process.finish().await;
        };
        // A task in the background would not outlast a program that is about to exit.
        if self.is_one_shot {
            afterwards.await;
        } else {
            tokio::spawn(afterwards);
        }
        Ok(reply)
    }
}

async fn reply_of(process: &mut Process) -> Result<Reply, WorkerError> {
    let mut answer = Answer::default();
    loop {
        if let Some(reply) = answer.follow(process.next_event().await?)? {
            return Ok(reply);
        }
    }
}

/// The call that combines the parts' answers is not announced, because it only exists once they have come.
fn will_be_merged(part: &Assignment) -> bool {
    part.is_part
        && part.kind.is_reading()
        && part.schema.is_none()
        && part.labels.is_empty()
        && part.findings.is_empty()
}

#[async_trait]
impl Worker for CodeBuddy {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    async fn check(&self) -> Result<(), WorkerError> {
        self.installation().map(drop)
    }

    fn anticipate(&self, waiting_calls: usize) {
        self.spares.anticipate(waiting_calls);
    }

    async fn work(&self, assignment: &Assignment) -> Result<Draft, WorkerError> {
        let Reply { text, model, usage } = self.ask(assignment).await.inspect_err(|error| {
            // A spare has read the login and the models already, and would not see them mended.
            if matches!(error.code, Code::LoginRequired | Code::ModelNotFound | Code::QuotaExhausted | Code::Network) {
                self.spares.clear();
            }
        })?;
        let draft = read_reply(assignment, &without_guards(&text)).map_err(|error| error.usage(usage))?;
        Ok(Draft { model, usage, ..draft })
    }
}

impl Default for CodeBuddy {
    /// A worker named `codebuddy` that finds the program by itself and asks CodeBuddy's default model.
    fn default() -> Self {
        Self::new("codebuddy", &CodeBuddySettings::default())
    }
}

impl fmt::Debug for CodeBuddy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CodeBuddy").field("profile", &self.profile).finish_non_exhaustive()
    }
}
