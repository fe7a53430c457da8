//! `delegate usage`.

use delegate_core::{Result, report};

use crate::context::Context;
use crate::output::Exit;

#[derive(clap::Args)]
pub struct Args {
    /// How many days to cover, today included
    #[arg(long, default_value_t = 7, value_parser = clap::value_parser!(u32).range(1..=36_500))]
    days: u32,
}

pub fn run(args: Args, context: &Context) -> Result<Exit> {
    let usage = context.store()?.usage(args.days)?;
    context.printer.show(&usage, || report::usage(&usage, report::WHOLE))
}
