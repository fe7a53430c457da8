//! `delegate plan`.

use delegate_core::{Kind, Result, Risk, Task, report};

use crate::context::{Context, WorkerChoice};
use crate::output::Exit;

#[derive(clap::Args)]
pub struct Args {
    /// What to find or do
    instruction: String,
    /// summarize, extract, classify, translate, rewrite or code_draft
    #[arg(long, default_value_t)]
    kind: Kind,
    /// The harm of a wrong answer: low, medium or high
    #[arg(long, default_value_t)]
    risk: Risk,
    #[command(flatten)]
    worker: WorkerChoice,
}

pub async fn run(args: Args, context: &Context) -> Result<Exit> {
    let task = Task::new(args.kind, args.instruction).risk(args.risk);
    let plan = context.delegate(&args.worker, &[]).await?.plan(&task).await?;
    context.printer.show(&plan, || report::plan(&plan))
}
