//! Makes a task's worktree ready: for a launch, or for a person who recovers it.

use std::path::PathBuf;

use reprise_core::{Failure, FailureKind, Next, Report, StopReason};
use reprise_git::Worktree;
use reprise_host::Launch;

use super::process::{Check, Runner};

pub struct Preparation {
    pub worktree: Worktree,
    pub path: PathBuf,
    pub runner: Runner,
    pub launch: Launch,
    pub setup: Option<Check>,
    /// The name for a snapshot of whatever has to be put aside.
    pub snapshot: String,
}

impl Preparation {
    pub fn for_launch(self, next: &Next) -> Result<Report, Failure> {
        if next.fresh && !self.launch.is_started() {
            self.worktree.start_over(&self.snapshot)?;
            self.runner.sandboxes.forget(&self.path);
        }
        let worktree = &self.worktree;
        // An earlier engine may have begun it, and it may still be running.
        if let Some(setup) = self.setup.as_ref().filter(|_| worktree.is_setting_up_again()) {
            return self.set_up_again(setup);
        }
        // A job has one launch, so setup runs once, and the worktree does not move after that.
        let rebases = next.rebase && !self.launch.is_started();
        let is_owed = self.ensure()?;
        if is_owed && rebases {
            worktree.postpone_setup()?;
        } else if is_owed && self.set_up()? == Report::Interrupted {
            return Ok(Report::Interrupted);
        }
        worktree.before_launch()?;
        if rebases {
            worktree.catch_up()?;
        }
        match &self.setup {
            Some(setup)
                if (!is_owed || rebases) && worktree.begin_setup_again(&setup.command)? =>
            {
                self.set_up_again(setup)
            }
            _ => Ok(Report::Succeeded),
        }
    }

    pub fn recover(self) -> Result<Report, Failure> {
        if self.ensure()? && self.set_up()? == Report::Interrupted {
            return Ok(Report::Interrupted);
        }
        self.worktree.make_sound(&self.snapshot).map(|()| Report::Succeeded)
    }

    /// True while setup's first run is owed.
    fn ensure(&self) -> Result<bool, Failure> {
        match self.setup {
            Some(_) => self.worktree.ensure(),
            None => self.worktree.ensure_without_setup().map(|()| false),
        }
    }

    fn set_up(&self) -> Result<Report, Failure> {
        let Some(setup) = &self.setup else { return Ok(Report::Succeeded) };
        let report = self.runner.check(&self.launch, setup, &self.path).inspect_err(|_| {
            // Setup's own failure is the one to report.
            let _ = self.worktree.record_failed_setup();
        })?;
        if report != Report::Interrupted {
            self.worktree.record_setup()?;
        }
        Ok(report)
    }

    fn set_up_again(&self, setup: &Check) -> Result<Report, Failure> {
        let outcome = self.runner.check(&self.launch, setup, &self.path);
        let holds_work = self.worktree.end_setup_again(matches!(outcome, Ok(Report::Succeeded)))?;
        let stopped_for = self.launch.exit().and_then(|exit| exit.stopped_for);
        match outcome {
            // The work itself may be what breaks setup, and only a launch can repair that.
            Err(failure)
                if holds_work
                    && failure.is(FailureKind::SetupFailed)
                    && stopped_for != Some(StopReason::Operator) =>
            {
                self.worktree.remark_on_failed_setup(&failure);
                Ok(Report::Succeeded)
            }
            outcome => outcome,
        }
    }
}
