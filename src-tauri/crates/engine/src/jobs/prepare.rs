//! Makes a task's worktree ready: for a launch, or for a person who recovers it.

use std::path::PathBuf;

use reprise_core::{Failure, Next, Report};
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
        }
        self.once_set_up(|worktree| {
            worktree.before_launch()?;
            if next.rebase {
                worktree.catch_up()?;
            }
            Ok(())
        })
    }

    pub fn recover(self) -> Result<Report, Failure> {
        self.once_set_up(|worktree| worktree.make_sound(&self.snapshot))
    }

    fn once_set_up(
        &self,
        finish: impl FnOnce(&Worktree) -> Result<(), Failure>,
    ) -> Result<Report, Failure> {
        match &self.setup {
            None => self.worktree.ensure_without_setup()?,
            Some(setup) if self.worktree.ensure()? => {
                if self.runner.check(&self.launch, setup, &self.path)? == Report::Interrupted {
                    return Ok(Report::Interrupted);
                }
                self.worktree.record_setup()?;
            }
            Some(_) => {}
        }
        finish(&self.worktree).map(|()| Report::Succeeded)
    }
}
