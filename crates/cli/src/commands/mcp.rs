//! `delegate mcp`.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use delegate_core::settings::SettingsFile;
use delegate_core::{Code, Delegate, Error, Paths, Result, Settings, Status, async_trait};
use delegate_loopback::{Loopback, Token};
use delegate_mcp::{AgentTool, Server, Setup};
use serde_json::json;
use tokio::sync::Mutex;

use crate::context::{Context, WorkerChoice};
use crate::interrupt::interrupted;
use crate::output::{Exit, Printer};
use crate::workers::{self, Lifetime};

#[derive(clap::Args)]
pub struct Args {
    /// Serve HTTP on this loopback port, to hosts that send $DELEGATE_TOKEN; 0 picks a free port
    #[arg(long, value_name = "PORT")]
    http: Option<u16>,
}

pub async fn run(args: Args, context: &Context) -> Result<Exit> {
    let server = Server::new(LiveSettings { paths: context.paths.clone(), current: Mutex::default() });
    let server = server.with_tool(AgentTool).with_memory().with_board();
    if let Some(port) = args.http {
        return serve_http(server, port, context.printer).await;
    }
    let served = tokio::select! {
        served = server.serve_stdio() => served,
        () = interrupted() => Ok(()),
    };
    // Standard output belongs to the protocol, even with --json.
    Ok(served.map_or_else(|error| Printer { json: false }.error(&error), |()| Exit::Done))
}

async fn serve_http(server: Server, port: u16, printer: Printer) -> Result<Exit> {
    let token = std::env::var("DELEGATE_TOKEN").ok().and_then(|secret| Token::new(&secret)).ok_or_else(|| {
        let message = "--http needs a token in DELEGATE_TOKEN: one word of ASCII letters, digits or marks.";
        Error::refused(Code::InvalidArgument, message, "Set it to a long random value, and give your hosts the same.")
    })?;
    let loopback = Loopback::bind(port).await?;
    let url = format!("{}/mcp", loopback.origin());
    printer.show(&json!({ "url": url }), || format!("Serving MCP at {url} until Ctrl-C.\n"))?;
    tokio::select! {
        served = server.serve_http(loopback, &token) => served.map(|()| Exit::Done),
        () = interrupted() => Ok(Exit::Done),
    }
}

/// A pipeline that is built at the first call, and again whenever the settings file has changed.
struct LiveSettings {
    paths: Paths,
    current: Mutex<Option<Built>>,
}

struct Built {
    /// The bytes of the settings file. Its time stamp is too coarse to show a quick second edit.
    from: Option<Vec<u8>>,
    delegate: Arc<Delegate>,
}

impl LiveSettings {
    fn settings(&self) -> Result<Settings> {
        SettingsFile::read(&self.paths.config)?.settings()
    }
}

#[async_trait]
impl Setup for LiveSettings {
    async fn delegate(&self) -> Result<Arc<Delegate>> {
        let mut current = self.current.lock().await;
        let from = fs::read(&self.paths.config).ok();
        if let Some(built) = current.as_ref().filter(|built| built.from == from) {
            return Ok(built.delegate.clone());
        }
        // The old worker and its spare processes go first, even if the new settings are broken.
        *current = None;
        let settings = self.settings()?;
        let worker = workers::choose(&settings, &WorkerChoice::default(), Lifetime::Server).await?;
        let delegate = Arc::new(Delegate::builder(worker).settings(settings).paths(self.paths.clone()).build()?);
        *current = Some(Built { from, delegate: delegate.clone() });
        Ok(delegate)
    }

    fn toolsets(&self) -> Vec<String> {
        self.settings().map(|settings| settings.toolsets).unwrap_or_default()
    }

    fn settings_file(&self) -> Option<&Path> {
        Some(&self.paths.config)
    }

    async fn status(&self) -> Result<Status> {
        workers::status(self.delegate().await, &self.paths).await
    }
}
