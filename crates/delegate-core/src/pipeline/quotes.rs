//! The quotes of a stored result, in their sources as those are now.

use std::ops::Range;

use serde::Serialize;

use crate::display::counted;
use crate::evidence::Stored;
use crate::store::StoredResult;
use crate::{Code, Delegate, Error, Passage, Place, QuoteNow, Result};

/// The most that is shown on each side of a quote.
const AROUND_BYTES: usize = 1_500;
const AROUND_LINES: usize = 20;

/// The text round one quote of a stored result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Around {
    /// The source's name.
    pub source: String,
    /// Where the quote stands now.
    pub quote: QuoteNow,
    /// Where a person finds it, if the source is a document.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<Place>,
    /// What it stands under.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub under: Option<String>,
    /// The line at which `text` starts.
    pub first_line: usize,
    /// The source's text, with secrets masked.
    pub text: String,
}

/// A source of a stored result, as it is now.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SourceNow {
    /// Its text, with secrets masked and with LF line ends.
    pub text: String,
    /// Whether that differs from what the worker was given.
    pub changed: bool,
    /// Where each of the result's quotes from this source stands in `text`.
    pub quotes: Vec<QuoteNow>,
    /// If it is a document, the line at which each page, slide or other place starts.
    pub places: Vec<(usize, Place)>,
}

impl Delegate {
    /// One source of a result, read again through the sandbox.
    pub fn source(&self, stored: &StoredResult, name: &str) -> Result<SourceNow> {
        let (source, changed) = self.load_again(stored, name)?;
        let (quotes, places) = (quotes_now(stored, name, &source, changed), source.source.document().places.clone());
        Ok(SourceNow { text: source.text().to_owned(), changed, quotes, places })
    }

    /// The text round a result's quote. Numbers start at 1 and count the evidence, then the items.
    pub fn around_quote(&self, stored: &StoredResult, number: usize) -> Result<Around> {
        let Some((name, quote)) = stored_quotes(stored).find(|(_, quote)| quote.number == number) else {
            let message =
                format!("This result has {}, and no quote {number}.", counted(stored_quotes(stored).count(), "quote"));
            return Err(Error::refused(
                Code::NotFound,
                message,
                "Give a number that stands in brackets in the result.",
            ));
        };
        let (source, changed) = self.load_again(stored, name)?;
        let found = quote.find_in(&source, !changed);
        let old_start = source.source.line_start(quote.line).unwrap_or(source.range.end);
        let centre = found.clone().unwrap_or_else(|| source.with_range(old_start..old_start));
        let shown = source.with_range(surroundings(source.text(), &centre.range));
        Ok(Around {
            source: name.to_owned(),
            quote: quote.now(found.as_ref()),
            place: centre.span().place,
            under: centre.under(),
            first_line: shown.lines().0,
            text: shown.text().to_owned(),
        })
    }
}

/// Where each quote from `source` stands in it.
fn quotes_now(stored: &StoredResult, name: &str, source: &Passage, changed: bool) -> Vec<QuoteNow> {
    let (mut quotes, mut shift) = (Vec::new(), 0);
    for (_, quote) in stored_quotes(stored).filter(|(own, _)| *own == name) {
        // One new line moves every later row of a table alike, and a search for each would be quadratic.
        let shifted = if changed { quote.shifted_in(source, shift) } else { None };
        let found = shifted.or_else(|| quote.find_in(source, !changed));
        shift = found.as_ref().map_or(shift, |found| found.lines().0 as isize - quote.line as isize);
        quotes.push(quote.now(found.as_ref()));
    }
    quotes
}

fn stored_quotes(stored: &StoredResult) -> impl Iterator<Item = (&str, Stored<'_>)> {
    let StoredResult { outcome, origin, .. } = stored;
    let evidence = outcome.evidence.iter().map(|evidence| (&*evidence.source, evidence.line, &*evidence.quote));
    let items = outcome.items.iter().map(|item| (&*item.source, item.line, &*item.quote));
    evidence.chain(items).enumerate().map(|(position, (name, line, quote))| {
        (name, Stored { number: position + 1, line, quote, anchor: origin.anchors.get(position).copied() })
    })
}

/// Whole lines on each side of `centre`, or part of a line that is too long.
fn surroundings(text: &str, centre: &Range<usize>) -> Range<usize> {
    let earliest = text.floor_char_boundary(centre.start.saturating_sub(AROUND_BYTES));
    let latest = text.floor_char_boundary(centre.end + AROUND_BYTES);
    let starts = text[earliest..centre.start].rmatch_indices('\n').map(|(at, _)| earliest + at + 1);
    let ends = text[centre.end..latest].match_indices('\n').map(|(at, _)| centre.end + at);
    let start = starts.chain((earliest == 0).then_some(0)).take(AROUND_LINES + 1).last();
    let end = ends.chain((latest == text.len()).then_some(latest)).take(AROUND_LINES + 1).last();
    start.unwrap_or(earliest)..end.unwrap_or(latest)
}
