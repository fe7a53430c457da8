//! An HTTP listener for this user's own programs.
//!
//! Binding to loopback keeps other machines out, but not the pages in the user's browser, nor the
//! machine's other users. [`Loopback`] turns the pages away, and a [`Token`] the other users.

use std::net::Ipv4Addr;
use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use constant_time_eq::constant_time_eq;
use delegate_core::{Code, Error, Result};
use tokio::net::TcpListener;

/// A port on 127.0.0.1 that answers only requests which name it as their `Host`, and which come
/// from no web page but its own.
#[derive(Debug)]
pub struct Loopback {
    listener: TcpListener,
    port: u16,
}

impl Loopback {
    /// Listens on `port`, or on any free port if that is 0.
    pub async fn bind(port: u16) -> Result<Self> {
        let failed =
            |error| Error::failed(Code::Io, format!("Port {port} cannot be used: {error}."), "Choose another port.");
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(failed)?;
        Ok(Self { port: listener.local_addr().map_err(failed)?.port(), listener })
    }

    /// Such as `http://127.0.0.1:8765`.
    pub fn origin(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    /// Serves `router` behind the `Host` and `Origin` checks, until the future is dropped.
    pub async fn serve(self, router: Router) -> Result<()> {
        // Without this, each small event of a stream waits for the last one's acknowledgement.
        let listener = self.listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        axum::serve(listener, router.layer(from_fn_with_state(self.port, refuse_foreign)))
            .await
            .map_err(|error| Error::failed(Code::Io, format!("The server stopped: {error}."), "Start it again."))
    }
}

async fn refuse_foreign(State(port): State<u16>, request: Request, next: Next) -> Response {
    let headers = request.headers();
    let all_are_ours = |name, scheme| {
        let mut values = headers.get_all(name).iter();
        values.all(|value| value.to_str().ok().and_then(|url| url.strip_prefix(scheme)).is_some_and(is_ours(port)))
    };
    if !headers.contains_key(header::HOST) || !all_are_ours(header::HOST, "") {
        (StatusCode::FORBIDDEN, format!("refused: The Host header must be 127.0.0.1:{port}.\n")).into_response()
    } else if !all_are_ours(header::ORIGIN, "http://") {
        (StatusCode::FORBIDDEN, "refused: A page from another origin may not use this server.\n").into_response()
    } else {
        next.run(request).await
    }
}

fn is_ours(port: u16) -> impl Fn(&str) -> bool {
    move |authority| {
        let (host, given) = authority.split_once(':').unwrap_or((authority, "80"));
        (host == "127.0.0.1" || host.eq_ignore_ascii_case("localhost")) && given.parse() == Ok(port)
    }
}

/// A secret that clients must show. It has no `Debug`, so that it cannot reach a log.
#[derive(Clone)]
pub struct Token(Arc<str>);

impl Token {
    /// `None` unless the secret, once trimmed, is one word of printable ASCII, which a header can carry.
    pub fn new(secret: &str) -> Option<Self> {
        let secret = secret.trim();
        (!secret.is_empty() && secret.bytes().all(|byte| byte.is_ascii_graphic())).then(|| Self(secret.into()))
    }

    /// Compares in a time that does not depend on how much of `given` is right.
    pub fn matches(&self, given: &str) -> bool {
        constant_time_eq(self.0.as_bytes(), given.as_bytes())
    }

    /// Makes every route that `router` has so far answer 401 without `Authorization: Bearer TOKEN`.
    pub fn protect(&self, router: Router) -> Router {
        router.layer(from_fn_with_state(self.clone(), require_bearer))
    }
}

async fn require_bearer(State(token): State<Token>, request: Request, next: Next) -> Response {
    if bearer(request.headers()).is_some_and(|given| token.matches(given)) {
        return next.run(request).await;
    }
    let message = "refused: The token is missing or wrong. Send the header `Authorization: Bearer TOKEN`.\n";
    (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], message).into_response()
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token.trim())
}
