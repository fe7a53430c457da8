//! Who may use the page: a browser that has opened a one-time link.
//!
//! The link is exchanged for a cookie. Browsers send a cookie to every port of a host, so this one
//! is tied to a random path, which another local server cannot guess and is never told.

use std::sync::{Arc, Mutex, PoisonError};

use axum::extract::{RawQuery, Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use delegate_core::{Code, Error, Result};
use delegate_loopback::Token;

const COOKIE: &str = "delegate";

pub(crate) struct Access {
    origin: String,
    /// Such as `/3fa9c1d27b04e865`. Everything but the link is served below it.
    pub path: String,
    cookie: String,
    session: Token,
    link: Mutex<Option<Token>>,
    announce: Box<dyn Fn(&str) + Send + Sync>,
}

impl Access {
    pub fn new(origin: String, announce: impl Fn(&str) + Send + Sync + 'static) -> Result<Self> {
        let (path, (secret, session)) = (format!("/{}", &random()?.0[..16]), random()?);
        let cookie = format!("{COOKIE}={secret}; Path={path}/; HttpOnly; SameSite=Lax");
        Ok(Self { origin, path, cookie, session, link: Mutex::default(), announce: Box::new(announce) })
    }

    /// Announces a link, which takes the place of any earlier one.
    pub fn issue_link(&self) -> Result<()> {
        let (secret, token) = random()?;
        *self.link.lock().unwrap_or_else(PoisonError::into_inner) = Some(token);
        (self.announce)(&format!("{}/?token={secret}", self.origin));
        Ok(())
    }

    fn spend(&self, given: &str) -> bool {
        self.link.lock().unwrap_or_else(PoisonError::into_inner).take_if(|link| link.matches(given)).is_some()
    }

    fn knows(&self, headers: &HeaderMap) -> bool {
        // Another local program's cookie may be any bytes.
        headers.get_all(header::COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes())).any(|line| {
            let mut cookies = line.split(';').filter_map(|cookie| cookie.trim().split_once('='));
            cookies.any(|(name, value)| name == COOKIE && self.session.matches(value))
        })
    }
}

fn random() -> Result<(String, Token)> {
    let mut bytes = [0; 16];
    let secret = getrandom::fill(&mut bytes).ok().map(|()| format!("{:032x}", u128::from_le_bytes(bytes)));
    secret
        .and_then(|secret| Token::new(&secret).map(|token| (secret, token)))
        .ok_or_else(|| Error::failed(Code::Io, "The system gave no random numbers for a token.", "Try again."))
}

/// Exchanges a link's token for the cookie, and announces the next link.
pub(crate) async fn enter(State(access): State<Arc<Access>>, RawQuery(query): RawQuery) -> Response {
    if !query.as_deref().and_then(|query| query.strip_prefix("token=")).is_some_and(|token| access.spend(token)) {
        return refusal().await;
    }
    // This browser is let in even if there can be no further link.
    let _ = access.issue_link();
    ([(header::SET_COOKIE, access.cookie.clone())], Redirect::to(&format!("{}/", access.path))).into_response()
}

pub(crate) async fn require_cookie(State(access): State<Arc<Access>>, request: Request, next: Next) -> Response {
    if access.knows(request.headers()) { next.run(request).await } else { refusal().await }
}

pub(crate) async fn refusal() -> Response {
    let message = "refused: Each link works once. Open the newest one that `delegate ui` printed.\n";
    (StatusCode::UNAUTHORIZED, message).into_response()
}
