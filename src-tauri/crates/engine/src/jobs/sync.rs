//! Update from Base, in the worktree of the task that does it.

use reprise_core::flow::Leftovers;
use reprise_core::{Failure, Report};
use reprise_git::Worktree;

pub fn merge(worktree: &Worktree, commit: &str, message: &str) -> Result<Report, Failure> {
    Ok(Report::Merged { conflicts: worktree.merge_base(commit, message)? })
}

/// What the base has brought is not this task's change, so it needs no approval.
pub fn seal(
    worktree: &Worktree,
    commit: &str,
    message: &str,
    leftovers: Leftovers,
) -> Result<Report, Failure> {
    Ok(Report::Sealed { changed: worktree.seal_merge(commit, message, leftovers)? })
}
