//! Retry Fresh: saves everything in a snapshot, and resets the worktree to a new one's state.

use bstr::ByteSlice;
use reprise_core::Failure;

use super::admin::State;
use super::repair::set_aside;
use super::snapshot::SnapshotContents;
use super::{OpenWorktree, Worktree};

impl Worktree {
    /// Snapshots to `reference`, and starts again from the piece's tip. Setup then has to run
    /// again. If there is no worktree, the snapshot holds the task's branch. A handle
    /// [with a snapshot](Self::with_snapshot) starts again from that instead of the tip.
    pub fn start_over(&self, reference: &str) -> Result<(), Failure> {
        self.repair_or_move_aside()?;
        if !self.exists() {
            return self.retire_branch(reference, &self.piece_tip()?);
        }
        self.ensure()?;
        // The worktree is reset in place, since removing it would delete its submodules' commits.
        let mut open = self.lock()?;
        open.undo_gate_bypass()?;
        let tip = self.piece_tip()?;
        open.commit_snapshot()?.store_or_keep(&open.git, reference, &self.path)?;
        // The snapshot has the abandoned commits, and the new attempt must not adopt them.
        open.git.call(&["reflog", "expire", "--expire=all", "HEAD"]).run()?;
        open.put_submodule_work_aside()?;
        open.clear_stale_locks()?;
        open.unmask(&open.masks()?)?;
        let saved = self.saved.as_deref().map(|saved| open.read_snapshot(saved)).transpose()?;
        let (start, base) = saved.as_ref().map_or((&tip, &tip), |saved| (&saved.head, &saved.base));
        let state = State {
            start: start.clone(),
            base: base.clone(),
            pending_snapshot: saved.map(|saved| saved.commit),
            ..State::default()
        };
        open.reset(&state.start)?;
        open.move_nested_repositories()?;
        open.git.call(&["clean", "--quiet", "--force", "--force", "-d", "-x"]).run()?;

        self.repo.finish_creation(&open.git, &open.admin, state)
    }

    fn retire_branch(&self, reference: &str, tip: &str) -> Result<(), Failure> {
        let git = &self.repo.git;
        self.repo.forget_missing_worktree(&self.path)?;
        let Some(own) = git.commit_of(&self.task_ref)? else { return Ok(()) };
        SnapshotContents::of_commit(git, &own, tip)?
            .commit(git)?
            .store_or_keep(git, reference, &self.path)?;
        self.delete_branch(&own)
    }
}

impl OpenWorktree<'_> {
    /// Moves repositories that the agent made to a folder beside the worktree, since a snapshot
    /// holds their files but not their commits.
    fn move_nested_repositories(&self) -> Result<(), Failure> {
        let root = &self.git.folder;
        let entries = self.setup_output(&self.state.base)?.possible_work(&self.status()?);
        for entry in entries.iter().filter(|entry| entry.untracked && entry.repository) {
            let kept = set_aside(&root.join(entry.path.to_path_lossy()), root)?;
            self.handle.remark(format!("A repository that it made is now in {}.", kept.display()));
        }
        Ok(())
    }
}
