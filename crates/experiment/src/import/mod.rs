//! Makes packs from public question-answering formats.

mod qmsum;
mod squad;

use std::path::Path;

use clap::builder::RangedU64ValueParser;
use delegate_core::{Code, Error, Result};
use fastrand::Rng;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::experiment::{PLAN, is_name};
use crate::generate::parse_size;
use crate::score::Sources;
use crate::task::{Pack, Task};
use crate::{Experiment, Plan, disk};

const MAX_BYTES: u64 = 128 << 20;

/// How much to take from a file.
#[derive(Clone, Debug, clap::Args)]
pub struct ImportOptions {
    /// The most packs to make
    #[arg(long, default_value_t = 12, value_parser = RangedU64ValueParser::<usize>::new().range(1..=1_000))]
    packs: usize,
    /// The most questions for one pack
    #[arg(long, default_value_t = 5, value_parser = RangedU64ValueParser::<usize>::new().range(1..=50))]
    questions: usize,
    /// Characters in a pack of SQuAD paragraphs. A QMSum pack is one meeting
    #[arg(long, value_name = "CHARS", default_value = "50k", value_parser = parse_size)]
    size: usize,
    /// What the packs' names start with [default: the file's name]
    #[arg(long)]
    name: Option<String>,
}

/// What an import added.
#[derive(Clone, Debug, Serialize)]
pub struct Imported {
    /// `SQuAD` or `QMSum`.
    pub format: &'static str,
    /// The new packs, each with a task of the same name.
    pub packs: Vec<String>,
    /// The questions in them.
    pub questions: usize,
    /// Questions that were passed over, because their gold does not match their text.
    pub unusable_questions: usize,
}

/// One JSON value of a file in either format.
#[derive(Deserialize)]
struct Entry {
    #[serde(default)]
    data: Vec<squad::Article>,
    #[serde(default)]
    meeting_transcripts: Vec<qmsum::Turn>,
    #[serde(default)]
    specific_query_list: Vec<qmsum::Query>,
}

impl Experiment {
    /// Adds packs from a SQuAD- or QMSum-format file. The plan's seed picks the questions.
    pub fn import(&self, file: &Path, import: &ImportOptions) -> Result<Imported> {
        if self.has_records() {
            let message = "This experiment has begun, so nothing can be added to it.";
            return Err(Error::refused(Code::InvalidArgument, message, "Import into a new experiment."));
        }
        let name = import.name.clone().unwrap_or_else(|| file.file_stem().unwrap_or_default().to_string_lossy().into());
        if !is_name(&name) {
            let message = format!("{name:?} cannot name a pack.");
            return Err(Error::refused(Code::InvalidArgument, message, "Give a --name of letters and digits."));
        }
        let unusable = |problem: String| disk::unusable(file, problem, "Give a file in the SQuAD or the QMSum format.");
        let entries = parse(&disk::read_text_within(file, MAX_BYTES)?).map_err(|error| unusable(error.to_string()))?;
        let is_squad = entries.iter().any(|entry| !entry.data.is_empty());
        let candidates: Box<dyn Iterator<Item = (Pack, Task)>> = if is_squad {
            Box::new(squad::packs(entries.into_iter().flat_map(|entry| entry.data), import.size))
        } else {
            Box::new(
                entries.into_iter().map(|entry| qmsum::pack(&entry.meeting_transcripts, entry.specific_query_list)),
            )
        };

        let mut rng = Rng::with_seed(Plan::read(&self.path(PLAN))?.seed.into());
        let (mut made, mut unusable_questions) = (Vec::new(), 0);
        for (pack, mut task) in candidates {
            if made.len() == import.packs {
                break;
            }
            unusable_questions += keep_some_questions(&mut task, &pack, import.questions, &mut rng);
            if task.questions.iter().any(|question| !question.unanswerable) {
                task.pack = format!("{name}-{:02}", made.len() + 1);
                made.push((pack, task));
            }
        }
        if made.is_empty() {
            let problem = "it has no answered question under `data` or `specific_query_list`";
            return Err(unusable(problem.to_owned()));
        }
        self.add(&made)?;
        Ok(Imported {
            format: if is_squad { "SQuAD" } else { "QMSum" },
            packs: made.iter().map(|(_, task)| task.pack.clone()).collect(),
            questions: made.iter().map(|(_, task)| task.questions.len()).sum(),
            unusable_questions,
        })
    }
}

/// One object, an object a line, or an array of them.
fn parse(text: &str) -> serde_json::Result<Vec<Entry>> {
    if text.trim_start().starts_with('[') {
        serde_json::from_str(text)
    } else {
        serde_json::Deserializer::from_str(text).into_iter().collect()
    }
}

/// A position, which files give as a number or as a string.
fn position(value: &Value) -> Option<usize> {
    let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())?;
    (number >= 0.0).then_some(number as usize)
}

/// Keeps `count` usable questions, drawn at random, and says how many unusable ones were met.
fn keep_some_questions(task: &mut Task, pack: &Pack, count: usize, rng: &mut Rng) -> usize {
    let sources = Sources::new(pack);
    let (mut kept, mut unusable) = (0, 0);
    rng.shuffle(&mut task.questions);
    task.questions.retain(|question| {
        if kept == count {
            return false;
        }
        let is_usable = question.validate(&sources).is_ok();
        *(if is_usable { &mut kept } else { &mut unusable }) += 1;
        is_usable
    });
    unusable
}
