//! The worker: one request, which is repeated only if the server turned it away, or may have cut it.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use delegate_core::chat::{Reply, SYSTEM_PROMPT, write_prompt};
use delegate_core::{Assignment, Code, Draft, Profile, Usage, Worker, WorkerError, async_trait, mask};
use serde_json::{Map, Value, json};

use crate::OpenAiSettings;
use crate::completion::Completion;
use crate::context::Context;
use crate::endpoint::Endpoint;
use crate::fields::{MAX_REWRITES, Quirks};
use crate::key::{Key, KeySource};
use crate::rejection::Rejection;
use crate::transport::{Response, Transport};
use crate::window::{self, Count, Fit, Window};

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
    /// The user's own fields of the body.
    request: Map<String, Value>,
    /// By model.
    quirks: Mutex<HashMap<String, Quirks>>,
    windows: Mutex<HashMap<String, Window>>,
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
        let mut identity = endpoint.as_ref().map(Endpoint::to_string).unwrap_or_default();
        if !settings.request.is_empty() {
            identity += &mask(format!(" {}", json!(settings.request))).text;
        }
        let profile = Profile {
            model: given(&settings.model),
            identity,
            part_chars: settings.part_chars,
            concurrency: settings.concurrency,
            ..Profile::new(name)
        };
        let key = given(&settings.api_key_env).map_or(KeySource::None, KeySource::Variable);
        let worker = Self {
            profile,
            endpoint,
            fallback_model: None,
            key,
            request: settings.request.clone(),
            quirks: Mutex::default(),
            windows: Mutex::default(),
            transport: Transport::default(),
        };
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

    /// Asks one model, and again without any of our defaults that the server refuses. Gives the last request too.
    async fn ask(
        &self,
        ready: &Ready<'_>,
        model: &str,
        prompt: &str,
        assignment: &Assignment,
    ) -> Result<(Value, Response), WorkerError> {
        let messages = json!([{"role": "system", "content": SYSTEM_PROMPT}, {"role": "user", "content": prompt}]);
        let known = lock(&self.quirks).get(model).cloned().unwrap_or_default();
        let mut quirks = known.clone();
        let mut rewrites = 0;
        loop {
            let defaults = quirks.defaults(ready.endpoint, model, assignment, &self.request);
            let mut body = json!({"model": model, "messages": messages, "stream": false});
            for (field, value) in self.request.iter().chain(&defaults).filter(|(_, value)| !value.is_null()) {
                body[field] = value.clone();
            }
            let response = self.transport.post(ready.endpoint, ready.key.as_ref(), body.to_string()).await?;
            let Some(rejection) = Rejection::of(&response) else {
                // Only an answer shows that the fields were what was wrong.
                let lasting = quirks.lasting();
                if lasting != known {
                    lock(&self.quirks).insert(model.to_owned(), lasting);
                }
                return Ok((body, response));
            };
            if rewrites == MAX_REWRITES || !quirks.learn(&rejection, &defaults) {
                return Ok((body, response));
            }
            rewrites += 1;
        }
    }

    /// Whether the server read all of a request's prompt, going by its `count`. What a test uses is added to `usage`.
    async fn was_read_whole(
        &self,
        ready: &Ready<'_>,
        request: Value,
        count: Count,
        context: &Context<'_>,
        usage: &mut Usage,
    ) -> bool {
        let (model, fewest_tokens) = (request["model"].to_string(), context.fewest_tokens());
        let fit = lock(&self.windows).entry(model.clone()).or_default().judge(count, context, fewest_tokens);
        if fit == Fit::InDoubt {
            let test = self.transport.post(ready.endpoint, ready.key.as_ref(), window::padded(request).to_string());
            // With no answer the doubt stays, and halving is the safe course.
            let Ok(response) = test.await else { return false };
            if let Some(rejection) = Rejection::of(&response) {
                // A server that refuses a long prompt does not cut one.
                return rejection.code() == Code::ContextTooSmall;
            }
            let Ok(completion) = Completion::of(&response.body) else { return false };
            *usage = usage.plus(completion.usage());
            if completion.count().is_some_and(|padded| padded.has_grown_from(count)) {
                return true;
            }
            lock(&self.windows).entry(model).or_default().note_cut(count);
        }
        fit == Fit::Whole
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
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
        let (mut request, mut response) = self.ask(&ready, model, &prompt, assignment).await?;
        if let Some(fallback) = &self.fallback_model
            && Rejection::of(&response).is_some_and(|rejection| rejection.model_is_unavailable())
        {
            model = fallback;
            (request, response) =
                self.ask(&ready, model, &prompt, assignment).await.map_err(|error| error.sent(true))?;
        }
        let context = Context { worker: &self.profile.name, prompt: &prompt };
        if let Some(rejection) = Rejection::of(&response) {
            return Err(rejection.explain(ready.endpoint, model, &self.key, &context));
        }
        let completion = Completion::of(&response.body).map_err(|error| error.sent(true))?;
        let (model, mut usage) = (completion.model().or_else(|| Some(model.to_owned())), completion.usage());
        if let Some(count) = completion.count()
            && !self.was_read_whole(&ready, request, count, &context, &mut usage).await
        {
            return Err(context.was_cut(count.least).sent(true).usage(usage));
        }
        completion
            .text(context.worker)
            .and_then(|text| Reply { text, model, usage }.into_draft(assignment))
            .map_err(|error| error.sent(true).usage(usage))
    }
}
