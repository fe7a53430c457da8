//! What the server knows of one tool.

use std::pin::Pin;

use delegate_core::Result;
use rmcp::model::{Tool as Definition, ToolAnnotations};
use serde_json::{Map, Value};

use crate::call::Call;

/// The text of a tool's reply. The future is dropped if the host cancels.
type Reply = Pin<Box<dyn Future<Output = Result<String>> + Send>>;

pub(crate) struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    pub effect: Effect,
    /// The JSON Schema of its arguments.
    pub parameters: fn() -> Map<String, Value>,
    pub call: fn(Call) -> Reply,
}

/// What a tool can do to the world. Hosts decide from this whether to ask the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    /// It only reads what is on this machine.
    Reads,
    /// It changes nothing, but sends text to a worker.
    Sends,
    /// It changes `delegate`'s own records.
    Records,
    /// It can change or delete the user's work, and sends text to a worker.
    Changes,
}

impl Tool {
    /// What `tools/list` says of it.
    pub fn definition(&self) -> Definition {
        let annotations = ToolAnnotations::new()
            .read_only(matches!(self.effect, Effect::Reads | Effect::Sends))
            .open_world(matches!(self.effect, Effect::Sends | Effect::Changes));
        // A tool that changes things is destructive by the protocol's default, but not every host assumes that.
        let annotations = if self.effect == Effect::Changes { annotations.destructive(true) } else { annotations };
        Definition::new(self.name, self.description, (self.parameters)()).annotate(annotations)
    }
}
