//! Lets people score the answers without knowing their arms.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use std::path::{Path, PathBuf};

use delegate_core::{Code, Error, Result};
use serde::Serialize;
use unicode_segmentation::UnicodeSegmentation;

use crate::records::{BlindScore, Record, Records, RunId};
use crate::score::Answer;
use crate::tables::{Sheet, Status, write_csv};
use crate::task::{Fact, Task, question_id};
use crate::{Frozen, disk, freeze, prompt};

const SHEET: &str = "blind.csv";
const COLUMNS: [&str; 7] = ["answer_id", "quality_score", "critical_error", "pack", "questions", "gold", "answer"];

/// A remark with one of these tells how the work was done.
const GIVEAWAYS: [&str; 9] = ["delegat", "worker", "draft", "sub-agent", "subagent", "tool", "委派", "委托", "子代理"];

/// How far blind scoring has come.
#[derive(Clone, Debug, Serialize)]
pub struct Blind {
    /// The sheet that was written or read.
    pub sheet: PathBuf,
    /// Whether it was written just now.
    pub exported: bool,
    /// The answers of completed runs.
    pub answers: usize,
    /// Those that people have scored.
    pub scored: usize,
}

impl Frozen {
    /// Reads scores from `filled` or from the experiment's own sheet. If there is none, writes that sheet.
    pub fn blind(&self, filled: Option<&Path>) -> Result<Blind> {
        let mut records = Records::open(self)?;
        if records.runs.len() < self.order().len() {
            let action = format!("Finish them with: {}", self.experiment.command("run"));
            return Err(Error::refused(Code::InvalidArgument, "Some runs have not been made.", action));
        }
        // The order of the ids is the shuffle.
        let completed = records.runs.iter().filter(|(_, result)| result.status == Status::Completed);
        let answers: BTreeMap<_, _> = completed.map(|(run, _)| (self.answer_id(run), run.clone())).collect();
        let sheet = filled.map_or_else(|| self.experiment.path(SHEET), Path::to_owned);
        let exported = filled.is_none() && !sheet.exists();
        if exported {
            write_csv(&sheet, &COLUMNS, answers.iter().map(|(id, run)| self.row(id, run, &records)))?;
        } else {
            let mut scores = read_scores(&sheet, &answers)?;
            scores.retain(|(run, score)| records.blind_scores.get(run) != Some(score));
            if !scores.is_empty() {
                records.append(Record::BlindScores { at: freeze::now(), scores })?;
            }
        }
        Ok(Blind { sheet, exported, answers: answers.len(), scored: records.blind_scores.len() })
    }

    /// It starts with letters, so that no spreadsheet takes it for a number.
    fn answer_id(&self, (task, arm): &RunId) -> String {
        format!("ans-{}", &disk::digest(format!("{} {task} {arm}", self.digest()))[..10])
    }

    fn row(&self, id: &str, run: &RunId, records: &Records) -> Vec<String> {
        let task = &self.contents.tasks[&run.0];
        let answer = unattributed(&records.runs[run].answer);
        vec![
            id.to_owned(),
            String::new(),
            String::new(),
            task.pack.clone(),
            prompt::questions(task),
            gold(task),
            answer,
        ]
    }
}

fn read_scores(path: &Path, answers: &BTreeMap<String, RunId>) -> Result<Vec<(RunId, BlindScore)>> {
    let sheet = Sheet::read(path, &COLUMNS[..2])?;
    let (mut scores, mut seen) = (Vec::new(), HashMap::new());
    for row in sheet.rows() {
        let id = row.name("answer_id")?.to_lowercase();
        let run = answers.get(&id).ok_or_else(|| row.error(format!("{id:?} is no answer of this experiment")))?;
        if let Some(first) = seen.insert(run, row.number()) {
            return Err(row.error(format!("{id} is also in row {first}")));
        }
        let critical_error = row.truth("critical_error")? == Some(true);
        match row.score("quality_score")? {
            Some(quality) => scores.push((run.clone(), BlindScore { quality, critical_error })),
            None if critical_error => return Err(row.error("it has a critical error and no quality_score")),
            None => {}
        }
    }
    Ok(scores)
}

fn gold(task: &Task) -> String {
    let stated = |fact: &Fact| fact.accept.first().or(fact.reference.as_ref()).cloned().unwrap_or_default();
    let lines = task.questions.iter().enumerate().map(|(position, question)| {
        let facts: Vec<_> = question.facts.iter().map(stated).collect();
        format!(
            "{}: {}\n",
            question_id(position),
            if facts.is_empty() { "(no answer)".into() } else { facts.join("; ") }
        )
    });
    lines.chain(task.planted.iter().map(|planted| format!("Writing {planted} is a critical error.\n"))).collect()
}

/// The reply in one layout for every arm, without remarks on how it was made.
fn unattributed(reply: &str) -> String {
    let discreet = |remarks: &str| -> String {
        let gives_away = |sentence: &str| GIVEAWAYS.iter().any(|word| sentence.to_lowercase().contains(word));
        remarks.split_sentence_bounds().filter(|sentence| !gives_away(sentence)).collect()
    };
    let Some(answer) = Answer::read(reply) else { return discreet(reply) };
    let mut text = String::new();
    for entry in &answer.entries {
        let _ = writeln!(text, "{}: {}", entry.id, entry.answer.as_deref().unwrap_or("(no answer)"));
        text.extend(entry.evidence.iter().map(|cited| format!("    {}: {}\n", cited.source, cited.quote)));
    }
    let remarks = answer.uncertainties.iter().chain([&answer.prose]).map(|remark| discreet(remark));
    text.extend(remarks.filter(|remark| !remark.trim().is_empty()).map(|remark| format!("Remark: {remark}\n")));
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_remark_on_the_method_is_left_out() {
        let reply = r#"I used Delegate. {"answers": [{"id": "q1", "answer": "Lyon", "evidence": [{"source": "a.md:3",
            "quote": "in Lyon"}]}], "uncertainties": ["No date is given. The worker's draft had none."]}"#;
        assert_eq!(super::unattributed(reply), "q1: Lyon\n    a.md: in Lyon\nRemark: No date is given. \n");
    }
}
