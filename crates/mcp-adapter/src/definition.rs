//! Tool definitions, in the small flat form that every host accepts.

use delegate_kit::tool::parameters_of;
/// What `tools/list` says of one tool.
pub use rmcp::model::Tool as Definition;
use rmcp::model::ToolAnnotations;
use schemars::JsonSchema;

/// What a tool can do to the world. Hosts decide from this whether to ask the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// It only reads what is on this machine.
    Reads,
    /// It changes nothing, but sends text to a worker.
    Sends,
    /// It changes `delegate`'s own records.
    Records,
    /// It can change or delete the user's work, and sends text to a worker.
    Changes,
}

/// A definition whose arguments are the fields of `A`, described by their doc comments.
pub fn define<A: JsonSchema>(name: &'static str, description: &'static str, effect: Effect) -> Definition {
    let annotations = ToolAnnotations::new()
        .read_only(matches!(effect, Effect::Reads | Effect::Sends))
        .open_world(matches!(effect, Effect::Sends | Effect::Changes));
    // That is the protocol's default, but not every host assumes it.
    let annotations = if effect == Effect::Changes { annotations.destructive(true) } else { annotations };
    Definition::new(name, description, parameters_of::<A>()).annotate(annotations)
}
