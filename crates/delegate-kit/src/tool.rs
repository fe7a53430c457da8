//! The `delegate` tool's definition and handler, in a form that no framework owns.

use std::path::PathBuf;
use std::time::Duration;

use delegate_core::settings::expand_home;
use delegate_core::{Delegate, Kind, Result, Risk, RunOptions, Task, parse_arguments, report};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Deserialize;
use serde_json::{Map, Value};

/// The tool, for one pipeline and one folder. Clones share the pipeline.
#[derive(Clone, Debug)]
pub struct Tool {
    delegate: Delegate,
    workspace: PathBuf,
}

impl Tool {
    /// The name that a model calls it by.
    pub const NAME: &str = "delegate";

    /// A tool whose relative paths start at `workspace`. That allows nothing by itself.
    pub fn new(delegate: Delegate, workspace: impl Into<PathBuf>) -> Self {
        Self { delegate, workspace: workspace.into() }
    }

    /// What a model is told of the tool.
    pub fn description(&self) -> String {
        description(!self.delegate.profile().excerpts_only).to_owned()
    }

    /// The JSON Schema of its arguments.
    pub fn parameters() -> Value {
        parameters_of::<Arguments>().into()
    }

    /// The text to give the model, within `reply_bytes` and `deadline_seconds`. A refusal or a
    /// failure is such a text too. Dropping the future stops the work.
    pub async fn call(&self, arguments: Value) -> String {
        self.try_call(arguments).await.unwrap_or_else(|error| error.to_string())
    }

    /// Like [`call`](Self::call), for a program that handles errors itself.
    pub async fn try_call(&self, arguments: Value) -> Result<String> {
        let mut arguments: Arguments = parse_arguments(serde_json::from_value(arguments).unwrap_or_default())?;
        arguments.workspace = Some(self.workspace.join(expand_home(&arguments.workspace.unwrap_or_default())));
        let limit = Duration::from_secs(self.delegate.settings().deadline_seconds);
        arguments.answer(&self.delegate, &RunOptions::default().time_limit(limit)).await
    }
}

/// What a lead is told of the tool. It promises a model only if the worker has one.
pub const fn description(has_model: bool) -> &'static str {
    if has_model {
        "Saves rounds of searching and reading: a cheap model explores a repository or documents, and returns the answer \
         with verified quotes, whole functions to edit from, and exact match counts. Also translates and drafts."
    } else {
        "Search files by words. No model is set up: returns the best passages and whole definitions, not an answer. Only extract and summarize, \
         with no schema."
    }
}

/// The tool's arguments. Their doc comments are what a lead reads, on every request.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Arguments {
    /// What to find or do. The worker sees only this and the sources.
    pub instruction: String,
    /// Default extract.
    #[schemars(with = "Option<String>", extend("enum" = Kind::ALL))]
    pub kind: Option<Kind>,
    /// Harm if wrong. Only low is accepted.
    #[schemars(with = "String", extend("enum" = Risk::ALL))]
    pub risk: Risk,
    /// Files, folders, globs or a.md:10-20.
    pub files: Option<Vec<String>>,
    /// Optional names or phrases in the sources' words. Their matches are read first.
    pub search: Option<Vec<String>>,
    /// Globs to leave out.
    pub exclude: Option<Vec<String>>,
    /// An inline source.
    pub text: Option<String>,
    /// Where relative paths start. Default: your folder.
    pub workspace: Option<PathBuf>,
    /// List files and calls, send nothing.
    pub dry_run: Option<bool>,
    /// JSON Schema of one item, as text. Returns every match.
    #[schemars(with = "Option<String>")]
    pub schema: Option<Value>,
    /// Each file gets one of these.
    pub labels: Option<Vec<String>>,
    /// With labels or schema: one value per table row.
    pub rows: Option<bool>,
    /// Regex. Answer or label every matching line, with exact counts.
    pub each_match: Option<String>,
    /// Answer for every file on its own: one table.
    pub each_file: Option<bool>,
    /// A result's id: follow it up, on its sources by default.
    pub after: Option<String>,
    /// For non-UTF-8 files, e.g. gbk.
    pub encoding: Option<String>,
    /// Read HTML as markup.
    pub raw: Option<bool>,
}

impl Arguments {
    /// Does what they ask, and gives the reply's text.
    pub async fn answer(self, delegate: &Delegate, options: &RunOptions) -> Result<String> {
        let labels = self.labels.unwrap_or_default();
        let kind = self.kind.unwrap_or(if labels.is_empty() { Kind::Extract } else { Kind::Classify });
        let mut task = Task::new(kind, self.instruction).risk(self.risk).labels(labels);
        task.files = self.files.unwrap_or_default();
        task.search = self.search.unwrap_or_default();
        task.exclude = self.exclude.unwrap_or_default();
        task.rows = self.rows == Some(true);
        // Some hosts send an empty text for an argument that is left out.
        task.each_match = self.each_match.filter(|pattern| !pattern.is_empty());
        task.each_file = self.each_file == Some(true);
        task.after = self.after.filter(|id| !id.trim().is_empty());
        task.text = self.text;
        task.schema = self.schema;
        task.encoding = self.encoding;
        task.raw = self.raw.unwrap_or_default();
        task.workspace = self.workspace;
        let reply_bytes = delegate.settings().reply_bytes;
        if self.dry_run == Some(true) {
            return Ok(report::dry_run(&delegate.dry_run(&task).await?, delegate.settings().text_bytes()));
        }
        let outcome = delegate.run_with(&task, options).await?;
        // Only a result in the command's own store can be saved by the command.
        let saving = delegate.paths().map(|paths| move |id: &str| paths.command(&format!("result {id} --out PATH")));
        Ok(report::outcome(&outcome, reply_bytes, saving.as_ref().map(|saving| -> report::Saving { saving })))
    }
}

/// The JSON Schema of the fields of `A`, described by their doc comments, in the small flat form that every host accepts.
pub fn parameters_of<A: JsonSchema>() -> Map<String, Value> {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let mut schema = flat(settings.into_generator().into_root_schema_for::<A>().as_value());
    schema.shift_remove("description");
    schema.entry("properties").or_insert_with(|| Map::new().into());
    schema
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
