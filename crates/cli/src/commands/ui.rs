//! `delegate ui`.

use std::path::PathBuf;
use std::sync::Once;

use delegate_core::{Delegate, Result, async_trait};
use delegate_loopback::Loopback;
use delegate_workbench::Setup;
use serde_json::json;

use crate::context::{Context, WorkerChoice};
use crate::interrupt::interrupted;
use crate::output::Exit;

#[derive(clap::Args)]
pub struct Args {
    /// The loopback port [default: any free one]
    #[arg(long)]
    port: Option<u16>,
    /// Allow a folder while the page is served, as a run did
    #[arg(long, value_name = "DIR")]
    allow: Vec<PathBuf>,
}

pub async fn run(args: Args, context: &Context) -> Result<Exit> {
    // Bad settings stop the command here. And while this connection stays open, SQLite does not
    // set up its log anew for each request's.
    let _open = context.reader(&args.allow)?;
    let loopback = Loopback::bind(args.port.unwrap_or(0)).await?;
    let (printer, first) = (context.printer, Once::new());
    let announce = move |url: &str| {
        if first.is_completed() {
            printer.aside(&format!("That link is used. For another browser: {url}\n"));
        }
        first.call_once(|| {
            let _ = printer.show(&json!({ "url": url }), || format!("{url}\n"));
            printer.aside("Open this link in a browser. It works once. Ctrl-C stops the server.\n");
        });
    };
    let setup = LiveSettings { context: context.clone(), allow: args.allow };
    tokio::select! {
        served = delegate_workbench::serve(loopback, setup, announce) => served.map(|()| Exit::Done),
        () = interrupted() => Ok(Exit::Done),
    }
}

struct LiveSettings {
    context: Context,
    allow: Vec<PathBuf>,
}

#[async_trait]
impl Setup for LiveSettings {
    fn reader(&self) -> Result<Delegate> {
        self.context.reader(&self.allow)
    }

    fn command(&self, arguments: &str) -> String {
        self.context.paths.command(arguments)
    }

    async fn runner(&self) -> Result<Delegate> {
        self.context.delegate(&WorkerChoice::default(), &self.allow).await
    }
}
