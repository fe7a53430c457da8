//! A scripted model that gives its replies in order, and then repeats the last.

use std::sync::Arc;

use delegate_backend_openai::OpenAi;
use delegate_tests::{ModelReply, ModelRequest, ScriptedModel};

pub struct Server {
    pub url: String,
    /// It outlives this handle, since most tests keep only the worker.
    model: &'static ScriptedModel,
}

impl Server {
    pub fn new(replies: impl Into<Vec<ModelReply>>) -> Self {
        let replies = replies.into();
        let model = ScriptedModel::start(move |request| replies[request.number.min(replies.len() - 1)].clone());
        Self { url: model.base_url(), model: Box::leak(Box::new(model)) }
    }

    pub fn worker(&self) -> OpenAi {
        OpenAi::at(&self.url, "small")
    }

    pub fn requests(&self) -> Vec<Arc<ModelRequest>> {
        self.model.requests()
    }
}
