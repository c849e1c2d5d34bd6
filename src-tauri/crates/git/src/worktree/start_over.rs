//! Retry Fresh: keeps everything in a snapshot, and makes the worktree as new.

use bstr::ByteSlice;
use reprise_core::Failure;

use super::admin::State;
use super::lost::set_aside;
use super::snapshot::Contents;
use super::{OpenWorktree, Worktree};

impl Worktree {
    /// Snapshots to `reference`, and starts again from the piece's tip with setup owed. With no
    /// worktree, the snapshot holds the task's branch.
    pub fn start_over(&self, reference: &str) -> Result<(), Failure> {
        self.reclaim_place()?;
        if !self.exists() {
            return self.retire_branch(reference, &self.piece_tip()?);
        }
        self.ensure()?;
        // In place, since removing the worktree would take its submodules' commits with it.
        let mut open = self.claim()?;
        open.take_back_trespass()?;
        let tip = self.piece_tip()?;
        open.capture()?.preserve(&open.git, reference)?;
        // The snapshot has its side trips, and the new attempt must not take them up.
        open.git.call(&["reflog", "expire", "--expire=all", "HEAD"]).run()?;
        open.put_submodule_work_aside()?;
        open.clear_stale_locks()?;
        open.unmask(&open.masks()?)?;
        open.reset(&tip)?;
        open.move_nested_repositories()?;
        open.git.call(&["clean", "--quiet", "--force", "--force", "-d", "-x"]).run()?;
        let state = State { start: tip.clone(), base: tip, ..State::default() };
        self.repo.furnish(&open.git, &open.admin, state)
    }

    fn retire_branch(&self, reference: &str, tip: &str) -> Result<(), Failure> {
        let git = &self.repo.git;
        self.repo.forget_missing_worktree(&self.path)?;
        let Some(own) = git.commit_of(&self.task_ref)? else { return Ok(()) };
        Contents::of_commit(git, &own, tip)?.commit(git)?.preserve(git, reference)?;
        self.delete_branch(&own)
    }
}

impl OpenWorktree<'_> {
    /// A snapshot holds the files of a repository that the agent made, but not its commits. So it
    /// moves to a folder beside the worktree.
    fn move_nested_repositories(&self) -> Result<(), Failure> {
        let root = &self.git.folder;
        let entries = self.residue(&self.state.base)?.sift(&self.status()?);
        for entry in entries.iter().filter(|entry| entry.untracked && entry.repository) {
            let kept = set_aside(&root.join(entry.path.to_path_lossy()), root)?;
            self.handle.remark(format!("A repository that it made is now in {}.", kept.display()));
        }
        Ok(())
    }
}
