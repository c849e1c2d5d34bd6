//! Abandoned commits are those made on a detached HEAD or another branch, and then left there.
//!
//! Only the worktree's reflog refers to them, and it is deleted with the worktree.

use std::fs;

use bstr::ByteSlice;
use reprise_core::Failure;

use super::OpenWorktree;
use super::history::History;

const LEAVING: &str = "checkout: moving from ";

impl OpenWorktree<'_> {
    /// Lists the histories that HEAD moved away from and has no equal patches for, the latest
    /// first.
    pub fn abandoned_commits(&self, head: &str) -> Result<Vec<History>, Failure> {
        // Where the reflog is a plain file, the usual case costs no git process.
        if fs::read(self.admin.git_file("logs/HEAD")).is_ok_and(|log| !log.contains_str(LEAVING)) {
            return Ok(Vec::new());
        }
        let log = self.reflog()?;
        let own = self.created_in(&log)?;
        let mut found: Vec<History> = Vec::new();
        for [(_, words), (left, _)] in log.array_windows() {
            let is_known =
                |abandoned: &History| abandoned.commits.iter().any(|commit| commit.id == *left);
            if words.starts_with(LEAVING)
                && own.contains(left)
                && !found.iter().any(is_known)
                && self.git.call(&["cherry", head, left]).text()?.contains('+')
            {
                found.extend(Some(self.history(left)?).filter(|it| !it.commits.is_empty()));
            }
        }
        Ok(found)
    }

    /// Adopts the latest abandoned commits as the task's work if it did nothing else, and returns
    /// whether it did so. Otherwise it remarks on them.
    pub fn adopt_abandoned_commits(
        &self,
        history: &History,
        is_untouched: bool,
    ) -> Result<bool, Failure> {
        let found = self.abandoned_commits(&history.head)?;
        if let Some(latest) = found.first().filter(|_| is_untouched) {
            let merge = ["merge", "--quiet", "--ff-only", "--no-autostash", &latest.head];
            if self.git.call(&merge).no_retry().run().is_ok() {
                return Ok(true);
            }
        }
        for abandoned in found {
            self.handle.remark(format!(
                "It left the commit {:.10} off its branch. That does not land, and is kept in its snapshot.",
                abandoned.head
            ));
        }
        Ok(false)
    }
}
