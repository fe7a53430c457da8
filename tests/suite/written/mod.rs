//! Translating, rewriting and drafting code.

mod faults;
mod gate;
#[cfg(unix)]
mod killed;
mod property;
mod real;
mod saving;
mod sending;

use std::sync::{Arc, Mutex};

use delegate_backend_mock::Mock;
use delegate_core::{Kind, Outcome, Task};
use delegate_tests::{Home, ModelReply, ScriptedModel};

use crate::library::{Rig, model};

/// The text between the markers of each call, and what followed it.
type Calls = Arc<Mutex<Vec<(String, String)>>>;

/// A chat model that is given the text between the markers, and whether it is asked for a repair.
fn writer(write: impl Fn(&str, bool) -> String + Send + Sync + 'static) -> (Mock, Calls) {
    let calls = Calls::default();
    let record = calls.clone();
    let mock = model(move |sources, rest| {
        record.lock().unwrap().push((sources[0].1.to_owned(), rest.to_owned()));
        write(sources[0].1, rest.contains("An earlier reply"))
    });
    (mock, calls)
}

/// Our stand-in for another language.
fn capitals(text: &str) -> String {
    text.to_uppercase()
}

async fn translate(rig: &Rig, path: &str) -> Outcome {
    run(rig, Kind::Translate, "Into capitals", path).await
}

async fn run(rig: &Rig, kind: Kind, instruction: &str, path: &str) -> Outcome {
    rig.delegate.run(&Task::new(kind, instruction).workspace(rig.home.project()).file(path)).await.unwrap()
}

/// A home whose worker is an endpoint that answers with `write` of the text between the markers.
fn home_with_endpoint(write: fn(&str) -> String) -> (Home, ScriptedModel) {
    let home = crate::home();
    let endpoint = ScriptedModel::start(move |request| {
        ModelReply::text(write(delegate_core::chat::marked_texts(&request.prompt()).0[0].text))
    });
    home.configure("openai", &format!("[workers.openai]\nbase_url = '{}'\nmodel = 'scripted'", endpoint.base_url()));
    (home, endpoint)
}
