//! Makes a task's worktree ready: for a launch, or for a person who recovers it.

use reprise_core::{Completion, Failure, FailureKind, Next, StopReason};
use reprise_git::Worktree;

use super::check::Check;
use super::runner::Runner;
use crate::spares;
use crate::update::Update;

pub struct WorktreeSetup<'a> {
    pub runner: &'a Runner<'a>,
    pub worktree: &'a Worktree,
    pub setup: Option<Check<'a>>,
    /// The name for a snapshot of whatever has to be put aside.
    pub snapshot: &'a str,
}

impl WorktreeSetup<'_> {
    pub fn for_launch(self, next: &Next) -> Result<Completion, Failure> {
        if !self.runner.launch.is_started() {
            self.worktree.discard_if_emptied(self.snapshot)?;
        }
        if (next.fresh || next.undo.is_some()) && !self.runner.launch.is_started() {
            self.worktree.start_over(self.snapshot)?;
            self.runner.sandboxes.delete_own_folder(&self.runner.folder);
        }
        let worktree = self.worktree;
        // A second run of `setup` may have begun before a restart, and may still be running.
        if let Some(setup) = self.setup.as_ref().filter(|_| worktree.is_rerunning_setup()) {
            return self.set_up_again(setup);
        }
        // A job has one launch, so `setup` runs once. The worktree must not move after that has begun.
        let rebases = next.rebase && !self.runner.launch.is_started();
        let is_owed = self.ensure()?;
        if is_owed && rebases {
            worktree.postpone_setup()?;
        } else if is_owed && self.set_up()? == Completion::Interrupted {
            return Ok(Completion::Interrupted);
        }
        worktree.before_launch()?;
        if rebases {
            worktree.catch_up()?;
        }
        match &self.setup {
            Some(setup)
                if (!is_owed || rebases) && worktree.begin_setup_rerun(setup.command)? =>
            {
                self.set_up_again(setup)
            }
            _ => Ok(Completion::Done),
        }
    }

    pub fn recover(self) -> Result<Completion, Failure> {
        if !self.runner.launch.is_started() {
            self.worktree.discard_if_emptied(self.snapshot)?;
        }
        if self.ensure()? && self.set_up()? == Completion::Interrupted {
            return Ok(Completion::Interrupted);
        }
        self.worktree.recover(self.snapshot).map(|()| Completion::Done)
    }

    /// Makes the worktree if it is missing. Returns whether `setup` has yet to run in it.
    fn ensure(&self) -> Result<bool, Failure> {
        let is_owed = match self.setup {
            Some(_) => self.worktree.ensure(),
            None => self.worktree.ensure_without_setup().map(|()| false),
        };
        // It may have been made from a spare, which can be replaced while `setup` runs.
        let piece = self.runner.order.reference.piece;
        spares::send_count(self.runner.workspace, piece, |ready| Update::SpareCount {
            piece,
            ready,
        });
        is_owed
    }

    fn set_up(&self) -> Result<Completion, Failure> {
        let Some(setup) = &self.setup else { return Ok(Completion::Done) };
        let report = setup.run(self.runner).inspect_err(|_| {
            // An error in recording is dropped, because the failure of `setup` is the one to report.
            let _ = self.worktree.record_failed_setup();
        })?;
        if report != Completion::Interrupted {
            self.worktree.record_setup()?;
        }
        Ok(report)
    }

    fn set_up_again(&self, setup: &Check) -> Result<Completion, Failure> {
        let outcome = setup.run(self.runner);
        let holds_work = self.worktree.end_setup_rerun(matches!(outcome, Ok(Completion::Done)))?;
        let stopped_for = self.runner.launch.exit().and_then(|exit| exit.stopped_for);
        match outcome {
            // The work itself may be what breaks `setup`, and only a launch can repair that.
            Err(failure)
                if holds_work
                    && failure.is(FailureKind::SetupFailed)
                    && stopped_for != Some(StopReason::Operator) =>
            {
                self.worktree.remark_on_failed_setup(&failure);
                Ok(Completion::Done)
            }
            outcome => outcome,
        }
    }
}
