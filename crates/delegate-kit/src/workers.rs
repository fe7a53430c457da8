//! Builds workers from the settings. Only this module knows every backend.

use std::sync::Arc;

use delegate_backend_excerpt::Excerpt;
use delegate_core::settings::{Backend, Known, suggestion};
use delegate_core::{Builder, Code, Delegate, Error, Result, Settings, Worker};

/// Every type of worker in this build. [`Choice::named`] has an arm for each.
pub const BACKENDS: &[Backend] = &[
    #[cfg(feature = "codebuddy")]
    delegate_backend_codebuddy::BACKEND,
    #[cfg(feature = "codex")]
    delegate_backend_codex::BACKEND,
    #[cfg(feature = "claude")]
    delegate_backend_claude::BACKEND,
    #[cfg(feature = "openai")]
    delegate_backend_openai::BACKEND,
    #[cfg(feature = "plugin")]
    delegate_backend_plugin::BACKEND,
    Backend { name: "excerpt", is_built_in: true, keys: None },
    #[cfg(feature = "mock")]
    delegate_backend_mock::BACKEND,
];

/// What a program wants of its worker, where that differs from the settings.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Choice {
    /// The worker's name.
    pub worker: Option<String>,
    /// The model that it asks. The workers that it escalates to keep their own.
    pub model: Option<String>,
    /// Whether the program ends after one task, so that keeping a process warm is no use.
    pub is_one_shot: bool,
}

impl Choice {
    /// A pipeline with these settings, the chosen worker, and the workers that it escalates to.
    pub async fn builder(&self, settings: Settings) -> Result<Builder> {
        let name = self.name(&settings);
        let mut builder = Delegate::builder(self.named(name, &settings).await?);
        let next = Self { model: None, ..self.clone() };
        for name in settings.escalation_from(name)? {
            builder = builder.escalate_to(next.named(name, &settings).await?);
        }
        #[cfg(feature = "documents")]
        let builder = builder.reader(delegate_documents::Documents);
        Ok(builder.settings(settings))
    }

    /// The chosen worker alone.
    pub async fn worker(&self, settings: &Settings) -> Result<Arc<dyn Worker>> {
        self.named(self.name(settings), settings).await
    }

    /// Whether the chosen worker has a model, or only picks excerpts. It starts and loads nothing.
    pub fn has_model(&self, settings: &Settings) -> bool {
        let name = self.name(settings);
        settings.worker_settings(name).backend_of(name) != "excerpt"
    }

    /// The name of the chosen worker, which is never `auto`.
    pub fn name<'a>(&'a self, settings: &'a Settings) -> &'a str {
        match self.worker.as_deref().unwrap_or(&settings.worker) {
            #[cfg(feature = "codebuddy")]
            "auto" if has_codebuddy(settings) => "codebuddy",
            "auto" => "excerpt",
            name => name,
        }
    }

    /// The worker of this name, whichever is chosen.
    pub async fn named(&self, name: &str, settings: &Settings) -> Result<Arc<dyn Worker>> {
        let mut own = settings.worker_settings(name);
        own.model = self.model.clone().or(own.model);
        Ok(match own.backend_of(name) {
            #[cfg(feature = "codebuddy")]
            "codebuddy" => {
                let worker = delegate_backend_codebuddy::CodeBuddy::new(name, &own.read(name)?);
                Arc::new(if self.is_one_shot { worker.one_shot() } else { worker })
            }
            #[cfg(feature = "codex")]
            "codex" => Arc::new(delegate_backend_codex::Codex::new(name, &own.read(name)?)),
            #[cfg(feature = "claude")]
            "claude" => {
                let worker = delegate_backend_claude::Claude::new(name, &own.read(name)?);
                Arc::new(if self.is_one_shot { worker.one_shot() } else { worker })
            }
            "excerpt" => Arc::new(Excerpt::new(settings.reply_bytes)),
            #[cfg(feature = "mock")]
            "mock" => Arc::new(delegate_backend_mock::Mock::new(name, &own.read(name)?)?),
            #[cfg(feature = "openai")]
            "openai" => Arc::new(delegate_backend_openai::OpenAi::new(name, &own.read(name)?)),
            #[cfg(feature = "plugin")]
            "plugin" if own.backend.is_some() => Arc::new(load_plugin(name, own).await?),
            _ => return Err(unknown(name, settings)),
        })
    }
}

#[cfg(feature = "codebuddy")]
fn has_codebuddy(settings: &Settings) -> bool {
    let table = settings.worker_settings("codebuddy");
    let Ok(own) = table.read("codebuddy") else { return false };
    // A user who has named a command means CodeBuddy, and should hear if it is missing.
    table.own.contains_key("command")
        || delegate_backend_codebuddy::CodeBuddy::new("codebuddy", &own).installation().is_ok()
}

/// A plugin may take any time to open, which must not stop a server from answering.
#[cfg(feature = "plugin")]
async fn load_plugin(
    name: &str,
    settings: delegate_core::settings::WorkerSettings,
) -> Result<delegate_backend_plugin::Plugin> {
    use delegate_core::WorkerError;

    let (patience, owned_name) = (std::time::Duration::from_secs(30), name.to_owned());
    let loading = tokio::task::spawn_blocking(move || delegate_backend_plugin::Plugin::load(&owned_name, &settings));
    let too_slow = || format!("The {name} plugin did not open within {} s.", patience.as_secs());
    let loaded = tokio::time::timeout(patience, loading).await.ok().and_then(Result::ok);
    loaded.unwrap_or_else(|| Err(WorkerError::new(Code::Timeout, too_slow()))).map_err(WorkerError::into_refusal)
}

fn unknown(name: &str, settings: &Settings) -> Error {
    let known = Known { backends: BACKENDS, features: &[], toolsets: &[] }.worker_names(settings);
    let message = format!("There is no worker called {name:?}{}", suggestion(name, known));
    let action = "Do the work yourself, or ask the user to correct `worker` or add a [workers.NAME] table.";
    Error::refused(Code::WorkerNotFound, message, action)
}
