//! `delegate install` and `delegate uninstall`.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use delegate_core::display::one_line;
use delegate_core::{Code, Error, Result};
use delegate_hosts::{FileChange, HOSTS, Host, HostReport, Machine, Plan};
use serde::Serialize;

use super::no_model;
use crate::context::Context;
use crate::hosts::{self, FoundWorker};
use crate::interrupt::uninterrupted;
use crate::output::Exit;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scope: Scope,
    /// Also add the hooks, such as the read guard
    #[arg(long)]
    hooks: bool,
}

#[derive(clap::Args)]
pub struct Scope {
    /// The agents [default: all that are found]
    #[arg(value_name = "HOST", ignore_case = true, value_parser = host_parser())]
    hosts: Vec<&'static Host>,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

fn host_parser() -> impl TypedValueParser<Value = &'static Host> {
    PossibleValuesParser::new(HOSTS.iter().map(|host| host.name)).try_map(|name| Host::named(&name).ok_or("unknown"))
}

#[derive(Serialize)]
struct Report {
    dry_run: bool,
    hosts: Vec<HostReport>,
    changes: Vec<FileChange>,
    #[serde(skip_serializing_if = "Option::is_none")]
    worker: Option<FoundWorker>,
}

pub async fn install(args: Args, context: &Context) -> Result<Exit> {
    let machine = Machine::current()?;
    let chosen = args.scope.chosen(&machine);
    if chosen.is_empty() {
        let names: Vec<_> = HOSTS.iter().map(|host| host.name).collect();
        let action = format!("Name yours, as in `delegate install codex`. The names are {}.", names.join(", "));
        return Err(Error::refused(Code::NotFound, "No agent was found in the home folder or on PATH.", action));
    }
    if !args.scope.dry_run {
        no_model::offer_codex(context).await?;
    }
    let setup = hosts::setup(&machine, context, args.hooks)?;
    let mut report = args.scope.carry_out(delegate_hosts::install(&machine, &chosen, &setup)?, context).await?;
    // Read again, because the worker's paths may just have been recorded.
    let settings = context.settings()?;
    report.worker = Some(FoundWorker::of(&settings, no_model::advice(&settings, context).await).await);
    let next = match setup.settings.allowed_roots.is_empty() {
        true => format!("No folder is allowed yet. Allow a project with: {}\n", context.paths.command("roots add DIR")),
        false => String::new(),
    };
    context.printer.show(&report, || report.text(["connected", "would be connected", "already connected"]) + &next)
}

pub async fn uninstall(scope: Scope, context: &Context) -> Result<Exit> {
    let machine = Machine::current()?;
    let report = scope.carry_out(delegate_hosts::uninstall(&machine, &scope.chosen(&machine))?, context).await?;
    context.printer.show(&report, || match report.hosts.is_empty() {
        true => "No agent was found, so there is nothing to remove.\n".to_owned(),
        false => report.text(["disconnected", "would be disconnected", "nothing to remove"]),
    })
}

impl Scope {
    fn chosen(&self, machine: &Machine) -> Vec<&'static Host> {
        let is_chosen = |host: &&Host| match self.hosts.is_empty() {
            true => host.is_installed(machine),
            false => self.hosts.iter().any(|named| named.name == host.name),
        };
        HOSTS.iter().filter(is_chosen).collect()
    }

    async fn carry_out(&self, plan: Plan<'_>, context: &Context) -> Result<Report> {
        let changes = plan.changes();
        let hosts =
            if self.dry_run { plan.hosts } else { uninterrupted(|| plan.apply(&context.paths.state_dir)).await? };
        Ok(Report { dry_run: self.dry_run, hosts, changes, worker: None })
    }
}

impl Report {
    fn text(&self, [done, planned, unchanged]: [&str; 3]) -> String {
        let mut text: String = self.changes.iter().filter(|_| self.dry_run).map(|change| &*change.diff).collect();
        for host in &self.hosts {
            let state = match (host.changed, self.dry_run) {
                (true, false) => done,
                (true, true) => planned,
                (false, _) => unchanged,
            };
            text += &format!("{}: {state} ({})\n", host.title, one_line(&host.file.to_string_lossy()));
            text.extend(host.notes.iter().map(|note| format!("  {}\n", one_line(note))));
        }
        text.extend(self.worker.as_ref().map(FoundWorker::text));
        if self.dry_run {
            text += "This was a dry run: nothing was changed.\n";
        } else if !self.changes.is_empty() {
            text += "Restart any agent that is running.\n";
        }
        text
    }
}
