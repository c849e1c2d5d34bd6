//! The run of `setup` and the gate on the untouched base, which gives way to real work.

use std::time::Duration;

use super::Transition;
use crate::{BaseCheck, Event, GateResult, PieceState, Purpose};

/// How long the check of the base may hold up a landing, or outlast the rest of the piece.
const BASE_CHECK_GRACE: Duration = Duration::from_secs(5);

impl Transition<'_> {
    pub(super) fn base_checked(&mut self, result: GateResult) {
        let check = match result.failure.clone() {
            None => {
                self.log(Event::BasePassed);
                BaseCheck::Passed
            }
            Some(reason) => {
                self.log(Event::BaseFailed { reason: reason.clone() });
                BaseCheck::Failed { reason }
            }
        };
        self.piece.edit().base_check = Some(check);
        if self.piece.record.landed_tip.is_none() && self.piece.flow().gate.is_some() {
            self.record_tip(result);
        }
    }

    pub(super) fn set_base_check_deadline(&mut self) {
        let (record, index) = (&self.piece.record, &self.piece.index);
        let is_stopping = record.gating.job.as_ref().is_some_and(|job| job.stop.is_some());
        let outlasts =
            record.state != PieceState::Running && !record.goes_on && index.busy.is_empty();
        let holds_up = || {
            self.piece.awaits_final_check()
                || self.piece.next_batch(&self.providers.holds).is_some()
        };
        let is_blocking = record.base_check == Some(BaseCheck::Running)
            && !is_stopping
            && (outlasts || holds_up());
        match record.gating.base_deadline {
            None if is_blocking => {
                self.piece.edit().gating.base_deadline = Some(self.now.wall.plus(BASE_CHECK_GRACE))
            }
            Some(_) if !is_blocking => self.piece.edit().gating.base_deadline = None,
            _ => {}
        }
    }

    pub(super) fn give_up_late_base_check(&mut self) {
        if self.piece.record.gating.base_deadline.is_some_and(|due| due <= self.now.wall) {
            self.stop_base_check();
        }
    }

    pub(super) fn stop_base_check(&mut self) {
        let record = self.piece.edit();
        record.gating.base_deadline = None;
        if record.gating.runs_for(&Purpose::Base) {
            self.cancel_run();
        } else if record.base_check == Some(BaseCheck::Running) {
            record.base_check = Some(BaseCheck::Abandoned);
        }
    }
}
