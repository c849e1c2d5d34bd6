//! The checks that follow every launch that may have changed the worktree.

use reprise_core::{Failure, Snapshot};

use super::Worktree;

impl Worktree {
    /// Takes a snapshot, and checks that the launch did not commit to the piece's branch. Errors
    /// become remarks, since the launch's own outcome must still be reported.
    pub fn after_launch(&self, reference: &str) -> Option<Snapshot> {
        let snapshot = self.snapshot(reference);
        if let Err(failure) =
            self.with_long_grace().lock().and_then(|mut open| open.check_gate_bypass())
        {
            tracing::info!(%failure, "the launch's work cannot land as it is");
        }
        let no_snapshot = |failure: &Failure| {
            self.remark(format!("No snapshot could be taken. {}", failure.reason()));
        };
        snapshot.inspect_err(no_snapshot).ok()
    }
}
