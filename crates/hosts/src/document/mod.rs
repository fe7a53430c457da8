//! Edits JSON, JSON with comments, and TOML in place. Removing what was added gives back the same bytes.
//!
//! Values are addressed by JSON pointer in both formats. After each splice the text is parsed again,
//! and the edit is refused unless its target, and nothing else, has changed.

mod json;
mod toml;

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

/// Why a file cannot be edited, as the end of a sentence. It never quotes the file, which may hold keys.
pub(crate) type Problem = String;

/// One file format. An edit gives the new text, or `None` for a layout that it cannot handle.
trait Syntax: Sync {
    /// `Null` if the text holds no value at all.
    fn parse(&self, text: &str) -> Result<Value, Problem>;
    /// Adds a member to a container that exists.
    fn insert(&self, text: &str, path: &[&str], value: &Value) -> Option<String>;
    fn replace(&self, text: &str, path: &[&str], value: &Value) -> Option<String>;
    fn remove(&self, text: &str, path: &[&str]) -> Option<String>;
    fn comments<'a>(&self, text: &'a str) -> Vec<&'a str>;
}

pub(crate) struct Document {
    syntax: &'static dyn Syntax,
    has_mark: bool,
    text: String,
    value: Value,
    /// The containers that were added to hold our entries, and that go when they are empty again.
    pub containers: BTreeSet<String>,
}

impl Document {
    /// Reads TOML or JSON, going by the file's name.
    pub fn parse(path: &Path, text: &str) -> Result<Self, Problem> {
        let is_json = path.extension().is_some_and(|extension| extension == "json" || extension == "jsonc");
        let syntax: &dyn Syntax = if is_json { &json::Json } else { &toml::Toml };
        let unmarked = text.strip_prefix('\u{FEFF}');
        let text = unmarked.unwrap_or(text).to_owned();
        Ok(Self {
            syntax,
            has_mark: unmarked.is_some(),
            value: syntax.parse(&text)?,
            text,
            containers: BTreeSet::new(),
        })
    }

    pub fn text(&self) -> String {
        format!("{}{}", if self.has_mark { "\u{FEFF}" } else { "" }, self.text)
    }

    pub fn get(&self, pointer: &str) -> Option<&Value> {
        self.value.pointer(pointer).filter(|_| !self.value.is_null())
    }

    /// Sets a value. An object is merged, so the members that it does not name stay.
    pub fn merge(&mut self, pointer: &str, value: &Value) -> Result<(), Problem> {
        let path = names(pointer);
        let edited = match (self.get(pointer), value, pointer.rsplit_once('/')) {
            (Some(old), ..) if is_same(old, value) => return Ok(()),
            (Some(Value::Object(_)), Value::Object(members), _) => {
                return members.iter().try_for_each(|(name, member)| self.merge(&format!("{pointer}/{name}"), member));
            }
            (Some(_), ..) => self.syntax.replace(&self.text, &path, value),
            (None, _, None) => self.syntax.insert(&self.text, &path, value),
            (None, _, Some((parent, name))) => match (self.get(parent), name.parse::<usize>().is_ok()) {
                (None, is_index) => {
                    self.containers.insert(parent.to_owned());
                    return self.merge(parent, &if is_index { json!([value]) } else { json!({ name: value }) });
                }
                (Some(Value::Array(_)), true) | (Some(Value::Object(_)), false) => {
                    self.syntax.insert(&self.text, &path, value)
                }
                (Some(_), true) => return Err(format!("{} is not a list", described(parent))),
                (Some(_), false) => return Err(format!("{} is not a set of keys", described(parent))),
            },
        };
        self.accept(edited, pointer, Some(value))
    }

    /// Removes a value if it is there, and then the containers that were added for it. We write no
    /// comments, so any in the value are the user's, and move to the end of the file.
    pub fn remove(&mut self, pointer: &str) -> Result<(), Problem> {
        if self.get(pointer).is_some() {
            let mut edited = self.syntax.remove(&self.text, &names(pointer));
            if let Some(with_comments) = edited.as_deref().and_then(|text| self.with_lost_comments(text)) {
                // The root stays too, since a JSON file of nothing but comments is not valid.
                self.containers.remove("");
                if pointer.is_empty() {
                    return Ok(());
                }
                edited = Some(with_comments);
            }
            self.accept(edited, pointer, None)?;
        }
        self.containers.remove(pointer);
        match pointer.rsplit_once('/') {
            Some((parent, _)) if self.containers.contains(parent) && self.get(parent).is_none_or(is_empty) => {
                self.remove(parent)
            }
            _ => Ok(()),
        }
    }

    /// `edited` and the comments that it lacks, or `None` if it lacks none.
    fn with_lost_comments(&self, edited: &str) -> Option<String> {
        let mut kept = self.syntax.comments(edited).into_iter().peekable();
        let mut lost = self.syntax.comments(&self.text);
        lost.retain(|comment| kept.next_if_eq(comment).is_none());
        let end = line_end(&self.text);
        let gap = if edited.is_empty() || edited.ends_with('\n') { "" } else { end };
        (!lost.is_empty()).then(|| format!("{edited}{gap}{}{end}", lost.join(end)))
    }

    fn accept(&mut self, edited: Option<String>, pointer: &str, target: Option<&Value>) -> Result<(), Problem> {
        let path = names(pointer);
        let parsed = edited.and_then(|text| Some((self.syntax.parse(&text).ok()?, text)));
        let (value, text) = parsed
            .filter(|(value, _)| match target {
                Some(_) => value.pointer(pointer) == target && without(value, &path) == without(&self.value, &path),
                None => pruned(value.clone(), &path) == without(&self.value, &path),
            })
            .ok_or_else(|| format!("{} is laid out in a way that cannot be edited safely", described(pointer)))?;
        (self.value, self.text) = (value, text);
        Ok(())
    }
}

/// Codex writes `300` back as `300.0`.
fn is_same(old: &Value, new: &Value) -> bool {
    old == new || (old.is_number() && old.as_f64() == new.as_f64())
}

fn is_empty(value: &Value) -> bool {
    *value == json!({}) || *value == json!([])
}

fn names(pointer: &str) -> Vec<&str> {
    pointer.split('/').skip(1).collect()
}

fn described(pointer: &str) -> String {
    if pointer.is_empty() { "its content".to_owned() } else { format!("`{}`", names(pointer).join(".")) }
}

/// Everything but what is at `path`.
fn without(value: &Value, path: &[&str]) -> Value {
    let Some((name, above)) = path.split_last() else { return Value::Null };
    let mut value = value.clone();
    match (value.pointer_mut(&above.iter().flat_map(|name| ["/", name]).collect::<String>()), name.parse::<usize>()) {
        (Some(Value::Object(members)), _) => drop(members.remove(*name)),
        (Some(Value::Array(items)), Ok(at)) if at < items.len() => drop(items.remove(at)),
        _ => {}
    }
    pruned(value, path)
}

/// Drops the empty objects on the way to `path`, because a TOML table with no header goes with its last key.
fn pruned(mut value: Value, path: &[&str]) -> Value {
    if let ([name, below @ ..], Value::Object(members)) = (path, &mut value)
        && let Some(member) = members.remove(*name).map(|member| pruned(member, below))
        && member != json!({})
    {
        members.insert((*name).to_owned(), member);
    }
    value
}

/// The line end that a text uses.
fn line_end(text: &str) -> &'static str {
    if text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r')) { "\r\n" } else { "\n" }
}

fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |end| end + 1)
}

fn after_line_end(text: &str) -> Option<&str> {
    text.strip_prefix("\r\n").or_else(|| text.strip_prefix('\n'))
}
