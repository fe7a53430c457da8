//! Whether a source's path names the subject.

use crate::matcher::root_of;
use crate::pieces::pieces;
use crate::query::{Query, Term};
use delegate_text::FileType;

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
