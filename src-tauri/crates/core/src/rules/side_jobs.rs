//! Side jobs, which run while a task is idle: tidying, cleaning, recovering and diagnosing.

use super::Transition;
use crate::job::{Diagnosed, Work};
use crate::piece::Piece;
use crate::task::TaskStatus;
use crate::{Block, Code, Event, Failure, FailureKind, Refusal, TaskKey};

impl Piece {
    /// Whether the worktree may be removed, which it may when no job is using it.
    pub fn is_cleanable(&self, at: TaskKey) -> bool {
        !self.index.active.contains(&at) && self.task(at).progress.job.is_none()
    }
}

impl Transition<'_> {
    pub(super) fn begin_side_job(&mut self, at: TaskKey, work: Work) {
        self.piece.update(at, |task| task.progress.last_error = None);
        self.piece.assign_job(at, work);
    }

    pub(crate) fn clean(&mut self, id: &str) -> Result<(), Refusal> {
        let at = self.piece.find(id)?;
        if self.piece.record.start.is_none() {
            return Err(self.piece.draft_refusal());
        }
        if !self.piece.is_cleanable(at) {
            return Err(Refusal::new(
                Code::NotAtRest,
                format!("Task `{id}` is at work in its worktree."),
            )
            .hint("Stop it first."));
        }
        self.begin_side_job(at, Work::Clean);
        Ok(())
    }

    pub(super) fn tidied(&mut self, at: TaskKey, result: Result<(), Failure>) {
        match result {
            Ok(()) => self.piece.update(at, |task| task.progress.has_worktree = false),
            Err(failure) => self.log_task(at, Event::WorktreeKept(failure)),
        }
    }

    /// `outcome` says what did not happen, and `reason` why.
    pub(super) fn side_job_failed(&mut self, at: TaskKey, outcome: &str, reason: &str) {
        let error = format!("{outcome} {reason}");
        self.piece.update(at, |task| task.progress.last_error = Some(error.clone()));
        self.log_task(at, Event::TaskMishap { error });
    }

    pub(super) fn cleaned(&mut self, at: TaskKey, snapshot: Option<String>) {
        self.log_task(at, Event::WorktreeCleaned { snapshot: snapshot.clone() });
        self.piece.update(at, |task| {
            task.progress.has_worktree = false;
            task.progress.set_snapshot(snapshot);
        });
    }

    /// Only a person can say whether recovered work is complete, so it does not land by itself.
    pub(super) fn recovered(&mut self, at: TaskKey) {
        self.log_and_note(at, Event::TaskRecovered);
        self.piece.update(at, |task| task.progress.has_worktree = true);
        if matches!(self.task(at).status(), TaskStatus::Blocked(block) if block.failure.is(FailureKind::Unverifiable))
        {
            self.set_status(at, TaskStatus::Stopped { unstarted: None });
        }
    }

    pub(super) fn diagnosed(&mut self, at: TaskKey, Diagnosed { advice, cost_usd }: Diagnosed) {
        self.piece.update(at, |task| task.progress.diagnoses_usd += cost_usd);
        let advice = match advice {
            Ok(advice) => advice,
            Err(reason) => return self.side_job_failed(at, "No diagnosis came.", &reason),
        };
        self.log_and_note(at, Event::TaskDiagnosed(advice.clone()));
        self.piece.update(at, |task| {
            if let TaskStatus::Failed { diagnosis, .. }
            | TaskStatus::Blocked(Block { diagnosis, .. }) = &mut task.progress.status
            {
                *diagnosis = Some(advice);
            }
        });
    }
}
