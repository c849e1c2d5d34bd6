//! Commits that were made on a detached HEAD or another branch, and then left there.
//!
//! Only the worktree's reflog knows of them, and that goes when the worktree does.

use std::fs;

use bstr::ByteSlice;
use reprise_core::Failure;

use super::OpenWorktree;
use super::history::History;

const LEAVING: &str = "checkout: moving from ";

impl OpenWorktree<'_> {
    /// Each line of work that HEAD moved away from and does not hold in any form, the latest first.
    pub fn side_trips(&self, head: &str) -> Result<Vec<History>, Failure> {
        // Where the reflog is a plain file, the usual case costs no git process.
        if fs::read(self.admin.git_file("logs/HEAD")).is_ok_and(|log| !log.contains_str(LEAVING)) {
            return Ok(Vec::new());
        }
        let log = self.reflog()?;
        let own = self.made_in(&log)?;
        let mut trips: Vec<History> = Vec::new();
        for [(_, words), (left, _)] in log.array_windows() {
            let is_known = |trip: &History| trip.commits.iter().any(|commit| commit.id == *left);
            if words.starts_with(LEAVING)
                && own.contains(left)
                && !trips.iter().any(is_known)
                && self.git.call(&["cherry", head, left]).line()?.contains('+')
            {
                trips.extend(Some(self.history(left)?).filter(|trip| !trip.commits.is_empty()));
            }
        }
        Ok(trips)
    }

    /// A side trip is the task's work if it did nothing else. Returns whether HEAD now holds it.
    pub fn take_up_side_trip(
        &self,
        history: &History,
        is_untouched: bool,
    ) -> Result<bool, Failure> {
        let trips = self.side_trips(&history.head)?;
        if let Some(latest) = trips.first().filter(|_| is_untouched) {
            let merge = ["merge", "--quiet", "--ff-only", "--no-autostash", &latest.head];
            if self.git.call(&merge).once().run().is_ok() {
                return Ok(true);
            }
        }
        for trip in trips {
            self.handle.remark(format!(
                "It left the commit {:.10} off its branch. That does not land, and is kept in its snapshot.",
                trip.head
            ));
        }
        Ok(false)
    }
}
