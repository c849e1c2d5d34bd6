//! The checks that follow every launch that may have changed the worktree.

use reprise_core::{Failure, Snapshot};

use super::{Status, Worktree};

impl Worktree {
    /// Takes a snapshot, and checks that the launch did not commit to the piece's branch. Errors
    /// become remarks, since the launch's own outcome must still be reported. The status is for a
    /// seal that follows at once.
    pub fn after_launch(&self, reference: &str) -> Option<(Snapshot, Option<Status>)> {
        let taken = self.snapshot_and_status(reference);
        let checked = self.with_long_grace().lock().and_then(|mut open| open.check_gate_bypass());
        if let Err(failure) = &checked {
            tracing::info!(%failure, "the launch's work cannot land as it is");
        }
        let no_snapshot = |failure: &Failure| {
            self.remark(format!("No snapshot could be taken. {}", failure.reason()));
        };
        let (snapshot, status) = taken.inspect_err(no_snapshot).ok()?;
        Some((snapshot, status.filter(|_| checked.is_ok())))
    }
}
