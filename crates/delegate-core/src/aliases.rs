//! Keeps a secret in a file's name from the worker. The lead needs the real name, so it is masked for the call alone.

use std::sync::Arc;

use crate::search::looks::shown_name;
use crate::{Assignment, Draft, Masker, Passage};

/// Each name that holds a secret, and what the worker is shown in its place.
pub(crate) struct Aliases(Vec<(String, String)>);

impl Aliases {
    /// Masks the names wherever `assignment` has them.
    pub fn put_into(assignment: &mut Assignment) -> Self {
        let (mut masker, mut aliases) = (Masker::default(), Vec::new());
        for of_source in assignment.passages.chunk_by_mut(|one, other| Arc::ptr_eq(&one.source, &other.source)) {
            let name = of_source[0].name().to_owned();
            let alias = masker.text(&name);
            if alias != name {
                let source = Arc::new(of_source[0].source.renamed(&alias));
                of_source.iter_mut().for_each(|passage: &mut Passage| passage.source = source.clone());
                aliases.push((name, alias));
            }
        }
        // Notes name further files, and findings the sources that they came from.
        let Assignment { context, findings, problems, .. } = assignment;
        for note in context.iter_mut().chain(findings).chain(problems) {
            *note = masker.text(note);
        }
        Self(aliases)
    }

    /// Has `draft` cite its sources by their real names.
    pub fn take_out_of(&self, draft: &mut Draft) {
        for span in &mut draft.show {
            // A block of a round masks each name on its own, so its masks may have other numbers.
            let real = self.0.iter().find_map(|(name, _)| Some(name.clone() + span.strip_prefix(&shown_name(name))?));
            *span = real.unwrap_or_else(|| std::mem::take(span));
        }
        let cited = draft.evidence.iter_mut().map(|citation| &mut citation.source);
        for source in cited.chain(draft.items.iter_mut().map(|item| &mut item.source)) {
            if let Some((name, _)) = self.0.iter().find(|(_, alias)| alias == source) {
                source.clone_from(name);
            }
        }
    }
}
