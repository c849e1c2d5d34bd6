//! Finds a task's commits wherever its agent left HEAD.

use reprise_core::{Failure, FailureKind};

use super::OpenWorktree;
use super::history::History;
use super::status::Status;
use crate::error::{name_paths, unverifiable};

impl OpenWorktree<'_> {
    /// Finds the task's commits, moves the task's branch to them, and puts HEAD on that branch.
    pub fn find_work(&self, seen: Option<Status>) -> Result<(Status, History), Failure> {
        if let Some(command) = self.half_done()? {
            return Err(unverifiable(format!(
                "A `git {command}` is half done in the worktree. Finish it there, or let \
                 Recover run `git {command} --abort`."
            )));
        }
        let branch = self.git.commit_of(&self.handle.task_ref)?;
        let seen = seen.filter(|seen| seen.on_task_branch && seen.head == branch);
        let status = seen.map_or_else(|| self.status(), Ok)?;
        let unmerged = status.unmerged();
        if !unmerged.is_empty() {
            let reason = format!("Conflicts are unresolved in {}.", name_paths(&unmerged));
            return Err(Failure::new(FailureKind::Conflict, reason));
        }
        let head = status.head.as_ref().ok_or_else(|| self.rewritten_base())?;
        let history = self.history(head)?;
        let left_behind = !status.on_task_branch && self.left_on_branch(head)?.is_some();
        if left_behind && history.commits.is_empty() {
            // The agent only checked out another commit to look at it.
            self.switch_to_branch()?;
            return self.find_work(None);
        }
        if history.base_rewritten {
            return Err(self.rewritten_base());
        }
        if left_behind {
            self.keep_snapshot()?;
        }
        if !status.on_task_branch {
            self.move_branch(head)?;
            self.attach_head()?;
        }
        let is_untouched = history.commits.is_empty()
            && self.setup_output(&history.base)?.possible_work(&status).is_empty();
        if self.adopt_abandoned_commits(&history, is_untouched)? {
            return self.find_work(None);
        }
        Ok((status, history))
    }

    pub fn switch_to_branch(&self) -> Result<(), Failure> {
        let branch = self.handle.task_branch();
        self.git.call(&["switch", "--quiet", "--no-guess", branch]).run().map_err(|error| {
            unverifiable(format!("The work is on {branch}, but HEAD is elsewhere. {error}"))
        })?;
        Ok(())
    }

    fn rewritten_base(&self) -> Failure {
        unverifiable(format!(
            "The work no longer builds on the task's base, {:.10}: the history beneath it was \
             rewritten or left. Recover puts the work on the piece's tip.",
            self.state.base
        ))
    }
}
