//! One HTTP exchange, with a bound on what is taken in.

use std::error::Error;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use delegate_core::chat::{MAX_REPLY_BYTES, has_too_many_values};
use delegate_core::display::{one_line, shortened};
use delegate_core::{Code, WorkerError};
use jiff::Timestamp;
use reqwest::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, HeaderMap};
use reqwest::{Client, redirect, retry};
use rustls::{ClientConfig, RootCertStore};
use rustls_platform_verifier::BuilderVerifierExt;
use serde_json::Value;
use tokio::sync::OnceCell;

use crate::endpoint::Endpoint;
use crate::key::Key;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

/// Below the minute after which many gateways drop an idle connection.
const IDLE_TIMEOUT: Duration = Duration::from_secs(50);

pub(crate) struct Response {
    pub status: u16,
    pub retry_after: Option<Duration>,
    /// A body that is not JSON is a string.
    pub body: Value,
}

/// The connections to one endpoint.
#[derive(Debug, Default)]
pub(crate) struct Transport(OnceCell<Client>);

impl Transport {
    pub async fn post(&self, endpoint: &Endpoint, key: Option<&Key>, body: String) -> Result<Response, WorkerError> {
        let client = self.0.get_or_try_init(|| client_for(endpoint)).await.map_err(|error| {
            let message = format!("HTTP could not be set up: {}.", root_cause(&*error));
            WorkerError::new(Code::Network, message).action("Check the system's CA certificates.").sent(false)
        })?;
        let mut request = client.post(endpoint.url().clone()).body(body);
        request = request.header(CONTENT_TYPE, "application/json").header(ACCEPT, "application/json");
        if let Some(header) = key.and_then(Key::header) {
            request = request.header(AUTHORIZATION, header);
        }
        let mut response = request.send().await.map_err(|error| network_error(endpoint, error))?;
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| network_error(endpoint, error).sent(true))? {
            if bytes.len() + chunk.len() > MAX_REPLY_BYTES {
                let message = format!("The server's reply passed {} MiB, and was dropped.", MAX_REPLY_BYTES >> 20);
                return Err(WorkerError::new(Code::ReplyTooLarge, message).sent(true));
            }
            bytes.extend_from_slice(&chunk);
        }
        if has_too_many_values(&bytes) {
            return Err(WorkerError::new(
                Code::ReplyTooLarge,
                "The server's reply held far too many values, and was dropped.",
            )
            .sent(true));
        }
        let text = String::from_utf8_lossy(&bytes).into_owned();
        let text = key.into_iter().fold(text, |text, key| key.removed_from(text));
        let body = serde_json::from_str(text.trim_start_matches('\u{FEFF}')).unwrap_or(Value::String(text));
        Ok(Response { status: response.status().as_u16(), retry_after: retry_after(response.headers()), body })
    }
}

async fn client_for(endpoint: &Endpoint) -> Result<Client, Box<dyn Error + Send + Sync>> {
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds and cross-compiles quickly")]
    let provider = rustls::crypto::ring::default_provider();
    let tls = ClientConfig::builder_with_provider(Arc::new(provider)).with_safe_default_protocol_versions()?;
    let tls = if endpoint.is_encrypted() {
        // This reads the system's certificates from disk.
        tokio::task::spawn_blocking(|| tls.with_platform_verifier()).await??
    } else {
        tls.with_root_certificates(RootCertStore::empty())
    };
    let mut builder = Client::builder()
        .tls_backend_preconfigured(tls.with_no_client_auth())
        .user_agent(concat!("delegate/", env!("CARGO_PKG_VERSION")))
        // A redirect would take the key and the sources to an address that the user did not choose.
        .redirect(redirect::Policy::none())
        .retry(retry::never())
        .connect_timeout(CONNECT_TIMEOUT)
        .pool_idle_timeout(IDLE_TIMEOUT);
    if endpoint.is_loopback() {
        let loopback = [SocketAddr::from((Ipv4Addr::LOCALHOST, 0)), SocketAddr::from((Ipv6Addr::LOCALHOST, 0))];
        builder = builder.no_proxy().resolve_to_addrs("localhost", &loopback);
    }
    Ok(builder.build()?)
}

fn network_error(endpoint: &Endpoint, error: reqwest::Error) -> WorkerError {
    let error = error.without_url();
    let cause = root_cause(&error);
    if !error.is_connect() {
        return WorkerError::new(Code::Network, format!("The connection to {endpoint} broke: {cause}."));
    }
    let action = if cause.contains("certificate") {
        "Correct the worker's base_url, or add the server's certificate authority to those that the system trusts."
    } else if cause.contains("not permitted") {
        "A sandbox forbids connections. Call the MCP tool, whose server runs outside it, or allow the network."
    } else if endpoint.is_loopback() {
        "Start the model server, or correct the worker's base_url."
    } else {
        "Check the worker's base_url, the network and any proxy."
    };
    WorkerError::new(Code::Network, format!("{endpoint} could not be reached: {cause}.")).action(action).sent(false)
}

fn root_cause(mut error: &(dyn Error + 'static)) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    shortened(&one_line(&error.to_string()), 200).into_owned()
}

/// `Retry-After` is a number of seconds or a date. OpenAI and Azure add a finer header.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| Some(headers.get(name)?.to_str().ok()?.trim());
    let number = |name: &str| header(name)?.parse::<f64>().ok();
    let until_date = || {
        let date = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(header("retry-after")?).ok()?;
        Some(date.duration_since(Timestamp::now()).as_secs_f64().max(0.0))
    };
    let seconds = number("retry-after-ms").map(|ms| ms / 1e3).or_else(|| number("retry-after")).or_else(until_date)?;
    Duration::try_from_secs_f64(seconds).ok()
}
