//! The final check before Review, which the manual calls the check from nothing, and the repair of
//! a result that fails it.

use super::Transition;
use crate::flow::Agent;
use crate::piece::Piece;
use crate::spec::TaskSpec;
use crate::{
    Addition, Event, FailureKind, FinalCheck, GateResult, GateSubject, Origin, Role, TaskKey,
    counted,
};

impl Piece {
    /// `None` if the piece has no gate, or has landed nothing.
    pub fn final_check(&self) -> Option<&FinalCheck> {
        self.record.gating.final_check.as_ref().filter(|_| self.flow().gate.is_some())
    }

    /// Whether a fresh clone has passed the gate, or there is no gate to pass.
    pub fn is_green(&self) -> bool {
        self.final_check().is_none_or(|check| *check == FinalCheck::Passed)
    }

    /// Whether the final check is running or is next to run.
    pub fn awaits_final_check(&self) -> bool {
        self.final_check() == Some(&FinalCheck::Due)
            && self.record.lifecycle.conclusion.is_none()
            && self.record.missing.is_none()
            && self.has_no_work_left()
    }

    /// "3 of 4 tasks done.", and what keeps the result from being green.
    pub(crate) fn outcome(&self) -> String {
        let done =
            format!("{} of {} done.", self.done_count(), counted(self.tasks().len(), "task"));
        match self.final_check() {
            Some(FinalCheck::Failed { .. }) => format!("{done} A fresh clone fails the gate."),
            Some(FinalCheck::Stopped) => format!("{done} The check of a fresh clone was stopped."),
            _ if self.awaits_green() => format!("{done} {} fails the gate.", self.red_tip_name()),
            _ => done,
        }
    }

    pub(super) fn may_check_again(&self) -> bool {
        matches!(self.final_check(), Some(FinalCheck::Failed { .. } | FinalCheck::Stopped))
            && self.record.lifecycle.conclusion.is_none()
            && self.has_no_work_left()
    }

    pub(super) fn has_used_agent(&self) -> bool {
        let mut attempts = self.tasks().iter().flat_map(|task| &task.attempts);
        attempts.any(|it| it.launches() > 0 && it.agent.is_some_and(|it| it != Agent::SCRIPTED))
    }
}

impl Transition<'_> {
    /// `result` is that of the piece's gate on the new tip, if that is what let the work land.
    pub(super) fn tip_landed(&mut self, result: Option<GateResult>, has_moved: bool) {
        let is_fresh = result.as_ref().is_some_and(|result| result.is_fresh);
        let has_gate = self.piece.flow().gate.is_some();
        let gating = &mut self.piece.edit().gating;
        if is_fresh {
            gating.final_check = Some(FinalCheck::Passed);
        } else if has_moved {
            gating.final_check = has_gate.then_some(FinalCheck::Due);
        }
        match result {
            Some(result) => self.record_tip(result),
            None if has_moved => {
                gating.tip = None;
                self.recheck_tip();
            }
            None => {}
        }
    }

    /// Stopping the piece stops its final check. Continue to Review stops only the tasks.
    pub(super) fn stop_final_check_with_piece(&mut self) {
        if self.piece.record.stopped && !self.piece.record.lifecycle.cut_short {
            self.stop_final_check();
        }
    }

    pub(super) fn stop_final_check(&mut self) {
        if self.piece.awaits_final_check() {
            self.piece.edit().gating.final_check = Some(FinalCheck::Stopped);
        }
    }

    /// Repeats a failed check for Resume or Check Again, since the fix may be outside the
    /// repository.
    pub(super) fn check_again(&mut self) {
        if self.piece.may_check_again() {
            let record = self.piece.edit();
            record.stopped &= record.lifecycle.cut_short;
            record.gating.final_check = Some(FinalCheck::Due);
        } else {
            self.recheck_tip();
        }
    }

    pub(super) fn final_checked(&mut self, result: GateResult) {
        self.log_gate_result(&result, GateSubject::FreshClone);
        let failure = result.failure.clone();
        self.piece.edit().gating.final_check = Some(
            failure.clone().map_or(FinalCheck::Passed, |reason| FinalCheck::Failed { reason }),
        );
        self.record_tip(result);
        let piece = &*self.piece;
        if let Some(reason) = failure
            && piece.flow().repair_rounds > 0
            && piece.has_used_agent()
            && !piece.record.lifecycle.cut_short
        {
            self.add_repair(&reason);
        }
    }

    /// Adds the repair task. Its first launch counts as the first repair round.
    fn add_repair(&mut self, reason: &str) {
        let brief = format!(
            "The piece's tasks have landed, but a fresh clone of its branch fails `setup` or the \
             gate. Earlier runs may have passed on files that a fresh clone lacks, such as ignored \
             files, stale build output or a dependency that no manifest names. Find the cause, and \
             commit the fix.\n\n{reason}"
        );
        let task = TaskSpec {
            id: self.piece.free_id("repair", |_| false),
            title: Some("Make a fresh clone pass".into()),
            brief: Some(brief),
            ..TaskSpec::default()
        };
        self.log(Event::TaskAdded { id: task.id.clone(), purpose: Addition::Repair });
        let at = TaskKey::Listed(self.piece.tasks().len());
        self.append_tasks(vec![(task, Origin::generated(Role::Repair))]);
        self.piece.update(at, |task| task.progress.counters.insert(FailureKind::GateFailed, 1));
    }
}
