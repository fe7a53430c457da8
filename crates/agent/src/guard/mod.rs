//! Approves each tool call of a confined task. CodeBuddy's own permission modes do not confine it.
//!
//! Whatever the guard does not know, it denies: a tool, an argument, or a way of spelling a path.

mod globs;
mod paths;

use std::collections::BTreeMap;
use std::fs;

use delegate_core::display::source_name;
use serde_json::{Map, Value};

use crate::Access;
use crate::patch::{Collected, Patch, masks};
use crate::scratch::Scratch;

/// Each tool with the arguments that it may be given. The first three only read.
const TOOLS: [(&str, &[&str]); 5] = [
    ("Read", &["file_path", "offset", "limit"]),
    ("Glob", &["pattern", "path", "limit", "offset"]),
    ("Grep", GREP_ARGUMENTS),
    ("Edit", &["file_path", "old_string", "new_string", "replace_all"]),
    ("Write", &["file_path", "content"]),
];

#[rustfmt::skip]
const GREP_ARGUMENTS: &[&str] = &[
    "pattern", "path", "glob", "type", "output_mode", "context", "head_limit", "offset", "multiline",
    "-A", "-B", "-C", "-i", "-n",
];

/// Why a call is denied, in words for the model.
pub(crate) type Denial = String;

pub(crate) struct Guard {
    pub scratch: Scratch,
    access: Access,
    /// Each file that a write was approved for, with its text in the copy before that. A new file had none.
    /// Nothing else can get into the patch.
    touched: BTreeMap<String, Option<String>>,
}

impl Guard {
    pub fn new(scratch: Scratch, access: Access) -> Self {
        Self { scratch, access, touched: BTreeMap::new() }
    }

    /// The names of the tools that may be used.
    pub fn tools(&self) -> impl Iterator<Item = &'static str> + use<> {
        TOOLS.into_iter().map(|(name, _)| name).take(if self.access == Access::Read { 3 } else { TOOLS.len() })
    }

    pub fn approve(&mut self, tool: &str, input: &Value) -> Result<(), Denial> {
        let known = TOOLS.iter().take(self.tools().count()).find(|(name, _)| *name == tool);
        let (_, known) = known.ok_or_else(|| format!("This tool is not available with {} access.", self.access))?;
        let arguments = input.as_object().ok_or("The arguments must be an object.")?;
        if arguments.keys().any(|key| !known.contains(&key.as_str())) {
            return Err(format!("Give no arguments but these: {}.", known.join(", ")));
        }
        let text = |key| text_argument(arguments, key);
        let copy = self.scratch.path();
        let name = paths::name_in(copy, text(if known.contains(&"path") { "path" } else { "file_path" })?)?;
        match tool {
            "Read" => self.check_not_left_out(&name),
            "Glob" => globs::check(copy, text("pattern")?),
            "Grep" if text("type")?.starts_with('-') => Err("That is not a file type.".to_owned()),
            "Grep" => globs::check(copy, text("glob")?),
            _ => self.approve_write(name, text(if tool == "Edit" { "new_string" } else { "content" })?),
        }
    }

    /// Left to itself the tool would say that the file does not exist, and the model would believe it.
    fn check_not_left_out(&self, name: &str) -> Result<(), Denial> {
        let shown = source_name(name);
        if delegate_core::sandbox::is_protected(&self.scratch.source.place_of(name)) {
            return Err(format!("{shown} is a name for credentials or private settings, which are left out."));
        }
        let skipped = self.scratch.skipped.iter().find(|skipped| skipped.source == name);
        skipped.map_or(Ok(()), |skipped| Err(format!("{shown} was left out of this copy ({}).", skipped.reason)))
    }

    fn approve_write(&mut self, name: String, written: &str) -> Result<(), Denial> {
        let copied = self.scratch.files.get(&name);
        self.scratch.source.check_destination(&name, copied.is_none()).map_err(|error| error.message)?;
        if copied.is_some_and(|copied| !copied.round_trips) {
            return Err("This file cannot be saved in its encoding without other changes.".to_owned());
        }
        let in_copy = self.scratch.path().join(&name);
        let before = match (self.touched.get(&name), copied) {
            (Some(before), _) => before.clone(),
            (None, Some(_)) => {
                Some(fs::read_to_string(in_copy).map_err(|error| format!("It is unreadable: {error}."))?)
            }
            (None, None) if in_copy.exists() => {
                return Err("That name is taken, perhaps in another letter case.".into());
            }
            (None, None) => None,
        };
        masks::check_own(before.as_deref().unwrap_or_default(), written)?;
        self.touched.insert(name, before);
        Ok(())
    }

    /// What the approved writes have changed so far.
    pub fn collect(&self) -> Collected {
        Patch::collect(&self.scratch, &self.touched)
    }
}

/// An argument that must be text. One that is absent is empty.
fn text_argument<'a>(arguments: &'a Map<String, Value>, key: &str) -> Result<&'a str, Denial> {
    match arguments.get(key) {
        None | Some(Value::Null) => Ok(""),
        Some(value) => value.as_str().ok_or_else(|| format!("`{key}` must be text.")),
    }
}
