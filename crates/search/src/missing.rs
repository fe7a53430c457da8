//! Finds which words of a query the sources lack, and what they have instead.

use std::collections::BTreeMap;

use crate::pieces::pieces;
use crate::query::Term;
use crate::{Query, Text};

/// How alike two words must be, by Jaro and Winkler's measure, for one to be offered for the other.
const LEAST_LIKENESS: f64 = 0.88;

/// Longer words are data.
const MAX_WORD_BYTES: usize = 32;

/// A word of the query that no source has in any form.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MissingWord {
    /// The word, in lower case.
    pub word: String,
    /// The word of the sources that is most like it, such as its short form or its right spelling.
    pub similar: Option<String>,
}

/// The words of the subject that `sources` lack, if those are at least half of them. Otherwise there are none.
pub fn missing_words(query: &Query, sources: &[Text]) -> Vec<MissingWord> {
    let mut is_found = vec![false; query.terms.len()];
    for source in sources {
        query.find_in(source.name, |hit| is_found[hit.term] = true);
        query.find_in(source.text, |hit| is_found[hit.term] = true);
    }
    let (mut missing, mut found) = (Vec::new(), 0);
    for (number, term) in query.terms.iter().enumerate() {
        let Term::Word { spelled, .. } = term else { continue };
        if query.all_wanted().any(|(wanted, role)| wanted == number && role.is_subject()) {
            found += usize::from(is_found[number]);
            missing.extend((!is_found[number] && spelled.len() <= MAX_WORD_BYTES).then_some(spelled));
        }
    }
    if missing.is_empty() || missing.len() < found {
        return Vec::new();
    }
    let vocabulary = vocabulary(sources, &missing);
    missing.into_iter().map(|word| MissingWord { word: word.clone(), similar: most_alike(word, &vocabulary) }).collect()
}

/// How often the sources have each word that starts like one of `missing`.
fn vocabulary(sources: &[Text], missing: &[&String]) -> BTreeMap<String, usize> {
    let starts_alike = |piece: &&str| {
        let start = &piece.as_bytes()[..2];
        missing.iter().any(|word| word.as_bytes().get(..2).is_some_and(|own| own.eq_ignore_ascii_case(start)))
    };
    let words = sources.iter().flat_map(|source| pieces(source.text));
    let mut vocabulary = BTreeMap::new();
    for word in words.filter(|piece| (4..=MAX_WORD_BYTES).contains(&piece.len())).filter(starts_alike) {
        *vocabulary.entry(word.to_lowercase()).or_default() += 1;
    }
    vocabulary
}

fn most_alike(word: &str, vocabulary: &BTreeMap<String, usize>) -> Option<String> {
    let scored = vocabulary.iter().map(|(other, times)| (strsim::jaro_winkler(word, other), times, other));
    let alike = scored.filter(|(likeness, ..)| *likeness >= LEAST_LIKENESS && word.starts_with(char::is_alphabetic));
    alike.max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(b.1))).map(|(.., other)| other.clone())
}
