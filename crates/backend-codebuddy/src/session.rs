//! A process for one text answer, started again if its first start shows that it needs other arguments.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use delegate_core::WorkerError;
use delegate_core::chat::Reply;
use delegate_process::Session;

use crate::models::{USUAL_MODEL, cheap_model};
use crate::{Answer, Installation, Launch, Process, without_guards};

/// A process ends long before V8's optimising compilers have paid for themselves, and
/// collecting garbage while its heap first grows only slows its start.
const NODE_FLAGS: &[&str] = &["--no-opt", "--no-maglev", "--initial-old-space-size=200"];

/// How one worker starts its processes, with what earlier starts have shown.
#[derive(Debug, Default)]
pub(crate) struct Recipe {
    pub launch: Launch,
    /// Whether Node.js has refused one of [`NODE_FLAGS`], as version 18 does.
    pub node_refuses_flags: AtomicBool,
    /// The cheap model of an edition that lacks the usual one.
    pub other_model: OnceLock<String>,
}

#[derive(Clone)]
pub(crate) struct Start {
    pub installation: Installation,
    pub recipe: Arc<Recipe>,
}

impl PartialEq for Start {
    fn eq(&self, other: &Self) -> bool {
        self.installation == other.installation
    }
}

pub(crate) struct TextSession {
    start: Start,
    process: Process,
    /// Whether it was given the usual model, which its edition may not have.
    has_guessed_model: bool,
}

impl TextSession {
    async fn restart(&mut self) -> Result<(), WorkerError> {
        *self = Self::spawn(&self.start)?;
        self.process.ready().await
    }
}

impl Session for TextSession {
    type Launch = Start;

    fn spawn(start: &Start) -> Result<Self, WorkerError> {
        let Start { installation, recipe } = start;
        let is_plain = installation.runs_on_the_app() || recipe.node_refuses_flags.load(Ordering::Relaxed);
        let launch = match recipe.other_model.get() {
            Some(model) => recipe.launch.clone().model(model),
            None => recipe.launch.clone(),
        };
        let process = launch.spawn_with(installation, if is_plain { &[] } else { NODE_FLAGS })?;
        Ok(Self { start: start.clone(), process, has_guessed_model: !launch.names_a_model() })
    }

    async fn ready(&mut self) -> Result<(), WorkerError> {
        match self.process.ready().await {
            Err(_) if self.process.child.complained_of("bad option") => {
                self.start.recipe.node_refuses_flags.store(true, Ordering::Relaxed);
                self.restart().await?;
            }
            readiness => readiness?,
        }
        if self.has_guessed_model {
            let model = cheap_model(&self.process.models)?;
            if model != USUAL_MODEL {
                self.start.recipe.other_model.get_or_init(|| model.to_owned());
                self.restart().await?;
            }
        }
        Ok(())
    }

    async fn ask(&mut self, prompt: &str) -> Result<Reply, WorkerError> {
        self.process.send_prompt(prompt).await?;
        let mut answer = Answer::default();
        loop {
            if let Some(mut reply) = answer.follow(self.process.next_event().await?)? {
                reply.text = without_guards(&reply.text);
                return Ok(reply);
            }
        }
    }

    async fn finish(self) {
        self.process.child.finish().await;
    }
}
