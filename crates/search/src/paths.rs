//! The files that a question names, as a stack trace or a link does.

use delegate_text::FileType;

/// Further paths are ignored.
const MAX_PATHS: usize = 64;

/// The distinct paths in `texts` that end in a known extension, with `/` between their names.
pub(crate) fn written_in<'a>(texts: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut paths = Vec::new();
    for token in texts.flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && !"/\\._-".contains(c))) {
        let path = token.trim_end_matches('.').trim_start_matches("./").replace('\\', "/");
        if paths.len() < MAX_PATHS && FileType::of(&path) != FileType::Prose && !paths.contains(&path) {
            paths.push(path);
        }
    }
    paths
}

/// How many names `written` and `source` share at their ends, or 0 if they cannot be the same file.
///
/// Either may have folders before those, since a trace comes from another machine.
pub(crate) fn shared_names(written: &str, source: &str) -> usize {
    let shared = written.rsplit('/').zip(source.rsplit('/')).take_while(|(a, b)| a == b).count();
    let is_in_another_folder = shared == 1 && written.contains('/') && source.contains('/');
    if is_in_another_folder { 0 } else { shared }
}
