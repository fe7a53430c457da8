//! Tool definitions, in the small flat form that every host accepts.

/// What `tools/list` says of one tool.
pub use rmcp::model::Tool as Definition;
use rmcp::model::ToolAnnotations;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value};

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
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let mut schema = flat(settings.into_generator().into_root_schema_for::<A>().as_value());
    schema.shift_remove("description");
    schema.entry("properties").or_insert_with(|| Map::new().into());
    let annotations = ToolAnnotations::new()
        .read_only(matches!(effect, Effect::Reads | Effect::Sends))
        .open_world(matches!(effect, Effect::Sends | Effect::Changes));
    // That is the protocol's default, but not every host assumes it.
    let annotations = if effect == Effect::Changes { annotations.destructive(true) } else { annotations };
    Definition::new(name, description, schema).annotate(annotations)
}

/// Gemini rejects references, lists of types and several keywords, and Codex drops others.
fn flat(schema: &Value) -> Map<String, Value> {
    let keywords = schema.as_object().into_iter().flatten().filter_map(|(keyword, value)| {
        let value = match (keyword.as_str(), value) {
            ("type", Value::Array(types)) => types.iter().find(|name| *name != "null")?.clone(),
            ("enum", Value::Array(choices)) => choices.iter().filter(|choice| !choice.is_null()).cloned().collect(),
            ("description", Value::String(text)) => text.replace('\n', " ").into(),
            ("type" | "required", _) => value.clone(),
            ("items", _) => flat(value).into(),
            ("properties", Value::Object(properties)) => {
                Value::Object(properties.iter().map(|(name, property)| (name.clone(), flat(property).into())).collect())
            }
            _ => return None,
        };
        Some((keyword.clone(), value))
    });
    keywords.collect()
}
