//! The command line.

use std::path::PathBuf;

use clap::{Parser, Subcommand};
use delegate_core::Result;

use crate::commands::{
    agent, apply, bench, board, cache, completions, config, doctor, hook, install, mcp, memory, plan, result, roots,
    run, self_test, status, text, ui, usage,
};
use crate::context::Context;
use crate::output::Exit;

/// Hand bounded text work to a cheap worker, and get back a small answer whose quotes are checked.
#[derive(Parser)]
#[command(name = "delegate", bin_name = "delegate", version)]
#[command(after_help = "Exit codes: 0 done, 1 failed, 2 wrong usage, 3 refused (nothing was sent), 4 partial.")]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Print JSON for a program
    #[arg(long, global = true, help_heading = "Common options")]
    pub json: bool,
    /// The settings file [default: $DELEGATE_CONFIG, else ~/.delegate/config.toml]
    #[arg(long, global = true, value_name = "FILE", help_heading = "Common options")]
    pub config: Option<PathBuf>,
    /// The state folder [default: $DELEGATE_STATE_DIR, else ~/.delegate/state]
    #[arg(long, global = true, value_name = "DIR", help_heading = "Common options")]
    pub state_dir: Option<PathBuf>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a task over files, folders, globs or text
    Run(Box<run::Args>),
    /// Say whether a task would be accepted, without reading any file
    Plan(plan::Args),
    /// Print a stored result whole, or export its items
    Result(result::Args),
    /// Print a file as a worker would be given it: extracted and masked
    Text(text::Args),
    /// Let CodeBuddy do a whole job with tools, in a root that grants it
    Agent(agent::Args),
    /// Apply an agent task's patch, whole or not at all
    Apply(apply::Args),
    /// Show the paths, roots, workers and remaining budget
    Status,
    /// Check the set-up, and say how to mend each problem
    Doctor(doctor::Args),
    /// Try the safety rules on temporary files with a mock worker
    SelfTest,
    /// Show worker calls, tokens and cache hits by day
    Usage(usage::Args),
    /// Delete cached answers and stored results
    #[command(subcommand)]
    Cache(cache::Args),
    /// Show or change the settings
    #[command(subcommand)]
    Config(config::Args),
    /// Choose the folders whose files may be sent
    #[command(subcommand)]
    Roots(roots::Args),
    #[command(flatten)]
    Memory(memory::Args),
    /// Share tasks between a lead and its sub-agents, and run those that carry a delegation
    Board(Box<board::Args>),
    /// Serve the page with the runs and their evidence, the board and the usage
    Ui(ui::Args),
    /// Serve the tools to an MCP host
    Mcp(mcp::Args),
    /// Connect the agents on this computer
    Install(install::Args),
    /// Take back what install added
    Uninstall(install::Scope),
    /// Answer an agent's hook, whose event comes on standard input
    #[command(subcommand)]
    Hook(hook::Args),
    /// Measure whether delegating pays, in a paired experiment
    #[command(subcommand)]
    Bench(bench::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
}

impl Command {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Self::Run(args) => run::run(*args, context).await,
            Self::Plan(args) => plan::run(args, context).await,
            Self::Result(args) => result::run(args, context).await,
            Self::Text(args) => text::run(args, context),
            Self::Agent(args) => agent::run(args, context).await,
            Self::Apply(args) => apply::run(args, context).await,
            Self::Status => status::run(context).await,
            Self::Doctor(args) => doctor::run(args, context).await,
            Self::SelfTest => self_test::run(context).await,
            Self::Usage(args) => usage::run(args, context),
            Self::Cache(args) => cache::run(args, context),
            Self::Config(args) => config::run(args, context),
            Self::Roots(args) => roots::run(args, context),
            Self::Memory(args) => memory::run(args, context),
            Self::Board(args) => board::run(*args, context).await,
            Self::Ui(args) => ui::run(args, context).await,
            Self::Mcp(args) => mcp::run(args, context).await,
            Self::Install(args) => install::install(args, context).await,
            Self::Uninstall(scope) => install::uninstall(scope, context).await,
            Self::Hook(args) => hook::run(args, context),
            Self::Bench(args) => bench::run(args, context).await,
            Self::Completions(args) => completions::run(args, context),
        }
    }
}
