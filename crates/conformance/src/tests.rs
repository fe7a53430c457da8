//! The suite names the rule that each flawed worker breaks, and no other.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use delegate_core::{Assignment, Code, Draft, DraftItem, Kind, Profile, Usage, Worker, WorkerError, async_trait};
use tokio::time::sleep;

use crate::{Rule, Suite};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Flaw {
    NoKinds,
    NotReady,
    RefusesADeclaredKind,
    PanicsOnADeclaredKind,
    HangsOnADeclaredKind,
    WritesNothing,
    InventsAQuote,
    IgnoresTheSchema,
    InventsALabel,
    ReadsUtf8AsLatin1,
    DropsChineseFromNames,
    WritesQuestionMarks,
    ReportsZeroTokens,
    ReportsNegativeCost,
    BreaksWhenDropped,
    LeavesWorkRunning,
    BlocksTheThread,
    KeepsADeadline,
    SharesABuffer,
    RunsOneAtATime,
    AddsTheLastSource,
    RecallsWhenAsked,
}

struct Flawed {
    flaw: Flaw,
    profile: Profile,
    delay: Duration,
    running: AtomicUsize,
    broken: AtomicBool,
    last_source: Mutex<String>,
    turn: tokio::sync::Mutex<()>,
}

/// One call under way.
struct Running<'a> {
    worker: &'a Flawed,
    finished: bool,
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        let Flawed { flaw, running, broken, .. } = self.worker;
        if self.finished || *flaw != Flaw::LeavesWorkRunning {
            running.fetch_sub(1, SeqCst);
        }
        broken.fetch_or(!self.finished && *flaw == Flaw::BreaksWhenDropped, SeqCst);
    }
}

impl Flawed {
    fn new(flaw: Flaw, delay: Duration) -> Self {
        let kinds = if flaw == Flaw::NoKinds { Vec::new() } else { Kind::ALL.to_vec() };
        Self {
            flaw,
            profile: Profile { kinds, ..Profile::new("flawed") },
            delay,
            running: AtomicUsize::default(),
            broken: AtomicBool::default(),
            last_source: Mutex::default(),
            turn: tokio::sync::Mutex::default(),
        }
    }

    async fn wait(&self) {
        let _turn = if self.flaw == Flaw::RunsOneAtATime { Some(self.turn.lock().await) } else { None };
        self.running.fetch_add(1, SeqCst);
        let mut running = Running { worker: self, finished: false };
        match self.flaw {
            // Real time, where the rest is Tokio's paused clock.
            Flaw::BlocksTheThread => std::thread::sleep(self.delay.min(Duration::from_millis(150))),
            _ => sleep(self.delay).await,
        }
        running.finished = true;
    }
}

#[async_trait]
impl Worker for Flawed {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    async fn check(&self) -> Result<(), WorkerError> {
        if self.flaw == Flaw::NotReady { Err(WorkerError::new(Code::LoginRequired, "No key.")) } else { Ok(()) }
    }

    async fn work(&self, assignment: &Assignment) -> Result<Draft, WorkerError> {
        let (kind, passage) = (assignment.kind, &assignment.passages[0]);
        let (mut name, mut text) = (passage.name().to_owned(), passage.text().to_owned());
        let earlier = std::mem::replace(&mut *self.last_source.lock().unwrap(), text.clone());
        self.wait().await;
        if self.broken.swap(self.flaw == Flaw::KeepsADeadline && assignment.deadline.is_some(), SeqCst) {
            return Err(WorkerError::new(Code::WorkerFailed, "Left in a bad state."));
        }
        let mut draft = Draft::default();
        let mut label = assignment.labels.first().map_or("14 March", String::as_str);
        match (self.flaw, kind) {
            (Flaw::RefusesADeclaredKind, Kind::CodeDraft) => {
                return Err(WorkerError::new(Code::UnsupportedKind, "No."));
            }
            (Flaw::PanicsOnADeclaredKind, Kind::CodeDraft) => panic!("on purpose"),
            (Flaw::HangsOnADeclaredKind, Kind::CodeDraft) => std::future::pending().await,
            (Flaw::WritesNothing, Kind::Translate) => text = " \n".into(),
            (Flaw::InventsAQuote, Kind::Summarize) => text = text.replace("14", "15"),
            (Flaw::InventsALabel, Kind::Classify) => label = "other",
            (Flaw::ReadsUtf8AsLatin1, _) => text = text.bytes().map(char::from).collect(),
            (Flaw::DropsChineseFromNames, _) => name.retain(|c| c.is_ascii()),
            (Flaw::WritesQuestionMarks, Kind::Rewrite) => text = text.replace(|c: char| !c.is_ascii(), "?"),
            (Flaw::ReportsZeroTokens, _) => draft.usage = Usage::ZERO,
            (Flaw::ReportsNegativeCost, _) => draft.usage.credits = Some(-1.0),
            (Flaw::SharesABuffer, _) => text.clone_from(&self.last_source.lock().unwrap()),
            (Flaw::AddsTheLastSource, _) => draft.uncertainties.push(earlier),
            (Flaw::RecallsWhenAsked, _) if assignment.instruction.contains("earlier") => text.push_str("Ulmarrow"),
            _ => {}
        }
        if (assignment.schema.is_some() && self.flaw != Flaw::IgnoresTheSchema) || !assignment.labels.is_empty() {
            draft.items.push(DraftItem { value: label.into(), source: name.clone(), quote: text.clone() });
        }
        draft.answer = Some(text.clone());
        Ok(draft.cite(name, text))
    }
}

fn suite(flaw: Flaw) -> Suite {
    let slow = Flawed::new(flaw, Duration::from_secs(3_600));
    Suite::new(Flawed::new(flaw, Duration::from_millis(1))).slow(slow, |slow| slow.running.load(SeqCst))
}

#[tokio::test(start_paused = true)]
async fn each_flaw_breaks_its_rule_and_no_other() {
    use Rule::*;
    let cases: &[(Flaw, &[Rule], &str)] = &[
        (Flaw::NoKinds, &[Profile], "declares no kind"),
        (Flaw::NotReady, &[Profile], "login_required"),
        (Flaw::RefusesADeclaredKind, &[Kinds], "code_draft failed"),
        (Flaw::PanicsOnADeclaredKind, &[Kinds], "panicked"),
        (Flaw::HangsOnADeclaredKind, &[Kinds], "did not finish"),
        (Flaw::WritesNothing, &[Kinds], "translate gave no text"),
        (Flaw::InventsAQuote, &[Kinds], "not_in_source"),
        (Flaw::IgnoresTheSchema, &[Kinds], "neither items"),
        (Flaw::InventsALabel, &[Kinds], "does not fit"),
        (Flaw::ReadsUtf8AsLatin1, &[Chinese], "not_in_source"),
        (Flaw::DropsChineseFromNames, &[Chinese], "it cited"),
        (Flaw::WritesQuestionMarks, &[Chinese], "???"),
        (Flaw::ReportsZeroTokens, &[Usage], "zero tokens"),
        (Flaw::ReportsNegativeCost, &[Usage], "-1.0"),
        (Flaw::BreaksWhenDropped, &[Cancellation], "after a dropped call"),
        (Flaw::LeavesWorkRunning, &[Cancellation], "went on running"),
        (Flaw::BlocksTheThread, &[Cancellation, Timeouts, Concurrency], "blocks the runtime"),
        (Flaw::KeepsADeadline, &[Timeouts], "after a missed deadline"),
        (Flaw::SharesABuffer, &[Concurrency], "not_in_source"),
        (Flaw::RunsOneAtATime, &[Concurrency], "only 1 of 4"),
        (Flaw::AddsTheLastSource, &[Concurrency, NoMemory], "named Ulmarrow"),
        (Flaw::RecallsWhenAsked, &[NoMemory], "named Ulmarrow"),
    ];
    for &(flaw, rules, detail) in cases {
        let Err(failures) = suite(flaw).run().await else { panic!("{flaw:?} passed") };
        let broken: Vec<_> = failures.0.iter().map(|failure| failure.rule).collect();
        assert!(broken == rules && failures.to_string().contains(detail), "{flaw:?}: {failures}");
    }
    assert!(Rule::ALL.iter().all(|rule| cases.iter().any(|(_, rules, _)| rules.contains(rule))));
}
