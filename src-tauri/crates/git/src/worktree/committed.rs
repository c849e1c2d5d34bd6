//! Whether all of a task's work is in commits, so that a merge by hand could have taken all of it.

use reprise_core::Failure;

use super::{Worktree, diff};

/// The commits `base..head`.
pub struct Committed {
    pub base: String,
    pub head: String,
}

impl Worktree {
    /// Returns `None` if there is no work, or if some of it is uncommitted or on a branch that HEAD
    /// has left. `saved` is the latest snapshot, which is used if the worktree is gone.
    pub fn committed_work(&self, saved: &str) -> Result<Option<Committed>, Failure> {
        let git = &self.repo.git;
        let Some(kept) = self.repo.stored_snapshot(saved) else { return Ok(None) };
        let work = if self.exists() {
            self.committed_in_worktree()?
        } else if kept.edits == 0 && git.commit_of(&format!("{saved}^2"))?.is_none() {
            let branch = git.commit_of(&self.task_ref)?;
            let head = git.commit_of(&format!("{saved}^1"))?;
            let head = head.filter(|head| branch.as_ref().is_none_or(|branch| branch == head));
            head.map(|head| Committed { base: kept.base.clone(), head })
        } else {
            None
        };
        let Some(work) = work else { return Ok(None) };
        // A worktree that was merely moved on to other people's commits holds no work of its own.
        let own = diff::paths(diff::between(git, &kept.base, saved)?);
        let changed = diff::paths(diff::between(git, &work.base, &work.head)?);
        Ok(own.iter().any(|path| changed.contains(path)).then_some(work))
    }

    fn committed_in_worktree(&self) -> Result<Option<Committed>, Failure> {
        let open = self.open()?;
        let (status, base) = (open.status()?, open.state.base.clone());
        let Some(head) = status.head.clone().filter(|head| *head != base) else { return Ok(None) };
        let is_whole = open.half_done()?.is_none()
            && !open.has_edits(&head, &status, &open.setup_output(&base)?)?
            && (status.on_task_branch || open.left_on_branch(&head)?.is_none());
        Ok(is_whole.then_some(Committed { base, head }))
    }
}
