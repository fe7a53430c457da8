//! Asks the person, through the host's own dialog, whether a folder may be read.
//!
//! Before the 2026-07-28 revision a server sends its question and waits. Since then it ends the call
//! with the question, and the host repeats the call with the answer. The lead can reach neither channel.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::Duration;

use delegate_core::display::one_line;
use delegate_core::sandbox::check_root;
use delegate_core::settings::SettingsFile;
use delegate_core::store::new_id;
use delegate_core::{Code, Error, Result};
use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, ElicitRequest, InputRequest, InputRequiredResult, ProtocolVersion, ServerRequest,
};
use rmcp::service::RequestContext;
use serde_json::{Value, json};
use tokio::sync::Mutex;

/// The name of the question, and of its one field.
const KEY: &str = "allow";

/// The folders that this server has asked about.
#[derive(Default)]
pub(crate) struct Consent(Mutex<Vec<Question>>);

struct Question {
    /// Random, so that an answer to another server's question fits none of ours.
    id: String,
    folder: PathBuf,
    is_open: bool,
    /// Alive while a call waits for the answer, where one does.
    waiter: Option<Weak<()>>,
}

/// What came of wanting a folder.
pub(crate) enum Asked {
    Allowed,
    NotAllowed,
    /// The call must end with this, and the host will repeat it.
    Pending(InputRequiredResult),
}

/// Whether the host can show a person a form.
pub(crate) fn can_ask(context: &RequestContext<RoleServer>) -> bool {
    let elicitation = context.client_capabilities().and_then(|capabilities| capabilities.elicitation);
    elicitation.is_some_and(|elicitation| elicitation.supports_form())
}

impl Consent {
    /// Asks, unless the person has been asked about this folder or one above it.
    pub async fn ask(
        &self,
        folder: &Path,
        worker: &str,
        settings_file: &Path,
        patience: Duration,
        context: &RequestContext<RoleServer>,
    ) -> Result<Asked> {
        let ends_call = context
            .protocol_version()
            .is_some_and(|version| version.as_str() >= ProtocolVersion::V_2026_07_28.as_str());
        let waiter = (!ends_call).then(|| Arc::new(()));
        let id = self.open(folder, waiter.as_ref().map(Arc::downgrade)).await;
        let Some((request, id)) = form(folder, worker, settings_file).zip(id) else {
            return Ok(Asked::NotAllowed);
        };
        if ends_call {
            let requests = [(KEY.to_owned(), InputRequest::Elicitation(request))].into();
            return Ok(Asked::Pending(InputRequiredResult::new(Some(requests), Some(id))));
        }
        let answer = tokio::time::timeout(patience, context.peer.send_request(ServerRequest::ElicitRequest(request)));
        let answer = answer.await.ok().and_then(|answer| serde_json::to_value(answer.ok()?).ok());
        let is_allowed = self.close(&id, &answer.unwrap_or_default(), settings_file).await?;
        Ok(if is_allowed { Asked::Allowed } else { Asked::NotAllowed })
    }

    /// Acts on the answer that a repeated call carries, if it carries one.
    pub async fn take_answer(&self, request: &CallToolRequestParams, settings_file: &Path) -> Result<()> {
        let id = request.request_state.as_deref();
        if let Some((id, answer)) = id.zip(request.input_responses.as_ref().and_then(|answers| answers.get(KEY))) {
            self.close(id, answer, settings_file).await?;
        }
        Ok(())
    }

    async fn open(&self, folder: &Path, waiter: Option<Weak<()>>) -> Option<String> {
        let mut questions = self.0.lock().await;
        // The question of a cancelled call was never answered, so it may be asked again.
        questions.retain(|question| {
            !question.is_open || question.waiter.as_ref().is_none_or(|waiter| waiter.strong_count() > 0)
        });
        if questions.iter().any(|question| folder.starts_with(&question.folder)) {
            return None;
        }
        let id = new_id("q").ok()?;
        questions.push(Question { id: id.clone(), folder: folder.to_owned(), is_open: true, waiter });
        Some(id)
    }

    /// Adds the root on a yes. The lock also keeps two answers from writing the file at once.
    async fn close(&self, id: &str, answer: &Value, settings_file: &Path) -> Result<bool> {
        let mut questions = self.0.lock().await;
        let Some(question) = questions.iter_mut().find(|question| question.id == id && question.is_open) else {
            return Ok(false);
        };
        question.is_open = false;
        if answer["action"] != "accept" || answer["content"][KEY] != true {
            return Ok(false);
        }
        if check_root(&question.folder)? != question.folder {
            let message = format!("{} became a link while the user was being asked.", question.folder.display());
            return Err(Error::refused(Code::PathNotAllowed, message, "Do the work yourself."));
        }
        let mut file = SettingsFile::read(settings_file)?;
        file.add_root(&question.folder)?;
        file.save().map(|()| true)
    }
}

/// It has a field that starts at no, because a host may accept an empty form without showing it.
fn form(folder: &Path, worker: &str, settings_file: &Path) -> Option<ElicitRequest> {
    let message = format!(
        "May delegate send files under {} to its worker ({worker})? A yes lasts: it adds the folder to allowed_roots in {}.",
        folder.display(),
        settings_file.display()
    );
    let field = json!({ "type": "boolean", "title": "Allow this folder", "default": false });
    let schema = json!({ "type": "object", "properties": { KEY: field }, "required": [KEY] });
    let params = json!({ "mode": "form", "message": one_line(&message), "requestedSchema": schema });
    serde_json::from_value(params).map(ElicitRequest::new).ok()
}
