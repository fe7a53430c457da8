//! The task board. The page is tested in a browser, from crates/workbench/browser.

mod commands;
mod edits;
mod history;
mod members;
mod property;
mod runner;
mod tools;

use std::sync::Arc;

use delegate_backend_mock::Mock;
use delegate_board::{Board, Rejection};
use delegate_core::{Code, Delegate, Store, parse_arguments};
use delegate_tests::Home;
use serde_json::{Value, json};

/// A pipeline on the home's store, which may read its project.
fn pipeline(home: &Home, worker: impl Into<Arc<Mock>>) -> Delegate {
    Delegate::builder(worker.into()).allow(home.project()).store(store(home)).build().unwrap()
}

/// The same, once the project is no longer a root.
fn revoked(home: &Home) -> Delegate {
    Delegate::builder(Mock::default()).store(store(home)).build().unwrap()
}

fn store(home: &Home) -> Store {
    Store::open(home.store().parent().unwrap()).unwrap()
}

fn sql(home: &Home, statements: &str) {
    rusqlite::Connection::open(home.store()).unwrap().execute_batch(statements).unwrap();
}

fn attempt(board: &Board, change: Value) -> Result<Value, Rejection> {
    let Value::Object(arguments) = change else { panic!("not an object") };
    board.apply(parse_arguments(arguments)?).map(|applied| json!(applied))
}

#[track_caller]
fn apply(board: &Board, change: Value) -> Value {
    attempt(board, change).unwrap()
}

#[track_caller]
fn refusal(board: &Board, change: Value) -> Code {
    attempt(board, change).unwrap_err().error.code
}

/// `action` on a task at its current revision, with `more` arguments.
fn on(board: &Board, id: &str, action: &str, mut more: Value) -> Value {
    more["action"] = action.into();
    more["id"] = id.into();
    more["revision"] = board.task(id.parse().unwrap()).unwrap().revision.into();
    more
}
