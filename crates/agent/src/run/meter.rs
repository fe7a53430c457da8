//! Charges each model request of a task to the budget, and stops at the cap.
//!
//! CodeBuddy does not announce a request. One follows the prompt, the last result of a round of tool
//! calls, and each retry. Its own count of answered requests corrects that from below.

use delegate_core::display::counted;
use delegate_core::store::Reservation;
use delegate_core::{Error, Result, TaskUsage, Usage};

pub(super) struct Meter {
    reservation: Reservation,
    cap: u32,
    /// The day that the latest request was charged to.
    day: String,
    charged: u32,
    answered: u32,
    /// Whether the latest request that was charged has yet to be answered.
    is_waiting: bool,
    /// Tool calls that have no result yet.
    open_calls: usize,
    usage: Option<Usage>,
}

impl Meter {
    pub fn new(reservation: Reservation, cap: u32) -> Self {
        let day = String::new();
        Self { reservation, cap, day, charged: 0, answered: 0, is_waiting: false, open_calls: 0, usage: None }
    }

    pub fn has_room(&self) -> bool {
        self.charged < self.cap
    }

    pub fn has_charged(&self) -> bool {
        self.charged > 0
    }

    /// CodeBuddy goes on, which means a request unless one is out or tools are still running.
    pub fn proceeding(&mut self) -> Result<()> {
        if self.is_waiting || self.open_calls > 0 {
            return Ok(());
        }
        if !self.has_room() {
            return Err(self.at_cap());
        }
        self.charge()?;
        self.is_waiting = true;
        Ok(())
    }

    /// A message has come, from the model or about a request that failed.
    pub fn heard(&mut self, tool_calls: usize) {
        self.is_waiting = false;
        self.open_calls += tool_calls;
    }

    pub fn tool_ended(&mut self) -> Result<()> {
        self.open_calls = self.open_calls.saturating_sub(1);
        self.proceeding()
    }

    /// CodeBuddy has counted the answer to one request.
    pub fn answered(&mut self) -> Result<()> {
        (self.is_waiting, self.open_calls) = (false, 0);
        self.answered += 1;
        if self.answered > self.charged {
            self.charge()?;
        }
        if self.charged > self.cap { Err(self.at_cap()) } else { Ok(()) }
    }

    /// A turn has ended. Its tokens are the process's total so far, and its credits its own.
    pub fn turn_ended(&mut self, usage: Usage) {
        (self.is_waiting, self.open_calls) = (false, 0);
        let credits = self.usage.unwrap_or(Usage::ZERO).plus(usage).credits;
        self.usage = Some(Usage { credits, ..usage });
    }

    /// Hands the only request back, which is known not to have gone out.
    pub fn nothing_was_sent(&mut self) {
        if self.charged == 1 && self.answered == 0 && self.reservation.refund(&self.day).is_ok() {
            self.charged = 0;
        }
    }

    /// Puts the tokens into the ledger.
    pub fn close(self) -> (Reservation, TaskUsage) {
        let total = if self.has_charged() { self.usage.unwrap_or_default() } else { Usage::ZERO };
        if self.has_charged() {
            let measured = if self.answered > 0 { self.answered.min(self.charged) } else { self.charged };
            // The requests themselves are in the ledger already, and a result is worth more than their tokens.
            let _ = self.reservation.record(&self.day, measured, total);
        }
        let mut usage = TaskUsage::default();
        (usage.calls, usage.total) = (self.charged.into(), total);
        (self.reservation, usage)
    }

    fn charge(&mut self) -> Result<()> {
        self.day = self.reservation.spend(true)?;
        self.charged += 1;
        Ok(())
    }

    pub fn at_cap(&self) -> Error {
        let message = format!("The task was stopped at its cap of {}.", counted(self.cap, "model request"));
        let action = "Give it a smaller job, or ask the user to raise agent_max_turns or daily_call_limit.";
        Error::failed(crate::codes::TURN_LIMIT, message, action)
    }
}
