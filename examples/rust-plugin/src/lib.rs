//! A plugin that rewrites text with the terms of a glossary.
//!
//! Build it with `cargo build --release -p glossary-plugin`, and name it in the settings:
//!
//! ```toml
//! [workers.glossary]
//! type = "plugin"
//! path = '/full/path/to/libglossary_plugin.so'
//! options = { terms = { launch = "release", "合同" = "协议" } }
//! ```

#![forbid(unsafe_code)]

use std::collections::BTreeMap;
use std::time::Duration;

use delegate_backend_plugin::{Setup, export_worker};
use delegate_core::{Assignment, Code, Draft, Kind, Profile, Usage, Worker, WorkerError, async_trait};
use serde::Deserialize;

export_worker!(Glossary::open);

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Options {
    /// Each term, and what replaces it.
    terms: BTreeMap<String, String>,
    /// Stands in for the time that a service would take.
    delay_ms: u64,
}

struct Glossary {
    profile: Profile,
    options: Options,
}

impl Glossary {
    fn open(setup: Setup) -> Result<Self, WorkerError> {
        let options = setup.parse_options()?;
        let profile = Profile { kinds: vec![Kind::Rewrite], spends_budget: false, ..Profile::new(setup.name) };
        Ok(Self { profile, options })
    }

    /// One pass in which the longest term wins, so that no replacement is replaced again.
    fn rewrite(&self, mut rest: &str) -> String {
        let mut rewritten = String::with_capacity(rest.len());
        while let Some(next) = rest.chars().next() {
            let matches = self.options.terms.iter().filter(|(term, _)| !term.is_empty() && rest.starts_with(*term));
            let kept = &rest[..next.len_utf8()];
            let (old, new) = matches.max_by_key(|(term, _)| term.len()).map_or((kept, kept), |(old, new)| (old, new));
            rewritten.push_str(new);
            rest = &rest[old.len()..];
        }
        rewritten
    }
}

#[async_trait]
impl Worker for Glossary {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    async fn check(&self) -> Result<(), WorkerError> {
        if self.options.terms.is_empty() {
            let action = format!("Add terms to workers.{}.options in the settings.", self.profile.name);
            return Err(WorkerError::new(Code::InvalidSettings, "The glossary is empty.").action(action));
        }
        Ok(())
    }

    async fn work(&self, assignment: &Assignment) -> Result<Draft, WorkerError> {
        // Tokio's timers and I/O work here. If the call is cancelled, this future is dropped.
        tokio::time::sleep(Duration::from_millis(self.options.delay_ms)).await;
        let text: String = assignment.passages.iter().map(|passage| self.rewrite(passage.text())).collect();
        Ok(Draft { usage: Usage::ZERO, ..Draft::answer(text) })
    }
}
