//! What `install` and `doctor` do for a user who has set up no model.

use std::io::{self, IsTerminal};

use delegate_backend_codex::{CLI, Codex};
use delegate_core::{Result, Settings};
use delegate_kit::Choice;

use crate::context::Context;

/// Whether the user has chosen no worker, and `auto` has found no model.
async fn has_no_model(settings: &Settings) -> bool {
    settings.worker == "auto"
        && Choice::default().worker(settings).await.is_ok_and(|worker| worker.profile().excerpts_only)
}

fn has_codex(settings: &Settings) -> bool {
    let own = settings.worker_settings("codex").read("codex");
    own.is_ok_and(|own| Codex::new("codex", &own).executable().is_ok())
}

/// Asks a person at a terminal whether Codex is to be the worker. Only a yes changes the settings.
pub async fn offer_codex(context: &Context) -> Result<()> {
    let Ok(settings) = context.settings() else { return Ok(()) };
    let can_ask = io::stdin().is_terminal() && io::stderr().is_terminal() && !context.printer.json;
    if !can_ask || !has_no_model(&settings).await || !has_codex(&settings) {
        return Ok(());
    }
    let question = "No model is set up, so delegate can only find passages. \
         Codex is installed, and can read for it on its\n\
         cheapest model. The text that you delegate would go to Codex's service, and count against your plan.\n\
         Use Codex as the worker?";
    if context.printer.confirm(question) {
        let mut file = context.settings_file()?;
        file.set("worker", "codex")?;
        file.save()?;
    }
    Ok(())
}

/// Says how to set up a model, if the user has none.
pub async fn advice(settings: &Settings, context: &Context) -> Option<String> {
    if !has_no_model(settings).await {
        return None;
    }
    let command = context.paths.command("config set worker codex");
    Some(if has_codex(settings) {
        format!("To send tasks to Codex's cheapest model, on your own plan, run: {command}")
    } else {
        let install = CLI.install_command();
        format!("For a model, install CodeBuddy, name an endpoint, or install Codex (`{install}`) and run: {command}")
    })
}
