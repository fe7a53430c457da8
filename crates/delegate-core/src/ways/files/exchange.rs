//! Asks about one file. The reply needs one valid value, and a real quote.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::CHECK;
use crate::ways::quoting::{no_usable_quote, no_verified_evidence};
use crate::ways::value::ValueRule;
use crate::{
    Answered, Assignment, Citation, Code, Draft, Exchange, Judged, Located, Locator, Problem, Stage, Verdict,
    citations, split,
};

pub(super) struct AboutFile {
    /// The file's position in the task.
    pub number: usize,
    pub part: Assignment,
    pub rule: Arc<ValueRule>,
}

/// What a worker says of a file.
pub(super) struct Stating {
    pub value: Value,
    /// There is at least one.
    pub quotes: Vec<Located>,
    /// The quote of each field that had an item of its own.
    pub quote_of_field: BTreeMap<String, Located>,
    pub units: BTreeMap<String, String>,
}

impl Stating {
    /// The fields of the schema that have no value.
    pub fn missing_fields<'a>(&self, asked: &'a Assignment) -> Vec<&'a str> {
        let fields = asked.schema.iter().filter_map(|schema| schema["properties"].as_object()).flat_map(Map::keys);
        fields.filter(|field| self.value[field.as_str()].is_null()).map(String::as_str).collect()
    }

    /// As the worker is reminded of it.
    pub fn told(&self) -> String {
        json!({ "value": self.value, "units": self.units }).to_string()
    }
}

impl Exchange for AboutFile {
    /// `None` where the passages hold no answer.
    type Reply = Option<Stating>;

    fn assignment(&self) -> &Assignment {
        &self.part
    }

    fn judge(&self, draft: &Draft) -> Verdict<Option<Stating>> {
        let problem = |message: String| Verdict::new(None, [Problem::new(message).found_by(CHECK)]);
        let given = match value_in(draft) {
            Ok(Some(given)) => given,
            Ok(None) if self.needs_a_label() => return problem("It gave the source no label.".to_owned()),
            Ok(None) => return Verdict::new(None, []),
            Err(Conflict) => return problem("It had several values for the source, and must have one.".to_owned()),
        };
        let Some(value) = self.rule.accept(&given) else {
            return problem(format!("Its value was invalid: {}.", self.rule.fault_of(&given)));
        };
        let of_items = draft.items.iter().map(|item| Citation::new(&item.source, &item.quote));
        let mut locator = Locator::new(&self.part.passages);
        let (quotes, rejected) = locator.locate_all(&Vec::from_iter(of_items.clone().chain(draft.evidence.clone())));
        if quotes.is_empty() {
            return Verdict::new(None, [no_usable_quote()]).or_fail(no_verified_evidence(&rejected));
        }
        let mut quote_of_field = BTreeMap::new();
        for (item, quote) in draft.items.iter().zip(locator.locate_each(&Vec::from_iter(of_items))) {
            let stated: Vec<_> =
                item.value.as_object().into_iter().flatten().filter(|(_, own)| !own.is_null()).collect();
            if let ([(field, _)], Ok(quote)) = (&stated[..], quote) {
                quote_of_field.insert((*field).clone(), quote);
            }
        }
        Verdict::new(Some(Stating { value, quotes, quote_of_field, units: draft.units.clone() }), [])
    }

    /// A repair that only leaves the value out would pass for a file that has none.
    fn join(&self, failed: &mut Judged<Option<Stating>>, _: &Assignment, reply: Draft) {
        if !matches!(value_in(&reply), Ok(None)) {
            failed.draft = reply;
        }
    }

    /// Each half is only some passages of the file, as if it had been searched.
    fn halves(&self, cause: Code) -> Option<[Self; 2]> {
        let halves = split::halve(&self.part.passages).filter(|_| cause == Code::ContextTooSmall)?;
        Some(halves.map(|passages| {
            let mut part = self.part.with_passages(passages);
            part.stage = Stage::Searched;
            Self { number: self.number, part, rule: self.rule.clone() }
        }))
    }
}

impl AboutFile {
    fn needs_a_label(&self) -> bool {
        !self.part.labels.is_empty() && self.part.stage != Stage::Searched
    }
}

/// The phrases to search on with, if more of a long file is needed.
pub(super) fn wants_more(Answered { exchange, result }: &Answered<AboutFile>) -> Option<Vec<String>> {
    let judged = result.as_ref().ok().filter(|_| exchange.part.stage == Stage::Searched)?;
    let lacks_some = judged.reply.as_ref().is_none_or(|stating| !stating.missing_fields(&exchange.part).is_empty());
    (lacks_some || !judged.draft.search.is_empty()).then(|| judged.draft.search.clone())
}

struct Conflict;

/// The one value of a draft. A worker may give an item for each field, so objects that agree are put together.
fn value_in(draft: &Draft) -> Result<Option<Value>, Conflict> {
    let values: Vec<_> = draft.items.iter().map(|item| &item.value).filter(|value| !value.is_null()).collect();
    let Some(first) = values.first() else {
        let answer = draft.answer.as_deref().map(|answer| citations::removed(answer, &[]));
        return Ok(answer.filter(|answer| !answer.trim().is_empty()).map(Value::from));
    };
    if values.iter().all(|value| value == first) {
        return Ok(Some((*first).clone()));
    }
    let mut fields = Map::new();
    for value in values {
        for (field, value) in value.as_object().ok_or(Conflict)? {
            match fields.entry(field).or_insert(Value::Null) {
                empty @ Value::Null => *empty = value.clone(),
                earlier if earlier == value || value.is_null() => {}
                _ => return Err(Conflict),
            }
        }
    }
    Ok(Some(fields.into()))
}
