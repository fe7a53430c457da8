//! The `delegate` command. It parses, wires and prints; the rules live in `delegate-core`.
//!
//! `args` has the command line, `commands` one module for each command, and `context` what they
//! all share.

mod args;
mod commands;
mod context;
mod hints;
mod hosts;
mod interrupt;
mod live_settings;
mod output;
mod piped;
mod save;
mod settings;
mod workers;

use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use delegate_core::{Code, Error, Paths, Result};

use crate::args::Cli;
use crate::context::Context;
use crate::output::{Exit, Printer};

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    delegate_kit::documents::contain();
    let exit = match Cli::try_parse() {
        Ok(cli) => {
            let printer = Printer { json: cli.json };
            run(cli, printer).unwrap_or_else(|error| printer.error(&error))
        }
        Err(error) => Printer::wrong_usage(&error),
    };
    // A host throws the user's prompt away, or blocks the tool call, if its hook exits with 2.
    if commands::hook::is_running() { Exit::Done } else { exit }.into()
}

fn run(cli: Cli, printer: Printer) -> Result<Exit> {
    let context = Context { paths: Paths::resolve(cli.config, cli.state_dir)?, printer };
    delegate_agent::sweep(&context.paths.state_dir);
    for told in delegate_writer::recover(&context.paths.state_dir) {
        printer.aside(&format!("{told}\n"));
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime
        .map_err(|error| Error::failed(Code::Io, format!("delegate could not start: {error}."), "Try again."))?;
    let exit = runtime.block_on(cli.command.run(&context));
    // This drops every task, and so stops every worker, without waiting for a blocked read of stdin.
    runtime.shutdown_timeout(Duration::from_millis(100));
    if !commands::hook::is_running() {
        delegate_core::store::finish_background(Duration::from_secs(2));
    }
    exit.map_err(|error| hints::worded(error, &context.paths))
}
