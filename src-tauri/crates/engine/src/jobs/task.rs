//! A task's jobs in its worktree, from `setup` to removal.

use reprise_core::{Failure, FailureKind, Piece, Report, Work};
use reprise_git::Landing;

use super::Order;
use super::agent::AgentJob;
use super::process::{Check, Runner};
use crate::engine::Engine;
use crate::places::Places;

pub fn order(
    engine: &Engine,
    piece: &Piece,
    at: usize,
    work: Work,
    mut runner: Runner,
) -> Option<Order> {
    let (task, flow, places) =
        (&piece.tasks()[at], piece.flow(), Places::of(piece, &engine.folder));
    let (repo, branch, path) =
        (engine.repo(piece).ok()?, piece.record().branch.clone(), places.worktree(task));
    let worktree = places.task_worktree(&repo, task);
    let (launch, snapshot) = (places.launch(runner.job.id), places.snapshot(task, runner.job.id));
    runner.environment.set("REPRISE_TASK", &task.spec.id);
    runner.environment.set("REPRISE_ATTEMPT", task.attempts.len().to_string());
    Some(match work {
        Work::Prepare(next) => {
            let setup = Check::setup(flow);
            Box::new(move || {
                if next.fresh && !launch.is_started() {
                    worktree.start_over(&snapshot)?;
                }
                if worktree.ensure()? {
                    if let Some(setup) = setup
                        && runner.check(&launch, &setup, &path)? == Report::Interrupted
                    {
                        return Ok(Report::Interrupted);
                    }
                    worktree.record_setup()?;
                }
                Ok(Report::Succeeded)
            })
        }
        Work::Launch(order) => {
            let job = AgentJob::new(engine, piece, at, order.cue, order.resume);
            Box::new(move || {
                job.run(runner, &launch, &path, &worktree, || {
                    let taken = worktree.snapshot(&snapshot);
                    taken
                        .inspect_err(
                            |failure| tracing::warn!(%failure, snapshot, "no snapshot was taken"),
                        )
                        .ok()
                })
            })
        }
        Work::Seal { .. } => {
            let (message, leftovers) = (task.spec.title().to_owned(), piece.leftovers(at));
            Box::new(move || Ok(Report::Sealed { changed: worktree.seal(&message, leftovers)? }))
        }
        Work::Handoff(_) | Work::Clean | Work::Recover | Work::Diagnose => {
            Box::new(|| Err(Failure::unexplained("WIRE")))
        }
        Work::Rebase => Box::new(move || {
            worktree.rebase().map(|done| Report::Rebased { tip: done.tip, commit: done.commit })
        }),
        Work::Gate { commit, .. } => {
            let gate = Check::gate(task.gate(flow)?, flow);
            Box::new(move || {
                let verdict = runner.check(&launch, &gate, &path);
                worktree.undo_gate(&commit)?;
                verdict
            })
        }
        Work::Land { tip, commit } => {
            let receipt = places.landed(task);
            Box::new(move || match repo.land(&branch, &tip, &commit, &receipt)? {
                Landing::Landed => Ok(Report::Succeeded),
                Landing::TipMoved => Ok(Report::TipMoved),
            })
        }
        Work::Tidy => Box::new(move || {
            let kept = || {
                Failure::new(
                    FailureKind::Unverifiable,
                    format!("{} holds something that has not landed.", path.display()),
                )
            };
            worktree.remove_if_landed()?.then_some(Report::Succeeded).ok_or_else(kept)
        }),
        Work::CheckBase => return None,
    })
}
