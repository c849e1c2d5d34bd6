//! Makes a worktree fit to work in and to land from, losing nothing.

use reprise_core::Failure;

use super::status::Operation;
use super::{OpenWorktree, Worktree};

impl Worktree {
    /// Undoes what would stand in a launch's way, and notes where the piece's branch is.
    pub fn before_launch(&self) -> Result<(), Failure> {
        let mut open = self.claim()?;
        open.clear_stale_locks()?;
        open.take_back_trespass()?;
        open.state.tip_at_launch = Some(open.piece_tip()?);
        open.save()
    }

    /// Whatever has to be put aside for that goes into the snapshot `reference` first.
    pub fn make_sound(&self, reference: &str) -> Result<(), Failure> {
        let mut open = self.claim()?;
        open.clear_stale_locks()?;
        open.abort_half_done(reference)?;
        open.return_to_branch(reference)?;
        open.take_back_trespass()?;
        open.mend_base(&self.piece_tip()?, reference)
    }
}

impl OpenWorktree<'_> {
    fn put_aside(&self, reference: &str, why: &str) -> Result<(), Failure> {
        let kept = self.capture()?.preserve(&self.git, reference)?;
        self.handle.remark(format!("{why} The worktree as it stood is in {kept}."));
        Ok(())
    }

    fn abort_half_done(&self, reference: &str) -> Result<(), Failure> {
        let Some(operation) = self.half_done()? else { return Ok(()) };
        let command = operation.command();
        self.put_aside(reference, &format!("A half-done `git {command}` is aborted."))?;
        let open = self.patient();
        if open.git.call(&[command, "--abort"]).once().run().is_ok() && open.half_done()?.is_none()
        {
            return Ok(());
        }
        // Only a rebase leaves the commits that it began with behind.
        let began_at = if operation == Operation::Rebase { &self.handle.task_ref } else { "HEAD" };
        let commit = open.git.commit_of(began_at)?.unwrap_or_else(|| self.state.base.clone());
        open.reset_with_setup(&commit)
    }

    fn return_to_branch(&self, reference: &str) -> Result<(), Failure> {
        let status = self.status()?;
        let Some(head) = &status.head else {
            if self.git.commit_of(&self.handle.task_ref)?.is_none() {
                self.move_branch(&self.state.base)?;
            }
            return self.attach_head();
        };
        if status.on_task_branch {
            return Ok(());
        }
        if let Some(branch) = self.left_on_branch(head)? {
            self.put_aside(reference, "HEAD had left commits behind on the task's branch.")?;
            if self.history(head)?.commits.is_empty() {
                return self.switch_to_branch().or_else(|_| self.reset_with_setup(&branch.head));
            }
        }
        self.move_branch(head)?;
        self.attach_head()
    }

    fn mend_base(&mut self, tip: &str, reference: &str) -> Result<(), Failure> {
        let history = self.history(&self.git.head_commit()?)?;
        if !history.base_rewritten {
            return Ok(());
        }
        self.put_aside(reference, "The history beneath its work was rewritten, and is mended.")?;
        if self.catch_up(tip)? {
            return Ok(());
        }
        self.handle.remark(
            "Its commits could not be replayed, so its files now stand as one change to its base. \
             Look that over before it lands.",
        );
        self.move_branch(&match history.commits[..] {
            [] => history.base.clone(),
            _ => self.squash(&history)?,
        })?;
        self.catch_up(tip).map(drop)
    }

    fn reset_with_setup(&self, commit: &str) -> Result<(), Failure> {
        self.set_hidden_aside()?;
        self.reset(commit)?;
        self.put_back_touched(commit)
    }
}
