//! Halving a part that is too much for a model: when to do it, and how far the halves have got.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::time::Instant;

use super::rules::{Answered, Checked};
use crate::store::{Key, lock};
use crate::{Assignment, Code, Error, Result};

/// Each cut reply is paid for in full, and a model that rambles is cut at any size.
const MAX_HALVINGS_FOR_CUTS: usize = 3;

/// The user may have given the model a larger context since, as our error asks.
const SIZE_HOLDS_FOR: Duration = Duration::from_secs(600);

const MAX_REMEMBERED_CUTS: usize = 256;

/// An assignment with its key in the cache.
#[derive(Clone)]
pub(super) struct Part {
    pub assignment: Arc<Assignment>,
    pub key: Key,
    /// How many cut replies it took to come down to this part.
    cuts: usize,
}

impl Part {
    pub fn new(assignment: Assignment) -> Self {
        Self { key: Key::of_assignment(&assignment), assignment: Arc::new(assignment), cuts: 0 }
    }

    /// One half of this part, which failed with `code`.
    pub fn half(&self, half: Assignment, code: Code) -> Self {
        Self { cuts: self.cuts + usize::from(code == Code::ReplyCut), ..Self::new(half) }
    }

    /// Whether less text would mend a failure with this code.
    pub fn is_too_much(&self, code: Code) -> bool {
        let Assignment { schema, labels, passages, rows, .. } = &*self.assignment;
        // Rows are asked again in smaller batches, by their own way.
        let is_list = !rows && (schema.is_some() || (!labels.is_empty() && passages.len() > 1));
        code == Code::ContextTooSmall || (code == Code::ReplyCut && is_list && self.cuts < MAX_HALVINGS_FOR_CUTS)
    }

    /// Bytes follow tokens more closely than characters do, across scripts.
    fn bytes(&self) -> usize {
        let passages = self.assignment.passages.iter().map(|passage| passage.text().len());
        self.assignment.instruction.len() + passages.sum::<usize>()
    }
}

/// What has come of one part. It outlives the calls, so a deadline loses no half that was answered.
#[derive(Default)]
pub(super) struct Pieces {
    answered: Vec<Answered>,
    /// The next is last, each with its cached draft if it has one.
    waiting: Vec<(Part, Option<Checked>)>,
}

impl Pieces {
    pub fn of(part: Part, hit: Option<Checked>) -> Self {
        let mut pieces = Self::default();
        pieces.replace_next(vec![part], vec![hit]);
        pieces
    }

    /// The next piece that needs a call.
    pub fn next(&self) -> Option<&Part> {
        self.waiting.last().map(|(part, _)| part)
    }

    pub fn answer_next(&mut self, result: Result<Checked>) {
        if let Some((part, _)) = self.waiting.pop() {
            self.answered.push(Answered { assignment: part.assignment, result });
        }
        self.take_hits();
    }

    pub fn replace_next(&mut self, halves: Vec<Part>, hits: Vec<Option<Checked>>) {
        self.waiting.pop();
        self.waiting.extend(halves.into_iter().zip(hits).rev());
        self.take_hits();
    }

    fn take_hits(&mut self) {
        while let Some((part, Some(hit))) = self.waiting.pop_if(|(_, hit)| hit.is_some()) {
            self.answered.push(Answered { assignment: part.assignment, result: Ok(hit) });
        }
    }

    /// Every piece in order. Those that have no answer failed with `stop`.
    pub fn finish(mut self, stop: &Error) -> Vec<Answered> {
        while self.next().is_some() {
            self.answer_next(Err(stop.clone()));
        }
        self.answered
    }
}

/// What has been too much for one worker, so that it is halved without being paid for again.
#[derive(Default)]
pub(crate) struct Misfits {
    /// The bytes of the smallest part that did not fit its context, and when that was.
    smallest: Mutex<Option<(usize, Instant)>>,
    /// The parts whose replies were cut. That depends on the task, so their size says nothing.
    cut: Mutex<VecDeque<Key>>,
}

impl Misfits {
    pub(super) fn note(&self, part: &Part, code: Code) {
        if code == Code::ReplyCut {
            let mut cut = lock(&self.cut);
            cut.push_front(part.key);
            cut.truncate(MAX_REMEMBERED_CUTS);
        } else if !self.is_too_large(part) {
            *lock(&self.smallest) = Some((part.bytes(), Instant::now()));
        }
    }

    /// The code with which this part is known to fail.
    pub(super) fn foresee(&self, part: &Part) -> Option<Code> {
        if self.is_too_large(part) {
            return Some(Code::ContextTooSmall);
        }
        Some(Code::ReplyCut).filter(|&code| part.is_too_much(code) && lock(&self.cut).contains(&part.key))
    }

    fn is_too_large(&self, part: &Part) -> bool {
        lock(&self.smallest).is_some_and(|(bytes, at)| at.elapsed() < SIZE_HOLDS_FOR && part.bytes() >= bytes)
    }
}
