//! Gives each task to each arm, once.

mod codex;
mod command;
mod controls;
mod login;
mod scratch;
mod transcript;
mod versions;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use delegate_core::display::{one_line, shortened};
use delegate_core::{Code, Error, Result, Settings, mask};

pub(crate) use self::login::users_codex_model;
use self::scratch::Scratch;
pub(crate) use self::scratch::isolated;
pub(crate) use self::versions::THIS_PROGRAM;
use crate::plan::LeadType;
use crate::records::{Record, Records, RunId, RunResult};
use crate::tables::{ControlResult, Status};
use crate::{Arm, Frozen, disk, freeze, prompt};

/// After so many, something is wrong with the set-up, and going on would only use up the tasks.
const FAILURES_IN_A_ROW: usize = 3;

/// Starts the programs of an experiment.
#[derive(Clone, Debug)]
pub struct Runner {
    /// The `delegate` binary, which is arm B's server and takes the controls.
    pub program: PathBuf,
    /// The version of the program behind the worker of this name, if it has one.
    pub worker_version: fn(&str, &Settings) -> Option<String>,
}

impl Frozen {
    /// The runs that have not been started, in order.
    pub fn remaining(&self) -> Result<Vec<(String, Arm)>> {
        Records::open(self).map(|records| self.not_in(&records))
    }

    fn not_in(&self, records: &Records) -> Vec<RunId> {
        self.order().iter().filter(|run| !records.runs.contains_key(run)).cloned().collect()
    }
}

impl Runner {
    /// Tries the controls and makes the next `due` runs, for as long as `go_on` says so. `tell` is given
    /// the progress, in words for a person.
    ///
    /// Dropping the future stops the lead. That run then counts as failed, and is not repeated.
    pub async fn run(&self, frozen: &Frozen, due: usize, tell: impl Fn(&str), go_on: impl Fn() -> bool) -> Result<()> {
        let mut records = Records::open(frozen)?;
        let remaining = frozen.not_in(&records);
        if !remaining.is_empty() && frozen.plan().lead.kind == LeadType::Codex {
            codex::check_login(self, frozen).await?;
        }
        for control in controls::ALL.iter().skip(records.controls.len()) {
            let row = control.try_on(self, &frozen.contents.settings).await?;
            let outcome = if row.result() == ControlResult::Refused { "refused" } else { "NOT refused" };
            tell(&format!("Control {}: {outcome}\n", row.control_id));
            records.append(Record::Control(row))?;
        }
        let mut problems = Vec::new();
        for (run, number) in remaining.into_iter().zip(1..=due).take_while(|_| go_on()) {
            if let Some(last) = problems.last().filter(|_| problems.len() == FAILURES_IN_A_ROW) {
                let message = format!("{FAILURES_IN_A_ROW} runs in a row failed, the last because {last}.");
                let action = format!("See the transcripts folder. To go on: {}", frozen.experiment.command("run"));
                return Err(Error::failed(Code::WorkerFailed, message, action).sent(None));
            }
            tell(&format!("[{number}/{due}] {}, arm {}: ", one_line(&run.0), run.1));
            let result = self.make(frozen, &run, &mut records).await?;
            tell(&match (&result.problem, result.lead.total()) {
                (Some(problem), _) => format!("failed, because {problem}\n"),
                (None, Some(tokens)) => format!("{tokens} lead tokens\n"),
                (None, None) => "completed, with unknown usage\n".to_owned(),
            });
            match result.problem {
                Some(problem) => problems.push(problem),
                None => problems.clear(),
            }
        }
        Ok(())
    }

    async fn make(&self, frozen: &Frozen, run: &RunId, records: &mut Records) -> Result<RunResult> {
        let (plan, task, arm) = (frozen.plan(), &frozen.contents.tasks[&run.0], run.1);
        let pack = &frozen.contents.packs[&task.pack];
        let scratch = Scratch::new(pack, (arm == Arm::B).then_some(&frozen.contents.settings))?;
        let mut lead = self.lead_command(&frozen.experiment, &plan.lead)?;
        let _login = match plan.lead.kind {
            LeadType::Codex => Some(codex::prepare(&mut lead, self, frozen, arm, &scratch)?),
            LeadType::Command => command::prepare(&mut lead, self, plan, arm, &scratch).map(|()| None)?,
        };

        let (started, lead) = (Instant::now(), scratch.start(lead)?);
        records.append(Record::Started { run: run.clone(), at: freeze::now() })?;
        let ended =
            lead.finish(&prompt::write(plan, task, pack, arm), Duration::from_secs(plan.time_limit_seconds)).await;
        let mut result = match plan.lead.kind {
            LeadType::Codex => transcript::read(&ended.output, &scratch.private),
            LeadType::Command => command::read(&ended.output),
        };
        if arm != Arm::C {
            // A sub-agent that the plan did not ask for is the lead's own spending.
            result.lead = result.lead.plus(std::mem::take(&mut result.subagent));
        }
        let problem = ended.problem(result.problem.take());
        result.status = if problem.is_none() { Status::Completed } else { Status::Failed };
        result.problem = problem.map(|problem| one_line(&shortened(&mask(problem).text, 300)).into_owned());
        result.seconds = Some((started.elapsed().as_secs_f64() * 10.0).round() / 10.0);
        result.worker = scratch.worker_use();
        records.append(Record::Finished { run: run.clone(), result: Box::new(result.clone()) })?;

        let transcript = frozen.experiment.path("transcripts").join(format!("{}.{arm}.log", run.0));
        disk::write(&transcript, [ended.output, ended.errors].concat()).map_err(|error| error.sent(Some(true)))?;
        Ok(result)
    }
}

pub(crate) fn has_mock_worker(settings: &Settings) -> bool {
    settings.worker_settings(&settings.worker).backend_of(&settings.worker) == "mock"
}
