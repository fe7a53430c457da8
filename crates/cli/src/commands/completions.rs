//! `delegate completions`.

use clap::CommandFactory;
use delegate_core::Result;
use serde_json::json;

use crate::args::Cli;
use crate::context::Context;
use crate::output::Exit;

#[derive(clap::Args)]
pub struct Args {
    /// The shell
    shell: clap_complete::Shell,
}

pub fn run(args: Args, context: &Context) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "delegate", &mut script);
    let script = String::from_utf8_lossy(&script);
    context.printer.show(&json!({ "script": script }), || script.to_string())
}
