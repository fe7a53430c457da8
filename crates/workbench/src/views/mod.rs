//! The data behind each view, as JSON. `page/types.d.ts` has the same shapes.

mod alignment;
mod rows;
mod run;
mod runs;
mod source;

use std::collections::HashMap;
use std::fmt::Display;
use std::str::FromStr;

use delegate_board::{Board, Selection};
use delegate_core::{Code, Delegate, Error, Result};
use serde::Serialize;
use serde_json::json;

use self::run::Run;
use crate::hints::addressed_to_the_user;

/// The board, for a URL's query of `board`, `task`, `member`, `conversation` and `seen`.
pub fn board_view(delegate: &Delegate, query: &str) -> Result<String> {
    named(delegate, "board", query)
}

/// `{"digest": …, "data": …}`, without the data if the query has `seen` that digest.
pub(crate) fn named(delegate: &Delegate, name: &str, query: &str) -> Result<String> {
    let query = Query(url::form_urlencoded::parse(query.as_bytes()).into_owned().collect());
    let stored = || delegate.result(query.text("id").unwrap_or_default());
    let data = match name {
        "runs" => to_json(&runs::view(delegate, &query)?),
        "run" => to_json(&Run::of(delegate, &stored()?).view()),
        "source" => to_json(&source::view(delegate, &stored()?, query.text("name").unwrap_or_default())?),
        "rows" => to_json(&rows::view(delegate, &stored()?)),
        "board" => {
            let member = query.text("member").map(str::to_owned);
            let selection =
                Selection { task: query.parsed("task")?, member, conversation: query.parsed("conversation")? };
            let mut overview = Board::new(delegate, query.text("board"))?.overview(&selection)?;
            if let Some(cause) = overview.task.as_mut().and_then(|task| task.cause.as_mut()) {
                cause.action = addressed_to_the_user(&cause.action);
            }
            to_json(&overview)
        }
        "usage" => {
            let usage = delegate.store().usage(query.parsed("days")?.unwrap_or(30))?;
            to_json(
                &json!({ "usage": usage, "budget": delegate.store().budget(delegate.settings().daily_call_limit)? }),
            )
        }
        _ => Err(Error::refused(Code::NotFound, "There is no such view.", "Reload the page.")),
    }?;
    let digest = &blake3::hash(data.as_bytes()).to_hex()[..16];
    Ok(if query.text("seen") == Some(digest) {
        format!(r#"{{"digest":"{digest}"}}"#)
    } else {
        format!(r#"{{"digest":"{digest}","data":{data}}}"#)
    })
}

fn to_json(data: &impl Serialize) -> Result<String> {
    serde_json::to_string(data)
        .map_err(|error| Error::failed(Code::Io, format!("The view cannot be written: {error}."), "Reload the page."))
}

struct Query(HashMap<String, String>);

impl Query {
    fn text(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str).filter(|value| !value.is_empty())
    }

    fn parsed<T: FromStr<Err: Display>>(&self, key: &str) -> Result<Option<T>> {
        self.text(key).map(str::parse).transpose().map_err(|error| {
            Error::refused(Code::InvalidArgument, format!("`{key}` cannot be used: {error}."), "Check the address.")
        })
    }
}
