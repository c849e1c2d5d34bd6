//! The verdict. It is the work of an unlisted task, so its launches are like any other.

use super::Transition;
use crate::flow::{Agent, Flow};
use crate::job::AfterStop;
use crate::piece::Piece;
use crate::spec::TaskSpec;
use crate::task::{Next, Task, TaskStatus};
use crate::{
    Cue, Event, FailureKind, LaunchEnding, LaunchOrder, Origin, Outcome, PieceState, Role, TaskKey,
    VERDICT_TASK, Verdict, VerdictOutcome, answer,
};

const AT: TaskKey = TaskKey::Verdict;

impl Piece {
    /// The key of the verdict's task, once a verdict has been asked for.
    pub fn verdict_key(&self) -> Option<TaskKey> {
        self.verdict_task().map(|_| TaskKey::Verdict)
    }

    pub fn is_verdict_pending(&self) -> bool {
        self.verdict_task().is_some_and(|task| {
            matches!(
                task.status(),
                TaskStatus::Pending(_) | TaskStatus::Backoff { .. } | TaskStatus::Working { .. }
            )
        })
    }

    fn has_landed(&self) -> bool {
        self.tasks().iter().any(|task| task.progress.landed.is_some())
    }

    fn wants_verdict(&self, flow: &Flow) -> bool {
        flow.verdict.unwrap_or_else(|| self.has_used_agent())
    }

    pub(super) fn may_ask_for_verdict(&self) -> bool {
        let lifecycle = &self.record.lifecycle;
        let is_lacking = lifecycle
            .verdict
            .as_ref()
            .is_none_or(|it| it.outdated || it.outcome == VerdictOutcome::Degraded);
        self.record.state == PieceState::Review
            && self.has_landed()
            && is_lacking
            && self.flow().agent != Agent::SCRIPTED
            && !self.is_verdict_pending()
    }
}

impl Transition<'_> {
    pub(super) fn schedule_verdict(&mut self) {
        let lifecycle = &self.piece.record.lifecycle;
        let is_final = self.piece.has_no_work_left()
            && lifecycle.conclusion.is_none()
            && !self.piece.awaits_final_check()
            && !self.piece.has_only_responses_to_push();
        match self.piece.is_verdict_pending() {
            true if !is_final || lifecycle.verdict_due => self.stop(AT, AfterStop::Skipped),
            true => self.degrade_verdict_if_blocked(),
            false if is_final && lifecycle.verdict_due && !self.piece.is_held_back() => {
                let lifecycle = &mut self.piece.edit().lifecycle;
                (lifecycle.verdict_due, lifecycle.verdict) = (false, None);
                if self.piece.has_landed() && self.piece.wants_verdict(self.piece.flow()) {
                    self.ask_for_verdict();
                }
            }
            false => {}
        }
    }

    pub(super) fn ask_for_verdict(&mut self) {
        if self.piece.verdict_task().is_none() {
            let task = TaskSpec {
                id: VERDICT_TASK.into(),
                title: Some("Verdict".into()),
                brief: Some("Judge the result against the goal.".into()),
                may_be_empty: Some(true),
                ..TaskSpec::default()
            };
            let serial = self.piece.last_serial() + 1;
            self.piece.set_verdict_task(Task::new(task, serial, Origin::generated(Role::Verdict)));
        }
        self.piece.edit().lifecycle.verdict = None;
        self.piece.update(AT, |task| task.progress.counters.clear());
        self.set_status(AT, TaskStatus::Pending(Next { fresh: true, ..Next::attempt(Cue::Begin) }));
        self.degrade_verdict_if_blocked();
    }

    /// Gives up the verdict at a hold or a spent budget, so that it never makes a finished piece
    /// wait for a person.
    fn degrade_verdict_if_blocked(&mut self) {
        let holds = &self.providers.holds;
        let held = self.piece.hold_on(AT, holds).filter(|(_, hold)| hold.until.is_none());
        let why =
            match (self.task(AT).status(), held.filter(|_| !self.piece.will_be_taken(AT, holds))) {
                (TaskStatus::Working { .. }, _) => return,
                _ if self.piece.has_spent_its_cap() => "The piece's budget is spent.".to_owned(),
                (_, Some((provider, hold))) => format!("{}.", hold.title(provider)),
                _ => return,
            };
        self.degrade_verdict(why);
    }

    pub(super) fn verdict_ended(&mut self, order: LaunchOrder, ending: LaunchEnding) {
        let verdict = ending.answer.as_ref().and_then(answer::verdict);
        match (&ending.outcome, verdict) {
            (Outcome::Finished { .. }, Some(verdict)) => self.record_verdict(verdict),
            (Outcome::TimedOut, _) => self.degrade_verdict(self.timeout_reason()),
            // A finished piece is not paused at its cap.
            (Outcome::Failed(failure), _) if failure.is(FailureKind::Budget) => {
                self.fail(AT, failure.clone())
            }
            _ => self.ended_without_result(AT, order, ending),
        }
    }

    pub(super) fn degrade_verdict(&mut self, why: String) {
        let outcome = VerdictOutcome::Degraded;
        self.record_verdict(Verdict {
            outcome,
            summary: why,
            findings: Vec::new(),
            outdated: false,
        });
    }

    /// A verdict is dropped if the work has changed since, or the piece has left Review.
    fn record_verdict(&mut self, mut verdict: Verdict) {
        for finding in verdict.findings.iter_mut().filter(|it| it.line.is_some()) {
            let place = self.piece.record.landed_tip.as_ref().zip(finding.path.as_ref());
            finding.version = place.map(|(tip, path)| format!("{tip}:{path}"));
        }
        let lifecycle = &self.piece.record.lifecycle;
        if !lifecycle.verdict_due && lifecycle.conclusion.is_none() {
            let event = match verdict.outcome {
                VerdictOutcome::Degraded => Event::VerdictDegraded(verdict.clone()),
                _ => Event::VerdictGiven(verdict.clone()),
            };
            self.piece.note(AT, &event);
            self.log(event);
            self.piece.edit().lifecycle.verdict = Some(verdict);
        }
        self.mark_done(AT, None, false);
    }
}
