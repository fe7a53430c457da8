//! Whether a file is of the sort that people mean.

use delegate_text::FileType;

use crate::passages::Section;
use crate::pieces::pieces;
use crate::query::{Query, has_version};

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

// A changelog has at least this many headings with a version, and they are at least one in this many.
const MIN_RELEASES: usize = 3;
const MAX_HEADINGS_OF_A_RELEASE: usize = 5;

/// What a file is to a code base.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Sort {
    Code,
    /// A list of releases. It has the words of every bug that there ever was.
    Changelog,
    #[default]
    Other,
}

impl Sort {
    pub fn of(file_type: FileType, text: &str, sections: &[Section]) -> Self {
        let releases = sections.iter().filter(|section| has_version(&text[section.heading.clone()])).count();
        if file_type.is_code() {
            Self::Code
        } else if releases >= MIN_RELEASES && releases * MAX_HEADINGS_OF_A_RELEASE >= sections.len() {
            Self::Changelog
        } else {
            Self::Other
        }
    }
}

/// What is left of the score of a file of this kind, from 0 to 1.
///
/// Asking for tests brings tests back, but a report that only mentions a test below its title does not.
pub(crate) fn standing(query: &Query, path: &str, text: &str, is_prose: bool) -> f32 {
    let is_asked_for = |word: &str| {
        let mut is_found = false;
        query.find_in(word, |hit| is_found |= query.is_in_headline(hit.term));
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
