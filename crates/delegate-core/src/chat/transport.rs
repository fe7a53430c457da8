//! A worker from nothing but a way to reach a chat model.

use async_trait::async_trait;

use super::prompt::{SYSTEM_PROMPT, write_prompt};
use super::reply::read_reply;
use crate::{Assignment, Draft, Profile, Usage, Worker, WorkerError};

/// Carries one prompt to a chat model, and its reply back. [`Chat`] makes a [`Worker`] of it.
#[async_trait]
pub trait Transport: Send + Sync {
    /// Sends one request, and never repeats one that may have been billed. A reply that was cut or
    /// filtered is an error.
    async fn send(&self, request: Request<'_>) -> Result<Reply, WorkerError>;
}

/// What a chat model is asked.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Request<'a> {
    /// The system prompt.
    pub system: &'a str,
    /// The one user message.
    pub prompt: &'a str,
    /// Whether the reply is to be one JSON object, for a service that can enforce that.
    pub wants_json: bool,
}

/// A chat model's whole reply.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    /// Its text.
    pub text: String,
    /// The model that answered, where that is not the profile's.
    pub model: Option<String>,
    /// What the request used.
    pub usage: Usage,
}

impl From<String> for Reply {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl Reply {
    /// The draft in this reply, with its model and usage.
    pub fn into_draft(self, assignment: &Assignment) -> Result<Draft, WorkerError> {
        let Self { text, model, usage } = self;
        let draft = read_reply(assignment, &text).map_err(|error| error.usage(usage))?;
        Ok(Draft { model, usage, ..draft })
    }
}

/// The worker over a [`Transport`].
#[derive(Clone, Debug)]
pub struct Chat<T> {
    profile: Profile,
    transport: T,
}

impl<T: Transport> Chat<T> {
    /// A worker with this profile.
    pub fn new(profile: Profile, transport: T) -> Self {
        Self { profile, transport }
    }
}

#[async_trait]
impl<T: Transport> Worker for Chat<T> {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    async fn work(&self, assignment: &Assignment) -> Result<Draft, WorkerError> {
        let prompt = write_prompt(assignment);
        let request = Request { system: SYSTEM_PROMPT, prompt: &prompt, wants_json: assignment.wants_json() };
        self.transport.send(request).await?.into_draft(assignment)
    }
}
