//! What follows every launch that may have changed the worktree.

use reprise_core::{Failure, Snapshot};

use super::Worktree;

impl Worktree {
    /// Takes the snapshot, and sees whether the launch kept off the piece's branch. What goes wrong
    /// is in the remarks, since the launch's own ending must still be told.
    pub fn after_launch(&self, reference: &str) -> Option<Snapshot> {
        let snapshot = self.snapshot(reference);
        if let Err(failure) = self.patient().claim().and_then(|mut open| open.check_trespass()) {
            tracing::info!(%failure, "the launch's work cannot land as it is");
        }
        let no_snapshot = |failure: &Failure| {
            self.remark(format!("No snapshot could be taken. {}", failure.reason));
        };
        snapshot.inspect_err(no_snapshot).ok()
    }
}
