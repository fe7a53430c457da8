//! The worker: one request, which is repeated only if the server turned it away unanswered.

use std::time::Duration;

use delegate_core::chat::{SYSTEM_PROMPT, read_reply, write_prompt};
use delegate_core::{Assignment, Code, Draft, Profile, Worker, WorkerError, async_trait};
use serde_json::json;

use crate::OpenAiSettings;
use crate::completion::Completion;
use crate::context::Context;
use crate::endpoint::Endpoint;
use crate::key::{Key, KeySource};
use crate::rejection::Rejection;
use crate::transport::{Response, Transport};

/// How often one model's `Retry-After` is waited out.
const MAX_WAITS: usize = 3;

/// A wait must leave at least this for the answer.
const TIME_TO_ANSWER: Duration = Duration::from_secs(1);

/// The longest wait when the call has no deadline.
const MAX_WAIT: Duration = Duration::from_secs(60);

/// Asks a chat model over HTTP.
///
/// Making one does no I/O and cannot fail: [`Worker::check`] says what is wrong with its settings.
/// Connections are opened on first use and then reused.
#[derive(Debug)]
pub struct OpenAi {
    profile: Profile,
    endpoint: Result<Endpoint, &'static str>,
    fallback_model: Option<String>,
    key: KeySource,
    transport: Transport,
}

/// Settings that have passed their check.
struct Ready<'a> {
    endpoint: &'a Endpoint,
    model: &'a str,
    key: Option<Key>,
}

impl OpenAi {
    /// The worker that `[workers.NAME]` describes.
    pub fn new(name: &str, settings: &OpenAiSettings) -> Self {
        let given = |text: &Option<String>| Some(text.as_ref()?.trim().to_owned()).filter(|text| !text.is_empty());
        let endpoint = given(&settings.base_url).map_or(Err("is not set"), |url| Endpoint::parse(&url));
        let profile = Profile {
            model: given(&settings.model),
            identity: endpoint.as_ref().map(Endpoint::to_string).unwrap_or_default(),
            part_chars: settings.part_chars,
            concurrency: settings.concurrency,
            ..Profile::new(name)
        };
        let key = given(&settings.api_key_env).map_or(KeySource::None, KeySource::Variable);
        let worker = Self { profile, endpoint, fallback_model: None, key, transport: Transport::default() };
        given(&settings.fallback_model).into_iter().fold(worker, Self::fallback_model)
    }

    /// A worker named `openai` that asks `model` at `base_url`, which usually ends in `/v1`.
    pub fn at(base_url: impl Into<String>, model: impl Into<String>) -> Self {
        let (base_url, model) = (Some(base_url.into()), Some(model.into()));
        Self::new("openai", &OpenAiSettings { base_url, model, ..OpenAiSettings::default() })
    }

    /// Takes the key from this environment variable.
    #[must_use]
    pub fn api_key_env(mut self, variable: impl Into<String>) -> Self {
        self.key = KeySource::Variable(variable.into());
        self
    }

    /// Uses this key, for a program that keeps its secrets elsewhere than in the environment.
    #[must_use]
    pub fn api_key(mut self, key: &str) -> Self {
        self.key = KeySource::Given(Key::new(key));
        self
    }

    /// Asks this model when the first is unknown, rate-limited or overloaded.
    #[must_use]
    pub fn fallback_model(mut self, model: impl Into<String>) -> Self {
        let model = model.into();
        self.profile.identity = format!("{}, else {model}", self.profile.identity);
        self.fallback_model = Some(model);
        self
    }

    fn ready(&self) -> Result<Ready<'_>, WorkerError> {
        let invalid = |key: &str, problem: &str, action: &str| {
            let setting = format!("workers.{}.{key}", self.profile.name);
            let error = WorkerError::new(Code::InvalidSettings, format!("{setting} {problem}."));
            error.action(format!("Set {setting} to {action}.")).sent(false)
        };
        let endpoint = self.endpoint.as_ref();
        let endpoint = endpoint.map_err(|problem| {
            invalid("base_url", problem, "the server's address, such as http://localhost:11434/v1")
        })?;
        let model = self.profile.model.as_deref();
        let model = model.ok_or_else(|| invalid("model", "is not set", "the name of a model that the server has"))?;
        if !matches!(self.key, KeySource::None) && !endpoint.keeps_secrets() {
            let problem = "is plain HTTP to another machine, so the key would travel unencrypted";
            return Err(invalid("base_url", problem, "an https:// address, or remove api_key_env"));
        }
        Ok(Ready { endpoint, model, key: self.key.read()? })
    }

    /// Asks one model, waiting as the server says while the deadline allows it.
    async fn ask(
        &self,
        ready: &Ready<'_>,
        model: &str,
        prompt: &str,
        assignment: &Assignment,
    ) -> Result<Response, WorkerError> {
        // No temperature, token limit or reply format: for each, some server or model refuses the request.
        let messages = json!([{"role": "system", "content": SYSTEM_PROMPT}, {"role": "user", "content": prompt}]);
        let body = json!({"model": model, "messages": messages, "stream": false});
        let mut waits = 0;
        loop {
            let response = self.transport.post(ready.endpoint, ready.key.as_ref(), body.to_string()).await?;
            let longest = assignment.time_left().map_or(MAX_WAIT, |left| left.saturating_sub(TIME_TO_ANSWER));
            match Rejection::of(&response).and_then(|rejection| rejection.wait()) {
                Some(wait) if wait <= longest && waits < MAX_WAITS => tokio::time::sleep(wait).await,
                _ => return Ok(response),
            }
            waits += 1;
        }
    }
}

#[async_trait]
impl Worker for OpenAi {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    async fn check(&self) -> Result<(), WorkerError> {
        self.ready().map(drop)
    }

    async fn work(&self, assignment: &Assignment) -> Result<Draft, WorkerError> {
        let ready = self.ready()?;
        let prompt = write_prompt(assignment);
        let mut model = ready.model;
        let mut response = self.ask(&ready, model, &prompt, assignment).await?;
        if let Some(fallback) = &self.fallback_model
            && Rejection::of(&response).is_some_and(|rejection| rejection.model_is_unavailable())
        {
            model = fallback;
            response = self.ask(&ready, model, &prompt, assignment).await.map_err(|error| error.sent(true))?;
        }
        let context = Context { worker: &self.profile.name, prompt: &prompt };
        if let Some(rejection) = Rejection::of(&response) {
            return Err(rejection.explain(ready.endpoint, model, &self.key, &context).sent(true));
        }
        let completion = Completion::of(&response.body).map_err(|error| error.sent(true))?;
        let usage = completion.usage();
        let draft = context
            .check_all_was_read(completion.tokens_read())
            .and_then(|()| completion.text(context.worker))
            .and_then(|text| read_reply(assignment, &text))
            .map_err(|error| error.sent(true).usage(usage))?;
        Ok(Draft { model: Some(completion.model().unwrap_or_else(|| model.to_owned())), usage, ..draft })
    }
}
