//! Removes a worktree that holds nothing but landed work.

use reprise_core::Failure;

use super::setup_output::SetupOutput;
use super::status::{Entry, Status};
use super::{OpenWorktree, Worktree, diff};
use crate::confinement::Scope;

impl Worktree {
    /// Removes the worktree and the task's branch if all their work has landed. Setup output and
    /// ignored build output do not count as work. Returns false if the worktree stays, as it also
    /// does if it holds hidden work or a repository with commits of its own, or if git refuses.
    pub fn remove_if_landed(&self) -> Result<bool, Failure> {
        let git = self.repo.git.sharing_objects();
        let (tip, branch) = (git.commit_of(&self.piece_ref)?, git.commit_of(&self.task_ref)?);
        let (Some(tip), branch) = (tip.as_deref(), branch.as_deref()) else { return Ok(false) };
        if let Some(branch) = branch
            && !git.is_ancestor(branch, tip)?
        {
            return Ok(false);
        }
        if self.exists() {
            if !self.remove_if_clean(branch, tip)? {
                return Ok(false);
            }
        } else {
            self.repo.forget_missing_worktree(&self.path)?;
            if self.path.exists() {
                return Ok(false);
            }
        }
        branch.map_or(Ok(()), |commit| self.delete_branch(commit))?;
        Ok(true)
    }

    fn remove_if_clean(&self, branch: Option<&str>, tip: &str) -> Result<bool, Failure> {
        let open = self.lock()?;
        let status = open.status()?;
        let Some(head) = status.head.as_deref() else { return Ok(false) };
        // After a setup that failed, a person's edits cannot be told from setup output.
        let setup_output = if open.state.set_up {
            open.setup_output(&open.state.base)?
        } else {
            SetupOutput::default()
        };
        if (Some(head) != branch && !open.git.is_ancestor(head, tip)?)
            || open.state.pending_snapshot.is_some()
            || open.half_done()?.is_some()
            || open.has_edits(head, &status, &setup_output)?
            || !open.hidden_work(&status, &open.masks()?, &setup_output)?.is_empty()
            || open.check_inner_repositories().is_err()
        {
            return Ok(false);
        }
        if !setup_output.possible_work(&status).is_empty() {
            open.git.call(&["reset", "--quiet", "--mixed"]).run()?;
            open.git.call(&["reset", "--quiet", "--hard"]).run()?;
        }
        // Git removes no worktree with submodules unless told to, however clean they are.
        let force = if open.admin.git_file("modules").exists() { "--force" } else { "--no-force" };
        // Windows cannot delete the lock file while it is open.
        drop(open);

        // Every untracked file is setup output, so git is told to overlook those. Its other checks
        // still apply, and they run the worktree's filters, which have to be confined.
        let git = self.repo.git.clone().scoped(Scope::Worktree(self.path.clone()));
        let call = git.call(&["worktree", "remove", force, "--"]).arg(&self.path);
        let Err(error) = call.setting("status.showUntrackedFiles=no").run() else {
            return Ok(true);
        };
        tracing::info!(path = %self.path.display(), %error, "the worktree stays");
        if let Ok(open) = self.lock() {
            open.reapply_setup_edits(head)?;
        }
        Ok(false)
    }

    /// Deletes the task's branch, unless it has moved from `commit` or is checked out.
    pub(super) fn delete_branch(&self, commit: &str) -> Result<(), Failure> {
        let git = &self.repo.git;
        let found = git.find_ref(&self.task_ref)?;
        if found.is_some_and(|found| found.commit == commit && found.checked_out_in.is_none()) {
            git.call(&["update-ref", "-d", &self.task_ref, commit]).run()?;
        }
        Ok(())
    }
}

impl OpenWorktree<'_> {
    /// Whether the index or the work tree differs from `head` in more than setup output.
    pub fn has_edits(
        &self,
        head: &str,
        status: &Status,
        setup_output: &SetupOutput,
    ) -> Result<bool, Failure> {
        self.are_edits(head, &setup_output.possible_work(status), setup_output)
    }

    pub fn are_edits(
        &self,
        head: &str,
        entries: &[Entry],
        setup_output: &SetupOutput,
    ) -> Result<bool, Failure> {
        if entries.is_empty() {
            return Ok(false);
        }
        if entries.iter().any(|entry| entry.untracked || (entry.staged && entry.unstaged)) {
            return Ok(true);
        }
        let index = self.copy_of_index()?;
        index.stage(entries)?;
        for change in diff::between(&self.git, head, &index.write_tree()?)? {
            if !setup_output.accounts_for(&self.git, &change)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
