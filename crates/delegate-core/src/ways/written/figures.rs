//! Compares the figures of a segment with those of its new text.

use std::collections::HashMap;

use super::measure::words;
use crate::evidence::{Figure, Figures};

/// How many figures one message names.
const NAMED: usize = 5;

/// What became of the source's figures, if one is lost or changed.
pub(super) fn difference(source: &str, written: &str) -> Option<String> {
    let missing = lost(source, written);
    let named: Vec<_> = missing.iter().take(NAMED).map(String::as_str).collect();
    let more = if missing.len() > NAMED { " and more" } else { "" };
    (!missing.is_empty())
        .then(|| format!("{}{more} {} missing", named.join(", "), if missing.len() == 1 { "is" } else { "are" }))
}

/// The source's figures, as it writes them, that the new text lacks.
pub(super) fn lost(source: &str, written: &str) -> Vec<String> {
    if !source.contains(char::is_numeric) {
        return Vec::new();
    }
    let (source, written) = (words(source), words(written));
    let mut missing = Figures::of([&*written]).missing_across_languages(&source);
    missing.retain(|figure| !numbers_an_item(&source, figure));
    let mut missing: Vec<_> = missing.into_iter().map(|figure| figure.written).collect();
    // A figure that stands twice may have been changed once.
    if missing.is_empty()
        && let Some(fewer) = less_often(&source, &written)
        && !Figures::of([&*source]).missing_across_languages(&written).is_empty()
    {
        missing.push(fewer.to_owned());
    }
    missing.dedup();
    missing
}

/// Whether it is the number of a list's item, which a rewrite may turn into prose.
fn numbers_an_item(text: &str, figure: &Figure) -> bool {
    let starts_line = text[..figure.range.start].trim_end_matches(' ').chars().next_back().is_none_or(|c| c == '\n');
    starts_line && figure.range.len() <= 2 && [". ", ") "].iter().any(|end| text[figure.range.end..].starts_with(end))
}

/// A run of digits that both texts have, and the new one less often.
fn less_often<'a>(source: &'a str, written: &str) -> Option<&'a str> {
    fn runs(text: &str) -> impl Iterator<Item = &str> {
        text.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty() && *run != "000")
    }
    let mut counts: HashMap<&str, (usize, usize)> = HashMap::new();
    runs(source).for_each(|run| counts.entry(run).or_default().0 += 1);
    runs(written).for_each(|run| counts.entry(run).or_default().1 += 1);
    runs(source).find(|run| counts.get(run).is_some_and(|(before, after)| (1..*before).contains(after)))
}
