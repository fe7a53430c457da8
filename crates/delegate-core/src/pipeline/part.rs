//! An exchange on its way to a worker, and how it is halved if it is too much for the model.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::time::Duration;

use tokio::time::Instant;

use super::channel::PlaceInQueue;
use super::exchange::{Exchange, Judged};
use crate::Code;
use crate::store::{Key, lock};

/// Each cut reply is paid for in full, and a model that rambles is cut at any size.
const MAX_HALVINGS_FOR_CUTS: usize = 3;

/// The user may have given the model a larger context since, as our error asks.
const SIZE_HOLDS_FOR: Duration = Duration::from_secs(600);

const MAX_REMEMBERED_CUTS: usize = 256;

pub(super) struct Part<E: Exchange> {
    pub exchange: E,
    /// Its key in the cache.
    pub key: Key,
    /// Its draft from the cache, if that passes.
    pub cached: Option<Judged<E::Reply>>,
    pub place_in_queue: Option<PlaceInQueue>,
    /// How many cut replies it took to come down to this part.
    cuts: usize,
}

impl<E: Exchange> Part<E> {
    pub fn new(exchange: E) -> Self {
        Self { key: Key::of_assignment(exchange.assignment()), exchange, cached: None, place_in_queue: None, cuts: 0 }
    }

    /// Its halves, if it has any and less text could mend a failure with this code.
    pub fn halves(&self, cause: Code) -> Option<Vec<Self>> {
        let cuts = match cause {
            Code::ContextTooSmall => self.cuts,
            Code::ReplyCut if self.cuts < MAX_HALVINGS_FOR_CUTS => self.cuts + 1,
            _ => return None,
        };
        Some(self.exchange.halves(cause)?.map(|half| Self { cuts, ..Self::new(half) }).into())
    }

    /// Bytes follow tokens more closely than characters do, across scripts.
    fn bytes(&self) -> usize {
        let assignment = self.exchange.assignment();
        assignment.instruction.len() + assignment.passages.iter().map(|passage| passage.text().len()).sum::<usize>()
    }
}

/// What has been too much for one worker, so that it is halved without being paid for again.
#[derive(Default)]
pub(crate) struct TooLarge {
    /// The bytes of the smallest part that did not fit its context, and when that was.
    smallest: Mutex<Option<(usize, Instant)>>,
    /// The parts whose replies were cut. That depends on the task, so their size says nothing.
    cut: Mutex<VecDeque<Key>>,
}

impl TooLarge {
    pub(super) fn note<E: Exchange>(&self, part: &Part<E>, cause: Code) {
        if cause == Code::ReplyCut {
            let mut cut = lock(&self.cut);
            cut.push_front(part.key);
            cut.truncate(MAX_REMEMBERED_CUTS);
        } else if !self.overflows(part.bytes()) {
            *lock(&self.smallest) = Some((part.bytes(), Instant::now()));
        }
    }

    /// The code with which this part is known to fail.
    pub(super) fn foresee<E: Exchange>(&self, part: &Part<E>) -> Option<Code> {
        if self.overflows(part.bytes()) {
            return Some(Code::ContextTooSmall);
        }
        lock(&self.cut).contains(&part.key).then_some(Code::ReplyCut)
    }

    fn overflows(&self, bytes: usize) -> bool {
        lock(&self.smallest).is_some_and(|(smallest, at)| at.elapsed() < SIZE_HOLDS_FOR && bytes >= smallest)
    }
}
