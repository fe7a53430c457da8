//! Marks each sentence of an answer that has a figure which nothing supports.

use std::ops::Range;

use delegate_text::figures::Claims;
use delegate_text::sentences;

use crate::Located;
use crate::citations;
use crate::citations::MISCITED;
use crate::{Figure, Figures, Outcome, Passage};

/// A number after one of these says where something stands.
const PLACE_WORDS: &[&str] = &["line", "lines", "page", "pages", "p.", "pp.", "slide", "quote", "第"];

const JOINING_WORDS: &[&str] = &["and", "or", "to", "through"];

/// Lists the unsupported figures of `outcome.answer`, and names them at the end of their sentences.
/// `given` are what we counted and what we worked out, and `seen` is what the worker read.
pub(super) fn mark_figures(given: [&str; 2], quotes: &[Located], seen: &[Passage], outcome: &mut Outcome) {
    let claims = claims_of(outcome);
    // Most answers have no figure, and then the quotes need no reading.
    if Claims::of(&claims).is_empty() {
        return;
    }
    let mut given = Figures::of(given.into_iter().chain(outcome.shown.iter().map(|span| &*span.text)));
    outcome.shown.iter().flat_map(|span| [span.line, span.end_line]).for_each(|line| given.add_count(line));
    let mut missing = known_figures(&given, quotes).missing(&claims);
    missing.retain(|figure| !is_about_the_reply(figure, &claims, seen, outcome));
    let mut miscited = lacking_where_cited(&given, quotes, &claims, outcome);
    miscited.retain(|figure| {
        let overlaps = |other: &Figure| other.range.start < figure.range.end && figure.range.start < other.range.end;
        !missing.iter().any(overlaps) && !is_about_the_reply(figure, &claims, seen, outcome)
    });

    let (answer, mut marked, mut copied) = (std::mem::take(&mut outcome.answer), String::new(), 0);
    let sentence_end = |figure: &Figure| end_of_sentence(&answer, &figure.range);
    let mut marks = Vec::new();
    for (label, figures) in [("not in the quotes", &missing), (MISCITED, &miscited)] {
        for together in figures.chunk_by(|one, next| next.range.start < sentence_end(one)) {
            let written: Vec<_> = together.iter().map(|figure| &*figure.written).collect();
            marks.push((together.last().map_or(0, sentence_end), format!(" [{label}: {}]", written.join("; "))));
        }
    }
    marks.sort_by_key(|(end, _)| *end);
    for (end, mark) in marks {
        marked.extend([&answer[copied..end], &*mark]);
        copied = end;
    }
    outcome.answer = marked + &answer[copied..];
    for figure in missing {
        if !outcome.unsupported.iter().rev().take(100).any(|listed| *listed == figure.written) {
            outcome.unsupported.push(figure.written);
        }
    }
}

/// The figures of each sentence that are not in the quotes which that sentence cites.
fn lacking_where_cited(given: &Figures, quotes: &[Located], claims: &str, outcome: &Outcome) -> Vec<Figure> {
    let mut citing: Vec<(Range<usize>, Vec<usize>)> = Vec::new();
    for (brackets, numbers) in outcome.citations() {
        let mut before = claims[..brackets.start].char_indices().rev().take_while(|(_, c)| *c != '\n');
        // Where citations start their lines, there is no telling which sentence each belongs to.
        let Some((at, letter)) = before.find(|(_, c)| c.is_alphabetic()) else { return Vec::new() };
        match citing.last_mut() {
            Some((sentence, cited)) if at < sentence.end => cited.extend(numbers),
            _ => citing.push((sentences::widen(claims, at..at + letter.len_utf8(), false), numbers)),
        }
    }
    let mut lacking: Vec<Figure> = Vec::new();
    for (sentence, cited) in citing {
        let known = known_figures(given, cited.iter().filter_map(|number| quotes.get(number - 1)));
        for mut figure in known.missing(&claims[sentence.clone()]) {
            figure.range = sentence.start + figure.range.start..sentence.start + figure.range.end;
            if lacking.last().is_none_or(|last| last.range.end <= figure.range.start) {
                lacking.push(figure);
            }
        }
    }
    lacking
}

fn known_figures<'a>(given: &Figures, quotes: impl IntoIterator<Item = &'a Located>) -> Figures {
    let mut known = given.clone();
    for quote in quotes {
        quote.sentence.add_figures_to(&mut known);
        // A report is often dated only by its name.
        known.add(&quote.sentence.name().replace('_', " "));
    }
    known
}

/// The answer, with spaces in place of citations and of the names of sources.
fn claims_of(outcome: &Outcome) -> String {
    let quotes: Vec<_> = outcome.evidence.iter().map(|evidence| &*evidence.quote).collect();
    let mut blanks = citations::ranges(&outcome.answer, &quotes);
    let mut names: Vec<_> = outcome.evidence.iter().map(|evidence| &*evidence.source).collect();
    names.extend(outcome.shown.iter().map(|span| &*span.source));
    names.dedup();
    for name in names.into_iter().filter_map(|name| name.rsplit('/').next()).filter(|name| name.contains('.')) {
        for (at, _) in outcome.answer.match_indices(name) {
            let after = &outcome.answer[at + name.len()..];
            let after = after
                .strip_prefix(':')
                .map_or(after, |line| line.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-'));
            blanks.push(at..outcome.answer.len() - after.len());
        }
    }
    let mut claims = outcome.answer.clone();
    for blank in blanks {
        claims.replace_range(blank.clone(), &" ".repeat(blank.len()));
    }
    claims
}

/// "On line 12" and "three reasons:" are true of the reply itself.
fn is_about_the_reply(figure: &Figure, claims: &str, seen: &[Passage], outcome: &Outcome) -> bool {
    let is_figure = |count: usize| {
        let mut counted = Figures::default();
        counted.add_count(count);
        counted.missing(&figure.written).is_empty()
    };
    let (before, after) = (&claims[..figure.range.start], claims[figure.range.end..].trim_start());
    // In "on line 20, 60 seconds pass", the comma goes on with no list.
    let starts_clause = before.ends_with(", ")
        && after.starts_with(char::is_alphabetic)
        && !JOINING_WORDS.iter().any(|word| after.starts_with(word));
    let before = if starts_clause { before } else { before_list(before) };
    let last_word = before.rsplit([' ', '(']).next().unwrap_or_default().to_lowercase();
    if PLACE_WORDS.contains(&&*last_word) || before.ends_with('第') {
        let mut places =
            outcome.evidence.iter().filter_map(|evidence| evidence.place.as_ref().map(ToString::to_string));
        let is_place = places.any(|place| Figures::of([&*place]).missing(&figure.written).is_empty());
        let line = figure.written.parse().unwrap_or(0);
        return is_place
            || outcome.shown.iter().any(|span| (span.line..=span.end_line).contains(&line))
            || (seen.iter().any(|own| (own.lines().0..=own.lines().1).contains(&line)))
            || outcome.evidence.iter().any(|evidence| is_figure(evidence.line) || is_figure(evidence.end_line));
    }
    let rest_of_sentence = claims[figure.range.end..].split(['.', '。', '\n']).next().unwrap_or_default();
    let is_entry = |line: &&str| line.trim_start().starts_with(|c: char| c.is_ascii_digit() || "-*•".contains(c));
    let entries = claims[figure.range.end..].lines().skip(1).filter(is_entry).count();
    let counts_the_quotes = is_figure(outcome.evidence.len());
    // With so many quotes, their number is no coincidence.
    (rest_of_sentence.contains([':', '：']) && (is_figure(entries) || counts_the_quotes))
        || (counts_the_quotes && outcome.evidence.len() > 12)
}

/// The text without the start of a list of numbers that it ends in, such as `12-14, 20 and `.
fn before_list(mut text: &str) -> &str {
    loop {
        let joint = text.trim_end().rsplit_once(' ').filter(|(_, word)| JOINING_WORDS.contains(word));
        let earlier = joint.map_or(text, |(earlier, _)| earlier).trim_end_matches([' ', ',', '-', '–', '、']);
        if !earlier.ends_with(|c: char| c.is_ascii_digit()) {
            return text.trim_end();
        }
        text = earlier.trim_end_matches(|c: char| c.is_ascii_digit());
    }
}

/// Where the sentence of a figure ends, before its stop.
fn end_of_sentence(answer: &str, figure: &Range<usize>) -> usize {
    let line_end = answer[figure.end..].find('\n').map_or(answer.len(), |end| figure.end + end);
    let end = sentences::widen(answer, figure.clone(), false).end.clamp(figure.end, line_end);
    answer[..end].trim_end_matches(['.', '。', ' ']).len().max(figure.end)
}
