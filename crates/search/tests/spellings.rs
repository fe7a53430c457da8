//! A word is found however it is written.
#![cfg(test)]

use delegate_search::excerpts::{self, Order};
use delegate_search::{ExactPhrase, Query, Tally, Text, missing_words, rank};

/// Whether `words` find `sentence` and not the text beside it, both as a question and as a phrase.
fn finds(words: &str, sentence: &str) -> bool {
    let sources = [Text::new("a.md", "Tell us about it in 250 words. วันนี้ฝน"), Text::new("b.md", sentence)];
    [Query::new(words, &[""; 0]), Query::new("Where?", &[words])].iter().all(|query| {
        let ranked = rank(query, &sources.map(|source| Tally::new(query, source)), 10);
        let shown = excerpts::best(query, &sources, Order::Any, 4_000);
        ranked.iter().map(|passage| passage.source).eq([1])
            && shown.first().is_some_and(|excerpt| excerpt.source == 1)
            && missing_words(query, &sources).is_empty()
    })
}

#[test]
fn accents_ligatures_and_soft_hyphens_do_not_count() {
    let cities = ["Zurich", "Zürich", "Zu\u{308}rich", "ZÜRICH"];
    for forms in [&cities[..], &["final", "ﬁnal"], &["termination", "ter\u{AD}mi\u{AD}nation"], &["ecole", "École"]]
    {
        for asked in forms {
            for written in forms {
                assert!(finds(asked, &format!("Déjà vu: the {written} report.")), "{asked} for {written}");
            }
        }
    }
}

#[test]
fn a_number_is_found_with_or_without_its_commas() {
    assert!(finds("1250000", "The price is $1,250,000."));
    assert!(finds("1,250,000", "The price is 1250000."));
    assert!(finds("1,250,000", "The price is 1,250,000."));
    assert!(!finds("1250000", "The price is 11,250,000."));
    assert!(!finds("250000", "The price is 1,250,000."));
    assert!(!finds("1250", "The price is 1,250,000."));
}

#[test]
fn capitals_tell_an_acronym_from_a_stop_word() {
    assert!(finds("the US", "Sales grew in the US."));
    assert!(finds("the US", "Sales grew in the U.S. too."));
    assert!(finds("IT", "Ask the IT desk."));
}

#[test]
fn thai_is_found_inside_a_run_of_words() {
    let sentence = "บริษัทจะชำระเงินภายในสามสิบวัน";
    assert!(finds("ชำระเงิน", sentence));
    assert_eq!(ExactPhrase::new("ชำระเงิน").unwrap().find_in(sentence).count(), 1);
}
