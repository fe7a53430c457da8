//! A short view of the sources, from which a worker can tell what words they would use.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::display::{counted, one_line, prefix, source_name};
use crate::load::{Corpus, Source};
use crate::{Kind, Passage};

const NAME: &str = "list of sources";

const MAX_NAMES: usize = 80;
const MAX_EXTENSIONS: usize = 8;

/// The sources from which some words are shown, for their language and style.
const SAMPLES: usize = 3;
const SAMPLE_BYTES: usize = 200;

/// A larger file is not loaded only to be sampled, unless it is the first.
const MAX_SAMPLED_BYTES: u64 = 4 << 20;

/// How many files there are of each type, names from across them, and a few of their words. It has at most `max_bytes`.
pub(super) fn of(corpus: &Corpus, max_bytes: usize) -> Passage {
    let names: Vec<_> =
        corpus.files.iter().map(|file| file.name.as_str()).chain(corpus.held.iter().map(Passage::name)).collect();
    let spread = |count: usize| (0..names.len()).step_by(names.len().div_ceil(count).max(1));
    let mut view = format!("{}: {}.\n", counted(names.len(), "source"), extensions(&names));
    let mut opener = corpus.loader.sandbox.opener();
    let is_cheap =
        |&number: &usize| number == 0 || corpus.files.get(number).is_none_or(|file| file.bytes <= MAX_SAMPLED_BYTES);
    for passage in spread(SAMPLES).filter(is_cheap).filter_map(|number| corpus.load(&mut opener, number).ok()) {
        // The top of a file is often a licence or a cover, in another language than the rest.
        let text = passage.text();
        let middle = text.floor_char_boundary(text.len().saturating_sub(SAMPLE_BYTES) / 2);
        let _ =
            writeln!(view, "From {}: {}", source_name(passage.name()), one_line(prefix(&text[middle..], SAMPLE_BYTES)));
    }
    view.push_str("Names:\n");
    for number in spread(MAX_NAMES) {
        let _ = writeln!(view, "{}", source_name(names[number]));
    }
    Passage::whole(Source::inline(NAME, prefix(&view, max_bytes), Kind::Extract))
}

/// The commonest extensions, such as "310 .rs, 4 .md".
fn extensions(names: &[&str]) -> String {
    let mut counts = BTreeMap::<&str, usize>::new();
    for name in names {
        let extension = name.rfind(['.', '/']).map(|at| &name[at..]).filter(|end| end.starts_with('.'));
        *counts.entry(extension.unwrap_or("other")).or_default() += 1;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let commonest =
        counts.iter().take(MAX_EXTENSIONS).map(|(extension, count)| format!("{count} {}", one_line(extension)));
    commonest.collect::<Vec<_>>().join(", ")
}
