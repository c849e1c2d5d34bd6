//! The verdict. It is the work of an unlisted task, so its launches are like any other.

use super::Turn;
use super::reviews::unanswered;
use crate::flow::{Agent, Flow};
use crate::job::AfterStop;
use crate::piece::Piece;
use crate::spec::TaskSpec;
use crate::task::{Next, Phase};
use crate::transcript::Level;
use crate::{Cue, Ending, JUDGE, Origin, PieceState, Role, Verdict, VerdictOutcome, answer};

impl Piece {
    /// The position of the task that gives the verdict, once there has been one to give.
    pub fn judge(&self) -> Option<usize> {
        self.tasks().last().filter(|task| task.is_judge()).map(|_| self.tasks().len() - 1)
    }

    pub fn is_being_judged(&self) -> bool {
        self.judge().is_some_and(|at| {
            let phase = self.tasks()[at].phase();
            matches!(phase, Phase::Pending(_) | Phase::Backoff { .. } | Phase::Working { .. })
        })
    }

    fn has_landed(&self) -> bool {
        self.listed().iter().any(|task| task.progress.landed.is_some())
    }

    fn wants_verdict(&self, flow: &Flow) -> bool {
        flow.verdict.unwrap_or_else(|| self.has_used_agent())
    }

    pub(super) fn may_ask_for_verdict(&self) -> bool {
        let course = &self.record.course;
        let is_lacking = course
            .verdict
            .as_ref()
            .is_none_or(|it| it.outdated || it.outcome == VerdictOutcome::Degraded);
        self.record.state == PieceState::Review
            && self.has_landed()
            && is_lacking
            && self.flow().agent != Agent::Scripted
            && !self.is_being_judged()
    }
}

impl Turn<'_> {
    pub(super) fn follow_verdict(&mut self) {
        let course = &self.piece.record.course;
        let is_ripe = self.piece.has_run_its_course()
            && course.conclusion.is_none()
            && !self.piece.awaits_final_check();
        match self.piece.judge().filter(|_| self.piece.is_being_judged()) {
            Some(at) if !is_ripe || course.verdict_due => self.stop(at, AfterStop::Skipped),
            Some(at) => self.give_up_if_barred(at),
            None if is_ripe && course.verdict_due && !self.piece.is_held_back() => {
                let course = &mut self.piece.edit().course;
                (course.verdict_due, course.verdict) = (false, None);
                if self.piece.has_landed() && self.piece.wants_verdict(self.piece.flow()) {
                    self.ask_for_verdict();
                }
            }
            None => {}
        }
    }

    pub(super) fn ask_for_verdict(&mut self) {
        if self.piece.judge().is_none() {
            let task = TaskSpec {
                id: JUDGE.into(),
                title: Some("Verdict".into()),
                brief: Some("Judge the result against the goal.".into()),
                may_be_empty: Some(true),
                ..TaskSpec::default()
            };
            self.append(vec![(task, Origin::generated(Role::Judge))]);
        }
        let Some(at) = self.piece.judge() else { return };
        self.piece.edit().course.verdict = None;
        self.piece.update(at, |task| task.progress.counters.clear());
        self.rest(at, Phase::Pending(Next { fresh: true, ..Next::attempt(Cue::Begin) }));
        self.give_up_if_barred(at);
    }

    /// The finished piece does not wait for a person on the verdict's account.
    fn give_up_if_barred(&mut self, at: usize) {
        let hold = self.piece.hold_on(at, &self.providers.holds).filter(|it| it.until.is_none());
        let why = match (self.task(at).phase(), hold.zip(self.provider(at))) {
            (Phase::Working { .. }, _) => return,
            _ if self.piece.has_spent_its_cap() => "The piece's budget is spent.".to_owned(),
            (_, Some((hold, provider))) => format!("{}.", hold.title(provider)),
            _ => return,
        };
        self.degrade_verdict(at, why);
    }

    pub(super) fn judge_finished(&mut self, at: usize, ending: &Ending) {
        match ending.answer.as_ref().and_then(answer::verdict) {
            Some(verdict) => self.take_verdict(at, verdict),
            None => self.fail(at, unanswered()),
        }
    }

    pub(super) fn degrade_verdict(&mut self, at: usize, why: String) {
        let outcome = VerdictOutcome::Degraded;
        self.take_verdict(
            at,
            Verdict { outcome, summary: why, findings: Vec::new(), outdated: false },
        );
    }

    /// A verdict is dropped if the work has changed since, or the piece has left Review.
    fn take_verdict(&mut self, at: usize, verdict: Verdict) {
        let course = &self.piece.record.course;
        if !course.verdict_due && course.conclusion.is_none() {
            let (kind, level) = match verdict.outcome {
                VerdictOutcome::Ready => ("verdict_given", Level::Success),
                VerdictOutcome::Degraded => ("verdict_degraded", Level::Warning),
                _ => ("verdict_given", Level::Warning),
            };
            let text = format!("{}. {}", verdict.outcome.label(), verdict.summary);
            self.piece.update(at, |task| task.note(level, &text));
            self.piece.tell(None, kind, level, text);
            self.piece.edit().course.verdict = Some(verdict);
        }
        self.settle_as_done(at, None, false);
    }
}
