//! `delegate status`.

use std::sync::Arc;

use delegate_core::{Result, report};

use crate::context::{Context, WorkerChoice};
use crate::output::Exit;
use crate::workers;

pub async fn run(context: &Context) -> Result<Exit> {
    let built = context.delegate(&WorkerChoice::default(), &[]).await;
    let status = workers::status(built.map(Arc::new), &context.paths).await?;
    context.printer.show(&status, || report::status(&status, report::WHOLE))
}
