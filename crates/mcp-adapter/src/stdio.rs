//! Serving on standard input and output.

use std::sync::Arc;
use std::time::Duration;

use delegate_core::{Code, Error, Result};
use rmcp::model::{ClientJsonRpcMessage, ClientRequest};
use rmcp::service::{RxJsonRpcMessage, ServerInitializeError, TxJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{RoleServer, ServiceExt};
use tokio::sync::Notify;

use crate::Server;

/// How long calls may still finish once the host has closed our input.
const GRACE: Duration = Duration::from_secs(1);

impl Server {
    /// Serves until the host closes standard input. Calls that are still running then are dropped
    /// with the runtime, which stops their workers.
    pub async fn serve_stdio(self) -> Result<()> {
        let (input, output) = rmcp::transport::io::stdio_pipes();
        let closed = Arc::new(Notify::new());
        let transport =
            Watched { inner: AsyncRwTransport::new(input, output), closed: closed.clone(), has_begun: false };
        let running = match self.serve(transport).await {
            Ok(running) => running,
            Err(ServerInitializeError::ConnectionClosed(_)) => return Ok(()),
            Err(error) => {
                let action = "Start `delegate mcp` from an MCP host.";
                return Err(Error::failed(Code::Io, format!("The MCP handshake failed: {error}."), action));
            }
        };
        tokio::select! {
            _ = running.waiting() => {}
            () = async { closed.notified().await; tokio::time::sleep(GRACE).await } => {}
        }
        Ok(())
    }
}

/// A transport that tells when its input has ended.
struct Watched<T> {
    inner: T,
    closed: Arc<Notify>,
    has_begun: bool,
}

impl<T: Transport<RoleServer>> Transport<RoleServer> for Watched<T> {
    type Error = T::Error;

    fn send(
        &mut self,
        item: TxJsonRpcMessage<RoleServer>,
    ) -> impl Future<Output = Result<(), T::Error>> + Send + 'static {
        self.inner.send(item)
    }

    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleServer>> {
        while let Some(message) = self.inner.receive().await {
            // A stray response before the session has begun would end the handshake, and so the server.
            let is_request = matches!(message, ClientJsonRpcMessage::Request(_));
            self.has_begun |= matches!(&message, ClientJsonRpcMessage::Request(sent)
                if !matches!(sent.request, ClientRequest::PingRequest(_) | ClientRequest::DiscoverRequest(_)));
            if is_request || self.has_begun {
                return Some(message);
            }
        }
        self.closed.notify_one();
        None
    }

    async fn close(&mut self) -> Result<(), T::Error> {
        self.inner.close().await
    }
}
