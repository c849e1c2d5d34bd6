//! Update from Base, in the worktree of the task that does it. PLACEHOLDER

use reprise_core::flow::Leftovers;
use reprise_core::{Failure, Report};
use reprise_git::Worktree;

pub fn merge(_: &Worktree, _commit: &str, _message: &str) -> Result<Report, Failure> {
    Err(Failure::unexplained("PLACEHOLDER"))
}

/// What the base has brought is not this task's change, so it needs no approval.
pub fn seal(
    worktree: &Worktree,
    _commit: &str,
    message: &str,
    leftovers: Leftovers,
) -> Result<Report, Failure> {
    Ok(Report::Sealed { changed: worktree.seal(message, leftovers)? })
}
