//! The routes.

use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{Path, RawQuery, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{from_fn_with_state, map_response};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use delegate_board::{Board, Rejection, report};
use delegate_core::{Code, Error, ErrorStatus, Result, apart, parse_arguments};
use delegate_loopback::Loopback;
use serde_json::{Map, Value, json};
use tokio::task::JoinError;

use crate::access::{self, Access};
use crate::hints::word_for_a_person;
use crate::{Setup, assets, views};

/// Trusted Types make the browser refuse any string as markup, should a script ever try.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
                      base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
                      require-trusted-types-for 'script'; trusted-types 'none'";

const JSON: &str = "application/json";

type Shared = State<Arc<dyn Setup>>;

/// Serves the page until the future is dropped. `announce` is given a one-time link at the start,
/// and another whenever that has been used.
pub async fn serve(
    loopback: Loopback,
    setup: impl Setup,
    announce: impl Fn(&str) + Send + Sync + 'static,
) -> Result<()> {
    let access = Arc::new(Access::new(loopback.origin(), announce)?);
    let path = &access.path;
    let page = Router::new()
        .route(&format!("{path}/"), get(|| file(Path("index.html".to_owned()))))
        .route(&format!("{path}/{{file}}"), get(file))
        .route(&format!("{path}/api/{{name}}"), get(view).post(write))
        .layer(from_fn_with_state(access.clone(), access::require_cookie))
        .with_state(Arc::new(setup) as Arc<dyn Setup>);
    let entrance = Router::new().route("/", get(access::enter)).with_state(access.clone());
    access.issue_link()?;
    loopback.serve(page.merge(entrance).fallback(access::refusal).layer(map_response(harden))).await
}

async fn harden(mut response: Response) -> Response {
    let headers = [
        ("content-security-policy", POLICY),
        ("cache-control", "no-store"),
        ("cross-origin-resource-policy", "same-origin"),
        ("referrer-policy", "same-origin"),
        ("x-content-type-options", "nosniff"),
    ];
    for (name, value) in headers {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

async fn file(Path(name): Path<String>) -> Response {
    match assets::find(&name) {
        Some((media_type, text)) => ([(header::CONTENT_TYPE, media_type)], text).into_response(),
        None => StatusCode::NOT_FOUND.into_response(),
    }
}

async fn view(State(setup): Shared, Path(name): Path<String>, RawQuery(query): RawQuery) -> Response {
    let own = setup.clone();
    let read = move || Ok(views::named(&own.reader()?, &name, query.as_deref().unwrap_or_default())?);
    respond(&*setup, tokio::task::spawn_blocking(read).await)
}

/// Takes what the `board_update` tool takes. It is a task of its own, so closing the page does not stop a run.
async fn write(State(setup): Shared, Path(name): Path<String>, body: Bytes) -> Response {
    if name != "board" {
        return StatusCode::NOT_FOUND.into_response();
    }
    let own = setup.clone();
    respond(&*setup, tokio::spawn(apart(async move { change(&*own, &body).await })).await)
}

async fn change(setup: &dyn Setup, body: &[u8]) -> Result<String, Rejection> {
    let mut arguments: Map<String, Value> = serde_json::from_slice(body).map_err(|error| {
        Error::refused(Code::InvalidArgument, format!("The request cannot be read: {error}."), "Send a JSON object.")
    })?;
    let update = delegate_board::Update::take(&mut arguments)?;
    let text = if update.is_run {
        let delegate = setup.runner().await?;
        report::run_summary(&Board::new(&delegate, update.board.as_deref())?.run(None, |_| ()).await?)
    } else {
        let delegate = setup.reader()?;
        let board = Board::new(&delegate, update.board.as_deref())?.within(update.conversation.as_deref())?;
        report::applied(&board.update(parse_arguments(arguments)?, &update)?)
    };
    Ok(json!({ "text": text }).to_string())
}

fn respond(setup: &dyn Setup, finished: Result<Result<String, Rejection>, JoinError>) -> Response {
    let stopped = |error| Err(Error::failed(Code::Io, format!("The request stopped: {error}."), "Try again.").into());
    let (status, body) = match finished.unwrap_or_else(stopped) {
        Ok(body) => (StatusCode::OK, body),
        Err(mut rejection) => {
            word_for_a_person(&mut rejection.error, setup);
            (status_of(&rejection.error), json!(rejection).to_string())
        }
    };
    (status, [(header::CONTENT_TYPE, JSON)], body).into_response()
}

fn status_of(error: &Error) -> StatusCode {
    match (error.status, error.code) {
        (ErrorStatus::Failed, _) => StatusCode::INTERNAL_SERVER_ERROR,
        (_, Code::NotFound) => StatusCode::NOT_FOUND,
        (_, Code::PathNotAllowed | Code::ProtectedPath) => StatusCode::FORBIDDEN,
        (_, Code::InvalidArgument | Code::InputTooLarge) => StatusCode::BAD_REQUEST,
        _ => StatusCode::CONFLICT,
    }
}
