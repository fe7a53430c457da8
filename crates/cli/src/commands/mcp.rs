//! `delegate mcp`.

use delegate_core::{Code, Error, Result};
use delegate_loopback::{Loopback, Token};
use delegate_mcp::Server;
use serde_json::json;

use crate::context::Context;
use crate::interrupt::interrupted;
use crate::live_settings::LiveSettings;
use crate::output::{Exit, Printer};

#[derive(clap::Args)]
pub struct Args {
    /// Serve HTTP on this loopback port, to hosts that send $DELEGATE_TOKEN; 0 picks a free port
    #[arg(long, value_name = "PORT")]
    http: Option<u16>,
}

pub async fn run(args: Args, context: &Context) -> Result<Exit> {
    let server = Server::new(LiveSettings::new(context.paths.clone()));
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
