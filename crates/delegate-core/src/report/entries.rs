//! The quotes and the items of a reply, grouped by file.

use std::collections::HashMap;

use crate::display::{one_line, shortened, with_margin};
use crate::{Evidence, Item, Outcome, Passage, Place, place};
use delegate_text::outline::titles_and_label;

/// The most of a field's own quote that a reply has.
const FIELD_QUOTE_BYTES: usize = 120;

/// The entries of one file.
#[derive(Default)]
struct Group<'a> {
    text: String,
    last_under: Option<&'a str>,
}

struct Entry<'a> {
    /// What `[2]` in the answer and `read_result` call it.
    number: usize,
    source: &'a str,
    lines: (usize, usize),
    place: Option<&'a Place>,
    under: Option<&'a str>,
    occurrences: usize,
    quote: &'a str,
    item: Option<&'a Item>,
}

/// As many of the first entries as fit in `room` bytes, and how many that is.
pub(crate) fn entries(outcome: &Outcome, room: usize) -> (String, usize) {
    first_entries(outcome, room, usize::MAX)
}

/// The most bytes that a reply spends on saying where a quote from `offset` of `passage` stands, besides its lines.
pub fn remark_bytes(passage: &Passage, offset: usize) -> usize {
    let start = passage.range.start + passage.text().floor_char_boundary(offset);
    let quote = passage.with_range(start..start);
    let place = quote.span().place.map_or(0, |place| place.to_string().len() + "-9999; ".len());
    " [99]".len() + place + quote.under().map_or(0, |under| one_line(&under).len() + " (under )".len())
}

pub(super) fn first_entries(outcome: &Outcome, room: usize, most: usize) -> (String, usize) {
    let evidence = outcome.evidence.iter().zip(1..).map(Entry::of_evidence);
    let items = outcome.items.iter().zip(outcome.evidence.len() + 1..).map(Entry::of_item);
    let (mut groups, mut positions) = (Vec::<Group>::new(), HashMap::new());
    let (mut bytes, mut taken) = (0, 0);
    for entry in evidence.chain(items).take(most) {
        // Matches are in the order of their labels, which grouping by file would undo.
        if outcome.coverage.each.is_some() && positions.get(entry.source).is_some_and(|own| own + 1 < groups.len()) {
            positions.remove(entry.source);
        }
        let position = *positions.entry(entry.source).or_insert(groups.len());
        if position == groups.len() {
            groups.push(Group::default());
        }
        let text = entry.written_after(&groups[position]);
        bytes += text.len();
        if bytes > room {
            break;
        }
        groups[position].text.push_str(&text);
        groups[position].last_under = entry.under;
        taken += 1;
    }
    (groups.into_iter().map(|group| group.text).collect(), taken)
}

impl<'a> Entry<'a> {
    fn of_evidence((evidence, number): (&'a Evidence, usize)) -> Self {
        let Evidence { source, line, end_line, place, under, occurrences, quote, .. } = evidence;
        let (place, under) = (place.as_ref(), under.as_deref());
        Self { number, source, lines: (*line, *end_line), place, under, occurrences: *occurrences, quote, item: None }
    }

    fn of_item((item, number): (&'a Item, usize)) -> Self {
        let Item { source, line, place, under, quote, .. } = item;
        let (place, under) = (place.as_ref(), under.as_deref());
        Self { number, source, lines: (*line, *line), place, under, occurrences: 1, quote, item: Some(item) }
    }

    /// Only the first entry of a file names it.
    fn written_after(&self, group: &Group) -> String {
        let start = place(if group.text.is_empty() { self.source } else { "" }, self.lines.0, self.lines.1);
        let remarks = self.remarks(group);
        let remarks = if remarks.is_empty() { String::new() } else { format!("({}) ", one_line(&remarks.join("; "))) };
        // A quote's further lines are indented, so that none can start like an entry.
        let own_quote = if self.item.is_some_and(|item| !item.fields.is_empty()) { "" } else { self.quote };
        let quote = if own_quote.is_empty() { "\n".to_owned() } else { with_margin("  ", own_quote).split_off(2) };
        // A reply shows only some rows of a table, whose positions in it would mislead.
        let is_row = self.item.is_some_and(|item| item.row.is_some());
        let number = if is_row { String::new() } else { format!("[{}] ", self.number) };
        let mut text = format!("{start} {number}{remarks}{quote}");
        if let Some(item) = self.item {
            text += &format!("> {}\n", one_line(&item.value.to_string()));
            for (field, stated) in &item.fields {
                let at = stated.place.as_ref().map_or(format!("line {}", stated.line), Place::to_string);
                let unit = stated.unit.as_ref().map(|unit| format!("; {unit}")).unwrap_or_default();
                let quote = shortened(&stated.quote, FIELD_QUOTE_BYTES);
                text += &format!("  {}\n", one_line(&format!("{field} ({at}{unit}): {quote}")));
            }
            if !item.marks.is_empty() {
                text += &format!("Check this item: {}.\n", one_line(&item.marks.join("; ")));
            }
        }
        text
    }

    fn remarks(&self, group: &Group) -> Vec<String> {
        const SAME: &str = "under the same";
        let mut remarks = Vec::from_iter(self.place.filter(|place| !self.repeats(place)).map(Place::to_string));
        // "Struck out" is said of every such quote, even one under the same titles as the last.
        let (titles, label) = titles_and_label(self.under.unwrap_or_default());
        remarks.extend(label.map(str::to_owned));
        match Some(self.without_speaker(titles)).filter(|under| !under.is_empty()) {
            // Every row of a table has the same header.
            Some(_) if self.item.is_some() && self.under == group.last_under => {}
            Some(under) if self.under == group.last_under && under.len() > SAME.len() => remarks.push(SAME.to_owned()),
            Some(under) => remarks.push(format!("under {under}")),
            None => {}
        }
        remarks.extend((self.occurrences > 1).then(|| format!("1 of {} occurrences", self.occurrences)));
        remarks
    }

    fn repeats(&self, place: &Place) -> bool {
        matches!(place, Place::Named(name) if self.under.is_some_and(|under| under.contains(name)))
    }

    /// A quote that starts with its speaker or its clause need not have that said again.
    fn without_speaker(&self, under: &'a str) -> &'a str {
        let (outer, innermost) = under.rsplit_once(" > ").unwrap_or(("", under));
        let after = self.quote.strip_prefix(innermost);
        if after.is_some_and(|after| after.starts_with([':', '：', '('])) { outer } else { under }
    }
}
