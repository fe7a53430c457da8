//! Reads a model's reply, however it is wrapped.

use serde_json::{Map, Value};

use super::json::JsonInProse;
use super::{looking, picking, rows, writing};
use crate::{Assignment, Citation, Code, Draft, DraftItem, Each, Formula, Look, Passage, Stage, WorkerError};

/// The largest reply that a backend should take in.
pub const MAX_REPLY_BYTES: usize = 4 << 20;

const STRONGER_MODEL: &str = "Do the work yourself. If this is frequent, ask the user to choose a stronger model.";

/// Keys under which a model that found nothing says why, or repeats what it was told.
const REMARKS: &str = "analysis comment confidence explanation instruction kind note notes question reason reasoning \
    source status thought thoughts uncertainty";

/// Turns a model's complete reply into a draft. The backend adds the usage.
pub fn read_reply(assignment: &Assignment, reply: &str) -> Result<Draft, WorkerError> {
    let fault = |code, message: &str| WorkerError::new(code, message).sent(true);
    let source = assignment.passages.first().map_or("", |passage| passage.text());
    // A text about reasoning tags must survive being quoted or translated.
    let mut texts = assignment.passages.iter().map(Passage::text).chain([assignment.instruction.as_str()]);
    let body = if reply.trim_start().starts_with("<think") {
        if assignment.kind.is_transforming() && source.starts_with("<think") {
            Some(reply)
        } else {
            without_reasoning(reply)
        }
    } else if reply.contains("</think>") && texts.any(|text| text.contains("</think>")) {
        Some(reply)
    } else {
        without_reasoning(reply)
    };
    let Some(body) = body else {
        return Err(fault(Code::ReplyCut, "The reply ended while the model was still reasoning."));
    };
    if body.trim().is_empty() {
        return Err(fault(Code::EmptyReply, "The model's reply was empty."));
    }
    if writing::stops_in_a_fence(assignment, body) {
        return Err(fault(Code::ReplyCut, "The reply stopped in the middle of its code block."));
    }
    if !assignment.wants_json() {
        let repeated =
            || fault(Code::MalformedReply, "The reply repeated pieces of the prompt.").action(STRONGER_MODEL);
        return writing::unwrapped(assignment, body).map(Draft::answer).ok_or_else(repeated);
    }
    if has_too_many_values(body.as_bytes()) {
        return Err(fault(Code::ReplyTooLarge, "The reply held far more values than any answer needs."));
    }
    let found = JsonInProse::of(body);
    let malformed = |message| fault(Code::MalformedReply, message).action(STRONGER_MODEL);
    if found.is_cut {
        // A reply that ends on a whole value was not broken off: the model lost count of its brackets.
        let ends_on_a_value = ["}", "]", "\"", "null"].iter().any(|end| body.trim_end().ends_with(end));
        return Err(if ends_on_a_value {
            malformed("The reply's JSON lacked a closing bracket.")
        } else {
            fault(Code::ReplyCut, "The reply stopped in the middle of its JSON.")
        });
    }
    let wants_items = assignment.schema.is_some() || !assignment.labels.is_empty();
    if wants_items && has_several_lists(&found, body) {
        return Err(malformed("The reply had several lists of items. Give all the items in one list."));
    }
    let mut object = reply_object(found, body, assignment.may_look())
        .ok_or_else(|| malformed("The reply was not the JSON object that was asked for."))?;
    let has_list = wants_items && object.get("items").is_some_and(Value::is_array);
    let has_remark = has_list && object.get("answer").is_some_and(Value::is_string);
    let remark = has_remark.then(|| object.remove("answer")).flatten().map(text_of);
    let picks = assignment.earlier_answer.as_ref().map(|_| list_of(object.get("evidence").cloned()));
    let wanted = [
        ("items", wants_items),
        ("rows", assignment.rows),
        ("search", assignment.stage != Stage::Reading),
        ("look", assignment.stage != Stage::Reading && assignment.each.is_none()),
        ("units", assignment.each == Some(Each::File)),
    ];
    let unwanted = wanted.into_iter().filter(|(_, is_wanted)| !is_wanted);
    let unwanted: Vec<_> = unwanted.filter_map(|(key, _)| object.remove_entry(key)).collect();
    let mut draft = draft_from(&mut object);
    object.extend(unwanted);
    // What is left has keys that we did not ask for. It must not pass for "nothing relevant".
    let says_nothing = Draft { uncertainties: draft.uncertainties.clone(), ..Draft::default() } == draft;
    if says_nothing && object.iter().any(|(key, value)| may_be_a_finding(key, value, has_list)) {
        return Err(malformed("The reply put its findings under a key that was not asked for."));
    }
    // Beside an empty list, a sentence may say that there are no items, or that the model would not list them.
    if let Some(remark) = remark.filter(|remark| draft.items.is_empty() && !remark.is_empty()) {
        draft.uncertainties.push(format!("The worker listed nothing, and said: {remark}"));
    }
    if assignment.rows {
        for number in rows::contested(body) {
            draft.rows.remove(&number);
        }
    }
    if !assignment.rounds.is_empty() {
        looking::drop_line_numbers(&mut draft);
    }
    picking::read_picks(assignment, &picks.unwrap_or_default(), &mut draft);
    Ok(draft)
}

/// Whether JSON holds so many values that parsing it would take hundreds of megabytes.
pub fn has_too_many_values(json: &[u8]) -> bool {
    const MAX_VALUES: usize = 200_000;
    let (mut in_string, mut is_escaped) = (false, false);
    let starts_value = |byte: &&u8| {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            b'"' => in_string = !in_string,
            _ => return !in_string && matches!(byte, b',' | b'[' | b'{'),
        }
        false
    };
    json.len() > MAX_VALUES && json.iter().filter(starts_value).nth(MAX_VALUES).is_some()
}

/// The reply after its leading `<think>` block, or `None` if that block never ends.
pub fn without_reasoning(reply: &str) -> Option<&str> {
    for (open, close) in [("<think>", "</think>"), ("<thinking>", "</thinking>")] {
        if let Some(reasoning) = reply.trim_start().strip_prefix(open) {
            return reasoning.split_once(close).map(|(_, body)| body);
        }
    }
    // Some chat templates write the opening tag themselves, so only the closing one comes back.
    match reply.split_once("</think>") {
        Some((reasoning, body)) if !reasoning.contains("<think>") => Some(body),
        _ => Some(reply),
    }
}

/// The reply among the objects in a text. A model that corrects itself means the last one.
fn reply_object(found: JsonInProse, body: &str, may_look: bool) -> Option<Map<String, Value>> {
    let as_reply = |value: Value| {
        let Value::Object(object) = value else { return None };
        let has = |keys: &[&str]| keys.iter().any(|key| object.contains_key(*key));
        if has(&["answer", "rows", "search", "look", "show"]) || object.get("items").is_some_and(Value::is_array) {
            return Some(object);
        }
        // A model with one look to ask for often leaves out the list round it.
        let look = Value::Object(object);
        (may_look && Look::parse(&look).is_ok()).then(|| Map::from_iter([("look".to_owned(), look)]))
    };
    let mended = found.mended(body);
    let mut replies: Vec<_> = found.values.into_iter().filter_map(|(value, _)| as_reply(value)).collect();
    // "Otherwise I would reply {"answer": null}" takes nothing back.
    match replies.iter().rposition(|object| !object.values().all(is_empty)) {
        Some(last) => Some(replies.swap_remove(last)),
        None => mended.and_then(as_reply).or(replies.pop()),
    }
}

/// A second list may correct the first or go on with it, so neither can be chosen.
fn has_several_lists(found: &JsonInProse, body: &str) -> bool {
    /// Serde refuses a key that stands twice.
    #[derive(serde::Deserialize)]
    struct OneList {
        #[serde(rename = "items")]
        _items: serde::de::IgnoredAny,
    }
    let with_key = || found.values.iter().filter_map(|(value, bytes)| Some((value.get("items")?, bytes)));
    let mut lists = with_key().map(|(list, _)| list).filter(|list| !is_empty(list));
    let holds_items = |(key, list): (&String, &Value)| key != "items" && holds_an_item(list);
    let mut objects = found.values.iter().filter_map(|(value, _)| value.as_object());
    lists
        .next()
        .is_some_and(|first| lists.any(|later| later != first) || objects.any(|object| object.iter().any(holds_items)))
        || with_key().any(|(_, bytes)| serde_json::from_str::<OneList>(&body[bytes.clone()]).is_err())
}

fn holds_an_item(value: &Value) -> bool {
    match value {
        Value::Array(values) => values.iter().any(holds_an_item),
        Value::Object(fields) => fields.contains_key("value") || fields.values().any(holds_an_item),
        _ => false,
    }
}

fn may_be_a_finding(key: &str, value: &Value, has_list: bool) -> bool {
    match value {
        Value::Array(_) | Value::Object(_) => !is_empty(value),
        Value::Null | Value::Bool(_) => false,
        _ => !has_list && value != "" && !REMARKS.split_whitespace().any(|remark| remark == key),
    }
}

fn is_empty(value: &Value) -> bool {
    value.is_null() || value.as_array().is_some_and(Vec::is_empty) || value.as_object().is_some_and(Map::is_empty)
}

fn list_of(value: Option<Value>) -> Vec<Value> {
    match value {
        Some(Value::Array(values)) => values,
        None | Some(Value::Null) => Vec::new(),
        Some(single) => vec![single],
    }
}

/// Takes the keys that it knows out of `object`.
fn draft_from(object: &mut Map<String, Value>) -> Draft {
    let answer = object.remove("answer").map(text_of).filter(|answer| !answer.is_empty());
    let rows = match object.remove("rows") {
        Some(Value::Object(rows)) => rows.into_iter().collect(),
        _ => Default::default(),
    };
    let units = match object.remove("units") {
        Some(Value::Object(units)) => units.into_iter().map(|(field, unit)| (field, text_of(unit))).collect(),
        _ => Default::default(),
    };
    let mut list = |key: &str| list_of(object.remove(key)).into_iter();
    let items = list("items").map(|mut item| {
        let value = item.get_mut("value").map(Value::take).unwrap_or_default();
        let Citation { source, quote, .. } = citation_from(item);
        DraftItem { value, source, quote }
    });
    Draft {
        answer,
        items: items.collect(),
        evidence: list("evidence").map(citation_from).collect(),
        uncertainties: list("uncertainties").map(text_of).filter(|text| !text.is_empty()).collect(),
        search: list("search").map(text_of).filter(|phrase| !phrase.is_empty()).collect(),
        look: list("look").collect(),
        show: list("show").map(text_of).filter(|span| !span.is_empty()).collect(),
        compute: list("compute").filter_map(formula_from).collect(),
        rows,
        units,
        ..Draft::default()
    }
}

fn formula_from(mut entry: Value) -> Option<Formula> {
    let mut field = |key: &str| entry.get_mut(key).map(Value::take).map(text_of).unwrap_or_default();
    let (formula, value) = (field("formula"), field("value"));
    (!formula.is_empty()).then_some(Formula { formula, value })
}

fn citation_from(value: Value) -> Citation {
    match value {
        Value::Object(mut fields) => {
            let mut field = |key: &str| fields.remove(key).map(text_of).unwrap_or_default();
            Citation::new(field("source"), field("quote"))
        }
        bare_quote => Citation::new("", text_of(bare_quote)),
    }
}

/// Models answer "how many" with a number and "which" with a list.
fn text_of(value: Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.trim().to_owned(),
        Value::Array(lines) => lines.into_iter().map(text_of).collect::<Vec<_>>().join("\n"),
        other => other.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Kind;

    const GOOD: &str = r#"{"answer": "March", "evidence": [{"source": "a.md", "quote": "in {March}"}]}"#;

    fn read(kind: Kind, source: &str, reply: &str) -> Result<Draft, Code> {
        read_reply(&Assignment::new(kind, "When?", [("a.md", source)]), reply).map_err(|error| error.code)
    }

    #[test]
    fn finds_the_object_inside_reasoning_prose_and_fences() {
        for reply in [
            GOOD.to_owned(),
            format!("{GOOD} If nothing were relevant I would reply {{\"answer\": null, \"evidence\": []}}."),
            format!("<think>try {{x}}</think>Here it is.\n```json\n{GOOD}\n```"),
            format!("maybe {{\"answer\": \"May\"\n</think>\n{GOOD}"),
            format!("First {{\"answer\": \"May\"}}, but really {GOOD} Done {{}}."),
        ] {
            assert_eq!(read(Kind::Extract, "", &reply), Ok(Draft::answer("March").cite("a.md", "in {March}")));
        }
    }

    #[test]
    fn names_what_is_wrong_with_a_reply() {
        assert_eq!(read(Kind::Extract, "", " \n"), Err(Code::EmptyReply));
        assert_eq!(read(Kind::Extract, "", "It is March."), Err(Code::MalformedReply));
        assert_eq!(read(Kind::Extract, "", &GOOD[..GOOD.len() - 2]), Err(Code::MalformedReply));
        assert_eq!(read(Kind::Extract, "", &GOOD[..15]), Err(Code::ReplyCut));
        let broken = r#"{"items": [{"quote": "a "b"", "value": {"answer": null}}"#;
        assert_eq!(
            read(Kind::Extract, "", &format!("{{\"answer\": [{}1]}}", "1,".repeat(300_000))),
            Err(Code::ReplyTooLarge)
        );
        assert_eq!(read(Kind::Extract, "", broken), Err(Code::MalformedReply));
        assert_eq!(read(Kind::Translate, "", "<think>let me see"), Err(Code::ReplyCut));
    }

    #[test]
    fn mends_slips_and_never_completes_a_cut_reply() {
        let two_lines = GOOD.replace("\"March\"", "\"March,\nor later\"");
        assert_eq!(read(Kind::Extract, "", &two_lines).unwrap().answer.unwrap(), "March,\nor later");
        assert_eq!(read(Kind::Extract, "", &GOOD.replace("}]}", "},],}")), read(Kind::Extract, "", GOOD));
        assert!(read(Kind::Extract, "", &two_lines[..two_lines.len() - 2]).is_err());
    }

    #[test]
    fn takes_loosely_typed_fields() {
        let reply = r#"{"answer": 400, "evidence": ["400 days"], "uncertainties": "none stated", "items": null}"#;
        let draft = read(Kind::Extract, "", reply).unwrap();
        assert_eq!(
            draft,
            Draft { uncertainties: vec!["none stated".into()], ..Draft::answer("400").cite("", "400 days") }
        );
        assert_eq!(read(Kind::Extract, "", r#"{"answer": null, "evidence": []}"#), Ok(Draft::default()));
    }

    #[test]
    fn written_text_loses_only_wrapping_that_the_source_lacked() {
        let text = |source, reply| read(Kind::Translate, source, reply).unwrap().answer.unwrap();
        assert_eq!(text("Hi", "<think>hm</think>\n```text\nSalut\n```\n"), "Salut");
        assert_eq!(text("Hi", "<<<source 1: a.md>>>\nSalut\n<<<end 1>>>"), "Salut");
        assert_eq!(text("```\nx\n```", "```\nx\n```"), "```\nx\n```");
        assert_eq!(text("Hi", "They want French.</think>Salut"), "Salut");
        assert_eq!(text("Use <think>", "<think>hm</think>Mets <think>"), "Mets <think>");
        assert_eq!(text("End with </think>.", "Finis par </think>."), "Finis par </think>.");
        assert_eq!(text("<think>a</think> b", "<think>a</think> b"), "<think>a</think> b");
    }
}
