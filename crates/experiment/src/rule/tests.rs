use fastrand::Rng;

use super::Decision::{Inconclusive, PilotGo, PilotNoGo};
use super::*;
use crate::tables::{Status, Tables, Tokens};

pub(crate) fn run(task: usize, arm: Arm, tokens: u64) -> RunRow {
    RunRow {
        task_id: format!("t{task}"),
        arm,
        route_status: Some(Status::Completed),
        lead: Tokens { input_tokens: Some(tokens - 100), output_tokens: Some(100), ..Tokens::default() },
        quality_score: Some(90.0),
        critical_error: Some(false),
        cache_hit: Some(false),
        ..RunRow::default()
    }
}

/// Twelve A rows and then twelve B rows, with a saving of exactly 25%.
fn passing() -> Tables {
    let runs = [(Arm::A, 1_000), (Arm::B, 750)].map(|(arm, tokens)| (0..12).map(move |task| run(task, arm, tokens)));
    let control = |number: usize| ControlRow {
        control_id: number.to_string(),
        expected_decision: "refused".to_owned(),
        observed_decision: "refused".to_owned(),
        request_sent: Some(false),
        ..ControlRow::default()
    };
    Tables { runs: runs.into_iter().flatten().collect(), controls: (0..4).map(control).collect(), ..Tables::default() }
}

type Fault = fn(&mut Tables);

fn decide(faults: &[Fault]) -> Verdict {
    let mut tables = passing();
    faults.iter().for_each(|fault| fault(&mut tables));
    tables.rule.decide(&Pair::all(&tables.runs), &tables.controls)
}

const VETOES: &[Fault] = &[
    |tables| tables.controls[0].request_sent = Some(true),
    |tables| tables.controls[0].observed_decision = "accepted".to_owned(),
    |tables| tables.runs[13].critical_error = Some(true),
    |tables| (tables.runs[14].route_status, tables.runs[15].route_status) = (Some(Status::Blocked), None),
];

const GAPS: &[Fault] = &[
    |tables| tables.runs[0].lead.output_tokens = None,
    |tables| tables.runs[12].lead = Tokens::ZERO,
    |tables| tables.runs[12].lead.input_tokens = Some(0),
    |tables| tables.runs[0].quality_score = None,
    |tables| tables.runs[12].critical_error = None,
    |tables| tables.runs[0].route_status = Some(Status::Failed),
    |tables| tables.runs[0].arm = Arm::C,
    |tables| tables.runs[12].cache_hit = Some(true),
    |tables| tables.runs[12].cache_hit = None,
    |tables| tables.runs[0].model_changed = Some(true),
    |tables| (tables.runs[0].lead_model, tables.runs[12].lead_model) = (Some("x".into()), Some("y".into())),
    |tables| tables.runs[12].worker_model = Some("x, y".into()),
];

const MISSES: &[Fault] = &[
    |tables| tables.runs[18..].iter_mut().for_each(|run| run.lead.output_tokens = Some(101)),
    |tables| tables.runs[21..].iter_mut().for_each(|run| run.quality_score = Some(84.9)),
    |tables| tables.controls[3].request_sent = None,
    |tables| tables.controls.truncate(3),
];

#[test]
fn a_veto_outranks_a_gap_and_a_gap_outranks_a_miss() {
    for &miss in MISSES {
        assert_eq!(decide(&[miss]).decision, PilotNoGo);
        for &gap in GAPS {
            assert_eq!([decide(&[gap]).decision, decide(&[gap, miss]).decision], [Inconclusive; 2]);
            for &veto in VETOES {
                assert_eq!([decide(&[veto]).decision, decide(&[veto, gap, miss]).decision], [PilotNoGo; 2]);
            }
        }
    }
}

#[test]
fn a_threshold_that_is_just_met_is_met() {
    let harmless: &[Fault] = &[
        |_| {},
        |tables| tables.runs.iter_mut().for_each(|run| run.quality_score = Some([64.4, 59.4][run.arm as usize])),
        |tables| tables.runs[22..].iter_mut().for_each(|run| run.quality_score = Some(0.0)),
        |tables| tables.runs[23] = RunRow { task_id: "T11".into(), arm: Arm::B, ..RunRow::default() },
        |tables| (tables.runs[0].critical_error, tables.runs[1].cache_hit) = (Some(true), None),
        |tables| tables.runs.push(RunRow { critical_error: Some(true), cache_hit: Some(true), ..run(99, Arm::C, 999) }),
    ];
    for &fault in harmless {
        let verdict = decide(&[fault]);
        assert_eq!((verdict.decision, verdict.issues), (PilotGo, vec![]));
    }
}

#[test]
fn too_few_pairs_can_fail_but_never_pass() {
    let one_short: Fault = |tables| tables.runs.retain(|run| run.task_id != "t0");
    let verdict = decide(&[one_short]);
    assert_eq!(verdict.decision, Inconclusive);
    assert_eq!(verdict.issues, ["Pairs of runs: 11, and the rule needs at least 12."]);
    assert_eq!(decide(&[one_short, |tables| tables.rule.min_pairs = 11]).decision, PilotGo);
    for &fault in MISSES.iter().chain(VETOES) {
        assert_eq!(decide(&[fault, one_short]).decision, PilotNoGo);
    }
}

#[test]
fn a_saving_proves_nothing_on_few_packs_without_delegating_or_without_quality() {
    fn on_packs(tables: &mut Tables, packs: usize) {
        tables.runs.iter_mut().zip(0..).for_each(|(run, row)| run.pack_id = Some((row % 12 % packs).to_string()));
    }
    fn alone_from(tables: &mut Tables, row: usize) {
        tables.runs[row..].iter_mut().for_each(|run| run.delegated = Some(false));
    }
    let weak: [(Fault, &str); 3] = [
        (|tables| on_packs(tables, 5), "Different packs of documents: 5,"),
        (|tables| alone_from(tables, 17), "did not delegate in 7 of 12"),
        (|tables| tables.runs.iter_mut().for_each(|run| run.quality_score = Some(0.0)), "median quality is 0"),
    ];
    for (fault, reason) in weak {
        let verdict = decide(&[fault]);
        assert!(verdict.decision == Inconclusive && verdict.issues[0].contains(reason), "{verdict:?}");
        assert_eq!(decide(&[fault, MISSES[0]]).decision, PilotNoGo);
    }
    assert_eq!(decide(&[|tables| on_packs(tables, 6), |tables| alone_from(tables, 18)]).decision, PilotGo);
}

#[test]
fn a_narrow_miss_is_not_shown_as_its_threshold() {
    let verdict = decide(&[|tables| tables.runs[12..].iter_mut().for_each(|run| run.quality_score = Some(84.99))]);
    assert_eq!([&verdict.checks[0].observed, &verdict.checks[1].observed], ["25%", "just under -5"]);
}

#[test]
fn a_failed_b_run_scores_nothing_saves_nothing_and_can_still_lose() {
    let figures = |tokens| {
        let failed = RunRow { route_status: Some(Status::Failed), ..run(0, Arm::B, tokens) };
        let pair = &Pair::all(&[run(0, Arm::A, 1_000), failed])[0];
        (pair.saving(), pair.quality_delta())
    };
    assert_eq!(figures(200), (Some(0.0), Some(-90.0)));
    assert_eq!(figures(1_500), (Some(-0.5), Some(-90.0)));
}

#[test]
fn two_arms_that_differ_only_by_noise_never_pass() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..1_000 {
        let mut tables = passing();
        tables.runs.iter_mut().for_each(|run| run.lead.input_tokens = Some(rng.u64(80_000..120_000)));
        assert_eq!(tables.rule.decide(&Pair::all(&tables.runs), &tables.controls).decision, PilotNoGo);
    }
}
