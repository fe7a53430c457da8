//! `delegate status`.

use std::sync::Arc;

use delegate_core::{Result, report};

use crate::context::{Context, WorkerChoice};
use crate::output::Exit;
use crate::workers;

pub async fn run(context: &Context) -> Result<Exit> {
    let built = context.delegate(&WorkerChoice::default(), &[]).await;
    let status = workers::status(built.map(Arc::new), &context.paths).await?;
    let hint =
        status.roots.is_empty().then(|| format!("Allow a folder with: {}\n", context.paths.command("roots add DIR")));
    context.printer.show(&status, || report::status(&status, report::WHOLE) + &hint.unwrap_or_default())
}
