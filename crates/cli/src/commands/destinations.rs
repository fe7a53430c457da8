//! Says where delegated text goes, for a user who is allowing a folder.

use delegate_backend_claude::Claude;
use delegate_backend_codebuddy::CodeBuddy;
use delegate_core::display::one_line;
use delegate_core::{Result, Settings};
use delegate_kit::Choice;
use serde::Serialize;

/// One worker that may be sent text.
#[derive(Serialize)]
pub struct Destination {
    worker: String,
    service: String,
}

/// The chosen worker and those that it escalates to, but for any that sends nothing.
pub fn of(settings: &Settings) -> Result<Vec<Destination>> {
    let choice = Choice::default();
    let chosen = choice.name(settings);
    let mut destinations = Vec::new();
    for name in [chosen].into_iter().chain(settings.escalation_from(chosen)?) {
        let own = settings.worker_settings(name);
        let service = match own.backend_of(name) {
            "codebuddy" => CodeBuddy::new(name, &own.read(name)?).service(),
            "claude" => Claude::service(),
            "codex" => "OpenAI's service, or the provider that you have set in Codex".to_owned(),
            "openai" => own.own.get("base_url").and_then(|url| url.as_str()).unwrap_or("its base_url").to_owned(),
            "plugin" => "wherever its plugin sends it".to_owned(),
            _ => continue,
        };
        destinations.push(Destination { worker: name.to_owned(), service: without_secrets(&service) });
    }
    Ok(destinations)
}

/// Of an address, only the host: its user name, path and query may hold a key.
fn without_secrets(service: &str) -> String {
    match url::Url::parse(service) {
        Ok(address) if address.has_host() => address.origin().ascii_serialization(),
        _ => one_line(service).into(),
    }
}

impl Destination {
    pub fn line(&self) -> String {
        format!("Text that is delegated from it goes to {} (the {} worker).\n", self.service, one_line(&self.worker))
    }
}
