//! Finds the quote that states each field of a file's value, and marks the figures that none does.

use serde_json::Value;

use super::exchange::Stating;
use crate::display::shortened;
use crate::ways::value::{ValueRule, fields_of};
use crate::{Context, Figure, Figures, Item, Located, Passage, Stated};

/// A longer text is the worker's own wording, which no quote will hold.
const MAX_COPIED_WORDS: usize = 6;

/// A schema's fields say what to look for in a long file, often better than the instruction does.
pub(super) fn phrases(cx: &Context) -> Vec<String> {
    let schema = cx.assignment(Vec::new()).schema.unwrap_or_default();
    let phrase = |(name, field): (&String, &Value)| {
        format!("{} {}", name.replace('_', " "), field["description"].as_str().unwrap_or_default())
    };
    schema["properties"].as_object().into_iter().flatten().map(phrase).collect()
}

/// A file's item. `sent` is all that the worker saw of the file.
pub(super) fn item(
    cx: &Context,
    rule: &ValueRule,
    stating: &Stating,
    sent: &[Passage],
    unsupported: &mut Vec<String>,
) -> Item {
    let Stating { value, quotes, quote_of_field, units } = stating;
    let mut item = quotes[0].to_item(value.clone());
    let fields: Vec<(Option<&String>, &Value)> = match (rule, value) {
        (ValueRule::Labels(_), _) => Vec::new(),
        (_, Value::Object(fields)) => fields.iter().map(|(name, value)| (Some(name), value)).collect(),
        _ => vec![(None, value)],
    };
    let asked = Figures::of([cx.instruction(), quotes[0].words.name()]);
    let schema = cx.assignment(Vec::new()).schema.unwrap_or_default();
    for (name, value) in fields {
        let unit = name.and_then(|name| units.get(name)).filter(|unit| !unit.is_empty());
        // A field that came with its own quote must rest on that.
        let own = name.and_then(|name| quote_of_field.get(name));
        let quotes = own.map_or(&quotes[..], std::slice::from_ref);
        let field = &schema["properties"][name.map_or("", String::as_str)];
        let is_chosen = field.get("enum").or(field["items"].get("enum")).is_some();
        let texts = if is_chosen && own.is_some() { Vec::new() } else { fields_of(value) };
        let invented = missing(&known_figures(asked.clone(), quotes), &texts, unit);
        for figure in &invented {
            item.marks.push(format!("{} is not in its quotes", figure.written));
            unsupported.push(figure.written.clone());
        }
        let Some(name) = name.filter(|_| !value.is_null()) else { continue };
        let stating = quotes.iter().find(|quote| states(quote, &texts, unit));
        let is_own_wording = texts.iter().all(|text| text.split_whitespace().count() > MAX_COPIED_WORDS);
        if stating.is_none() && invented.is_empty() && !(own.is_some() && is_own_wording) {
            item.marks.push(format!("no quote has the value of {name}"));
        }
        let Some(quote) = stating.or(own) else { continue };
        let (mut stated, span) = (Stated::default(), quote.sentence.span());
        (stated.line, stated.place, stated.quote) = (span.line, span.place, quote.sentence.text().to_owned());
        match unit {
            Some(unit) if stands_near(unit, quote, sent) => stated.unit = Some(unit.clone()),
            Some(unit) => item.marks.push(format!("the unit {:?} is not beside {name}", shortened(unit, 60))),
            None => {}
        }
        item.fields.insert(name.clone(), stated);
    }
    item
}

fn known_figures<'a>(mut known: Figures, quotes: impl IntoIterator<Item = &'a Located>) -> Figures {
    quotes.into_iter().for_each(|quote| quote.sentence.add_figures_to(&mut known));
    known
}

/// The figures of a field that are not `known`. 412 with the unit "million euros" is the source's "412 million".
fn missing(known: &Figures, texts: &[String], unit: Option<&String>) -> Vec<Figure> {
    let all = texts.join("; ");
    let mut scales = unit.into_iter().flat_map(|unit| unit.split_whitespace());
    if scales.any(|scale| known.missing(&format!("{all} {scale}")).is_empty()) {
        Vec::new()
    } else {
        known.missing(&all)
    }
}

/// Whether a quote has the figures of a field or, if that has none, its words.
fn states(quote: &Located, texts: &[String], unit: Option<&String>) -> bool {
    let all = texts.join("; ");
    if Figures::default().missing(&all).is_empty() {
        return !texts.is_empty() && texts.iter().all(|text| plain(quote.sentence.text()).contains(&plain(text)));
    }
    missing(&known_figures(Figures::default(), [quote]), texts, unit).is_empty()
}

/// Whether the unit is written on the quote's page or, where there are no pages, in its passage. Another table of
/// the file may have another.
fn stands_near(unit: &str, quote: &Located, sent: &[Passage]) -> bool {
    let page =
        quote.sentence.span().place.and_then(|place| quote.sentence.all_of_source().part(&place.to_string()).ok());
    let page = page.filter(|page| page.holds(&quote.sentence) && page.lines() != quote.sentence.lines());
    let around = page.or_else(|| sent.iter().find(|passage| passage.overlaps(&quote.sentence)).cloned());
    around.is_some_and(|around| plain(&(around.context() + around.text())).contains(&plain(unit)))
}

fn plain(text: &str) -> String {
    text.split_whitespace().collect::<String>().to_lowercase()
}
