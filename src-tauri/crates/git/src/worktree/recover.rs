//! Brings a worktree back to a state that can be worked in and landed from, without losing work.

use reprise_core::Failure;

use super::status::Operation;
use super::{OpenWorktree, Worktree};

impl Worktree {
    /// Clears what would block a launch, and records the piece's tip.
    pub fn before_launch(&self) -> Result<(), Failure> {
        let mut open = self.lock()?;
        open.clear_stale_locks()?;
        open.undo_gate_bypass()?;
        open.state.tip_at_launch = Some(open.piece_tip()?);
        open.save()
    }

    /// Aborts half-done commands, and repairs HEAD and the base. Work that this could lose goes
    /// into the snapshot `reference` first.
    pub fn recover(&self, reference: &str) -> Result<(), Failure> {
        let mut open = self.lock()?;
        open.clear_stale_locks()?;
        open.abort_half_done(reference)?;
        open.return_to_branch(reference)?;
        open.undo_gate_bypass()?;
        open.repair_base(&self.piece_tip()?, reference)
    }
}

impl OpenWorktree<'_> {
    fn back_up(&self, reference: &str, why: &str) -> Result<(), Failure> {
        let kept =
            self.commit_snapshot()?.store_or_keep(&self.git, reference, &self.handle.path)?;
        self.handle.remark(format!("{why} The worktree as it stood is in {kept}."));
        Ok(())
    }

    fn abort_half_done(&self, reference: &str) -> Result<(), Failure> {
        let Some(command) = self.half_done()? else { return Ok(()) };
        self.back_up(reference, &format!("A half-done `git {command}` is aborted."))?;
        let open = self.with_long_grace();
        if open.git.call(&[&command.to_string(), "--abort"]).no_retry().run().is_ok()
            && open.half_done()?.is_none()
        {
            return Ok(());
        }
        // Only a rebase moves HEAD away from the commits that it began with.
        let began_at = if command == Operation::Rebase { &self.handle.task_ref } else { "HEAD" };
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
            self.back_up(reference, "HEAD had left commits behind on the task's branch.")?;
            if self.history(head)?.commits.is_empty() {
                return self.switch_to_branch().or_else(|_| self.reset_with_setup(&branch.head));
            }
        }
        self.move_branch(head)?;
        self.attach_head()
    }

    fn repair_base(&mut self, tip: &str, reference: &str) -> Result<(), Failure> {
        let history = self.history(&self.git.head_commit()?)?;
        if !history.base_rewritten {
            return Ok(());
        }
        self.back_up(reference, "The history beneath its work was rewritten, and is mended.")?;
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
        self.reapply_setup_edits(commit)
    }
}
