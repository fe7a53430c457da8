//! What the mock answers when no step says otherwise.

use delegate_core::{Assignment, Draft, DraftItem, Kind, Passage};

const MAX_QUOTES: usize = 3;
const MAX_WORDS: usize = 12;

pub(crate) fn draft(assignment: &Assignment) -> Draft {
    let quotes = || assignment.passages.iter().filter_map(|passage| Some((passage, first_words(passage)?)));
    match assignment.kind {
        Kind::CodeDraft => Draft::answer(format!("// Mock draft: {}", assignment.instruction.replace('\n', " "))),
        Kind::Translate | Kind::Rewrite => {
            Draft::answer(assignment.passages.first().map_or(&*assignment.instruction, Passage::text))
        }
        // No value can be made up for an arbitrary schema.
        _ if assignment.schema.is_some() => Draft::default(),
        _ if !assignment.labels.is_empty() => {
            let items = quotes().map(|(passage, quote)| {
                let text = passage.text().to_lowercase();
                let mentioned = assignment.labels.iter().find(|label| text.contains(&label.to_lowercase()));
                let label = mentioned.unwrap_or(&assignment.labels[0]);
                DraftItem { value: label.as_str().into(), source: passage.name().to_owned(), quote: quote.to_owned() }
            });
            Draft { items: items.collect(), ..Draft::default() }
        }
        _ => {
            let answer = quotes().next().map(|(_, quote)| format!("Mock answer: {quote}"));
            quotes()
                .take(MAX_QUOTES)
                .fold(Draft { answer, ..Draft::default() }, |draft, (passage, quote)| draft.cite(passage.name(), quote))
        }
    }
}

/// The start of the first line that has a letter or a digit, up to a place where a quote may end.
fn first_words(passage: &Passage) -> Option<&str> {
    let text = &passage.text()[passage.text().find(char::is_alphanumeric)?..];
    let ends = text.char_indices().skip(1).filter(|(_, c)| c.is_whitespace() || *c >= '\u{2E80}').take(MAX_WORDS);
    let mut end = text.len();
    for (at, c) in ends {
        end = at;
        if c == '\n' {
            break;
        }
    }
    Some(text[..end].trim_end())
}
