//! What follows every launch that may have changed the worktree.

use std::thread;

use reprise_core::{Failure, Snapshot};

use super::Worktree;
use super::glance::Finished;
use crate::config::Config;

impl Worktree {
    /// Takes the snapshot, and sees whether the launch kept off the piece's branch. What goes wrong
    /// is in the remarks, since the launch's own ending must still be told.
    pub fn after_launch(&self, reference: &str) -> Option<Snapshot> {
        let (taken, asked) = thread::scope(|scope| {
            let asking = scope.spawn(|| self.ask_ahead_of_seal());
            (self.snapshot_seeing(reference), asking.join().ok().flatten())
        });
        if let Err(failure) = self.patient().claim().and_then(|mut open| open.check_trespass()) {
            tracing::info!(%failure, "the launch's work cannot land as it is");
        }
        let no_snapshot = |failure: &Failure| {
            self.remark(format!("No snapshot could be taken. {}", failure.reason));
        };
        let (snapshot, look) = taken.inspect_err(no_snapshot).ok()?;
        if let Some((look, config)) = look.zip(asked)
            && look.status.on_task_branch
            && !look.status.entries.iter().any(|entry| entry.repository)
        {
            self.glances.leave_finished(Finished { look, config });
        }
        Some(snapshot)
    }

    /// `None` if something is still to be completed before the seal, which changes the worktree.
    fn ask_ahead_of_seal(&self) -> Option<Config> {
        let open = self.open().ok()?;
        let state = &open.state;
        let is_owed = !state.set_up || state.destination.is_some() || state.owed.is_some();
        if is_owed || state.rebasing || open.half_done().ok()?.is_some() {
            return None;
        }
        let config = Config::read(&open.git).ok();
        // The usual case changes neither HEAD nor a file, so it too can be settled beside the snapshot.
        let piece = open.git.find_ref(&self.piece_ref).ok()??;
        if piece.checked_out_in.is_none() && state.tip_at_launch == Some(piece.commit) {
            let _ = self.claim().and_then(|mut open| open.check_trespass());
        }
        config
    }
}
