//! The part of a migration that lies outside the database.

use crate::health;
use crate::places::Places;
use crate::state::State;

/// Ends the processes of the jobs that a migration dropped, so that they do not run beside the jobs
/// that replace them. Format 1's gates, which ran in the tasks' worktrees, are such jobs.
pub fn end_dropped_jobs(state: &State) {
    let jobs = state.world.pending_effects().into_iter().filter_map(|effect| match effect {
        reprise_core::Effect::Run(job) => Some(job),
        _ => None,
    });
    let known: Vec<_> = jobs.filter_map(|job| state.launch(&job)).collect();
    let mut dropped = health::live_launches(&state.folder);
    dropped.retain(|launch| known.iter().all(|known| known.path() != launch.path()));
    health::stop_all(dropped);
    for piece in state.world.pieces() {
        let base_checkout = Places::of(piece, &state.folder).worktrees().join("base");
        if let Some(repo) = state.repo(piece).ok().filter(|_| base_checkout.exists())
            && let Err(failure) = repo.gate_checkout(&base_checkout).remove()
        {
            tracing::warn!(%failure, "the checkout of an earlier check of the base stays");
        }
    }
}
