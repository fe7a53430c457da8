//! `delegate status`.

use delegate_core::{Result, report};

use crate::context::{Context, WorkerChoice};
use crate::output::Exit;
use crate::workers;

pub async fn run(context: &Context) -> Result<Exit> {
    let status = workers::status(&context.delegate(&WorkerChoice::default(), &[]).await?).await?;
    context.printer.show(&status, || report::status(&status, report::WHOLE))
}
