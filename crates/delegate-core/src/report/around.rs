//! The text round one quote.

use crate::display::one_line;
use crate::{Around, QuoteState, place};

/// A quote's surroundings, with a number before each line and `*` on those of the quote.
pub fn around(around: &Around) -> String {
    let Around { source, quote, under, first_line, text, .. } = around;
    let state = match quote.state {
        QuoteState::Same => "is at",
        QuoteState::Moved => "has moved to",
        QuoteState::Changed => "is no longer in the file. It was at",
    };
    let remarks: Vec<_> = around
        .place
        .iter()
        .map(ToString::to_string)
        .chain(under.iter().map(|under| format!("under {under}")))
        .collect();
    let remarks = if remarks.is_empty() { String::new() } else { format!(" ({})", one_line(&remarks.join("; "))) };
    let mut reply = format!("Quote {} {state} {}{remarks}:\n", quote.number, place(source, quote.line, quote.end_line));
    for (line, number) in text.lines().zip(*first_line..) {
        let is_quoted = quote.state != QuoteState::Changed && (quote.line..=quote.end_line).contains(&number);
        reply += &format!("{number}{} {}\n", if is_quoted { '*' } else { '|' }, one_line(line));
    }
    reply
}
