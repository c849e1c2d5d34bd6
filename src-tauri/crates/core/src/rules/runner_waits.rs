//! Jobs that wait for Kubernetes. The first to wait speaks for the piece, so that many Pods with one
//! cause make one event and one notice.

use super::Transition;
use crate::{Event, JobRef, Piece, RunnerWait};

impl Piece {
    pub fn runner_wait(&self) -> Option<&RunnerWait> {
        let (job, wait) = self.record.runner_wait.as_ref()?;
        self.job(job).map(|_| wait)
    }

    pub(crate) fn runner_hold(&self) -> Option<&RunnerWait> {
        self.runner_wait().filter(|wait| wait.holds_runner())
    }
}

impl Transition<'_> {
    /// A job repeats its report while it waits, so another takes over when the first has ended.
    pub(super) fn runner_waits(&mut self, job: &JobRef, wait: Option<RunnerWait>) {
        let earlier = self.piece.runner_wait().cloned();
        let is_speaker = self.piece.record.runner_wait.as_ref().is_some_and(|it| it.0 == *job);
        let urgency = |wait: &Option<RunnerWait>| {
            wait.as_ref().map(|it| (it.needs_person, it.holds_runner()))
        };
        if wait == earlier || !(is_speaker || urgency(&wait) > urgency(&earlier)) {
            return;
        }
        let held_for = |wait: &Option<RunnerWait>| {
            wait.as_ref().filter(|it| it.holds_runner()).map(|it| (it.trouble, it.needs_person))
        };
        if held_for(&wait) != held_for(&earlier) {
            let hold = wait.clone().filter(RunnerWait::holds_runner);
            self.log(hold.map_or(Event::RunnerReleased, Event::RunnerHeld));
        }
        self.piece.edit().runner_wait = wait.map(|wait| (job.clone(), wait));
    }
}
