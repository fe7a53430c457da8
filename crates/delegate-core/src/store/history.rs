//! Lists and searches the stored results that the sandbox still allows.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use regex::{Regex, RegexBuilder};
use rusqlite::params;

use super::results::days_ago;
use super::{Fault, Origin, StoredResult};
use crate::{Code, Delegate, Error, Hint, Outcome, Result};

const MAX_QUERY_CHARS: usize = 200;

/// One page of stored results, newest first.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct History {
    /// The results.
    pub results: Vec<StoredResult>,
    /// Where the next page starts, if there is one.
    pub older: Option<i64>,
    /// How many results among these were left out, because the sandbox does not allow their files.
    /// A search counts none, or it would tell what they hold.
    pub hidden: usize,
    /// The folders that a user could allow to see them.
    pub folders_to_allow: BTreeSet<PathBuf>,
}

impl Delegate {
    /// Up to `limit` results that hold every word of `query`, in any letter case, in their id,
    /// instruction, file names, answer, quotes or worker. `from` is an earlier page's [`History::older`].
    ///
    /// Whatever [`Delegate::result`] would refuse is left out.
    pub fn history(&self, query: &str, from: Option<i64>, limit: usize) -> Result<History> {
        let words = Word::all_in(query)?;
        let sandbox = self.sandbox();
        let mut refusals: HashMap<PathBuf, Option<Error>> = HashMap::new();
        let mut refusal_of = |origin: &Origin| {
            origin.files.iter().find_map(|file| {
                let refusal = || sandbox.permits(Path::new(&origin.workspace), &file.path).err();
                refusals.entry(file.path.clone()).or_insert_with(refusal).clone()
            })
        };
        self.store().read(|connection| {
            let mut statement = connection.prepare_cached(
                "SELECT rowid, created, origin, outcome FROM results
                 WHERE rowid <= ? AND (holds > 0 OR created > ?) ORDER BY rowid DESC",
            )?;
            let mut rows =
                statement.query(params![from.unwrap_or(i64::MAX), days_ago(self.settings().retention_days)])?;
            let mut history = History::default();
            while let Some(row) = rows.next()? {
                let json = |column| Ok::<_, Fault>(row.get_ref(column)?.as_str().map_err(rusqlite::Error::from)?);
                let (origin, outcome) = (json(2)?, json(3)?);
                if !words.iter().all(|word| word.in_json.is_match(origin) || word.in_json.is_match(outcome)) {
                    continue;
                }
                let origin = serde_json::from_str(origin)?;
                if let Some(refusal) = refusal_of(&origin) {
                    if words.is_empty() {
                        history.hide(refusal);
                    }
                    continue;
                }
                let outcome = serde_json::from_str(outcome)?;
                if !words.iter().all(|word| searched(&origin, &outcome).any(|text| word.in_text.is_match(text))) {
                    continue;
                }
                if history.results.len() == limit {
                    history.older = Some(row.get(0)?);
                    break;
                }
                history.results.push(StoredResult { created_ms: row.get(1)?, origin, outcome });
            }
            Ok(history)
        })
    }
}

impl History {
    fn hide(&mut self, refusal: Error) {
        self.hidden += 1;
        if let Some(Hint::AllowFolder { folder, .. }) = refusal.hint.map(|hint| *hint) {
            self.folders_to_allow.insert(folder);
        }
    }
}

struct Word {
    /// Rules most rows out before they are parsed. It also matches keys, so it cannot decide alone.
    in_json: Regex,
    in_text: Regex,
}

impl Word {
    fn all_in(query: &str) -> Result<Vec<Self>> {
        let too_long = || {
            let message = format!("A search has at most {MAX_QUERY_CHARS} characters.");
            Error::refused(Code::InvalidArgument, message, "Search for a few words.")
        };
        if query.chars().count() > MAX_QUERY_CHARS {
            return Err(too_long());
        }
        let pattern =
            |text: &str| RegexBuilder::new(&regex::escape(text)).case_insensitive(true).build().map_err(|_| too_long());
        let words = query.split_whitespace().map(|word| {
            let quoted = serde_json::Value::from(word).to_string();
            Ok(Self { in_json: pattern(&quoted[1..quoted.len() - 1])?, in_text: pattern(word)? })
        });
        words.collect()
    }
}

fn searched<'a>(origin: &'a Origin, outcome: &'a Outcome) -> impl Iterator<Item = &'a String> {
    [&origin.instruction, &outcome.answer, &outcome.worker]
        .into_iter()
        .chain(&outcome.id)
        .chain(&outcome.model)
        .chain(origin.files.iter().map(|file| &file.name))
        .chain(outcome.evidence.iter().map(|evidence| &evidence.quote))
        .chain(outcome.items.iter().map(|item| &item.quote))
}
