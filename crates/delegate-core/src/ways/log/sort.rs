//! Decides whether a task is about logs, and which of its files are those.

use delegate_search::logs;

use crate::Context;
use crate::display::prefix;
use crate::sandbox::ListedFile;
use delegate_text::colours::without_colours;

const SAMPLE_BYTES: usize = 48 << 10;

/// The files of a task about logs.
#[derive(Default)]
pub(super) struct Sorted {
    pub logs: Vec<ListedFile>,
    /// Such as a README or the settings. They are read as usual.
    pub others: Vec<ListedFile>,
}

/// `None` unless logs make up half of the sources, or nine tenths if the rest is too much to read.
pub(super) fn sort(cx: &Context) -> Option<Sorted> {
    if cx.task().is_piped() {
        return Some(Sorted { logs: cx.files().to_vec(), others: Vec::new() });
    }
    let given = cx.given();
    let given = || given.iter().map(|source| source.text());
    let total =
        cx.files().iter().map(|file| file.bytes).sum::<u64>() + given().map(|text| text.len() as u64).sum::<u64>();
    if total == 0 || !cx.task().builds_on.is_empty() || !given().all(is_log_text) {
        return None;
    }
    // With phrases, only a little may be sent that does not match them.
    let readable =
        if cx.task().search.is_empty() { cx.delegate().settings().max_input_chars / 2 } else { cx.part_chars() };
    let most_other_bytes = (total / 2).min(readable as u64).max(total / 10);

    let is_plain = |file: &ListedFile| !cx.loader().is_document(&file.name) && !cx.loader().has_range(file);
    let is_possible = |file: &ListedFile| logs::may_be_log(&file.name) && is_plain(file);
    let mut other_bytes: u64 = cx.files().iter().filter(|file| !is_possible(file)).map(|file| file.bytes).sum();
    let mut sorted = Sorted::default();
    for file in cx.files() {
        if other_bytes > most_other_bytes {
            return None;
        }
        let is_log = |sample: String| {
            let sample = without_colours(&sample);
            if logs::is_log_name(&file.name) { !logs::is_history(&sample) } else { logs::is_log(&sample) }
        };
        if !is_possible(file) {
            sorted.others.push(file.clone());
        } else if cx.loader().sample(file).is_some_and(is_log) {
            sorted.logs.push(file.clone());
        } else {
            other_bytes += file.bytes;
            sorted.others.push(file.clone());
        }
    }
    if other_bytes > most_other_bytes {
        return None;
    }
    if other_bytes <= readable as u64 {
        return Some(sorted);
    }
    // Too much to read beside huge logs is folded with them, unless it was named to be read.
    let may_fold = sorted.others.iter().all(|file| !file.is_named && is_plain(file));
    may_fold.then(|| Sorted { logs: cx.files().to_vec(), others: Vec::new() })
}

fn is_log_text(text: &str) -> bool {
    let (head, rest) = text.split_at(prefix(text, SAMPLE_BYTES).len());
    let tail = &rest[rest.floor_char_boundary(rest.len().saturating_sub(SAMPLE_BYTES / 2))..];
    logs::is_log(&without_colours(&[head, tail].concat()))
}
