//! What a source's path says: whether it names the subject, and whether it is the kind of file that people mean.

use crate::matcher::root_of;
use crate::pieces::pieces;
use crate::query::{Query, Term};
use delegate_text::FileType;

/// Words of a path that mark a file as beside the point, each with what is left of its score.
const LESSER: [(&str, f32); 3] = [
    (
        "test tests testdata spec specs fixture fixtures mock mocks snapshots bench benches benchmark benchmarks fuzz",
        0.3,
    ),
    ("vendor vendored thirdparty node_modules third_party dist generated gen min pb pb2 lock", 0.25),
    ("example examples sample samples demo demos deprecated legacy compat", 0.45),
];

/// How files that a program wrote say so, near their top.
const GENERATED_MARKS: [&str; 4] = ["@generated", "DO NOT EDIT", "utomatically generated", "uto-generated"];
const GENERATED: f32 = 0.4;
const HEAD_BYTES: usize = 400;

/// File names that say nothing, so that the folder's name stands for them.
const BLANK_NAMES: [&str; 6] = ["mod", "index", "__init__", "init", "lib", "README"];

// What a term counts in the folder that stands for a file, in another folder, and when it only resembles a word.
const FOLDER_AS_NAME: f32 = 0.8;
const FOLDER: f32 = 0.5;
const LOOSE_MATCH: f32 = 0.85;

/// Folders further up are those of the whole project.
const MAX_FOLDERS: usize = 4;

/// Each term that the path holds, with how well it names the file, from 0 to 1.
pub(crate) fn matches(query: &Query, path: &str) -> Vec<(usize, f32)> {
    let mut names = path.rsplit('/');
    let file = names.next().unwrap_or(path);
    let mut own = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    let mut own_weight = 1.0;
    if BLANK_NAMES.contains(&own) {
        (own, own_weight) = (names.next().unwrap_or_default(), FOLDER_AS_NAME);
    }
    let mut best = Vec::<(usize, f32)>::new();
    for (name, weight) in [(own, own_weight)].into_iter().chain(names.take(MAX_FOLDERS).map(|folder| (folder, FOLDER)))
    {
        let (found, share) = matches_in(query, name);
        for (term, quality) in found {
            let strength = weight * quality * (1.0 + share) / 2.0;
            match best.iter_mut().find(|(known, _)| *known == term) {
                Some((_, known)) => *known = known.max(strength),
                None => best.push((term, strength)),
            }
        }
    }
    best
}

/// The terms that only say which document is meant, as a company's name does on every page of its report:
/// those that the question writes as a name, and that the file is called by.
pub(crate) fn labels(query: &Query, path: &str) -> Vec<usize> {
    if FileType::of(path).is_line_based() || query.names.is_empty() {
        return Vec::new();
    }
    let mut labels = Vec::new();
    query.find_in(path.rsplit('/').next().unwrap_or(path), |hit| labels.push(hit.term));
    let mut of_names = Vec::new();
    for name in &query.names {
        let mut terms = Vec::new();
        query.find_in(name, |hit| terms.push(hit.term));
        if terms.iter().any(|term| labels.contains(term)) {
            of_names.append(&mut terms);
        }
    }
    let asks_more = query.all_wanted().any(|(term, role)| role.is_subject() && !of_names.contains(&term));
    if asks_more { of_names } else { Vec::new() }
}

/// What an occurrence of one of a document's [`labels`] counts.
pub(crate) const LABEL: f32 = 0.1;

/// The terms in one name, each with how sure the match is, and the share of the name that they make up.
fn matches_in(query: &Query, name: &str) -> (Vec<(usize, f32)>, f32) {
    let mut found = Vec::new();
    let mut is_matched = vec![false; name.len()];
    query.find_in(name, |hit| {
        found.push((hit.term, 1.0));
        is_matched[hit.range].fill(true);
    });
    for piece in pieces(name).filter(|piece| piece.len() >= 3 && piece.bytes().all(|byte| byte.is_ascii_alphabetic())) {
        let (start, lower) = (piece.as_ptr().addr() - name.as_ptr().addr(), piece.to_ascii_lowercase());
        if is_matched[start] {
            continue;
        }
        for (term, wanted) in query.terms.iter().enumerate() {
            let Term::Word { stem, spelled } = wanted else { continue };
            if let Some(within) = loose_match(&lower, root_of(stem, spelled), spelled) {
                found.push((term, LOOSE_MATCH));
                is_matched[start + within.start..start + within.end].fill(true);
            }
        }
    }
    let counted = name.bytes().zip(is_matched).filter(|(byte, _)| !byte.is_ascii_punctuation() && *byte != b' ');
    let (matched, all) =
        counted.fold((0, 0), |(matched, all), (_, is_matched)| (matched + u32::from(is_matched), all + 1));
    (found, matched as f32 / all.max(1) as f32)
}

/// Names shorten words and run them together: `auth`, `ctx`, `routergroup`. This gives the part of `piece` that fits.
fn loose_match(piece: &str, root: &str, spelled: &str) -> Option<std::ops::Range<usize>> {
    let short = piece.strip_suffix('s').filter(|short| short.len() >= 3).unwrap_or(piece);
    let mut letters = spelled.bytes();
    let is_contraction = piece.as_bytes().first() == spelled.as_bytes().first()
        && !piece.contains(['a', 'e', 'i', 'o', 'u'])
        && piece.bytes().all(|letter| letters.any(|next| next == letter));
    if spelled.starts_with(short) || is_contraction {
        Some(0..piece.len())
    } else if root.len() >= 3 && piece.starts_with(root) {
        Some(0..piece.len().min(root.len() + 3))
    } else if spelled.len() >= 3 && piece.len() >= spelled.len() + 3 && piece.ends_with(spelled) {
        Some(piece.len() - spelled.len()..piece.len())
    } else {
        piece.find(root).filter(|&at| root.len() >= 4 && at >= 3).map(|at| at..at + root.len())
    }
}

/// What is left of the score of a file of this kind, from 0 to 1. Asking for tests brings tests back.
pub(crate) fn standing(query: &Query, path: &str, text: &str, is_prose: bool) -> f32 {
    let is_asked_for = |word: &str| {
        let mut is_found = false;
        query.find_in(word, |_| is_found = true);
        is_found
    };
    // A document called "Test plan" or "Spec" is as good as any.
    let judged = if is_prose { path.rsplit_once('/').map_or("", |(folders, _)| folders) } else { path };
    let mut standing = 1.0f32;
    for word in judged.split('/').chain(pieces(judged)) {
        for (words, share) in LESSER {
            if words.split(' ').any(|lesser| lesser.eq_ignore_ascii_case(word)) && !is_asked_for(word) {
                standing = standing.min(share);
            }
        }
    }
    let head = &text[..text.floor_char_boundary(HEAD_BYTES)];
    if !is_prose && GENERATED_MARKS.iter().any(|mark| head.contains(mark)) {
        standing = standing.min(GENERATED);
    }
    standing
}
