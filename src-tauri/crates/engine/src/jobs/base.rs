//! Runs `setup` and the gate once on the untouched base.

use reprise_core::{Piece, Report};
use reprise_git::Repo;

use super::Order;
use super::process::{Check, Runner};
use crate::engine::Engine;
use crate::places::Places;

pub fn order(engine: &Engine, piece: &Piece, repo: Repo, runner: Runner) -> Option<Order> {
    let (flow, places) = (piece.flow(), Places::of(piece, &engine.folder));
    let (path, commit) =
        (places.base_worktree(), piece.record().start.as_ref()?.base_commit.clone());
    let checks = [Check::setup(flow), flow.gate.as_deref().map(|gate| Check::gate(gate, flow))];
    let steps = places.base_launches(runner.job.id).into_iter().zip(checks);
    Some(Box::new(move || {
        repo.scratch_worktree(&path, &commit)?;
        let mut verdicts =
            steps.filter_map(|(launch, check)| Some(runner.check(&launch, &check?, &path)));
        let verdict = verdicts.find(|verdict| *verdict != Ok(Report::Succeeded));
        if let Err(failure) = repo.remove_scratch_worktree(&path) {
            tracing::warn!(%failure, "the base check's worktree stays");
        }
        verdict.unwrap_or(Ok(Report::Succeeded))
    }))
}
