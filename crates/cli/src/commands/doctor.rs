//! `delegate doctor`.

use std::path::PathBuf;

use delegate_core::display::shell_word;
use delegate_core::sandbox::check_root;
use delegate_core::{Delegate, Kind, Result, Settings, Task};

use super::checks::{self, Check};
use super::{host_checks, no_model};
use crate::context::{Context, WorkerChoice};
use crate::interrupt::unless_interrupted;
use crate::output::Exit;

#[derive(clap::Args)]
pub struct Args {
    /// Also send one tiny task, which checks the login and spends a call
    #[arg(long)]
    live: bool,
    #[command(flatten)]
    worker: WorkerChoice,
}

pub async fn run(args: Args, context: &Context) -> Result<Exit> {
    let is_chosen_by_flag = args.worker.worker.is_some();
    if !is_chosen_by_flag {
        no_model::offer_codex(context).await?;
    }
    let paths = &context.paths;
    let settings = context.settings();
    let absent = if paths.config.exists() { "" } else { " (not there yet, so the defaults apply)" };
    let store = context.store().and_then(|store| store.check_writable());
    let mut checks = vec![
        Check::of("settings", settings.clone().map(|_| format!("{}{absent}", paths.config.display()))),
        Check::of("store", store.clone().map(|()| format!("{} is writable", paths.state_dir.display()))),
    ];
    if let (Ok(settings), Ok(())) = (settings, store) {
        checks.extend(roots(&settings, context));
        match context.delegate(&args.worker, &[]).await {
            Ok(delegate) => checks.extend(worker(&delegate, args.live).await?),
            Err(error) => checks.push(Check::of("worker", Err(error))),
        }
        if let Some(advice) = no_model::advice(&settings, context).await.filter(|_| !is_chosen_by_flag) {
            checks.push(Check::warning("model", "none is set up, so tasks only find passages", advice));
        }
        checks.extend(host_checks::hosts(context).await.unwrap_or_else(|error| vec![Check::of("hosts", Err(error))]));
    }
    checks::print(&checks, context.printer)
}

fn roots(settings: &Settings, context: &Context) -> Vec<Check> {
    if settings.allowed_roots.is_empty() {
        return vec![Check::warning("roots", "no folder is allowed yet", context.paths.command("roots add DIR"))];
    }
    let check = |root: &PathBuf| match check_root(root) {
        Ok(_) => Check::of("root", Ok(root.display().to_string())),
        Err(error) => {
            let remove = format!("roots remove {}", shell_word(root));
            Check::warning("root", error.message, context.paths.command(&remove))
        }
    };
    settings.allowed_roots.iter().map(check).collect()
}

async fn worker(delegate: &Delegate, live: bool) -> Result<Vec<Check>> {
    let status = delegate.status().await?;
    let (readiness, budget) = (status.readiness, status.budget);
    let login = if delegate.profile().spends_budget && !live { "; its login is unchecked (use --live)" } else { "" };
    let model = readiness.model.map(|model| format!(", on {model}")).unwrap_or_default();
    let ready = format!("{} is ready{model}{login}", readiness.worker);
    let mut checks = vec![Check::of("worker", readiness.problem.map_or(Ok(ready), Err))];
    checks.extend(host_checks::worker_version(delegate));
    for next in delegate.next_workers().await {
        checks.push(match next.problem {
            Some(problem) => Check::warning(
                "escalation",
                format!("{} is not ready. {}", next.worker, problem.message),
                problem.action,
            ),
            None => Check::of("escalation", Ok(format!("{} is ready", next.worker))),
        });
    }
    checks.push(match budget.remaining {
        0 => Check::warning(
            "budget",
            format!("all {} calls of today are used", budget.limit),
            "Wait, or raise daily_call_limit.",
        ),
        left => Check::of("budget", Ok(format!("{left} of {} calls left today", budget.limit))),
    });
    if live && readiness.ready {
        let mut task = Task::new(Kind::Extract, "What colour is the door?").text("The door is green.");
        task.no_cache = true;
        checks.push(match unless_interrupted(delegate.run(&task)).await {
            Ok(outcome) if !outcome.evidence.is_empty() => {
                Check::of("live task", Ok("answered with a verified quote".to_owned()))
            }
            Ok(_) => {
                Check::warning("live task", "the worker answered, but missed an easy fact", "Choose a stronger model.")
            }
            Err(error) => Check::of("live task", Err(error)),
        });
    }
    Ok(checks)
}
