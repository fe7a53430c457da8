//! Serving over Streamable HTTP.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use delegate_core::Result;
use delegate_loopback::{Loopback, Token};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

use crate::Server;

/// Room for the default `max_input_chars` of Chinese `text`, with every character escaped.
const MAX_REQUEST_BYTES: usize = 16 << 20;

/// A host may sit idle overnight, and few of them begin a new session by themselves.
const IDLE_SESSION: Duration = Duration::from_secs(24 * 60 * 60);

impl Server {
    /// Serves at `/mcp` to clients that show the token, until the future is dropped. They all share
    /// one pipeline, and so its worker and its `concurrency`.
    pub async fn serve_http(self, loopback: Loopback, token: &Token) -> Result<()> {
        let mut sessions = LocalSessionManager::default();
        sessions.session_config.keep_alive = Some(IDLE_SESSION);
        let config = StreamableHttpServerConfig::default().with_max_request_body_bytes(MAX_REQUEST_BYTES);
        let service = StreamableHttpService::new(move || Ok(self.clone()), Arc::new(sessions), config);
        loopback.serve(token.protect(Router::new().nest_service("/mcp", service))).await
    }
}
