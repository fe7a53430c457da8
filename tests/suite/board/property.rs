//! Random writes by several authors, each with the revision that it last saw.

use std::collections::{BTreeMap, BTreeSet};

use delegate_backend_mock::Mock;
use delegate_board::{Board, Status, Task, TaskId};
use delegate_core::Delegate;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::{apply, attempt};

const TASKS: usize = 6;
const ACTIONS: [&str; 12] = [
    "add", "claim", "claim", "release", "complete", "complete", "reopen", "reassign", "delete", "edit", "edit", "edit",
];

#[derive(Clone, Debug)]
struct Step {
    author: usize,
    /// Whether the author lists the board first, or writes from memory.
    looks: bool,
    action: &'static str,
    task: usize,
    after: Vec<usize>,
}

fn step() -> impl Strategy<Value = Step> {
    let (action, after) = (prop::sample::select(&ACTIONS[..]), prop::collection::vec(1..=TASKS, 0..3));
    (0..2_usize, prop::bool::weighted(0.7), action, 1..=TASKS + 1, after)
        .prop_map(|(author, looks, action, task, after)| Step { author, looks, action, task, after })
}

type Tasks = BTreeMap<TaskId, Task>;

fn snapshot(board: &Board) -> Tasks {
    board.tasks().unwrap().into_iter().map(|task| (task.id, task)).collect()
}

/// Whether every task can be finished in some order, which also rules out a dependency that is gone.
fn can_be_ordered(tasks: &Tasks) -> bool {
    let mut placed = BTreeSet::new();
    while let Some(next) =
        tasks.values().find(|task| !placed.contains(&task.id) && task.after.iter().all(|id| placed.contains(id)))
    {
        placed.insert(next.id);
    }
    placed.len() == tasks.len()
}

/// What is stored of a task. The rest follows from other tasks.
fn written(task: &Task) -> Value {
    json!([task.revision, task.status, task.owner, task.title, task.after])
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48, rng_seed: RngSeed::Fixed(10), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn random_writes_never_yield_a_cycle_or_a_lost_update(steps in prop::collection::vec(step(), 80)) {
        let delegate = Delegate::builder(Mock::default()).build().unwrap();
        let board = Board::new(&delegate, None).unwrap();
        for _ in 0..TASKS {
            apply(&board, json!({ "action": "add", "title": "Start" }));
        }
        let mut memories = [snapshot(&board), snapshot(&board)];
        for (number, Step { author, looks, action, task, after }) in steps.into_iter().enumerate() {
            let before = snapshot(&board);
            if looks {
                memories[author] = before.clone();
            }
            let id: TaskId = task.to_string().parse().unwrap();
            let seen = memories[author].get(&id);
            let after: Vec<_> = after.iter().map(|task| format!("t-{task}")).collect();
            // An edit appends to the title that its author saw, so a lost update would drop a word.
            let title = format!("{} {number}", seen.map_or("", |task| &task.title));
            let mut change = match action {
                "add" | "edit" => json!({ "action": action, "title": title, "after": after }),
                "delete" => json!({ "action": action }),
                _ => json!({ "action": action, "owner": format!("author-{author}") }),
            };
            if action != "add" {
                (change["id"], change["revision"]) = (json!(id), json!(seen.map_or(0, |task| task.revision)));
            }

            let outcome = attempt(&board, change);
            let now = snapshot(&board);
            prop_assert!(can_be_ordered(&now));
            let target = before.get(&id).filter(|_| action != "add");
            let is_stale = target.is_some_and(|task| Some(written(task)) != seen.map(written));
            if let Err(rejection) = outcome {
                prop_assert_eq!(&now, &before);
                prop_assert_eq!(rejection.error.code == delegate_board::codes::STALE_REVISION, is_stale);
                prop_assert_eq!(rejection.current.as_deref(), target);
                continue;
            }
            prop_assert!(!is_stale);
            for other in before.values().filter(|task| Some(*task) != target) {
                prop_assert_eq!(written(other), written(&now[&other.id]));
            }
            if let (Some(old), Some(new)) = (target, now.get(&id)) {
                prop_assert_eq!(new.revision, old.revision + 1);
                let title = if action == "edit" { format!("{} {number}", old.title) } else { old.title.clone() };
                prop_assert_eq!(&new.title, &title);
                if matches!(action, "claim" | "complete") {
                    prop_assert!(old.after.iter().all(|needed| before[needed].status == Status::Done));
                    prop_assert!(old.owner.is_none() || old.owner == new.owner);
                }
            }
        }
    }
}
