//! The part of a migration that lies outside the database.

use reprise_core::Input;

use crate::engine::Engine;
use crate::health;
use crate::places::Places;

impl Engine {
    /// A migration drops the jobs that this version does another way, such as format 1's gates in
    /// the tasks' worktrees. Their processes must not run beside the jobs that replace them.
    pub fn finish_migration(&mut self) {
        let jobs = self.world.pending_effects().into_iter().filter_map(|effect| match effect {
            reprise_core::Effect::Run(job) => Some(job),
            _ => None,
        });
        let known: Vec<_> = jobs.flat_map(|job| self.launches(&job)).collect();
        let mut dropped = health::live_launches(&self.folder);
        dropped.retain(|launch| known.iter().all(|known| known.path() != launch.path()));
        health::stop_all(dropped);
        for piece in self.world.pieces() {
            let base_checkout = Places::of(piece, &self.folder).worktrees().join("base");
            if let Some(repo) = self.repo(piece).ok().filter(|_| base_checkout.exists())
                && let Err(failure) = repo.gate_checkout(&base_checkout).remove()
            {
                tracing::warn!(%failure, "the checkout of an earlier check of the base stays");
            }
        }
        // On a full disk the next input starts what is due.
        let _ = self.apply(Input::Tick, None);
    }
}
