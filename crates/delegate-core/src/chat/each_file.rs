//! What a model is told when each file gets an answer of its own.

use serde_json::json;

use crate::{Assignment, Stage};

const ONE_ITEM: &str = r#"Add "items" to the reply, with exactly one item for the source: [{"value": VALUE, "source": "its name", "quote": "exact words"}]."#;

const FIELDS: &str = r#"Leave "answer" null, and add "items" to the reply, with one item for each field of the value: [{"value": {"FIELD": its value}, "source": "its name", "quote": "the exact words that state it"}]. Leave out a field that the source does not state. Copy figures as they stand, without converting them, and add "units": {"FIELD": "its unit in the source's exact words, such as: in millions"}. The fields together must fit this JSON Schema:"#;

const SEARCHED: &str = r#" You see only the passages of the source that a search ranked best. If something is missing, add "search": ["a phrase in the source's own words"] to the reply, and you are shown more."#;

const FOUND_BEFORE: &str =
    " The finding is your own, from other passages. Give the whole result again, with all its quotes.";

pub(super) fn guidance(assignment: &Assignment) -> String {
    let form = match &assignment.schema {
        Some(schema) if schema.get("properties").is_some() => format!("{FIELDS} {schema}"),
        Some(schema) => {
            format!("{ONE_ITEM} Give none if the source has no value. VALUE must fit this JSON Schema: {schema}")
        }
        None if assignment.labels.is_empty() => {
            "Answer for this one source, in a few words or one sentence.".to_owned()
        }
        None => format!("{ONE_ITEM} VALUE must be one of these labels: {}", json!(assignment.labels)),
    };
    let searched = if assignment.stage == Stage::Searched { SEARCHED } else { "" };
    format!("{form}{searched}{}", if assignment.findings.is_empty() { "" } else { FOUND_BEFORE })
}
