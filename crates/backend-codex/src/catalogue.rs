//! Chooses the model from Codex's catalogue, and takes the tools out of its entry.

use delegate_core::WorkerError;
use delegate_process::{Child, Executable, Folder};
use serde_json::{Value, json};

use crate::CLI;

/// The words that OpenAI puts in the names of its cheapest models, best first.
const CHEAP_FAMILIES: [&str; 3] = ["luna", "mini", "nano"];

/// The model to ask.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Model {
    pub name: String,
    /// A catalogue of this model alone, with no tools. Without it, Codex offers two tools that do nothing.
    pub edited_catalogue: Option<String>,
}

/// The `named` model, or else the cheapest that this copy of Codex lists.
pub(crate) async fn choose(
    executable: &Executable,
    pass_env: &[String],
    named: Option<&str>,
) -> Result<Model, WorkerError> {
    let mut command = executable.command(&CLI, pass_env);
    command.args(["debug", "models"]);
    let mut child = Child::spawn(&CLI, command, Folder::private(&CLI)?, false)?;
    match child.next_event().await {
        Ok(catalogue) => choose_from(&catalogue, named),
        Err(_) if named.is_some() => choose_from(&Value::Null, named),
        Err(error) => Err(error),
    }
}

fn choose_from(catalogue: &Value, named: Option<&str>) -> Result<Model, WorkerError> {
    let entries = catalogue["models"].as_array().map_or(&[][..], Vec::as_slice);
    let name = named.or_else(|| cheapest(entries));
    let name = name.ok_or_else(|| CLI.no_model("No model is set, and Codex lists none that is known to be cheap."))?;
    let entry = entries.iter().find(|entry| entry["slug"] == name);
    Ok(Model { name: name.to_owned(), edited_catalogue: entry.cloned().map(without_tools) })
}

fn cheapest(entries: &[Value]) -> Option<&str> {
    let mut listed: Vec<_> = entries.iter().filter(|entry| entry["visibility"] == "list").collect();
    // A model that has an upgrade is on its way out.
    listed.sort_by_key(|entry| (!entry["upgrade"].is_null(), entry["priority"].as_i64()));
    let names = || listed.iter().filter_map(|entry| entry["slug"].as_str());
    CHEAP_FAMILIES.iter().find_map(|family| names().find(|name| name.split('-').any(|word| word == *family)))
}

fn without_tools(mut entry: Value) -> String {
    entry["tool_mode"] = Value::Null;
    entry["apply_patch_tool_type"] = Value::Null;
    entry["experimental_supported_tools"] = json!([]);
    json!({"models": [entry]}).to_string()
}

#[cfg(test)]
mod tests {
    use delegate_core::Code;

    use super::*;

    fn entry(slug: &str, visibility: &str, upgrade: Value) -> Value {
        json!({"slug": slug, "visibility": visibility, "upgrade": upgrade, "tool_mode": "code_mode_only"})
    }

    #[test]
    fn the_current_cheap_model_is_chosen_and_never_an_expensive_one() {
        let expensive = entry("gpt-9-astra", "list", Value::Null);
        let catalogue = json!({"models": [
            expensive,
            entry("gpt-9-luna", "hide", Value::Null),
            entry("gpt-7-luna", "list", json!({"model": "gpt-8-luna"})),
            entry("gpt-8-luna", "list", Value::Null),
        ]});
        let chosen = choose_from(&catalogue, None).unwrap();
        assert_eq!(chosen.name, "gpt-8-luna");
        assert!(!chosen.edited_catalogue.unwrap().contains("code_mode_only"));
        assert_eq!(choose_from(&json!({"models": [expensive]}), None).unwrap_err().code, Code::ModelNotFound);
        assert_eq!(choose_from(&catalogue, Some("own")).unwrap(), Model { name: "own".into(), edited_catalogue: None });
    }
}
