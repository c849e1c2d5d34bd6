//! A piece's own jobs, in the gate's checkout.

use reprise_core::{Failure, FailureKind, Member, Piece, Preparation, Report, Work};
use reprise_git::{CheckoutOrder, Repo};

use super::Order;
use super::process::{Check, Runner, Workplace};
use crate::engine::Engine;
use crate::places::Places;

pub fn order(
    engine: &Engine,
    piece: &Piece,
    work: &Work,
    repo: Repo,
    mut runner: Runner,
) -> Option<Order> {
    let (flow, gating) = (piece.flow(), &piece.record().gating);
    let places = Places::of(piece, &engine.folder);
    let (path, launch) = (places.gate_checkout(), places.launch(runner.job.id));
    let checkout = repo.gate_checkout(&path);
    runner.workplace = Some(Workplace::Gate(checkout.clone(), path.clone()));
    let Some(run) = gating.run.clone() else {
        return Some(Box::new(move || {
            runner.sandboxes.forget(&path);
            let removed = checkout.remove();
            removed.inspect_err(|failure| tracing::warn!(%failure, "the gate's checkout stays"))?;
            Ok(Report::Succeeded)
        }));
    };
    let task = |member: &Member| Some(&piece.tasks()[piece.find(&member.task).ok()?]);
    let members = gating.batch().map_or(&[][..], |batch| &batch.members);
    if let [lone] = members {
        runner.environment.set("REPRISE_TASK", &lone.task);
        runner.environment.set("REPRISE_ATTEMPT", task(lone)?.attempts.len().to_string());
    }
    Some(match work {
        Work::Setup => {
            let (setup, command) = (Check::setup(flow), flow.setup.clone().unwrap_or_default());
            Box::new(move || {
                let Some(setup) = setup else { return Ok(Report::Succeeded) };
                // A commit on which `setup` fails is as broken as one that fails the gate.
                let report = runner.check(&launch, &setup, &path).map_err(|failure| {
                    let is_setups = failure.is(FailureKind::SetupFailed);
                    Failure {
                        kind: if is_setups { Some(FailureKind::GateFailed) } else { failure.kind },
                        ..failure
                    }
                })?;
                if report == Report::Succeeded {
                    checkout.record_setup(&command, &run.commit.unwrap_or_default())?;
                }
                Ok(report)
            })
        }
        Work::Gate => {
            let gate = Check::gate(run.gate.as_deref()?, flow);
            Box::new(move || runner.check(&launch, &gate, &path))
        }
        _ => {
            let work_of = |member| {
                let task = task(member).filter(|task| task.has_commits_to_land())?;
                Some(places.task_worktree(&repo, task))
            };
            let stack: Vec<_> = members.iter().skip(1).map(work_of).collect();
            let (setup, branch) = (flow.setup.clone(), piece.record().branch.clone());
            Box::new(move || {
                if run.preparation == Preparation::FromNothing {
                    runner.sandboxes.forget(&path);
                }
                let commit = run.commit.map_or_else(|| repo.tip_of(&branch), Ok)?;
                let (setup, preparation) = (setup.as_deref(), run.preparation);
                let done = checkout.bring_to(&CheckoutOrder {
                    commit: &commit,
                    stack: &stack,
                    setup,
                    preparation,
                })?;
                let (stacked, needs_setup, is_fresh) =
                    (done.stacked, done.needs_setup, done.is_fresh);
                Ok(Report::CheckedOut { commit, stacked, needs_setup, is_fresh })
            })
        }
    })
}
