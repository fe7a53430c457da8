//! Keeps a secret in a file's name from the worker. The lead needs the real name, so it is masked for the call alone.

use std::sync::Arc;

use crate::{Assignment, Draft, KnownSecrets, Masker, Passage};

pub(crate) struct Aliases(Vec<Alias>);

/// A name that holds a secret.
struct Alias {
    name: String,
    /// What stands for it in the passages. No other name of the call has the same.
    in_passages: String,
    /// What stands for it in the rounds, where it must be the same in every call.
    in_rounds: String,
}

/// The name under which a worker that looks around knows a source.
pub(crate) fn shown_name(name: &str, known: &KnownSecrets) -> String {
    masked(&mut Masker::default(), name, known)
}

fn masked(masker: &mut Masker, text: &str, known: &KnownSecrets) -> String {
    let text = masker.text(text);
    if known.is_empty() { text } else { masker.known_in(&text, known) }
}

impl Aliases {
    /// Masks the names wherever `assignment` has them. `known` are the secrets that the task's sources name.
    pub fn put_into(assignment: &mut Assignment, known: &KnownSecrets) -> Self {
        let (mut masker, mut aliases) = (Masker::default(), Vec::new());
        for of_source in assignment.passages.chunk_by_mut(|one, other| Arc::ptr_eq(&one.source, &other.source)) {
            let name = of_source[0].name().to_owned();
            let in_passages = masked(&mut masker, &name, known);
            if in_passages != name {
                let source = Arc::new(of_source[0].source.renamed(&in_passages));
                of_source.iter_mut().for_each(|passage: &mut Passage| passage.source = source.clone());
                if aliases.iter().all(|alias: &Alias| alias.name != name) {
                    aliases.push(Alias { in_rounds: shown_name(&name, known), name, in_passages });
                }
            }
        }
        let Assignment { context, findings, problems, rounds, .. } = assignment;
        for block in rounds.iter_mut().flat_map(|round| &mut round.blocks).filter(|block| block.is_source) {
            block.name = shown_name(&block.name, known);
        }
        context.iter_mut().for_each(|note| *note = masked(&mut masker, note, known));
        // These hold the worker's own words too. To mask a known secret among those would confirm a guess.
        for note in findings.iter_mut().chain(problems) {
            aliases.iter().for_each(|alias| *note = note.replace(&alias.name, &alias.in_passages));
            *note = masker.text(note);
        }
        Self(aliases)
    }

    /// Has `draft` cite its sources by their real names.
    pub fn take_out_of(&self, draft: &mut Draft) {
        for span in &mut draft.show {
            let named = |shown: fn(&Alias) -> &String| {
                let mut real =
                    self.0.iter().filter_map(|alias| Some(alias.name.clone() + span.strip_prefix(shown(alias))?));
                (real.next(), real.next())
            };
            // In the rounds two files may look the same, and then neither is shown.
            let real = match named(|alias| &alias.in_rounds) {
                (None, _) => named(|alias| &alias.in_passages).0,
                (first, second) => first.filter(|_| second.is_none()),
            };
            *span = real.unwrap_or_else(|| std::mem::take(span));
        }
        let cited = draft.evidence.iter_mut().map(|citation| &mut citation.source);
        for source in cited.chain(draft.items.iter_mut().map(|item| &mut item.source)) {
            if let Some(alias) = self.0.iter().find(|alias| alias.in_passages == *source) {
                source.clone_from(&alias.name);
            }
        }
    }
}
