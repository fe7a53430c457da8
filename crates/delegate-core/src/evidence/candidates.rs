//! Chooses among the records that hold the same words, by an item's own values.

use std::collections::HashSet;

use memchr::memmem::Finder;

use super::located::Located;
use delegate_text::figures::{Claims, Figures};
use delegate_text::quotes::folded;

/// Every place where some words stand. There is at least one.
pub(super) struct Candidates {
    places: Vec<Located>,
    /// Empty if there is only one place.
    records: Vec<Record>,
    /// Items come in the source's order, so the next one is looked for from here.
    next: usize,
}

struct Record {
    folded: Vec<u8>,
    figures: Figures,
    /// The values of the last item that was put here.
    taken_by: Option<Vec<String>>,
}

impl Candidates {
    pub fn new(places: Vec<Located>) -> Self {
        let record = |place: &Located| {
            let text = format!("{}\n{}", place.sentence.under().unwrap_or_default(), place.record().text());
            Record { folded: folded(&text), figures: Figures::of([&*text]), taken_by: None }
        };
        let records = if places.len() > 1 { places.iter().map(record).collect() } else { Vec::new() };
        Self { places, records, next: 0 }
    }

    /// The place whose record lacks the fewest of `fields`. `items` is how many items quote these words.
    pub fn choose(&mut self, fields: &[String], items: usize) -> Located {
        if self.records.is_empty() {
            return self.places[0].clone();
        }
        let texts: Vec<_> = fields.iter().map(|field| Finder::new(&folded(field)).into_owned()).collect();
        let claims = Claims::of(&fields.join("\n"));
        let lacks = |record: &Record| {
            texts.iter().filter(|text| text.find(&record.folded).is_none()).count() + record.figures.lacks(&claims)
        };

        let (mut fewest, mut best) = (usize::MAX, Vec::new());
        for position in (self.next..self.records.len()).chain(0..self.next) {
            let lacking = lacks(&self.records[position]);
            if lacking < fewest {
                (fewest, best) = (lacking, Vec::new());
            }
            if lacking == fewest {
                best.push(position);
            }
            if lacking == 0 && self.records[position].taken_by.is_none() {
                break;
            }
        }
        let is_free = |position: &usize| self.records[*position].taken_by.is_none();
        // Equal items, one for each place, take turns whatever their values say.
        let takes_turns = items == self.records.len() && self.records[best[0]].taken_by.as_deref() == Some(fields);
        let in_turn = || (self.next..self.records.len()).chain(0..self.next).find(is_free).filter(|_| takes_turns);
        let chosen = best.iter().copied().find(is_free).or_else(in_turn).unwrap_or(best[0]);
        self.records[chosen].taken_by = Some(fields.to_vec());
        self.next = chosen + 1;

        // With an item for every record, their order tells. So does a record that holds every value.
        let is_told = items >= best.len() || (fewest == 0 && !fields.is_empty());
        let differ = || best.iter().map(|position| &self.records[*position].folded).collect::<HashSet<_>>().len() > 1;
        Located { ambiguous_among: (!is_told && differ()).then_some(best.len()), ..self.places[chosen].clone() }
    }
}
