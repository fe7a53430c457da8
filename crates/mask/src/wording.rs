//! Masks what a caller wrote for a task: its instruction, labels, search phrases and schema.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use serde_json::{Map, Value};

use super::find::{Edition, find_secrets, merged};
use super::names::{SecretKind, kind_named_by};
use super::{KnownSecrets, MASK_START, masks_in};

/// In a schema, these give a value of the property that they stand under.
const VALUE_KEYWORDS: &[&str] = &["const", "default", "example", "examples"];

/// What a mask could not satisfy, and a list of the allowed values makes needless.
#[rustfmt::skip]
const CONSTRAINTS: &[&str] = &[
    "type", "format", "pattern", "minLength", "maxLength", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum",
    "multipleOf",
];

/// Masks several texts that belong together. One secret has one mask in all of them, so an instruction can still
/// name a label, and a schema its own properties.
#[derive(Default)]
pub struct Masker {
    masks: HashMap<String, String>,
    /// The masks that the texts held already.
    taken: HashSet<String>,
    last_number: usize,
    count: usize,
}

impl Masker {
    /// How many times a secret was replaced.
    pub fn count(&self) -> usize {
        self.count
    }

    /// `text` with every credential masked.
    pub fn text(&mut self, text: &str) -> String {
        self.replace(text, find_secrets(text, Edition::Current))
    }

    /// `text` with only the `known` secrets masked.
    pub fn known_in(&mut self, text: &str, known: &KnownSecrets) -> String {
        self.replace(text, merged(known.places_in("", text)))
    }

    /// Masks the `known` secrets in `texts`, with other numbers than any mask in them or in `beside`.
    pub fn recurring(texts: Vec<&mut String>, beside: &str, known: &KnownSecrets) {
        let mut masker = Self::default();
        texts.iter().map(|text| text.as_str()).chain([beside]).for_each(|text| masker.avoid_masks_of(text));
        for text in texts {
            *text = masker.known_in(text, known);
        }
    }

    fn avoid_masks_of(&mut self, text: &str) {
        self.taken.extend(masks_in(text).map(|mask| text[mask].to_owned()));
    }

    fn replace(&mut self, text: &str, secrets: Vec<Range<usize>>) -> String {
        self.avoid_masks_of(text);
        let (mut masked, mut copied) = (String::with_capacity(text.len()), 0);
        for secret in secrets {
            masked.push_str(&text[copied..secret.start]);
            copied = secret.end;
            masked.push_str(&self.mask_for(&text[secret]));
        }
        masked + &text[copied..]
    }

    /// A JSON Schema with every key, string and named number masked. It accepts the masks that it lists.
    pub fn schema(&mut self, schema: &Value) -> Value {
        // Only the text as a whole shows which values have a secret's name.
        let whole = schema.to_string();
        let named = find_secrets(&whole, Edition::Current).into_iter().map(|secret| &whole[secret]).collect();
        self.value(schema, "", "", &named)
    }

    /// `value` stands under `key`, in an object that stands under `owner`.
    fn value(&mut self, value: &Value, owner: &str, key: &str, named: &HashSet<&str>) -> Value {
        let plain = match value {
            Value::Null | Value::Bool(_) => return value.clone(),
            Value::Array(values) => return values.iter().map(|value| self.value(value, owner, key, named)).collect(),
            Value::Object(members) => return self.object(members, key, named).into(),
            Value::Number(number) => number.to_string(),
            Value::String(text) => text.clone(),
        };
        let written = value.to_string();
        let is_keyword_number = value.is_number() && CONSTRAINTS.contains(&key);
        let is_named = named.contains(written.trim_matches('"')) && !is_keyword_number;
        if is_named || is_value_of_secret(&written, owner, key) {
            return self.mask_for(&plain).into();
        }
        if value.is_string() { self.text(&plain).into() } else { value.clone() }
    }

    fn object(&mut self, members: &Map<String, Value>, owner: &str, named: &HashSet<&str>) -> Map<String, Value> {
        let mut masked = Map::new();
        let mut lists_masks = false;
        for (key, value) in members {
            let new = self.value(value, owner, key, named);
            let has_changed = new != *value;
            lists_masks |= has_changed && matches!(key.as_str(), "const" | "enum");
            // A mask's brackets would make another pattern, or none that compiles.
            if !(has_changed && key == "pattern" && value.is_string()) {
                masked.insert(self.text(key), new);
            }
        }
        masked.retain(|key, _| !(lists_masks && CONSTRAINTS.contains(&key.as_str())));
        masked
    }

    fn mask_for(&mut self, secret: &str) -> String {
        self.count += 1;
        let free_mask = || loop {
            self.last_number += 1;
            let mask = format!("{MASK_START}{}]", self.last_number);
            if !self.taken.contains(&mask) {
                break mask;
            }
        };
        self.masks.entry(secret.to_owned()).or_insert_with(free_mask).clone()
    }
}

/// Whether the keyword `key` gives a secret to the property `owner`. `written` is the value as JSON.
fn is_value_of_secret(written: &str, owner: &str, key: &str) -> bool {
    let before = match key {
        // Words such as "weak" and "strong" may be listed, so these are judged as a function's arguments are.
        "enum" if kind_named_by(owner) == Some(SecretKind::Password) => "(\"password\", ".to_owned(),
        "enum" => format!("(\"{owner}\", "),
        _ if VALUE_KEYWORDS.contains(&key) => format!("\"{owner}\": "),
        _ => return false,
    };
    let statement = format!("{before}\"{}\"", written.trim_matches('"'));
    find_secrets(&statement, Edition::Current).iter().any(|secret| secret.start == before.len() + 1)
}
